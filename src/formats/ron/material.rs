//! A scene file's materials: a starting point, and the settings that differ from it.

use super::fields::{Describe, Fields};
use super::read::Assembly;
use super::{SourceText, Text};
use crate::formats::common::model::Choices;
use crate::scene::error::{Result, fault, unknown};
use crate::scene::{Alpha, Bsdf, InlineMaterial};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Material {
    Diffuse(Fields),
    Plastic(Fields),
    Metal(Fields),
    Glass(Fields),
    Conductor(Fields),
    Dielectric(Fields),
    CoatedDiffuse(Fields),
    Light(Fields),
    ShadowCatcher(Fields),
    Volume(Fields),
    Hair(Fields),
    Skin(Fields),
    Marble(Fields),
    Wax(Fields),
    Milk(Fields),
    /// Starts from the material `name` of the model `file`.
    Imported(Fields),
}

/// The kinds of material that need no model to start from.
const PRESETS: [fn(Fields) -> Material; 15] = [
    Material::Diffuse,
    Material::Plastic,
    Material::Metal,
    Material::Glass,
    Material::Conductor,
    Material::Dielectric,
    Material::CoatedDiffuse,
    Material::Light,
    Material::ShadowCatcher,
    Material::Volume,
    Material::Hair,
    Material::Skin,
    Material::Marble,
    Material::Wax,
    Material::Milk,
];

impl Material {
    /// The paths that it holds.
    pub fn files(&mut self) -> std::vec::IntoIter<&mut Text> {
        let (Self::Diffuse(fields)
        | Self::Plastic(fields)
        | Self::Metal(fields)
        | Self::Glass(fields)
        | Self::Conductor(fields)
        | Self::Dielectric(fields)
        | Self::CoatedDiffuse(fields)
        | Self::Light(fields)
        | Self::ShadowCatcher(fields)
        | Self::Volume(fields)
        | Self::Hair(fields)
        | Self::Skin(fields)
        | Self::Marble(fields)
        | Self::Wax(fields)
        | Self::Milk(fields)
        | Self::Imported(fields)) = self;
        fields.files()
    }

    /// The material before its settings, and those. A textured one starts white, so that the
    /// texture shows as it is.
    pub fn start(&self, is_textured: bool) -> (InlineMaterial, &Fields) {
        let (plain, grey) = (InlineMaterial::default(), Vec3::splat);
        let deep = |color: [f32; 3], millimetres: [f32; 3], roughness: f32, ior| InlineMaterial {
            roughness: roughness.into(),
            ior,
            ..InlineMaterial::subsurface(color.into(), 1e-3 * Vec3::from(millimetres))
        };
        let (mut start, fields) = match self {
            Self::Diffuse(fields) | Self::Imported(fields) => (plain, fields),
            Self::Plastic(fields) => (InlineMaterial::plastic(grey(0.73), 0.3), fields),
            Self::Metal(fields) => (InlineMaterial::metal(grey(0.9), 0.0), fields),
            Self::Glass(fields) => (InlineMaterial::glass(1.5), fields),
            Self::Conductor(fields) => (InlineMaterial::of_kind(Bsdf::Conductor), fields),
            Self::Dielectric(fields) => (InlineMaterial::of_kind(Bsdf::Dielectric), fields),
            Self::CoatedDiffuse(fields) => {
                let white = InlineMaterial::of_kind(Bsdf::CoatedDiffuse);
                (
                    InlineMaterial {
                        base_color: plain.base_color,
                        ..white
                    },
                    fields,
                )
            }
            Self::Volume(fields) => (InlineMaterial::volume(1.0, grey(0.8)), fields),
            Self::Hair(fields) => (InlineMaterial::hair(Vec3::new(0.35, 0.18, 0.08)), fields),
            // Skin, marble and milk are as Jensen et al. 2001 measured them.
            Self::Skin(fields) => (
                deep([0.63, 0.44, 0.34], [0.91, 0.6, 0.52], 0.45, 1.4),
                fields,
            ),
            Self::Marble(fields) => (
                deep([0.83, 0.79, 0.75], [0.46, 0.38, 0.33], 0.1, 1.5),
                fields,
            ),
            Self::Wax(fields) => (deep([0.9, 0.78, 0.5], [4.0, 3.0, 2.0], 0.3, 1.44), fields),
            Self::Milk(fields) => (
                deep([0.91, 0.88, 0.76], [0.39, 0.31, 0.26], 0.0, 1.35),
                fields,
            ),
            Self::Light(fields) => (InlineMaterial::emissive(Vec3::ONE), fields),
            Self::ShadowCatcher(fields) => (
                InlineMaterial {
                    shadow_catcher: true,
                    ..plain
                },
                fields,
            ),
        };
        if is_textured {
            start.base_color.factor = Vec3::ONE;
        }
        (start, fields)
    }
}

