//! Image files become texels: bytes where they came as bytes, else linear floats.

use super::error::{Error, Result, bail, fault};
use super::limits;
use super::session::Session;
use crate::scene::{Image, Texels};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;
use std::io::Cursor;

const FORMATS: &str = "PNG, JPEG, WebP, KTX2, TGA, BMP, GIF, TIFF, HDR or EXR";

/// Whether an extension is that of an image format which is not read.
pub fn is_foreign(extension: &str) -> bool {
    let known = ImageFormat::from_extension(extension);
    known.is_some_and(|format| !format.reading_enabled() && format != ImageFormat::OpenExr)
        || [
            "dds", "psd", "ktx", "tx", "rgb", "sgi", "pcx", "svg", "mpc", "mps", "mpb",
        ]
        .contains(&extension)
}

/// The content tells the format, since files are often misnamed; TGA alone has no signature.
pub fn decode(bytes: &[u8], extension: &str, session: &Session) -> Result<Image> {
    let admit = |width: usize, height: usize, texel_bytes: usize| {
        check_size(width, height, bytes.len())?;
        session.spend(width * height, texel_bytes)
    };
    let mut image = match image::guess_format(bytes) {
        Ok(ImageFormat::OpenExr) => decode_exr(bytes, admit)?,
        Ok(format) => decode_common(bytes, format, admit)?,
        Err(_) if bytes.starts_with(b"\xabKTX 20") => decode_ktx2(bytes, admit)?,
        Err(_) if extension == "tga" => decode_common(bytes, ImageFormat::Tga, admit)?,
        Err(_) if bytes.starts_with(b"#?") => decode_common(bytes, ImageFormat::Hdr, admit)?,
        Err(_) => bail!("it is not an image; expected {FORMATS}"),
    };
    if let Texels::Floats(texels) = &mut image.texels {
        tame(texels);
    }
    Ok(image)
}

fn check_size(width: usize, height: usize, file_bytes: usize) -> Result<()> {
    // A blank image compresses best, and no format takes a large one further than this.
    const TEXELS_PER_BYTE: usize = 2048;
    const SMALL: usize = 8192 * 8192;
    limits::IMAGE_SIDE.check(width.max(height))?;
    limits::IMAGE_TEXELS.check(width * height)?;
    if width * height == 0 || width * height > SMALL.max(file_bytes * TEXELS_PER_BYTE) {
        bail!("the image is damaged: its {file_bytes} bytes claim {width}x{height} texels");
    }
    Ok(())
}

/// Lossy compression leaves negative texels, and a sun overflows half floats. Such a texel takes
/// the brightest finite value.
fn tame(texels: &mut [[f32; 4]]) {
    let values = texels.as_flattened_mut();
    let finite = values.par_iter().copied().filter(|v| v.is_finite());
    let peak = finite.reduce(|| 1.0, f32::max).min(limits::MAGNITUDE);
    let tamed = |v: f32| if v > 0.0 { v.min(peak) } else { 0.0 };
    values.par_iter_mut().for_each(|v| *v = tamed(*v));
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    fault!("the image is damaged or cut short: {cause}")
}

fn decode_common(
    bytes: &[u8],
    format: ImageFormat,
    admit: impl Fn(usize, usize, usize) -> Result<()>,
) -> Result<Image> {
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(damaged("it has no end marker"));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut allowance = image::Limits::default();
    allowance.max_alloc = Some(12 * limits::IMAGE_TEXELS.most);
    reader.limits(allowance);
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let color = decoder.color_type();
    let is_float = color.bytes_per_pixel() == 4 * color.channel_count();
    admit(
        width as usize,
        height as usize,
        if is_float { 16 } else { 4 },
    )?;
    let image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let texels = match is_float {
        true => Texels::Floats(quads(image.into_rgba32f().into_raw())),
        false => Texels::Bytes(quads(image.into_rgba8().into_raw())),
    };
    Ok(Image {
        width,
        height,
        texels,
    })
}

fn quads<T: bytemuck::Pod>(mut values: Vec<T>) -> Vec<[T; 4]> {
    values.shrink_to_fit();
    bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| values.as_chunks().0.to_vec())
}

