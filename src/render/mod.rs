//! The progressive renderer, its film and the post chain. It knows no window.

mod adaptive;
mod error;
mod film;
mod launch;
mod look;
mod oidn;
mod pace;
mod post;
mod records;
mod renderer;
mod resident;
mod settings;
mod source;
mod stage;
mod sums;
#[cfg(test)]
mod tests;
mod tracer;
mod view;
mod waves;

pub use crate::pack::Filter;
pub use error::{Error, Result};
pub use film::{Film, Picture};
pub use look::{Layer, Look, ToneMap};
pub use oidn::Oidn;
pub use post::{denoise, develop};
pub use records::Layers;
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
