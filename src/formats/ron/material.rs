//! A scene file's materials: a starting point, and the settings that differ from it.

use super::SourceText;
use super::map::{Map, Role};
use super::schema::records;
use super::values::*;
use crate::formats::common::model::Choices;
use crate::formats::ron::read::Assembly;
use crate::scene::error::{Result, fault, unknown};
use crate::scene::validate;
use crate::scene::{self, NormalMap, Texture};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Material {
    Diffuse(Fields),
    Plastic(Fields),
    Metal(Fields),
    Glass(Fields),
    Light(Fields),
    ShadowCatcher(Fields),
    /// Starts from the material `name` of the model `file`.
    Imported(Fields),
}

/// The kinds of material that need no model to start from.
pub const PRESETS: [fn(Fields) -> Material; 6] = [
    Material::Diffuse,
    Material::Plastic,
    Material::Metal,
    Material::Glass,
    Material::Light,
    Material::ShadowCatcher,
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    Opaque,
    Mask(Amount),
    Blend,
}

/// The one table of a material's settings: the name in the file, its type, and its place in
/// [`scene::Material`]. Reading and writing both follow from it.
macro_rules! settings {
    (
        values { $($value:ident: $type:ty => $($place:ident).+,)* }
        maps { $($map:ident: $role:ident => $slot:ident,)* }
        normals { $($normal:ident => $normal_slot:ident,)* }
    ) => {
        records! { Fields [] {
            file: Text, name: Text, variant: String, strength: Amount,
            $($value: $type,)* $($map: Map,)* $($normal: Map,)*
        } }

        impl Fields {
            fn apply(&self, material: &mut scene::Material, source: &SourceText, assembly: &mut Assembly) -> Result<()> {
                $(if let Some(value) = self.$value {
                    material.$($place).+ = value.into();
                })*
                $(if let Some(map) = &self.$map {
                    material.$slot.texture = map.read(Role::$role, source, assembly)?;
                })*
                $(if let Some(map) = &self.$normal {
                    let scale = map.0.strength.map_or(1.0, f32::from);
                    let texture = map.read(Role::Data, source, assembly)?;
                    material.$normal_slot = texture.map(|texture| NormalMap { texture, scale });
                })*
                Ok(())
            }

            fn files(&mut self) -> impl Iterator<Item = &mut Text> {
                let maps = [$(&mut self.$map,)* $(&mut self.$normal,)*].into_iter().flatten();
                maps.flat_map(|map| &mut map.0.file).chain(&mut self.file)
            }

            /// The settings that turn `start` into `wanted`, and how many they are. `None` if
            /// `describe` cannot name one of the textures.
            pub fn between(
                start: &scene::Material,
                wanted: &scene::Material,
                describe: &dyn Fn(&Texture, Role) -> Option<Map>,
            ) -> Option<(Self, usize)> {
                let (mut fields, mut count) = (Self::default(), 0);
                let map = |texture: Option<&Texture>, role| texture.map_or(Some(Map::none()), |t| describe(t, role));
                $(if start.$($place).+ != wanted.$($place).+ {
                    fields.$value = Some(wanted.$($place).+.into());
                    count += 1;
                })*
                $(if start.$slot.texture != wanted.$slot.texture {
                    fields.$map = Some(map(wanted.$slot.texture.as_ref(), Role::$role)?);
                    count += 1;
                })*
                $(if start.$normal_slot != wanted.$normal_slot {
                    let normal = wanted.$normal_slot.as_ref();
                    let written = fields.$normal.insert(map(normal.map(|n| &n.texture), Role::Data)?);
                    written.0.strength = normal.map(|n| Number(n.scale)).filter(|scale| scale.0 != 1.0);
                    count += 1;
                })*
                if wanted.opacity != 1.0.into() && wanted.alpha == scene::Alpha::Opaque {
                    fields.alpha = Some(wanted.alpha.into());
                }
                Some((fields, count))
            }
        }

        /// Every texture of a material.
        pub fn textures(material: &mut scene::Material) -> impl Iterator<Item = &mut Texture> {
            [$(material.$slot.texture.as_mut(),)* $(material.$normal_slot.as_mut().map(|n| &mut n.texture),)*]
                .into_iter()
                .flatten()
        }
    };
}

