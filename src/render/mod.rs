//! The progressive renderer, its film and the post chain. It knows no window.

mod adaptive;
mod device_film;
mod device_scene;
mod error;
mod film;
mod launch;
mod look;
mod oidn;
mod post;
mod prepared;
mod records;
mod renderer;
mod settings;
mod sizer;
mod source;
#[cfg(test)]
mod tests;
mod tracer;
mod view;
mod wavefront;

pub use crate::pack::Filter;
pub use error::{Error, Result};
pub use film::{Film, Picture};
pub use look::{Aov, Look, ToneMap};
pub use oidn::Oidn;
pub use post::{apply_look, denoise};
pub use records::Aovs;
pub use renderer::{Pick, Renderer};
pub use settings::{Design, Region, Settings};

/// Runs a driver's work on a thread of its own, so that it takes none from the pool that `here` may use.
fn alongside<A: Send, B>(aside: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (aside, here) = (scope.spawn(aside), here());
        (
            aside
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            here,
        )
    })
}
