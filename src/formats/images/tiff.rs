//! TIFF. The decoder gives samples as they are stored, and their meaning is worked out here (TIFF 6.0).

use super::{Observer, coverage, damaged, unsupported, upright};
use crate::scene::{Error, Image, Result};
use bytemuck::pod_read_unaligned;
use glam::{Vec3, Vec4};
use image::{DynamicImage, ImageBuffer, Rgba, metadata::Orientation};
use rayon::prelude::*;
use std::io::Cursor;
use tiff::decoder::{BufferLayoutPreference, Decoder, DecodingResult, Limits};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError};

const PALETTE: u16 = 3;
/// Values of `ExtraSamples`.
const PREMULTIPLIED: u16 = 1;
const STRAIGHT: u16 = 2;

fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => unsupported("TIFF", cause),
        other => damaged(other),
    }
}

pub fn decode(bytes: &[u8], observer: Observer) -> Result<Image> {
    let mut decoder = open(bytes)?;
    let mut tag = |tag| {
        decoder
            .find_tag_unsigned_vec::<u16>(tag)
            .map(Option::unwrap_or_default)
            .map_err(failed)
    };
    let (extra, orientation) = (tag(Tag::ExtraSamples)?, tag(Tag::Orientation)?);
    let is_float = tag(Tag::SampleFormat)?.contains(&SampleFormat::IEEEFP.to_u16());
    let has_palette = tag(Tag::PhotometricInterpretation)? == [PALETTE];
    let palette = has_palette.then(|| tag(Tag::ColorMap)).transpose()?;
    let as_grey = has_palette.then(|| relabelled_as_grey(bytes)).flatten();
    let mut decoder = open(as_grey.as_deref().unwrap_or(bytes))?;

    let ((width, height), color) = (
        decoder.dimensions().map_err(failed)?,
        decoder.colortype().map_err(failed)?,
    );
    let (bits, channels) = (
        usize::from(color.bit_depth()),
        usize::from(color.num_samples()),
    );
    let depth = if is_float { 4 } else { bits.div_ceil(8).min(2) };
    (observer.admit)(
        width as usize,
        height as usize,
        (4 * depth).max(bits.div_ceil(8) * channels),
    )?;
    let colors = match color {
        ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::Multiband { .. } => 1,
        ColorType::RGB(_) | ColorType::RGBA(_) | ColorType::YCbCr(_) => 3,
        ColorType::CMYK(_) | ColorType::CMYKA(_) => 4,
        other => return Err(unsupported("TIFF", format!("its colours are {other:?}"))),
    };
    if !(matches!(bits, 16 | 32 | 64) || (!is_float && matches!(bits, 1 | 2 | 4 | 8))) {
        return Err(unsupported("TIFF", format!("its samples have {bits} bits")));
    }
    let mut stored = DecodingResult::U8(Vec::new());
    let layout = decoder.read_image_to_buffer(&mut stored).map_err(failed)?;
    let stored = stored.as_buffer(0);
    let samples = Samples {
        bytes: stored.as_bytes(),
        layout,
        bits,
        channels,
    };
    let has_alpha =
        channels > colors && (colors > 1 || matches!(extra[..], [PREMULTIPLIED | STRAIGHT, ..]));

    let texel = |x: u32, y: u32| {
        let at = |channel| samples.at(x as usize, y as usize, channel);
        let rgb = match (color, &palette) {
            (_, Some(map)) => {
                let index = (at(0) * ((1u64 << bits.min(16)) - 1) as f32).round() as usize;
                let entry = |c: usize| {
                    map.get(c * map.len() / 3 + index)
                        .map_or(0.0, |it| f32::from(*it) / 65535.0)
                };
                Vec3::from([0, 1, 2].map(entry))
            }
            (ColorType::YCbCr(_), _) => {
                let (blue, red) = (at(1) - 128.0 / 255.0, at(2) - 128.0 / 255.0);
                at(0)
                    + Vec3::new(
                        1.402 * red,
                        -0.344_136 * blue - 0.714_136 * red,
                        1.772 * blue,
                    )
            }
            _ if colors == 1 => Vec3::splat(at(0)),
            _ if colors == 3 => Vec3::from([0, 1, 2].map(at)),
            _ => (1.0 - Vec3::from([0, 1, 2].map(at))) * (1.0 - at(3)),
        };
        let alpha = if has_alpha { at(colors) } else { 1.0 };
        let divisor = if extra.first() == Some(&PREMULTIPLIED) {
            coverage(alpha)
        } else {
            1.0
        };
        (rgb / divisor).extend(alpha)
    };
    let scaled = |x, y, full: f32| (texel(x, y) * full).round().to_array();
    let image: DynamicImage = match depth {
        1 => collect(width, height, |x, y| scaled(x, y, 255.0).map(|it| it as u8)).into(),
        2 => collect(width, height, |x, y| {
            scaled(x, y, 65535.0).map(|it| it as u16)
        })
        .into(),
        _ => collect(width, height, |x, y| Vec4::to_array(&texel(x, y))).into(),
    };
    let orientation = orientation
        .first()
        .and_then(|it| Orientation::from_exif(*it as u8));
    Ok(upright(image, orientation, depth))
}

