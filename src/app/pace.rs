//! Decides how long a frame may trace, and how large a moving picture may be.
//!
//! A frame costs its tracing plus an overhead: the post chain, the copy, the panels and the swap.
//! The overhead is measured, and the tracing gets the rest of the frame.

use std::collections::VecDeque;
use std::time::Duration;

/// A little under a sixtieth of a second, because frames scatter about their aim.
pub const FRAME: f64 = 1.0 / 66.0;
/// Input is answered at least this often, however slow the drawing.
const LONGEST_TRACE: f64 = 0.25;
/// Each level has this share of the pixels of the one before.
const LEVEL_RATIO: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// A sixteenth of the width and of the height.
const LAST_LEVEL: i32 = 16;
/// A larger picture must fit with this much to spare, or the size would flicker.
const HEADROOM: f64 = 0.85;
/// With fewer pixels for each compute unit, a GPU mostly waits for its longest rays. A smaller picture would take as long, so
/// its samples would seem dearer, and it would shrink again.
const LEAST_PIXELS_A_UNIT: u32 = 1024;

/// What the user is doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    /// Changing the picture.
    Moving,
    /// Using the mouse or the keys for something else.
    Attentive,
    Watching,
}

#[derive(Default)]
pub struct FramePacer {
    still: Overhead,
    moving: Overhead,
    level: i32,
}

/// The seconds of the last few frames that were not tracing.
#[derive(Default)]
struct Overhead(VecDeque<f64>);

impl Overhead {
    /// The median, which one stalled frame does not move.
    fn typical(&self) -> f64 {
        let mut sorted = Vec::from(self.0.clone());
        sorted.sort_by(f64::total_cmp);
        let middle = sorted.len().saturating_sub(1) / 2;
        sorted.get(middle).copied().unwrap_or(0.0)
    }
}

impl FramePacer {
    /// Notes a frame's seconds, and how many of them went on tracing.
    pub fn record(&mut self, moving: bool, frame: f64, tracing: f64) {
        let Overhead(recent) = match moving {
            true => &mut self.moving,
            false => &mut self.still,
        };
        recent.push_front((frame - tracing).max(0.0));
        recent.truncate(5);
    }

    /// How long the next frame may trace, and the most passes that it may finish, where a pass
    /// takes this many seconds. Whole passes keep the noise even, so only a user who is waiting
    /// for a panel gets part of one.
    pub fn allowance(&self, activity: Activity, pass: f64) -> (Duration, u32) {
        let budget = self.budget(activity == Activity::Moving);
        match (budget.as_secs_f64() / pass) as u32 {
            0 if activity == Activity::Attentive => (budget, 1),
            0 => (Duration::from_secs_f64(LONGEST_TRACE), 1),
            passes => (2 * budget, passes),
        }
    }

    fn budget(&self, moving: bool) -> Duration {
        let overhead = if moving { &self.moving } else { &self.still }.typical();
        let rest = FRAME - overhead;
        // Where drawing alone overfills the frame, starving the tracer would not buy the frame rate.
        let seconds = match moving {
            true => rest.max(0.25 * overhead),
            false => rest.max(-2.0 * rest).max(0.1 * FRAME),
        };
        Duration::from_secs_f64(seconds.min(LONGEST_TRACE))
    }

