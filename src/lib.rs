//! An interactive progressive path tracer for any OpenCL device.
//!
//! The modules are listed in the order that data flows through them; each uses only those above it.

#[doc(hidden)]
pub mod scene;

#[doc(hidden)]
pub mod import;

#[doc(hidden)]
pub mod pack;

#[doc(hidden)]
pub mod device;

#[doc(hidden)]
pub mod render;

#[doc(hidden)]
pub mod output;

#[doc(hidden)]
pub mod display;

#[doc(hidden)]
pub mod cli;

#[doc(hidden)]
pub fn tune(name: &str, default: f32) -> f32 {
    std::env::var(format!("T_{name}")).map_or(default, |v| v.parse().unwrap())
}
