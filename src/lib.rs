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
//!
//! Or build one with [`Scene::add`], which gives a handle to edit each thing by. `examples/build_scene.rs`
//! shows how. Without the default features `window` and `cli`, the crate is only the library.

#![deny(unsafe_code)]

pub use api::{Error, Options, Renderer};
/// The vectors and transforms of the API are this version's.
pub use glam;
pub use post::Aov;
pub use scene::Error as SceneError;
pub use scene::{
    Alpha, Bsdf, Camera, CameraId, Color, Curves, Environment, EnvironmentSource, Falloff, Grid,
    Grids, Id, Instance, InstanceId, Item, Light, LightId, LightKind, Material, MaterialId, Mesh,
    MeshId, Motion, NamedCamera, Profile, Projection, RenderDefaults, Scalar, Scene, Shape, Sky,
    Table, Texture, TextureId, Textured, Wrap,
};
pub use session::Progress;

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
pub mod post;

#[doc(hidden)]
pub mod output;

#[doc(hidden)]
pub mod session;

mod api;

#[doc(hidden)]
#[allow(unsafe_code)]
#[cfg(feature = "window")]
pub mod display;

#[doc(hidden)]
#[cfg(feature = "window")]
pub mod app;

#[doc(hidden)]
#[cfg(feature = "cli")]
pub mod cli;

#[cfg(test)]
mod tests;
