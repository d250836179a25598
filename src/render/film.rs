//! A render's sums on the host, and the picture that they make.

use super::compositing::Compositing;
use super::formulas::{caught_shadow, shadow_variance};
use super::records::Aovs;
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
    pub compositing: Compositing,
}

/// Linear Rec. 709 radiance, top row first. Where it is transparent, it is multiplied by its alpha.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[f32; 3]>,
    pub aovs: Option<Vec<Aovs>>,
    pub compositing: Compositing,
}

impl Film {
    /// The samples of single pixels that were traced for it.
    pub fn samples(&self) -> u64 {
        self.counts.iter().copied().map(u64::from).sum::<u64>() + self.dropped
    }

    /// Adds other samples of the same pixels. AOVs are kept only if both have them.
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
        let [ours, theirs] = [&self.aovs, &other.aovs].map(|it| it.as_deref().unwrap_or_default());
        self.compositing.merge(&other.compositing, ours, theirs);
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
        self.picture_with(self.aovs.clone(), self.compositing.clone())
    }

    /// The same, with no copy of the AOVs.
    pub fn into_picture(mut self) -> Picture {
        let (aovs, compositing) = (self.aovs.take(), std::mem::take(&mut self.compositing));
        self.picture_with(aovs, compositing)
    }

    fn picture_with(&self, mut aovs: Option<Vec<Aovs>>, mut compositing: Compositing) -> Picture {
        let mean = |(sum, count): (&[f64; 3], &u32)| {
            (DVec3::from(*sum) / f64::from(*count.max(&1)))
                .as_vec3()
                .to_array()
        };
        let mut pixels: Vec<[f32; 3]> = self.sums.par_iter().zip(&self.counts).map(mean).collect();
        compositing.fit_to(&pixels);
        for (index, (pixel, aovs)) in pixels.iter_mut().zip(aovs.iter_mut().flatten()).enumerate() {
            let shadow = caught_shadow(aovs.lit, aovs.unshadowed);
            let behind = Vec3::from(aovs.behind) * (1.0 - shadow);
            compositing.add_background(index, behind);
            let before = luminance(Vec3::from(*pixel));
            *pixel = (Vec3::from(*pixel) + behind).into();
            aovs.square += luminance(Vec3::from(*pixel)).powi(2) - before.powi(2)
                + shadow_variance(shadow, luminance(aovs.behind.into()));
            // A clamped sample has lost light since its direct part was noted.
            aovs.direct = (Vec3::from(aovs.direct) + behind)
                .min((*pixel).into())
                .into();
            aovs.alpha += aovs.coverage * shadow;
            (aovs.lit, aovs.unshadowed, aovs.behind, aovs.coverage) = Default::default();
        }
        Picture {
            size: self.size,
            pixels,
            aovs,
            compositing,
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

    /// The light that is not direct, in a pixel of this colour.
    pub fn indirect(&self, color: [f32; 3]) -> [f32; 3] {
        [0, 1, 2].map(|c| (color[c] - self.direct[c]).max(0.0))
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
