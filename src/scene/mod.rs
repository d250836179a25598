//! What a scene is: meshes, their instances, materials, textures, lights and cameras.
//!
//! Space is right-handed with Y up, and colours are linear Rec. 709. A [`Scene`] is valid at all
//! times, so nothing that reads one distrusts a handle, an index or a number.

mod animation;
mod background;
mod bounds;
mod builder;
mod camera;
mod camera_track;
pub mod color;
mod curves;
mod environment;
pub mod error;
mod extents;
mod features;
pub mod grid;
mod light;
mod light_groups;
pub mod limits;
mod look;
mod material;
mod mesh;
pub mod motion;
pub mod parameter;
pub mod placement;
mod probe;
mod profile;
#[cfg(test)]
pub(crate) mod random;
mod render_defaults;
mod table;
mod texture;
pub mod validate;

pub use animation::{Animation, Pose, Rig, Rigged};
pub use background::Background;
pub use bounds::Bounds;
pub use builder::{Item, MeshHandles, make_unique};
pub use camera::{Camera, CameraSettings, FovAxis, NamedCamera, Projection};
pub use camera_track::{CameraTrack, aimed, hermite};
pub use curves::Curves;
pub use environment::{Environment, EnvironmentSource, Sky};
pub use error::{Error, Result};
pub use features::Features;
pub use grid::{Grid, Grids};
pub use light::{Falloff, Light, LightKind};
pub use light_groups::LightGroups;
pub use look::{Denoiser, LightMix, SceneLook, ToneMap};
pub use material::{InlineMaterial, Material};
pub use mesh::{Mesh, SharedMesh};
pub use motion::Motion;
pub use parameter::{Alpha, Bsdf, Color, Scalar, Textured};
pub use profile::Profile;
pub use render_defaults::{Filter, RenderDefaults};
pub use table::{Id, Table};
pub use texture::{Image, Texels, Texture, Wrap};

use glam::{Affine3A, DVec3};

pub type MeshId = Id<Mesh>;
pub type TextureId = Id<Texture>;
pub type MaterialId = Id<Material>;
pub type InstanceId = Id<Instance>;
pub type LightId = Id<Light>;
pub type CameraId = Id<NamedCamera>;

/// Everything that a picture shows. It is cheap to clone, because meshes and images are shared.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    meshes: Table<Mesh>,
    textures: Table<Texture>,
    materials: Table<Material>,
    instances: Table<Instance>,
    lights: Table<Light>,
    cameras: Table<NamedCamera>,
    /// The one that is looked through; without one, `camera` is.
    active_camera: Option<CameraId>,
    camera: Camera,
    environment: Environment,
    fog: Option<MaterialId>,
    exposure: Option<f32>,
    pub(crate) render_defaults: RenderDefaults,
    pub(crate) look: SceneLook,
    background: Option<Background>,
    /// Times in increasing order, and the camera at each.
    pub(crate) camera_keys: Vec<(f32, Camera)>,
    /// Its unit of length in metres, where its file says.
    pub(crate) unit: Option<f32>,
    pub(crate) offset: DVec3,
    pub(crate) warnings: Vec<String>,
}

/// Geometry, in its own space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// Its instances share its memory on the device.
    Mesh(MeshId),
    /// The exact sphere of radius 1 about the origin.
    Sphere,
}

/// A shape, placed in the world with one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    pub name: String,
    pub shape: Shape,
    pub material: MaterialId,
    /// From the shape's space to the world's. It may mirror; the front stays outside.
    pub transform: Affine3A,
    /// It blurs the picture.
    pub motion: Option<Motion>,
}

impl Instance {
    /// One without a name.
    pub fn new(shape: Shape, material: MaterialId, transform: Affine3A) -> Self {
        Self {
            name: String::new(),
            shape,
            material,
            transform,
            motion: None,
        }
    }
}

impl Scene {
    /// The camera that is looked through.
    pub fn camera(&self) -> Camera {
        self.active_camera.map_or(self.camera, |id| self[id].camera)
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    #[doc(hidden)]
    pub fn background(&self) -> Option<&Background> {
        self.background.as_ref()
    }

    #[doc(hidden)]
    pub fn look(&self) -> &SceneLook {
        &self.look
    }

    /// The material whose medium fills all space.
    pub fn fog(&self) -> Option<MaterialId> {
        self.fog
    }

    /// The stops of exposure that the scene asks for. `None` takes them from the picture.
    pub fn exposure(&self) -> Option<f32> {
        self.exposure
    }

    /// How its file asks to be rendered.
    pub fn render_defaults(&self) -> RenderDefaults {
        self.render_defaults
    }

    /// What its file's coordinates have more than its own. It is zero unless they lie far from the
    /// origin for their size, as a survey's do, where floats would lose their digits.
    pub fn offset(&self) -> DVec3 {
        self.offset
    }

    /// What was left out or replaced in reading it, such as a missing texture.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of triangles, with every instance counted.
    pub fn triangles(&self) -> u64 {
        let meshes = self.instances.iter().filter_map(|it| self.mesh_of(it));
        meshes.map(|mesh| mesh.triangles.len() as u64).sum()
    }

    #[doc(hidden)]
    pub fn mesh_of(&self, instance: &Instance) -> Option<&SharedMesh> {
        match instance.shape {
            Shape::Mesh(id) => self.meshes.get(self.meshes.position(id)?),
            Shape::Sphere => None,
        }
    }
}
