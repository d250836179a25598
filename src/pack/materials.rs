//! The table of materials. The kernels' `Material` has a member or a flag for each row of the table
//! in `scene/material.rs`, and a few more that are derived here.

use super::Error;
use super::records::{NONE, SMOOTH_ROUGHNESS};
use super::textures::Textures;
use crate::scene::parameter::Value;
use crate::scene::{Alpha, Bsdf, Material, Scene};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

/// A path remembers the solids that it is in by at most 16 bits each.
pub const MOST_MEDIA: usize = 0xffff;
/// Stands in for glTF's infinite index of refraction.
const HUGE_IOR: f32 = 1e4;

pub struct Materials {
    pub words: Vec<u32>,
    /// The record of the scene's first material. The rest follow in order.
    pub first: u32,
    /// For each of them that is a solid, one more than the index of the first record with the same inside.
    pub media: Vec<Option<u32>>,
    pub textures: Textures,
}

/// Solids with distinct insides come first, so that each has a small index. Second materials come last.
pub fn pack(scene: &Scene) -> Result<Materials, Error> {
    let inside = |it: &Material| absorption(it).extend(it.ior).to_array().map(f32::to_bits);
    let (mut media, mut solids) = (HashMap::new(), Vec::new());
    for material in scene
        .materials()
        .iter()
        .flat_map(Material::chain)
        .filter(|it| it.bounds_medium())
    {
        media.entry(inside(material)).or_insert_with(|| {
            solids.push(material);
            solids.len() as u32
        });
    }
    if solids.len() > MOST_MEDIA {
        return Err(Error::TooManyMedia(solids.len()));
    }
    let medium = |it: &Material| it.bounds_medium().then(|| media[&inside(it)]);
    let (mut textures, mut words) = (Textures::default(), Vec::new());
    let mut records: Vec<_> = solids.iter().map(|&it| (it, false)).collect();
    records.extend(scene.materials().iter().map(|it| (it, false)));
    let mut index = 0;
    while let Some(&(material, is_second)) = records.get(index) {
        let second = material.second.as_deref().filter(|_| index >= solids.len());
        let links = Links {
            medium: medium(material).unwrap_or(0),
            second: second.map_or(NONE, |_| records.len() as u32),
            is_second,
        };
        records.extend(second.map(|it| (it, true)));
        words.extend(
            members(scene, material, links, &mut textures)
                .into_iter()
                .flat_map(|it| it.words),
        );
        index += 1;
    }
    Ok(Materials {
        words,
        first: solids.len() as u32,
        media: scene.materials().iter().map(medium).collect(),
        textures,
    })
}

/// A record's place among the others.
#[derive(Clone, Copy, Default)]
struct Links {
    medium: u32,
    second: u32,
    is_second: bool,
}

/// `Material` and its flags, in OpenCL C.
pub fn declarations() -> String {
    let (scene, any) = (Scene::new(), Material::default());
    let flags = flags(&scene, &any, false).into_iter().enumerate();
    let flags = flags.map(|(bit, (name, _))| {
        format!(
            "#define MATERIAL_{} {}u\n",
            name.to_uppercase(),
            1u32 << bit
        )
    });
    let members = members(&scene, &any, Links::default(), &mut Textures::default());
    let members: String = members
        .iter()
        .map(|it| format!(" {} {};", it.kind, it.name))
        .collect();
    flags.collect::<String>() + &format!("typedef struct {{{members} }} Material;\n")
}

struct Member {
    kind: &'static str,
    name: &'static str,
    words: Vec<u32>,
}

