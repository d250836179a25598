//! Whether a scene's own lights really light it, or only glow here and there.
//!
//! The light that its emitters send to points spread over its surface is estimated, without
//! shadows. Labels and signal lights face outwards and are weak, so most points get next to none.

use crate::scene::color::linear;
use crate::scene::{Instance, MaterialId, Scene};
use glam::Vec3;
use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

/// The radiance that a white surface must reach, at `SHARE` of the points.
const LIT: f32 = 0.004;
const SHARE: f32 = 0.4;

#[derive(Clone, Copy)]
struct Patch {
    point: Vec3,
    normal: Vec3,
    /// Its area; for an emitter, times its radiance.
    weight: f64,
    double_sided: bool,
}

pub fn lights_itself(instances: &[Instance], scene: &Scene) -> bool {
    if scene
        .lights()
        .iter()
        .any(|light| light.intensity.max_element() > 0.0)
    {
        return true;
    }
    let glows: HashMap<_, _> = scene
        .materials()
        .ids()
        .iter()
        .map(|&id| (id, glow(scene, id)))
        .collect();
    let emitters = patches(instances, scene, |id| glows[&id], 512);
    if emitters.is_empty() {
        return false;
    }
    let receivers = patches(instances, scene, |_| 1.0, 256);
    let brightness = |to: &Patch| {
        let from = |from: &Patch| {
            let way = (to.point - from.point).as_dvec3();
            let (leaving, arriving) =
                (way.dot(from.normal.into()), way.dot(to.normal.into()).abs());
            let leaving = if from.double_sided {
                leaving.abs()
            } else {
                leaving.max(0.0)
            };
            from.weight * leaving * arriving / way.length_squared().powi(2).max(f64::MIN_POSITIVE)
        };
        emitters.iter().map(from).sum::<f64>() as f32 / PI
    };
    let lit = receivers.iter().filter(|to| brightness(to) >= LIT).count();
    lit as f32 >= SHARE * receivers.len() as f32
}

/// A material's mean radiance. A texture counts for less where it is decoration: mostly black, or
/// a label, which is no brighter than white.
fn glow(scene: &Scene, id: MaterialId) -> f32 {
    let material = &scene[id];
    let emission = &material.emission;
    let texture = emission
        .texture
        .map(|id| &scene[id])
        .filter(|_| material.emits());
    let cover = texture.map_or(1.0, |texture| {
        let decode = |value| if texture.srgb { linear(value) } else { value };
        let values: Vec<f32> = texture
            .image
            .spread()
            .map(|t| decode(t.truncate().max_element()))
            .collect();
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        let peak = values.iter().copied().fold(0.0, f32::max) * emission.factor.max_element();
        match mean < 0.25 || peak <= 1.001 {
            true => 0.02 * mean,
            false => mean,
        }
    });
    if material.emits() {
        cover * emission.factor.max_element()
    } else {
        0.0
    }
}

/// `count` patches of equal weight, spread by area times their material's weight.
fn patches(
    instances: &[Instance],
    scene: &Scene,
    weight_of: impl Fn(MaterialId) -> f32,
    count: usize,
) -> Vec<Patch> {
    const TRIES: usize = 16_384;
    let instances: Vec<_> = instances
        .iter()
        .filter(|i| {
            weight_of(i.material) > 0.0 && !scene.mesh_of(i).is_some_and(|it| it.has_curves())
        })
        .collect();
    let stride = instances.len().div_ceil(TRIES).max(1);
    let each = (TRIES / instances.len().max(1)).clamp(1, 512);
    let mut tried = Vec::new();
    for instance in instances.into_iter().step_by(stride) {
        for index in 0..each {
            // Irrational steps spread the tries evenly, and the same way on every run.
            let at = [0.819_172_5, 0.671_043_6, 0.549_700_5]
                .map(|step: f64| (step * tried.len() as f64).fract() as f32);
            let (point, area) = on_surface(
                scene,
                instance,
                (index as f32 + at[2]) / each as f32,
                at[0],
                at[1],
            );
            tried.push(Patch {
                point,
                normal: area.normalize_or_zero().as_vec3(),
                weight: area.length() * f64::from(weight_of(instance.material)) * stride as f64
                    / each as f64,
                double_sided: scene[instance.material].double_sided,
            });
        }
    }
    let weight = tried.iter().map(|patch| patch.weight).sum::<f64>() / count as f64;
    let (mut kept, mut owed) = (Vec::new(), 0.5 * weight);
    for patch in tried {
        owed += patch.weight;
        while owed > weight && kept.len() < count {
            kept.push(Patch { weight, ..patch });
            owed -= weight;
        }
    }
    kept
}

/// A point on an instance, and its outward normal scaled to an estimate of the whole area.
fn on_surface(
    scene: &Scene,
    instance: &Instance,
    which: f32,
    u: f32,
    v: f32,
) -> (Vec3, glam::DVec3) {
    let (point, edges, share) = match scene.mesh_of(instance) {
        None => {
            let (y, (sin, cos)) = (2.0 * u - 1.0, (TAU * v).sin_cos());
            let point = (Vec3::new(sin, 0.0, cos) * (1.0 - y * y).sqrt()).with_y(y);
            let edge = point.any_orthonormal_vector();
            (point, [edge, point.cross(edge)], 4.0 * PI)
        }
        Some(mesh) => {
            let count = mesh.triangles.len();
            let [a, b, c] = mesh.corners(((which * count as f32) as usize).min(count - 1));
            (
                a.lerp(b.lerp(c, v), u.sqrt()),
                [b - a, c - a],
                0.5 * count as f32,
            )
        }
    };
    let transform = &instance.transform;
    let [a, b] = edges.map(|edge| transform.transform_vector3(edge).as_dvec3());
    let outward = share * transform.matrix3.determinant().signum();
    (
        transform.transform_point3(point),
        a.cross(b) * f64::from(outward),
    )
}
