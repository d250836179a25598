//! A triangle's properties become a material, and colours or texture coordinates on its corners.

use super::parse::{Document, Group};
use crate::formats::common::archive::Archive;
use crate::formats::common::context::ReadContext;
use crate::scene::color::{encoded, linear};
use crate::scene::error::{Result, bail, fault};
use crate::scene::{Color, Image, InlineMaterial, Texels, Texture};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// The most images that layers of one file are flattened into.
const MOST_FLATTENED: usize = 64;

/// How one triangle looks.
pub struct Appearance {
    pub material: usize,
    pub colors: [Vec4; 3],
    pub uvs: [Vec2; 3],
}

enum Layer {
    Colors([Vec4; 3]),
    Image(u32, [Vec2; 3]),
}

/// A layer that is the same all over a triangle, or an image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Color([u32; 4]),
    Image(u32),
}

/// Groups and images are numbered within their part of the package.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Default,
    VertexColors,
    Named {
        part: usize,
        group: u32,
        index: u32,
    },
    /// Each with whether it multiplies what is below.
    Textured {
        part: usize,
        layers: Vec<(Source, bool)>,
    },
}

pub struct Materials<'a> {
    archive: &'a Archive,
    path: &'a Path,
    context: &'a ReadContext,
    images: HashMap<String, Option<Arc<Image>>>,
    indices: HashMap<Key, usize>,
    flattened: usize,
    pub all: Vec<InlineMaterial>,
}

fn entry<T>(all: &[T], index: u32) -> Result<&T> {
    let missing = || {
        fault!(
            "a triangle uses property {index} of a group of {}",
            all.len()
        )
    };
    all.get(index as usize).ok_or_else(missing)
}

fn group(document: &Document, id: u32) -> Result<&Group> {
    let missing = || fault!("the property group {id} is missing");
    document.groups.get(&id).ok_or_else(missing)
}

fn layer(document: &Document, id: u32, indices: [u32; 3]) -> Result<Layer> {
    fn three<T>(indices: [u32; 3], each: impl Fn(u32) -> Result<T>) -> Result<[T; 3]> {
        let [a, b, c] = indices.map(each);
        Ok([a?, b?, c?])
    }
    Ok(match group(document, id)? {
        Group::Materials(all) => Layer::Colors([entry(all, indices[0])?.1; 3]),
        Group::Colors(all) => Layer::Colors(three(indices, |i| entry(all, i).copied())?),
        Group::Uvs { image, uvs } => {
            Layer::Image(*image, three(indices, |i| entry(uvs, i).copied())?)
        }
        Group::Composites {
            materials,
            indices: mixed,
            shares,
        } => {
            let Group::Materials(all) = group(document, *materials)? else {
                bail!("the composite group {id} mixes no base materials");
            };
            Layer::Colors(three(indices, |i| {
                let (mut sum, mut total) = (Vec4::ZERO, 0.0);
                for (&share, &material) in entry(shares, i)?.iter().zip(mixed) {
                    (sum, total) = (sum + share * entry(all, material)?.1, total + share);
                }
                Ok(if total > 0.0 { sum / total } else { Vec4::ONE })
            })?)
        }
        Group::Layers { .. } => bail!("the layered group {id} is a layer of another"),
    })
}

/// The bottom layer is opaque, whatever its alpha.
fn blend(layers: impl Iterator<Item = (Vec4, bool)>) -> Vec4 {
    let over = |below: Vec4, (color, multiplies): (Vec4, bool)| match multiplies {
        true => below * color,
        false => below.lerp(color, color.w),
    };
    let blended = layers.reduce(|below, above| (over(below.0, above), false));
    blended.map_or(Vec4::ONE, |it| it.0.with_w(1.0))
}

impl<'a> Materials<'a> {
    pub fn new(archive: &'a Archive, path: &'a Path, context: &'a ReadContext) -> Self {
        let (images, indices) = Default::default();
        Self {
            archive,
            path,
            context,
            images,
            indices,
            flattened: 0,
            all: Vec::new(),
        }
    }

    pub fn appearance(
        &mut self,
        document: &Document,
        part: usize,
        property: Option<(u32, [u32; 3])>,
    ) -> Result<Appearance> {
        let (mut colors, mut uvs) = ([Vec4::ONE; 3], [Vec2::ZERO; 3]);
        let key = match property {
            None => Key::Default,
            Some((id, [index, ..])) if matches!(group(document, id)?, Group::Materials(_)) => {
                Key::Named {
                    part,
                    group: id,
                    index,
                }
            }
            Some((id, indices)) => {
                let layers = layers(document, id, indices)?;
                let coordinates = |it: &(Layer, bool)| match it.0 {
                    Layer::Image(_, uvs) => Some(uvs),
                    Layer::Colors(_) => None,
                };
                if let Some(top) = layers.iter().rev().find_map(coordinates) {
                    uvs = top;
                    let layers = layers.iter().map(|it| (self.source(&it.0, top), it.1));
                    Key::Textured {
                        part,
                        layers: layers.collect(),
                    }
                } else {
                    colors = [0, 1, 2].map(|corner| {
                        blend(layers.iter().filter_map(|(layer, multiplies)| match layer {
                            Layer::Colors(colors) => Some((colors[corner], *multiplies)),
                            Layer::Image(..) => None,
                        }))
                    });
                    Key::VertexColors
                }
            }
        };
        Ok(Appearance {
            material: self.index(document, key)?,
            colors,
            uvs,
        })
    }

