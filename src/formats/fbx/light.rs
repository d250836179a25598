//! FBX gives light no unit. Blender writes its watts. Elsewhere, an intensity of 1 makes a white surface white.

use super::conventions::{affine, is_from_blender, vector};
use crate::formats::common::snapshot::Part;
use crate::scene::{Light, LightKind};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use std::f64::consts::PI;
use ufbx::{LightDecay, LightType};

/// The middle of the box around what is shown.
pub fn middle(parts: &[Part]) -> DVec3 {
    let shown = parts.iter().filter(|it| it.transform != DAffine3::ZERO);
    let centers = shown.filter_map(|it| {
        Some(
            it.transform
                .transform_point3(it.mesh.as_ref()?.bounds().center().into()),
        )
    });
    let boxes = centers.filter(|it| it.is_finite()).map(|it| (it, it));
    let whole = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    whole.map_or(DVec3::ZERO, |(min, max)| min.midpoint(max))
}

pub fn warnings(scene: &ufbx::Scene) -> impl Iterator<Item = &'static str> {
    scene.lights.iter().flat_map(|light| {
        let is_local = light.type_ != LightType::Directional;
        let is_unreal = is_local && light.decay != LightDecay::Quadratic && !is_from_blender(scene);
        let has_size = matches!(light.type_, LightType::Area | LightType::Volume);
        let falloff = "lights fall off with the square of the distance; those that do not in the file match it at the model's middle";
        [is_unreal.then_some(falloff), has_size.then_some("area and volume lights are taken as lights of no size")]
    }).flatten()
}

/// The light, facing -Z, and its transform.
pub fn convert(
    light: &ufbx::Light,
    node: &ufbx::Node,
    scene: &ufbx::Scene,
    middle: DVec3,
) -> (Light, DAffine3) {
    let (position, direction) = (Vec3::ZERO, Vec3::NEG_Z);
    let spot = |inner: f64, outer: f64| LightKind::Spot {
        position,
        direction,
        inner: inner.min(outer) as f32,
        outer: outer as f32,
    };
    let kind = match light.type_ {
        LightType::Directional => LightKind::Directional { direction },
        // The file's angles are those of the whole cone, which is 45 degrees where it has none.
        LightType::Spot => {
            let stated = [light.outer_angle, light.inner_angle]
                .into_iter()
                .find(|&it| it > 0.0);
            spot(
                0.5 * light.inner_angle.max(0.0),
                0.5 * stated.unwrap_or(45.0).min(180.0),
            )
        }
        LightType::Area => spot(0.0, 90.0),
        LightType::Point | LightType::Volume => LightKind::Point { position },
    };
    let to_world = affine(&node.node_to_world);
    let (distance, unit) = (
        to_world.translation.distance(middle),
        scene.settings.unit_meters,
    );
    let scale = match (light.type_, is_from_blender(scene)) {
        (LightType::Directional, true) => 1.0,
        (LightType::Area, true) => 1.0 / PI,
        (_, true) => 0.25 / PI,
        (LightType::Directional, false) => PI,
        (_, false) => PI * unit * unit * (distance / unit).max(1.0).powi(2 - light.decay as i32),
    };
    let intensity =
        vector(light.color) * light.intensity * scale * f64::from(u8::from(light.cast_light));
    let turn = DQuat::from_rotation_arc(
        DVec3::NEG_Z,
        vector(light.local_direction).normalize_or(DVec3::NEG_Y),
    );
    let (name, intensity) = (
        node.element.name.to_string(),
        intensity.as_vec3().max(Vec3::ZERO),
    );
    (
        Light {
            name,
            ..Light::new(kind, intensity)
        },
        to_world * DAffine3::from_quat(turn),
    )
}
