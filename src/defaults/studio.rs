//! The light that a model gets when it brings none: soft boxes in a grey room.

use crate::formats::common::equirectangular::{direction, paint, ramp, texels};
use crate::scene::Image;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

const HEIGHT: u32 = 256;

/// Elevation, azimuth, half the width and height at unit distance, and radiance. They are white, to
/// keep colours true, and out of the three-quarter view, which sees an even backdrop.
const SOFT_BOXES: [(f32, f32, Vec2, f32); 4] = [
    (40.0, -25.0, Vec2::new(0.38, 0.3), 8.0),  // key
    (18.0, 85.0, Vec2::new(0.25, 0.45), 1.4),  // fill
    (48.0, 165.0, Vec2::new(0.5, 0.12), 4.0),  // rim
    (15.0, -100.0, Vec2::new(0.08, 0.4), 2.0), // a strip, for edges
];

pub fn bake() -> Image {
    let boxes = SOFT_BOXES.map(|(elevation, azimuth, half, radiance)| {
        let ahead = direction(elevation, azimuth);
        let right = ahead.cross(Vec3::Y).normalize();
        ([right, right.cross(ahead), ahead], half, radiance)
    });
    let radiance = |(d, _): (Vec3, f32)| {
        let glow = |&([right, up, ahead], half, radiance): &([Vec3; 3], Vec2, f32)| {
            let at = Vec2::new(d.dot(right), d.dot(up)).abs() / d.dot(ahead).max(1e-6);
            let inside = half - at;
            radiance * ramp(-0.03, 0.03, inside.x) * ramp(-0.03, 0.03, inside.y)
        };
        let room = 0.13 + 0.14 * ramp(-0.9, 0.5, d.y);
        Vec3::splat(room + boxes.iter().map(glow).sum::<f32>())
    };
    paint(HEIGHT, texels(HEIGHT).map(radiance))
}
