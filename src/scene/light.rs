//! Lights without a size. A surface with an emissive material is an area light.

use glam::Vec3;

/// A light without a size. No ray can hit it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    pub name: String,
    pub kind: LightKind,
    /// Candela for a point or a spot; lux for a directional light.
    pub intensity: Vec3,
    pub falloff: Falloff,
}

/// How a spot dims from its inner cone to its outer one.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Falloff {
    /// In the cosine, as in glTF.
    #[default]
    Quadratic,
    /// In the cosine, as in pbrt-v3.
    Quartic,
    /// In the cosine, as in pbrt-v4.
    Smoothstep,
    /// In the angle, as in Mitsuba.
    Linear,
}

/// Directions are those in which the light travels, and need not have unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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

impl Light {
    /// One without a name.
    pub fn new(kind: LightKind, intensity: Vec3) -> Self {
        Self {
            name: String::new(),
            kind,
            intensity,
            falloff: Falloff::default(),
        }
    }
}
