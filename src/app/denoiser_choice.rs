//! Finds the denoiser for a look that names none: the neural one, where the device runs it within a frame.

use super::pace::FRAME;
use super::waker::{BackgroundTask, Waker};
use crate::device::{Device, Result};
use crate::post::Denoiser;
use crate::post::neural::NeuralDenoiser;
use std::time::Duration;

/// What the denoiser may take of each frame.
const BUDGET: f64 = FRAME / 2.0;
/// The sides of the squares that it is timed on.
const SIDES: [u32; 4] = [128, 256, 512, 1024];

#[derive(Default)]
pub struct DenoiserChoice {
    compiling: Option<BackgroundTask<Result<NeuralDenoiser>>>,
    /// Of a picture that the neural denoiser has time and memory for.
    most_pixels: Option<u64>,
}

impl DenoiserChoice {
    pub fn is_pending(&self) -> bool {
        self.compiling.is_some()
    }

    pub fn at_size(&self, [width, height]: [u32; 2]) -> Denoiser {
        match self.most_pixels {
            Some(most) if u64::from(width) * u64::from(height) <= most => Denoiser::Neural,
            _ => Denoiser::Fast,
        }
    }

    /// Compiles on another thread once it is wanted. The timing is done on this one, so that no tracing falls into it.
    pub fn poll(&mut self, device: &Device, is_wanted: bool, waker: &Waker) {
        if is_wanted && device.info().is_gpu && self.most_pixels.is_none() && !self.is_pending() {
            let device = device.clone();
            self.compiling = Some(waker.spawn(move || NeuralDenoiser::new(&device)));
        }
        if let Some(compiled) = BackgroundTask::take(&mut self.compiling, Duration::ZERO) {
            let measured = compiled.and_then(|mut network| {
                let room = network.most_pixels();
                most_pixels(room, |side| network.seconds_for([side; 2]))
            });
            log::debug!("the neural denoiser fits a frame up to these pixels: {measured:?}");
            self.most_pixels = Some(measured.unwrap_or_else(|error| {
                log::warn!("the fast denoiser stays, because the neural one failed: {error}");
                0
            }));
            waker.wake_in(Duration::ZERO);
        }
    }
}

/// Small squares are mostly the cost of launching, and large ones would hold up the window on a slow device.
fn most_pixels(room: u64, mut seconds_for: impl FnMut(u32) -> Result<f64>) -> Result<u64> {
    let (mut most, area) = (0, |side: u32| u64::from(side * side));
    for side in SIDES.into_iter().filter(|it| area(*it) <= room) {
        let seconds = seconds_for(side)?;
        most = (area(side) as f64 * BUDGET / seconds) as u64;
        if seconds > BUDGET / 2.0 {
            break;
        }
    }
    Ok(most.min(room))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The choice at 1920x1080, and the seconds that the timing took.
    fn chosen(room: u64, seconds_per_pixel: f64) -> (Denoiser, f64) {
        let mut spent = 0.0;
        let most = most_pixels(room, |side| {
            let seconds = 5e-4 + seconds_per_pixel * f64::from(side * side);
            spent += seconds;
            Ok(seconds)
        });
        let choice = DenoiserChoice {
            compiling: None,
            most_pixels: most.ok(),
        };
        (choice.at_size([1920, 1080]), spent)
    }

    #[test]
    fn the_neural_denoiser_needs_both_the_time_and_the_memory() {
        assert_eq!(chosen(u64::MAX, 2e-9).0, Denoiser::Neural);
        assert_eq!(chosen(u64::MAX, 5e-9).0, Denoiser::Fast);
        assert_eq!(chosen(1 << 20, 2e-9).0, Denoiser::Fast);
        assert_eq!(DenoiserChoice::default().at_size([1, 1]), Denoiser::Fast);
    }

    #[test]
    fn a_slow_device_is_timed_on_small_pictures_alone() {
        for seconds_per_pixel in [1e-8, 5e-8, 2e-7, 1e-6] {
            assert!(chosen(u64::MAX, seconds_per_pixel).1 < 2.0 * FRAME);
        }
    }
}
