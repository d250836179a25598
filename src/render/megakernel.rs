//! The host's side of the megakernel: one launch, whose lanes share out the items.

use super::device_scene::DeviceScene;
use super::launch::{LaunchArguments, LaunchTimer, SizedKernel};
use super::source::kernel_files;
use crate::device::{Buffer, Device, Program, Result, Value, kernel_arguments};
use crate::scene::Features;

kernel_arguments! {
    struct MegakernelArguments as "MEGAKERNEL" {
        items_taken: Buffer<u32> = "global uint *",
    }
}

pub struct Megakernel(SizedKernel, MegakernelArguments, Features);

pub fn source(streams: bool) -> String {
    let kernel = match streams {
        true => kernel_files!("bvh/stream", "integrator/stream"),
        false => kernel_files!("integrator/megakernel"),
    };
    MegakernelArguments::macros() + kernel_files!("integrator/item") + kernel
}

impl Megakernel {
    pub fn new(device: &Device, program: &Program, features: Features) -> Result<Self> {
        let items_taken = device.zeroed(1)?;
        Ok(Self(
            SizedKernel::new(device, program, "megakernel")?,
            MegakernelArguments { items_taken },
            features,
        ))
    }

    pub fn launch(&mut self, launch: &LaunchArguments, scene: &DeviceScene) -> Result<LaunchTimer> {
        let (Self(kernel, own, features), Value(params)) = (self, launch.params);
        own.items_taken.clear()?;
        let arguments = [
            launch.arguments(),
            scene.arguments(*features),
            own.arguments(),
        ]
        .concat();
        kernel
            .sharing(&arguments, params.end_item - params.first_item, 1)
            .map(LaunchTimer::of)
    }
}
