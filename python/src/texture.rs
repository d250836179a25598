//! Textures from arrays and files.

use crate::arrays::{ANY, Array};
use crate::errors::{detached, scene_error, type_error};
use crate::fields::{Any, Fields, fields, named};
use claro::scene::{Image, Texels, limits, validate};
use claro::{Texture, Wrap};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

named!(
    Wrap,
    &[
        ("repeat", Wrap::Repeat),
        ("clamp", Wrap::Clamp),
        ("mirror", Wrap::Mirror)
    ]
);

pub fn fields(texture: &mut Texture) -> Fields<'_> {
    let [u, v] = &mut texture.wrap;
    fields!(texture; srgb, channel, uv_set, transform, nearest; ("wrap_u", u), ("wrap_v", v))
}

pub fn read(source: &Any) -> PyResult<Texture> {
    match source.extract::<PathBuf>() {
        Ok(path) => detached(source.py(), || Texture::load(path).map_err(scene_error)),
        Err(_) => image(source).map(Texture::of_color),
    }
}

pub fn image(source: &Any) -> PyResult<Arc<Image>> {
    fn rgba<T: Copy>(values: Vec<T>, channels: usize, full: T) -> Vec<[T; 4]> {
        let texel = |it: &[T]| [it[0], it[1], it[2], it.get(3).copied().unwrap_or(full)];
        values.chunks(channels).map(texel).collect()
    }
    let array = Array::new(source, &[&[ANY, ANY], &[ANY, ANY, 3], &[ANY, ANY, 4]])?;
    let (height, width, dtype) = (array.shape[0], array.shape[1], array.dtype()?);
    let sizes = limits::IMAGE_SIDE.check(width.max(height));
    sizes
        .and_then(|()| limits::IMAGE_TEXELS.check(width * height))
        .map_err(scene_error)?;
    let texels = match (dtype.as_str(), array.shape.get(2)) {
        ("uint8", None) => Texels::GreyBytes(array.values(&dtype)?),
        ("uint8", Some(&n)) => Texels::Bytes(rgba(array.values(&dtype)?, n, u8::MAX)),
        ("uint16", None) => Texels::GreyShorts(array.values(&dtype)?),
        ("uint16", Some(&n)) => Texels::Shorts(rgba(array.values(&dtype)?, n, u16::MAX)),
        _ if dtype.contains("int") => {
            return Err(type_error(format!(
                "expected an image of uint8, uint16 or floats, but got {dtype}"
            )));
        }
        (_, None) => Texels::GreyFloats(array.floats()?),
        (_, Some(&n)) => Texels::Floats(rgba(array.floats()?, n, 1.0)),
    };
    let image = Image {
        width: width as u32,
        height: height as u32,
        texels,
    };
    validate::image(&image).map_err(scene_error)?;
    Ok(Arc::new(image))
}
