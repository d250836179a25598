//! What a scene is: shapes, their instances, materials, lights and a camera.
//!
//! Space is right-handed with Y up, and colours are linear Rec. 709. A scene is cheap to clone,
//! because meshes and images are shared.

mod bounds;
mod camera;
pub mod color;
mod environment;
pub mod error;
mod extents;
mod light;
pub mod limits;
mod material;
pub mod placement;
mod shape;
mod texture;
pub mod validate;

pub use bounds::Bounds;
pub use camera::{Camera, CameraSettings, Projection};
pub use environment::{Environment, EnvironmentSource, Sky};
pub use error::{Error, Result};
pub use extents::{Extents, extent};
pub use light::{Light, LightKind};
pub use material::{Alpha, Color, Material, NormalMap, Scalar};
pub use shape::{Mesh, Shape};
pub use texture::{Image, Texels, Texture, Wrap};

use glam::Affine3A;
use rayon::prelude::*;

/// Everything that a picture shows.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub instances: Vec<Instance>,
    pub materials: Vec<Material>,
    pub lights: Vec<Light>,
    pub environment: Environment,
    pub camera: Camera,
    /// Stops of exposure that the scene asks for. `None` takes them from the picture.
    pub exposure: Option<f32>,
}

/// A shape, placed in the world with one material.
#[derive(Clone, Debug)]
pub struct Instance {
    pub name: String,
    pub shape: Shape,
    /// An index into [`Scene::materials`].
    pub material: usize,
    /// From the shape's space to the world's. It may mirror; the front stays outside.
    pub transform: Affine3A,
}

impl Instance {
    /// The tightest box around the placed shape.
    pub fn bounds(&self) -> Bounds {
        self.shape.bounds(&self.transform)
    }
}

impl Scene {
    /// The number of triangles, with every instance counted.
    pub fn triangles(&self) -> u64 {
        let meshes = self.instances.iter().filter_map(|i| i.shape.mesh());
        meshes.map(|mesh| mesh.triangles.len() as u64).sum()
    }

    /// The tightest box around all instances.
    pub fn bounds(&self) -> Bounds {
        let each = self.instances.par_iter().map(Instance::bounds);
        each.reduce(|| Bounds::EMPTY, Bounds::union)
    }
}

/// Property tests that try the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
