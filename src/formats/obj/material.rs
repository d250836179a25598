//! MTL describes Phong shading. Each entry becomes the nearest physical material.

use super::library::{self, Entry, Map};
use super::opacity;
use crate::formats::common::bump::{USUAL_HEIGHT, is_normal_map, to_normal_map};
use crate::formats::common::context::ReadContext;
use crate::formats::common::names::{blame_encoding, is_unicode, shown};
use crate::formats::common::phong;
use crate::formats::images;
use crate::scene::error::Result;
use crate::scene::{Alpha, Color, Image, InlineMaterial, Scalar, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

/// The material for each name, where a library has it.
pub fn read(
    names: &[&str],
    libraries: &[&str],
    model: &Path,
    context: &ReadContext,
) -> Result<Vec<Option<InlineMaterial>>> {
    let (entries, is_complete) = library::read(libraries, model, context)?;
    let exact: HashMap<_, _> = entries.iter().rev().map(|e| (e.name.as_str(), e)).collect();
    let loose: HashMap<_, _> = entries
        .iter()
        .rev()
        .map(|e| (loosely(&e.name), e))
        .collect();
    let find = |name: &&str| match (*name, &entries[..]) {
        // A scan has one material, and often no `usemtl`.
        ("", [only]) if names.len() == 1 && !libraries.is_empty() => Some(only),
        _ => exact
            .get(name)
            .or_else(|| loose.get(&loosely(name)))
            .copied(),
    };
    let used: Vec<_> = names.iter().map(find).collect();
    let unknown = names
        .iter()
        .zip(&used)
        .filter(|(name, entry)| entry.is_none() && !["", "None", "(null)"].contains(name));
    let unknown: Vec<_> = unknown.map(|(name, _)| name).collect();
    if let Some(first) = unknown.first().filter(|_| is_complete) {
        let mut all_names = entries.iter().map(|it| it.name.as_str()).chain([**first]);
        let blame = all_names
            .find(|it| !is_unicode(it))
            .map_or("", blame_encoding);
        let others = match unknown.len() - 1 {
            0 => String::new(),
            more => format!(" or {more} more"),
        };
        context.warn(
            model,
            format!(
                "no material file defines {:?}{others}; grey stands in{blame}",
                shown(first)
            ),
        );
    }
    let images = Images::read(used.iter().flatten().copied(), context)?;
    let all_invisible = used.iter().all(|it| it.is_some_and(opacity::is_invisible));
    let convert = |entry: Option<&Entry>| {
        Some(
            Phong {
                entry: entry?,
                images: &images,
                context,
            }
            .material(all_invisible),
        )
    };
    Ok(used.into_par_iter().map(convert).collect())
}

/// A name without what exporters and editors differ on: case, quotes and a comment after it.
fn loosely(name: &str) -> String {
    let name = name.split_once(" # ").map_or(name, |(name, _)| name);
    name.trim().trim_matches('"').to_lowercase()
}

/// Images by their MTL file, their name, and whether they are wanted as normals.
struct Images<'a>(BTreeMap<(&'a Path, &'a str, bool), Arc<Image>>);

fn is_relief(keyword: &str) -> bool {
    ["map_bump", "bump", "map_kn", "norm"].contains(&keyword)
}

impl<'a> Images<'a> {
    fn read(entries: impl Iterator<Item = &'a Entry>, context: &ReadContext) -> Result<Self> {
        let wanted = entries.flat_map(|entry| {
            let maps = entry
                .maps
                .iter()
                .filter(|(k, _)| **k != "map_ns" || entry.is_from_blender);
            maps.map(|(keyword, map)| (&*entry.file, &*map.file, is_relief(keyword)))
        });
        let read = |key @ (library, name, is_relief)| {
            Ok(match context.texture(library, name)? {
                Some(image) if is_relief && !is_normal_map(&image) => {
                    context.spend(image.width as usize, 4 * image.height as usize)?;
                    Some((key, Arc::new(to_normal_map(&image, 0, USUAL_HEIGHT))))
                }
                image => image.map(|image| (key, image)),
            })
        };
        let wanted: BTreeSet<_> = wanted.collect();
        images::check_together(
            wanted
                .iter()
                .filter_map(|(library, name, _)| context.find(library, name)),
        )?;
        let images = wanted.into_par_iter().map(read);
        images
            .filter_map(Result::transpose)
            .collect::<Result<_>>()
            .map(Self)
    }
}

pub struct Phong<'a> {
    pub entry: &'a Entry,
    images: &'a Images<'a>,
    context: &'a ReadContext,
}

