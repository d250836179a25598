//! Running effects over two images that swap roles.

use super::effects::{EFFECTS, Effect};
use super::kernels::PostProgram;
use super::records::{self, *};
use super::{Aov, Denoiser, FittedWeights, Look};
use crate::device::{Buffer, Device, Image, PixelFormat, Value, kernel_arguments};
use crate::pack::declare::typedefs;
use crate::pack::flags;
use crate::render::Result;
use crate::render::records::{Aovs, Sum};
use crate::render::source::{self, kernel_files};
use glam::Vec4;

/// The widest blur of the bloom is two to the power of this.
const MOST_BLOOM_LEVELS: u32 = 7;

pub fn source() -> String {
    let effects = EFFECTS.iter().map(|effect| effect.source);
    let generated = [
        records::defines(),
        typedefs(records::layouts()),
        PassArguments::macros(),
        ResolveArguments::macros(),
        ReuseArguments::macros(),
    ];
    source::prelude()
        + &generated.concat()
        + kernel_files!(
            "post/common",
            "post/resolve",
            "post/reproject",
            "post/reuse"
        )
        + &effects.collect::<String>()
}

kernel_arguments! {
    struct PassArguments<'a> as "PASS" {
        out: &'a Image = "write_only image2d_t",
        source: &'a Image = "read_only image2d_t",
        /// Empty without `POST_AOVS`.
        aovs: &'a Buffer<Aovs> = "global const Aovs *restrict",
        scratch: &'a Buffer<Vec4> = "global float4 *restrict",
        /// The denoiser's memory of the last frame, and of this one.
        past: &'a Buffer<Vec4> = "global const float4 *restrict",
        now: &'a Buffer<Vec4> = "global float4 *restrict",
        selection: &'a Buffer<u32> = "global const uint *restrict",
        params: Value<PostParams> = "PostParams",
    }
}

kernel_arguments! {
    struct ResolveArguments<'a> as "RESOLVE" {
        means: &'a Buffer<Vec4> = "global float4 *",
        merged: &'a Buffer<Aovs> = "global Aovs *",
        sums: &'a Buffer<Sum> = "global const Sum *",
        aovs: &'a Buffer<Aovs> = "global const Aovs *",
        gains: &'a Buffer<Vec4> = "global const float4 *",
        partials: Value<u32> = "uint",
        params: Value<PostParams> = "PostParams",
    }
}

kernel_arguments! {
    struct ReuseArguments<'a> as "REUSE" {
        means: &'a Buffer<Vec4> = "global float4 *restrict",
        aovs: &'a Buffer<Aovs> = "global const Aovs *restrict",
        past: &'a Buffer<Vec4> = "global const float4 *restrict",
        past_aovs: &'a Buffer<Aovs> = "global const Aovs *restrict",
        now: &'a Buffer<Vec4> = "global float4 *restrict",
        now_aovs: &'a Buffer<Aovs> = "global Aovs *restrict",
        params: Value<PostParams> = "PostParams",
    }
}

/// The memory that the chain works in, for one size of picture.
pub struct Workspace {
    /// The first is the next to be read.
    pub images: [Image; 2],
    pub scratch: Buffer<Vec4>,
}

/// What effects are given besides.
pub struct Inputs<'a> {
    pub params: PostParams,
    pub weights: FittedWeights,
    pub aovs: &'a Buffer<Aovs>,
    pub past: &'a Buffer<Vec4>,
    pub now: &'a Buffer<Vec4>,
    pub selection: &'a Buffer<u32>,
}

impl Workspace {
    pub fn new(device: &Device, size: [u32; 2]) -> Result<Self> {
        // Bloom's pyramid is smaller than the picture, but for the rounding of a thin one.
        let scratch = size[0] as usize * size[1] as usize + (METER_CELLS * METER_CELLS) as usize;
        Ok(Self {
            images: [
                device.image(size, PixelFormat::Rgba32F)?,
                device.image(size, PixelFormat::Rgba32F)?,
            ],
            scratch: device.zeroed(scratch)?,
        })
    }

    /// Enqueues the effects. The last pass writes `target`, or else leaves its result in the first image.
    pub fn run(
        &mut self,
        kernels: &mut PostProgram,
        effects: &[Effect],
        inputs: &Inputs,
        target: Option<&Image>,
    ) -> Result<()> {
        let mut passes = effects
            .iter()
            .flat_map(|effect| (effect.passes)(&inputs.params))
            .peekable();
        while let Some(pass) = passes.next() {
            let out = target
                .filter(|_| passes.peek().is_none())
                .unwrap_or(&self.images[1]);
            let params = Value(PostParams {
                step: pass.step,
                weights: inputs.weights.at(pass.step as usize % 2, pass.step / 2),
                ..inputs.params
            });
            let pass_arguments = PassArguments {
                out,
                source: &self.images[0],
                aovs: inputs.aovs,
                scratch: &self.scratch,
                past: inputs.past,
                now: inputs.now,
                selection: inputs.selection,
                params,
            };
            kernels.launch(
                pass.kernel,
                &pass_arguments.arguments(),
                pass.aside.unwrap_or(out.size()),
            )?;
            if pass.aside.is_none() {
                self.images.swap(0, 1);
            }
        }
        Ok(())
    }
}

impl PostParams {
    /// For a whole picture. Without AOVs, what needs them is left out.
    pub fn of(look: &Look, size: [u32; 2], has_aovs: bool, most_samples: u32) -> Self {
        let view = if has_aovs { look.view } else { Aov::Color };
        Self {
            gain: look.gain().extend(1.0),
            size,
            flags: flags(&[
                (has_aovs, POST_AOVS),
                (has_aovs && look.denoises_with(Denoiser::Fast), POST_DENOISE),
                (look.auto_exposure, POST_METERED),
                (look.dither, POST_DITHER),
                (look.false_color, POST_FALSE_COLOR),
                (look.outlines, POST_LINES),
            ]),
            tone_map: look.tone_map as u32,
            aov: view as u32,
            selection_words: if has_aovs {
                look.selected.0.len() as u32
            } else {
                0
            },
            bloom: look.bloom.min(1.0),
            bloom_levels: (size[1].max(1).ilog2().saturating_sub(3)).clamp(1, MOST_BLOOM_LEVELS),
            most_samples,
            ..Self::default()
        }
    }
}
