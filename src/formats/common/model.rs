//! What a model file holds, whatever its format.

use crate::scene::{
    Environment, InlineMaterial, Instance, MaterialId, MeshHandles, Result, Rig, Scene, SharedMesh,
};
use glam::{Affine3A, DVec3};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub struct Model {
    /// With hidden instances too, since an animation may show them.
    pub scene: Scene,
    /// The light around it, if it has its own.
    pub environment: Option<Environment>,
    pub variants: Vec<String>,
    pub animations: Vec<String>,
    /// The names that [`Choices::defines`] may have.
    pub parameters: BTreeSet<String>,
    /// Where the model is animated: what poses its instances, lights and cameras, in their order.
    pub rig: Option<Arc<dyn Rig>>,
}

impl Model {
    /// A model of meshes, each with a name, the index of its material and a transform. `offset` is the scene's.
    pub fn of_parts(
        parts: impl IntoIterator<Item = (String, SharedMesh, usize, Affine3A)>,
        materials: &[InlineMaterial],
        offset: DVec3,
    ) -> Result<Self> {
        let (mut scene, mut meshes) = (Scene::new(), MeshHandles::default());
        scene.offset = offset;
        let materials = materials.iter().map(|it| scene.add_inline(it));
        let materials: Vec<MaterialId> = materials.collect::<Result<_>>()?;
        for (name, mesh, material, transform) in parts {
            let (shape, material) = (meshes.shape(&mut scene, &mesh), materials[material]);
            scene.add(Instance {
                name,
                shape,
                material,
                transform,
                motion: None,
            })?;
        }
        Ok(Self {
            scene,
            ..Self::default()
        })
    }
}

/// The name of a part that has none of its own.
pub fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The choices that a file offers. Variants and animations go by name or number.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Choices {
    pub variant: Option<String>,
    pub animation: Option<String>,
    /// How often subdivision surfaces are subdivided.
    pub subdivision: u32,
    /// The values of a Mitsuba scene's `$name`s.
    pub defines: BTreeMap<String, String>,
}
