//! A render's sums on the host, and the picture that they make.

use super::records::{Aovs, METER_CELLS, METER_KEY, METER_POINTS};
use crate::scene::color::luminance;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Sums of samples, top row first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Film {
    pub size: [u32; 2],
    pub sums: Vec<[f64; 3]>,
    pub counts: Vec<u32>,
    /// Samples that were left out for not being finite.
    pub dropped: u64,
    pub aovs: Option<Vec<Aovs>>,
}

/// Linear Rec. 709 radiance, top row first. Where it is transparent, it is multiplied by its alpha.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[f32; 3]>,
    pub aovs: Option<Vec<Aovs>>,
}

impl Film {
    /// Adds other samples of the same pixels. Layers are kept only if both have them.
    pub fn add(&mut self, other: &Self) {
        for (sum, more) in self
            .sums
            .as_flattened_mut()
            .iter_mut()
            .zip(other.sums.as_flattened())
        {
            *sum += more;
        }
        for (count, more) in self.counts.iter_mut().zip(&other.counts) {
            *count = count.saturating_add(*more);
        }
        self.dropped += other.dropped;
        match (&mut self.aovs, &other.aovs) {
            (Some(all), Some(more)) => all
                .iter_mut()
                .zip(more)
                .for_each(|(all, more)| all.merge(more)),
            (aovs, _) => *aovs = None,
        }
    }

    /// The means, with the shadows that were caught laid over what is behind them.
    pub fn picture(&self) -> Picture {
        let mean = |(sum, count): (&[f64; 3], &u32)| {
            (DVec3::from(*sum) / f64::from(*count.max(&1)))
                .as_vec3()
                .to_array()
        };
        let mut pixels: Vec<[f32; 3]> = self.sums.par_iter().zip(&self.counts).map(mean).collect();
        let mut aovs = self.aovs.clone();
        for (pixel, aovs) in pixels.iter_mut().zip(aovs.iter_mut().flatten()) {
            let shadow = if aovs.unshadowed > 0.0 {
                (1.0 - aovs.lit / aovs.unshadowed).clamp(0.0, 1.0)
            } else {
                0.0
            };
            let behind = Vec3::from(aovs.behind) * (1.0 - shadow);
            let before = luminance(Vec3::from(*pixel));
            *pixel = (Vec3::from(*pixel) + behind).into();
            aovs.square += luminance(Vec3::from(*pixel)).powi(2) - before.powi(2);
            aovs.direct = (Vec3::from(aovs.direct) + behind).into();
            aovs.alpha += aovs.coverage * shadow;
            (aovs.lit, aovs.unshadowed, aovs.behind, aovs.coverage) = Default::default();
        }
        Picture {
            size: self.size,
            pixels,
            aovs,
        }
    }
}

impl Aovs {
    /// Takes in other samples of the same pixel.
    pub fn merge(&mut self, other: &Self) {
        if other.samples == 0 {
            return;
        }
        if self.samples == 0 || other.depth < self.depth {
            (self.depth, self.id) = (other.depth, other.id);
        }
        self.samples = self.samples.saturating_add(other.samples);
        let weight = other.samples as f32 / self.samples as f32;
        let mut other = *other;
        self.means()
            .zip(other.means())
            .for_each(|(mean, more)| *mean += weight * (*more - *mean));
    }

    fn means(&mut self) -> impl Iterator<Item = &mut f32> {
        let colors = [
            &mut self.albedo,
            &mut self.normal,
            &mut self.direct,
            &mut self.behind,
        ];
        let numbers = [
            &mut self.alpha,
            &mut self.square,
            &mut self.lit,
            &mut self.unshadowed,
            &mut self.coverage,
        ];
        colors.into_iter().flatten().chain(numbers)
    }
}

impl Picture {
    /// The stops of exposure that bring it to a middling brightness. Pure black does not count.
    /// `kernels/post/meter.cl` reads the same.
    pub fn auto_exposure(&self) -> f32 {
        let [width, height] = self.size.map(|side| side as usize);
        let (cells, points) = (METER_CELLS as usize, METER_POINTS as usize);
        let along = |cell: usize, point: usize, side: usize| {
            (2 * (cell * points + point) + 1) * side / (2 * cells * points)
        };
        let cell = |cell: usize| {
            let at = |point| {
                along(cell / cells, point / points, height) * width
                    + along(cell % cells, point % points, width)
            };
            let each = (0..points * points).filter_map(|point| self.pixels.get(at(point)));
            each.map(|&pixel| luminance(pixel.into()).max(0.0))
                .sum::<f32>()
                / (points * points) as f32
        };
        let lit: Vec<f32> = (0..cells * cells)
            .map(cell)
            .filter(|mean| *mean > 0.0 && mean.is_finite())
            .map(f32::sqrt)
            .collect();
        match lit.len() {
            0 => 0.0,
            count => (METER_KEY / (lit.iter().sum::<f32>() / count as f32).powi(2)).log2(),
        }
    }
}
