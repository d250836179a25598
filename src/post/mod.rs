//! Denoisers and the look: image operations that never leave the device, and Open Image Denoise.

mod alpha;
mod chain;
mod effects;
mod kernels;
mod look;
pub mod neural;
pub mod oidn;
mod pieces;
mod presenter;
pub mod records;
mod still;
#[cfg(test)]
mod tests;
mod weights;

pub use crate::scene::{Denoiser, ToneMap};
pub use chain::source;
pub use look::{Aov, InstanceSet, Look};
pub use oidn::Oidn;
pub use presenter::Presenter;
pub use still::{apply_look, apply_look_in_16_bits, auto_exposure, denoise, denoise_for};
pub use weights::FittedWeights;
