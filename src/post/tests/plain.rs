//! The post chain, written plainly for the CPU.

use super::plain_denoiser;
use crate::post::{Aov, Look, ToneMap};
use crate::render::records::MISS_DEPTH;
use crate::render::{Aovs, Picture};
use crate::scene::color::luminance;
use glam::{IVec2, Mat3, Vec3, Vec4};

/// Values on a grid, which goes on past its borders with the nearest.
pub struct Grid<T> {
    pub size: IVec2,
    pub values: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn new(size: IVec2, value: impl Fn(IVec2) -> T) -> Self {
        let values = (0..size.x * size.y).map(|i| value(IVec2::new(i % size.x, i / size.x)));
        Self {
            size,
            values: values.collect(),
        }
    }

    pub fn at(&self, p: IVec2) -> T {
        let p = p.clamp(IVec2::ZERO, self.size - 1);
        self.values[(p.y * self.size.x + p.x) as usize]
    }
}

/// The offsets of a square, from `first` to `last` each way.
pub fn offsets(first: i32, last: i32) -> impl Iterator<Item = IVec2> {
    (first..=last).flat_map(move |y| (first..=last).map(move |x| IVec2::new(x, y)))
}

/// The sum of `levels` ever wider blurs.
fn blurs(image: &Grid<Vec3>, levels: u32) -> Grid<Vec3> {
    let binomial = |i: i32| [0.125, 0.375, 0.375, 0.125][i as usize];
    let mut half = Grid::new((image.size + 1) / 2, |p| {
        offsets(0, 3)
            .map(|o| binomial(o.x) * binomial(o.y) * image.at(2 * p + o - 1))
            .sum::<Vec3>()
    });
    if levels > 1 {
        let wider = blurs(&half, levels - 1);
        half = Grid::new(half.size, |p| half.at(p) + wider.at(p));
    }
    Grid::new(image.size, |p| {
        let at = (p.as_vec2() + 0.5) / 2.0 - 0.5;
        let corners = offsets(0, 1).map(|o| at.floor().as_ivec2() + o);
        corners
            .map(|q| (1.0 - (q.as_vec2() - at).abs()).element_product() * half.at(q))
            .sum()
    })
}

fn srgb(color: Vec3) -> Vec3 {
    let encode = |x: f32| {
        if x <= 0.003_130_8 {
            12.92 * x
        } else {
            1.055 * x.powf(1.0 / 2.4) - 0.055
        }
    };
    color.clamp(Vec3::ZERO, Vec3::ONE).map(encode)
}

fn tone(color: Vec3, map: ToneMap) -> Vec3 {
    let times = |rows: [f32; 9], color: Vec3| Mat3::from_cols_array(&rows).transpose() * color;
    match map {
        ToneMap::None => color,
        ToneMap::Neutral => {
            let least = color.min_element();
            let color = color
                - if least < 0.08 {
                    least - 6.25 * least * least
                } else {
                    0.04
                };
            let peak = color.max_element();
            if peak < 0.76 {
                return color;
            }
            let pressed = 1.0 - 0.24 * 0.24 / (peak - 0.52);
            (color * pressed / peak).lerp(
                Vec3::splat(pressed),
                1.0 - 1.0 / (0.15 * (peak - pressed) + 1.0),
            )
        }
        ToneMap::Agx => {
            let inset = [
                0.842479, 0.078434, 0.079224, 0.042328, 0.878469, 0.079166, 0.042376, 0.078434,
                0.879143,
            ];
            let outset = [
                1.196879, -0.098021, -0.099030, -0.052897, 1.151903, -0.098961, -0.052972,
                -0.098044, 1.151074,
            ];
            let curve = |x: f32| {
                let x = ((x.log2() + 12.47393) / 16.5).clamp(0.0, 1.0);
                [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232]
                    .iter()
                    .fold(0.0, |sum, c| sum * x + c)
            };
            times(outset, times(inset, color).map(curve))
                .max(Vec3::ZERO)
                .powf(2.2)
        }
        ToneMap::Aces => {
            let inward = [
                0.59719, 0.35458, 0.04823, 0.076, 0.90834, 0.01566, 0.0284, 0.13383, 0.83777,
            ];
            let outward = [
                1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276,
                1.07602,
            ];
            let curve = |x: f32| {
                (x * x + 0.0245786 * x - 0.000090537) / (0.983729 * x * x + 0.432951 * x + 0.238081)
            };
            times(outward, times(inward, color / 0.6).map(curve))
        }
    }
}