/// A material as the fewest changes to a preset, with what that costs.
pub fn from_preset(wanted: &InlineMaterial, describe: Describe) -> Option<(usize, Material)> {
    let own = InlineMaterial {
        second: None,
        ..wanted.clone()
    };
    let start = |preset: &fn(Fields) -> Material| {
        preset(Fields::default())
            .start(wanted.base_color.texture.is_some())
            .0
    };
    let count = |preset: &_| Some(Fields::between(&start(preset), &own, describe)?.1);
    let preset = PRESETS
        .iter()
        .min_by_key(|it| count(it).unwrap_or(usize::MAX))?;
    let (fields, count) = Fields::between(&start(preset), wanted, describe)?;
    Some((2 * count, preset(fields)))
}

pub fn material(
    name: &Text,
    written: &Material,
    source: &SourceText,
    assembly: &mut Assembly,
) -> Result<InlineMaterial> {
    let (mut material, fields) =
        written.start(written.start(false).1.maps.contains_key("color_map"));
    match (written, &fields.file, &fields.name) {
        (Material::Imported(_), Some(file), own_name) => {
            let (path, variant) = (source.resolve(file), fields.variant.clone());
            let known = assembly
                .origin
                .models
                .iter()
                .position(|m| m.path == path && m.choices.variant == variant);
            let model = known.map_or_else(
                || {
                    assembly.model(
                        &path,
                        &Choices {
                            variant,
                            ..Choices::default()
                        },
                    )
                },
                Ok,
            );
            let all = &assembly.origin.models[model.map_err(|e| source.at(file, e))?].materials;
            let wanted = own_name.as_ref().unwrap_or(name);
            let missing = || {
                source.at(
                    wanted,
                    unknown(
                        "material of the model",
                        &wanted.text,
                        all.iter().map(|m| m.name.as_str()),
                    ),
                )
            };
            material = all
                .iter()
                .find(|m| m.name == wanted.text)
                .ok_or_else(missing)?
                .clone();
        }
        (Material::Imported(_), None, _) => {
            return Err(source.at(
                name,
                fault!("expected an Imported material to have a `file`"),
            ));
        }
        (_, None, None) if fields.variant.is_none() => {}
        _ => {
            return Err(source.at(
                name,
                fault!("expected `file`, `name` and `variant` only in an Imported material"),
            ));
        }
    }
    material.name = name.text.clone();
    fields.apply(&mut material, source, assembly)?;
    if let Some(second) = &fields.second {
        let read = |it| {
            self::material(name, it, source, assembly).map(|it| InlineMaterial {
                name: String::new(),
                ..it
            })
        };
        material.second = second.as_deref().map(read).transpose()?.map(Box::new);
    }
    material.emission.factor *= fields.strength.map_or(1.0, f32::from);
    let lets_through = material.opacity.factor < 1.0 || material.opacity.texture.is_some();
    if lets_through && !fields.values.contains_key("alpha") && material.alpha == Alpha::Opaque {
        material.alpha = Alpha::Blend;
    }
    Ok(material)
}
