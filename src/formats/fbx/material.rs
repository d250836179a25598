//! FBX's own Lambert and Phong materials, and the physical ones of Arnold, Blender, Maya and 3ds Max.
//!
//! ufbx gives them one set of names. A texture replaces the value that it is connected to.

use super::conventions::{is_from_blender, vector};
use crate::formats::common::bump::{USUAL_HEIGHT, is_normal_map, to_normal_map};
use crate::formats::common::context::ReadContext;
use crate::formats::common::names::from_bytes;
use crate::formats::common::phong;
use crate::formats::common::up::v_downwards;
use crate::scene::{Alpha, Color, Image, InlineMaterial, Result, Scalar, Texture, Wrap};
use glam::{Affine2, Vec3};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use ufbx::{MaterialMap, ShaderType};

/// A material's place among those that `read` gives.
pub fn index(material: Option<&ufbx::Material>, scene: &ufbx::Scene) -> usize {
    material.map_or(scene.materials.len(), |it| it.element.typed_id as usize)
}

/// The file's materials, and then one for meshes that have none.
pub fn read(
    scene: &ufbx::Scene,
    path: &Path,
    context: &ReadContext,
) -> Result<Vec<InlineMaterial>> {
    let used = scene.materials.iter().flat_map(|it| &it.textures);
    let used: BTreeSet<_> = used
        .filter_map(|it| Some(file_texture(&it.texture)?.file_index))
        .collect();
    let files = used.into_iter().filter_map(|index| {
        let file = scene.texture_files.get(index as usize)?;
        let names = [
            &file.raw_relative_filename,
            &file.raw_absolute_filename,
            &file.raw_filename,
        ];
        let name = names.into_iter().find(|it| !it.is_empty())?;
        Some((index, from_bytes(name), &*file.content))
    });
    let decode = |(index, name, content): (u32, String, &[u8])| {
        let image = match content {
            [] => context.texture(path, &name),
            content => context.embedded_texture(path, &name, content),
        };
        Ok((index, image?))
    };
    let images = files.collect::<Vec<_>>().into_par_iter().map(decode);
    let reader = Reader {
        scene,
        path,
        context,
        images: images.collect::<Result<_>>()?,
    };
    let default = InlineMaterial {
        name: "default".into(),
        ..InlineMaterial::default()
    };
    let all = scene.materials.iter().map(|it| reader.material(it));
    all.chain([Ok(default)]).collect()
}

/// The image that stands for a texture, which may be layers or a graph of shaders.
fn file_texture(texture: &ufbx::Texture) -> Option<&ufbx::Texture> {
    texture
        .file_textures
        .iter()
        .map(|it| &**it)
        .find(|it| it.has_file)
}

fn number(map: &MaterialMap, default: f32) -> f32 {
    if map.has_value {
        map.value_vec4.x as f32
    } else {
        default
    }
}

fn rgb(map: &MaterialMap, default: f32) -> Vec3 {
    let it = map.value_vec4;
    match map.has_value && map.value_components >= 3 {
        true => glam::dvec3(it.x, it.y, it.z).as_vec3(),
        false => Vec3::splat(number(map, default)),
    }
}

fn connected(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_deref().filter(|_| map.texture_enabled)
}

struct Reader<'a> {
    scene: &'a ufbx::Scene,
    path: &'a Path,
    context: &'a ReadContext,
    images: BTreeMap<u32, Option<Arc<Image>>>,
}

