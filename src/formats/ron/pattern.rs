//! Procedural textures. Each is baked to an image that repeats without a seam.

use crate::scene::{Image, Texels};
use glam::{IVec2, Vec2, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::f32::consts::{PI, TAU};

const SIDE: u32 = 512;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Pattern {
    Wood,
    Marble,
    Granite,
    Concrete,
    Weave,
    Twill,
    Leather,
    Brushed,
}

impl Pattern {
    /// It runs from the first colour to the second; without any, from 0 to 1 in one channel.
    pub fn bake(self, colors: Option<[Vec3; 2]>) -> Image {
        let at = |i: u32| (Vec2::new((i % SIDE) as f32, (i / SIDE) as f32) + 0.5) / SIDE as f32;
        let values = (0..SIDE * SIDE)
            .into_par_iter()
            .map(|i| self.value(at(i)).clamp(0.0, 1.0));
        let texels = match colors {
            Some([a, b]) => {
                Texels::Floats(values.map(|t| a.lerp(b, t).extend(1.0).into()).collect())
            }
            None => Texels::GreyFloats(values.collect()),
        };
        Image {
            width: SIDE,
            height: SIDE,
            texels,
        }
    }

    fn value(self, p: Vec2) -> f32 {
        match self {
            Self::Wood => {
                let ring = (14.0 * p.y + 5.0 * fractal(p, [1, 3], 3)).rem_euclid(1.0);
                let late = ring.powi(3) * (8.0 * (1.0 - ring)).min(1.0);
                0.75 * late + 0.3 * noise(p, [12, 256]) + 0.4 * fractal(p, [2, 12], 2) - 0.15
            }
            Self::Marble => {
                let vein = |phase: f32, sharpness| (1.0 - (PI * phase).sin().abs()).powi(sharpness);
                let (wander, other) = (fractal(p, [3, 3], 6), fractal(p, [5, 5], 5));
                other
                    * (1.5 * vein(2.0 * (p.x + p.y) + 4.0 * wander, 6)
                        + 0.6 * vein(3.0 * p.y - p.x + 5.0 * other, 14))
                    + 0.3 * wander
                    - 0.1
            }
            Self::Granite => {
                let warped = p + 0.012 * Vec2::new(noise(p, [96, 96]), noise(p, [80, 80]));
                0.85 * nearest_cell(warped, 72).1.powi(2) + 0.2 * noise(p, [256, 256])
            }
            Self::Concrete => {
                let pit = (8.0 * (noise(p, [160, 160]) - 0.86)).max(0.0);
                1.2 * fractal(p, [4, 4], 7) + 0.15 * noise(p, [256, 256]) - 0.15 - pit
            }
            Self::Weave => threads(p, 1) * (0.7 + 0.15 * (noise(p, [8, 128]) + noise(p, [128, 8]))),
            Self::Twill => threads(p, 2),
            Self::Leather => {
                let warped = p + 0.02 * Vec2::new(noise(p, [24, 24]), noise(p, [20, 20]));
                0.8 * (3.0 * nearest_cell(warped, 32).0).min(1.0).sqrt()
                    + 0.2 * fractal(p, [8, 8], 4)
            }
            Self::Brushed => 0.6 * noise(p, [4, 512]) + 0.4 * noise(p, [2, 128]),
        }
    }
}

/// The height of cloth in which each thread passes over `float` others, and under as many.
fn threads(p: Vec2, float: i32) -> f32 {
    let (cell, within) = ((32.0 * p).floor().as_ivec2(), (32.0 * p).fract());
    let step = (cell.x + cell.y).rem_euclid(2 * float);
    let (along, across) = if step < float {
        (within.x, within.y)
    } else {
        (within.y, within.x)
    };
    let arch = (PI * ((step % float) as f32 + along) / float as f32).sin();
    (PI * across).sin().sqrt() * (0.45 + 0.55 * arch) * if step < float { 1.0 } else { 0.8 }
}

/// A number from 0 to 1 for each cell of a lattice that repeats.
fn random(cell: IVec2, cells: [i32; 2], salt: u32) -> f32 {
    let cell = cell.rem_euclid(cells.into()).as_uvec2();
    let key =
        (cell.x | cell.y << 10 | salt << 20) ^ (cells[0] * 31 + cells[1]).cast_unsigned() << 16;
    murmur3::murmur3_32_of_slice(&key.to_le_bytes(), 0) as f32 / u32::MAX as f32
}

/// Value noise with so many cells each way.
fn noise(p: Vec2, cells: [i32; 2]) -> f32 {
    let at = p * IVec2::from(cells).as_vec2();
    let (cell, t) = (
        at.floor().as_ivec2(),
        (at - at.floor()).map(|t| 0.5 - 0.5 * (0.5 * TAU * t).cos()),
    );
    let row = |y| {
        let [left, right] = [0, 1].map(|x| random(cell + IVec2::new(x, y), cells, 0));
        left + t.x * (right - left)
    };
    let top = row(0);
    top + t.y * (row(1) - top)
}

fn fractal(p: Vec2, cells: [i32; 2], octaves: i32) -> f32 {
    let octave = |i: i32| noise(p, cells.map(|it| it << i)) / (2 << i) as f32;
    (0..octaves).map(octave).sum::<f32>() / (1.0 - 0.5f32.powi(octaves))
}

/// How much nearer the nearest of some scattered points is than the next (Worley 1996), and a number of its own.
fn nearest_cell(p: Vec2, cells: i32) -> (f32, f32) {
    let (at, cells) = (p * cells as f32, [cells; 2]);
    let mut all: [(f32, IVec2); 9] = std::array::from_fn(|i| {
        let cell = at.floor().as_ivec2() + IVec2::new(i as i32 % 3, i as i32 / 3) - 1;
        (
            at.distance(cell.as_vec2() + Vec2::new(random(cell, cells, 1), random(cell, cells, 2))),
            cell,
        )
    });
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    (all[1].0 - all[0].0, random(all[0].1, cells, 3))
}

#[cfg(test)]
mod tests {
    use super::{Pattern::*, *};

    #[test]
    fn each_varies_and_repeats_both_ways() {
        for pattern in [
            Wood, Marble, Granite, Concrete, Weave, Twill, Leather, Brushed,
        ] {
            let points =
                || (0..200).map(|i| (Vec2::new(0.618, 0.7549) * (i as f32 + 0.37)).fract());
            let values: Vec<_> = points().map(|it| pattern.value(it)).collect();
            assert!(values.iter().any(|it| (it - values[0]).abs() > 0.2));
            for period in Vec2::AXES {
                let same = points()
                    .zip(&values)
                    .filter(|(p, value)| (pattern.value(p + period) - **value).abs() < 0.01);
                assert!(same.count() >= 198, "pattern {}", pattern as u8);
            }
        }
    }
}
