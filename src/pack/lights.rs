//! The table of lights: every glowing triangle and sphere, then points and spots, then distant lights.

use super::attributes::handedness;
use super::by_address::ByAddress;
use super::flags;
use super::layout::inverse;
use super::light_tree::{self, LightBounds};
use super::records::{self, *};
use crate::scene::LightGroups;
use crate::scene::color::luminance;
use crate::scene::{
    Alpha, Bounds, Falloff, Instance, LightKind, Material, Mesh, Motion, Profile, Scene, SharedMesh,
};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::f32::consts::PI;

/// Glowing triangles beyond these are not sampled. Paths still find them, so only noise comes of it.
const MOST_SAMPLED: usize = 4_000_000;

#[derive(Default)]
pub struct Lights {
    pub records: Vec<Light>,
    pub nodes: Vec<LightNode>,
    pub of_primitive: Vec<u32>,
    /// As `kernels/light/profile.cl` reads them.
    pub profiles: Vec<f32>,
    /// For each instance, where its primitives begin in `of_primitive`.
    pub starts: Vec<u32>,
    pub distant: u32,
    /// The irradiance from the distant lights.
    pub distant_light: f32,
}

/// All that the table depends on, to tell when it must be made again.
#[derive(Default, PartialEq)]
pub struct LightInputs {
    emitters: Vec<Option<Box<Emitter>>>,
    lights: Vec<crate::scene::Light>,
}

#[derive(PartialEq)]
struct Emitter {
    mesh: Option<SharedMesh>,
    transform: Affine3A,
    motion: Option<Motion>,
    radiance: Vec3,
    flags: u32,
    is_projected: bool,
    pattern: Option<(ByAddress<crate::scene::Image>, glam::Affine2, u8)>,
}

impl LightInputs {
    pub fn of(scene: &Scene) -> Self {
        let groups = LightGroups::of(scene);
        let emitter = |instance: &Instance| {
            let material = &scene[instance.material];
            let texture = material.emission.texture.map(|id| &scene[id]);
            material.emits().then(|| {
                Box::new(Emitter {
                    mesh: scene.mesh_of(instance).cloned(),
                    transform: instance.transform,
                    motion: instance.motion.clone(),
                    radiance: material.emission.factor,
                    flags: flags_of(material, &groups),
                    is_projected: is_projected(material),
                    pattern: texture.map(|t| (ByAddress::to(&t.image), t.transform, t.uv_set)),
                })
            })
        };
        Self {
            emitters: scene.instances().iter().map(emitter).collect(),
            lights: scene.lights().to_vec(),
        }
    }
}

/// Whether its textures ignore the coordinates that a light sample has.
fn is_projected(material: &Material) -> bool {
    material.triplanar > 0.0
        && [
            material.emission.texture,
            material.opacity.texture,
            material.clearcoat.texture,
        ] != [None; 3]
}

fn flags_of(material: &Material, groups: &LightGroups) -> u32 {
    let patterned = material.emission.texture.is_some()
        || material.alpha != Alpha::Opaque
        || material.clearcoat.factor > 0.0;
    flags(&[
        (material.double_sided, LIGHT_DOUBLE_SIDED),
        (patterned, LIGHT_PATTERNED),
    ]) | groups.index(&material.name) << LIGHT_GROUP_SHIFT
}

/// A light, its place in the tree, and how many of its instance's primitives it covers.
type Found = (Light, LightBounds, usize);

