//! The post chain and the denoisers for a picture on the host.

use super::alpha::denoise_with_alpha;
use super::chain::{self, Inputs, Workspace};
use super::effects::{self, DENOISE, EFFECTS, Effect, METER};
use super::kernels::PostProgram;
use super::neural::{self, NeuralDenoiser};
use super::pieces::{Piece, for_each_piece, intervals};
use super::records::*;
use super::{Denoiser, FittedWeights, Look};
use crate::device::{Device, Info, PixelFormat};
use crate::render::records::{Aovs, MISS_DEPTH};
use crate::render::{Error, Picture, Result};
use bytemuck::Pod;
use glam::Vec3;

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
    // The window meters what the denoiser leaves, and the neural one is no part of the chain.
    if (look.denoises_with(Denoiser::Neural)
        || look.auto_exposure && look.denoises_with(Denoiser::Fast))
        && picture.aovs.is_some()
    {
        let clean = denoise_for(device, picture, look)?;
        let rest = Look {
            denoise: false,
            ..look.clone()
        };
        return shown(device, &clean, &rest, format);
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

/// The look's denoiser alone. The picture needs its AOVs.
pub fn denoise_for(device: &Device, picture: &Picture, look: &Look) -> Result<Picture> {
    match look.denoiser.unwrap_or_default() {
        Denoiser::Fast => denoise(device, picture, look.denoise_weights),
        Denoiser::Neural => denoise_neurally(device, picture),
    }
}

/// The fast denoiser alone. The picture needs its AOVs.
pub fn denoise(
    device: &Device,
    picture: &Picture,
    denoise_weights: FittedWeights,
) -> Result<Picture> {
    check_layers(picture)?;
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

fn denoise_neurally(device: &Device, picture: &Picture) -> Result<Picture> {
    check_layers(picture)?;
    let (mut network, info) = (NeuralDenoiser::new(device)?, device.info());
    let longest = longest_side(info).min(network.most_pixels().isqrt() as u32);
    let mut clean = Picture {
        size: picture.size,
        pixels: picture.pixels.clone(),
        aovs: picture.aovs.clone(),
        ..Picture::default()
    };
    denoise_with_alpha(&mut clean, |it| {
        through_network(device, &mut network, it, longest).map(|pixels| it.pixels = pixels)
    })?;
    Ok(clean)
}

pub(super) fn through_network(
    device: &Device,
    network: &mut NeuralDenoiser,
    picture: &Picture,
    longest: u32,
) -> Result<Vec<[f32; 3]>> {
    let cuts = picture
        .size
        .map(|side| intervals(side, longest, neural::RADIUS, neural::GRID));
    for_each_piece(device, picture, &cuts, |piece| {
        let image = || device.image(piece.size, PixelFormat::Rgba32F);
        let (noisy, clean) = (image()?, image()?);
        noisy.write(&piece.colors)?;
        network.run(&noisy, &piece.aovs, &clean)?;
        let pixels = clean.read()?.into_iter();
        Ok(pixels.map(|[r, g, b, _]: [f32; 4]| [r, g, b]).collect())
    })
}

fn check_layers(picture: &Picture) -> Result<()> {
    match picture.aovs {
        Some(_) => Ok(()),
        None => Err(Error::Settings(
            "the denoiser needs a picture with layers".into(),
        )),
    }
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
    workspace.run(
        &mut PostProgram::new(device, &chain::source())?,
        &[METER],
        &inputs,
        None,
    )?;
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
    let mut kernels = PostProgram::new(device, &chain::source())?;
    // Pieces begin on the grid of the bloom's coarsest level.
    let grid = if whole.bloom > 0.0 {
        1 << whole.bloom_levels
    } else {
        1
    };
    let cuts = picture
        .size
        .map(|side| intervals(side, longest, effects::radius(&whole), grid));
    for_each_piece(device, picture, &cuts, |piece| {
        let Piece { origin, size, .. } = piece;
        let (mut workspace, target) = (Workspace::new(device, size)?, device.image(size, format)?);
        workspace.images[0].write(&piece.colors)?;
        let remembered = if whole.flags & POST_DENOISE != 0 {
            DENOISE_PLANES as usize * piece.colors.len()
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
            aovs: &piece.aovs,
            past: &device.zeroed(0)?,
            now: &device.zeroed(remembered)?,
            selection: &device.upload(&look.selected.0)?,
        };
        workspace.run(&mut kernels, effects, &inputs, Some(&target))?;
        Ok(target.read()?)
    })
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
