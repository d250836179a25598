//! The light around a scene, and where it comes from.

use super::{Image, validate};
use glam::{Quat, Vec3};
use std::path::PathBuf;
use std::sync::Arc;

/// The light from infinitely far away. The default is darkness.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The radiance of a constant sky, or the factor on the map.
    pub color: Vec3,
    /// An equirectangular map of linear, finite, non-negative radiance. Its top row is up, its
    /// middle faces +X, and three quarters across it faces +Z.
    #[doc(hidden)]
    pub map: Option<Arc<Image>>,
    /// Degrees that the map is turned about +Y, anticlockwise from above.
    pub rotation: f32,
    /// Turns the map before that.
    pub tilt: Quat,
    /// What the map was made from, which is what a saved scene names.
    #[doc(hidden)]
    pub source: Option<EnvironmentSource>,
}

impl Environment {
    /// The same radiance from every direction.
    pub fn constant(color: Vec3) -> Self {
        Self {
            color,
            ..Self::default()
        }
    }

    /// From the map's directions to the scene's.
    #[doc(hidden)]
    pub fn orientation(&self) -> Quat {
        Quat::from_rotation_y(self.rotation.to_radians()) * self.tilt
    }

    /// With a tilt only where the pole moves.
    #[doc(hidden)]
    pub fn with_orientation(self, orientation: Quat) -> Self {
        let middle = orientation * Vec3::X;
        let (rotation, tilt) = match (orientation * Vec3::Y).abs_diff_eq(Vec3::Y, 1e-5) {
            true => ((-middle.z).atan2(middle.x).to_degrees(), Quat::IDENTITY),
            false => (0.0, orientation.normalize()),
        };
        Self {
            rotation,
            tilt,
            ..self
        }
    }
}

/// Where a scene's surrounding light comes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EnvironmentSource {
    None,
    /// Soft boxes in a grey room.
    Studio,
    Sky(Sky),
    /// The same radiance from every direction.
    Color(Vec3),
    /// An equirectangular image.
    File(PathBuf),
}

impl std::str::FromStr for EnvironmentSource {
    type Err = String;

    /// `none`, `studio`, `sky`, `sky:ELEVATION[,AZIMUTH[,TURBIDITY]]`, `white`, `R,G,B` or a path.
    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let numbers = |text: &str| {
            text.split(',')
                .map(|x| x.trim().parse().ok())
                .collect::<Option<Vec<f32>>>()
        };
        if let Some(settings) = text.strip_prefix("sky:") {
            let given = numbers(settings).filter(|given| given.len() <= 3);
            let given =
                given.ok_or("expected sky:ELEVATION[,AZIMUTH[,TURBIDITY]], such as sky:20,135")?;
            let usual = Sky::default();
            let or = |index: usize, usual| given.get(index).copied().unwrap_or(usual);
            let sky = Sky {
                elevation: given[0],
                azimuth: or(1, usual.azimuth),
                turbidity: or(2, usual.turbidity),
            };
            return sky.check().map(|()| Self::Sky(sky));
        }
        Ok(match (text, numbers(text).as_deref()) {
            ("none", _) => Self::None,
            ("studio", _) => Self::Studio,
            ("sky", _) => Self::Sky(Sky::default()),
            ("white", _) => Self::Color(Vec3::ONE),
            (_, Some(&[r, g, b]))
                if validate::is_in_range(&[r, g, b]) && r.min(g).min(b) >= 0.0 =>
            {
                Self::Color(Vec3::new(r, g, b))
            }
            (_, Some(_)) => return Err("a colour is R,G,B, each finite and at least 0".into()),
            (path, None) => Self::File(path.into()),
        })
    }
}

/// A clear day. Its brightness is scaled so that a white surface in the sun is about 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// The sun's degrees above the horizon, from 0 to 90.
    pub elevation: f32,
    /// The sun's degrees from +Z towards +X.
    pub azimuth: f32,
    /// From 1, pure air, to 10, thick haze.
    pub turbidity: f32,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            elevation: 40.0,
            azimuth: -30.0,
            turbidity: 3.0,
        }
    }
}

impl Sky {
    pub(crate) fn check(&self) -> std::result::Result<(), String> {
        let fits = (0.0..=90.0).contains(&self.elevation) && (1.0..=10.0).contains(&self.turbidity);
        let expected =
            "a sky needs an elevation from 0 to 90, a finite azimuth and a turbidity from 1 to 10";
        (fits && self.azimuth.is_finite())
            .then_some(())
            .ok_or(expected.into())
    }
}
