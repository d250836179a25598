//! JPEG. Its decoder fills a cut file with grey, so the markers are followed to the end first (ITU-T T.81, annex B).

use super::{Observer, admitted, damaged, from_decoder, unsupported};
use crate::scene::{Image, Result};
use image::ImageFormat;

pub fn decode(bytes: &[u8], observer: Observer) -> Result<Image> {
    let end = end(bytes)?;
    // Cameras append other data, which may hold anything.
    let decoder = admitted(
        &bytes[..end.unwrap_or(bytes.len())],
        ImageFormat::Jpeg,
        observer,
    )?;
    end.ok_or_else(|| damaged("it has no end marker"))?;
    from_decoder(decoder)
}

/// The place after the end marker, if there is one.
fn end(bytes: &[u8]) -> Result<Option<usize>> {
    let mut at = 2;
    while let Some(found) = bytes
        .get(at..)
        .and_then(|rest| rest.iter().position(|it| *it == 0xff))
    {
        at += found + 1;
        match bytes[at..] {
            [0xd9, ..] => return Ok(Some(at + 1)),
            // Padding, a stuffed zero, and the markers that have no length.
            [0xff | 0x00 | 0x01 | 0xd0..=0xd8, ..] => {}
            [0xc0..=0xc2, _, _, 12, ..] => return Err(unsupported("JPEG", "it has 12 bits")),
            [
                0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf,
                0,
                11 | 17 | 20,
                ..,
            ] => {
                return Err(unsupported(
                    "JPEG",
                    "it is lossless, hierarchical or coded arithmetically",
                ));
            }
            [_, high, low, ..] => at += 1 + usize::from(u16::from_be_bytes([high, low])),
            _ => break,
        }
    }
    Ok(None)
}
