//! What every written scene file has: a version, an exposure, a camera and a layout.

use crate::formats::ron::values::{Stops, Version};
use crate::formats::ron::{dialect, parse, schema};
use crate::scene::error::{Error, Result, fault};
use crate::scene::{Camera, Scene};

/// A file with nothing but how a scene is to be rendered and exposed.
pub fn rendered_like(scene: &Scene) -> schema::Scene {
    let defaults = scene.render_defaults();
    schema::Scene {
        size: defaults.size.map(|it| it.map(Into::into)),
        samples: defaults.samples.map(Into::into),
        max_bounces: defaults.max_bounces.map(Into::into),
        filter: defaults.filter,
        clamp: defaults.clamp.map(Into::into),
        noise: defaults.noise.map(Into::into),
        cull: defaults.cull.then_some(true),
        caustics: defaults.caustics.then_some(true),
        transparent: defaults.transparent.then_some(true),
        look: schema::Look::write(scene.look()),
        unit: scene.unit.map(Into::into),
        version: Version(1),
        exposure: scene.exposure().filter(|&stops| stops != 0.0).map(Stops),
        auto_exposure: scene.exposure().is_none().then_some(true),
        ..schema::Scene::default()
    }
}

/// A camera that stands still, without the settings that have their defaults.
pub fn camera_at(camera: &Camera, offset: glam::DVec3) -> schema::Camera {
    let whole = schema::Camera::showing(camera, offset);
    schema::Camera {
        up: whole.up.filter(|up| up.0 != glam::Vec3::Y),
        aperture: whole.aperture.filter(|aperture| aperture.0 != 0.0),
        ..whole
    }
}

/// One line for each material, light and object.
pub fn to_text(file: &schema::Scene) -> Result<String> {
    let layout = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
    let text = dialect().to_string_pretty(file, layout);
    let text = format!("Scene{}\n", text.map_err(Error::new)?);
    let unreadable = |e: Error| fault!("the scene holds a value that a file cannot: {}", e.cause);
    parse(&text).map_err(unreadable)?;
    Ok(text)
}