fn hash(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    let x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}

fn graded(color: Vec3, own: Aovs, all: &[Aovs], look: &Look) -> Vec4 {
    let light = match look.view {
        Aov::Color => color,
        Aov::Direct => own.direct.into(),
        Aov::Indirect => color - Vec3::from(own.direct),
        Aov::Alpha => return Vec3::splat(own.alpha).extend(1.0),
        Aov::Albedo => return srgb(own.albedo.into()).extend(1.0),
        Aov::Normal => return (0.5 + 0.5 * Vec3::from(own.normal)).extend(1.0),
        Aov::Id => {
            return (Vec4::from(hash(own.id).to_le_bytes().map(f32::from)) / 255.0).with_w(1.0);
        }
        Aov::Samples => {
            let most = all.iter().map(|it| it.samples).max().unwrap();
            return Vec3::splat(own.samples as f32 / most as f32).extend(1.0);
        }
        Aov::Depth => {
            let depths: Vec<f32> = all
                .iter()
                .map(|it| it.depth)
                .filter(|it| *it < MISS_DEPTH)
                .collect();
            let mean = depths.iter().sum::<f32>() / depths.len() as f32;
            return Vec3::splat(mean / (mean + own.depth)).extend(1.0);
        }
    };
    let exposed = light * look.gain() / own.alpha;
    let stops = ((luminance(exposed) / 0.18).log2() / 3.0).clamp(-2.0, 2.0);
    match look.false_color {
        true => Vec3::new(stops, 2.0 - stops.abs(), -stops).clamp(Vec3::ZERO, Vec3::ONE),
        false => srgb(tone(exposed, look.tone_map)),
    }
    .extend(own.alpha)
}

fn sobel(p: IVec2, value: impl Fn(IVec2) -> f32) -> f32 {
    let each =
        offsets(-1, 1).map(|o| (o * (2 - IVec2::new(o.y, o.x).abs())).as_vec2() * value(p + o));
    each.sum::<glam::Vec2>().length()
}

pub fn apply_look(picture: &Picture, look: &Look) -> Vec<Vec4> {
    let size = glam::UVec2::from(picture.size).as_ivec2();
    let aovs = Grid {
        size,
        values: picture.aovs.clone().unwrap(),
    };
    let mut light = Grid {
        size,
        values: picture
            .pixels
            .iter()
            .map(|&pixel| Vec3::from(pixel))
            .collect(),
    };
    if look.denoise {
        light = plain_denoiser::denoise(&light, &aovs);
    }
    let levels = size.y.ilog2().saturating_sub(3).max(1);
    let glow = blurs(&light, levels);
    let shown = Grid::new(size, |p| {
        let color = light.at(p).lerp(glow.at(p) / levels as f32, look.bloom);
        graded(color, aovs.at(p), &aovs.values, look)
    });
    let finished = Grid::new(size, |p| {
        let mut color = shown.at(p);
        if look.outlines {
            let edge = sobel(p, |q| luminance(shown.at(q).truncate()));
            let lightness = (16.0 * color.truncate().max_element()).min(1.0);
            let paper = if color.w < 0.999 { lightness } else { 1.0 };
            color = Vec3::splat(paper * (1.0 - 2.0 * edge).max(0.0)).extend(color.w);
        }
        let rim = sobel(p, |q| f32::from(look.selected.has_id(aovs.at(q).id)));
        let bits = hash((p.x + (p.y << 16)) as u32);
        let noise = (f32::from(bits as u16) - (bits >> 16) as f32) / 65536.0 / 255.0;
        color.lerp(Vec4::new(1.0, 0.6, 0.1, 1.0), (0.5 * rim).min(1.0))
            + Vec3::splat(f32::from(look.dither) * noise).extend(0.0)
    });
    finished.values
}
