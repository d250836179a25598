//! Counts frames and samples, for the title, the noise plot and `--stats`.

use super::viewport::FrameProgress;
use crate::scene::Scene;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// The rates on show are means over this long.
const SPAN: f64 = 0.5;
/// Each point of the noise plot comes this many times as late as the one before.
const PLOT_STEP: f64 = 1.3;

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub frames: u64,
    pub seconds: f64,
    samples: f64,
    /// Of the frames that traced.
    tracing_seconds: f64,
}

impl Count {
    fn add(&mut self, progress: &FrameProgress, seconds: f64) {
        self.frames += 1;
        self.seconds += seconds;
        self.samples += progress.samples;
        self.tracing_seconds += if progress.samples > 0.0 { seconds } else { 0.0 };
    }

    pub fn frames_per_second(&self) -> f64 {
        self.frames as f64 / self.seconds.max(1e-9)
    }

    pub fn samples_per_second(&self) -> f64 {
        self.samples / self.tracing_seconds.max(1e-9)
    }
}

#[derive(Default)]
pub struct FrameStats {
    pub spp: u32,
    /// The frames that `--frames` counts.
    pub total: Count,
    /// The last span in which anything was traced.
    pub recent: Count,
    open: Count,
    pub first_image: Option<Instant>,
    /// Seconds of tracing since the sum began, and the relative error then.
    pub noise: Vec<[f64; 2]>,
    summed_seconds: f64,
    scene: Weak<Scene>,
    /// When the oldest edit that is not yet on screen may have been made.
    edit: Option<Instant>,
    /// How long each edit took to reach the screen.
    pub edits: Vec<Duration>,
}

impl FrameStats {
    pub fn frame(&mut self, progress: &FrameProgress, seconds: f64, counts: bool) {
        if progress.spp < self.spp || !progress.whole {
            (self.noise, self.summed_seconds) = (Vec::new(), 0.0);
        }
        self.spp = progress.spp;
        if counts {
            self.total.add(progress, seconds);
        }
        if progress.samples > 0.0 {
            self.summed_seconds += seconds;
            self.open.add(progress, seconds);
            if self.open.seconds > SPAN {
                self.recent = std::mem::take(&mut self.open);
            } else if self.recent.seconds <= SPAN {
                self.recent = self.open;
            }
        }
        if progress.current {
            self.first_image.get_or_insert_with(Instant::now);
        }
    }

    /// Takes a new version of the scene for an edit, made at `earliest` or later.
    pub fn follow(&mut self, scene: &Arc<Scene>, earliest: Instant) {
        let before = std::mem::replace(&mut self.scene, Arc::downgrade(scene));
        if self.first_image.is_some() && !before.ptr_eq(&self.scene) {
            self.edit.get_or_insert(earliest);
        }
    }

    pub fn awaits_edit(&self) -> bool {
        self.edit.is_some()
    }

    pub fn edit_shown(&mut self) {
        self.edits.extend(self.edit.take().map(|at| at.elapsed()));
    }

    /// Whether the plot is due another point. Measuring stalls the device, so they grow rarer.
    pub fn wants_noise(&self) -> bool {
        let last = self.noise.last().map_or(0.0, |point| point[0]);
        self.spp > 1 && self.summed_seconds > (PLOT_STEP * last).max(last + 0.2)
    }

    pub fn add_noise(&mut self, error: f32) {
        self.noise.push([self.summed_seconds, f64::from(error)]);
    }
}

impl std::fmt::Display for FrameStats {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let rate = match self.recent.samples_per_second() {
            rate if rate < 1e6 => format!("{:.0} k", rate / 1e3),
            rate if rate < 1e7 => format!("{:.1} M", rate / 1e6),
            rate => format!("{:.0} M", rate / 1e6),
        };
        write!(f, "{} spp | {rate} samples/s", self.spp)
    }
}
