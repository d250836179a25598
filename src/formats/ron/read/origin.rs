//! Where each thing in a scene came from, so that edits can be saved in terms of the same files.

use super::ReadCache;
use crate::formats::common::model::Choices;
use crate::formats::ron::schema;
use crate::scene::placement::is_hidden;
use crate::scene::{InlineMaterial, MaterialId, Motion, Scene};
use glam::DAffine3;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Origin {
    pub path: Option<PathBuf>,
    pub file: Option<schema::Scene>,
    pub models: Vec<ModelOrigin>,
    pub placements: Vec<Placement>,
    /// One for each of the scene's instances.
    pub instances: Vec<InstanceOrigin>,
    pub cache: Arc<ReadCache>,
    pub camera_name: Option<String>,
    /// The scene's first cameras are its models'. The rest are its file's views.
    pub model_cameras: usize,
}

/// A model, less its geometry.
pub struct ModelOrigin {
    pub path: PathBuf,
    pub choices: Choices,
    pub materials: Vec<InlineMaterial>,
    /// Each part's name, and the position of its material.
    pub parts: Vec<(String, usize)>,
    pub variants: Vec<String>,
    pub animations: Vec<String>,
    pub has_cameras: bool,
}

/// What an object takes from the groups around it.
#[derive(Clone, Default)]
pub struct Inherited {
    /// To the file's coordinates.
    pub transform: DAffine3,
    pub motion: Option<Motion>,
    pub material: Option<MaterialId>,
    pub name: Option<Arc<str>>,
    pub smooth_angle: Option<f32>,
    pub hidden: bool,
    pub locked: bool,
    /// The object at the file's top level that it belongs to.
    pub top: Option<usize>,
}

/// One shape or model, once groups and repeats are undone.
pub struct Placement {
    pub shape: Arc<schema::Shape>,
    pub inherited: Inherited,
    pub model: Option<usize>,
    pub lights: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct InstanceOrigin {
    pub placement: usize,
    pub part: usize,
    /// How the scene file moved a model's part, within the upright model.
    pub moved: DAffine3,
}

impl Origin {
    pub fn keep_shown(&mut self, scene: &Scene) {
        let mut instances = scene.instances().iter();
        self.instances
            .retain(|_| instances.next().is_some_and(|i| !is_hidden(scene, i)));
    }
}
