//! A program of kernels that work on pictures.

use super::records::POST_GROUP;
use crate::device::{Arg, Device, Kernel, Program, Result};
use crate::render::Dialect;
use std::collections::hash_map::{Entry, HashMap};

pub struct PostProgram {
    pub device: Device,
    program: Program,
    made: HashMap<&'static str, Kernel>,
}

impl PostProgram {
    pub fn new(device: &Device, source: &str) -> Result<Self> {
        let options = Dialect::of(device.info()).options();
        Ok(Self {
            device: device.clone(),
            program: device.program(source, &options)?,
            made: HashMap::new(),
        })
    }

    pub fn launch(
        &mut self,
        name: &'static str,
        arguments: &[&dyn Arg],
        items: [u32; 2],
    ) -> Result<()> {
        self.launch_deep(name, arguments, items, 1, None)
    }

    /// With a third dimension, and perhaps groups of a shape that the kernel relies on.
    pub fn launch_deep(
        &mut self,
        name: &'static str,
        arguments: &[&dyn Arg],
        items: [u32; 2],
        depth: usize,
        group: Option<[usize; 2]>,
    ) -> Result<()> {
        let kernel = match self.made.entry(name) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(place) => place.insert(self.program.kernel(name)?),
        };
        // One size of group for any picture, because PoCL compiles a kernel again for each.
        let side = kernel.max_group_size().isqrt().min(POST_GROUP as usize);
        let group = group.unwrap_or([1 << side.ilog2(); 2]);
        let [width, height] = [0, 1].map(|it| (items[it] as usize).next_multiple_of(group[it]));
        kernel
            .launch(
                arguments,
                &[width, height, depth],
                Some(&[group[0], group[1], 1]),
            )
            .map(drop)
    }
}
