//! The post chain: image operations that never leave the device.

mod chain;
mod pieces;
mod presenter;
mod smoothing;
mod stages;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub use chain::source;
pub use pieces::{denoise, develop};
pub use presenter::Presenter;
