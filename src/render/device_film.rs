//! The film on the device.
//!
//! A lane owns a pixel's sum while it adds to it. So that a small picture still has work for every
//! lane, each pixel has several sums, its partial sums: sample `i` goes to partial sum `i % partials`.

use super::compositing::{Compositing, CompositingLayout};
use super::records::{Aovs, COUNT_DROPPED, COUNT_RAYS, COUNTER_WORDS, Sum};
use super::{Film, Result};
use crate::device::{Buffer, Device, Info};
use crate::scene::color::luminance;
use bytemuck::Pod;
use glam::{DVec3, Vec4};
use rayon::prelude::*;

/// A GPU has enough to do with this many sums for each compute unit.
const SUMS_A_UNIT: usize = 4096;
const MOST_PARTIALS: usize = 4096;
/// The records of one copy to the host.
const READ_AT_ONCE: usize = 1 << 17;

pub struct DeviceFilm {
    pub size: [u32; 2],
    pub partials: u32,
    pub sums: Buffer<Sum>,
    /// Empty unless they are kept. After the last, each has the vectors of `layout`.
    pub aovs: Buffer<Aovs>,
    pub layout: CompositingLayout,
    pub counters: Buffer<u32>,
}

fn partials(info: &Info, pixels: usize) -> usize {
    let wanted = info.compute_units as usize * if info.is_gpu { SUMS_A_UNIT } else { 64 };
    wanted
        .div_ceil(pixels.max(1))
        .next_power_of_two()
        .min(MOST_PARTIALS)
}

/// The records of AOVs that hold this many vectors.
fn records_for(vectors: usize) -> usize {
    (vectors * size_of::<Vec4>()).div_ceil(size_of::<Aovs>())
}

impl DeviceFilm {
    /// The bytes of its sums and of its AOVs.
    pub fn sizes(info: &Info, size: [u32; 2], with_aovs: bool, stride: usize) -> [u64; 2] {
        let pixels = size[0] as usize * size[1] as usize;
        let each = [
            size_of::<Sum>(),
            usize::from(with_aovs) * size_of::<Aovs>() + stride * size_of::<Vec4>(),
        ];
        each.map(|bytes| (bytes * partials(info, pixels) * pixels) as u64)
    }

    pub fn new(
        device: &Device,
        size: [u32; 2],
        with_aovs: bool,
        layout: CompositingLayout,
    ) -> Result<Self> {
        device.check_room(&Self::sizes(
            device.info(),
            size,
            with_aovs,
            layout.stride(),
        ))?;
        Self::with_few_partials(device, size, with_aovs, layout, MOST_PARTIALS)
    }

    /// With no more partial sums than `most`, a power of two.
    pub fn with_few_partials(
        device: &Device,
        size: [u32; 2],
        with_aovs: bool,
        layout: CompositingLayout,
        most: usize,
    ) -> Result<Self> {
        let pixels = size[0] as usize * size[1] as usize;
        let partials = partials(device.info(), pixels).min(most);
        Ok(Self {
            size,
            partials: partials as u32,
            sums: device.zeroed(partials * pixels)?,
            aovs: device.zeroed(if with_aovs {
                partials * pixels + records_for(partials * pixels * layout.stride())
            } else {
                0
            })?,
            layout,
            counters: device.zeroed(COUNTER_WORDS as usize)?,
        })
    }

    pub fn pixels(&self) -> usize {
        self.sums.len() / self.partials as usize
    }

    pub fn has_aovs(&self) -> bool {
        !self.aovs.is_empty()
    }

    pub fn clear(&self) -> Result<()> {
        self.sums.clear()?;
        self.aovs.clear()?;
        Ok(self.counters.clear()?)
    }

    pub fn rays(&self) -> Result<u64> {
        self.counted(COUNT_RAYS)
    }

    pub fn counted(&self, counter: u32) -> Result<u64> {
        let mut words = [0; 2];
        self.counters.read_into(counter as usize, &mut words)?;
        Ok(u64::from(words[0]) | u64::from(words[1]) << 32)
    }

