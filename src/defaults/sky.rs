//! Daylight: Hošek and Wilkie's sky, a sun dimmed by the air before it, and ground lit by both.

use super::equirectangular::{direction, paint, ramp, texels};
use crate::scene::error::{Error, Result, fault};
use crate::scene::{Image, Sky};
use glam::Vec3;
use hw_skymodel::rgb::{Channel, SkyParams, SkyState};
use rayon::prelude::*;
use std::f32::consts::PI;

const HEIGHT: u32 = 512;
const GROUND_ALBEDO: f32 = 0.25;
/// Radians. Half as wide again as the real sun, so that it covers a few texels.
const SUN_RADIUS: f32 = 0.007;
/// Sunlight above the air, 128,000 lux, in the sky model's unit of 683 lux.
const SUNLIGHT: f32 = 187.0;

impl Sky {
    /// What is left of sunlight after molecules and haze have scattered it (Preetham et al. 1999).
    fn sunlight(&self) -> Vec3 {
        let air = 1.0
            / (self.elevation.to_radians().sin() + 0.15 * (self.elevation + 3.885).powf(-1.253));
        let haze = 0.04608 * self.turbidity - 0.04586;
        let micrometres = Vec3::new(0.61, 0.55, 0.465);
        SUNLIGHT
            * (-air * (0.008735 * micrometres.powf(-4.08) + haze * micrometres.powf(-1.3))).exp()
    }

    pub(super) fn bake(&self) -> Result<Image> {
        self.check().map_err(Error::new)?;
        let settings = SkyParams {
            elevation: self.elevation.to_radians(),
            turbidity: self.turbidity,
            albedo: [GROUND_ALBEDO; 3],
        };
        let model = SkyState::new(&settings).map_err(|e| fault!("the sky cannot be made: {e}"))?;
        let sun = direction(self.elevation, self.azimuth);
        let sample = |(d, solid_angle): (Vec3, f32)| {
            let (from_zenith, from_sun) = (
                d.y.max(0.01).acos(),
                2.0 * (0.5 * d.distance(sun)).min(1.0).asin(),
            );
            let channel = |channel| model.radiance(from_zenith, from_sun, channel).max(0.0);
            let sky = if d.y > -0.1 {
                [Channel::R, Channel::G, Channel::B].map(channel)
            } else {
                [0.0; 3]
            };
            (
                d.y,
                solid_angle,
                Vec3::from(sky),
                1.0 - ramp(0.5, 1.5, from_sun / SUN_RADIUS),
            )
        };
        let samples: Vec<_> = texels(HEIGHT).map(sample).collect();
        // Summed in order, so that every run bakes the same map.
        let (mut skylight, mut disc) = (Vec3::ZERO, 0.0);
        for &(y, solid_angle, sky, cover) in &samples {
            skylight += sky * y.max(0.0) * solid_angle;
            disc += cover * solid_angle;
        }
        let sunlight = self.sunlight();
        let ground = GROUND_ALBEDO / PI * (skylight + sunlight * sun.y);
        let scale = PI / (skylight + sunlight * (0.5 + 0.5 * sun.y)).y;
        let radiance = |(y, _, sky, cover): (f32, f32, Vec3, f32)| {
            scale * (ground.lerp(sky, ramp(-0.06, 0.0, y)) + sunlight * cover / disc)
        };
        Ok(paint(HEIGHT, samples.into_par_iter().map(radiance)))
    }
}
