//! Tracing in waves: the memory that paths wait in, and the order of the kernels of `kernels/path/wavefront.cl`.

use super::Result;
use super::launch::{LaunchArguments, LaunchTimer, SizedKernel};
use super::records::*;
use super::source::Variant;
use crate::device::{Arg, Buffer, Device, Event, Value};
use crate::scene::Features;
use glam::{UVec4, Vec4};

/// Each bounce ends with a wait for its longest ray, which costs little once a wave has this many paths a compute unit.
const PATHS_A_UNIT: u64 = 32 * 1024;
/// A BVH of more bytes gets waves a quarter smaller, which trades a little speed for memory.
const LARGE_GEOMETRY: u64 = 256 << 20;
const MOST_BYTES_A_PATH: u64 =
    (3 * size_of::<Queued>() + 3 * size_of::<Vec4>() + size_of::<Carried>() + size_of::<Extra>())
        as u64;
/// The host asks whether any path is left only once in this many bounces, since it must wait for the answer.
const BOUNCES_UNASKED: u32 = 20;

pub struct Pool {
    /// This bounce's and the next one's, in turn.
    rays: [Buffer<Queued>; 2],
    lengths: [Buffer<u32>; 2],
    shadows: Buffer<Queued>,
    shadow_lights: Buffer<Vec4>,
    hits: Buffer<UVec4>,
    carried: Buffer<Carried>,
    /// Empty unless the program keeps them.
    extras: Buffer<Extra>,
    radiances: Buffer<Vec4>,
}

impl Pool {
    pub fn empty(device: &Device) -> Result<Self> {
        Self::new(device, 0, 0)
    }

    fn new(device: &Device, paths: usize, extras: usize) -> Result<Self> {
        let lengths = || device.zeroed(QUEUE_TAKEN as usize + 1);
        Ok(Self {
            rays: [device.zeroed(paths)?, device.zeroed(paths)?],
            lengths: [lengths()?, lengths()?],
            shadows: device.zeroed(paths)?,
            shadow_lights: device.zeroed(paths)?,
            hits: device.zeroed(paths)?,
            carried: device.zeroed(paths)?,
            extras: device.zeroed(extras)?,
            radiances: device.zeroed(paths)?,
        })
    }

    /// Grows to hold a wave.
    fn fit(&mut self, paths: u32, most: u32, variant: &Variant) -> Result<()> {
        let keeps_extras = variant.keeps_extras();
        if self.hits.len() < paths as usize || keeps_extras && self.extras.len() < paths as usize {
            let (device, paths) = (
                self.hits.device().clone(),
                paths.next_power_of_two().min(most) as usize,
            );
            // The old one goes first, so that both need not fit.
            *self = Self::empty(&device)?;
            *self = Self::new(&device, paths, usize::from(keeps_extras) * paths)?;
        }
        Ok(())
    }

    /// Enqueues a launch as one wave or more.
    pub fn trace(
        &mut self,
        kernels: &mut [SizedKernel; 4],
        variant: &Variant,
        launch: &LaunchArguments,
        scene: &super::device_scene::DeviceScene,
    ) -> Result<LaunchTimer> {
        let most = self.most_paths(scene.geometry_bytes());
        let sheets = u32::from(
            variant.features.contains(Features::GLASS)
                && variant.features.contains(Features::CUTOUTS),
        ) * MOST_THIN_PASSES;
        let mut timer: Option<LaunchTimer> = None;
        // A sample notes its AOVs as it goes, so it must have its partial sum to itself.
        for params in waves(launch.params.0, most, if variant.aovs { 1 } else { most }) {
            self.fit(paths_of(&params), most, variant)?;
            let [first, last] =
                self.wave(kernels, launch, scene, params, params.max_bounces + sheets)?;
            timer = Some(timer.unwrap_or(LaunchTimer::of(first)).until(last));
        }
        Ok(timer.expect("a launch has a sample"))
    }

    fn wave(
        &self,
        [begin, walk, shade, end]: &mut [SizedKernel; 4],
        launch: &LaunchArguments,
        scene: &super::device_scene::DeviceScene,
        params: LaunchParams,
        last_ray: u32,
    ) -> Result<[Event; 2]> {
        let (paths, value) = (
            paths_of(&params),
            LaunchArguments {
                params: Value(params),
                ..*launch
            },
        );
        let arguments = [[0, 1], [1, 0]].map(|[now, next]| {
            let own: [&dyn Arg; 10] = [
                &self.rays[now],
                &self.rays[next],
                &self.lengths[now],
                &self.lengths[next],
                &self.shadows,
                &self.shadow_lights,
                &self.hits,
                &self.carried,
                &self.extras,
                &self.radiances,
            ];
            [value.arguments(), scene.tables.arguments(), own.to_vec()].concat()
        });
        self.lengths[0].clear()?;
        let first = begin.for_each(&arguments[0], paths)?;
        for ray in 0..=last_ray {
            let now = ray as usize % 2;
            walk.sharing(&arguments[now], 2 * paths)?;
            if (ray + 1).is_multiple_of(BOUNCES_UNASKED)
                && self.lengths[now].read()?[QUEUE_RAYS as usize] == 0
            {
                break;
            }
            shade.for_each(&arguments[now], paths)?;
        }
        let last = end.for_each(&arguments[0], params.end_item - params.first_item)?;
        Ok([first, last])
    }

    fn most_paths(&self, geometry_bytes: u64) -> u32 {
        let (device, info) = (self.hits.device(), self.hits.device().info());
        let quarters = if geometry_bytes > LARGE_GEOMETRY {
            3
        } else {
            4
        };
        let wanted = u64::from(info.compute_units) * PATHS_A_UNIT / 4 * quarters;
        // A scene that nearly fills the device gets smaller waves.
        let free = info.memory.saturating_sub(device.memory_in_use());
        let room = (info.memory / 8).min(free / 2) / MOST_BYTES_A_PATH;
        let fitting = room.min(info.max_alloc / size_of::<Queued>() as u64);
        wanted.min(fitting.max(self.hits.len() as u64)).max(1) as u32
    }
}

fn paths_of(wave: &LaunchParams) -> u32 {
    (wave.end_item - wave.first_item) * wave.samples_per_item
}

/// Cuts a launch into even waves. Each has as many samples of a pixel as it may, since their rays are most alike.
fn waves(
    launch: LaunchParams,
    most_paths: u32,
    most_turns: u32,
) -> impl Iterator<Item = LaunchParams> {
    let even_share = |all: u32, most: u32| all.div_ceil(all.div_ceil(most));
    let samples_per_item = (launch.end_sample - launch.first_sample).div_ceil(launch.partials);
    let samples_per_item = even_share(samples_per_item, most_turns.min(most_paths).min(1024));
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
        for (most_paths, most_turns) in [(1, 1), (7, 7), (50, 1), (50, 50), (10_000, 10_000)] {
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
            for wave in waves(launch, most_paths, most_turns) {
                assert!(paths_of(&wave) <= most_paths && wave.samples_per_item <= most_turns);
                for item in wave.first_item..wave.end_item {
                    let samples = (0..wave.samples_per_item)
                        .map(|turn| wave.first_sample + item % 4 + 4 * turn);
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
