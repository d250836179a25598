//! The path tracer, compiled for what a scene needs.

use super::device_scene::DeviceScene;
use super::launch::{LaunchArguments, LaunchTimer, SizedKernel};
use super::megakernel::{self, Megakernel};
use super::variant::Variant;
use super::wavefront::{self, Wavefront};
use super::{Design, source};
use crate::device::{Device, Program, Result};
use std::thread::JoinHandle;

/// One variant, ready to launch.
pub struct Compiled {
    pub variant: Variant,
    pub program: Program,
    pub measure_blocks: SizedKernel,
    kernels: Kernels,
}

enum Kernels {
    Megakernel(Megakernel),
    Wavefront(Box<Wavefront>),
}

/// The whole text of a variant's program.
pub fn text(variant: &Variant) -> String {
    source::integrator(variant.features)
        + &match variant.design {
            Design::Megakernel => megakernel::source(variant.streams),
            Design::Wavefront => wavefront::source(variant.features),
        }
}

impl Compiled {
    pub fn new(device: &Device, variant: Variant) -> Result<Self> {
        let program = device.program(&text(&variant), &variant.options())?;
        log::debug!("compiled {}\n{}", variant.options(), program.log());
        let kernels = match variant.design {
            Design::Megakernel => {
                Kernels::Megakernel(Megakernel::new(device, &program, variant.features)?)
            }
            Design::Wavefront => {
                Kernels::Wavefront(Wavefront::new(device, &program, variant.features)?.into())
            }
        };
        Ok(Self {
            variant,
            measure_blocks: SizedKernel::new(device, &program, "measure_blocks")?,
            program,
            kernels,
        })
    }

    pub fn launch(&mut self, launch: &LaunchArguments, scene: &DeviceScene) -> Result<LaunchTimer> {
        match &mut self.kernels {
            Kernels::Megakernel(kernel) => kernel.launch(launch, scene),
            Kernels::Wavefront(kernels) => kernels.launch(launch, scene),
        }
    }
}

/// A variant that compiles while another runs.
#[derive(Default)]
pub struct BackgroundProgram(Option<JoinHandle<Result<Compiled>>>);

impl BackgroundProgram {
    /// Does nothing if one is begun, or on a CPU, which has no cores to spare for it.
    pub fn begin(&mut self, device: &Device, variant: Variant) {
        if self.0.is_none() && device.info().is_gpu {
            let device = device.clone();
            self.0 = Some(std::thread::spawn(move || Compiled::new(&device, variant)));
        }
    }

    pub fn is_ready(&self) -> bool {
        self.0.as_ref().is_some_and(JoinHandle::is_finished)
    }

    pub fn take_if_ready(&mut self) -> Option<Compiled> {
        self.0.take_if(|it| it.is_finished())?.join().ok()?.ok()
    }
}

impl Drop for BackgroundProgram {
    fn drop(&mut self) {
        // Drivers crash if the process exits while they compile.
        drop(self.0.take().map(JoinHandle::join));
    }
}
