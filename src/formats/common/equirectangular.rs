//! Baking an environment to an equirectangular map.

use crate::scene::{Image, Texels};
use glam::Vec3;
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

/// The direction at degrees above the horizon, and degrees from +Z towards +X.
pub fn direction(elevation: f32, azimuth: f32) -> Vec3 {
    let (up, along) = elevation.to_radians().sin_cos();
    let (x, z) = azimuth.to_radians().sin_cos();
    Vec3::new(along * x, up, along * z)
}

/// The texels of a map twice as wide as high: the direction of each, and its solid angle.
pub fn texels(height: u32) -> impl IndexedParallelIterator<Item = (Vec3, f32)> + Clone {
    let width = 2 * height;
    (0..width * height)
        .into_par_iter()
        .with_min_len(4096)
        .map(move |index| {
            let across = ((index % width) as f32 + 0.5) / width as f32;
            let (radius, y) = (PI * ((index / width) as f32 + 0.5) / height as f32).sin_cos();
            let (z, x) = (TAU * (across - 0.5)).sin_cos();
            (
                Vec3::new(radius * x, y, radius * z),
                radius * (PI / height as f32).powi(2),
            )
        })
}

pub fn paint(height: u32, radiance: impl IndexedParallelIterator<Item = Vec3>) -> Image {
    let texels = radiance.map(|color| color.extend(1.0).to_array()).collect();
    Image {
        width: 2 * height,
        height,
        texels: Texels::Floats(texels),
    }
}

/// 0 below `low`, 1 above `high`, and smooth between.
pub fn ramp(low: f32, high: f32, x: f32) -> f32 {
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
