//! An edited scene becomes a scene file that refers to the original models and images.
//!
//! Objects and materials are matched to the loaded ones by name. What was not edited is written as
//! the scene file had it, so groups and repeats survive.

mod lights;
mod materials;
mod objects;
mod paths;

use super::Loaded;
use super::error::{Error, Result, bail, fault};
use super::locate::extension;
use super::scene_file::values::{Stops, Valid, Version};
use super::scene_file::{self, schema};
use crate::scene::{Camera, Scene};
use materials::Materials;
use paths::Paths;

use std::path::Path;

/// The text of a scene file that, stored at `path`, gives `edited`.
pub fn to_ron(path: &Path, loaded: &Loaded, edited: &Scene) -> Result<String> {
    let text = || {
        if extension(path) != "ron" {
            bail!("a scene is saved as RON; give a name that ends in .ron");
        }
        let file = describe(loaded, edited, &Paths::new(path, loaded.path())?)?;
        // One line for each material, light and object.
        let layout = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
        let text = scene_file::dialect().to_string_pretty(&file, layout);
        let text = format!("Scene{}\n", text.map_err(Error::new)?);
        let unreadable =
            |e: Error| fault!("the scene holds a value that a file cannot: {}", e.cause);
        scene_file::parse(&text).map_err(unreadable)?;
        Ok(text)
    };
    text().map_err(|e| e.in_file(path))
}

fn describe(loaded: &Loaded, edited: &Scene, paths: &Paths) -> Result<schema::Scene> {
    let mut materials = Materials::new(loaded, edited);
    let lights = lights::Lights::new(loaded, edited);
    let objects = objects::describe(loaded, edited, &mut materials, &lights, paths)?;
    let materials = materials.describe(paths)?;
    Ok(schema::Scene {
        version: Version(1),
        camera: Some(Valid(camera(loaded, &edited.camera))),
        environment: Some(lights::environment(&edited.environment, paths)?),
        exposure: edited.exposure.filter(|&stops| stops != 0.0).map(Stops),
        auto_exposure: edited.exposure.is_none().then_some(true),
        materials: (!materials.is_empty()).then_some(schema::Named(materials)),
        lamps: (!lights.own.is_empty()).then_some(lights.own),
        objects: Some(objects),
    })
}

fn camera(loaded: &Loaded, camera: &Camera) -> schema::Camera {
    let origin = &loaded.origin;
    if let Some(name) = origin
        .camera_name
        .as_ref()
        .filter(|_| *camera == loaded.scene.camera)
    {
        // By its name it follows the model's animation.
        return schema::Camera {
            name: Some(name.into()),
            ..schema::Camera::default()
        };
    }
    let key = |(time, camera): &(f32, Camera)| schema::Key {
        time: (*time).into(),
        ..schema::Key::showing(camera)
    };
    let whole = schema::Camera::showing(camera);
    schema::Camera {
        up: whole.up.filter(|up| up.0 != glam::Vec3::Y),
        aperture: whole.aperture.filter(|aperture| aperture.0 != 0.0),
        keys: (!origin.keys.is_empty()).then(|| origin.keys.iter().map(key).collect()),
        ..whole
    }
}
