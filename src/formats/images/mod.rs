//! Image files become texels: bytes where they came as bytes, else linear floats.
//! The colour is never multiplied by the alpha.

mod openexr;

pub use openexr::exr_to_rec_709;

use crate::formats::common::context::ReadContext;
use crate::formats::common::input::Input;
use crate::formats::common::limits;
use crate::formats::common::locate::extension;
use crate::scene::error::{Error, Result, bail, fault};
use crate::scene::{Image, Texels};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::{Path, PathBuf};

/// The extensions of the files that are taken for environment maps rather than models.
pub const ENVIRONMENT_EXTENSIONS: &[&str] = &["hdr", "exr"];

pub fn is_environment(path: &Path) -> bool {
    ENVIRONMENT_EXTENSIONS.contains(&extension(path).as_str())
}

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

/// Is told an image's width, its height and the bytes of a texel, and may keep it from being decoded.
type Admit<'a> = &'a mut dyn FnMut(usize, usize, usize) -> Result<()>;

pub fn decode(bytes: &[u8], extension: &str, context: &ReadContext) -> Result<Image> {
    let mut image = decode_if(bytes, extension, &mut |width, height, texel_bytes| {
        check_size(width, height, bytes.len())?;
        context.spend(width * height, texel_bytes)
    })?;
    if let Texels::Floats(texels) = &mut image.texels {
        tame(texels);
    }
    Ok(image)
}

/// Reads an image file, unless its header is past a limit.
pub fn read(input: Input, extension: &str, context: &ReadContext) -> Result<Image> {
    if let Some([width, height, _]) = header(input.start(), extension) {
        check_limits(width, height)?;
    }
    decode(&input.whole()?, extension, context)
}

/// The width, the height and the bytes of a texel, if the start of an image tells them.
fn header(start: &[u8], extension: &str) -> Option<[usize; 3]> {
    let mut told = None;
    let _ = decode_if(start, extension, &mut |width, height, texel_bytes| {
        told = Some([width, height, texel_bytes]);
        bail!("only the header is wanted")
    });
    told
}

/// What an image takes once it is decoded, from its header. 0 if that does not say, or says more
/// than one image may have.
pub fn promised_bytes(start: &[u8], extension: &str) -> usize {
    let allowed =
        header(start, extension).filter(|&[width, height, _]| check_limits(width, height).is_ok());
    allowed.map_or(0, |factors| factors.iter().product())
}

/// The same for a file, of which only the start is read.
pub fn promised_by(path: &Path) -> usize {
    Input::open(path).map_or(0, |input| promised_bytes(input.start(), &extension(path)))
}

/// Refuses files whose images are past the limit together, before any is decoded.
pub fn check_together(paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let distinct: BTreeSet<PathBuf> = paths.into_iter().collect();
    let each = distinct.par_iter().map(|path| promised_by(path));
    limits::DECODED.check(each.sum::<usize>())
}

/// The content tells the format, since files are often misnamed; TGA alone has no signature.
fn decode_if(bytes: &[u8], extension: &str, admit: Admit) -> Result<Image> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::OpenExr) => openexr::decode(bytes, admit),
        Ok(format) => decode_common(bytes, format, admit),
        Err(_) if bytes.starts_with(b"\xabKTX 20") => decode_ktx2(bytes, admit),
        Err(_) if extension == "tga" => decode_common(bytes, ImageFormat::Tga, admit),
        Err(_) if bytes.starts_with(b"#?") => decode_common(bytes, ImageFormat::Hdr, admit),
        Err(_) => bail!("it is not an image; expected {FORMATS}"),
    }
}

fn check_limits(width: usize, height: usize) -> Result<()> {
    limits::IMAGE_SIDE.check(width.max(height))?;
    limits::IMAGE_TEXELS.check(width * height)
}

fn check_size(width: usize, height: usize, file_bytes: usize) -> Result<()> {
    // A blank image compresses best, and no format takes a large one further than this.
    const TEXELS_PER_BYTE: usize = 2048;
    const SMALL: usize = 8192 * 8192;
    check_limits(width, height)?;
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

/// What a float image's colour is multiplied by over black. With no alpha at all, it is light that hides nothing.
pub fn coverage(alpha: f32) -> f32 {
    if alpha > 1e-6 { alpha.min(1.0) } else { 1.0 }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    fault!("the image is damaged or cut short: {cause}")
}

fn decode_common(bytes: &[u8], format: ImageFormat, admit: Admit) -> Result<Image> {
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
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(damaged("it has no end marker"));
    }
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

/// Only Basis Universal's codecs are read: they are what glTF allows.
fn decode_ktx2(bytes: &[u8], admit: Admit) -> Result<Image> {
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
