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

pub use crate::scene::ToneMap;
pub use chain::source;
pub use look::{Aov, InstanceSet, Look};
pub use oidn::Oidn;
pub use pieces::{apply_look, apply_look_in_16_bits, auto_exposure, denoise};
pub use presenter::Presenter;
pub use weights::FittedWeights;
