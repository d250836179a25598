//! The light of a clear sky and of the sun, in units of 683 lux. Elevations are in degrees.

use crate::scene::error::{Result, fault};
use glam::Vec3;
use hw_skymodel::rgb::{Channel, SkyParams, SkyState};

/// Sunlight above the air: 128,000 lux.
const SUNLIGHT: f32 = 187.0;

/// Hošek and Wilkie's (2012).
pub struct SkyModel(SkyState);

impl SkyModel {
    pub fn new(elevation: f32, turbidity: f32, ground_albedo: Vec3) -> Result<Self> {
        let settings = SkyParams {
            elevation: elevation.to_radians(),
            turbidity,
            albedo: ground_albedo.into(),
        };
        SkyState::new(&settings)
            .map(Self)
            .map_err(|e| fault!("the sky cannot be made: {e}"))
    }

    /// The angles are in radians.
    pub fn radiance(&self, from_zenith: f32, from_sun: f32) -> Vec3 {
        let channel = |channel| self.0.radiance(from_zenith, from_sun, channel).max(0.0);
        [Channel::R, Channel::G, Channel::B].map(channel).into()
    }
}

/// Between unit vectors. It keeps its digits where they are close.
pub fn angle_between(a: Vec3, b: Vec3) -> f32 {
    2.0 * (0.5 * a.distance(b)).min(1.0).asin()
}

/// How many times more air the sun shines through than from the zenith (Kasten 1966).
pub fn air_mass(elevation: f32) -> f32 {
    1.0 / (elevation.to_radians().sin() + 0.15 * (elevation + 3.885).powf(-1.253))
}

/// What is left of sunlight after molecules and haze have scattered it (Preetham et al. 1999).
pub fn sunlight(elevation: f32, turbidity: f32) -> Vec3 {
    let haze = 0.04608 * turbidity - 0.04586;
    let micrometres = Vec3::new(0.61, 0.55, 0.465);
    SUNLIGHT
        * (-air_mass(elevation)
            * (0.008735 * micrometres.powf(-4.08) + haze * micrometres.powf(-1.3)))
        .exp()
}
