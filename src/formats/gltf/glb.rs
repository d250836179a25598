//! The GLB wrapper. Only the chunks' headers are read.

use crate::formats::common::input::Input;
use crate::scene::error::{Error, Result, bail, fault};
use std::ops::Range;

/// Where the JSON and the binary chunk lie. A file that is no GLB is all JSON.
pub fn chunks(input: &mut Input) -> Result<(Range<usize>, Option<Range<usize>>)> {
    let size = usize::try_from(input.size()).map_err(Error::new)?;
    if !input.start().starts_with(b"glTF") {
        return Ok((0..size, None));
    }
    let mut word = |at: usize| {
        let bytes = input.up_to(at + 4)?.get(at..);
        bytes.and_then(<[u8]>::first_chunk).copied().ok_or_else(cut)
    };
    let number = |word| u32::from_le_bytes(word) as usize;
    let (version, length) = (number(word(4)?), number(word(8)?));
    if version != 2 {
        bail!("it is a GLB of version {version}; only version 2 is read");
    } else if length > size {
        bail!("the file is cut short, at {size} of {length} bytes");
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length && (json.is_none() || binary.is_none()) {
        let chunk = at + 8..(at + 8).saturating_add(number(word(at)?));
        if chunk.end > size {
            return Err(cut());
        }
        let kind = word(at + 4)?;
        at = chunk.end;
        match &kind {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
    }
    Ok((
        json.ok_or_else(|| fault!("the GLB has no JSON chunk"))?,
        binary,
    ))
}

/// A chunk's bytes. The file may have shrunk since it was opened.
pub fn chunk(bytes: &[u8], place: Range<usize>) -> Result<&[u8]> {
    bytes.get(place).ok_or_else(cut)
}

fn cut() -> Error {
    fault!("the file is cut short or damaged: a GLB chunk runs past its end")
}