impl Phong<'_> {
    /// Says what was assumed where exporters differ.
    pub fn assume(&self, what: &str) {
        self.context.warn(&self.entry.file, what);
    }

    pub fn color(&self, keyword: &str) -> Option<Vec3> {
        self.entry
            .numbers
            .get(keyword)
            .map(|color| color.max(Vec3::ZERO))
    }

    pub fn number(&self, keyword: &str) -> Option<f32> {
        self.color(keyword).map(|color| color.x)
    }

    pub fn map(&self, keyword: &str) -> Option<(&Map, Texture)> {
        let map = self.entry.maps.get(keyword)?;
        let image = self
            .images
            .0
            .get(&(&*self.entry.file, &*map.file, is_relief(keyword)))?;
        // The file counts V upwards.
        let offset = Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y);
        let plain = match ["map_kd", "map_ks", "map_ke"].contains(&keyword) {
            true => Texture::of_color(image.clone()),
            false => Texture::new(image.clone(), false),
        };
        let texture = Texture {
            channel: map.channel.unwrap_or(0),
            transform: Affine2::from_scale_angle_translation(map.scale, 0.0, offset),
            wrap: [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2],
            ..plain
        };
        Some((map, texture))
    }

    fn texture(&self, keyword: &str) -> Option<Texture> {
        self.map(keyword).map(|(_, texture)| texture)
    }

    /// A map multiplies its colour. Exporters write black, or nothing, for a colour that it replaces.
    fn mapped(&self, keyword: &str, usual: Vec3) -> Color<Texture> {
        let map = format!("map_{keyword}");
        let (color, texture) = (self.color(keyword), self.texture(&map));
        let factor = match color.filter(|&color| color != Vec3::ZERO) {
            None if texture.is_some() => Vec3::ONE,
            // A missing mask must not set the whole surface aglow.
            _ if keyword == "ke" && texture.is_none() && self.entry.maps.contains_key(&*map) => {
                usual
            }
            None if self.entry.maps.contains_key(&*map) => usual,
            _ => color.unwrap_or(usual),
        };
        Color { factor, texture }
    }

    /// A value of the PBR extension. Its map replaces it.
    fn physical(&self, keyword: &str) -> Option<Scalar<Texture>> {
        let texture = self.texture(&format!("map_{keyword}"));
        let factor = texture.as_ref().map(|_| 1.0).or(self.number(keyword))?;
        Some(Scalar { factor, texture })
    }

    fn material(&self, all_invisible: bool) -> InlineMaterial {
        let plain = InlineMaterial::default();
        let relief = ["norm", "map_kn", "map_bump", "bump"]
            .iter()
            .find_map(|k| self.map(k));
        let mut m = InlineMaterial {
            name: shown(&self.entry.name),
            base_color: self.mapped("kd", plain.base_color.factor),
            emission: self.mapped("ke", Vec3::ZERO),
            normal: relief.map_or(1.0.into(), |(map, texture)| Scalar {
                factor: map.bump,
                texture: Some(texture),
            }),
            opacity: opacity::read(self, all_invisible),
            // An index of 1 is what exporters write when they have none.
            ior: self
                .number("ni")
                .filter(|&ior| ior > 1.0)
                .unwrap_or(plain.ior),
            clearcoat: self.number("pc").unwrap_or(0.0).into(),
            clearcoat_roughness: self.number("pcr").unwrap_or(0.0).into(),
            sheen_color: self.color("ps").unwrap_or_default().into(),
            sheen_roughness: 0.5.into(),
            anisotropy: self.number("aniso").unwrap_or(0.0).into(),
            anisotropy_rotation: std::f32::consts::TAU * self.number("anisor").unwrap_or(0.0),
            ..plain
        };
        match self.entry.is_from_blender {
            true => self.as_blender_means(&mut m),
            false => self.by_illumination_model(&mut m),
        }
        if let Some(roughness) = self.physical("pr") {
            m.roughness = roughness;
            if self.color("ks").is_none() {
                m.specular = 1.0.into();
            }
        }
        m.metallic = self.physical("pm").unwrap_or(m.metallic);
        if m.opacity.factor < 1.0 || m.opacity.texture.is_some() {
            m.alpha = Alpha::Blend;
        }
        m
    }

    /// Undoes what Blender's exporter does to its Principled BSDF.
    fn as_blender_means(&self, m: &mut InlineMaterial) {
        let exponent = self.number("ns").unwrap_or(250.0);
        m.roughness = match self.texture("map_ns") {
            None => (1.0 - (exponent / 1000.0).sqrt()).into(),
            texture => Scalar {
                factor: 1.0,
                texture,
            },
        };
        m.specular = (2.0 * self.number("ks").unwrap_or(0.5)).into();
        if matches!(self.number("illum"), Some(3.0 | 6.0)) {
            m.metallic = self.number("ka").unwrap_or(1.0).into();
        }
        m.transmission = self.number("tf").unwrap_or(0.0).into();
        m.solid = m.transmission.factor > 0.0;
    }

    fn by_illumination_model(&self, m: &mut InlineMaterial) {
        let model = self.number("illum").map_or(2, |model| model as u32);
        let mut highlight = self.mapped("ks", Vec3::ZERO);
        if model < 2 {
            highlight = Vec3::ZERO.into();
        }
        let (shine, diffuse) = (
            highlight.factor.max_element(),
            m.base_color.factor.max_element(),
        );
        m.roughness = phong::roughness(self.number("ns").unwrap_or(30.0)).into();
        let is_traced = (3..=7).contains(&model);
        // Maya writes model 4 for everything, so that is glass only where it lets light through.
        let is_pane = [4, 9].contains(&model) && m.opacity.factor < 1.0;
        let is_mirror = [3, 5, 8].contains(&model) && shine > diffuse;
        if [6, 7].contains(&model) || is_pane {
            // Exporters disagree on whether `Tf` is what passes or what is stopped. Its hue is sure.
            let filter = self
                .color("tf")
                .or(self.color("kt"))
                .filter(|&f| f != Vec3::ZERO);
            m.solid = !is_pane && self.number("ni") != Some(1.0);
            m.transmission = if is_pane { 1.0 - m.opacity.factor } else { 1.0 }.into();
            let tint = filter.map_or(Vec3::ONE, |filter| filter / filter.max_element());
            m.base_color.factor = m.base_color.factor.lerp(tint, m.transmission.factor);
            (m.specular, m.roughness, m.opacity.factor) = (1.0.into(), 0.0.into(), 1.0);
        } else if is_mirror || shine > 0.6 && diffuse < 0.05 {
            (m.metallic, m.specular, m.base_color) = (1.0.into(), 1.0.into(), highlight);
            if is_traced {
                m.roughness = 0.0.into();
            }
        } else if shine > 0.0 {
            phong::set_highlight(m, highlight);
        }
    }
}
