//! Adaptive sampling: which blocks still need samples.
//!
//! Tiles are judged only at fixed numbers of samples, so the picture does not depend on how its work was split.

use super::Result;
use super::device_film::DeviceFilm;
use super::launch::SizedKernel;
use super::records::{BLOCK, Sum};
use crate::device::{Buffer, Device, Value, kernel_arguments};

/// Fewer samples miss too much rare light to be judged by.
const FIRST_JUDGED: u32 = 16;

/// A block's relative variance of one sample, and its number of samples.
pub type BlockNoise = [f32; 2];

kernel_arguments! {
    struct NoiseArguments<'a> as "NOISE" {
        noise: &'a Buffer<glam::Vec4> = "global float4 *",
        sums: &'a Buffer<Sum> = "global const Sum *",
        size: Value<[u32; 2]> = "uint2",
        partials: Value<u32> = "uint",
        /// No error is relative to less than this luminance.
        darkest: Value<f32> = "float",
    }
}

/// In the dark, an error is relative to this: a tenth of the picture's typical luminance, which the eye adapts to.
pub fn darkest(luminances: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = luminances.len() as f64;
    0.1 * (luminances.map(|it| it.abs().sqrt()).sum::<f64>() / count).powi(2)
}

/// Waits, and measures each block.
pub fn measure(kernel: &mut SizedKernel, film: &DeviceFilm) -> Result<Vec<BlockNoise>> {
    let blocks: u32 = film.size.map(|side| side.div_ceil(BLOCK)).iter().product();
    let noise = &film.sums.device().zeroed(blocks as usize)?;
    let mut measure = |darkest: f32| -> Result<_> {
        let given = NoiseArguments {
            noise,
            sums: &film.sums,
            size: Value(film.size),
            partials: Value(film.partials),
            darkest: Value(darkest.max(f32::MIN_POSITIVE.sqrt())),
        };
        kernel.for_each(&given.arguments(), blocks)?;
        Ok(noise.read()?)
    };
    let first = measure(0.0)?;
    let measured = measure(darkest(first.iter().map(|block| f64::from(block.y))) as f32)?;
    Ok(measured.iter().map(|block| [block.x, block.z]).collect())
}

/// The blocks that are being sampled.
pub struct ActiveBlocks {
    grid: [u32; 2],
    /// `None` is all of them.
    chosen: Option<Vec<u32>>,
    pub on_device: Buffer<u32>,
    /// The samples that they had when last judged.
    judged_at: u32,
}

impl ActiveBlocks {
    pub fn all(device: &Device, size: [u32; 2]) -> Result<Self> {
        let grid = size.map(|side| side.div_ceil(BLOCK));
        Ok(Self {
            grid,
            chosen: None,
            on_device: device.zeroed((grid[0] * grid[1]) as usize)?,
            judged_at: 0,
        })
    }

    pub fn reset(&mut self) {
        (self.chosen, self.judged_at) = (None, 0);
    }

    pub fn are_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    /// Their pixels, with those that overhang the picture.
    pub fn places(&self) -> u32 {
        self.chosen.as_ref().map_or(self.on_device.len(), Vec::len) as u32 * BLOCK * BLOCK
    }

    /// Their pixels in a picture of this size.
    pub fn pixels(&self, [width, height]: [u32; 2]) -> u64 {
        let within = |side: u32, block: u32| u64::from(BLOCK.min(side - block * BLOCK));
        let one = |block: &u32| {
            within(width, block % self.grid[0]) * within(height, block / self.grid[0])
        };
        let all = u64::from(width) * u64::from(height);
        self.chosen
            .as_ref()
            .map_or(all, |chosen| chosen.iter().map(one).sum())
    }

    /// The next number of samples at which to judge: 16, 20, 24, 28, 32, 40 and so on.
    pub fn next_judgement(&self, samples: u32) -> u32 {
        let from = samples
            .max(self.judged_at.saturating_add(1))
            .max(FIRST_JUDGED);
        from.checked_next_multiple_of(1 << (from.ilog2() - 2))
            .unwrap_or(u32::MAX)
    }

    /// Keeps the blocks that have all the samples so far, and passes `keep`.
    pub fn keep(
        &mut self,
        noise: &[BlockNoise],
        samples: u32,
        keep: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let kept =
            (0..noise.len()).filter(|&block| noise[block][1] >= samples as f32 && keep(block));
        let kept: Vec<u32> = kept.map(|block| block as u32).collect();
        self.on_device.write(0, &kept)?;
        self.chosen = Some(kept);
        Ok(())
    }

    /// Stops the blocks that have reached a relative error.
    ///
    /// Samples in proportion to the variance would leave every block just at that error. Those that
    /// are quieter than the picture's mean get theirs in proportion to the deviation, which costs
    /// little and is the best use of samples.
    pub fn judge(&mut self, noise: &[BlockNoise], samples: u32, error: f32) -> Result<()> {
        let mean =
            noise.iter().map(|block| f64::from(block[0])).sum::<f64>() as f32 / noise.len() as f32;
        let [across, down] = self.grid.map(|side| side as usize);
        let wants_more = |block: usize| {
            // Light that is rare in a block shows sooner among its neighbours.
            let near = |at: usize, side: usize| at.saturating_sub(1)..(at + 2).min(side);
            let around = near(block / across, down)
                .flat_map(|y| near(block % across, across).map(move |x| noise[y * across + x][0]));
            let variance = noise[block][0].max(around.sum::<f32>() / 9.0);
            (variance * variance.max(mean)).sqrt() > error * error * samples as f32
        };
        self.judged_at = samples;
        self.keep(noise, samples, wants_more)
    }
}

/// The relative error of the whole picture.
pub fn error(noise: &[BlockNoise]) -> f32 {
    let each = noise
        .iter()
        .map(|[variance, samples]| f64::from(variance / samples.max(1.0)));
    (each.sum::<f64>() / noise.len() as f64).sqrt() as f32
}
