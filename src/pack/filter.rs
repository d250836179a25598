//! Pixel filters. Camera rays are spread in proportion to one, so every sample has the same weight.

use super::records::FILTER_STEPS;
use crate::scene::Filter;
use std::f32::consts::PI;

impl Filter {
    fn radius(self) -> f32 {
        match self {
            Self::Box => 0.5,
            Self::Tent => 1.0,
            Self::Gaussian | Self::BlackmanHarris => 1.5,
        }
    }

    /// `x` runs from -1 to 1 across it.
    fn weight(self, x: f32) -> f32 {
        match self {
            Self::Box => 1.0,
            Self::Tent => 1.0 - x.abs(),
            Self::Gaussian => (-4.5 * x * x).exp() - (-4.5f32).exp(),
            Self::BlackmanHarris => (0..)
                .zip([0.35875, 0.48829, 0.14128, 0.01168])
                .map(|(k, a)| a * (k as f32 * PI * x).cos())
                .sum(),
        }
    }

    /// The offsets that divide its weight into `FILTER_STEPS` equal parts.
    pub fn offsets(self) -> Vec<f32> {
        const SLICES: usize = 4096;
        let position = |slice: f64| (2.0 * slice / SLICES as f64 - 1.0) as f32;
        let mut below = vec![0.0];
        for slice in 0..SLICES {
            below.push(below[slice] + f64::from(self.weight(position(slice as f64 + 0.5))));
        }
        let offset = |step: u32| {
            let wanted = below[SLICES] * f64::from(step) / f64::from(FILTER_STEPS);
            let slice = below
                .partition_point(|&below| below < wanted)
                .clamp(1, SLICES)
                - 1;
            self.radius()
                * position(
                    slice as f64 + (wanted - below[slice]) / (below[slice + 1] - below[slice]),
                )
        };
        (0..=FILTER_STEPS).map(offset).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_invert_the_filters_distribution() {
        let eighth = FILTER_STEPS as usize / 8;
        for (filter, step, wanted) in [
            (Filter::Box, 0, -0.5),
            (Filter::Box, 6, 0.25),
            (Filter::Tent, 1, -0.5),
            (Filter::Gaussian, 4, 0.0),
            (Filter::BlackmanHarris, 8, 1.5),
        ] {
            let offset = filter.offsets()[step * eighth];
            assert!((offset - wanted).abs() < 1e-3, "{filter:?}: {offset}");
        }
    }
}
