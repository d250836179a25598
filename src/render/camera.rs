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
    pub fn point(&self, at: Vec2, depth: f32, camera: &Camera) -> Vec3 {
        let at = (at - self.middle(camera)) * self.span();
        let own = match camera.projection {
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

    /// The reverse: where a point shows, unless it is behind a plane picture's camera.
    pub fn place(&self, point: Vec3, camera: &Camera) -> Option<Vec2> {
        let own = Vec3::from(
            [self.right, self.up, self.ahead].map(|axis| axis.truncate().dot(point - camera.eye)),
        );
        let at = match camera.projection {
            Projection::Perspective { .. } => (own.z > 0.0).then(|| own.truncate() / own.z)?,
            Projection::Orthographic { .. } => own.truncate(),
            Projection::Panorama => {
                Vec2::new(own.x.atan2(own.z), own.y.atan2(own.x.hypot(own.z))) / TAU
            }
            Projection::Fisheye { .. } => {
                own.truncate().normalize_or_zero() * own.truncate().length().atan2(own.z) / TAU
            }
        };
        Some(at / self.span() + self.middle(camera))
    }

    fn span(&self) -> Vec2 {
        Vec2::new(2.0 * self.right.w, -2.0 * self.up.w)
    }

    /// Where the line of sight meets the picture.
    fn middle(&self, camera: &Camera) -> Vec2 {
        0.5 + shift(camera, self.right.w / self.up.w) * Vec2::new(-1.0, 1.0)
    }
}

/// In the widths and heights of a picture of this width over height. A picture of angles has none.
pub fn shift(camera: &Camera, aspect: f32) -> Vec2 {
    if camera.projection.is_angular() {
        Vec2::ZERO
    } else {
        camera.shift / Vec2::new(aspect, 1.0)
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
