//! Light that comes from no surface: the environment, and lights without a size.

use super::Image;
use glam::Vec3;
use std::sync::Arc;

/// The light from infinitely far away. The default is darkness.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    /// The radiance of a constant sky, or the factor on the map.
    pub color: Vec3,
    /// An equirectangular map of linear, finite, non-negative radiance. Its top row is up, its
    /// middle faces +X, and three quarters across it faces +Z.
    pub map: Option<Arc<Image>>,
    /// Degrees that the map is turned about +Y, anticlockwise from above.
    pub rotation: f32,
}

/// A light without a size. No ray can hit it.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    pub name: String,
    pub kind: LightKind,
    /// Candela for a point or a spot; lux for a directional light.
    pub intensity: Vec3,
}

/// Directions are those in which the light travels, and need not have unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Point {
        position: Vec3,
    },
    /// Full inside `inner` degrees of its axis, and dark outside `outer`.
    Spot {
        position: Vec3,
        direction: Vec3,
        inner: f32,
        outer: f32,
    },
    Directional {
        direction: Vec3,
    },
}
