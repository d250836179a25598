//! The host's side of the integrator, and the film. It knows no window and no post chain.

mod adaptive;
mod banks;
pub mod camera;
pub mod compositing;
pub mod device_film;
pub(crate) mod device_scene;
mod error;
mod film;
pub mod formulas;
pub(crate) mod guide;
mod integrator;
mod launch;
mod limits;
mod megakernel;
mod path_state;
mod photons;
mod prepared;
pub(crate) mod program;
pub mod records;
mod reservoirs;
mod scratch;
mod settings;
mod sizer;
pub mod source;
mod stages;
pub(crate) mod variant;
mod wave;
mod wavefront;

pub use crate::scene::Filter;
pub use error::{Error, Result};
pub use film::{Film, Picture};
pub use integrator::{DirectOutput, Integrator};
pub use records::Aovs;
pub use settings::{Design, Region, Settings};
pub use variant::Dialect;

/// Runs a driver's work on a thread of its own, so that it takes none from the pool that `here` may use.
pub(crate) fn alongside<A: Send, B>(
    aside: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> (A, B) {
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
