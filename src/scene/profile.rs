//! A lamp's measured intensity in each direction.

use super::error::{Result, bail};
use super::validate;
use std::path::PathBuf;

/// Candelas over angles from a lamp's axis, in planes around it. They are blended linearly between the angles.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub(crate) polar: Vec<f32>,
    pub(crate) planes: Vec<f32>,
    pub(crate) candelas: Vec<f32>,
    #[doc(hidden)]
    pub file: Option<PathBuf>,
}

impl Profile {
    /// `polar` rises within 0 to 180 degrees, and beyond its ends there is no light. `planes` rises from 0 to
    /// 360, anticlockwise as seen from behind the lamp. `candelas` has a value for each polar angle of each plane in turn.
    pub fn new(polar: Vec<f32>, planes: Vec<f32>, candelas: Vec<f32>) -> Result<Self> {
        for (what, angles, most) in [("vertical", &polar, 180.0), ("horizontal", &planes, 360.0)] {
            let is_within = angles.iter().all(|it| (0.0..=most).contains(it));
            if angles.len() < 2 || !is_within || !angles.is_sorted_by(|a, b| a < b) {
                bail!("expected two {what} angles or more, rising within 0 to {most} degrees");
            }
        }
        if (planes[0], planes[planes.len() - 1]) != (0.0, 360.0) {
            bail!("expected the horizontal angles to go all the way round");
        } else if candelas.len() != polar.len() * planes.len() {
            bail!("expected a value for each pair of angles");
        }
        validate::amounts("a profile", &candelas)?;
        Ok(Self {
            polar,
            planes,
            candelas,
            file: None,
        })
    }

    /// All its light.
    pub fn lumens(&self) -> f32 {
        let of_plane = |values: &[f32]| {
            let span = |(angles, values): (&[f32], &[f32])| {
                let [a, b] = [0, 1].map(|i| f64::from(angles[i]).to_radians());
                let [at_a, at_b] = [0, 1].map(|i| f64::from(values[i]));
                at_a * a.cos() - at_b * b.cos() + (at_b - at_a) * (b.sin() - a.sin()) / (b - a)
            };
            self.polar.windows(2).zip(values.windows(2)).map(span).sum()
        };
        let each: Vec<f64> = self
            .candelas
            .chunks(self.polar.len())
            .map(of_plane)
            .collect();
        let wedge = |(angles, sums): (&[f32], &[f64])| {
            f64::from(angles[1] - angles[0]).to_radians() * sums[0].midpoint(sums[1])
        };
        self.planes
            .windows(2)
            .zip(each.windows(2))
            .map(wedge)
            .sum::<f64>() as f32
    }

    /// Whether all of that goes ahead of the lamp.
    pub(crate) fn shines_ahead(&self) -> bool {
        let ahead = self.polar.partition_point(|it| *it <= 90.0);
        let mut planes = self.candelas.chunks(self.polar.len());
        ahead == self.polar.len()
            || planes.all(|it| it[ahead.saturating_sub(1)..].iter().all(|it| *it == 0.0))
    }
}
