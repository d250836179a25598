//! The host's side of the wavefront: the memory that paths wait in, and the order of the kernels in
//! `kernels/wavefront`.

use super::device_scene::DeviceScene;
use super::launch::{LaunchArguments, LaunchTimer, SizedKernel};
use super::path_state::{ARRAYS, PASSES};
use super::records::{MOST_THIN_PASSES, SORTED_A_LANE};
use super::source::kernel_files;
use super::stages::{self, QUEUES};
use super::wave::{self, Bounces, samples_of, waves};
use crate::device::{
    Arg, Buffer, Device, Program, Result, Value, kernel_arguments, parameter_macros,
};
use crate::scene::Features;
use glam::UVec4;

/// Each bounce ends with a wait for its longest ray, which costs little once so many paths a compute unit are in flight.
const PATHS_A_UNIT: u64 = 32 * 1024;
/// A wave ends with bounces of a few paths, which cost little once it has this many times the samples that are in flight.
const POOLS_A_WAVE: u64 = 6;
/// Beside a BVH of more bytes, there are three fifths as many paths, which trades a little speed for memory.
const LARGE_GEOMETRY: u64 = 256 << 20;
/// A shading stage gets lanes to fill the device this many times.
const SHADING_FILLS: u32 = 8;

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
        &wave::defines(),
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

#[derive(Clone, Copy, Default, PartialEq)]
struct Capacity {
    /// In flight.
    paths: u32,
    /// In a wave.
    samples: u32,
}

pub struct Wavefront {
    device: Device,
    features: Features,
    generate: SizedKernel,
    intersect: SizedKernel,
    attenuate: Option<SizedKernel>,
    sort: SizedKernel,
    shading: Vec<SizedKernel>,
    accumulate: SizedKernel,
    /// What the buffers have room for.
    capacity: Capacity,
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
        let lengths = || device.zeroed(wave::LENGTH_WORDS as usize);
        Ok(Self {
            device: device.clone(),
            features,
            generate: kernel("generate_rays")?,
            intersect: kernel("intersect_rays")?,
            attenuate: (features
                .contains(Features::VOLUMES)
                .then(|| kernel("attenuate_shadows")))
            .transpose()?,
            sort: kernel("sort_by_stage")?,
            shading: shading.collect::<Result<_>>()?,
            accumulate: kernel("accumulate")?,
            capacity: Capacity::default(),
            state: Vec::new(),
            queues: device.zeroed(0)?,
            lengths: [lengths()?, lengths()?],
        })
    }

    /// Enqueues a launch as one wave or more.
    pub fn launch(&mut self, launch: &LaunchArguments, scene: &DeviceScene) -> Result<LaunchTimer> {
        let most = self.most(scene.geometry_bytes());
        // A sample adds to its AOVs as it goes, so it must have its partial sum to itself.
        let most_samples = if self.features.contains(Features::AOVS) {
            1
        } else {
            most.samples
        };
        let mut timer: Option<LaunchTimer> = None;
        for params in waves(launch.params.0, most.samples, most_samples) {
            if self.capacity.samples < samples_of(&params) {
                let samples = samples_of(&params).next_power_of_two().min(most.samples);
                self.allocate(Capacity {
                    paths: samples.min(most.paths),
                    samples,
                })?;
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

    fn allocate(&mut self, capacity: Capacity) -> Result<()> {
        // The old buffers go first, so that both need not fit.
        (self.capacity, self.state, self.queues) =
            (Capacity::default(), Vec::new(), self.device.zeroed(0)?);
        for array in ARRAYS {
            let places = if array.is_by_id() {
                capacity.samples
            } else {
                capacity.paths
            };
            let length = array.stride(self.features) * places as usize;
            let buffers = array.buffers.iter().map(|_| self.device.zeroed(length));
            self.state.push(buffers.collect::<Result<_>>()?);
        }
        (self.queues, self.capacity) = (
            self.device.zeroed(QUEUES * capacity.paths as usize)?,
            capacity,
        );
        Ok(())
    }

    fn wave(&mut self, launch: &LaunchArguments, scene: &DeviceScene) -> Result<LaunchTimer> {
        let (Value(params), [even, odd]) = (launch.params, &self.lengths);
        let queues = [[even, odd], [odd, even]].map(|[lengths, next_lengths]| QueueArguments {
            queues: &self.queues,
            capacity: Value(self.capacity.paths),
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
        let thin_passes = u32::from(self.features.intersects(PASSES)) * MOST_THIN_PASSES;
        let (samples, more_rays) = (samples_of(&params), params.max_bounces + thin_passes);
        let paths = samples.min(self.capacity.paths);

        let mut generate = self.generate.with_lane_each(paths);
        let mut intersect = self.intersect.with_shared_lanes(2 * paths, 1);
        let mut sort = self.sort.with_lane_each(paths.div_ceil(SORTED_A_LANE));
        let sized = |it| SizedKernel::with_shared_lanes(it, paths, SHADING_FILLS);
        let mut attenuate = self.attenuate.as_mut().map(sized);
        let mut shading: Vec<_> = self.shading.iter_mut().map(sized).collect();

        even.clear()?;
        let (first, mut kernels) = (generate.launch(&arguments[0])?, 1);
        let mut bounces = Bounces::new(samples, paths, more_rays);
        for bounce in 0.. {
            let now = bounce as usize % 2;
            if bounce > 0 && !bounces.have_all_begun() {
                generate.launch(&arguments[now])?;
                kernels += 1;
            }
            intersect.launch(&arguments[now])?;
            kernels += 1;
            if let Some(attenuate) = &mut attenuate {
                attenuate.launch(&arguments[now])?;
                kernels += 1;
            }
            if bounces.is_question_due(bounce) && bounces.end_at(bounce, &self.lengths[now].read()?)
            {
                break;
            }
            sort.launch(&arguments[now])?;
            for stage in &mut shading {
                stage.launch(&arguments[now])?;
            }
            kernels += 1 + shading.len() as u64;
            if bounces.is_last(bounce) {
                break;
            }
        }
        let items = params.end_item - params.first_item;
        let last = self.accumulate.for_each(&arguments[0], items)?;
        Ok(LaunchTimer::of_wave(first, last, kernels + 1))
    }

    fn most(&self, geometry_bytes: u64) -> Capacity {
        let info = self.device.info();
        let fifths = if geometry_bytes > LARGE_GEOMETRY {
            3
        } else {
            5
        };
        let wanted = u64::from(info.compute_units) * PATHS_A_UNIT / 5 * fifths;
        let pools = POOLS_A_WAVE * fifths / 5;
        // Of each buffer, for each path in flight.
        let arrays = ARRAYS.iter().flat_map(|it| {
            let bytes = (it.stride(self.features) * size_of::<UVec4>()) as u64;
            vec![if it.is_by_id() { pools * bytes } else { bytes }; it.buffers.len()]
        });
        let bytes = arrays.chain([(QUEUES * size_of::<u32>()) as u64]);
        // A scene that nearly fills the device gets smaller waves.
        let free = info.memory.saturating_sub(self.device.memory_in_use());
        let room = (info.memory / 8).min(free / 2) / bytes.clone().sum::<u64>();
        let fitting = room.min(info.max_alloc / bytes.max().unwrap_or(1));
        let paths = wanted.min(fitting.max(self.capacity.paths.into())).max(1);
        Capacity {
            paths: paths as u32,
            samples: (pools * paths) as u32,
        }
    }
}
