//! The window: its event loop, camera controls, panels and live files.
//!
//! Each frame, [`frame`] turns input into changes of the [`editor`], which says what picture is
//! wanted, and the [`viewport`] traces towards that picture.

mod async_session;
mod command;
mod controls;
mod denoiser_choice;
mod document;
mod editor;
mod event_loop;
mod exporter;
mod frame;
mod history;
mod keys;
mod library;
mod motion;
mod names;
mod pace;
mod panels;
mod preferences;
mod rebase;
mod render_job;
mod selection;
mod stats;
mod viewport;
mod waker;
mod watch;

pub use event_loop::run;
pub use render_job::{JobProduct, JobProgress, RenderJob};

use crate::device;
use crate::display;
use crate::output;
use crate::post::{Look, Oidn};
use crate::render::{self, Settings};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How the window starts. The user can change all of it there.
pub struct EditorOptions {
    /// `None` is the built-in scene.
    pub scene: Option<PathBuf>,
    pub import: crate::load::LoadOptions,
    /// Its size is the window's, in points unless `size_in_pixels` is set.
    pub settings: Settings,
    pub size_in_pixels: bool,
    /// What the user's flags say, which wins over a scene's file.
    pub asked: crate::scene::RenderDefaults,
    /// The look of a scene, under the user's flags.
    pub look_for: Box<dyn Fn(&crate::scene::Scene) -> Look>,
    /// Whether someone uses it, and not a script. Only then is its layout remembered, and the start page shown.
    pub is_interactive: bool,
    pub panels: bool,
}

/// What stays as it is while the window is open.
pub struct RunOptions {
    pub device: Option<String>,
    pub interop: display::Interop,
    pub spp: Option<u32>,
    /// Ends after this many frames of the picture.
    pub frames: Option<u64>,
    /// Keeps the camera moving.
    pub orbit: bool,
    pub screenshot: bool,
    /// Takes over from the fast denoiser once a picture is finished.
    pub oidn: Option<Arc<Oidn>>,
    /// Does what the Render dialog asks for.
    pub render: render_job::RenderFn,
}

/// How things stood when the window closed. What was never reached is `None`.
pub struct ExitStats {
    pub device: Option<String>,
    pub interop: Option<&'static str>,
    pub size: [u32; 2],
    /// Smaller than `size` while the camera moves.
    pub traced_size: Option<[u32; 2]>,
    pub spp: u32,
    pub frames: u64,
    pub frames_per_second: f64,
    pub samples_per_second: f64,
    pub first_image: Option<Instant>,
    /// From the device to the texture, for one frame.
    pub copy_time: Option<Duration>,
    /// From each edit's input to its picture on screen.
    pub edits: Vec<Duration>,
    pub peak_memory: Option<u64>,
    pub screenshot: Option<Vec<[u8; 4]>>,
    /// The files of the scene that was open.
    pub inputs: Vec<PathBuf>,
}

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Display(#[from] display::Error),
    #[error(transparent)]
    Device(#[from] device::Error),
    #[error(transparent)]
    Import(#[from] crate::scene::Error),
    #[error(transparent)]
    Output(#[from] output::Error),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error("{0}")]
    Refused(String),
    #[error("the window's event loop failed: {0}")]
    Events(String),
}

impl Error {
    /// Whether the driver itself failed, so that a smaller scene or window would not help.
    fn is_fatal(&self) -> bool {
        match self {
            Self::Device(error)
            | Self::Display(display::Error::Device(error))
            | Self::Render(render::Error::Device(error)) => {
                matches!(error, device::Error::Call { .. })
            }
            Self::Render(_) => false,
            _ => true,
        }
    }
}
