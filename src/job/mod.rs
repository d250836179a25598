//! Renders without a window: one picture shared among tiles and devices, and saved as it goes.
//!
//! A sample depends only on the seed, its pixel and its index. So any device can trace any
//! samples of any tile, and the host only has to add the sums and remember which it has.

mod pool;
mod scheduler;
mod task;
mod timeline;
mod worker;

pub use pool::{WorkerPool, WorkerStatus};
pub use task::{Checkpoint, Progress, Task};
pub use timeline::Timeline;

use crate::render::Settings;
use crate::scene::{Camera, Scene};
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Device(#[from] crate::device::Error),
    #[error(transparent)]
    Render(#[from] crate::render::Error),
    #[error(transparent)]
    Output(#[from] crate::output::Error),
    #[error("internal error: a device's thread stopped. Please report it")]
    Crashed,
}

/// All that decides a picture's samples.
#[derive(Clone)]
pub struct Request {
    /// Requests that hold the same allocation upload it once.
    pub scene: Arc<Scene>,
    /// The camera as the shutter opens and as it closes. The scene's own is not used.
    pub shutter: [Camera; 2],
    pub settings: Settings,
}
