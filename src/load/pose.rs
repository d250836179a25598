//! An edited scene at a moment of its animation.

use super::Loaded;
use crate::scene::{Camera, CameraTrack, Instance, MeshHandles, Scene, Shape};

impl Loaded {
    /// The seconds that its models' animations take.
    pub fn duration(&self) -> f32 {
        let rigs = self.animation.iter().flat_map(|it| &it.rigs);
        rigs.map(|it| it.rig.duration()).fold(0.0, f32::max)
    }

    /// `edited` with its handles, and what was moved there carried along. `None` if no model moves.
    pub fn posed(&self, edited: &Scene, seconds: f32) -> Option<Scene> {
        let posed = self
            .animation
            .as_ref()
            .filter(|it| !it.rigs.is_empty())?
            .scene_at(seconds);
        let (mut scene, mut meshes) = (edited.clone(), MeshHandles::default());
        for (now, &id) in posed.instances().iter().zip(posed.instances().ids()) {
            let shape = posed
                .mesh_of(now)
                .map_or(Shape::Sphere, |it| meshes.shape(&mut scene, it));
            // As in the animation itself, what cannot be placed stays at rest.
            _ = match self.scene.get(id) {
                Ok(rest) => scene.edit(id, |it| {
                    let moved = (it.transform != rest.transform)
                        .then(|| it.transform * rest.transform.inverse());
                    (it.shape, it.transform) =
                        (shape, moved.map_or(now.transform, |by| by * now.transform));
                }),
                Err(_) => scene
                    .add(Instance {
                        shape,
                        ..now.clone()
                    })
                    .map(drop),
            };
        }
        for (now, &id) in posed.lights().iter().zip(posed.lights().ids()) {
            if edited.get(id).ok() == self.scene.get(id).ok() {
                _ = scene.set(id, now.clone());
            }
        }
        let is_shown = |id: &_| posed.get(*id).is_ok() || self.scene.get(*id).is_err();
        scene.retain_instances(
            &scene
                .instances()
                .ids()
                .iter()
                .map(is_shown)
                .collect::<Vec<_>>(),
        );
        Some(scene)
    }

    /// The camera at a moment, if it has keys, or is still the one that a model carries.
    pub fn camera_at(&self, edited: &Scene, viewpoint: &Camera, seconds: f32) -> Option<Camera> {
        if !edited.camera_keys.is_empty() {
            let keys = edited.camera_keys.clone();
            let track = CameraTrack {
                still: *viewpoint,
                carried: None,
                name: None,
                is_framed: false,
                keys,
            };
            return Some(track.at(seconds, None));
        }
        let is_carried = |it: &&_| *viewpoint == self.scene.camera() && is_carried(it);
        Some(
            self.animation
                .as_deref()
                .filter(is_carried)?
                .camera_at(seconds),
        )
    }
}

fn is_carried(animation: &crate::scene::Animation) -> bool {
    animation.track.carried.is_some() && animation.track.keys.is_empty()
}
