//! Finding the features that a scene uses.

use crate::scene::{Alpha, Falloff, Features, LightKind, Scene};
use std::collections::HashSet;

/// Fewer are sampled well without reuse.
const MANY_LIGHTS: usize = 16;

pub fn of(scene: &Scene, has_instance_nodes: bool, has_textures: bool) -> Features {
    let mut all = Features::empty();
    let mut add = |features, is_used: bool| all.extend(is_used.then_some(features));
    add(Features::INSTANCES, has_instance_nodes);
    add(Features::TEXTURES, has_textures);
    for mesh in scene.instances().iter().map(|it| scene.mesh_of(it)) {
        add(Features::SPHERES, mesh.is_none());
        add(
            Features::SMOOTH,
            mesh.is_some_and(|it| it.normals.len() + it.colors.len() > 0),
        );
    }
    for light in scene.lights().iter() {
        match light.kind {
            LightKind::Directional { .. } => add(Features::INFINITE_LIGHTS, true),
            _ => add(Features::LIGHTS, true),
        }
        add(Features::SPOT_FALLOFFS, light.falloff != Falloff::Quadratic);
    }
    for camera in scene
        .cameras()
        .iter()
        .map(|it| it.camera)
        .chain([scene.camera()])
    {
        add(
            Features::CLIPPING,
            camera.near_clip > 0.0 || camera.far_clip.is_finite(),
        );
    }
    let environment = scene.environment();
    add(
        Features::TILTED_ENVIRONMENT,
        environment.map.is_some() && environment.tilt != glam::Quat::IDENTITY,
    );
    add(
        Features::ENVIRONMENT_MAP | Features::INFINITE_LIGHTS,
        environment.map.is_some(),
    );
    let glowing = scene
        .instances()
        .iter()
        .filter(|it| scene[it.material].emits());
    let glowing: usize = glowing
        .map(|it| {
            scene
                .mesh_of(it)
                .map_or(1, |mesh| mesh.triangles.len().div_ceil(2))
        })
        .sum();
    let local = scene
        .lights()
        .iter()
        .filter(|it| !matches!(it.kind, LightKind::Directional { .. }));
    add(Features::RESTIR, glowing + local.count() >= MANY_LIGHTS);
    let used: HashSet<_> = scene.instances().iter().map(|it| it.material).collect();
    for material in used.into_iter().map(|id| &scene[id]) {
        add(material.features(), true);
        add(Features::CAUSTICS, super::targets::is_smooth(material));
        add(Features::LIGHTS, material.emits());
        add(Features::CUTOUTS, material.alpha != Alpha::Opaque);
        add(
            Features::CUTOUTS | Features::THIN_GLASS,
            super::materials::is_thin(material),
        );
    }
    all
}