    /// `with_squares` gives it AOVs in any case, for their mean squares.
    pub fn read(&self, with_squares: bool) -> Result<Film> {
        let mut totals = vec![(DVec3::ZERO, 0u32, 0f32); self.pixels()];
        self.fold_partials(&self.sums, &mut totals, |(sum, count, square), it| {
            *sum += it.high.truncate().as_dvec3() + it.low.truncate().as_dvec3();
            (*count, *square) = (*count + it.high.w.to_bits(), *square + it.low.w);
        })?;
        let mut aovs =
            (self.has_aovs() || with_squares).then(|| bytemuck::zeroed_vec(self.pixels()));
        if let Some(aovs) = &mut aovs {
            if self.has_aovs() {
                self.fold_partials(&self.aovs, aovs, Aovs::merge)?;
            }
            let has_aovs = self.has_aovs();
            aovs.par_iter_mut()
                .zip(&totals)
                .for_each(|(it, (_, count, square))| {
                    it.square = square / *count.max(&1) as f32;
                    if !has_aovs {
                        (it.samples, it.alpha) = (*count, 1.0);
                    }
                });
        }
        Ok(Film {
            size: self.size,
            sums: totals.par_iter().map(|it| it.0.into()).collect(),
            counts: totals.par_iter().map(|it| it.1).collect(),
            dropped: self.counted(COUNT_DROPPED)?,
            aovs,
            compositing: self.merge_compositing()?,
        })
    }

    /// Adds each pixel's partial sums to its total, in order. They pass through one small buffer, because fresh memory is slow to fill.
    fn fold_partials<T: Pod + Sync, U: Send>(
        &self,
        all: &Buffer<T>,
        totals: &mut [U],
        add: impl Fn(&mut U, &T) + Sync,
    ) -> Result<()> {
        let (pixels, partials) = (totals.len(), self.partials as usize);
        let at_once = (READ_AT_ONCE / pixels.max(1)).clamp(1, partials);
        let mut buffer = bytemuck::zeroed_vec(at_once * pixels.min(READ_AT_ONCE));
        for partial in (0..partials).step_by(at_once) {
            for (run, totals) in totals.chunks_mut(READ_AT_ONCE).enumerate() {
                let length = totals.len();
                let read = &mut buffer[..length * at_once.min(partials - partial)];
                all.read_into(partial * pixels + run * READ_AT_ONCE, read)?;
                let each = totals.par_iter_mut().with_min_len(1024).enumerate();
                each.for_each(|(at, total)| {
                    read[at..]
                        .iter()
                        .step_by(length)
                        .for_each(|it| add(total, it))
                });
            }
        }
        Ok(())
    }

    /// The means of all partial sums.
    fn merge_compositing(&self) -> Result<Compositing> {
        let length = self.pixels() * self.layout.stride();
        if length == 0 {
            return Ok(Compositing::default());
        }
        let all = self.aovs.read()?;
        let (aovs, vectors) = all.split_at(self.sums.len());
        let vectors: &[[f32; 4]] = bytemuck::cast_slice(vectors);
        let partials =
            aovs.chunks(self.pixels())
                .zip(vectors.chunks(length))
                .map(|(aovs, sums)| {
                    let values = sums.iter().copied().map(Vec4::from).collect();
                    let mut means = Compositing {
                        layout: self.layout.clone(),
                        values,
                        manifests: None,
                    };
                    means.rescale(aovs.iter().map(|it| it.samples), true);
                    (means, aovs.to_vec())
                });
        let merged = partials.reduce(|(mut all, mut aovs), (more, theirs)| {
            all.merge(&more, &aovs, &theirs);
            aovs.iter_mut()
                .zip(&theirs)
                .for_each(|(own, more)| own.merge(more));
            (all, aovs)
        });
        Ok(merged.unwrap_or_default().0)
    }

    /// Replaces the sums with a film's, which has their size.
    pub fn write(&self, film: &Film) -> Result<()> {
        self.clear()?;
        let sum = |pixel: usize| {
            let (exact, count) = (DVec3::from(film.sums[pixel]), film.counts[pixel]);
            let (high, samples) = (exact.as_vec3(), count.max(1) as f32);
            let square = film
                .aovs
                .as_ref()
                .map_or(luminance(high / samples).powi(2), |aovs| aovs[pixel].square);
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
        if let Some(aovs) = film.aovs.as_ref().filter(|_| self.has_aovs()) {
            self.aovs.write(0, aovs)?;
            if self.layout.stride() > 0 {
                let mut sums = film.compositing.clone();
                sums.rescale(aovs.iter().map(|it| it.samples), false);
                self.aovs
                    .write(self.sums.len(), &bytemuck::pod_collect_to_vec(&sums.values))?;
            }
        }
        Ok(self.counters.write(
            COUNT_DROPPED as usize,
            &[film.dropped as u32, (film.dropped >> 32) as u32],
        )?)
    }
}
