//! The one driver of a render, behind the window, the command line and the public API.
//!
//! A [`Session`] follows a [`Request`] on one device. A [`WorkerPool`] shares a picture among tiles
//! and devices with a session on each, and saves it as it goes. A sample depends only on the seed,
//! its pixel and its index, so any device can trace any samples, and the host only adds the sums.

mod deliver;
mod driver;
mod pool;
mod request;
mod scheduler;
mod task;
mod timeline;
mod worker;

pub use deliver::finish_passes;
pub use driver::{Pick, Progress, Session};
pub use pool::{WorkerPool, WorkerStatus};
pub use request::Request;
pub use task::{Checkpoint, Task};
pub use timeline::Timeline;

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
