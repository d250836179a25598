//! The host's side of the wavefront: the memory that paths wait in, and the order of the kernels in
//! `kernels/wavefront`.

use super::device_scene::DeviceScene;
use super::launch::{LaunchArguments, LaunchTimer, SizedKernel};
use super::path_state::ARRAYS;
use super::records::{COUNTER_STRIDE, LaunchParams, MOST_THIN_PASSES, SORTED_A_LANE};
use super::source::kernel_files;
use super::stages::{self, QUEUES};
use crate::device::{
    Arg, Buffer, Device, Program, Result, Value, kernel_arguments, parameter_macros,
};
use crate::scene::Features;
use glam::UVec4;

/// Each bounce ends with a wait for its longest ray, which costs little once a wave has this many paths a compute unit.
const PATHS_A_UNIT: u64 = 40 * 1024;
/// Beside a BVH of more bytes, waves have three fifths of that, which trades a little speed for memory.
const LARGE_GEOMETRY: u64 = 256 << 20;
/// The host asks whether any path is left only once in this many bounces, since it must wait for the answer.
const BOUNCES_UNASKED: u32 = 20;

/// The lengths of the shading queues and of the two queues of rays, and the rays taken from those.
const COUNTERS: usize = QUEUES + 3;
/// A shading stage gets lanes to fill the device this many times.
const SHADING_FILLS: u32 = 2;

kernel_arguments! {
    struct QueueArguments<'a> as "QUEUE" {
        /// Each shading stage's queue, one after another.
        queues: &'a Buffer<u32> = "global uint *restrict",
        capacity: Value<u32> = "uint",
        /// The queues' lengths in this bounce, and in the next.
        lengths: &'a Buffer<u32> = "global uint *restrict",
        next_lengths: &'a Buffer<u32> = "global uint *restrict",
    }
}

pub fn source(features: Features) -> String {
    let arrays: Vec<_> = ARRAYS
        .iter()
        .flat_map(|it| it.buffers)
        .map(|name| ("global uint4 *restrict", *name))
        .collect();
    let accessors: String = ARRAYS.iter().map(|it| it.accessors(features)).collect();
    [
        &QueueArguments::macros(),
        &parameter_macros("STATE", &arrays),
        "typedef struct { QUEUE_FIELDS STATE_FIELDS } Wavefront;\n",
        &accessors,
        kernel_files!(
            "wavefront/queue",
            "wavefront/generate",
            "wavefront/intersect",
            "wavefront/sort",
            "wavefront/shade",
            "wavefront/accumulate"
        ),
    ]
    .concat()
}

pub struct Wavefront {
    device: Device,
    features: Features,
    generate: SizedKernel,
    intersect: SizedKernel,
    sort: SizedKernel,
    shading: Vec<SizedKernel>,
    accumulate: SizedKernel,
    /// The paths that the buffers have room for.
    capacity: u32,
    /// The buffers of each of `ARRAYS`.
    state: Vec<Vec<Buffer<UVec4>>>,
    queues: Buffer<u32>,
    /// They swap roles at each bounce.
    lengths: [Buffer<u32>; 2],
}

impl Wavefront {
    /// It takes memory for its paths as launches need it.
    pub fn new(device: &Device, program: &Program, features: Features) -> Result<Self> {
        let kernel = |name: &str| SizedKernel::new(device, program, name);
        let shading = stages::shading(features).map(|name| kernel(&format!("shade_{name}_queue")));
        let lengths = || device.zeroed(COUNTERS * COUNTER_STRIDE as usize);
        Ok(Self {
            device: device.clone(),
            features,
            generate: kernel("generate_rays")?,
            intersect: kernel("intersect_rays")?,
            sort: kernel("sort_by_stage")?,
            shading: shading.collect::<Result<_>>()?,
            accumulate: kernel("accumulate")?,
            capacity: 0,
            state: Vec::new(),
            queues: device.zeroed(0)?,
            lengths: [lengths()?, lengths()?],
        })
    }

    /// Enqueues a launch as one wave or more.
    pub fn launch(&mut self, launch: &LaunchArguments, scene: &DeviceScene) -> Result<LaunchTimer> {
        let most = self.most_paths(scene.geometry_bytes());
        // A sample adds to its AOVs as it goes, so it must have its partial sum to itself.
        let most_samples = if self.features.contains(Features::AOVS) {
            1
        } else {
            most
        };
        let mut timer: Option<LaunchTimer> = None;
        for params in waves(launch.params.0, most, most_samples) {
            if self.capacity < paths_of(&params) {
                self.allocate(paths_of(&params).next_power_of_two().min(most))?;
            }
            let wave = self.wave(
                &LaunchArguments {
                    params: Value(params),
                    ..*launch
                },
                scene,
            )?;
            timer = Some(match timer {
                Some(earlier) => earlier.then(wave),
                None => wave,
            });
        }
        Ok(timer.expect("a launch has a sample"))
    }

