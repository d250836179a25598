//! The post chain: image operations that never leave the device.

mod chain;
mod pieces;
mod presenter;
mod stages;

pub use pieces::{denoise, develop};
pub use presenter::Presenter;
