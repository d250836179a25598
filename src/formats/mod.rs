//! Readers of models, images and claro's own scene files, and the writer of those.
//!
//! A model's reader is one file or folder, with a line in the table below. Its `read` builds a [`Model`].

pub mod common;
pub mod images;
pub mod ron;

pub use common::up::Up;

use crate::scene::error::{Error, Result, bail, unknown};
use common::context::ReadContext;
use common::input::Input;
use common::locate::extension;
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
    obj: "obj";
    ply: "ply";
    stl: "stl";
    three_mf: "3mf";
    usd: "usd", "usda", "usdc", "usdz";
}

/// The extensions of the models that are read.
pub fn model_extensions() -> impl Iterator<Item = &'static str> {
    READERS.iter().map(|(extension, _)| *extension)
}

/// Reads a model. Its instances have unique names, and so have its materials.
pub fn read_model(path: &Path, choices: &Choices, context: &ReadContext) -> Result<Model> {
    let read = || {
        let input = context.open(path)?;
        let Some((_, read)) = READERS.iter().find(|(it, _)| *it == extension(path)) else {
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
        }
        model.scene.make_names_unique("part");
        Ok(model)
    };
    read().map_err(|e: Error| e.in_file(path))
}