    fn allocate(&mut self, paths: u32) -> Result<()> {
        // The old buffers go first, so that both need not fit.
        (self.capacity, self.state, self.queues) = (0, Vec::new(), self.device.zeroed(0)?);
        for array in ARRAYS {
            let length = array.stride(self.features) * paths as usize;
            let buffers = array.buffers.iter().map(|_| self.device.zeroed(length));
            self.state.push(buffers.collect::<Result<_>>()?);
        }
        (self.queues, self.capacity) = (self.device.zeroed(QUEUES * paths as usize)?, paths);
        Ok(())
    }

    fn wave(&mut self, launch: &LaunchArguments, scene: &DeviceScene) -> Result<LaunchTimer> {
        let (Value(params), [even, odd]) = (launch.params, &self.lengths);
        let queues = [[even, odd], [odd, even]].map(|[lengths, next_lengths]| QueueArguments {
            queues: &self.queues,
            capacity: Value(self.capacity),
            lengths,
            next_lengths,
        });
        let arguments = [0, 1].map(|bounce| {
            let state = self
                .state
                .iter()
                .flat_map(|buffers| buffers.iter().cycle().skip(bounce).take(buffers.len()));
            let state = state.map(|it| it as &dyn Arg).collect();
            [
                launch.arguments(),
                scene.arguments(self.features),
                queues[bounce].arguments(),
                state,
            ]
            .concat()
        });
        let has_thin_glass = self.features.contains(Features::GLASS | Features::CUTOUTS);
        let last_ray = params
            .max_bounces
            .saturating_add(u32::from(has_thin_glass) * MOST_THIN_PASSES);
        let paths = paths_of(&params);

        even.clear()?;
        let (first, mut kernels) = (self.generate.for_each(&arguments[0], paths)?, 1);
        for ray in 0..=last_ray {
            let now = ray as usize % 2;
            self.intersect.sharing(&arguments[now], 2 * paths, 1)?;
            kernels += 1;
            if (ray + 1).is_multiple_of(BOUNCES_UNASKED)
                && self.lengths[now].read()?[QUEUES * COUNTER_STRIDE as usize] == 0
            {
                break;
            }
            self.sort
                .for_each(&arguments[now], paths.div_ceil(SORTED_A_LANE))?;
            for stage in &mut self.shading {
                stage.sharing(&arguments[now], paths, SHADING_FILLS)?;
            }
            kernels += 1 + self.shading.len() as u64;
        }
        let items = params.end_item - params.first_item;
        let last = self.accumulate.for_each(&arguments[0], items)?;
        Ok(LaunchTimer::of_wave(first, last, kernels + 1))
    }

    fn most_paths(&self, geometry_bytes: u64) -> u32 {
        let info = self.device.info();
        let fifths = if geometry_bytes > LARGE_GEOMETRY {
            3
        } else {
            5
        };
        let wanted = u64::from(info.compute_units) * PATHS_A_UNIT / 5 * fifths;
        let arrays = ARRAYS
            .iter()
            .flat_map(|it| vec![it.stride(self.features) * size_of::<UVec4>(); it.buffers.len()]);
        let bytes = arrays
            .chain([QUEUES * size_of::<u32>()])
            .map(|it| it as u64);
        // A scene that nearly fills the device gets smaller waves.
        let free = info.memory.saturating_sub(self.device.memory_in_use());
        let room = (info.memory / 8).min(free / 2) / bytes.clone().sum::<u64>();
        let fitting = room.min(info.max_alloc / bytes.max().unwrap_or(1));
        wanted.min(fitting.max(self.capacity.into())).max(1) as u32
    }
}

fn paths_of(wave: &LaunchParams) -> u32 {
    (wave.end_item - wave.first_item) * wave.samples_per_item
}

/// Cuts a launch into even waves. Each has as many samples of a pixel as it may, since their rays are most alike.
fn waves(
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
                assert!(paths_of(&wave) <= most_paths && wave.samples_per_item <= most_samples);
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
