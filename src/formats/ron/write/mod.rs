//! An edited scene becomes a scene file that refers to the original models and images.
//!
//! Objects and materials are matched to the loaded ones by name. What was not edited is written as
//! the scene file had it, so groups and repeats survive.

mod lights;
mod materials;
mod objects;
mod paths;
mod standalone;
mod text;

pub use standalone::standalone;

use super::read::Origin;
use crate::formats::common::locate::extension;
use crate::formats::ron::schema;
use crate::formats::ron::values::Valid;
use crate::scene::error::{Result, bail};
use crate::scene::{Camera, Scene};
use materials::Materials;
use paths::Paths;
use std::path::Path;
use text::{camera_at, rendered_like, to_text};

/// A scene as it was read.
pub struct Original<'a> {
    pub scene: &'a Scene,
    pub origin: &'a Origin,
}

/// The text of a scene file that, stored at `path`, gives `edited`.
pub fn to_ron(path: &Path, loaded: &Original, edited: &Scene) -> Result<String> {
    let text = || {
        if extension(path) != "ron" {
            bail!("a scene is saved as RON; give a name that ends in .ron");
        }
        let file = describe(
            loaded,
            edited,
            &Paths::new(path, loaded.origin.path.as_deref())?,
        )?;
        to_text(&file)
    };
    text().map_err(|e| e.in_file(path))
}

fn describe(loaded: &Original, edited: &Scene, paths: &Paths) -> Result<schema::Scene> {
    let mut materials = Materials::new(loaded, edited);
    let lights = lights::Lights::new(loaded, edited, paths)?;
    let objects = objects::describe(loaded, edited, &mut materials, &lights, paths)?;
    let fog = edited.fog().map(|it| materials.name(it));
    let materials = materials.describe(paths)?;
    Ok(schema::Scene {
        camera: Some(Valid(camera(loaded, &edited.camera(), edited.offset()))),
        environment: Some(lights::environment(edited.environment(), &|file| {
            paths.to(file)
        })?),
        materials: (!materials.is_empty()).then_some(schema::Named(materials)),
        lamps: (!lights.own.is_empty()).then_some(lights.own),
        objects: Some(objects),
        fog,
        ..rendered_like(edited)
    })
}

fn camera(loaded: &Original, camera: &Camera, offset: glam::DVec3) -> schema::Camera {
    let origin = &loaded.origin;
    if let Some(name) = origin
        .camera_name
        .as_ref()
        .filter(|_| *camera == loaded.scene.camera())
    {
        // By its name it follows the model's animation.
        return schema::Camera {
            name: Some(name.into()),
            ..schema::Camera::default()
        };
    }
    let key = |(time, camera): &(f32, Camera)| schema::Key {
        time: (*time).into(),
        ..schema::Key::showing(camera, offset)
    };
    schema::Camera {
        keys: (!origin.keys.is_empty()).then(|| origin.keys.iter().map(key).collect()),
        ..camera_at(camera, offset)
    }
}
