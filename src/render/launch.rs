//! One bounded piece of tracing: what its kernels are given, how they are started, and how long they took.

use super::records::{Aovs, LaunchParams, Sum};
use crate::device::{
    Arg, Buffer, Device, Event, Image, Kernel, Program, Result, Series, Value, kernel_arguments,
};

/// More lanes than any GPU's compute unit holds. Those that start late find no work, and end.
const LANES_A_UNIT: usize = 2048;
/// The lanes of a group on a GPU, where the kernel allows so many.
const GROUP: usize = 128;

kernel_arguments! {
    /// What every kernel of a launch is given, besides the scene.
    #[derive(Clone, Copy)]
    struct LaunchArguments<'a> as "LAUNCH" {
        screen: &'a Image = "write_only image2d_t",
        sums: &'a Buffer<Sum> = "global Sum *restrict",
        aovs: &'a Buffer<Aovs> = "global Aovs *restrict",
        counters: &'a Buffer<u32> = "global uint *restrict",
        blocks: &'a Buffer<u32> = "global const uint *restrict",
        filter: &'a Buffer<f32> = "global const float *restrict",
        params: Value<LaunchParams> = "LaunchParams",
    }
}

/// A kernel, with the size of its groups.
pub struct SizedKernel {
    kernel: Kernel,
    group: usize,
    filling: usize,
}

impl SizedKernel {
    pub fn new(device: &Device, program: &Program, name: &str) -> Result<Self> {
        let (kernel, info) = (program.kernel(name)?, device.info());
        let (group, a_unit) = match info.is_gpu {
            true => (
                1 << kernel.max_group_size().min(GROUP).ilog2(),
                LANES_A_UNIT,
            ),
            false => (1, 4),
        };
        Ok(Self {
            group: kernel.required_group_size()?.unwrap_or(group),
            kernel,
            filling: a_unit * info.compute_units as usize,
        })
    }

    /// Enqueues a lane for each task, and a few more to fill the last group.
    pub fn for_each(&mut self, arguments: &[&dyn Arg], tasks: u32) -> Result<Event> {
        self.with_lane_each(tasks).launch(arguments)
    }

    /// Enqueues no more lanes than fill the device so many times, for a kernel that shares out its tasks itself.
    pub fn sharing(&mut self, arguments: &[&dyn Arg], tasks: u32, times: u32) -> Result<Event> {
        self.with_shared_lanes(tasks, times).launch(arguments)
    }

    /// For many launches as by [`Self::for_each`].
    pub fn with_lane_each(&mut self, tasks: u32) -> SizedSeries<'_> {
        SizedSeries {
            lanes: (tasks as usize).next_multiple_of(self.group),
            group: self.group,
            series: self.kernel.series(),
        }
    }

    /// For many launches as by [`Self::sharing`].
    pub fn with_shared_lanes(&mut self, tasks: u32, times: u32) -> SizedSeries<'_> {
        self.with_lane_each(tasks.min(times * self.filling as u32))
    }
}

pub struct SizedSeries<'a> {
    series: Series<'a>,
    lanes: usize,
    group: usize,
}

impl<'a> SizedSeries<'a> {
    pub fn launch(&mut self, arguments: &[&'a dyn Arg]) -> Result<Event> {
        self.series
            .launch(arguments, &[self.lanes], Some(&[self.group]))
    }
}

/// The first of a launch's kernels, and the last if there is another.
pub struct LaunchTimer {
    first: Event,
    last: Option<Event>,
    /// What it must add to `COUNT_KERNELS`.
    pub kernels: u64,
}

impl LaunchTimer {
    pub fn of(only: Event) -> Self {
        Self {
            first: only,
            last: None,
            kernels: 0,
        }
    }

    pub fn of_wave(first: Event, last: Event, kernels: u64) -> Self {
        Self {
            first,
            last: Some(last),
            kernels,
        }
    }

    /// This launch, followed by a later one.
    pub fn then(self, later: Self) -> Self {
        let last = later.last.unwrap_or(later.first);
        Self::of_wave(self.first, last, self.kernels + later.kernels)
    }

    fn last(&self) -> &Event {
        self.last.as_ref().unwrap_or(&self.first)
    }

    pub fn is_done(&self) -> Result<bool> {
        self.last().is_done()
    }

    /// Waits, then gives the time that it took on the device.
    pub fn seconds(&self) -> Result<f64> {
        self.last().seconds_since(&self.first)
    }
}
