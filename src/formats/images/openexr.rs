//! OpenEXR. The data window is the image, as the format defines it for textures.

use super::{Observer, coverage, damaged, unsupported};
use crate::scene::error::{Error, Result, bail};
use crate::scene::{Image, Texels, color};
use exr::meta::attribute::EnvironmentMap;
use exr::meta::header::{ImageAttributes, LayerAttributes};
use exr::prelude::{MetaData, ReadChannels, ReadLayers, ReadSpecificChannel, Vec2, read};
use glam::{Mat3, Vec3};
use rayon::prelude::*;
use std::io::Cursor;

pub fn decode(bytes: &[u8], observer: Observer) -> Result<Image> {
    let meta = MetaData::read_from_buffered(bytes, false).map_err(failed)?;
    for header in &meta.headers {
        (observer.admit)(header.layer_size.width(), header.layer_size.height(), 16)?;
        if header.own_attributes.environment_map == Some(EnvironmentMap::Cube) {
            bail!("it is a cube map; make it a latitude-longitude one, as with `exrenvmap -l`");
        }
    }
    let names = meta.headers.iter().flat_map(|header| &header.channels.list);
    let names: Vec<_> = names.map(|channel| channel.name.to_string()).collect();
    let Some(([red, green, blue, alpha], note)) = color_channels(&names) else {
        let cause = format!(
            "the image has no R, G and B channels, only {}",
            names.join(", ")
        );
        return Err(Error::unsupported(cause));
    };
    note.into_iter().for_each(observer.warn);
    let is_grey = red == green;
    // A channel can be asked for only once.
    let [green, blue] = if is_grey {
        ["no G".into(), "no B".into()]
    } else {
        [green, blue]
    };
    let layers = read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels();
    let layers = layers
        .required(&*red)
        .optional(&*green, 0.0)
        .optional(&*blue, 0.0)
        .optional(&*alpha, 1.0);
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

/// The names for R, G, B and A among a file's channels, and a warning if that was a choice. Grey has one name for
/// the first three. Channels outside any layer come first, then a renderer's main layer, then any other.
pub fn color_channels(names: &[String]) -> Option<([String; 4], Option<String>)> {
    let find = |layer: &str, spellings: &[&str]| {
        let is_it = |name: &&String| {
            name.strip_prefix(layer)
                .is_some_and(|it| spellings.iter().any(|s| it.eq_ignore_ascii_case(s)))
        };
        names.iter().find(is_it).cloned()
    };
    let colors = |layer: &str| {
        let alpha = find(layer, &["A", "alpha"]).unwrap_or("no A".into());
        let own = || {
            names.iter().filter(|it| {
                it.strip_prefix(layer)
                    .is_some_and(|rest| !rest.contains('.'))
                    && **it != alpha
            })
        };
        let rgb = match (find(layer, &["R", "red"]), find(layer, &["G", "green"])) {
            (Some(red), Some(green)) => [
                red,
                green,
                find(layer, &["B", "blue"]).unwrap_or("no B".into()),
            ],
            _ => {
                let luminance = find(layer, &["Y"]).filter(|_| find(layer, &["RY", "X"]).is_none());
                let only = || {
                    own()
                        .next()
                        .filter(|_| own().count() == 1 && names.len() <= 2)
                        .cloned()
                };
                let grey = luminance.or_else(only)?;
                [grey.clone(), grey.clone(), grey]
            }
        };
        let [red, green, blue] = rgb;
        Some([red, green, blue, alpha])
    };
    let mut layers: Vec<_> = names
        .iter()
        .map(|it| &it[..it.rfind('.').map_or(0, |dot| dot + 1)])
        .collect();
    let is_main = |layer: &str| {
        ["combined.", "beauty.", "rgba.", "color."]
            .iter()
            .any(|it| layer.to_lowercase().ends_with(it))
    };
    layers.sort_by_key(|layer| (!layer.is_empty(), !is_main(layer), *layer));
    layers.dedup();
    let mut usable = layers
        .into_iter()
        .filter_map(|layer| Some((layer, colors(layer)?)));
    let (layer, channels) = usable.next()?;
    let is_a_choice = !layer.is_empty() && usable.next().is_some();
    let note = || {
        format!(
            "it has several layers; {:?} is used",
            layer.trim_end_matches('.')
        )
    };
    Some((channels, is_a_choice.then(note)))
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
        exr::error::Error::NotSupported(what) => unsupported("EXR", what),
        other => damaged(other),
    }
}