settings! {
    values {
        color: Reflectance => base_color.factor,
        metallic: Unit => metallic.factor,
        roughness: Unit => roughness.factor,
        glossiness: bool => glossiness,
        emission: Radiance => emission.factor,
        opacity: Unit => opacity.factor,
        alpha: Alpha => alpha,
        double_sided: bool => double_sided,
        unlit: bool => unlit,
        shadow_catcher: bool => shadow_catcher,
        ior: Index => ior,
        specular: Unit => specular.factor,
        specular_color: Radiance => specular_color.factor,
        transmission: Unit => transmission.factor,
        solid: bool => solid,
        attenuation_color: Reflectance => attenuation_color,
        attenuation_distance: Distance => attenuation_distance,
        clearcoat: Unit => clearcoat.factor,
        clearcoat_roughness: Unit => clearcoat_roughness.factor,
        sheen_color: Reflectance => sheen_color.factor,
        sheen_roughness: Unit => sheen_roughness.factor,
        anisotropy: Unit => anisotropy.factor,
        anisotropy_rotation: Degrees => anisotropy_rotation,
        iridescence: Unit => iridescence.factor,
        iridescence_ior: Index => iridescence_ior,
        iridescence_thickness: Amount => iridescence_thickness.factor,
        iridescence_least_thickness: Amount => iridescence_least_thickness,
    }
    maps {
        color_map: Color => base_color,
        metallic_map: Data => metallic,
        roughness_map: Data => roughness,
        emission_map: Color => emission,
        opacity_map: Opacity => opacity,
        specular_map: Data => specular,
        specular_color_map: Color => specular_color,
        transmission_map: Data => transmission,
        clearcoat_map: Data => clearcoat,
        clearcoat_roughness_map: Data => clearcoat_roughness,
        sheen_color_map: Color => sheen_color,
        sheen_roughness_map: Data => sheen_roughness,
        anisotropy_map: Brushing => anisotropy,
        iridescence_map: Data => iridescence,
        iridescence_thickness_map: Data => iridescence_thickness,
    }
    normals {
        normal_map => normal,
        clearcoat_normal_map => clearcoat_normal,
    }
}

/// An angle that the file holds in degrees, and the scene in radians.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Degrees(Number);

impl From<f32> for Degrees {
    fn from(radians: f32) -> Self {
        Self(Number(radians.to_degrees()))
    }
}

impl From<Degrees> for f32 {
    fn from(degrees: Degrees) -> Self {
        degrees.0.0.to_radians()
    }
}

impl From<scene::Alpha> for Alpha {
    fn from(alpha: scene::Alpha) -> Self {
        match alpha {
            scene::Alpha::Opaque => Self::Opaque,
            scene::Alpha::Mask { cutoff } => Self::Mask(Amount(cutoff)),
            scene::Alpha::Blend => Self::Blend,
        }
    }
}

impl From<Alpha> for scene::Alpha {
    fn from(alpha: Alpha) -> Self {
        match alpha {
            Alpha::Opaque => Self::Opaque,
            Alpha::Mask(cutoff) => Self::Mask { cutoff: cutoff.0 },
            Alpha::Blend => Self::Blend,
        }
    }
}

impl Material {
    /// The paths that it holds.
    pub fn files(&mut self) -> impl Iterator<Item = &mut Text> {
        let (Self::Diffuse(fields)
        | Self::Plastic(fields)
        | Self::Metal(fields)
        | Self::Glass(fields)
        | Self::Light(fields)
        | Self::ShadowCatcher(fields)
        | Self::Imported(fields)) = self;
        fields.files()
    }

    /// The material before its settings, and those. A textured one starts white, so that the
    /// texture shows as it is.
    pub fn start(&self, is_textured: bool) -> (scene::Material, &Fields) {
        let plain = scene::Material::default();
        let shiny = |grey: f32, roughness: f32| scene::Material {
            base_color: Vec3::splat(grey).into(),
            roughness: roughness.into(),
            specular: 1.0.into(),
            ..scene::Material::default()
        };
        let (mut start, fields) = match self {
            Self::Diffuse(fields) | Self::Imported(fields) => (plain, fields),
            Self::Plastic(fields) => (shiny(0.73, 0.3), fields),
            Self::Metal(fields) => (
                scene::Material {
                    metallic: 1.0.into(),
                    ..shiny(0.9, 0.0)
                },
                fields,
            ),
            Self::Glass(fields) => (
                scene::Material {
                    transmission: 1.0.into(),
                    solid: true,
                    ..shiny(1.0, 0.0)
                },
                fields,
            ),
            Self::Light(fields) => (
                scene::Material {
                    base_color: Vec3::ZERO.into(),
                    emission: Vec3::ONE.into(),
                    ..plain
                },
                fields,
            ),
            Self::ShadowCatcher(fields) => (
                scene::Material {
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

pub fn material(
    name: &Text,
    written: &Material,
    source: &SourceText,
    assembly: &mut Assembly,
) -> Result<scene::Material> {
    let (mut material, fields) = written.start(written.start(false).1.color_map.is_some());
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
                            animation: None,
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
    material.emission.factor *= fields.strength.map_or(1.0, f32::from);
    let lets_through = material.opacity.factor < 1.0 || material.opacity.texture.is_some();
    if lets_through && fields.alpha.is_none() && material.alpha == scene::Alpha::Opaque {
        material.alpha = scene::Alpha::Blend;
    }
    validate::material(&mut material).map_err(|e| source.at(name, e))?;
    Ok(material)
}
