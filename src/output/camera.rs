//! The camera in an EXR's header, by OpenEXR's standard attributes.

use crate::render::records::DeviceCamera;
use crate::scene::{Camera, Projection, Scene};
use exr::meta::header::LayerAttributes;
use glam::{DAffine3, DMat4, DVec4};

/// Only its camera's attributes count.
#[derive(Clone, Default)]
pub struct CameraHeader(LayerAttributes);

impl CameraHeader {
    /// In the coordinates of the scene's file. OpenEXR's camera looks along +Z, and its picture runs from 0 to 1 from the top left.
    pub fn of(camera: &Camera, scene: &Scene, size: [u32; 2]) -> Self {
        let [right, up, ahead] = camera.axes().map(|it| it.as_dvec3());
        let to_camera = DMat4::from(
            DAffine3::from_cols(right, up, ahead, scene.offset() + camera.eye.as_dvec3()).inverse(),
        );
        let view = DeviceCamera::of(camera, size);
        let (half, shift) = (
            [view.right.w, view.up.w].map(f64::from),
            camera.shift.as_dvec2(),
        );
        let is_parallel = matches!(camera.projection, Projection::Orthographic { .. });
        let w = if is_parallel { DVec4::W } else { DVec4::Z };
        let x = 0.5 * DVec4::X / half[0] + (0.5 - shift.x * half[1] / half[0]) * w;
        let y = -0.5 * DVec4::Y / half[1] + (0.5 + shift.y) * w;
        let z = if is_parallel {
            DVec4::Z
        } else {
            DVec4::Z - DVec4::W
        };
        let to_ndc = DMat4::from_cols(x, y, z, w).transpose() * to_camera;
        let is_perspective = !is_parallel && !camera.projection.is_angular();
        let [across, down] =
            half.map(|it| is_perspective.then(|| 2.0 * it.atan().to_degrees() as f32));
        let unit = scene.unit.unwrap_or(1.0);
        Self(LayerAttributes {
            world_to_camera: Some(to_camera.as_mat4().to_cols_array()),
            world_to_normalized_device: (!camera.projection.is_angular())
                .then(|| to_ndc.as_mat4().to_cols_array()),
            horizontal_field_of_view: across,
            vertical_field_of_view: down,
            focus: Some(unit * camera.focus_distance()),
            aperture: (is_perspective && camera.aperture > 0.0)
                .then(|| camera.half_focal_length(unit) / camera.aperture),
            ..LayerAttributes::default()
        })
    }

    pub(super) fn read(attributes: &LayerAttributes) -> Self {
        let mut own = Self::default();
        copy(attributes, &mut own.0);
        own
    }

    pub(super) fn write(&self, attributes: &mut LayerAttributes) {
        copy(&self.0, attributes);
    }
}

fn copy(from: &LayerAttributes, to: &mut LayerAttributes) {
    (to.world_to_camera, to.world_to_normalized_device) =
        (from.world_to_camera, from.world_to_normalized_device);
    (to.horizontal_field_of_view, to.vertical_field_of_view) =
        (from.horizontal_field_of_view, from.vertical_field_of_view);
    (to.focus, to.aperture) = (from.focus, from.aperture);
}
