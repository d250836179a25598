//! The table of materials. The kernels' `Material` has a member or a flag for each row of the table
//! in `scene/material.rs`, and a few more that are derived here.

use super::Error;
use super::records::{NONE, SMOOTH_ROUGHNESS};
use super::textures::Textures;
use crate::scene::parameter::Value;
use crate::scene::{Alpha, Bsdf, LightGroups, Material, Scene};
use glam::{Vec2, Vec3};
use std::collections::HashMap;

/// A path remembers the solids that it is in by at most 16 bits each.
pub const MOST_MEDIA: usize = 0xffff;
/// Stands in for glTF's infinite index of refraction.
const HUGE_IOR: f32 = 1e4;

pub struct Materials {
    pub words: Vec<u32>,
    /// The records that stand for media. A medium's number is one more than its record's index.
    pub media: u32,
    /// For each instance: its material's record, and its medium or 0.
    pub of_instance: Vec<[u32; 2]>,
    /// The medium that fills all space, or 0.
    pub fog: u32,
    /// The instances that have grids, in the order of those.
    pub with_grids: Vec<usize>,
    pub textures: Textures,
}

/// All that tells two homogeneous media apart.
fn inside(it: &Material) -> Vec<u32> {
    let mut numbers = absorption(it).to_array().to_vec();
    numbers.push(f32::from(u8::from(it.solid)));
    if it.bounds_medium() {
        numbers.extend([it.ior, it.abbe]);
    }
    if it.has_volume() {
        numbers.extend(
            [it.density, it.albedo, it.medium_emission]
                .iter()
                .flat_map(Vec3::to_array),
        );
        numbers.push(it.phase_anisotropy);
    }
    // What glows belongs to the light group of its name.
    let name = it
        .name
        .bytes()
        .filter(|_| it.medium_emission != Vec3::ZERO)
        .map(u32::from);
    numbers.into_iter().map(f32::to_bits).chain(name).collect()
}

/// Distinct media come first, so that each has a small index. Each instance with grids has one of its own, which
/// is its material too. Then come the scene's materials, and last the second ones.
pub fn pack(scene: &Scene) -> Result<Materials, Error> {
    let fog = scene.fog().map(|id| Material {
        bsdf: Bsdf::Null,
        solid: false,
        second: None,
        ..scene[id].clone()
    });
    let all = scene
        .materials()
        .iter()
        .flat_map(Material::chain)
        .chain(&fog);
    let (mut numbers, mut records) = (HashMap::new(), Vec::new());
    // The AOVs of a medium without an object have the number after the last object's.
    let unowned = Links {
        instance: scene.instances().len() as u32,
        ..Links::default()
    };
    for material in all.filter(|it| it.holds_medium()) {
        numbers.entry(inside(material)).or_insert_with(|| {
            let medium = records.len() as u32 + 1;
            records.push((material, Links { medium, ..unowned }));
            medium
        });
    }
    let medium = |it: &Material| {
        if it.holds_medium() {
            numbers[&inside(it)]
        } else {
            0
        }
    };
    let own_media: Vec<_> = scene.materials().iter().map(medium).collect();
    let (mut with_grids, mut of_instance) = (Vec::new(), Vec::new());
    for (index, instance) in scene.instances().iter().enumerate() {
        let place = scene
            .materials()
            .position(instance.material)
            .unwrap_or_default();
        let (material, mut medium) = (&scene.materials()[place], own_media[place]);
        if medium > 0 && material.has_volume() && !material.grids.is_empty() {
            medium = records.len() as u32 + 1;
            let grids = 3 * with_grids.len() as u32;
            records.push((
                material,
                Links {
                    medium,
                    grids,
                    ..unowned
                },
            ));
            with_grids.push(index);
        }
        if let Some(record) = medium.checked_sub(1) {
            let owner = &mut records[record as usize].1.instance;
            *owner = (*owner).min(index as u32);
        }
        of_instance.push([place as u32, medium]);
    }
    if records.len() > MOST_MEDIA {
        return Err(Error::TooManyMedia(records.len()));
    }
    let media = records.len() as u32;
    of_instance.iter_mut().for_each(|it| it[0] += media);
    with_grids
        .iter()
        .for_each(|&it| of_instance[it][0] = of_instance[it][1] - 1);
    let links = |it, is_second| Links {
        medium: medium(it),
        is_second,
        ..unowned
    };
    records.extend(scene.materials().iter().map(|it| (it, links(it, false))));
    let (mut textures, mut words, mut index) = (Textures::default(), Vec::new(), 0);
    let groups = LightGroups::of(scene);
    while let Some(&(material, mut own)) = records.get(index) {
        if !own.is_second {
            own.light_group = groups.index(&material.name);
        }
        let is_shaded = index >= media as usize || own.grids != NONE;
        if let Some(second) = material.second.as_deref().filter(|_| is_shaded) {
            own.second = records.len() as u32;
            records.push((
                second,
                Links {
                    light_group: own.light_group,
                    ..links(second, true)
                },
            ));
        }
        let members = members(scene, material, own, &mut textures);
        words.extend(members.into_iter().flat_map(|it| it.words));
        index += 1;
    }
    Ok(Materials {
        words,
        media,
        of_instance,
        fog: fog.as_ref().map_or(0, medium),
        with_grids,
        textures,
    })
}

/// A record's place among the others.
#[derive(Clone, Copy)]
struct Links {
    medium: u32,
    second: u32,
    is_second: bool,
    /// A medium's first instance, and its first grid.
    instance: u32,
    grids: u32,
    light_group: u32,
}

impl Default for Links {
    fn default() -> Self {
        Self {
            medium: 0,
            second: NONE,
            is_second: false,
            instance: NONE,
            grids: NONE,
            light_group: 0,
        }
    }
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
    add("float2", "slats", slats(material.spread).as_ref(), &[]);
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
    add("uint", "instance", &[], &[links.instance]);
    add("uint", "light_group", &[], &[links.light_group]);
    add("uint", "grids", &[], &[links.grids]);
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
        ("hair", m.bsdf == Bsdf::Hair),
        ("null", m.bsdf == Bsdf::Null),
        ("decal", m.is_decal()),
        ("participates", m.has_volume()),
        // Shadow rays pass it into a medium.
        (
            "boundary",
            m.holds_medium() && (m.bsdf == Bsdf::Null || is_thin(m)),
        ),
        (
            "subsurface",
            m.chain()
                .any(|it| it.bsdf == Bsdf::Principled && it.subsurface.factor > 0.0),
        ),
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

/// The cotangent of half a light's spread, and the gain that keeps its flux.
fn slats(spread: f32) -> Vec2 {
    let half = 0.5 * f64::from(spread).to_radians();
    match spread < 180.0 {
        true => glam::DVec2::new(half.tan().recip(), (1.0 - half / half.tan()).recip()).as_vec2(),
        false => Vec2::Y,
    }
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
