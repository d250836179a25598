//! Lamps. A surface with an emissive material is a light too.

use super::Profile;
use glam::{Vec2, Vec3};
use std::f32::consts::PI;
use std::sync::Arc;

/// A lamp.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    pub name: String,
    pub kind: LightKind,
    /// Candela for a point or a spot; lux for a directional light; nits for one with an area; and a factor on a profile.
    pub intensity: Vec3,
    pub falloff: Falloff,
    /// The degrees of the cone that an area's light keeps within. Its flux stays the same.
    pub spread: f32,
    /// The degrees that a directional light spans; the sun's are 0.53.
    pub angle: f32,
    /// Whether the camera sees one that has a size. An area that it does not see casts no shadow.
    pub visible: bool,
    /// A photometric light's. Without one it is a point.
    pub profile: Option<Arc<Profile>>,
    /// Its light group. The default is its name.
    pub group: Option<String>,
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
    /// A point with a profile, whose axis is `direction` and whose first plane lies towards `across`.
    Photometric {
        position: Vec3,
        direction: Vec3,
        across: Vec3,
    },
    /// About its position, with its width towards `across`.
    Rectangle {
        position: Vec3,
        direction: Vec3,
        across: Vec3,
        size: Vec2,
    },
    Disc {
        position: Vec3,
        direction: Vec3,
        radius: f32,
    },
    Sphere {
        position: Vec3,
        radius: f32,
    },
}

#[doc(hidden)]
impl LightKind {
    /// Its position, its direction and its way across, as far as it has them.
    pub fn vectors_mut(&mut self) -> [Option<&mut Vec3>; 3] {
        match self {
            Self::Point { position } | Self::Sphere { position, .. } => {
                [Some(position), None, None]
            }
            Self::Directional { direction } => [None, Some(direction), None],
            Self::Spot {
                position,
                direction,
                ..
            }
            | Self::Disc {
                position,
                direction,
                ..
            } => [Some(position), Some(direction), None],
            Self::Photometric {
                position,
                direction,
                across,
            }
            | Self::Rectangle {
                position,
                direction,
                across,
                ..
            } => [position, direction, across].map(Some),
        }
    }

    pub fn position(mut self) -> Option<Vec3> {
        self.vectors_mut()[0].as_deref().copied()
    }

    /// Its direction and its way across, as unit vectors at right angles.
    pub fn axes(mut self) -> [Vec3; 2] {
        let [_, direction, across] = self.vectors_mut().map(|it| it.as_deref().copied());
        let ahead = direction.unwrap_or_default().normalize_or(Vec3::NEG_Y);
        let aside = |it: Vec3| it.normalize_or_zero().reject_from_normalized(ahead);
        let choices = [across.unwrap_or_default(), Vec3::X, Vec3::Z].map(aside);
        let across = choices.into_iter().find(|it| it.length() > 1e-3);
        [ahead, across.unwrap_or(Vec3::Y).normalize()]
    }

    pub fn area(self) -> f32 {
        match self {
            Self::Rectangle { size, .. } => size.element_product(),
            Self::Disc { radius, .. } => PI * radius * radius,
            Self::Sphere { radius, .. } => 4.0 * PI * radius * radius,
            _ => 0.0,
        }
    }
}

impl Light {
    /// One without a name.
    pub fn new(kind: LightKind, intensity: Vec3) -> Self {
        Self {
            name: String::new(),
            kind,
            intensity,
            falloff: Falloff::default(),
            spread: 180.0,
            angle: 0.0,
            visible: true,
            profile: None,
            group: None,
        }
    }

    /// The lumens that it gives at an intensity of 1. A directional light has no such number.
    pub fn lumens_per_intensity(&self) -> Option<f32> {
        const STEPS: u32 = 1024;
        Some(match (self.kind, &self.profile) {
            (LightKind::Directional { .. }, _) => return None,
            (LightKind::Photometric { .. }, Some(profile)) => profile.lumens(),
            (LightKind::Point { .. } | LightKind::Photometric { .. }, _) => 4.0 * PI,
            (LightKind::Spot { inner, outer, .. }, _) => {
                let depth = |degrees: f32| 2.0 * (0.5 * degrees.to_radians()).sin().powi(2);
                let (full, edge) = (depth(inner.min(outer)), depth(outer));
                let share = |step: u32| {
                    let t = (step as f32 + 0.5) / STEPS as f32;
                    let angle = 2.0
                        * (0.5 * (edge - t * (edge - full)))
                            .sqrt()
                            .asin()
                            .to_degrees();
                    match self.falloff {
                        Falloff::Quadratic => t * t,
                        Falloff::Quartic => t.powi(4),
                        Falloff::Smoothstep => t * t * (3.0 - 2.0 * t),
                        Falloff::Linear => (outer - angle) / (outer - inner).max(1e-6),
                    }
                };
                2.0 * PI
                    * (full + (edge - full) * (0..STEPS).map(share).sum::<f32>() / STEPS as f32)
            }
            (kind, _) => PI * kind.area(),
        })
    }
}
