//! The path-tracing kernel, compiled for what a scene needs, and its launches.

use super::Result;
use super::records::Shot;
use super::resident::Resident;
use super::source::{self, Dialect, Variant};
use super::sums::Sums;
use crate::device::{self, Arg, Buffer, Device, Event, Format, Image, Kernel, Program, Value};
use crate::pack::Features;
use std::thread::JoinHandle;

/// More lanes than any GPU's compute unit holds. Those that start late find no work, and end.
const LANES_A_UNIT: usize = 2048;

/// One variant, ready to launch.
pub struct Compiled {
    pub variant: Variant,
    pub program: Program,
    kernel: Kernel,
}

impl Compiled {
    pub fn new(device: &Device, variant: Variant) -> device::Result<Self> {
        let program = device.program(&source::tracer(), &variant.options())?;
        log::debug!("compiled {}\n{}", variant.options(), program.log());
        Ok(Self {
            variant,
            kernel: program.kernel("trace")?,
            program,
        })
    }
}

/// A variant that can run any edit of the scene, compiled before the edit is made.
#[derive(Default)]
pub struct Spare(Option<JoinHandle<device::Result<Compiled>>>);

impl Spare {
    /// A CPU has no cores to spare for it.
    pub fn prepare(&mut self, device: &Device, current: Variant) {
        let general = Variant {
            features: Features::ALL,
            ..current
        };
        if self.0.is_none() && device.info().is_gpu && general != current {
            let device = device.clone();
            self.0 = Some(std::thread::spawn(move || Compiled::new(&device, general)));
        }
    }

    /// Waits for it, if one was begun.
    pub fn take(&mut self) -> Option<Compiled> {
        self.0.take()?.join().ok()?.ok()
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        // Drivers crash if the process exits while they compile.
        self.take();
    }
}

/// What every launch is given besides the scene and the film.
pub struct Launcher {
    items_taken: Buffer<u32>,
    no_screen: Image,
}

pub struct Launch<'a> {
    pub shot: Shot,
    pub scene: &'a Resident,
    pub film: &'a Sums,
    pub tiles: &'a Buffer<u32>,
    pub filter: &'a Buffer<f32>,
    pub screen: Option<&'a Image>,
}

impl Launcher {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            items_taken: device.zeroed(1)?,
            no_screen: device.image([1, 1], Format::Rgba8)?,
        })
    }

    pub fn launch(&self, compiled: &mut Compiled, launch: Launch) -> Result<Event> {
        let Launch {
            shot,
            scene,
            film,
            tiles,
            filter,
            screen,
        } = launch;
        let info = self.items_taken.device().info();
        let (group, lanes) = match (info.is_gpu, compiled.variant.dialect) {
            (true, Dialect::Nvidia) => (crate::tune("GROUP", 128.0) as usize, LANES_A_UNIT),
            (true, _) => (compiled.kernel.max_group_size().min(64), LANES_A_UNIT),
            (false, _) => (1, 4),
        };
        let lanes =
            (lanes * info.compute_units as usize).min((shot.end_item - shot.first_item) as usize);
        let own: [&dyn Arg; 8] = [
            screen.unwrap_or(&self.no_screen),
            &film.sums,
            &film.layers,
            &film.counters,
            &self.items_taken,
            tiles,
            filter,
            &Value(shot),
        ];
        self.items_taken.clear()?;
        let arguments = [&own[..], &scene.arguments()].concat();
        if crate::tune("WAVE", 0.0) > 0.0 {
            let device = self.items_taken.device();
            let pool = crate::tune("WAVE", 0.0) as usize * 1024;
            let state = device.zeroed::<[u32; 4]>(pool * 16)?;
            let taken = device.zeroed::<u32>(2)?;
            let mut advance = compiled.program.kernel("wave_advance")?;
            let mut walk = compiled.program.kernel("wave_walk")?;
            let size = Value(pool as u32);
            let more: [&dyn Arg; 3] = [&state, &taken, &size];
            let arguments = [&arguments[..], &more].concat();
            let rounds = crate::tune("ROUNDS", 100.0) as usize;
            for stage in 0..2 {
                device.finish()?;
                let (t0, before) = (std::time::Instant::now(), film.counted(4)?);
                let mut events = Vec::new();
                for _ in 0..[12, rounds][stage] {
                    taken.clear()?;
                    let a = advance.launch(&arguments, &[pool], Some(&[group]))?;
                    events.push((a, walk.launch(&arguments, &[lanes.next_multiple_of(group)], Some(&[group]))?));
                }
                device.finish()?;
                let secs = t0.elapsed().as_secs_f64();
                let (a, w) = events.iter().fold((0.0, 0.0), |s, e| (s.0 + e.0.seconds().unwrap(), s.1 + e.1.seconds().unwrap()));
                if stage == 1 {
                    let n = (film.counted(4)? - before) as f64 * 1e-6;
                    println!("wave {:.1} Ms/s, in kernels {:.1}; shade {:.0}%", n / secs, n / (a + w), 100.0 * a / (a + w));
                }
            }
            return Err(super::Error::Settings("wave".into()));
        }
        Ok(compiled
            .kernel
            .launch(&arguments, &[lanes.next_multiple_of(group)], Some(&[group]))?)
    }
}
