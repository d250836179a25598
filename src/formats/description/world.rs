//! A scene as its description is read: meshes that are still to be loaded, their places, and the light.

use super::{MainFile, Place};
use crate::formats::common::limits;
use crate::formats::common::model::Model;
use crate::formats::common::snapshot::{Part, Snapshot};
use crate::formats::grids::box_around;
use crate::formats::images;
use crate::geometry::{
    drop_flat_normals, smooth_normals, turn_over, wind_like_normals, with_face_tangents,
};
use crate::scene::error::Result;
use crate::scene::placement::rotation_of;
use crate::scene::{
    Camera, Environment, EnvironmentSource, FovAxis, Image, InlineMaterial, Light, Mesh, Motion,
    NamedCamera,
};
use crate::scene::{Projection, RenderDefaults, Scene, SharedMesh};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// Gives a mesh, and the offset that was taken off its positions.
pub type Loader<'a> = Box<dyn FnOnce() -> Result<(Mesh, DVec3)> + Send + 'a>;

/// What is done to a mesh once it is loaded.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Finish {
    pub drops_normals: bool,
    /// If it has no normals.
    pub smooths: bool,
    pub flips_v: bool,
    pub turns_over: bool,
    /// Once more, if it has no normals.
    pub turns_over_without_normals: bool,
    pub keeps_colors: bool,
    /// Whether it needs tangents, and then whether its transform mirrors.
    pub tangents: Option<bool>,
}

impl Finish {
    /// The least that a mesh with this material and transform needs.
    pub fn new(material: &InlineMaterial, transform: &DAffine3) -> Self {
        let needs_tangents = material.normal_map().is_some() || material.is_anisotropic();
        Self {
            tangents: needs_tangents.then(|| mirrors(transform)),
            ..Self::default()
        }
    }

    fn apply(self, mut mesh: Mesh) -> Mesh {
        if mesh.has_curves() {
            return mesh;
        }
        mesh.normals.retain(|_| !self.drops_normals);
        mesh.colors.retain(|_| self.keeps_colors);
        if self.flips_v {
            mesh.uvs[0]
                .iter_mut()
                .for_each(|uv| *uv = Vec2::new(uv.x, 1.0 - uv.y));
        }
        wind_like_normals(&mut mesh);
        if self.turns_over != (self.turns_over_without_normals && mesh.normals.is_empty()) {
            turn_over(&mut mesh);
        }
        if self.smooths && mesh.normals.is_empty() {
            mesh.normals = smooth_normals(&mesh);
        }
        drop_flat_normals(&mut mesh);
        match self.tangents.filter(|_| !mesh.uvs[0].is_empty()) {
            Some(mirrors) => with_face_tangents(&mesh, if mirrors { -1.0 } else { 1.0 }),
            None => mesh,
        }
    }
}

pub fn mirrors(transform: &DAffine3) -> bool {
    transform.matrix3.determinant() < 0.0
}

#[derive(Clone)]
pub struct Shape {
    pub name: Arc<str>,
    /// Among the world's; `None` is the unit sphere.
    pub mesh: Option<usize>,
    pub material: usize,
    pub transform: DAffine3,
    pub motion: Option<Motion>,
}

pub struct World<'a> {
    file: MainFile<'a>,
    /// Their grids are in the world's space.
    pub materials: Vec<InlineMaterial>,
    /// The medium around everything.
    pub fog: Option<InlineMaterial>,
    pub shapes: Vec<Shape>,
    /// They face -Z.
    pub lights: Vec<(Light, DAffine3)>,
    pub defaults: RenderDefaults,
    /// In stops.
    pub exposure: f32,
    cameras: Vec<(NamedCamera, DAffine3)>,
    environment: Option<Environment>,
    loaders: Vec<(Loader<'a>, Finish, Place)>,
    known: HashMap<(String, Finish), usize>,
}

