//! Which camera a scene is seen through: the user's, the file's, or one that frames everything.

use crate::defaults::frame;
use crate::formats::ron::read::Assembly;
use crate::load::LoadOptions;
use crate::scene::error::Result;
use crate::scene::validate;
use crate::scene::{Camera, CameraSettings, CameraTrack, Instance, Projection, aimed};
use glam::Vec3;

/// From the front, a little to the right and a little above.
const THREE_QUARTER: Vec3 = Vec3::new(0.47, 0.34, 0.81);
/// Narrow enough not to distort a product.
const FRAMING_FOV: f32 = 30.0;

pub fn choose(
    assembly: &Assembly,
    subjects: &[Instance],
    options: &LoadOptions,
    aspect: f32,
) -> Result<CameraTrack> {
    let (scene, cameras) = (&assembly.scene, assembly.scene.cameras());
    let offset = scene.offset();
    let in_scene = |point: glam::DVec3| (point - offset).as_vec3();
    let user = CameraSettings {
        eye: options.eye.map(in_scene),
        target: options.target.map(in_scene),
        projection: options.fov.map(|fov| Projection::Perspective { fov }),
        aperture: options.aperture,
        focus: options.focus,
        ..CameraSettings::default()
    };
    let written = assembly
        .origin
        .file
        .as_ref()
        .and_then(|file| file.camera.as_ref());
    // A scene file's own camera is number 0 where no model brings one.
    let is_own = |name: &str| name == "0" && written.is_some() && cameras.is_empty();
    let asked = options.camera.as_deref().filter(|name| !is_own(name));
    let written = written.filter(|_| asked.is_none());
    let keys = written
        .and_then(|camera| camera.keys.as_deref())
        .unwrap_or_default();
    let first_key = keys
        .first()
        .map(|key| key.settings(scene))
        .unwrap_or_default();
    let file = written
        .map(|camera| camera.settings(scene))
        .unwrap_or_default()
        .or(first_key);
    let settings = user.or(file);
    let carried = match asked.or(written.and_then(|camera| Some(&*camera.name.as_ref()?.text))) {
        Some("auto") => None,
        Some(name) => Some(assembly.camera_named(name)?),
        None if cameras.is_empty() || file.places() => None,
        None if user.eye.is_some() => None,
        None => Some(0),
    };
    let bounds = scene.extent(subjects);
    let center = if bounds.is_empty() {
        Vec3::ZERO
    } else {
        bounds.center()
    };
    // A camera that the user moves keeps the handedness of the model's, and a Z that is up.
    let own = cameras
        .first()
        .filter(|_| !file.places())
        .map(|it| it.camera)
        .unwrap_or_default();
    let upright = if own.up == Vec3::Z { Vec3::Z } else { Vec3::Y };
    let is_view = |index: usize| index >= assembly.origin.model_cameras;
    let base = match carried {
        Some(index) if is_view(index) => cameras[index].camera,
        Some(index) => {
            // glTF gives only a direction. Orbit and focus on what is about as far as the scene is.
            let camera = cameras[index].camera;
            let radius = if bounds.is_empty() {
                1.0
            } else {
                bounds.radius()
            };
            let depth = (center - camera.eye)
                .dot(camera.axes()[2])
                .max(0.25 * radius);
            let up = if settings.places() {
                upright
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
            up: upright,
            mirrored: own.mirrored,
            ..Camera::default()
        },
        None => {
            let projection = Projection::Perspective { fov: FRAMING_FOV };
            let camera = Camera {
                eye: THREE_QUARTER,
                mirrored: own.mirrored,
                projection,
                ..Camera::default()
            };
            let camera = CameraSettings {
                target: None,
                ..settings
            }
            .over(camera);
            validate::camera(&camera)?;
            frame(scene, &camera, subjects, aspect)
        }
    };
    let still = settings.over(base);
    validate::camera(&still)?;
    let mut camera = still;
    let mut key = |key: &crate::formats::ron::schema::Key| {
        camera = user.over(key.settings(scene).over(camera));
        validate::camera(&camera).map(|()| (key.time.into(), camera))
    };
    let keys = keys
        .iter()
        .filter(|_| !user.places())
        .map(&mut key)
        .collect::<Result<_>>()?;
    let name = carried
        .filter(|it| settings == CameraSettings::default() && !is_view(*it))
        .map(|i| cameras[i].name.clone());
    Ok(CameraTrack {
        still,
        carried: carried.filter(|it| !settings.places() && !is_view(*it)),
        name,
        is_framed: carried.is_none() && !settings.places(),
        keys,
    })
}
