//! What the camera sees behind a scene, where that is not what lights it.

use super::Image;
use glam::Vec3;
use std::path::PathBuf;
use std::sync::Arc;

/// It shows through smooth glass, and lights nothing. Colours are radiance.
#[derive(Clone, Debug, PartialEq)]
pub enum Background {
    Color(Vec3),
    /// From the picture's top edge to its bottom one.
    Gradient {
        top: Vec3,
        bottom: Vec3,
    },
    /// It covers the picture, and keeps its shape.
    Picture {
        image: Arc<Image>,
        file: PathBuf,
        strength: f32,
    },
    /// The environment, blurred over about these degrees.
    Blurred(f32),
}
