//! Path guiding: learning where a scene's light comes from, in stages between the picture's samples.
//!
//! Training traces paths of its own, across the whole picture. So a guide depends on the scene, the
//! settings and the seed, and not on the region, the samples before it or the time.

mod fit;
mod learner;
pub mod records;
mod schedule;
mod tree;
mod trial;

pub use fit::FitArguments;
pub use learner::Learner;
pub use schedule::UNGUIDED_PATHS;

use crate::device::{Buffer, Device, Result, Value, kernel_arguments};
use records::{GuideCell, TrainingVertex};
use std::sync::Arc;

kernel_arguments! {
    /// A guide in a device's memory, which clones share.
    #[derive(Clone)]
    struct GuideTables as "GUIDE" {
        guide_splits: Arc<Buffer<f32>> = "global const float *restrict",
        /// 0 where there is none.
        guide_depth: Value<u32> = "uint",
        guide_cells: Arc<Buffer<GuideCell>> = "global const GuideCell *restrict",
        guide_quadtrees: Arc<Buffer<[u16; 4]>> = "global const ushort4 *restrict",
        /// Empty outside training.
        training_vertices: Arc<Buffer<TrainingVertex>> = "global TrainingVertex *restrict",
    }
}

impl GuideTables {
    pub fn none(device: &Device) -> Result<Self> {
        Ok(Self {
            guide_splits: device.zeroed(0)?.into(),
            guide_depth: Value(0),
            guide_cells: device.zeroed(0)?.into(),
            guide_quadtrees: device.zeroed(0)?.into(),
            training_vertices: device.zeroed(0)?.into(),
        })
    }

    pub fn is_none(&self) -> bool {
        self.guide_depth.0 == 0
    }
}

/// What `CLARO_GUIDING` asks for: `on` or `off`.
pub fn forced() -> Option<bool> {
    match std::env::var("CLARO_GUIDING").as_deref() {
        Ok("on") => Some(true),
        Ok("off") => Some(false),
        _ => None,
    }
}