pub fn pack(scene: &Scene) -> Lights {
    let (mut all, mut clusters) = (Lights::default(), Vec::new());
    let groups = LightGroups::of(scene);
    let group_of =
        |light: &crate::scene::Light| groups.index(light.group_name()) << LIGHT_GROUP_SHIFT;
    for (index, instance) in (0..).zip(scene.instances().iter()) {
        let material = &scene[instance.material];
        let count = scene
            .mesh_of(instance)
            .map_or(1, |mesh| mesh.triangles.len());
        // Paths alone find curves that glow, meshes that deform, and a glow that is projected.
        let is_elusive = scene
            .mesh_of(instance)
            .is_some_and(|it| it.has_curves() || !it.end_positions.is_empty());
        if !material.emits()
            || is_elusive
            || is_projected(material)
            || all.of_primitive.len() + count > MOST_SAMPLED
        {
            all.starts.push(NONE);
            continue;
        }
        all.starts.push(all.of_primitive.len() as u32);
        let motion = instance
            .motion
            .as_ref()
            .filter(|_| inverse(instance.transform.matrix3).is_some());
        let light = Light {
            emission: material.emission.factor.extend(0.0),
            flags: flags_of(material, &groups) | flags(&[(motion.is_some(), LIGHT_MOVES)]),
            instance: index,
            ..Light::default()
        };
        let found = match scene.mesh_of(instance) {
            Some(mesh) => flat_lights(scene, light, mesh, &instance.transform, material),
            None => vec![sphere_light(scene, light, instance)],
        };
        for (light, mut cluster, covered) in found {
            if let Some(motion) = motion {
                cluster = swept(&cluster, &instance.transform, motion);
            }
            let shines = cluster.power > 0.0 && cluster.power.is_finite();
            all.of_primitive.extend(std::iter::repeat_n(
                if shines { clusters.len() as u32 } else { NONE },
                covered,
            ));
            all.records.extend(shines.then_some(light));
            clusters.extend(shines.then_some(cluster));
        }
    }
    let lit = || {
        scene
            .lights()
            .iter()
            .filter(|light| luminance(light.intensity) > 0.0)
    };
    for (lamp, (light, cluster)) in
        lit().filter_map(|it| Some((it, point_light(it, &mut all.profiles)?)))
    {
        all.records.push(Light {
            flags: light.flags | group_of(lamp),
            ..light
        });
        clusters.push(cluster);
    }
    all.nodes = light_tree::build(&clusters, &mut all.records);

    let distant: Vec<_> = lit().filter(|it| it.kind.position().is_none()).collect();
    all.distant = distant.len() as u32;
    all.distant_light = distant.iter().map(|light| luminance(light.intensity)).sum();
    let mut below = 0.0;
    for light in distant {
        let ([direction, _], emission) = (light.kind.axes(), light.intensity);
        // Floats cannot tell directions apart within a smaller one.
        let cap = 2.0 * (0.25 * light.angle.max(0.01).to_radians()).sin().powi(2);
        let share = Vec4::new(below, below + luminance(emission), 0.0, 0.0);
        below = share.y;
        all.records.push(Light {
            u: share / all.distant_light,
            v: Vec4::X * if light.angle > 0.0 { cap } else { 0.0 },
            normal: direction.extend(0.0),
            emission: emission.extend(0.0),
            flags: flags(&[(light.visible, LIGHT_VISIBLE)]) | group_of(light),
            ..Light::default()
        });
    }
    all
}

/// Around all the places that a light passes, facing every way.
fn swept(resting: &LightBounds, transform: &Affine3A, motion: &Motion) -> LightBounds {
    let own = resting
        .bounds
        .corners()
        .map(|it| transform.inverse().transform_point3(it));
    let keys = motion.keys().iter();
    let points = keys.flat_map(|key| own.map(|it| (*transform * *key).transform_point3(it)));
    LightBounds::of_one(Bounds::around(points), None, resting.power)
}

fn flat_lights(
    scene: &Scene,
    light: Light,
    mesh: &Mesh,
    transform: &Affine3A,
    material: &Material,
) -> Vec<Found> {
    let corners = |triangle: usize| {
        mesh.corners(triangle)
            .map(|p| transform.transform_point3(p))
    };
    let flat = |triangle: usize, [a, b, c]: [Vec3; 3], covered: usize| {
        let (u, v) = (b - a, c - a);
        let across = u.as_dvec3().cross(v.as_dvec3());
        let area = (across.length() * 0.5 * covered as f64) as f32;
        let normal = across.normalize_or_zero().as_vec3() * handedness(transform.matrix3);
        let bounds = Bounds::around([a, b, c, if covered == 2 { b + v } else { a }]);
        let extent = bounds.min.abs().max(bounds.max.abs())
            + bounds.size()
            + transform.translation.abs().to_vec3();
        let error = 8.0 * f32::EPSILON * extent.dot(normal.abs());
        let flags = light.flags | flags(&[(covered == 2, LIGHT_PARALLELOGRAM)]);
        let light = Light {
            origin: a.extend(area),
            u: u.extend(0.0),
            v: v.extend(0.0),
            normal: normal.extend(error),
            flags,
            triangle: triangle as u32,
            ..light
        };
        let power = area * brightness(scene, material, mesh, triangle);
        (
            light,
            LightBounds::of_one(bounds, (!material.double_sided).then_some(normal), power),
            covered,
        )
    };
    let two_at_once = |first: usize| {
        let second = (first + 1 < mesh.triangles.len()).then_some(first + 1);
        let pair = second.filter(|_| light.flags & LIGHT_PATTERNED == 0);
        match pair.and_then(|second| parallelogram(corners(first), corners(second))) {
            Some(corners) => vec![flat(first, corners, 2)],
            None => [first]
                .into_iter()
                .chain(second)
                .map(|t| flat(t, corners(t), 1))
                .collect(),
        }
    };
    (0..mesh.triangles.len())
        .into_par_iter()
        .step_by(2)
        .with_min_len(1024)
        .flat_map_iter(two_at_once)
        .collect()
}

/// The first triangle, from the corner that is its alone, if the second completes a parallelogram.
/// One light for both keeps its samples evenly spread.
fn parallelogram(first: [Vec3; 3], second: [Vec3; 3]) -> Option<[Vec3; 3]> {
    let turns = |t: [Vec3; 3]| (0..3).map(move |i| [t[i], t[(i + 1) % 3], t[(i + 2) % 3]]);
    turns(first).find(|&[a, b, c]| {
        let tolerance = 2.0 * f32::EPSILON * (b.abs() + c.abs() + a.abs());
        turns(second)
            .any(|[d, e, f]| (e, f) == (c, b) && ((d - b) - (c - a)).abs().cmple(tolerance).all())
    })
}

