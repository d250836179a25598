//! A scene at any moment.

use super::placement::{place_camera, place_light, resolve_singular};
use super::{
    Camera, CameraTrack, Light, Mesh, MeshHandles, Motion, Result, Scene, Shape, SharedMesh,
    validate,
};
use glam::Affine3A;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// What moves a model's instances, lights and cameras. A reader of animated files implements it.
pub trait Rig: Send + Sync {
    /// The time of the last keyframe, in seconds.
    fn duration(&self) -> f32;
    /// The times of all keyframes, in any order.
    fn key_times(&self) -> Vec<f32>;
    /// Meshes that are not deformed anew are the same in every pose.
    fn pose(&self, seconds: f32) -> Result<Pose>;
    /// One camera, without posing any mesh.
    fn camera(&self, index: usize, seconds: f32) -> Camera;
}

/// Each in the model's order.
pub struct Pose {
    /// A sphere has no mesh.
    pub instances: Vec<(Option<SharedMesh>, Affine3A)>,
    pub lights: Vec<Light>,
    pub cameras: Vec<Camera>,
}

/// An animated model, and the places of its instances, lights and cameras in the scene's lists.
pub struct Rigged {
    pub rig: Arc<dyn Rig>,
    pub transform: Affine3A,
    pub first: usize,
    /// For each instance from `first` on: the model's part, and what takes that to the world.
    pub parts: Vec<(usize, Affine3A)>,
    pub lights: Range<usize>,
    pub cameras: Range<usize>,
}

/// The motion of a scene's objects, lights and camera.
pub struct Animation {
    /// With its hidden instances, since a rig may show them.
    pub rest: Scene,
    pub rigs: Vec<Rigged>,
    pub track: CameraTrack,
}

impl Animation {
    /// The time of the last keyframe, in seconds. After it, everything holds still.
    pub fn duration(&self) -> f32 {
        let ends = self.rigs.iter().map(|rigged| rigged.rig.duration());
        ends.chain(self.track.keys.last().map(|key| key.0))
            .fold(0.0, f32::max)
    }

    /// Times that stand for all of its models' motion: evenly spaced ones, and those of keyframes, where it turns back.
    pub fn moments(&self) -> Vec<f32> {
        const EVEN: usize = 32;
        const MOST_KEYS: usize = 96;
        let mut keys: Vec<_> = self.rigs.iter().flat_map(|it| it.rig.key_times()).collect();
        keys.sort_by(f32::total_cmp);
        keys.dedup();
        let even = (0..=EVEN).map(|i| self.duration() * i as f32 / EVEN as f32);
        even.chain(
            keys.iter()
                .copied()
                .step_by(keys.len().div_ceil(MOST_KEYS).max(1)),
        )
        .collect()
    }

    /// The camera at a moment. No mesh is posed for it.
    pub fn camera_at(&self, seconds: f32) -> Camera {
        let carried = self.track.carried.and_then(|index| {
            let rigged = self.rigs.iter().find(|it| it.cameras.contains(&index))?;
            let camera = rigged.rig.camera(index - rigged.cameras.start, seconds);
            Some(place_camera(&camera, &rigged.transform))
        });
        Some(self.track.at(seconds, carried))
            .filter(|it| validate::camera(it).is_ok())
            .unwrap_or(self.track.still)
    }

    /// The scene as the shutter opens, with the motion of its objects until that closes.
    pub fn scene_during(&self, open: f32, close: f32) -> Scene {
        /// Between these many poses, objects turn the short way.
        const SPANS: usize = 4;
        let mut scene = self.scene_at(open);
        if open == close || self.rigs.is_empty() {
            return scene;
        }
        let later = |span: usize| self.scene_at(open + (close - open) * span as f32 / SPANS as f32);
        let (later, mut meshes): (Vec<_>, _) =
            ((1..=SPANS).map(later).collect(), MeshHandles::default());
        let mut deformed = HashMap::new();
        for id in scene.instances().ids().to_vec() {
            let Ok(places) = [&scene]
                .into_iter()
                .chain(&later)
                .map(|it| it.get(id))
                .collect::<Result<Vec<_>>>()
            else {
                continue;
            };
            let motion = Motion::through(
                &places
                    .iter()
                    .map(|it| it.transform.as_daffine3())
                    .collect::<Vec<_>>(),
            );
            let ends = scene
                .mesh_of(places[0])
                .cloned()
                .zip(later[SPANS - 1].mesh_of(places[SPANS]).cloned());
            let mesh =
                ends.and_then(|ends| deformed.entry(ends).or_insert_with_key(deforming).clone());
            let shape = mesh.map(|it| meshes.shape(&mut scene, &it));
            if motion.is_some() || shape.is_some() {
                let _ = scene.edit(id, |it| {
                    (it.shape, it.motion) = (shape.unwrap_or(it.shape), motion.or(it.motion.take()))
                });
            }
        }
        scene
    }

    /// The scene at a moment. Whatever the keyframes throw beyond the range of numbers is refused
    /// by the builder, and so stays at rest.
    pub fn scene_at(&self, seconds: f32) -> Scene {
        let (mut scene, mut meshes) = (self.rest.clone(), MeshHandles::default());
        for rigged in &self.rigs {
            let Ok(pose) = rigged.rig.pose(seconds) else {
                continue;
            };
            let instances = &self.rest.instances().ids()[rigged.first..];
            for (&id, (part, placed)) in instances.iter().zip(&rigged.parts) {
                let (mesh, transform) = &pose.instances[*part];
                let shape = mesh.as_ref().map(|it| meshes.shape(&mut scene, it));
                let posed = (shape.unwrap_or(Shape::Sphere), *placed * *transform);
                let _ = scene.edit(id, |it| (it.shape, it.transform) = posed);
            }
            let lights = &self.rest.lights().ids()[rigged.lights.clone()];
            for (&id, posed) in lights.iter().zip(&pose.lights) {
                let _ = scene.set(id, place_light(posed, &rigged.transform));
            }
        }
        let _ = scene.set_camera(self.camera_at(seconds));
        let _ = resolve_singular(&mut scene);
        scene
    }
}

/// The first mesh on its way to the second, if they differ only in their shape.
fn deforming((open, close): &(SharedMesh, SharedMesh)) -> Option<SharedMesh> {
    let moves = open != close && open.positions != close.positions;
    let is_alike =
        || open.positions.len() == close.positions.len() && open.triangles == close.triangles;
    (moves && is_alike() && !open.has_curves()).then(|| {
        SharedMesh::derived(Mesh {
            end_positions: close.positions.clone(),
            ..Mesh::clone(open)
        })
    })
}
