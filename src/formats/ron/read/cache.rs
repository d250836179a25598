//! What was read or made for a scene, so that a changed version of it is put together without that work.

use crate::formats::common::model::{Choices, Model};
use crate::formats::ron::ImageSource;
use crate::geometry::{Tangents, smoothed};
use crate::scene::{Image, Result, Scene, SharedMesh};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct ReadCache {
    models: Mutex<HashMap<(PathBuf, Choices), Arc<Model>>>,
    images: Mutex<Vec<(ImageSource, Arc<Image>)>>,
    /// Each mesh at the angle that was last asked of it.
    smoothed: Mutex<HashMap<SharedMesh, (f32, SharedMesh)>>,
    tangents: Mutex<Tangents>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl ReadCache {
    pub fn model(
        &self,
        path: &Path,
        choices: &Choices,
        read: impl FnOnce() -> Result<Model>,
    ) -> Result<Arc<Model>> {
        // Its own name and folder count, even where it is a link: it finds its textures by them.
        let folder = real(&crate::formats::common::locate::folder(path).join("."));
        let key = (
            folder.join(path.file_name().unwrap_or_default()),
            choices.clone(),
        );
        if let Some(model) = lock(&self.models).get(&key) {
            return Ok(model.clone());
        }
        let model = Arc::new(read()?);
        Ok(lock(&self.models).entry(key).or_insert(model).clone())
    }

    pub fn image(
        &self,
        source: &ImageSource,
        read: impl FnOnce() -> Result<Arc<Image>>,
    ) -> Result<Arc<Image>> {
        if let Some((_, image)) = lock(&self.images).iter().find(|it| it.0 == *source) {
            return Ok(image.clone());
        }
        read().inspect(|image| lock(&self.images).push((source.clone(), image.clone())))
    }

    /// Where an image of a scene file came from.
    pub fn source_of(&self, image: &Arc<Image>) -> Option<ImageSource> {
        let images = lock(&self.images);
        let same = images.iter().find(|it| Arc::ptr_eq(&it.1, image));
        Some(
            same.or_else(|| images.iter().find(|it| it.1 == *image))?
                .0
                .clone(),
        )
    }

    pub fn image_files(&self) -> Vec<PathBuf> {
        lock(&self.images)
            .iter()
            .filter_map(|it| it.0.file.clone())
            .collect()
    }

    /// Learns the images of an earlier reading that this one has not read itself.
    pub fn inherit_images(&self, earlier: &Self) {
        let (mut images, earlier) = (lock(&self.images), lock(&earlier.images));
        let new: Vec<_> = earlier
            .iter()
            .filter(|old| images.iter().all(|it| it.0 != old.0))
            .cloned()
            .collect();
        images.extend(new);
    }

    pub fn smoothed(&self, mesh: &SharedMesh, degrees: Option<f32>) -> SharedMesh {
        let Some(degrees) = degrees.filter(|_| !mesh.triangles.is_empty()) else {
            return mesh.clone();
        };
        let known = lock(&self.smoothed)
            .get(mesh)
            .filter(|it| it.0 == degrees)
            .cloned();
        let made = known.unwrap_or_else(|| (degrees, SharedMesh::derived(smoothed(mesh, degrees))));
        lock(&self.smoothed).insert(mesh.clone(), made.clone());
        made.1
    }

    pub fn with_tangents<'a>(&self, scene: &'a Scene) -> Result<Cow<'a, Scene>> {
        let mut tangents = std::mem::take(&mut *lock(&self.tangents));
        let supplied = tangents.supply(scene);
        *lock(&self.tangents) = tangents;
        supplied
    }

    /// Frees all that only another version would need.
    pub fn forget_geometry(&self) {
        lock(&self.models).clear();
        lock(&self.smoothed).clear();
        *lock(&self.tangents) = Tangents::default();
    }
}
