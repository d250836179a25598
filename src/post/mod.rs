//! Denoisers and the look: image operations that never leave the device, and Open Image Denoise.

mod chain;
mod effects;
mod look;
pub mod oidn;
mod pieces;
mod presenter;
pub mod records;
#[cfg(test)]
mod tests;
mod weights;

pub use chain::source;
pub use look::{Aov, Look, ToneMap};
pub use oidn::Oidn;
pub use pieces::{apply_look, auto_exposure, denoise};
pub use presenter::Presenter;
pub use weights::FittedWeights;
