//! OpenEXR. The data window is the image, as the format defines it for textures.

use super::{Admit, coverage, damaged};
use crate::scene::error::{Error, Result, bail, fault};
use crate::scene::{Image, Texels, color};
use exr::meta::attribute::EnvironmentMap;
use exr::meta::header::{ImageAttributes, LayerAttributes};
use exr::prelude::{MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, Vec2, read};
use glam::{Mat3, Vec3};
use rayon::prelude::*;
use std::io::Cursor;

pub fn decode(bytes: &[u8], admit: Admit) -> Result<Image> {
    let meta = MetaData::read_from_buffered(bytes, false).map_err(failed)?;
    for header in &meta.headers {
        admit(header.layer_size.width(), header.layer_size.height(), 16)?;
        if header.own_attributes.environment_map == Some(EnvironmentMap::Cube) {
            bail!("it is a cube map; make it a latitude-longitude one, as with `exrenvmap -l`");
        }
    }
    let names = meta.headers.iter().flat_map(|header| &header.channels.list);
    let names: Vec<_> = names.map(|channel| channel.name.to_string()).collect();
    let has = |name: &str| names.iter().any(|n| n == name);
    let is_grey = !has("R");
    if is_grey && (!has("Y") || has("RY")) {
        bail!(
            "the image has no R, G and B channels, only {}",
            names.join(", ")
        );
    }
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
    let image = image.from_buffered(Cursor::new(bytes)).map_err(failed)?;
    let layer = image.layer_data;
    let conversion = exr_to_rec_709(&image.attributes, &layer.attributes);
    let mut texels = layer.channel_data.pixels.1;
    texels
        .par_iter_mut()
        .for_each(|texel| settle(texel, conversion));
    Ok(Image {
        width: layer.size.width() as u32,
        height: layer.size.height() as u32,
        texels: Texels::Floats(texels),
    })
}

/// The matrix from a file's colours, unless they need none.
pub fn exr_to_rec_709(image: &ImageAttributes, layer: &LayerAttributes) -> Option<Mat3> {
    let point = |xy: Vec2<f32>| glam::Vec2::new(xy.x(), xy.y());
    let it = image.chromaticities?;
    let neutral = layer.adopted_neutral.unwrap_or(it.white);
    color::to_rec_709(
        [it.red, it.green, it.blue, it.white].map(point),
        point(neutral),
    )
}

/// Brings a texel to Rec. 709, and divides out its alpha.
fn settle(texel: &mut [f32; 4], conversion: Option<Mat3>) {
    let (color, alpha) = (Vec3::from_slice(texel), texel[3]);
    // An overflowed channel would make NaNs of the others.
    let color = conversion
        .filter(|_| color.is_finite())
        .map_or(color, |matrix| matrix * color);
    (color / coverage(alpha)).write_to_slice(texel);
}

fn failed(error: exr::error::Error) -> Error {
    match error {
        exr::error::Error::NotSupported(what) => {
            fault!("this kind of EXR is not read ({what}); save it as plain RGB")
        }
        other => damaged(other),
    }
}
