//! The post chain for a picture on the host. A large one goes in pieces that overlap by as far as
//! the stages reach, so that no seam shows.

use super::chain::{Bench, Inputs, Kernels};
use super::stages::{self, DENOISE, STAGES, Stage};
use crate::device::{Device, Format, Info};
use crate::render::records::*;
use crate::render::{Error, Layer, Look, Picture, Result};
use crate::scene::color::luminance;
use bytemuck::Pod;
use glam::Vec3;
use std::ops::Range;

const LONGEST_SIDE: u32 = 2304;

/// The 8-bit sRGB pixels that the window would show, with straight alpha.
pub fn develop(device: &Device, picture: &Picture, look: &Look) -> Result<Vec<[u8; 4]>> {
    // The window meters what the denoiser leaves.
    if look.auto_exposure && look.denoise && look.view == Layer::Color && picture.layers.is_some() {
        let rest = Look {
            denoise: false,
            ..look.clone()
        };
        return develop(device, &denoise(device, picture)?, &rest);
    }
    in_pieces(
        device,
        picture,
        look,
        STAGES,
        Format::Rgba8,
        longest_side(device.info()),
    )
}

/// The fast denoiser alone. The picture needs its layers.
pub fn denoise(device: &Device, picture: &Picture) -> Result<Picture> {
    if picture.layers.is_none() {
        return Err(Error::Settings(
            "the denoiser needs a picture with layers".into(),
        ));
    }
    let look = Look {
        denoise: true,
        ..Look::default()
    };
    let pixels = in_pieces(
        device,
        picture,
        &look,
        &[DENOISE],
        Format::Rgba32F,
        longest_side(device.info()),
    )?;
    let pixels = pixels
        .into_iter()
        .map(|[r, g, b, _]: [f32; 4]| [r, g, b])
        .collect();
    Ok(Picture {
        size: picture.size,
        pixels,
        layers: picture.layers.clone(),
    })
}

fn longest_side(info: &Info) -> u32 {
    let by_memory = (info.max_alloc / size_of::<Layers>() as u64).isqrt() as usize;
    (LONGEST_SIDE as usize)
        .min(by_memory)
        .min(info.max_image[0])
        .min(info.max_image[1]) as u32
}

pub(super) fn in_pieces<T: Pod>(
    device: &Device,
    picture: &Picture,
    look: &Look,
    stages: &[Stage],
    format: Format,
    longest: u32,
) -> Result<Vec<T>> {
    let whole = whole_grade(picture, look);
    let mut kernels = Kernels::new(device)?;
    let width = picture.size[0] as usize;
    let mut result: Vec<T> = bytemuck::zeroed_vec(picture.pixels.len());
    let [columns, rows] = picture.size.map(|side| spans(side, longest, &whole));
    for (rows, columns) in rows
        .iter()
        .flat_map(|rows| columns.iter().map(move |columns| (rows, columns)))
    {
        let (origin, size) = (
            [columns.read.start, rows.read.start],
            [columns.read.len() as u32, rows.read.len() as u32],
        );
        let indices = || {
            rows.read.clone().flat_map(|y| {
                columns
                    .read
                    .clone()
                    .map(move |x| y as usize * width + x as usize)
            })
        };
        let layers: Vec<Layers> = picture
            .layers
            .iter()
            .flat_map(|all| indices().map(|i| all[i]))
            .collect();
        let colors: Vec<[f32; 4]> = indices().map(|i| with_variance(picture, i)).collect();

        let (mut bench, target) = (Bench::new(device, size)?, device.image(size, format)?);
        bench.images[0].write(&colors)?;
        let remembered = if whole.flags & GRADE_DENOISE != 0 {
            DENOISE_PLANES as usize * colors.len()
        } else {
            0
        };
        let inputs = Inputs {
            grade: Grade {
                origin,
                size,
                ..whole
            },
            layers: &device.upload(&layers)?,
            past: &device.zeroed(0)?,
            now: &device.zeroed(remembered)?,
        };
        bench.run(&mut kernels, stages, &inputs, Some(&target))?;
        let piece: Vec<T> = target.read()?;
        for y in rows.kept.clone() {
            let from = ((y - origin[1]) * size[0] + columns.kept.start - origin[0]) as usize;
            let count = columns.kept.len();
            result[y as usize * width + columns.kept.start as usize..][..count]
                .copy_from_slice(&piece[from..][..count]);
        }
    }
    Ok(result)
}

/// What depends on the whole picture is settled here, on the host.
fn whole_grade(picture: &Picture, look: &Look) -> Grade {
    let metered = if look.auto_exposure {
        picture.auto_exposure()
    } else {
        0.0
    };
    let look = Look {
        exposure: look.exposure + metered,
        auto_exposure: false,
        ..look.clone()
    };
    let layers = || picture.layers.iter().flatten();
    let mut grade = Grade::of(
        &look,
        picture.size,
        picture.layers.is_some(),
        layers().map(|l| l.samples).max().unwrap_or(0),
    );
    // With no camera, the mean depth stands in for its focus.
    let depths = || {
        layers()
            .map(|l| f64::from(l.depth))
            .filter(|depth| *depth < f64::from(SKY_DEPTH))
    };
    grade.view.ahead.w = (depths().sum::<f64>() / depths().count().max(1) as f64) as f32;
    grade
}

/// A pixel as the `resolve` kernel would give it. What is not finite would spread, and counts as black.
fn with_variance(picture: &Picture, index: usize) -> [f32; 4] {
    let color = Vec3::from(picture.pixels[index]);
    let color = if color.is_finite() { color } else { Vec3::ZERO };
    let variance = picture.layers.as_ref().map_or(0.0, |layers| {
        let Layers {
            square, samples, ..
        } = layers[index];
        (square - luminance(color).powi(2)).max(0.0) * samples as f32 / (samples.max(2) - 1) as f32
    });
    color.extend(variance).into()
}

struct Span {
    read: Range<u32>,
    kept: Range<u32>,
}

/// Pieces begin on the grid of the bloom's coarsest level.
fn spans(side: u32, longest: u32, grade: &Grade) -> Vec<Span> {
    let grid = if grade.bloom > 0.0 {
        1 << grade.bloom_levels
    } else {
        1
    };
    let margin = stages::reach(grade).next_multiple_of(grid);
    let stride = if side <= longest {
        side.max(1)
    } else {
        (longest.saturating_sub(2 * margin) / grid).max(1) * grid
    };
    let span = |start: u32| Span {
        read: start.saturating_sub(margin)..(start + stride + margin).min(side),
        kept: start..(start + stride).min(side),
    };
    (0..side).step_by(stride as usize).map(span).collect()
}
