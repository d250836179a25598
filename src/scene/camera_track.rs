//! A camera over time: still, through keyframes, or carried by an animated model.

use super::{Camera, Projection};
use glam::{Vec3, Vec4};

pub struct CameraTrack {
    pub still: Camera,
    /// The model's camera that is followed, by its index in the scene's list.
    pub carried: Option<usize>,
    /// Its name, if `still` is that camera unchanged.
    pub name: Option<String>,
    /// Whether `still` was placed so as to frame the scene at rest.
    pub is_framed: bool,
    /// Times in increasing order, and the camera at each.
    pub keys: Vec<(f32, Camera)>,
}

/// The same view, with its target at a depth. Rounding must not turn a camera far from the origin.
pub fn aimed(camera: Camera, depth: f32) -> Camera {
    let depth = depth.max(1e-3 * camera.eye.length());
    Camera {
        target: camera.eye + depth * camera.axes()[2],
        ..camera
    }
}

impl CameraTrack {
    /// The camera at a moment, given the place of the model's camera then.
    pub fn at(&self, seconds: f32, carried: Option<Camera>) -> Camera {
        match carried {
            _ if !self.keys.is_empty() => between(&self.keys, seconds),
            Some(Camera {
                eye, target, up, ..
            }) => aimed(
                Camera {
                    eye,
                    target,
                    up,
                    ..self.still
                },
                self.still.eye.distance(self.still.target),
            ),
            None => self.still,
        }
    }
}

/// A cubic through the keyframes, with Catmull and Rom's slopes. Two keys give a straight, even
/// move, and a value that two neighbouring keys share is held between them.
fn between(keys: &[(f32, Camera)], seconds: f32) -> Camera {
    let last = keys.len() - 1;
    let next = keys.partition_point(|key| key.0 <= seconds);
    let (from, to) = (next.saturating_sub(1), next.min(last));
    let ((start, camera), (end, other)) = (keys[from], keys[to]);
    if from == to {
        return camera;
    }
    let t = (seconds - start) / (end - start);
    let curve = |of: fn(&Camera) -> Vec3| {
        let value = |i: usize| of(&keys[i].1);
        let slope = |i: usize| {
            let (before, after) = (i.saturating_sub(1), (i + 1).min(last));
            let rests = [before, after]
                .iter()
                .any(|&j| j != i && value(j) == value(i));
            let rise = if rests {
                Vec3::ZERO
            } else {
                value(after) - value(before)
            };
            rise * (end - start) / (keys[after].0 - keys[before].0)
        };
        let [_, leave, arrive, enter] = hermite(t);
        value(from) + arrive * (value(to) - value(from)) + leave * slope(from) + enter * slope(to)
    };
    // The lens changes evenly, since a curve could overshoot its range.
    let lens = |c: &Camera| {
        let size = match c.projection {
            Projection::Perspective { fov } | Projection::Fisheye { fov } => fov,
            Projection::Orthographic { height } => height,
            Projection::Panorama => 0.0,
        };
        Vec4::new(size, c.aperture, c.focus_distance(), 0.0)
    };
    let lens = lens(&camera).lerp(lens(&other), t);
    Camera {
        eye: curve(|c| c.eye),
        target: curve(|c| c.target),
        up: curve(|c| c.up),
        projection: match (camera.projection, other.projection) {
            (Projection::Perspective { .. }, Projection::Perspective { .. }) => {
                Projection::Perspective { fov: lens.x }
            }
            (Projection::Orthographic { .. }, Projection::Orthographic { .. }) => {
                Projection::Orthographic { height: lens.x }
            }
            (Projection::Fisheye { .. }, Projection::Fisheye { .. }) => {
                Projection::Fisheye { fov: lens.x }
            }
            _ => camera.projection,
        },
        aperture: lens.y,
        focus: camera.focus.or(other.focus).map(|_| lens.z),
        ..camera
    }
}

/// The weights of a cubic's first value, first slope, last value and last slope.
pub fn hermite(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    [
        (1.0 + 2.0 * t) * s * s,
        t * s * s,
        (1.0 + 2.0 * s) * t * t,
        -s * t * t,
    ]
}