impl<'a> World<'a> {
    pub fn new(file: MainFile<'a>) -> Self {
        Self {
            file,
            materials: Vec::new(),
            fog: None,
            shapes: Vec::new(),
            lights: Vec::new(),
            defaults: RenderDefaults::default(),
            exposure: 0.0,
            cameras: Vec::new(),
            environment: None,
            loaders: Vec::new(),
            known: HashMap::new(),
        }
    }

    pub fn add_material(&mut self, material: InlineMaterial) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    /// Meshes with the same key and finish are one.
    pub fn add_mesh(
        &mut self,
        key: String,
        finish: Finish,
        place: &Place,
        loader: Loader<'a>,
    ) -> usize {
        *self.known.entry((key, finish)).or_insert_with(|| {
            self.loaders.push((loader, finish, place.clone()));
            self.loaders.len() - 1
        })
    }

    pub fn add_instance(
        &mut self,
        group: &[Shape],
        transform: DAffine3,
        motion: Option<&Motion>,
    ) -> Result<()> {
        limits::INSTANCES.check(self.shapes.len() + group.len())?;
        self.shapes.extend(group.iter().map(|it| Shape {
            transform: transform * it.transform,
            motion: Motion::of_part(motion, it.transform, it.motion.as_ref()),
            ..it.clone()
        }));
        Ok(())
    }

    /// It looks along the +Z of `to_world`, with +Y up.
    pub fn add_camera(
        &mut self,
        name: &str,
        mut lens: Camera,
        fov_axis: FovAxis,
        to_world: DAffine3,
        x_is_right: bool,
    ) {
        let [x, y, z] = [0, 1, 2].map(|axis| to_world.matrix3.col(axis).length());
        let mut stretch = x / y;
        match &mut lens.projection {
            Projection::Orthographic { height } => *height *= y as f32,
            _ => stretch = stretch.max(y / z).max(z / y),
        }
        if (stretch - 1.0).abs() > 1e-3 {
            self.file.warn("a camera's uneven scale is left out");
        }
        lens.mirrored = x_is_right != mirrors(&to_world);
        let facing_back = to_world * DAffine3::from_scale(DVec3::new(-1.0, 1.0, -1.0));
        self.cameras.push((
            NamedCamera {
                fov_axis,
                ..NamedCamera::new(name, lens)
            },
            facing_back,
        ));
    }

    pub fn add_constant_light(&mut self, radiance: Vec3) {
        match self.environment.get_or_insert_default() {
            Environment {
                map: None, color, ..
            } => *color += radiance.max(Vec3::ZERO),
            _ => self
                .file
                .warn("only the first environment map shines, and no constant light beside it"),
        }
    }

