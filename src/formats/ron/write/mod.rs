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
pub use text::to_text;

use super::read::Origin;
use crate::formats::common::locate::extension;
use crate::formats::ron::values::Valid;
use crate::formats::ron::{Text, schema};
use crate::scene::error::{Result, bail};
use crate::scene::{Camera, NamedCamera, Scene};
use materials::Materials;
use paths::Paths;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use text::{camera_at, rendered_like};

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
        to_text(&describe_at(path, loaded, edited, &HashSet::new(), &|_| false)?.file)
    };
    text().map_err(|e| e.in_file(path))
}

/// A scene as its file has it.
pub struct Described {
    pub file: schema::Scene,
    /// The index of the object of each placement that has one to itself.
    pub object_of: HashMap<usize, usize>,
    path: PathBuf,
}

impl Described {
    pub fn objects(&mut self) -> &mut Vec<schema::Object> {
        self.file.objects.get_or_insert_default()
    }

    /// The name by which it finds a file.
    pub fn name_of(&self, file: &Path) -> Result<Text> {
        Paths::new(&self.path, None)?.to(file)
    }
}

/// For a file at `path`. The placements in `apart` are taken out of their groups, and the materials that
/// `is_listed` picks by name get an entry even if they are a model's own.
pub fn describe_at(
    path: &Path,
    loaded: &Original,
    edited: &Scene,
    apart: &HashSet<usize>,
    is_listed: &dyn Fn(&str) -> bool,
) -> Result<Described> {
    let paths = &Paths::new(path, loaded.origin.path.as_deref())?;
    let mut materials = Materials::new(loaded, edited);
    for id in edited
        .materials()
        .ids()
        .iter()
        .filter(|id| is_listed(&edited[**id].name))
    {
        materials.name(*id);
    }
    let lights = lights::Lights::new(loaded, edited, paths)?;
    let apart = apart | &lights.taken_from;
    let (objects, object_of) =
        objects::describe(loaded, edited, &mut materials, &lights, &apart, paths)?;
    let fog = edited.fog().map(|it| materials.name(it));
    let materials = materials.describe(paths)?;
    let view = |it: &NamedCamera| {
        (
            (&it.name).into(),
            Valid(schema::View::showing(&it.camera, edited.offset())),
        )
    };
    let views: Vec<_> = edited
        .cameras()
        .iter()
        .skip(loaded.origin.model_cameras)
        .map(view)
        .collect();
    let background = edited
        .background()
        .map(|it| schema::Background::write(it, &|file, _| paths.to(file)));
    let file = schema::Scene {
        camera: Some(Valid(camera(loaded, edited))),
        views: (!views.is_empty()).then_some(schema::Named(views)),
        environment: Some(lights::environment(edited.environment(), &|file| {
            paths.to(file)
        })?),
        background: background.transpose()?,
        materials: (!materials.is_empty()).then_some(schema::Named(materials)),
        lamps: (!lights.own.is_empty()).then_some(lights.own),
        objects: Some(objects),
        fog,
        ..rendered_like(edited)
    };
    Ok(Described {
        file,
        object_of,
        path: path.to_owned(),
    })
}

fn camera(loaded: &Original, edited: &Scene) -> schema::Camera {
    let (camera, keys, offset) = (edited.camera(), &edited.camera_keys, edited.offset());
    let name = loaded.origin.camera_name.as_ref();
    if let Some(name) = name.filter(|_| camera == loaded.scene.camera() && keys.is_empty()) {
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
        keys: (!keys.is_empty()).then(|| keys.iter().map(key).collect()),
        ..camera_at(&camera, offset)
    }
}