/// A record's members, the widest first so that each is aligned. The bits of a colour's W are its texture.
fn members(
    scene: &Scene,
    material: &Material,
    links: Links,
    textures: &mut Textures,
) -> Vec<Member> {
    let mut all = Vec::new();
    let mut add = |kind, name, floats: &[f32], more: &[u32]| {
        let words = [bytemuck::cast_slice(floats), more].concat();
        all.push(Member { kind, name, words });
    };
    let ior = if material.ior == 0.0 {
        HUGE_IOR
    } else {
        material.ior
    };
    for (parameter, field) in (Material {
        ior,
        internal_scattering: material.internal_scattering
            * layer_return(ior, material.layer_thickness),
        ..material.clone()
    })
    .fields()
    {
        let texture = field
            .texture()
            .map(|id| textures.add(id.map(|id| &scene[id])));
        match (field.value(), texture) {
            (Value::Rgb(rgb), _) => add(
                "float4",
                parameter.name,
                rgb.as_ref(),
                &[texture.unwrap_or(0)],
            ),
            (Value::Float(x), Some(texture)) => add("Scalar", parameter.name, &[x], &[texture]),
            (Value::Float(x), None) => add("float", parameter.name, &[x], &[]),
            (Value::Alpha(Alpha::Mask { cutoff }), _) => add("float", "cutoff", &[cutoff], &[]),
            (Value::Alpha(_), _) => add("float", "cutoff", &[0.0], &[]),
            (Value::Bool(_) | Value::Bsdf(_), _) => {}
        }
    }
    add("float4", "absorption", absorption(material).as_ref(), &[0]);
    add(
        "float2",
        "anisotropy_direction",
        Vec2::from_angle(material.anisotropy_rotation).as_ref(),
        &[],
    );
    let bits = flags(scene, material, links.is_second)
        .into_iter()
        .enumerate();
    add(
        "uint",
        "flags",
        &[],
        &[bits
            .map(|(bit, (_, is_set))| u32::from(is_set) << bit)
            .sum()],
    );
    add("uint", "medium", &[], &[links.medium]);
    add("uint", "second", &[], &[links.second]);
    all.sort_by_key(|member| std::cmp::Reverse(member.words.len()));
    // A compiler pads the struct's end in the same way.
    let length: usize = all.iter().map(|member| member.words.len()).sum();
    all.last_mut()
        .into_iter()
        .for_each(|it| it.words.resize(1 + length.next_multiple_of(4) - length, 0));
    all
}

fn flags(scene: &Scene, m: &Material, is_second: bool) -> Vec<(&'static str, bool)> {
    let own = m
        .fields()
        .filter_map(|(parameter, field)| match field.value() {
            Value::Bool(is_set) => Some((parameter.name, is_set)),
            _ => None,
        });
    let derived = [
        ("emits", m.emits()),
        ("mask", matches!(m.alpha, Alpha::Mask { .. })),
        ("blend", m.alpha == Alpha::Blend),
        ("bounds_medium", m.bounds_medium()),
        ("thin", is_thin(m) && !is_second),
        ("conductor", m.bsdf == Bsdf::Conductor),
        ("dielectric", m.bsdf == Bsdf::Dielectric),
        ("coated_diffuse", m.bsdf == Bsdf::CoatedDiffuse),
        ("bumped", m.chain().any(|it| it.height.texture.is_some())),
        ("tangents", m.normal_map().is_some() || m.is_anisotropic()),
        (
            "second_uv_tangents",
            m.normal_map().is_some_and(|map| scene[*map].uv_set == 1),
        ),
    ];
    own.chain(derived).collect()
}

/// The share of light that a solid takes in each unit of length.
pub fn absorption(m: &Material) -> Vec3 {
    let remaining = m.attenuation_color.clamp(Vec3::splat(1e-30), Vec3::ONE);
    (-remaining.ln() / m.attenuation_distance.max(1e-30)).abs()
}

/// The share that a layer of this optical depth lets back to the base, of what its underside reflects.
fn layer_return(ior: f32, depth: f32) -> f32 {
    const STEPS: u32 = 256;
    if depth == 0.0 {
        return 1.0;
    }
    let sums = (0..STEPS).map(|step| {
        let cosine = ((step as f32 + 0.5) / STEPS as f32).sqrt();
        let outside = (1.0 - ior * ior * (1.0 - cosine * cosine)).max(0.0).sqrt();
        let polarized = |a: f32, b: f32| ((a - b) / (a + b)).powi(2);
        let reflected = polarized(ior * cosine, outside) + polarized(cosine, ior * outside);
        reflected * Vec2::new((-2.0 * depth / cosine).exp(), 1.0)
    });
    let sums: Vec2 = sums.sum();
    sums.x / sums.y.max(f32::MIN_POSITIVE)
}

/// Whether it is thin-walled, and somewhere smooth enough for light to pass straight through.
/// Shadow rays do not look into a blend.
pub fn is_thin(m: &Material) -> bool {
    m.transmits()
        && !m.solid
        && m.second.is_none()
        && (has_smooth_factor(m) || m.roughness.texture.is_some())
}

/// Whether its roughness, apart from any texture, is that of a mirror.
pub fn has_smooth_factor(m: &Material) -> bool {
    let factor = m.roughness.factor;
    (if m.glossiness { 1.0 - factor } else { factor }) < SMOOTH_ROUGHNESS
}
