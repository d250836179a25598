//! The film on the device.
//!
//! A lane owns a pixel's sum while it adds to it. So that a small picture still has work for every
//! lane, each pixel has several sums, its strands: sample `i` goes to strand `i % strands`.

use super::records::{COUNT_DROPPED, COUNT_RAYS, Layers, Sum};
use super::{Film, Result};
use crate::device::{Buffer, Device, Info};
use crate::scene::color::luminance;
use glam::DVec3;
use rayon::prelude::*;

/// A GPU has enough to do with this many sums for each compute unit.
const SUMS_A_UNIT: usize = 4096;
const MOST_STRANDS: usize = 4096;

pub struct Sums {
    pub size: [u32; 2],
    pub strands: u32,
    pub sums: Buffer<Sum>,
    /// Empty unless they are kept.
    pub layers: Buffer<Layers>,
    pub counters: Buffer<u32>,
}

fn strands(info: &Info, pixels: usize) -> usize {
    let wanted = info.compute_units as usize * if info.is_gpu { SUMS_A_UNIT } else { 64 };
    wanted
        .div_ceil(pixels.max(1))
        .next_power_of_two()
        .min(MOST_STRANDS)
}

impl Sums {
    /// The bytes of its sums and of its layers.
    pub fn sizes(info: &Info, size: [u32; 2], with_layers: bool) -> [u64; 2] {
        let pixels = size[0] as usize * size[1] as usize;
        let each = [
            size_of::<Sum>(),
            usize::from(with_layers) * size_of::<Layers>(),
        ];
        each.map(|bytes| (bytes * strands(info, pixels) * pixels) as u64)
    }

    pub fn new(device: &Device, size: [u32; 2], with_layers: bool) -> Result<Self> {
        let pixels = size[0] as usize * size[1] as usize;
        let strands = strands(device.info(), pixels);
        device.check_room(&Self::sizes(device.info(), size, with_layers))?;
        Ok(Self {
            size,
            strands: strands as u32,
            sums: device.zeroed(strands * pixels)?,
            layers: device.zeroed(if with_layers { strands * pixels } else { 0 })?,
            counters: device.zeroed(4)?,
        })
    }

    pub fn pixels(&self) -> usize {
        self.sums.len() / self.strands as usize
    }

    pub fn has_layers(&self) -> bool {
        !self.layers.is_empty()
    }

    pub fn clear(&self) -> Result<()> {
        self.sums.clear()?;
        self.layers.clear()?;
        Ok(self.counters.clear()?)
    }

    pub fn rays(&self) -> Result<u64> {
        self.counted(COUNT_RAYS)
    }

    fn counted(&self, counter: u32) -> Result<u64> {
        let mut words = [0; 2];
        self.counters.read_into(counter as usize, &mut words)?;
        Ok(u64::from(words[0]) | u64::from(words[1]) << 32)
    }

    pub fn read(&self) -> Result<Film> {
        let (all, all_layers, pixels) = (self.sums.read()?, self.layers.read()?, self.pixels());
        let strands = |pixel: usize| all[pixel..].iter().step_by(pixels);
        let sum = |pixel| {
            strands(pixel)
                .map(|s| s.high.truncate().as_dvec3() + s.low.truncate().as_dvec3())
                .sum::<DVec3>()
        };
        let count = |pixel| strands(pixel).map(|sum| sum.high.w.to_bits()).sum::<u32>();
        let layers = |pixel: usize| {
            let mut layers = Layers::default();
            all_layers[pixel..]
                .iter()
                .step_by(pixels)
                .for_each(|strand| layers.merge(strand));
            layers.square =
                strands(pixel).map(|sum| sum.low.w).sum::<f32>() / count(pixel).max(1) as f32;
            layers
        };
        let each = || (0..pixels).into_par_iter();
        Ok(Film {
            size: self.size,
            sums: each().map(|pixel| sum(pixel).into()).collect(),
            counts: each().map(count).collect(),
            dropped: self.counted(COUNT_DROPPED)?,
            layers: self.has_layers().then(|| each().map(layers).collect()),
        })
    }

    /// Replaces the sums with a film's, which has their size.
    pub fn write(&self, film: &Film) -> Result<()> {
        self.clear()?;
        let sum = |pixel: usize| {
            let (exact, count) = (DVec3::from(film.sums[pixel]), film.counts[pixel]);
            let (high, samples) = (exact.as_vec3(), count.max(1) as f32);
            let square = film
                .layers
                .as_ref()
                .map_or(luminance(high / samples).powi(2), |layers| {
                    layers[pixel].square
                });
            let low = (exact - high.as_dvec3()).as_vec3();
            Sum {
                high: high.extend(f32::from_bits(count)),
                low: low.extend(square * samples),
            }
        };
        self.sums.write(
            0,
            &(0..self.pixels())
                .into_par_iter()
                .map(sum)
                .collect::<Vec<_>>(),
        )?;
        if let Some(layers) = film.layers.as_ref().filter(|_| self.has_layers()) {
            self.layers.write(0, layers)?;
        }
        Ok(self.counters.write(
            COUNT_DROPPED as usize,
            &[film.dropped as u32, (film.dropped >> 32) as u32],
        )?)
    }
}
