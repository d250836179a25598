//! Daylight: Hošek and Wilkie's sky, a sun dimmed by the air before it, and ground lit by both.

use crate::formats::common::daylight::{SkyModel, angle_between, sunlight};
use crate::formats::common::equirectangular::{direction, paint, ramp, texels};
use crate::scene::error::{Error, Result};
use crate::scene::{Image, Sky};
use glam::Vec3;
use rayon::prelude::*;
use std::f32::consts::PI;

const HEIGHT: u32 = 512;
const GROUND_ALBEDO: f32 = 0.25;
/// Radians. Half as wide again as the real sun, so that it covers a few texels.
const SUN_RADIUS: f32 = 0.007;

impl Sky {
    pub(super) fn bake(&self) -> Result<Image> {
        self.check().map_err(Error::new)?;
        let model = SkyModel::new(self.elevation, self.turbidity, Vec3::splat(GROUND_ALBEDO))?;
        let sun = direction(self.elevation, self.azimuth);
        let sample = |(d, solid_angle): (Vec3, f32)| {
            let from_sun = angle_between(d, sun);
            let sky = if d.y > -0.1 {
                model.radiance(d.y.max(0.01).acos(), from_sun)
            } else {
                Vec3::ZERO
            };
            (
                d.y,
                solid_angle,
                sky,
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
        let sunlight = sunlight(self.elevation, self.turbidity);
        let ground = GROUND_ALBEDO / PI * (skylight + sunlight * sun.y);
        let scale = PI / (skylight + sunlight * (0.5 + 0.5 * sun.y)).y;
        let radiance = |(y, _, sky, cover): (f32, f32, Vec3, f32)| {
            scale * (ground.lerp(sky, ramp(-0.06, 0.0, y)) + sunlight * cover / disc)
        };
        Ok(paint(HEIGHT, samples.into_par_iter().map(radiance)))
    }
}
