//! Reading a scene again, so that only what changed in its files is new.

use super::{LoadOptions, Loaded, load};
use crate::scene::{Image, Result, Scene, Shape};
use std::collections::HashMap;
use std::sync::Arc;

/// Reads a scene again, from its file or from one that it was saved to. Meshes and images that did not change keep their allocation, so that
/// a renderer can tell at once.
pub fn reload(
    before: &Loaded,
    path: Option<&std::path::Path>,
    options: &LoadOptions,
) -> Result<Loaded> {
    let mut loaded = load(path, options)?;
    loaded.cache().inherit_images(before.cache());
    share_allocations(&before.scene, &mut loaded.scene).map(|()| loaded)
}

pub(super) fn share_allocations(old: &Scene, new: &mut Scene) -> Result<()> {
    let old_meshes = old
        .instances()
        .iter()
        .filter_map(|it| Some((&it.name, old.mesh_of(it)?)));
    let (old_meshes, mut candidates): (HashMap<_, _>, _) = (old_meshes.collect(), HashMap::new());
    for instance in new.instances().iter() {
        if let (Shape::Mesh(id), Some(&mesh)) = (instance.shape, old_meshes.get(&instance.name)) {
            candidates.entry(id).or_insert(mesh);
        }
    }
    for (id, mesh) in candidates {
        if !std::ptr::eq(&**mesh, &new[id]) && **mesh == new[id] {
            new.set_shared(id, mesh.clone())?;
        }
    }

    // Each allocation is compared once.
    let mut known = HashMap::new();
    let mut reuse = |image: &mut Arc<Image>| {
        let old_images = old.textures().iter().map(|it| &it.image);
        let mut old_images = old_images.chain(&old.environment().map);
        if old_images.clone().any(|it| Arc::ptr_eq(it, image)) {
            return;
        }
        let find = || old_images.find(|it| *it == image).unwrap_or(image).clone();
        *image = known.entry(Arc::as_ptr(image)).or_insert_with(find).clone();
    };
    for id in new.textures().ids().to_vec() {
        new.edit(id, |texture| reuse(&mut texture.image))?;
    }
    let mut environment = new.environment().clone();
    environment.map.iter_mut().for_each(reuse);
    new.set_environment(environment)
}
