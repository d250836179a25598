//! Portable float maps: three lines of header, then rows of floats from the bottom up.

use super::{Observer, damaged};
use crate::scene::{Image, Result, Texels};

pub fn decode(bytes: &[u8], observer: Observer) -> Result<Image> {
    let mut start = 0;
    let words = bytes
        .split_inclusive(u8::is_ascii_whitespace)
        .inspect(|it| start += it.len());
    let header: Vec<_> = words
        .map(<[u8]>::trim_ascii)
        .filter(|it| !it.is_empty())
        .take(4)
        .collect();
    let word = |i: usize| {
        header
            .get(i)
            .and_then(|it| str::from_utf8(it).ok())
            .unwrap_or_default()
    };
    let (Ok(width), Ok(height), Ok(scale)) = (
        word(1).parse::<u32>(),
        word(2).parse::<u32>(),
        word(3).parse::<f32>(),
    ) else {
        return Err(damaged("its header gives no width, height and scale"));
    };
    (observer.admit)(width as usize, height as usize, 16)?;
    let channels = if word(0) == "PF" { 3 } else { 1 };
    let row = 4 * channels * width as usize;
    let floats = bytes[start..]
        .get(..row * height as usize)
        .ok_or_else(|| damaged("it has too few texels"))?;
    // The scale's sign is the order of the bytes.
    let float = if scale < 0.0 {
        f32::from_le_bytes
    } else {
        f32::from_be_bytes
    };
    let texel = |it: &[u8]| {
        let [r, g, b] = [0, 1, 2].map(|i| scale.abs() * float(it.as_chunks().0[i % channels]));
        [r, g, b, 1.0]
    };
    let texels = floats
        .rchunks(row)
        .flat_map(|it| it.chunks(4 * channels))
        .map(texel);
    Ok(Image {
        width,
        height,
        texels: Texels::Floats(texels.collect()),
    })
}