    /// The largest picture for this window that gets a sample in each moving frame, on a GPU of so many units, or 0.
    pub fn moving_size(
        &mut self,
        window: [u32; 2],
        seconds_per_sample: f64,
        gpu_units: u32,
    ) -> [u32; 2] {
        let pixels = f64::from(window[0]) * f64::from(window[1]);
        let (whole, least) = (
            pixels * seconds_per_sample,
            f64::from(gpu_units * LEAST_PIXELS_A_UNIT),
        );
        let budget = self.budget(true).as_secs_f64();
        let first_within = |seconds: f64| {
            let fits = |level: &i32| {
                whole * LEVEL_RATIO.powi(*level) <= seconds
                    || pixels * LEVEL_RATIO.powi(level + 1) < least
            };
            (0..LAST_LEVEL).find(fits).unwrap_or(LAST_LEVEL)
        };
        self.level = (self.level).clamp(first_within(budget), first_within(HEADROOM * budget));
        let scale = LEVEL_RATIO.powi(self.level).sqrt();
        window.map(|side| ((f64::from(side) * scale).round() as u32).max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: [u32; 2] = [1920, 1080];

    /// The size and the frame's seconds at which a machine with these costs settles.
    fn settle(per_sample: f64, per_frame: f64, per_pixel: f64) -> ([u32; 2], f64) {
        let mut pace = FramePacer::default();
        let mut frame = || {
            let size = pace.moving_size(WINDOW, per_sample, 0);
            let pixels = f64::from(size[0] * size[1]);
            let seconds = per_frame + pixels * (per_pixel + per_sample);
            pace.record(true, seconds, pixels * per_sample);
            (size, seconds)
        };
        let frames: Vec<_> = (0..60).map(|_| frame()).collect();
        assert!(frames[40..].iter().all(|f| *f == frames[59]), "{frames:?}");
        frames[59]
    }

    #[test]
    fn a_fast_device_keeps_the_full_size() {
        assert_eq!(settle(2e-9, 0.003, 1e-9).0, WINDOW);
    }

    #[test]
    fn a_slow_device_holds_sixty_frames_a_second_with_few_pixels_to_spare() {
        for per_sample in [8e-9, 3e-8, 1e-7, 5e-7] {
            let (size, seconds) = settle(per_sample, 0.004, 1e-9);
            assert!(
                (0.010..1.0 / 60.0).contains(&seconds),
                "{size:?}: {seconds}"
            );
        }
    }

    #[test]
    fn slow_drawing_does_not_starve_the_tracer() {
        assert!(settle(1e-8, 0.05, 0.0).0[0] > 1000);
        let mut pace = FramePacer::default();
        pace.record(false, 0.06, 0.01);
        assert!(pace.budget(false) > Duration::from_millis(50));
    }

    #[test]
    fn a_picture_does_not_shrink_away_where_tracing_has_a_fixed_cost() {
        let (mut pace, mut size) = (FramePacer::default(), WINDOW);
        for _ in 0..60 {
            let pixels = f64::from(size[0] * size[1]);
            let tracing = 0.004 + 3e-9 * pixels;
            pace.record(true, 0.0135 + tracing, tracing);
            size = pace.moving_size(WINDOW, tracing / pixels, 132);
        }
        assert!((480..600).contains(&size[0]), "{size:?}");
    }

    #[test]
    fn a_still_picture_holds_sixty_frames_a_second_while_one_pass_fits() {
        for overhead in [0.002, 0.008, 0.013, 0.0144] {
            let (mut pace, pass) = (FramePacer::default(), 0.0022);
            pace.record(false, overhead, 0.0);
            let frame = overhead + pass * f64::from(pace.allowance(Activity::Watching, pass).1);
            assert!((0.012..1.0 / 60.0).contains(&frame), "{overhead}: {frame}");
        }
    }

    #[test]
    fn one_stalled_frame_changes_nothing() {
        let mut pace = FramePacer::default();
        pace.record(false, 0.015, 0.01);
        let before = pace.budget(false);
        pace.record(false, 2.0, 0.01);
        assert_eq!(pace.budget(false), before);
    }

    #[test]
    fn frames_take_whole_passes_unless_that_would_keep_the_user_waiting() {
        let options = |activity, pass| FramePacer::default().allowance(activity, pass);
        assert_eq!(options(Activity::Attentive, 0.004).1, 3);
        assert_eq!(options(Activity::Attentive, 0.1).0.as_millis(), 15);
        assert_eq!(
            options(Activity::Watching, 9.0),
            (Duration::from_millis(250), 1)
        );
    }

    #[test]
    fn no_picture_is_empty() {
        assert_eq!(FramePacer::default().moving_size([1, 3], 1.0, 0), [1, 1]);
    }
}
