//! Readers of models, images and claro's own scene files, and the writer of those.
//!
//! A model's reader is one file or folder, with a line in the table below. Its `read` builds a [`Model`].

pub mod common;
mod description;
pub mod ies;
pub mod images;
pub mod ron;

pub(crate) use grids::GridFile;

pub use common::up::Up;
pub use description::spectrum::channel_responses;

use crate::scene::error::{Error, Result, bail, unknown};
use common::context::ReadContext;
use common::input::Input;
use common::model::{Choices, Model};
use std::path::Path;

type Reader = fn(Input, &Path, &Choices, &ReadContext) -> Result<Model>;

/// Declares each reader's module, and `READERS`.
macro_rules! readers {
    ($($module:ident: $($extension:literal),+;)*) => {
        $(mod $module;)*
        const READERS: &[(&str, Reader)] = &[$($(($extension, $module::read)),+),*];
    };
}

readers! {
    fbx: "fbx";
    gltf: "gltf", "glb", "vrm";
    grids: "vdb", "nvdb", "vol";
    mitsuba: "xml";
    obj: "obj";
    pbrt: "pbrt", "pbrt.gz";
    ply: "ply";
    stl: "stl";
    three_mf: "3mf";
    usd: "usd", "usda", "usdc", "usdz";
}

/// The extensions of the models that are read.
pub fn model_extensions() -> impl Iterator<Item = &'static str> {
    READERS.iter().map(|(extension, _)| *extension)
}

fn reader_for(path: &Path) -> Option<Reader> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let fits = |extension: &str| {
        name.strip_suffix(extension)
            .is_some_and(|stem| stem.ends_with('.'))
    };
    READERS.iter().find(|it| fits(it.0)).map(|it| it.1)
}

/// By its name.
pub fn is_model(path: &Path) -> bool {
    reader_for(path).is_some()
}

/// Reads a model. Its instances have unique names, and so have its materials.
pub fn read_model(path: &Path, choices: &Choices, context: &ReadContext) -> Result<Model> {
    let read = || {
        let input = context.open(path)?;
        let Some(read) = reader_for(path) else {
            let known = model_extensions().collect::<Vec<_>>().join(", .");
            bail!(
                "unknown kind of file; expected a model (.{known}) or, on the command line, a scene (.ron)"
            );
        };
        let mut model = read(input, path, choices, context)?;
        if let (Some(name), true) = (&choices.variant, model.variants.is_empty()) {
            return Err(unknown("variant", name, []));
        } else if let (Some(name), true) = (&choices.animation, model.animations.is_empty()) {
            return Err(unknown("animation", name, []));
        } else if let Some(name) = choices
            .defines
            .keys()
            .find(|it| !model.parameters.contains(*it))
        {
            return Err(unknown(
                "parameter",
                name,
                model.parameters.iter().map(String::as_str),
            ));
        }
        model.scene.make_names_unique("part");
        Ok(model)
    };
    read().map_err(|e: Error| e.in_file(path))
}
