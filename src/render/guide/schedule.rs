//! What is learned before which sample. It depends on the whole picture's settings alone, so that every part of a render has the same guides.

use super::records::{TRAINING_DEPTH, TRAINING_SIDE, TrainingVertex};
use super::trial;
use crate::device::Info;
use crate::render::Settings;
use crate::render::records::LAUNCH_TRAINS;
use crate::render::scratch::ScratchPicture;

pub const UNGUIDED_PATHS: u32 = 1 << 22;

/// Each stage's first sample, as a multiple of the first stage's; and its trainings, each of so many 32nds of the unguided paths.
const STAGES: [(u32, &[u32]); 4] = [(1, &[2, 4]), (4, &[16]), (16, &[64]), (256, &[256])];
/// No stage begins after this sample.
const LATEST_START: u32 = 4096;
/// Training records about this many paths at once for each compute unit, within a 32nd of the device's memory.
const BATCH_PATHS_A_UNIT: u64 = 8192;

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub purpose: Purpose,
    pub picture: ScratchPicture,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    UnguidedTrial,
    GuidedTrial,
    /// One batch of a training that has this many samples of each pixel.
    Training(u32),
}

/// The first sample of a stage, if there is one.
pub fn start(settings: &Settings, stage: usize) -> Option<u32> {
    let pixels = u64::from(settings.size[0]) * u64::from(settings.size[1]);
    // The window shows its first samples at once, and most views last no longer.
    let least = if settings.editing { 16 } else { 2 };
    // Renders often end at a power of two, and then not just after a training.
    let first = 1u64
        << (u64::from(settings.unguided_paths) / pixels)
            .max(least)
            .ilog2();
    let start = u32::try_from(first * u64::from(STAGES.get(stage)?.0)).ok()?;
    (start <= LATEST_START && settings.max_bounces > 0 && settings.guiding != Some(false))
        .then_some(start)
}

/// `with_trial` ends them with a trial of the new guide.
pub fn jobs(info: &Info, settings: &Settings, stage: usize, with_trial: bool) -> Vec<Job> {
    let mut jobs = Vec::new();
    let mut numbers = 16 * stage as u64..;
    let trial = |purpose, number| Job {
        purpose,
        picture: trial::picture(number),
    };
    if stage == 0 && settings.guiding.is_none() {
        jobs.extend((0..2).map(|it| trial(Purpose::UnguidedTrial, u64::MAX - it)));
    }
    for (share, number) in STAGES[stage].1.iter().zip(&mut numbers) {
        let paths = u64::from(settings.unguided_paths) * u64::from(*share) / 32;
        let samples = (paths / u64::from(TRAINING_SIDE * TRAINING_SIDE)).next_power_of_two() as u32;
        let batch = samples.min(batch_samples(info));
        jobs.extend((0..samples).step_by(batch as usize).map(|first| Job {
            purpose: Purpose::Training(samples),
            picture: ScratchPicture {
                side: TRAINING_SIDE,
                has_point_pixels: false,
                samples: first..first + batch,
                number,
                flags: LAUNCH_TRAINS,
                max_bounces: TRAINING_DEPTH - 1,
            },
        }));
    }
    if with_trial {
        jobs.extend(numbers.take(2).map(|it| trial(Purpose::GuidedTrial, it)));
    }
    jobs
}

/// The most samples of each pixel that training records at once.
fn batch_samples(info: &Info) -> u32 {
    let bytes = u64::from(TRAINING_DEPTH) * size_of::<TrainingVertex>() as u64;
    let wanted = u64::from(info.gpu_units()) * BATCH_PATHS_A_UNIT;
    let paths = wanted
        .max(1 << 17)
        .min(info.max_alloc.min(info.memory / 32) / bytes);
    1 << (paths / u64::from(TRAINING_SIDE * TRAINING_SIDE))
        .max(1)
        .ilog2()
}