/// The mean luminance of a triangle, from a lattice of points on its texture.
fn brightness(scene: &Scene, material: &Material, mesh: &Mesh, triangle: usize) -> f32 {
    let factor = material.emission.factor;
    let Some(texture) = material.emission.texture.map(|id| &scene[id]) else {
        return luminance(factor);
    };
    let uvs = &mesh.uvs[usize::from(texture.uv_set == 1)];
    let [a, b, c] =
        mesh.triangles[triangle].map(|i| uvs.get(i as usize).copied().unwrap_or_default());
    let texels =
        (b - a).perp_dot(c - a).abs() * texture.image.width as f32 * texture.image.height as f32;
    let points = (texels as u32 / 4).clamp(4, 1024);
    let at = |i: u32| {
        let w = Vec2::new(
            (i as f32 + 0.5) / points as f32,
            (i as f32 * 0.618034 + 0.3).fract(),
        );
        let w = if w.element_sum() > 1.0 { 1.0 - w } else { w };
        luminance(factor * texture.nearest_color(a + w.x * (b - a) + w.y * (c - a)))
    };
    (0..points).map(at).sum::<f32>() / points as f32
}

fn sphere_light(scene: &Scene, light: Light, instance: &Instance) -> Found {
    let volume = instance.transform.matrix3.determinant().abs();
    let light = records::Light {
        origin: Vec4::W * volume,
        flags: light.flags | LIGHT_SPHERE,
        ..light
    };
    let power = PI * volume.cbrt().powi(2) * luminance(light.emission.truncate());
    (
        light,
        LightBounds::of_one(scene.bounds_of(instance), None, power),
        1,
    )
}

fn photometric_light(
    light: &crate::scene::Light,
    profile: &Profile,
    table: &mut Vec<f32>,
) -> Option<(Light, LightBounds)> {
    let (position, [axis, across]) = (light.kind.position()?, light.kind.axes());
    let record = Light {
        origin: position.extend(0.0),
        v: across.extend(0.0),
        normal: axis.extend(0.0),
        emission: light.intensity.extend(0.0),
        flags: LIGHT_POINT | LIGHT_PROFILE,
        triangle: table.len() as u32,
        ..Light::default()
    };
    table.extend([profile.polar.len() as f32, profile.planes.len() as f32]);
    table.extend([&profile.polar[..], &profile.planes, &profile.candelas].concat());
    let aim = profile.shines_ahead().then_some(axis);
    let power =
        luminance(light.intensity) * profile.lumens() / if aim.is_some() { PI } else { 4.0 * PI };
    (power > 0.0).then(|| {
        (
            record,
            LightBounds::of_one(Bounds::around([position]), aim, power),
        )
    })
}

fn point_light(
    light: &crate::scene::Light,
    profiles: &mut Vec<f32>,
) -> Option<(Light, LightBounds)> {
    if let (LightKind::Photometric { .. }, Some(profile)) = (light.kind, &light.profile) {
        return photometric_light(light, profile, profiles);
    }
    let (position, direction, cone, aim) = match light.kind {
        LightKind::Point { position } | LightKind::Photometric { position, .. } => {
            (position, Vec3::ZERO, Vec2::Y, None)
        }
        LightKind::Spot {
            position,
            direction,
            inner,
            outer,
        } => {
            let direction = direction.normalize_or(Vec3::NEG_Y);
            // A linear falloff is measured in the angle, which is negated so as to fall like the cosine.
            let [inner, edge] = [inner, outer].map(|angle| match light.falloff {
                Falloff::Linear => -angle.to_radians(),
                _ => angle.to_radians().cos(),
            });
            let scale = (inner - edge).max(1e-6).recip();
            (
                position,
                direction,
                Vec2::new(scale, -edge * scale),
                (outer.to_radians().cos() >= 0.0).then_some(direction),
            )
        }
        _ => return None,
    };
    let record = Light {
        origin: position.extend(0.0),
        u: cone.extend(0.0).extend(0.0),
        normal: direction.extend(0.0),
        emission: light.intensity.extend(0.0),
        flags: match light.falloff {
            Falloff::Quadratic => LIGHT_POINT,
            Falloff::Quartic => LIGHT_POINT | LIGHT_QUARTIC,
            Falloff::Smoothstep => LIGHT_POINT | LIGHT_SMOOTHSTEP,
            Falloff::Linear => LIGHT_POINT | LIGHT_LINEAR,
        },
        ..Light::default()
    };
    Some((
        record,
        LightBounds::of_one(Bounds::around([position]), aim, luminance(light.intensity)),
    ))
}
