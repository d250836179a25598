//! The table of materials.

use super::records::{self, *};
use super::textures::Textures;
use super::{Error, flags};
use crate::scene::{Alpha, Color, Material, NormalMap, Scalar};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

/// A path remembers the solids that it is in by 16 bits each.
pub const MOST_MEDIA: usize = 0xffff;
/// Stands in for glTF's infinite index of refraction.
const HUGE_IOR: f32 = 1e4;

pub struct Materials {
    pub records: Vec<records::Material>,
    /// The record of each of the scene's materials.
    pub indices: Vec<u32>,
    pub textures: Textures,
}

/// Solids with distinct insides come first, so that each has a small index.
pub fn pack(materials: &[Material]) -> Result<Materials, Error> {
    let mut textures = Textures::default();
    let mut packed: Vec<_> = materials.iter().map(|m| record(m, &mut textures)).collect();
    let (mut media, mut records) = (HashMap::new(), Vec::new());
    for solid in packed.iter_mut().filter(|m| m.flags & MATERIAL_SOLID != 0) {
        let inside = solid
            .absorption
            .with_w(solid.ior)
            .to_array()
            .map(f32::to_bits);
        solid.medium = *media.entry(inside).or_insert_with(|| {
            records.push(*solid);
            records.len() as u32
        });
    }
    if records.len() > MOST_MEDIA {
        return Err(Error::TooManyMedia(records.len()));
    }
    let indices = (records.len() as u32..).take(packed.len()).collect();
    records.extend(packed);
    Ok(Materials {
        records,
        indices,
        textures,
    })
}

fn record(m: &Material, textures: &mut Textures) -> records::Material {
    let mut color = |c: &Color| {
        c.factor
            .extend(f32::from_bits(textures.add(c.texture.as_ref())))
    };
    let [base_color, emission, specular_color, sheen_color] = [
        &m.base_color,
        &m.emission,
        &m.specular_color,
        &m.sheen_color,
    ]
    .map(&mut color);
    let mut map = |map: &Option<NormalMap>| records::Scalar {
        factor: map.as_ref().map_or(1.0, |map| map.scale),
        texture: textures.add(map.as_ref().map(|map| &map.texture)),
    };
    let (normal, clearcoat_normal) = (map(&m.normal), map(&m.clearcoat_normal));
    let mut number = |s: &Scalar| records::Scalar {
        factor: s.factor,
        texture: textures.add(s.texture.as_ref()),
    };
    let remaining = m.attenuation_color.clamp(Vec3::splat(1e-30), Vec3::ONE);
    records::Material {
        flags: flags_of(m),
        ior: if m.ior == 0.0 { HUGE_IOR } else { m.ior },
        normal,
        base_color,
        emission,
        specular_color,
        sheen_color,
        absorption: (-remaining.ln() / m.attenuation_distance.max(1e-30))
            .abs()
            .extend(0.0),
        metallic: number(&m.metallic),
        roughness: number(&m.roughness),
        specular: number(&m.specular),
        transmission: number(&m.transmission),
        opacity: number(&m.opacity),
        clearcoat: number(&m.clearcoat),
        clearcoat_roughness: number(&m.clearcoat_roughness),
        clearcoat_normal,
        sheen_roughness: number(&m.sheen_roughness),
        anisotropy: number(&m.anisotropy),
        iridescence: number(&m.iridescence),
        film_thickness: number(&m.iridescence_thickness),
        least_film_thickness: m.iridescence_least_thickness,
        film_ior: m.iridescence_ior,
        anisotropy_direction: Vec2::from_angle(m.anisotropy_rotation).into(),
        cutoff: if let Alpha::Mask { cutoff } = m.alpha {
            cutoff
        } else {
            0.0
        },
        ..records::Material::default()
    }
}

pub fn flags_of(m: &Material) -> u32 {
    let transmits = m.transmission.factor > 0.0 && !m.unlit;
    let roughness = if m.glossiness {
        1.0 - m.roughness.factor
    } else {
        m.roughness.factor
    };
    let may_be_smooth = roughness < SMOOTH_ROUGHNESS || m.roughness.texture.is_some();
    let map = m.normal.as_ref().or(m.clearcoat_normal.as_ref());
    flags(&[
        (m.emits(), MATERIAL_EMITS),
        (m.double_sided, MATERIAL_DOUBLE_SIDED),
        (m.unlit, MATERIAL_UNLIT),
        (matches!(m.alpha, Alpha::Mask { .. }), MATERIAL_MASK),
        (m.alpha == Alpha::Blend, MATERIAL_BLEND),
        (transmits && m.solid, MATERIAL_SOLID),
        (transmits && !m.solid && may_be_smooth, MATERIAL_THIN),
        (m.glossiness, MATERIAL_GLOSSINESS),
        (
            map.is_some() || m.anisotropy.factor != 0.0,
            MATERIAL_TANGENTS,
        ),
        (
            map.is_some_and(|map| map.texture.uv_set == 1),
            MATERIAL_SECOND_UV_TANGENTS,
        ),
        (m.shadow_catcher, MATERIAL_CATCHER),
    ])
}