    fn source(&self, layer: &Layer, top: [Vec2; 3]) -> Source {
        let (source, is_exact) = match *layer {
            Layer::Colors([a, b, c]) => (
                Source::Color(a.to_array().map(f32::to_bits)),
                a == b && a == c,
            ),
            Layer::Image(id, uvs) => (Source::Image(id), uvs == top),
        };
        if !is_exact {
            let what = "layers are flattened with the top texture's coordinates, and each triangle's first colour";
            self.context.warn(self.path, what);
        }
        source
    }

    fn index(&mut self, document: &Document, key: Key) -> Result<usize> {
        if let Some(&index) = self.indices.get(&key) {
            return Ok(index);
        }
        let (name, base_color) = match &key {
            Key::Default => ("default", InlineMaterial::default().base_color),
            Key::VertexColors => ("colours", Vec3::ONE.into()),
            Key::Named {
                group: id, index, ..
            } => {
                let Group::Materials(all) = group(document, *id)? else {
                    bail!("the group {id} has no base materials");
                };
                let (name, color) = entry(all, *index)?;
                (name.as_str(), color.truncate().into())
            }
            Key::Textured { part, layers }
                if layers.len() > 1 && self.flattened == MOST_FLATTENED =>
            {
                let what = format!(
                    "past {MOST_FLATTENED} combinations of layers, only the top texture is shown"
                );
                self.context.warn(self.path, what);
                let top = layers.iter().rfind(|it| matches!(it.0, Source::Image(_)));
                let layers = top.into_iter().copied().collect();
                return self.index(
                    document,
                    Key::Textured {
                        part: *part,
                        layers,
                    },
                );
            }
            Key::Textured { layers, .. } => ("texture", self.textured(document, layers)?),
        };
        self.all.push(InlineMaterial {
            name: name.into(),
            base_color,
            ..InlineMaterial::default()
        });
        self.indices.insert(key, self.all.len() - 1);
        Ok(self.all.len() - 1)
    }

    fn texture(&mut self, document: &Document, id: u32) -> Result<Option<Texture>> {
        let missing = || fault!("the texture {id} is missing");
        let file = document.images.get(&id).ok_or_else(missing)?;
        if !self.images.contains_key(&file.path) {
            let image = if self.archive.contains(&file.path) {
                let bytes = self.archive.read(&file.path)?;
                self.context
                    .embedded_texture(self.path, &file.path, &bytes)?
            } else {
                let what = format!("the texture {:?} is missing, and is left out", file.path);
                self.context.warn(self.path, what);
                None
            };
            self.images.insert(file.path.clone(), image);
        }
        let texture = |image| Texture {
            wrap: file.wrap,
            nearest: file.nearest,
            ..Texture::of_color(image)
        };
        Ok(self.images[&file.path].clone().map(texture))
    }

    fn textured(
        &mut self,
        document: &Document,
        layers: &[(Source, bool)],
    ) -> Result<Color<Texture>> {
        let mut found = Vec::new();
        for &(source, multiplies) in layers {
            match source {
                Source::Color(bits) => {
                    found.push((Vec4::from(bits.map(f32::from_bits)), None, multiplies))
                }
                Source::Image(id) => {
                    found.extend(
                        self.texture(document, id)?
                            .map(|it| (Vec4::ONE, Some(it), multiplies)),
                    );
                }
            }
        }
        let textures = found.iter().filter_map(|it| it.1.as_ref());
        let Some(mut texture) = textures.clone().next_back().cloned() else {
            return Ok(InlineMaterial::default().base_color);
        };
        if found.len() > 1 {
            let sizes = textures.map(|it| (it.image.width as usize, it.image.height as usize));
            let (width, height) = sizes.max_by_key(|it| it.0 * it.1).unwrap_or((1, 1));
            self.context.spend(width * height, 4)?;
            self.flattened += 1;
            let texel = |index: usize| {
                let color = blend(found.iter().map(|(color, texture, multiplies)| {
                    let Some(Texture { image, .. }) = texture else {
                        return (*color, *multiplies);
                    };
                    let x = index % width * image.width as usize / width;
                    let y = index / width * image.height as usize / height;
                    let texel = image.texel(y * image.width as usize + x);
                    (texel.truncate().map(linear).extend(texel.w), *multiplies)
                }));
                color
                    .to_array()
                    .map(|it| (255.0 * encoded(it)).round() as u8)
            };
            let texels = Texels::Bytes((0..width * height).into_par_iter().map(texel).collect());
            texture.image = Arc::new(Image {
                width: width as u32,
                height: height as u32,
                texels,
            });
            texture.srgb = true;
        }
        Ok(Color {
            factor: Vec3::ONE,
            texture: Some(texture),
        })
    }
}

/// From the bottom up, each with whether it multiplies what is below.
fn layers(document: &Document, id: u32, indices: [u32; 3]) -> Result<Vec<(Layer, bool)>> {
    let Group::Layers {
        groups,
        multiplies,
        indices: all,
    } = group(document, id)?
    else {
        return Ok(vec![(layer(document, id, indices)?, false)]);
    };
    let [a, b, c] = indices.map(|i| entry(all, i));
    let corners = [a?, b?, c?];
    let one = |(depth, &id): (usize, &u32)| {
        let indices = corners.map(|it| it.get(depth).copied().unwrap_or(0));
        let multiplies = depth > 0 && multiplies.get(depth - 1) == Some(&true);
        Ok((layer(document, id, indices)?, multiplies))
    };
    groups.iter().enumerate().map(one).collect()
}
