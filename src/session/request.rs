//! What a session is asked for.

use crate::post::Look;
use crate::render::Settings;
use crate::scene::{Camera, Scene};
use std::sync::Arc;

/// All that decides a picture.
#[derive(Clone)]
pub struct Request {
    /// Requests that hold the same allocation upload it once.
    pub scene: Arc<Scene>,
    /// The camera as the shutter opens and as it closes. The scene's own is not used.
    pub shutter: [Camera; 2],
    pub settings: Settings,
    pub look: Look,
}

impl Request {
    /// A still picture through the scene's own camera.
    pub fn new(scene: impl Into<Arc<Scene>>, settings: Settings) -> Self {
        let scene = scene.into();
        Self {
            shutter: [scene.camera(); 2],
            scene,
            settings,
            look: Look::default(),
        }
    }

    /// Whether both need the same memory and programs.
    pub fn same_resources(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene) && self.settings == other.settings
    }

    /// Whether one's samples serve for the other.
    pub fn same_samples(&self, other: &Self) -> bool {
        self.same_resources(other) && self.shutter == other.shutter
    }

    pub fn same_picture(&self, other: &Self) -> bool {
        self.same_samples(other) && self.look == other.look
    }
}
