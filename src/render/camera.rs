//! A camera as kernels see it.

use super::records::DeviceCamera;
use crate::scene::{Camera, Projection};
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

impl DeviceCamera {
    pub fn of(camera: &Camera, [width, height]: [u32; 2]) -> Self {
        let [right, up, ahead] = camera.axes();
        let shape = Vec2::new(width as f32 / height as f32, 1.0);
        let half = match camera.projection {
            Projection::Perspective { .. } => camera.projection.slope() * shape,
            Projection::Orthographic { height } => 0.5 * height * shape,
            Projection::Panorama => Vec2::new(0.5, 0.25),
            Projection::Fisheye { fov } => fov / 720.0 * shape / shape.min_element(),
        };
        Self {
            eye: camera.eye.extend(camera.aperture),
            right: right.extend(half.x),
            up: up.extend(half.y),
            ahead: ahead.extend(camera.focus_distance()),
        }
    }

    /// The point at a depth behind a place on the picture, which runs from 0 to 1 from its top left.
    pub fn point(&self, at: Vec2, depth: f32, projection: Projection) -> Vec3 {
        let at = (at - 0.5) * Vec2::new(2.0 * self.right.w, -2.0 * self.up.w);
        let own = match projection {
            Projection::Perspective { .. } => depth * at.extend(1.0),
            Projection::Orthographic { .. } => at.extend(depth),
            Projection::Panorama => {
                let [around, up] = [at.x, at.y].map(|it| Vec2::from_angle(TAU * it));
                depth * Vec3::new(up.x * around.y, up.y, up.x * around.x)
            }
            Projection::Fisheye { .. } => {
                let tilt = Vec2::from_angle(TAU * at.length());
                depth * (tilt.y * at.normalize_or_zero()).extend(tilt.x)
            }
        };
        (self.eye + own.x * self.right + own.y * self.up + own.z * self.ahead).truncate()
    }
}

pub fn is_orthographic(camera: &Camera) -> bool {
    matches!(camera.projection, Projection::Orthographic { .. })
}

/// Points that span those which its rays start from, while the shutter is open.
pub fn outermost_origins(shutter: &[Camera; 2], size: [u32; 2]) -> Vec<Vec3> {
    let mut origins = Vec::new();
    for camera in shutter {
        let DeviceCamera {
            right, up, ahead, ..
        } = DeviceCamera::of(camera, size);
        let spread = if is_orthographic(camera) {
            1.0
        } else {
            camera.near_clip
        };
        let half = |axis: glam::Vec4| axis.truncate() * (camera.aperture + spread * axis.w);
        for [x, y] in [[0., 0.], [-1., -1.], [1., -1.], [-1., 1.], [1., 1.]] {
            let origin =
                camera.eye + camera.near_clip * ahead.truncate() + x * half(right) + y * half(up);
            if !origins.contains(&origin) {
                origins.push(origin);
            }
        }
    }
    origins
}
