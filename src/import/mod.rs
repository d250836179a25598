//! RON, glTF, OBJ, PLY, STL and image files become a [`Scene`].
//!
//! A format's reader makes a `Model`. `assemble` places models and a scene file's own shapes, and
//! `load` then settles what no file decided: the view, the light and the exposure.

mod animation;
mod assemble;
mod bump;
mod census;
mod check;
mod context;
mod error;
mod geometry;
mod gltf;
mod input;
mod lighting;
mod limits;
mod load;
mod locate;
mod model;
mod obj;
mod options;
mod picture;
mod ply;
mod save;
mod scene_file;
mod stl;
mod view;
mod words;

pub use animation::Animation;
pub use error::{Error, Result};
pub use lighting::{ENVIRONMENT_EXTENSIONS, EnvironmentSource, Sky, environment, is_environment};
pub use load::{load, reload};
pub use options::{LoadOptions, Up};
pub use picture::exr_to_rec_709;
pub use save::to_ron;

use crate::scene::{Camera, Scene};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The extensions of the files that [`load`] reads.
pub const MODEL_EXTENSIONS: &[&str] = &["ron", "gltf", "glb", "vrm", "obj", "ply", "stl"];

/// A scene, and what else was learnt from its files.
#[derive(Clone)]
pub struct Loaded {
    pub scene: Scene,
    /// What was skipped or replaced. Each names its file.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub animation: Option<Animation>,
    /// The cameras of the scene's models, by name.
    pub cameras: Vec<(String, Camera)>,
    /// The names of the material variants of the scene's models.
    pub variants: Vec<String>,
    /// The names of the animations of the scene's models.
    pub animations: Vec<String>,
    origin: Arc<assemble::Origin>,
}

impl Loaded {
    /// The file that was opened; `None` for the built-in scene.
    pub fn path(&self) -> Option<&Path> {
        self.origin.path.as_deref()
    }
}

/// Property tests that try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
