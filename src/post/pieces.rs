//! The post chain for a picture on the host. A large one goes in pieces that overlap by as far as
//! the effects reach, so that no seam shows.

use super::chain::{Inputs, PostProgram, Workspace};
use super::effects::{self, DENOISE, EFFECTS, Effect, METER};
use super::records::*;
use super::{Aov, FittedWeights, Look};
use crate::device::{Device, Info, PixelFormat};
use crate::render::formulas::sample_variance;
use crate::render::records::{Aovs, MISS_DEPTH};
use crate::render::{Error, Picture, Result};
use crate::scene::color::luminance;
use bytemuck::Pod;
use glam::Vec3;
use std::ops::Range;

const LONGEST_SIDE: u32 = 2304;

/// The 8-bit sRGB pixels that the window would show, with straight alpha.
pub fn apply_look(device: &Device, picture: &Picture, look: &Look) -> Result<Vec<[u8; 4]>> {
    shown(device, picture, look, PixelFormat::Rgba8)
}

/// The same in finer steps, which need no dither.
pub fn apply_look_in_16_bits(
    device: &Device,
    picture: &Picture,
    look: &Look,
) -> Result<Vec<[u16; 4]>> {
    let look = Look {
        dither: false,
        ..look.clone()
    };
    let pixels: Vec<[f32; 4]> = shown(device, picture, &look, PixelFormat::Rgba32F)?;
    Ok(pixels
        .iter()
        .map(|it| it.map(|x| (65535.0 * x).round() as u16))
        .collect())
}

fn shown<T: Pod>(
    device: &Device,
    picture: &Picture,
    look: &Look,
    format: PixelFormat,
) -> Result<Vec<T>> {
    // The window meters what the denoiser leaves.
    if look.auto_exposure && look.denoise && look.view == Aov::Color && picture.aovs.is_some() {
        let rest = Look {
            denoise: false,
            ..look.clone()
        };
        return shown(
            device,
            &denoise(device, picture, look.denoise_weights)?,
            &rest,
            format,
        );
    }
    in_pieces(
        device,
        picture,
        look,
        EFFECTS,
        format,
        longest_side(device.info()),
    )
}

/// The fast denoiser alone. The picture needs its AOVs.
pub fn denoise(
    device: &Device,
    picture: &Picture,
    denoise_weights: FittedWeights,
) -> Result<Picture> {
    if picture.aovs.is_none() {
        return Err(Error::Settings(
            "the denoiser needs a picture with layers".into(),
        ));
    }
    let look = Look {
        denoise: true,
        denoise_weights,
        ..Look::default()
    };
    let pixels = in_pieces(
        device,
        picture,
        &look,
        &[DENOISE],
        PixelFormat::Rgba32F,
        longest_side(device.info()),
    )?;
    let pixels = pixels
        .into_iter()
        .map(|[r, g, b, _]: [f32; 4]| [r, g, b])
        .collect();
    Ok(Picture {
        size: picture.size,
        pixels,
        aovs: picture.aovs.clone(),
        ..Picture::default()
    })
}

/// The stops of exposure that bring a picture to a middling brightness.
pub fn auto_exposure(device: &Device, picture: &Picture) -> Result<f32> {
    // No more pixels go to the device than the meter reads.
    let size = picture
        .size
        .map(|side| side.min(METER_CELLS * METER_POINTS));
    let nearest =
        |axis: usize, at: u32| ((2 * at + 1) * picture.size[axis] / (2 * size[axis])) as usize;
    let pixel = |i| {
        picture.pixels[nearest(1, i / size[0]) * picture.size[0] as usize + nearest(0, i % size[0])]
    };
    let pixels: Vec<_> = (0..size[0] * size[1])
        .map(|i| Vec3::from(pixel(i)).extend(0.0))
        .collect();
    let (mut workspace, nothing) = (Workspace::new(device, size)?, &device.zeroed(0)?);
    workspace.images[0].write(&pixels)?;
    let params = PostParams {
        size,
        flags: POST_METERED,
        ..PostParams::default()
    };
    let inputs = Inputs {
        params,
        weights: Default::default(),
        aovs: &device.zeroed(0)?,
        past: nothing,
        now: nothing,
        selection: &device.zeroed(0)?,
    };
    workspace.run(&mut PostProgram::new(device)?, &[METER], &inputs, None)?;
    Ok(workspace.scratch.read()?[0].x.log2())
}