/// The decoder fills a cut JPEG with grey, so look for the end marker after the last scan.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let markers = bytes
        .windows(2)
        .filter(|pair| pair[0] == 0xff)
        .map(|pair| pair[1]);
    let scans_and_ends: Vec<u8> = markers.filter(|m| [0xda, 0xd9].contains(m)).collect();
    // Cameras append other data after the end, which may hold anything.
    scans_and_ends.last() == Some(&0xd9)
        || scans_and_ends.iter().filter(|&&m| m == 0xd9).count() > 1
}

fn decode_exr(bytes: &[u8], admit: impl Fn(usize, usize, usize) -> Result<()>) -> Result<Image> {
    use exr::prelude::{MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, Vec2, read};
    let meta = MetaData::read_from_buffered(bytes, false).map_err(damaged)?;
    for header in &meta.headers {
        admit(header.layer_size.width(), header.layer_size.height(), 16)?;
    }
    let names = meta.headers.iter().flat_map(|header| &header.channels.list);
    let names: Vec<_> = names.map(|channel| channel.name.to_string()).collect();
    let has = |name: &str| names.iter().any(|n| n == name);
    if !has("R") && !has("Y") {
        bail!(
            "the image has no R, G and B channels, only {}",
            names.join(", ")
        );
    }
    let is_grey = !has("R");
    let layers = read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels();
    let layers = layers.required(if is_grey { "Y" } else { "R" });
    let layers = layers
        .optional("G", 0.0)
        .optional("B", 0.0)
        .optional("A", 1.0);
    let image = layers.collect_pixels(
        |size: Vec2<usize>, _| (size.width(), vec![[0.0; 4]; size.area()]),
        move |(width, texels): &mut (usize, Vec<[f32; 4]>),
              at: Vec2<usize>,
              (r, g, b, a): (f32, f32, f32, f32)| {
            if let Some(texel) = texels.get_mut(at.y() * *width + at.x()) {
                *texel = if is_grey { [r, r, r, a] } else { [r, g, b, a] };
            }
        },
    );
    let image = image.first_valid_layer().all_attributes();
    let layer = image
        .from_buffered(Cursor::new(bytes))
        .map_err(damaged)?
        .layer_data;
    Ok(Image {
        width: layer.size.width() as u32,
        height: layer.size.height() as u32,
        texels: Texels::Floats(layer.channel_data.pixels.1),
    })
}

/// Only Basis Universal's codecs are read: they are what glTF allows.
fn decode_ktx2(bytes: &[u8], admit: impl Fn(usize, usize, usize) -> Result<()>) -> Result<Image> {
    let failed =
        |e| fault!("the KTX2 image is damaged, or not compressed with Basis Universal: {e:?}");
    let transcoder = basisu::Transcoder::new(bytes).map_err(failed)?;
    let (width, height) = transcoder.base_dimensions();
    admit(width as usize, height as usize, 4)?;
    let texels = transcoder
        .transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE)
        .map_err(failed)?;
    if texels.len() != 4 * width as usize * height as usize {
        return Err(damaged("its first level has the wrong size"));
    }
    Ok(Image {
        width,
        height,
        texels: Texels::Bytes(quads(texels)),
    })
}

/// Undoes the sRGB curve.
pub fn linear(encoded: f32) -> f32 {
    match encoded <= 0.04045 {
        true => encoded / 12.92,
        false => ((encoded + 0.055) / 1.055).powf(2.4),
    }
}

/// A few thousand texels from all over an image, to judge it by.
pub fn spread(image: &Image) -> impl Iterator<Item = glam::Vec4> {
    let count = image.width as usize * image.height as usize;
    // A prime step does not fall into one column.
    (0..count.min(4096))
        .map(move |i| image.texel((i as u64 * 2_654_435_761 % count as u64) as usize))
}

pub fn has_alpha(image: &Image) -> bool {
    match &image.texels {
        Texels::Bytes(texels) => texels.iter().any(|texel| texel[3] < 255),
        Texels::Floats(texels) => texels.iter().any(|texel| texel[3] < 1.0),
    }
}

/// Makes linear the sRGB colours of an OBJ's or a PLY's vertices, which count to 1 or to 255.
pub fn vertex_colors(colors: &mut [glam::Vec4]) {
    let is_bytes = colors.iter().any(|color| color.max_element() > 2.0);
    let white = if is_bytes { 255.0 } else { 1.0 };
    let decode =
        |color: &mut glam::Vec4| *color = (color.truncate() / white).map(linear).extend(1.0);
    colors.par_iter_mut().for_each(decode);
}
