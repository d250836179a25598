//! Reading a scene again, so that only what changed in its files is new.

use super::{LoadOptions, Loaded, load};
use crate::formats::ron;
use crate::scene::{Image, Result, Scene, Shape};
use std::collections::HashMap;
use std::sync::Arc;

/// Reads the same file again. Meshes and images that did not change keep their allocation, so that
/// a renderer can tell at once.
pub fn reload(before: &Loaded, options: &LoadOptions) -> Result<Loaded> {
    let mut loaded = load(before.path(), options)?;
    let (old, new) = (&mut before.scene.clone(), &mut loaded.scene);
    let meshes = old
        .instances
        .iter()
        .filter_map(|i| Some((&i.name, i.shape.mesh()?)));
    let meshes: HashMap<_, _> = meshes.collect();
    let mut twins = HashMap::new();
    for instance in &mut new.instances {
        if let Shape::Mesh(mesh) = &mut instance.shape {
            *mesh = twin(&mut twins, mesh, meshes.get(&instance.name).copied());
        }
    }
    let old: Vec<_> = images(old).map(|image| image.clone()).collect();
    let mut twins = HashMap::new();
    images(new).for_each(|image| *image = twin(&mut twins, image, &old));
    Ok(loaded)
}

/// The candidate that equals `new`, or else `new`. Each allocation is compared once.
fn twin<'a, T: PartialEq + 'a>(
    known: &mut HashMap<*const T, Arc<T>>,
    new: &Arc<T>,
    candidates: impl IntoIterator<Item = &'a Arc<T>>,
) -> Arc<T> {
    let find = || {
        candidates
            .into_iter()
            .find(|&old| old == new)
            .unwrap_or(new)
            .clone()
    };
    known.entry(Arc::as_ptr(new)).or_insert_with(find).clone()
}

fn images(scene: &mut Scene) -> impl Iterator<Item = &mut Arc<Image>> {
    let textures = scene.materials.iter_mut().flat_map(ron::textures);
    textures
        .map(|texture| &mut texture.image)
        .chain(&mut scene.environment.map)
}
