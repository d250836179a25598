//! A model at one moment, placed in doubles. It becomes a scene, or a pose of an animation.

use super::limits;
use super::model::Model;
use super::offset::offset_for;
use crate::scene::placement::{attach_camera, place_light};
use crate::scene::{Bounds, Pose, Result, Rig, Scene, Shape, SharedMesh};
use crate::scene::{Camera, InlineMaterial, Instance, Light, MeshHandles, Motion, NamedCamera};
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use std::sync::Arc;

#[derive(Clone)]
pub struct Part {
    pub name: String,
    /// `None` is the sphere of radius 1.
    pub mesh: Option<SharedMesh>,
    pub material: usize,
    pub transform: DAffine3,
    pub motion: Option<Motion>,
}

/// Lights and cameras are at the origin, and face -Z. A transform of zero hides a part or a light.
#[derive(Default)]
pub struct Snapshot {
    pub parts: Vec<Part>,
    pub lights: Vec<(Light, DAffine3)>,
    pub cameras: Vec<(NamedCamera, DAffine3)>,
}

/// A model that moves. All its snapshots list the same things in the same order.
pub trait Animated: Send + Sync + 'static {
    /// In seconds from its start, in any order.
    fn key_times(&self) -> Vec<f32>;
    /// Without `with_parts`, only the cameras are wanted.
    fn at(&self, seconds: f32, with_parts: bool) -> Result<Snapshot>;
}

fn without(offset: DVec3, transform: DAffine3) -> Affine3A {
    match transform == DAffine3::ZERO {
        true => Affine3A::ZERO,
        false => (DAffine3::from_translation(-offset) * transform).as_affine3a(),
    }
}

impl Snapshot {
    pub fn into_model(self, materials: &[InlineMaterial]) -> Result<Model> {
        limits::INSTANCES.check(self.parts.len())?;
        let (mut scene, mut meshes) = (Scene::new(), MeshHandles::default());
        scene.offset = self.offset();
        let pose = self.pose(scene.offset);
        let materials = materials.iter().map(|it| scene.add_inline(it));
        let materials = materials.collect::<Result<Vec<_>>>()?;
        for (part, (mesh, transform)) in self.parts.into_iter().zip(pose.instances) {
            let shape = mesh.map_or(Shape::Sphere, |it| meshes.shape(&mut scene, &it));
            let name = part.name.clone();
            let added = scene.add(Instance {
                name,
                shape,
                material: materials[part.material],
                transform,
                motion: part.motion,
            });
            added.map_err(|e| e.about(format!("{:?}", part.name)))?;
        }
        for light in pose.lights {
            scene.add(light)?;
        }
        for ((named, _), camera) in self.cameras.into_iter().zip(pose.cameras) {
            scene.add(NamedCamera { camera, ..named })?;
        }
        Ok(Model {
            scene,
            ..Model::default()
        })
    }

    fn offset(&self) -> DVec3 {
        let shown = self
            .parts
            .iter()
            .filter(|it| it.transform != DAffine3::ZERO);
        let corners = shown.flat_map(|part| {
            let sphere = Bounds::around([Vec3::NEG_ONE, Vec3::ONE]);
            let bounds = part.mesh.as_ref().map_or(sphere, SharedMesh::bounds);
            bounds
                .corners()
                .map(|it| part.transform.transform_point3(it.into()))
        });
        let (min, max) = corners
            .filter(|it| it.is_finite())
            .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), it| {
                (min.min(it), max.max(it))
            });
        offset_for(min.midpoint(max), 0.5 * min.distance(max))
    }

    fn pose(&self, offset: DVec3) -> Pose {
        let part = |it: &Part| (it.mesh.clone(), without(offset, it.transform));
        let light =
            |(light, transform): &(Light, _)| place_light(light, &without(offset, *transform));
        let camera = |(it, transform): &(NamedCamera, _)| {
            attach_camera(it.camera, &without(offset, *transform))
        };
        Pose {
            instances: self.parts.iter().map(part).collect(),
            lights: self.lights.iter().map(light).collect(),
            cameras: self.cameras.iter().map(camera).collect(),
        }
    }
}

struct SnapshotRig<T> {
    model: T,
    offset: DVec3,
    key_times: Vec<f32>,
    /// For a moment that cannot be worked out.
    cameras: Vec<Camera>,
}

impl Model {
    /// Gives it a rig, if anything moves.
    pub fn animated_by(self, model: impl Animated) -> Self {
        let mut key_times = model.key_times();
        key_times.retain(|it| it.is_finite() && *it > 0.0);
        if key_times.is_empty() {
            return self;
        }
        let cameras = self.scene.cameras().iter().map(|it| it.camera).collect();
        let offset = self.scene.offset;
        let rig = SnapshotRig {
            model,
            offset,
            key_times,
            cameras,
        };
        Self {
            rig: Some(Arc::new(rig)),
            ..self
        }
    }
}

impl<T: Animated> Rig for SnapshotRig<T> {
    fn duration(&self) -> f32 {
        self.key_times.iter().copied().fold(0.0, f32::max)
    }

    fn key_times(&self) -> Vec<f32> {
        self.key_times.clone()
    }

    fn pose(&self, seconds: f32) -> Result<Pose> {
        let snapshot = self.model.at(seconds.min(self.duration()), true)?;
        Ok(snapshot.pose(self.offset))
    }

    fn camera(&self, index: usize, seconds: f32) -> Camera {
        let snapshot = self.model.at(seconds.min(self.duration()), false);
        snapshot.map_or(self.cameras[index], |it| {
            it.pose(self.offset).cameras[index]
        })
    }
}
