//! The window's OpenGL side: the context, the texture that OpenCL paints, and the quad that shows it.

mod canvas;
mod drawer;
mod events;
mod link;
mod platform;
mod quad;
mod screen;
mod shared;
mod staging;
mod texture;

pub use canvas::Canvas;
pub use drawer::choose_device;
pub use events::{event_loop, with_hidden_screen};
pub use link::{Interop, Link, Route};
pub use screen::Screen;

use crate::device;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "there is no display to open a window on: {0}. Set DISPLAY or WAYLAND_DISPLAY, or use \
         `claro render SCENE -o picture.png`, which needs none"
    )]
    NoDisplay(String),
    #[error(
        "cannot open a window with OpenGL 3.3: {0}. Install your graphics driver (on Debian and \
         Ubuntu, libgl1 and libgl1-mesa-dri), or use `claro render`, which needs no window"
    )]
    Window(String),
    #[error("OpenGL failed: {0}")]
    Gl(String),
    #[error("{call} failed with {}", code_name(*.code))]
    Call { call: &'static str, code: i32 },
    #[error("{device} cannot share a texture with OpenGL: {why}. Use `--interop copy`")]
    NoSharing { device: String, why: String },
    #[error(transparent)]
    Device(#[from] device::Error),
}

impl Error {
    /// For `map_err` on a raw OpenCL call.
    fn of(call: &'static str) -> impl Fn(i32) -> Self {
        move |code| Self::Call { call, code }
    }
}

impl From<glutin::error::Error> for Error {
    fn from(error: glutin::error::Error) -> Self {
        Self::Gl(error.to_string())
    }
}

fn code_name(code: i32) -> String {
    format!("{} ({code})", cl3::error_codes::error_text(code))
}
