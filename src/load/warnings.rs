//! What is sound in each file, and still will not look as its maker meant.

use crate::scene::placement::is_hidden;
use crate::scene::{Instance, Scene};
use glam::Vec3;
use rayon::prelude::*;

pub fn of(scene: &Scene) -> impl Iterator<Item = String> {
    [
        without_uvs,
        lights_behind_glass,
        lights_beyond_fog,
        too_small,
    ]
    .into_iter()
    .filter_map(|check| check(scene))
}

/// The first instance that passes a test, by name, and how many more do.
fn those(scene: &Scene, test: impl Fn(&Instance) -> bool + Sync) -> Option<String> {
    let all = scene
        .instances()
        .par_iter()
        .filter(|it| test(it) && !is_hidden(scene, it));
    let first = &all.clone().find_first(|_| true)?.name;
    Some(match all.count() - 1 {
        0 => format!("{first:?}"),
        more => format!("{first:?} and {more} more"),
    })
}

fn without_uvs(scene: &Scene) -> Option<String> {
    let sets = |material: &crate::scene::Material| {
        let mapped = || {
            material
                .chain()
                .filter(|it| material.triplanar == 0.0 && !it.is_decal())
        };
        let textures = || {
            mapped()
                .flat_map(|it| it.fields())
                .filter_map(|it| *it.1.texture()?)
        };
        [0, 1].map(|set| textures().any(|it| scene[it].uv_set == set))
    };
    let needed: Vec<_> = scene.materials().iter().map(sets).collect();
    let lacks = |instance: &Instance| {
        let needed = scene
            .materials()
            .position(instance.material)
            .map(|it| needed[it]);
        let both = scene.mesh_of(instance).zip(needed);
        both.is_some_and(|(mesh, needed)| (0..2).any(|set| needed[set] && mesh.uvs[set].is_empty()))
    };
    let those = those(scene, lacks)?;
    Some(format!(
        "a texture shows as one colour on {those}, for want of texture coordinates (UVs)"
    ))
}

/// A path finds a light of no size only by aiming at it, and glass would bend that ray.
fn lights_behind_glass(scene: &Scene) -> Option<String> {
    scene
        .lights()
        .iter()
        .find(|it| it.intensity != Vec3::ZERO && it.kind.area() == 0.0 && it.angle == 0.0)?;
    let those = those(scene, |it| scene[it.material].bounds_medium())?;
    Some(format!(
        "point, spot and directional lights do not shine through the solid glass of {those} \
         without --caustics. Or make it thin-walled, or use a light that has a size"
    ))
}

fn lights_beyond_fog(scene: &Scene) -> Option<String> {
    let fog = &scene[scene.fog()?];
    let has_sun = scene.lights().iter().any(|it| it.kind.position().is_none());
    ((has_sun || scene.environment().color != Vec3::ZERO) && fog.density != Vec3::ZERO).then(|| {
        "no light from the environment or a directional light gets through fog that fills all space. \
         For that, give the fog's material to a Box around the scene"
            .into()
    })
}

/// Floats are spaced by a share of their size, and rays leave a surface by some tens of those steps.
fn too_small(scene: &Scene) -> Option<String> {
    const STEPS: f32 = 256.0;
    let spheres = scene
        .instances()
        .iter()
        .filter(|it| scene.mesh_of(it).is_none());
    let largest_sphere = spheres
        .map(|it| scene.extent_of(it).radius())
        .fold(0.0, f32::max);
    let is_coarse = |instance: &Instance| {
        let bounds = scene.extent_of(instance);
        let magnitude = bounds.center().abs().max_element().max(largest_sphere);
        bounds.radius() < STEPS * f32::EPSILON * magnitude
    };
    let those = those(scene, is_coarse)?;
    Some(format!(
        "the shape and shadow of {those} may be coarse: single precision has too few digits \
         for something so small, so far from the origin or beside so large a sphere"
    ))
}
