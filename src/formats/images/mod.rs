//! Image files become texels, of the depth that they came in. Floats are linear.
//! The colour is never multiplied by the alpha.

mod dds;
mod encode;
mod hdr;
mod jpeg;
mod openexr;
mod pfm;
mod radiance;
mod tiff;

pub use encode::{encode, extension_for};
pub use openexr::{color_channels, exr_to_rec_709};
pub use radiance::to_radiance;

use crate::formats::common::context::ReadContext;
use crate::formats::common::input::Input;
use crate::formats::common::limits;
use crate::formats::common::locate::extension;
use crate::scene::error::{Error, Result, bail, fault};
use crate::scene::{Image, Texels};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::{Path, PathBuf};

/// The extensions of the files that are taken for environment maps rather than models.
pub const ENVIRONMENT_EXTENSIONS: &[&str] = &["hdr", "exr"];

pub const IMAGE_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "webp", "ktx2", "dds", "tga", "bmp", "gif", "tif", "tiff", "hdr", "pfm",
    "exr",
];

pub fn is_environment(path: &Path) -> bool {
    ENVIRONMENT_EXTENSIONS.contains(&extension(path).as_str())
}

const FORMATS: &str = "PNG, JPEG, WebP, KTX2, DDS, TGA, BMP, GIF, TIFF, HDR, PFM or EXR";

/// Whether an extension is that of an image format which is not read, or not in all its kinds.
fn is_foreign(extension: &str) -> bool {
    const OTHERS: &str =
        "psd photoshop ktx tx rgb sgi pcx svg svg+xml mpc mps mpb jxl jp2 heic basis unknown";
    let known = ImageFormat::from_extension(extension);
    known.is_some_and(|format| !format.reading_enabled() && format != ImageFormat::OpenExr)
        || OTHERS.split(' ').any(|it| it == extension)
}

/// What a decoder tells its caller.
struct Observer<'a> {
    /// Is told the width, the height and the bytes of a texel, and may keep the image from being decoded.
    admit: &'a mut dyn FnMut(usize, usize, usize) -> Result<()>,
    warn: &'a dyn Fn(String),
}

/// `path` is the file that warnings name.
pub fn decode(bytes: &[u8], extension: &str, path: &Path, context: &ReadContext) -> Result<Image> {
    let admit = &mut |width: usize, height, texel_bytes| {
        check_size(width, height, bytes.len())?;
        context.spend(width * height, texel_bytes)
    };
    let warn = &|what| context.warn(path, what);
    let mut image = decode_if(bytes, extension, Observer { admit, warn })?;
    if let Texels::Floats(texels) = &mut image.texels {
        tame(texels);
    }
    image.texels = image.texels.compacted();
    Ok(image)
}

/// Reads an image file, unless its header is past a limit.
pub fn read(input: Input, path: &Path, context: &ReadContext) -> Result<Image> {
    let extension = &extension(path);
    decoder_for(input.start(), extension)?;
    if let Some([width, height, _]) = header(input.start(), extension) {
        check_limits(width, height)?;
    }
    decode(&input.whole()?, extension, path, context)
}

