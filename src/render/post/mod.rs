//! The post chain: image operations that never leave the device.

mod chain;
mod effects;
mod pieces;
mod presenter;
mod smoothing;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub use chain::source;
pub use pieces::{apply_look, denoise};
pub use presenter::Presenter;
