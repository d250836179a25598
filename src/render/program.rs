//! The path tracer, compiled for what a scene needs.

use super::Result;
use super::device_scene::DeviceScene;
use super::launch::{LaunchArguments, LaunchTimer, SizedKernel};
use super::source::{self, Variant};
use super::wavefront::Pool;
use crate::device::{self, Buffer, Device, Program, Value};
use crate::scene::Features;
use std::thread::JoinHandle;

/// One variant, ready to launch.
pub struct Compiled {
    pub variant: Variant,
    pub program: Program,
    pub measure_blocks: SizedKernel,
    kernels: Kernels,
}

enum Kernels {
    One(SizedKernel),
    Waves(Box<[SizedKernel; 4]>),
}

impl Compiled {
    pub fn new(device: &Device, variant: Variant) -> device::Result<Self> {
        let program = device.program(&source::tracer(variant.waves), &variant.options())?;
        log::debug!("compiled {}\n{}", variant.options(), program.log());
        let lanes = |name| SizedKernel::new(device, &program, name);
        let kernels = match variant.waves {
            false => Kernels::One(lanes("trace")?),
            true => Kernels::Waves(Box::new([
                lanes("wave_begin")?,
                lanes("wave_walk")?,
                lanes("wave_shade")?,
                lanes("wave_end")?,
            ])),
        };
        Ok(Self {
            variant,
            measure_blocks: lanes("measure_blocks")?,
            program,
            kernels,
        })
    }
}

/// A variant that can run any edit of the scene, compiled before the edit is made.
#[derive(Default)]
pub struct GeneralProgram(Option<JoinHandle<device::Result<Compiled>>>);

impl GeneralProgram {
    /// A CPU has no cores to spare for it.
    pub fn prepare(&mut self, device: &Device, current: Variant) {
        let general = Variant {
            features: Features::all(),
            waves: current.dialect.takes_waves(&Features::all(), u64::MAX),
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

impl Drop for GeneralProgram {
    fn drop(&mut self) {
        // Drivers crash if the process exits while they compile.
        self.take();
    }
}

/// What launches need besides the scene and the film.
pub struct Launcher {
    items_taken: Buffer<u32>,

    pool: Pool,
}

impl Launcher {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            items_taken: device.zeroed(1)?,

            pool: Pool::empty(device)?,
        })
    }

    pub fn launch(
        &mut self,
        compiled: &mut Compiled,
        launch: &LaunchArguments,
        scene: &DeviceScene,
    ) -> Result<LaunchTimer> {
        match &mut compiled.kernels {
            Kernels::Waves(kernels) => self.pool.trace(kernels, &compiled.variant, launch, scene),
            Kernels::One(trace) => {
                self.items_taken.clear()?;
                let arguments = [
                    launch.arguments(),
                    scene.tables.arguments(),
                    vec![&self.items_taken],
                ];
                let Value(params) = launch.params;
                Ok(LaunchTimer::of(trace.sharing(
                    &arguments.concat(),
                    params.end_item - params.first_item,
                )?))
            }
        }
    }
}
