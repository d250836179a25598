//! The table of materials. The kernels' `Material` has a member or a flag for each row of the table
//! in `scene/material.rs`, and a few more that are derived here.

use super::Error;
use super::records::SMOOTH_ROUGHNESS;
use super::textures::Textures;
use crate::scene::parameter::Value;
use crate::scene::{Alpha, Material, Scene};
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

/// Solids with distinct insides come first, so that each has a small index.
pub fn pack(scene: &Scene) -> Result<Materials, Error> {
    let (mut textures, mut media) = (Textures::default(), HashMap::new());
    let (mut words, mut all, mut each_medium) = (Vec::new(), Vec::new(), Vec::new());
    for material in scene.materials().iter() {
        let inside = absorption(material)
            .extend(material.ior)
            .to_array()
            .map(f32::to_bits);
        let known = media.len();
        let medium = material
            .bounds_medium()
            .then(|| *media.entry(inside).or_insert(known as u32 + 1));
        let members = members(scene, material, medium.unwrap_or(0), &mut textures);
        let record = || members.iter().flat_map(|member| &member.words);
        words.extend(record().filter(|_| media.len() > known));
        all.extend(record());
        each_medium.push(medium);
    }
    if media.len() > MOST_MEDIA {
        return Err(Error::TooManyMedia(media.len()));
    }
    words.append(&mut all);
    Ok(Materials {
        words,
        first: media.len() as u32,
        media: each_medium,
        textures,
    })
}

/// `Material` and its flags, in OpenCL C.
pub fn declarations() -> String {
    let (scene, any) = (Scene::new(), Material::default());
    let flags = flags(&scene, &any).into_iter().enumerate();
    let flags = flags.map(|(bit, (name, _))| {
        format!(
            "#define MATERIAL_{} {}u\n",
            name.to_uppercase(),
            1u32 << bit
        )
    });
    let members = members(&scene, &any, 0, &mut Textures::default());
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
    medium: u32,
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
            (Value::Bool(_), _) => {}
        }
    }
    add("float4", "absorption", absorption(material).as_ref(), &[0]);
    add(
        "float2",
        "anisotropy_direction",
        Vec2::from_angle(material.anisotropy_rotation).as_ref(),
        &[],
    );
    let bits = flags(scene, material).into_iter().enumerate();
    add(
        "uint",
        "flags",
        &[],
        &[bits
            .map(|(bit, (_, is_set))| u32::from(is_set) << bit)
            .sum()],
    );
    add("uint", "medium", &[], &[medium]);
    all.sort_by_key(|member| std::cmp::Reverse(member.words.len()));
    // A compiler pads the struct's end in the same way.
    let length: usize = all.iter().map(|member| member.words.len()).sum();
    all.last_mut()
        .into_iter()
        .for_each(|it| it.words.resize(1 + length.next_multiple_of(4) - length, 0));
    all
}

fn flags(scene: &Scene, m: &Material) -> Vec<(&'static str, bool)> {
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
        ("thin", is_thin(m)),
        (
            "tangents",
            m.normal_map().is_some() || m.anisotropy.factor != 0.0,
        ),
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

/// Whether it is thin-walled, and somewhere smooth enough for light to pass straight through.
pub fn is_thin(m: &Material) -> bool {
    let roughness = if m.glossiness {
        1.0 - m.roughness.factor
    } else {
        m.roughness.factor
    };
    m.transmits() && !m.solid && (roughness < SMOOTH_ROUGHNESS || m.roughness.texture.is_some())
}