    /// `to_world` is from the space of claro's maps, and may mirror.
    pub fn add_environment_map(
        &mut self,
        map: Arc<Image>,
        factor: Vec3,
        mut to_world: DAffine3,
    ) -> Result<()> {
        if let Some(earlier) = &self.environment {
            self.file
                .warn("only the first environment map shines, and no constant light beside it");
            if earlier.map.is_some() {
                return Ok(());
            }
        }
        let mut map = images::to_radiance(map, self.file.context)?;
        if mirrors(&to_world) {
            let Image { width, height, .. } = *map;
            let mirrored =
                |x: u32, y: u32| map.texel((y * width + width - 1 - x) as usize).truncate();
            map = images::to_radiance(
                self.file.paint([width, height], mirrored)?,
                self.file.context,
            )?;
            to_world *= DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0));
        }
        let upright = Environment {
            map: Some(map),
            source: Some(EnvironmentSource::File(self.file.path.into())),
            ..Environment::constant(factor.max(Vec3::ZERO))
        };
        self.environment = Some(upright.with_orientation(rotation_of(&to_world)));
        Ok(())
    }

    /// For a medium around everything that ends with its grids.
    fn add_grids_as_box(
        &mut self,
        medium: InlineMaterial,
        meshes: &mut Vec<(SharedMesh, DVec3)>,
    ) -> Result<()> {
        let transform = box_around(&medium.grids).unwrap_or_default().as_daffine3();
        let shape = Shape {
            name: medium.name.as_str().into(),
            mesh: Some(meshes.len()),
            material: self.add_material(medium),
            transform,
            motion: None,
        };
        self.shapes.push(shape);
        meshes.push((SharedMesh::new(Mesh::cube())?, DVec3::ZERO));
        Ok(())
    }

    /// Loads the meshes, on all cores.
    pub fn into_model(mut self) -> Result<Model> {
        let context = self.file.context;
        let load = |(loader, finish, place): (Loader, Finish, Place)| {
            let finished = loader().and_then(|(mesh, offset)| {
                context.spend(mesh.primitives(), 48)?;
                Ok((SharedMesh::new(finish.apply(mesh))?, offset))
            });
            finished.map_err(|e| place.blame(e))
        };
        let meshes: Vec<_> = std::mem::take(&mut self.loaders)
            .into_par_iter()
            .map(load)
            .collect();
        let mut meshes = meshes.into_iter().collect::<Result<Vec<_>>>()?;
        limits::TRIANGLES.check(meshes.iter().map(|it| it.0.triangles.len()).sum::<usize>())?;
        let is_lit = self.environment.is_some()
            || !self.lights.is_empty()
            || self
                .materials
                .iter()
                .any(|it| it.emits() || it.medium_emission != Vec3::ZERO);
        if let Some(fog) = self.fog.take_if(|it| !it.grids.is_empty()) {
            self.add_grids_as_box(fog, &mut meshes)?;
        }
        let part = |shape: Shape| {
            let (mesh, offset) = shape.mesh.map(|it| meshes[it].clone()).unzip();
            let offset = DAffine3::from_translation(offset.unwrap_or_default());
            let (transform, mut material) = (shape.transform * offset, shape.material);
            if !self.materials[material].grids.is_empty() && transform.inverse().is_finite() {
                let mut own = self.materials[material].clone();
                own.grids = own.grids.transformed(transform.inverse().as_affine3a());
                material = self.materials.len();
                self.materials.push(own);
            }
            Part {
                name: shape.name.to_string(),
                mesh,
                material,
                transform,
                motion: Motion::of_part(shape.motion.as_ref(), offset, None),
            }
        };
        let parts = self.shapes.into_iter().map(part).collect();
        let mut model = Snapshot {
            parts,
            lights: self.lights,
            cameras: self.cameras,
        }
        .into_model(&self.materials)?;
        let fog = self.fog.map(|it| model.scene.add_inline(&it));
        model.scene.set_fog(fog.transpose()?)?;
        simplify_cameras(&mut model.scene)?;
        model.scene.render_defaults = self.defaults;
        model.scene.set_exposure(Some(self.exposure))?;
        match is_lit {
            true => model.environment = Some(self.environment.unwrap_or_default()),
            false => self.file.warn("it has no light of its own"),
        }
        Ok(model)
    }
}

/// Gives a level camera the world's own up, for the window to orbit about. Drops a far plane that clips nothing.
fn simplify_cameras(scene: &mut Scene) -> Result<()> {
    let corners = scene
        .extent(scene.instances().iter().collect::<Vec<_>>())
        .corners();
    for id in scene.cameras().ids().to_vec() {
        scene.edit(id, |NamedCamera { camera, .. }| {
            let [right, up, ahead] = camera.axes();
            let level = [Vec3::Y, Vec3::Z]
                .into_iter()
                .filter(|it| right.dot(*it).abs() < 1e-5 && up.dot(*it) > 0.1);
            camera.up = level
                .max_by(|a, b| up.dot(*a).total_cmp(&up.dot(*b)))
                .unwrap_or(up);
            if !corners
                .iter()
                .any(|it| (*it - camera.eye).dot(ahead) >= camera.far_clip)
            {
                camera.far_clip = f32::INFINITY;
            }
        })?;
    }
    Ok(())
}
