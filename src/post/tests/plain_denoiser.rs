//! The fast denoiser for a single frame, written plainly for the CPU.

use super::plain::{Grid, offsets};
use crate::post::FittedWeights;
use crate::render::Aovs;
use crate::scene::color::luminance;
use glam::{IVec2, Vec2, Vec3};

/// The taps about a pixel that are within the picture: each one's place, and its square distance in taps.
fn taps(p: IVec2, size: IVec2, stride: i32) -> impl Iterator<Item = (IVec2, f32)> {
    let all = offsets(-2, 2).map(move |o| (p + stride * o, o.length_squared() as f32));
    all.filter(move |(q, _)| q.min_element() >= 0 && q.cmplt(size).all())
}

fn unlikeness(aovs: &Grid<Aovs>, p: IVec2, q: IVec2, for_normals: f32) -> f32 {
    let (own, other) = (aovs.at(p), aovs.at(q));
    let slope = Vec2::from(IVec2::AXES.map(|axis| {
        let (before, after) = (
            own.depth - aovs.at(p - axis).depth,
            aovs.at(p + axis).depth - own.depth,
        );
        if before.abs() < after.abs() {
            before
        } else {
            after
        }
    }));
    let along = slope * (q - p).as_vec2();
    let leeway = (along.abs() + slope.abs()).element_sum() + 0.01 * own.depth;
    for_normals * Vec3::from(own.normal).distance_squared(other.normal.into())
        + 0.19 * (other.depth - own.depth - along.element_sum()).abs() / leeway
}

pub fn denoise(color: &Grid<Vec3>, aovs: &Grid<Aovs>) -> Grid<Vec3> {
    let size = color.size;
    let (albedo, samples) = (
        |p| Vec3::from(aovs.at(p).albedo) + 0.02,
        |p| aovs.at(p).samples as f32,
    );
    let [direct, indirect] = [0, 1].map(|part| {
        let raw = Grid::new(size, |p| {
            let direct = Vec3::from(aovs.at(p).direct);
            let light = [direct, color.at(p) - direct][part] / albedo(p);
            let noise =
                (aovs.at(p).square / luminance(color.at(p)).powi(2) - 1.0) / (samples(p) - 1.0);
            (light, noise.min(1.0) * luminance(light).powi(2))
        });
        let mut image = Grid::new(size, |p| {
            let how = FittedWeights::default().at(part, 0);
            let weighed = |(q, far): (IVec2, f32)| {
                (
                    raw.at(q),
                    (-0.2 * far - unlikeness(aovs, p, q, 3.3 * how.normal)).exp(),
                )
            };
            let near: Vec<_> = taps(p, size, 1).map(weighed).collect();
            let mean = |of: &dyn Fn((Vec3, f32)) -> f32| {
                near.iter()
                    .map(|(tap, weight)| of(*tap) * weight)
                    .sum::<f32>()
                    / near.iter().map(|it| it.1).sum::<f32>()
            };
            let level = mean(&|tap| luminance(tap.0));
            let spread = mean(&|tap| (luminance(tap.0) - level).powi(2));
            let variance = how.own_variance * raw.at(p).1
                + mean(&|tap| tap.1.sqrt()).powi(2)
                + (how.spread * spread + 0.016 * level * level) / samples(p);
            (raw.at(p).0, variance * (samples(p) / 8.0).powf(-0.4))
        });
        for level in 0..4 {
            let how = FittedWeights::default().at(part, level);
            image = Grid::new(size, |p| {
                let ((own, variance), mut sums) = (image.at(p), (Vec3::ZERO, 0.0, 0.0));
                for (q, far) in
                    taps(p, size, 1 << level).filter(|tap| how.narrowness * tap.1 <= 2.2)
                {
                    let (light, noise) = image.at(q);
                    let expected =
                        how.tolerance[0] * variance + how.tolerance[1] * noise.min(8.0 * variance);
                    let surprise =
                        ((light - own) * (light - own)).dot(Vec3::new(0.3, 0.5, 0.2)) / expected;
                    let apart = how.narrowness * far
                        + unlikeness(aovs, p, q, how.normal)
                        + how.albedo * albedo(p).distance_squared(albedo(q))
                        + surprise / (1.0 + how.lenience * surprise.sqrt());
                    let weight = (-apart).exp() * variance / (variance + 0.04 * noise);
                    sums = (
                        sums.0 + weight * light,
                        sums.1 + weight * (weight + 0.006) * noise,
                        sums.2 + weight,
                    );
                }
                (sums.0 / sums.2, sums.1 / (sums.2 * sums.2))
            });
        }
        image
    });
    let clean = Grid::new(size, |p| {
        let strength = (0.25 * (1024.0 / samples(p)).log2()).clamp(0.0, 1.0);
        color
            .at(p)
            .lerp((direct.at(p).0 + indirect.at(p).0) * albedo(p), strength)
    });
    Grid::new(size, |p| {
        let stratification = (samples(p) / 8.0).sqrt();
        let least = 0.01 * luminance(color.at(p) + clean.at(p));
        let relative = |q: IVec2| {
            let (raw, clean, own) = (color.at(q), clean.at(q), aovs.at(q));
            let level = luminance(raw).max(luminance(clean)) + least;
            let light = luminance(raw).max(level / 30.0);
            let variance =
                (own.square - luminance(raw).powi(2)) / (1.0 - 1.0 / samples(q)) / (light * light);
            let indirect = 1.0 - luminance(own.direct.into()) / light;
            let change = luminance((clean - raw) * (clean - raw)) / (level * level);
            Vec3::new(
                variance,
                variance * (1.0 / stratification + indirect) / samples(p),
                change,
            )
        };
        let [variance, noise, change] = offsets(-1, 1)
            .map(|it| relative(p + it))
            .sum::<Vec3>()
            .into();
        let normal = Vec3::from(aovs.at(p).normal).length();
        let edge = normal * (1.0 - normal) / (1.0 + variance / 4.5);
        let share = (noise / change).min(1.0) / (1.0 + 4.0 * stratification * edge);
        let trust = ((samples(p) - 4.0) / 12.0).clamp(0.0, 1.0);
        let (share, step) = (1.0 - trust * (1.0 - share), clean.at(p) - color.at(p));
        let error = (aovs.at(p).square - luminance(color.at(p)).powi(2)) / (samples(p) - 1.0);
        let limited = share.min(0.6 * (error.max(0.0) / luminance(step * step)).sqrt());
        let unlike = |q: IVec2| {
            let apart = |a: [f32; 3], b: [f32; 3]| Vec3::from(a).distance_squared(b.into());
            apart(aovs.at(p).normal, aovs.at(q).normal)
                + apart(aovs.at(p).albedo, aovs.at(q).albedo)
        };
        let detail = offsets(-1, 1)
            .map(|it| unlike(p + it))
            .sum::<f32>()
            .min(1.0);
        let lateness = ((samples(p) - 16.0) / 16.0).clamp(0.0, 1.0);
        color.at(p) + step * (share + detail * lateness * (limited - share))
    })
}
