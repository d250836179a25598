//! Judging whether a guide pays, from small pictures with and without it. Their cost is counted in rays, and not timed.

use crate::render::Result;
use crate::render::adaptive::darkest;
use crate::render::device_film::DeviceFilm;
use crate::render::scratch::ScratchPicture;
use crate::scene::color::luminance;
use glam::Vec3;

/// A trial takes two pictures of this many points a side, with so many samples of each.
const SIDE: u32 = 64;
const SAMPLES: u32 = 32;
/// Longer paths would add more time than noise.
const MOST_BOUNCES: u32 = 12;

/// A guided ray takes about this many times as long.
const OVERHEAD: f64 = 1.25;
/// A picture whose samples have less relative variance is clean before a guide could pay for its training.
const EASY: f64 = 0.25;

/// Its pixels are points, so that their noise is the light's alone.
pub fn picture(number: u64) -> ScratchPicture {
    ScratchPicture {
        side: SIDE,
        has_point_pixels: true,
        samples: 0..SAMPLES,
        number,
        flags: 0,
        max_bounces: MOST_BOUNCES,
    }
}

/// The pictures that one way of sampling has given.
#[derive(Default)]
pub struct Trial {
    pictures: Vec<Vec<f64>>,
    rays: u64,
}

impl Trial {
    /// Waits, and reads a picture.
    pub fn add(&mut self, film: &DeviceFilm) -> Result<()> {
        let pixels = film.read(false)?.picture().pixels;
        self.pictures.push(
            pixels
                .iter()
                .map(|it| f64::from(luminance(Vec3::from(*it))))
                .collect(),
        );
        self.rays += film.rays()?;
        Ok(())
    }

    pub fn is_whole(&self) -> bool {
        self.pictures.len() == 2
    }

    pub fn is_easy(&self) -> bool {
        let variance = 2.0 * self.distance_from(&mean(&[self])) * f64::from(SAMPLES);
        log::debug!("an unguided sample has a relative variance of {variance:.3}");
        variance < EASY
    }

    /// How many times sooner this reaches an error than `plain`.
    pub fn gain_over(&self, plain: &Self) -> f64 {
        // Pictures that all missed the light agree, so each is held to the mean of all four. That distance is
        // five eighths of its own variance and one eighth of the other's.
        let level = mean(&[self, plain]);
        let (own, other) = (self.distance_from(&level), plain.distance_from(&level));
        let variances = (5.0 * other - own) / (5.0 * own - other).max(f64::MIN_POSITIVE);
        log::debug!(
            "the guide cuts the variance {variances:.2} times, with {} rays for {}",
            self.rays,
            plain.rays
        );
        variances * plain.rays as f64 / (OVERHEAD * self.rays as f64)
    }

    /// The mean square, relative to each pixel or, in the dark, to a tenth of the picture's level.
    fn distance_from(&self, level: &[f64]) -> f64 {
        let floor = darkest(level.iter().copied())
            .powi(2)
            .max(f64::MIN_POSITIVE);
        let pairs = self.pictures.iter().flat_map(|it| it.iter().zip(level));
        let sum: f64 = pairs
            .map(|(own, level)| (own - level).powi(2) / (level * level + floor))
            .sum();
        sum / (self.pictures.len() * level.len()) as f64
    }
}

fn mean(trials: &[&Trial]) -> Vec<f64> {
    let all: Vec<_> = trials.iter().flat_map(|it| &it.pictures).collect();
    let pixel = |i: usize| all.iter().map(|it| it[i]).sum::<f64>() / all.len() as f64;
    (0..all[0].len()).map(pixel).collect()
}
