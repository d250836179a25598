//! What a model file holds, whatever its format.

use super::context::ReadContext;
use super::error::{Result, bail, unknown};
use super::locate::extension;
use super::{check, gltf, obj, ply, stl};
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
    pub rig: Option<Arc<gltf::Rig>>,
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

/// Reads a model. Its instances have unique names, and so have its materials.
pub fn read(path: &Path, choices: &Choices, context: &ReadContext) -> Result<Model> {
    let read = || {
        let input = context.open(path)?;
        let mut model = match extension(path).as_str() {
            "gltf" | "glb" | "vrm" => gltf::read(input, path, choices, context)?,
            "obj" => obj::read(input, path, context)?,
            "ply" => ply::read(input, path, context)?,
            "stl" => stl::read(input, path, context)?,
            _ => bail!(
                "unknown kind of file; expected a model (.gltf, .glb, .obj, .ply, .stl) or, on the command line, a scene (.ron)"
            ),
        };
        if let (Some(name), true) = (&choices.variant, model.variants.is_empty()) {
            return Err(unknown("variant", name, []));
        } else if let (Some(name), true) = (&choices.animation, model.animations.is_empty()) {
            return Err(unknown("animation", name, []));
        }
        make_unique(model.instances.iter_mut().map(|i| &mut i.name), "part");
        make_unique(model.materials.iter_mut().map(|m| &mut m.name), "material");
        model.materials.iter_mut().try_for_each(check::material)?;
        Ok(model)
    };
    read().map_err(|e: super::Error| e.in_file(path))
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