/// The width, the height and the bytes of a texel, if the start of an image tells them.
fn header(start: &[u8], extension: &str) -> Option<[usize; 3]> {
    let mut told = None;
    let admit = &mut |width, height, texel_bytes| {
        told = Some([width, height, texel_bytes]);
        bail!("only the header is wanted")
    };
    let _ = decode_if(start, extension, Observer { admit, warn: &drop });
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

fn decode_if(bytes: &[u8], extension: &str, observer: Observer) -> Result<Image> {
    decoder_for(bytes, extension)?(bytes, observer)
}

type Decoder = fn(&[u8], Observer) -> Result<Image>;

/// The content tells the format, since files are often misnamed.
fn decoder_for(start: &[u8], extension: &str) -> Result<Decoder> {
    // TGA has no signature, but few values are possible in its header.
    let is_tga = matches!(
        start.get(..17),
        Some([_, 0 | 1, 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32])
    );
    let is = |signature: &[u8]| start.starts_with(signature);
    Ok(match image::guess_format(start) {
        Ok(ImageFormat::OpenExr) => openexr::decode,
        Ok(ImageFormat::Jpeg) => jpeg::decode,
        Ok(ImageFormat::Tiff) => tiff::decode,
        Ok(ImageFormat::Dds) => dds::decode,
        _ if is(b"II+\0") || is(b"MM\0+") => tiff::decode,
        _ if matches!(start, [b'P', b'F' | b'f', b' ' | b'\n', ..]) => pfm::decode,
        _ if is(b"#?") => hdr::decode,
        _ if is(b"\xabKTX 20") => decode_ktx2,
        Ok(format) if format.reading_enabled() => |bytes, observer| {
            decode_common(bytes, image::guess_format(bytes).map_err(failed)?, observer)
        },
        _ if is_tga || extension == "tga" => {
            |bytes, observer| decode_common(bytes, ImageFormat::Tga, observer)
        }
        guess if guess.is_ok() || is_foreign(extension) || is(b"8BPS") || is(b"\xabKTX 11") => {
            return Err(Error::unsupported(format!(
                "its format is not read; save it as {FORMATS}"
            )));
        }
        _ => bail!("it is not an image; expected {FORMATS}"),
    })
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

/// For a file that may well be sound.
fn unsupported(format: &str, cause: impl std::fmt::Display) -> Error {
    Error::unsupported(format!(
        "this kind of {format} is not read ({cause}); save it as plain RGB"
    ))
}

fn failed(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(cause) => unsupported("image", cause),
        other => damaged(other),
    }
}

fn decode_common(bytes: &[u8], format: ImageFormat, observer: Observer) -> Result<Image> {
    from_decoder(admitted(bytes, format, observer)?)
}

/// A decoder that has read the header.
fn admitted<'a>(
    bytes: &'a [u8],
    format: ImageFormat,
    observer: Observer,
) -> Result<impl ImageDecoder + use<'a>> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut allowance = image::Limits::default();
    allowance.max_alloc = Some(12 * limits::IMAGE_TEXELS.most);
    reader.limits(allowance);
    let decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    (observer.admit)(width as usize, height as usize, 4 * depth(&decoder)).map(|()| decoder)
}

/// The bytes of one channel.
fn depth(decoder: &impl ImageDecoder) -> usize {
    (decoder.color_type().bytes_per_pixel() / decoder.color_type().channel_count()).into()
}

fn from_decoder(decoder: impl ImageDecoder) -> Result<Image> {
    let depth = depth(&decoder);
    Ok(from_dynamic(
        DynamicImage::from_decoder(decoder).map_err(failed)?,
        depth,
    ))
}

fn from_dynamic(image: DynamicImage, depth: usize) -> Image {
    let (width, height) = (image.width(), image.height());
    let texels = match (image, depth) {
        (DynamicImage::ImageLuma8(grey), _) => Texels::GreyBytes(grey.into_raw()),
        (DynamicImage::ImageLuma16(grey), _) => Texels::GreyShorts(grey.into_raw()),
        (image, 1) => Texels::Bytes(quads(image.into_rgba8().into_raw())),
        (image, 2) => Texels::Shorts(quads(image.into_rgba16().into_raw())),
        (image, _) => Texels::Floats(quads(image.into_rgba32f().into_raw())),
    };
    Image {
        width,
        height,
        texels,
    }
}

/// An image whose rows and columns were stored in another order than from the top left.
fn upright(mut image: DynamicImage, orientation: Option<Orientation>, depth: usize) -> Image {
    image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    from_dynamic(image, depth)
}

fn quads<T: bytemuck::Pod>(mut values: Vec<T>) -> Vec<[T; 4]> {
    values.shrink_to_fit();
    bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| values.as_chunks().0.to_vec())
}

/// Only Basis Universal's codecs are read: they are what glTF allows.
fn decode_ktx2(bytes: &[u8], observer: Observer) -> Result<Image> {
    // Basis Universal leaves `vkFormat` undefined.
    if bytes.get(12..16).is_some_and(|format| format != [0; 4]) {
        return Err(unsupported(
            "KTX2",
            "it is not compressed with Basis Universal",
        ));
    }
    let failed = |e| fault!("the KTX2 image is damaged: {e:?}");
    let transcoder = basisu::Transcoder::new(bytes).map_err(failed)?;
    let (width, height) = transcoder.base_dimensions();
    (observer.admit)(width as usize, height as usize, 4)?;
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