fn longest_side(info: &Info) -> u32 {
    let by_memory = (info.max_alloc / size_of::<Aovs>() as u64).isqrt() as usize;
    (LONGEST_SIDE as usize)
        .min(by_memory)
        .min(info.max_image[0])
        .min(info.max_image[1]) as u32
}

pub(super) fn in_pieces<T: Pod>(
    device: &Device,
    picture: &Picture,
    look: &Look,
    effects: &[Effect],
    format: PixelFormat,
    longest: u32,
) -> Result<Vec<T>> {
    let whole = whole_params(device, picture, look)?;
    let mut kernels = PostProgram::new(device)?;
    let width = picture.size[0] as usize;
    let mut result: Vec<T> = bytemuck::zeroed_vec(picture.pixels.len());
    let [columns, rows] = picture.size.map(|side| intervals(side, longest, &whole));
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
        let aovs: Vec<Aovs> = picture
            .aovs
            .iter()
            .flat_map(|all| indices().map(|i| all[i]))
            .collect();
        let colors: Vec<[f32; 4]> = indices().map(|i| with_variance(picture, i)).collect();

        let (mut workspace, target) = (Workspace::new(device, size)?, device.image(size, format)?);
        workspace.images[0].write(&colors)?;
        let remembered = if whole.flags & POST_DENOISE != 0 {
            DENOISE_PLANES as usize * colors.len()
        } else {
            0
        };
        let inputs = Inputs {
            params: PostParams {
                origin,
                size,
                ..whole
            },
            weights: look.denoise_weights,
            aovs: &device.upload(&aovs)?,
            past: &device.zeroed(0)?,
            now: &device.zeroed(remembered)?,
            selection: &device.upload(&look.selected.0)?,
        };
        workspace.run(&mut kernels, effects, &inputs, Some(&target))?;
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

/// What depends on the whole picture is settled here, before it is cut.
fn whole_params(device: &Device, picture: &Picture, look: &Look) -> Result<PostParams> {
    let metered = if look.auto_exposure {
        auto_exposure(device, picture)?
    } else {
        0.0
    };
    let look = Look {
        exposure: look.exposure + metered,
        auto_exposure: false,
        ..look.clone()
    };
    let aovs = || picture.aovs.iter().flatten();
    let mut params = PostParams::of(
        &look,
        picture.size,
        picture.aovs.is_some(),
        aovs().map(|l| l.samples).max().unwrap_or(0),
    );
    // With no camera, the mean depth stands in for its focus.
    let depths = || {
        aovs()
            .map(|l| f64::from(l.depth))
            .filter(|depth| *depth < f64::from(MISS_DEPTH))
    };
    params.view.ahead.w = (depths().sum::<f64>() / depths().count().max(1) as f64) as f32;
    Ok(params)
}

/// A pixel as the `resolve` kernel would give it. What is not finite would spread, and counts as black.
fn with_variance(picture: &Picture, index: usize) -> [f32; 4] {
    let color = Vec3::from(picture.pixels[index]);
    let color = if color.is_finite() { color } else { Vec3::ZERO };
    let variance = picture.aovs.as_ref().map_or(0.0, |aovs| {
        let Aovs {
            square, samples, ..
        } = aovs[index];
        sample_variance(luminance(color), square, samples as f32)
    });
    color.extend(variance).into()
}

struct Interval {
    read: Range<u32>,
    kept: Range<u32>,
}

/// Pieces begin on the grid of the bloom's coarsest level.
fn intervals(side: u32, longest: u32, params: &PostParams) -> Vec<Interval> {
    let grid = if params.bloom > 0.0 {
        1 << params.bloom_levels
    } else {
        1
    };
    let margin = effects::radius(params).next_multiple_of(grid);
    let stride = if side <= longest {
        side.max(1)
    } else {
        (longest.saturating_sub(2 * margin) / grid).max(1) * grid
    };
    let interval = |start: u32| Interval {
        read: start.saturating_sub(margin)..(start + stride + margin).min(side),
        kept: start..(start + stride).min(side),
    };
    (0..side).step_by(stride as usize).map(interval).collect()
}
