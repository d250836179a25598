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
    let timed = Features::MOTION | Features::INSTANCES;
    for instance in scene.instances().iter() {
        let mesh = scene.mesh_of(instance);
        add(Features::CURVES, mesh.is_some_and(|it| it.has_curves()));
        add(Features::MOVING | timed, instance.motion.is_some());
        add(
            Features::DEFORMING | timed,
            mesh.is_some_and(|it| !it.end_positions.is_empty()),
        );
    }
    add(Features::VOLUMES, scene.fog().is_some());
    for light in scene.lights().iter() {
        add(Features::PROFILES, light.profile.is_some());
        match light.kind {
            LightKind::Directional { .. } if light.angle > 0.0 => {
                add(Features::INFINITE_LIGHTS | Features::SUNS, true)
            }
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
        add(camera.features(), true);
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
    // Photons know nothing of the media that their lights are in.
    all.set(
        Features::CAUSTICS,
        all & (Features::CAUSTICS | Features::VOLUMES) == Features::CAUSTICS,
    );
    all
}
