//! An interactive progressive path tracer for any OpenCL device.
//!
//! Load a [`Scene`], give it to a [`Renderer`], add samples, and read or save the picture:
//!
//! ```no_run
//! let options = claro::Options::new(640, 480);
//! let scene = claro::Scene::load("model.glb", &options)?;
//! let mut renderer = claro::Renderer::new(&scene, &options)?;
//! renderer.add_samples(64)?;
//! renderer.save("model.png")?;
//! # Ok::<(), claro::Error>(())
//! ```

#![deny(unsafe_code)]

pub use api::{Error, Options, Renderer, Scene};

// The modules are listed in the order that data flows through them; each uses only those above it.
// They are public for the program and its tests, and may change in any release.

#[doc(hidden)]
pub mod scene;

#[doc(hidden)]
pub mod geometry;

#[doc(hidden)]
pub mod formats;

#[doc(hidden)]
pub mod defaults;

#[doc(hidden)]
pub mod load;

#[doc(hidden)]
pub mod pack;

#[doc(hidden)]
#[allow(unsafe_code)]
pub mod device;

#[doc(hidden)]
pub mod render;

#[doc(hidden)]
pub mod output;

#[doc(hidden)]
pub mod job;

mod api;

#[doc(hidden)]
#[allow(unsafe_code)]
pub mod display;

#[doc(hidden)]
pub mod app;

#[doc(hidden)]
pub mod cli;