/// The observer limits its size.
fn open(bytes: &[u8]) -> Result<Decoder<Cursor<&[u8]>>> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (usize::MAX, bytes.len());
    Ok(Decoder::new(Cursor::new(bytes))
        .map_err(failed)?
        .with_limits(limits))
}

fn collect<T: Copy + Default + Send>(
    width: u32,
    height: u32,
    texel: impl Fn(u32, u32) -> [T; 4] + Sync,
) -> ImageBuffer<Rgba<T>, Vec<T>>
where
    Rgba<T>: image::Pixel<Subpixel = T>,
{
    let texels: Vec<_> = (0..width * height)
        .into_par_iter()
        .map(|i| texel(i % width, i / width))
        .collect();
    ImageBuffer::from_raw(width, height, texels.into_flattened())
        .expect("it has a texel for each place")
}

/// The decoder refuses a palette, but gives its indices if the first directory says that they are grey.
fn relabelled_as_grey(bytes: &[u8]) -> Option<Vec<u8>> {
    let is_little = bytes.starts_with(b"II");
    let number = |at: usize, size: usize| {
        let (digits, add) = (
            bytes.get(at..at.checked_add(size)?)?.iter(),
            |sum: usize, it: &u8| sum << 8 | usize::from(*it),
        );
        Some(if is_little {
            digits.rev().fold(0, add)
        } else {
            digits.fold(0, add)
        })
    };
    // BigTIFF widens the offsets and the counts.
    let (word, count) = if number(2, 2)? == 43 { (8, 8) } else { (4, 2) };
    let first = number(word, word)?.checked_add(count)?;
    let entries = (first..bytes.len())
        .step_by(4 + 2 * word)
        .take(number(first - count, count)?);
    let entry = { entries }
        .find(|at| number(*at, 2) == Some(Tag::PhotometricInterpretation.to_u16().into()))?;
    let mut copy = bytes.to_vec();
    let value = copy.get_mut(entry + 4 + word..entry + 4 + 2 * word)?;
    *value.iter_mut().find(|it| u16::from(**it) == PALETTE)? = 1;
    Some(copy)
}

struct Samples<'a> {
    bytes: &'a [u8],
    layout: BufferLayoutPreference,
    bits: usize,
    channels: usize,
}

impl Samples<'_> {
    /// Integers count from 0 to 1.
    fn at(&self, x: usize, y: usize, channel: usize) -> f32 {
        let Self { layout, bits, .. } = self;
        let (plane, bit) = match layout.planes {
            1 => (0, (x * self.channels + channel) * bits),
            _ => (channel, x * bits),
        };
        let stride = |it: Option<std::num::NonZeroUsize>| it.map_or(0, usize::from);
        let start = plane * stride(layout.plane_stride) + y * stride(layout.row_stride) + bit / 8;
        let Some(bytes) = self.bytes.get(start..start + bits.div_ceil(8)) else {
            return 0.0;
        };
        let full = u64::MAX >> (64 - bits);
        let whole = match bits {
            ..=8 => u64::from(bytes[0] >> (8 - bits - bit % 8)) & full,
            16 => pod_read_unaligned::<u16>(bytes).into(),
            32 => pod_read_unaligned::<u32>(bytes).into(),
            _ => pod_read_unaligned(bytes),
        };
        match (layout.sample_format, bits) {
            (SampleFormat::IEEEFP, 16) => half::f16::from_bits(whole as u16).to_f32(),
            (SampleFormat::IEEEFP, 32) => f32::from_bits(whole as u32),
            (SampleFormat::IEEEFP, _) => f64::from_bits(whole) as f32,
            (SampleFormat::Int, _) => (whole ^ 1 << (bits - 1)) as f32 / full as f32,
            _ => whole as f32 / full as f32,
        }
    }
}
