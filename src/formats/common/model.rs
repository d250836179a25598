//! What a model file holds, whatever its format.

use crate::scene::{Camera, Instance, Light, Material, Mesh, Shape};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub struct Model {
    /// Hidden ones too, since an animation may show them.
    pub instances: Vec<Instance>,
    pub materials: Vec<Material>,
    pub lights: Vec<Light>,
    pub cameras: Vec<(String, Camera)>,
    pub variants: Vec<String>,
    pub animations: Vec<String>,
    /// Where the model is animated: what poses its instances, lights and cameras, in their order.
    pub rig: Option<Arc<crate::formats::gltf::Rig>>,
}

impl Model {
    /// A model of meshes that stay where they are, each with a name and the index of its material.
    pub fn of_parts(
        parts: impl IntoIterator<Item = (String, Mesh, usize)>,
        materials: Vec<Material>,
    ) -> Self {
        let instance = |(name, mesh, material)| Instance {
            name,
            shape: Shape::Mesh(Arc::new(mesh)),
            material,
            transform: glam::Affine3A::IDENTITY,
        };
        Self {
            instances: parts.into_iter().map(instance).collect(),
            materials,
            ..Self::default()
        }
    }
}

/// The name of a part that has none of its own.
pub fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The choices that a glTF file offers, each by name or number.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Choices {
    pub variant: Option<String>,
    pub animation: Option<String>,
}

/// Numbers the later bearers of a name, so that a scene file can tell them apart.
pub fn make_unique<'a>(names: impl Iterator<Item = &'a mut String>, unnamed: &str) {
    let mut taken = HashSet::new();
    let mut last_number = HashMap::new();
    for name in names {
        if name.is_empty() {
            unnamed.clone_into(name);
        }
        if !taken.insert(name.clone()) {
            let stem = name.clone();
            let number = last_number.entry(stem.clone()).or_insert(1);
            while !taken.insert(name.clone()) {
                *number += 1;
                *name = format!("{stem} #{number}");
            }
        }
    }
}