impl Reader<'_> {
    fn warn_if(&self, condition: bool, what: &str) {
        if condition {
            self.context.warn(self.path, what);
        }
    }

    fn texture(&self, map: &MaterialMap) -> Option<Texture> {
        let outer = connected(map)?;
        self.warn_if(
            outer.file_textures.len() > 1,
            "of a texture's layers, only the first is shown",
        );
        self.warn_if(
            outer.file_textures.is_empty(),
            "procedural textures are left out",
        );
        let texture = file_texture(outer)?;
        let image = self.images.get(&texture.file_index)?.clone()?;
        let place = |mesh: &ufbx::Ref<ufbx::Mesh>| {
            mesh.uv_sets
                .iter()
                .position(|it| *it.name == *texture.uv_set)
        };
        let uv_set = self.scene.meshes.iter().find_map(place).unwrap_or(0);
        self.warn_if(
            uv_set > 1,
            "only two UV sets are read; textures on a later one use the first",
        );
        let wrap = |mode| {
            if mode == ufbx::WrapMode::Clamp {
                Wrap::Clamp
            } else {
                Wrap::Repeat
            }
        };
        Some(Texture {
            uv_set: u8::from(uv_set == 1),
            transform: v_downwards(self.uv_transform(texture)),
            wrap: [texture.wrap_u, texture.wrap_v].map(wrap),
            ..Texture::of_color(image)
        })
    }

    fn uv_transform(&self, texture: &ufbx::Texture) -> Affine2 {
        let m = texture.texture_to_uv;
        if !is_from_blender(self.scene) {
            return Affine2::from_cols_array(
                &[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|it| it as f32),
            );
        }
        // Blender writes the inverse of its scale, and of its rotation in radians.
        let rotation =
            ufbx::find_prop(&texture.element.props, "Rotation").map_or(0.0, |it| it.value_vec4.z);
        let [scale, shift] = [texture.uv_transform.scale, texture.uv_transform.translation]
            .map(|it| vector(it).as_vec3().truncate());
        Affine2::from_scale_angle_translation(scale.recip(), -rotation as f32, shift)
    }

    fn data(&self, map: &MaterialMap) -> Option<Texture> {
        self.texture(map).map(|it| Texture { srgb: false, ..it })
    }

    fn scalar(&self, map: &MaterialMap, default: f32) -> Scalar<Texture> {
        let texture = self.data(map);
        let factor = if texture.is_some() {
            1.0
        } else {
            number(map, default)
        };
        Scalar { factor, texture }
    }

    fn color(&self, weight: &MaterialMap, map: &MaterialMap, default: f32) -> Color<Texture> {
        let texture = self.texture(map);
        self.warn_if(
            connected(weight).is_some(),
            "textures on the weight of a colour are left out",
        );
        let factor = if texture.is_some() {
            Vec3::ONE
        } else {
            rgb(map, default)
        };
        Color {
            factor: factor * number(weight, 1.0),
            texture,
        }
    }

    /// Either slot may hold either kind of image.
    fn normals(&self, maps: &[&MaterialMap]) -> Result<Scalar<Texture>> {
        let mut texture = maps.iter().find_map(|it| self.data(it));
        if let Some(Texture { image, .. }) = texture.as_mut().filter(|it| !is_normal_map(&it.image))
        {
            self.context.spend(image.texels.count(), 4)?;
            *image = Arc::new(to_normal_map(image, 0, USUAL_HEIGHT));
        }
        Ok(Scalar {
            factor: 1.0,
            texture,
        })
    }

    fn material(&self, material: &ufbx::Material) -> Result<InlineMaterial> {
        let (pbr, plain) = (&material.pbr, InlineMaterial::default());
        let mut m = InlineMaterial {
            name: material.element.name.to_string(),
            base_color: self.color(&pbr.base_factor, &pbr.base_color, plain.base_color.factor.x),
            emission: self.color(&pbr.emission_factor, &pbr.emission_color, 0.0),
            metallic: self.scalar(&pbr.metalness, 0.0),
            roughness: self.scalar(&pbr.roughness, 0.5),
            normal: self.normals(&[&pbr.normal_map, &material.fbx.bump])?,
            unlit: material.features.unlit.enabled,
            double_sided: material.features.double_sided.enabled,
            ..plain
        };
        match material.shader_type {
            ShaderType::BlenderPhong => {
                m.specular = (4.0 * number(&material.fbx.specular_factor, 0.25)).into();
                m.opacity = self.scalar(&pbr.opacity, 1.0);
            }
            _ if material.features.pbr.enabled => self.physical(material, &mut m)?,
            _ => self.phong(material, &mut m),
        }
        if let Some(texture) = m.opacity.texture.as_mut().filter(|it| it.image.has_alpha()) {
            texture.channel = 3;
        }
        if m.opacity.factor < 1.0 || m.opacity.texture.is_some() {
            m.alpha = Alpha::Blend;
        }
        let maps = [
            &pbr.displacement_map,
            &material.fbx.displacement,
            &material.fbx.vector_displacement,
        ];
        self.warn_if(
            maps.into_iter().any(|it| connected(it).is_some()),
            "displacement is left out",
        );
        Ok(m)
    }

    fn phong(&self, material: &ufbx::Material, m: &mut InlineMaterial) {
        let fbx = &material.fbx;
        self.warn_if(
            material.shader_type == ShaderType::Unknown && material.shader.is_some(),
            "a material of an unknown kind is read as Phong",
        );
        let highlight = self.color(&fbx.specular_factor, &fbx.specular_color, 0.0);
        if highlight.factor.max_element() > 0.0 && material.shader_type != ShaderType::FbxLambert {
            phong::set_highlight(m, highlight);
            m.roughness = phong::roughness(number(&fbx.specular_exponent, 20.0).max(0.0)).into();
        }
        // Exporters disagree on the factor and the colour, so the SDK also writes what they come to.
        let clear = rgb(&fbx.transparency_color, 0.0).element_sum() / 3.0
            * number(&fbx.transparency_factor, 1.0);
        let stated =
            ufbx::find_prop(&material.element.props, "Opacity").map(|it| it.value_vec4.x as f32);
        m.opacity = match self
            .data(&fbx.transparency_color)
            .or_else(|| self.data(&fbx.transparency_factor))
        {
            None => stated.unwrap_or(1.0 - clear).into(),
            Some(texture) => {
                self.warn_if(
                    !texture.image.has_alpha(),
                    "in a texture of transparency that has no alpha, white is taken as opaque",
                );
                Scalar {
                    factor: 1.0,
                    texture: Some(texture),
                }
            }
        };
    }

    fn physical(&self, material: &ufbx::Material, m: &mut InlineMaterial) -> Result<()> {
        let (pbr, features) = (&material.pbr, &material.features);
        if features.roughness_as_glossiness.enabled {
            m.roughness = (1.0 - number(&pbr.glossiness, 0.5)).into();
            self.warn_if(
                connected(&pbr.glossiness).is_some(),
                "glossiness textures are left out",
            );
        }
        m.specular = self.scalar(&pbr.specular_factor, 1.0);
        m.specular_color = match self.texture(&pbr.specular_color) {
            None => rgb(&pbr.specular_color, 1.0).into(),
            texture => Color {
                factor: Vec3::ONE,
                texture,
            },
        };
        m.ior = number(&pbr.specular_ior, m.ior).max(1.0);
        if pbr.transmission_factor.has_value {
            m.transmission = self.scalar(&pbr.transmission_factor, 0.0);
            m.solid = m.transmission.factor > 0.0 && !features.thin_walled.enabled;
            if m.transmission.texture.is_none() && m.base_color.texture.is_none() {
                let tint = rgb(&pbr.transmission_color, 1.0);
                m.base_color.factor = m.base_color.factor.lerp(tint, m.transmission.factor);
            }
        }
        if features.opacity.enabled {
            m.opacity = self.scalar(&pbr.opacity, 1.0);
        }
        m.clearcoat = self.scalar(&pbr.coat_factor, 0.0);
        m.clearcoat_roughness = self.scalar(&pbr.coat_roughness, 0.0);
        m.clearcoat_normal = self.normals(&[&pbr.coat_normal])?;
        m.sheen_color = self.color(&pbr.sheen_factor, &pbr.sheen_color, 0.0);
        m.sheen_roughness = self.scalar(&pbr.sheen_roughness, 0.3);
        if number(&pbr.thin_film_thickness, 0.0) > 0.0 {
            m.iridescence = self.scalar(&pbr.thin_film_factor, 1.0);
            m.iridescence_ior = number(&pbr.thin_film_ior, m.iridescence_ior);
            // OpenPBR has it in micrometres.
            let unit = if material.shader_type == ShaderType::OpenpbrMaterial {
                1000.0
            } else {
                1.0
            };
            m.iridescence_thickness = (unit * number(&pbr.thin_film_thickness, 0.0)).into();
        }
        self.warn_if(
            number(&pbr.subsurface_factor, 0.0) > 0.0,
            "subsurface scattering is left out",
        );
        // 3ds Max counts from 1, which is isotropic.
        let isotropic = f32::from(material.shader_type == ShaderType::E3DsMaxPhysicalMaterial);
        let anisotropy = number(&pbr.specular_anisotropy, 0.0);
        self.warn_if(
            anisotropy != 0.0 && anisotropy != isotropic,
            "anisotropy is left out",
        );
        Ok(())
    }
}
