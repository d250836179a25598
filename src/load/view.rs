//! Which camera a scene is seen through: the user's, the file's, or one that frames everything.

use crate::defaults::frame;
use crate::formats::gltf::hermite;
use crate::formats::ron::read::Assembly;
use crate::load::LoadOptions;
use crate::scene::error::Result;
use crate::scene::validate;
use crate::scene::{Camera, CameraSettings, Instance, Projection, extent};
use glam::{Vec3, Vec4};

/// From the front, a little to the right and a little above.
const THREE_QUARTER: Vec3 = Vec3::new(0.47, 0.34, 0.81);
/// Narrow enough not to distort a product.
const FRAMING_FOV: f32 = 30.0;

pub struct CameraTrack {
    pub still: Camera,
    /// The model's camera that is followed, by its index in the scene's list.
    pub carried: Option<usize>,
    /// Its name, if `still` is that camera unchanged.
    pub name: Option<String>,
    /// Times in increasing order, and the camera at each.
    pub keys: Vec<(f32, Camera)>,
}

pub fn choose(
    assembly: &Assembly,
    subjects: &[Instance],
    options: &LoadOptions,
) -> Result<CameraTrack> {
    let user = CameraSettings {
        eye: options.eye,
        target: options.target,
        up: None,
        projection: options.fov.map(|fov| Projection::Perspective { fov }),
        aperture: options.aperture,
        focus: options.focus,
    };
    let written = assembly
        .origin
        .file
        .as_ref()
        .and_then(|file| file.camera.as_ref());
    // A scene file's own camera is number 0 where no model brings one.
    let is_own = |name: &str| name == "0" && written.is_some() && assembly.cameras.is_empty();
    let asked = options.camera.as_deref().filter(|name| !is_own(name));
    let written = written.filter(|_| asked.is_none());
    let keys = written
        .and_then(|camera| camera.keys.as_deref())
        .unwrap_or_default();
    let first_key = keys.first().map(|key| key.settings()).unwrap_or_default();
    let file = written
        .map(|camera| camera.settings())
        .unwrap_or_default()
        .or(first_key);
    let settings = user.or(file);
    let carried = match asked.or(written.and_then(|camera| Some(&*camera.name.as_ref()?.text))) {
        Some("auto") => None,
        Some(name) => Some(assembly.camera_named(name)?),
        None if assembly.cameras.is_empty() || file.places() => None,
        None if user.eye.is_some() => None,
        None => Some(0),
    };
    let bounds = extent(subjects);
    let center = if bounds.is_empty() {
        Vec3::ZERO
    } else {
        bounds.center()
    };
    let base = match carried {
        Some(index) => {
            // glTF gives only a direction. Orbit and focus on what is about as far as the scene is.
            let camera = assembly.cameras[index].1;
            let radius = if bounds.is_empty() {
                1.0
            } else {
                bounds.radius()
            };
            let depth = (center - camera.eye)
                .dot(camera.axes()[2])
                .max(0.25 * radius);
            let up = if settings.places() {
                Vec3::Y
            } else {
                camera.up
            };
            Camera {
                up,
                ..aimed(camera, depth)
            }
        }
        None if settings.eye.is_some() => Camera {
            target: center,
            ..Camera::default()
        },
        None => {
            let projection = Projection::Perspective { fov: FRAMING_FOV };
            let camera = Camera {
                eye: THREE_QUARTER,
                projection,
                ..Camera::default()
            };
            let camera = CameraSettings {
                target: None,
                ..settings
            }
            .over(camera);
            validate::camera(&camera)?;
            frame(&camera, subjects, options.aspect)
        }
    };
    let still = settings.over(base);
    validate::camera(&still)?;
    let mut camera = still;
    let mut key = |key: &crate::formats::ron::schema::Key| {
        camera = user.over(key.settings().over(camera));
        validate::camera(&camera).map(|()| (key.time.into(), camera))
    };
    let keys = keys
        .iter()
        .filter(|_| !user.places())
        .map(&mut key)
        .collect::<Result<_>>()?;
    let name = carried
        .filter(|_| settings == CameraSettings::default())
        .map(|i| assembly.cameras[i].0.clone());
    Ok(CameraTrack {
        still,
        carried: carried.filter(|_| !settings.places()),
        name,
        keys,
    })
}

/// The same view, with its target at a depth. Rounding must not turn a camera far from the origin.
fn aimed(camera: Camera, depth: f32) -> Camera {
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
        let (Projection::Perspective { fov: size } | Projection::Orthographic { height: size }) =
            c.projection;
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
            _ => camera.projection,
        },
        aperture: lens.y,
        focus: camera.focus.or(other.focus).map(|_| lens.z),
    }
}
