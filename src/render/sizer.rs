//! Cutting the work into launches that each take a bounded time, from the times of those before.

use super::Result;
use super::launch::LaunchTimer;
use super::records::LaunchParams;
use crate::device::{Device, Info};
use std::collections::VecDeque;
use std::ops::Range;
use std::time::Instant;

/// The longest that a launch should take. Desktops stutter, and then reset the driver, under longer ones.
const LONGEST: f64 = 0.05;
/// A launch grows by up to this factor to spare a last, small one, which would leave most of a GPU idle.
const STRETCH: f64 = 1.2;
/// One launch runs while the next waits, so that the device is never idle.
const MOST_IN_FLIGHT: usize = 2;

/// A driver's clock is believed once it has agreed with the wall's on this many launches in a row.
/// Apple's ticks are 41.67 times too small, and older Rusticl gives constants.
const AGREEMENTS: u32 = 2;

/// How far the render has come. A pass gives one sample to each of some places.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorkCursor {
    pub passes: u32,
    /// The places that have had the next pass too.
    pub places: u32,
}

/// One launch: some passes over all places, or one over some.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub passes: Range<u32>,
    pub places: Range<u32>,
}

impl Batch {
    pub fn samples(&self) -> f64 {
        self.passes.len() as f64 * self.places.len() as f64
    }

    /// A launch of it, where pass 0 is `first_sample` and the film has so many partial sums.
    pub fn given_to(&self, params: LaunchParams, first_sample: u32, partials: u32) -> LaunchParams {
        let items_per_pixel = (self.passes.len() as u32).min(partials);
        LaunchParams {
            partials,
            first_sample: first_sample + self.passes.start,
            end_sample: first_sample + self.passes.end,
            items_per_pixel,
            first_item: self.places.start * items_per_pixel,
            end_item: self.places.end * items_per_pixel,
            samples_per_item: 1,
            ..params
        }
    }
}

impl WorkCursor {
    /// Takes about `samples` more, of `places` in all, up to the pass `until`.
    pub fn take(&mut self, samples: f64, places: u32, until: u32) -> Batch {
        let (fitting, left) = (samples / f64::from(places), until - self.passes);
        let whole = if fitting >= 1.0 && f64::from(left) <= STRETCH * fitting {
            left
        } else {
            fitting as u32
        };
        let batch = match (self.places, whole) {
            (0, 1..) => Batch {
                passes: self.passes..self.passes + whole,
                places: 0..places,
            },
            (first, _) => Batch {
                passes: self.passes..self.passes + 1,
                places: first..first.saturating_add((samples as u32).max(1)).min(places),
            },
        };
        *self = match batch.places.end {
            end if end == places => Self {
                passes: batch.passes.end,
                places: 0,
            },
            end => Self {
                places: end,
                ..*self
            },
        };
        batch
    }
}

pub struct LaunchSizer {
    /// The fewest samples that keep the device busy.
    fewest: f64,
    /// Samples a second.
    rate: Option<f64>,
    /// The samples of the longest launch that has been timed.
    proven: f64,
    in_flight: VecDeque<(LaunchTimer, Batch)>,
    agreements: u32,
    has_launched: bool,
}

impl LaunchSizer {
    pub fn new(info: &Info) -> Self {
        let fewest = f64::from(info.compute_units) * if info.is_gpu { 2048.0 } else { 256.0 };
        Self {
            fewest,
            rate: None,
            proven: 0.0,
            in_flight: VecDeque::new(),
            agreements: 0,
            has_launched: false,
        }
    }

    pub fn rate(&self) -> Option<f64> {
        self.rate
    }

    /// Waits until there is room for a launch, and says how many samples it should take to last this long.
    pub fn allowance(&mut self, seconds: f64) -> Result<f64> {
        while let Some((timer, batch)) = self.in_flight.front() {
            if self.in_flight.len() < MOST_IN_FLIGHT && !timer.is_done()? {
                break;
            }
            self.record(&batch.clone(), timer.seconds()?);
            self.in_flight.pop_front();
        }
        // The first few pixels may be all sky, so launches grow by steps.
        let samples = self
            .rate
            .map_or(0.0, |rate| rate * seconds.min(LONGEST))
            .min(8.0 * self.proven);
        Ok(samples.max(self.fewest))
    }

    fn record(&mut self, batch: &Batch, seconds: f64) {
        let samples = batch.samples();
        let rate = samples / seconds.max(1e-6);
        // A launch that leaves most of the device idle says little of its speed.
        let share = (samples / self.proven.max(1.0)).min(1.0);
        // One of several passes has seen the whole picture.
        let trust = share
            * if batch.passes.len() > 1 && share == 1.0 {
                1.0
            } else {
                0.5
            };
        self.rate = Some(
            self.rate
                .map_or(rate, |old| 1.0 / ((1.0 - trust) / old + trust / rate)),
        );
        self.proven = samples.max(0.9 * self.proven);
    }

    /// Has `enqueue` make a launch of a batch, and gives the time that it should take.
    /// Until the driver's clock is believed, this waits for it, and times it by the wall's.
    pub fn launch(
        &mut self,
        device: &Device,
        batch: &Batch,
        enqueue: impl FnOnce() -> crate::device::Result<LaunchTimer>,
    ) -> Result<f64> {
        if self.agreements >= AGREEMENTS {
            self.in_flight.push_back((enqueue()?, batch.clone()));
            device.flush()?;
            return Ok(self.rate.map_or(0.0, |rate| batch.samples() / rate));
        }
        device.finish()?;
        let began = Instant::now();
        let (told, wall) = (enqueue()?.seconds()?, began.elapsed().as_secs_f64());
        let agrees = (0.4 * wall..=1.1 * wall).contains(&told);
        self.agreements = if agrees { self.agreements + 1 } else { 0 };
        // A first launch may compile the kernels and take memory, which says nothing of the next.
        if !std::mem::replace(&mut self.has_launched, true) && !agrees {
            return Ok(0.0);
        }
        let seconds = if agrees { told } else { wall };
        self.record(batch, seconds);
        Ok(seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_of_any_size_cover_each_sample_once() {
        let (mut cursor, mut covered) = (WorkCursor::default(), vec![0; 7 * 100]);
        for samples in [0.0, 30.0, 1e9, 250.0, 99.0, 100.0]
            .into_iter()
            .cycle()
            .take(50)
        {
            if cursor.passes < 7 {
                let batch = cursor.take(samples, 100, 7);
                batch.passes.for_each(|pass| {
                    batch
                        .places
                        .clone()
                        .for_each(|place| covered[(pass * 100 + place) as usize] += 1)
                });
            }
        }
        assert_eq!(covered, vec![1; 700]);
    }
}
