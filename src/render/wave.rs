//! How a launch is cut into waves, and how the host learns that a wave is over.

use super::records::{COUNTER_STRIDE, LaunchParams};
use super::stages::QUEUES;
use crate::pack::declare::shared_constants;

/// The host must wait for the answer when it asks how far a wave is. So it first asks after this many
/// bounces, unless samples have still to begin, and then after each few.
const BOUNCES_UNASKED: u32 = 20;
const BOUNCES_BETWEEN_ASKING: u32 = 6;

shared_constants! {
    /// Places among a bounce's counters. The queues' lengths come first, in the order of the stages.
    RAYS_QUEUED: u32 = QUEUES as u32 * COUNTER_STRIDE;
    SHADOW_RAYS_QUEUED: u32 = RAYS_QUEUED + COUNTER_STRIDE;
    RAYS_TAKEN: u32 = SHADOW_RAYS_QUEUED + COUNTER_STRIDE;
    /// The camera rays at the end of their queue.
    RAYS_GENERATED: u32 = RAYS_TAKEN + COUNTER_STRIDE;
    /// The wave's samples that were begun before this bounce.
    SAMPLES_BEGUN: u32 = RAYS_GENERATED + COUNTER_STRIDE;
    LENGTH_WORDS: u32 = SAMPLES_BEGUN + COUNTER_STRIDE;
}

/// What the host knows of a wave's end.
pub struct Bounces {
    samples: u32,
    paths: u32,
    /// The most that a path traces after its first.
    more_rays: u32,
    /// It is known once every sample has begun.
    last: Option<u32>,
    next_question: u32,
}

impl Bounces {
    pub fn new(samples: u32, paths: u32, more_rays: u32) -> Self {
        let at_once = samples == paths;
        Self {
            samples,
            paths,
            more_rays,
            last: at_once.then_some(more_rays),
            next_question: if at_once {
                BOUNCES_UNASKED
            } else {
                samples.div_ceil(paths)
            },
        }
    }

    pub fn have_all_begun(&self) -> bool {
        self.last.is_some()
    }

    pub fn is_last(&self, bounce: u32) -> bool {
        self.last == Some(bounce)
    }

    pub fn is_question_due(&self, bounce: u32) -> bool {
        bounce + 1 == self.next_question
    }

    /// Takes in a bounce's counters, and says whether it has left nothing to shade.
    pub fn end_at(&mut self, bounce: u32, counters: &[u32]) -> bool {
        let [queued, generated, begun] =
            [RAYS_QUEUED, RAYS_GENERATED, SAMPLES_BEGUN].map(|at| counters[at as usize]);
        let all_begin = self.samples.saturating_sub(begun) <= self.paths.saturating_sub(queued);
        self.last = self.last.or(all_begin.then_some(bounce + self.more_rays));
        self.next_question += BOUNCES_BETWEEN_ASKING;
        // A driver that drops kernels must not keep a wave going.
        let most = (self.more_rays + 1).saturating_mul(self.samples.div_ceil(self.paths));
        all_begin && queued + generated == 0 || bounce > most
    }
}

pub fn samples_of(wave: &LaunchParams) -> u32 {
    (wave.end_item - wave.first_item) * wave.samples_per_item
}

/// Cuts a launch into even waves. Each has as many samples of a pixel as it may, since their rays are most alike.
pub fn waves(
    launch: LaunchParams,
    most_paths: u32,
    most_samples: u32,
) -> impl Iterator<Item = LaunchParams> {
    let even_share = |all: u32, most: u32| all.div_ceil(all.div_ceil(most));
    let samples_per_item = (launch.end_sample - launch.first_sample).div_ceil(launch.partials);
    let samples_per_item = even_share(samples_per_item, most_samples.min(most_paths).min(1024));
    let items = even_share(
        launch.end_item - launch.first_item,
        most_paths / samples_per_item,
    );
    let first_samples = (launch.first_sample..launch.end_sample)
        .step_by((samples_per_item * launch.partials) as usize);
    first_samples.flat_map(move |first_sample| {
        (launch.first_item..launch.end_item)
            .step_by(items as usize)
            .map(move |first_item| LaunchParams {
                first_sample,
                first_item,
                end_item: launch.end_item.min(first_item + items),
                samples_per_item,
                ..launch
            })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waves_cover_each_sample_once_and_fit_the_pool() {
        for (most_paths, most_samples) in [(1, 1), (7, 7), (50, 1), (50, 50), (10_000, 10_000)] {
            let launch = LaunchParams {
                partials: 4,
                items_per_pixel: 4,
                first_sample: 3,
                end_sample: 30,
                first_item: 8,
                end_item: 48,
                ..LaunchParams::default()
            };
            let mut covered = Vec::new();
            for wave in waves(launch, most_paths, most_samples) {
                assert!(samples_of(&wave) <= most_paths && wave.samples_per_item <= most_samples);
                for item in wave.first_item..wave.end_item {
                    let samples = (0..wave.samples_per_item)
                        .map(|nth| wave.first_sample + item % 4 + 4 * nth);
                    covered.extend(
                        samples
                            .filter(|&s| s < wave.end_sample)
                            .map(|s| (item / 4, s)),
                    );
                }
            }
            covered.sort();
            let all = (2..12).flat_map(|place| (3..30).map(move |sample| (place, sample)));
            assert_eq!(covered, all.collect::<Vec<_>>());
        }
    }
}
