//! The scene that a Python `Scene` and its handles share.

use crate::errors::{locked, scene_error};
use claro::{Camera, Scene};
use pyo3::PyResult;
use std::sync::{Arc, Mutex};

/// No Python code runs while it is locked, so a thread that holds the GIL may wait for it.
#[derive(Clone)]
pub struct Owner(Arc<Mutex<State>>);

#[derive(Clone)]
struct State {
    /// A render keeps the version that it began with, and the next edit makes a new one.
    scene: Arc<Scene>,
    /// Apart from the scene, so that a new view needs no new version.
    camera: Camera,
}

impl PartialEq for Owner {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Owner {
    pub fn new(scene: Scene) -> Self {
        let (camera, scene) = (scene.camera(), scene.into());
        Self(Arc::new(Mutex::new(State { scene, camera })))
    }

    pub fn copy(&self) -> Self {
        Self(Arc::new(Mutex::new(locked(&self.0).clone())))
    }

    pub fn scene(&self) -> Arc<Scene> {
        locked(&self.0).scene.clone()
    }

    pub fn edit<T>(
        &self,
        change: impl FnOnce(&mut Scene) -> claro::scene::Result<T>,
    ) -> PyResult<T> {
        change(Arc::make_mut(&mut locked(&self.0).scene)).map_err(scene_error)
    }

    pub fn camera(&self) -> Camera {
        locked(&self.0).camera
    }

    pub fn set_camera(&self, camera: Camera) -> PyResult<()> {
        // The program is compiled for the scene's own camera.
        if camera.features() != self.scene().camera().features() {
            self.edit(|it| it.set_camera(camera))?;
        }
        locked(&self.0).camera = camera;
        Ok(())
    }
}
