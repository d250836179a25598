//! Pictures that are ready to show: PNG and JPEG.

use super::{Error, Format, Result, Stamp, replace};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageError};
use std::path::Path;

const JPEG_QUALITY: u8 = 95;

/// Saves sRGB pixels, top row first. A PNG keeps its alpha unless it is opaque all over, and a
/// JPEG shows white where it is transparent.
pub fn write_pixels(path: &Path, size: [u32; 2], pixels: &[[u8; 4]]) -> Result<()> {
    write_stamped_pixels(path, size, pixels, None)
}

fn encode(
    mut encoder: impl ImageEncoder,
    bytes: &[u8],
    size: [u32; 2],
    color: ExtendedColorType,
    stamp: Option<&Stamp>,
) -> image::ImageResult<()> {
    if let Some(stamp) = stamp {
        encoder
            .set_exif_metadata(stamp.exif())
            .map_err(ImageError::Unsupported)?;
    }
    encoder.write_image(bytes, size[0], size[1], color)
}

pub(super) fn write_16_bit_png(
    path: &Path,
    size: [u32; 2],
    pixels: &[[u16; 4]],
    stamp: Option<&Stamp>,
) -> Result<()> {
    let (channels, color) = match pixels.iter().any(|it| it[3] < u16::MAX) {
        true => (4, ExtendedColorType::Rgba16),
        false => (3, ExtendedColorType::Rgb16),
    };
    let values: Vec<u16> = pixels
        .iter()
        .flat_map(|it| &it[..channels])
        .copied()
        .collect();
    replace(path, |file| {
        encode(
            PngEncoder::new(file),
            bytemuck::cast_slice(&values),
            size,
            color,
            stamp,
        )
        .map_err(io_error)
    })
}

pub(super) fn write_stamped_pixels(
    path: &Path,
    size: [u32; 2],
    pixels: &[[u8; 4]],
    stamp: Option<&Stamp>,
) -> Result<()> {
    let format = Format::of(path)?;
    if !matches!(format, Format::Png | Format::Jpeg) {
        return Err(Error::refused(path, "must end in .png or .jpg"));
    }
    let rgb: Vec<[u8; 3]>;
    let (bytes, color) = if format == Format::Png && pixels.iter().any(|p| p[3] < 255) {
        (pixels.as_flattened(), ExtendedColorType::Rgba8)
    } else {
        rgb = on_white(pixels);
        (rgb.as_flattened(), ExtendedColorType::Rgb8)
    };
    replace(path, |file| {
        let written = match format {
            Format::Png => encode(PngEncoder::new(file), bytes, size, color, stamp),
            _ => encode(
                JpegEncoder::new_with_quality(file, JPEG_QUALITY),
                bytes,
                size,
                color,
                stamp,
            ),
        };
        written.map_err(io_error)
    })
}

/// The pixels as a viewer shows them on a white page, for formats that have no alpha.
pub(super) fn on_white(pixels: &[[u8; 4]]) -> Vec<[u8; 3]> {
    let blend = |&[r, g, b, alpha]: &[u8; 4]| {
        [r, g, b].map(|value| 255 - ((u16::from(255 - value) * u16::from(alpha) + 127) / 255) as u8)
    };
    pixels.iter().map(blend).collect()
}

/// Reads back what [`write_pixels`] saved: the size and the pixels.
pub fn read_pixels(path: &Path) -> Result<([u32; 2], Vec<[u8; 4]>)> {
    super::ordinary_length(path)?;
    let image = image::open(path).map_err(|cause| Error::unreadable(path, cause))?;
    let size = [image.width(), image.height()];
    Ok((size, image.into_rgba8().as_chunks().0.to_vec()))
}

pub(super) fn io_error(error: ImageError) -> std::io::Error {
    match error {
        ImageError::IoError(cause) => cause,
        other => std::io::Error::other(other),
    }
}
