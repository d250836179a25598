//! A scene at any moment.

use super::settle;
use crate::formats::ron::read::Rigged;
use crate::geometry::Tangents;
use crate::load::view::CameraTrack;
use crate::scene::placement::{place_camera, place_light};
use crate::scene::validate;
use crate::scene::{Camera, Scene, Shape};
use std::sync::Arc;

/// The motion of a scene's objects, lights and camera.
#[derive(Clone)]
pub struct Animation(Arc<Motion>);

struct Motion {
    rest: Scene,
    rigs: Vec<Rigged>,
    view: CameraTrack,
    tangents: Tangents,
}

impl Animation {
    pub(super) fn new(
        rest: Scene,
        rigs: Vec<Rigged>,
        view: CameraTrack,
        tangents: Tangents,
    ) -> Self {
        Self(Arc::new(Motion {
            rest,
            rigs,
            view,
            tangents,
        }))
    }

    /// The time of the last keyframe, in seconds. After it, everything holds still.
    pub fn duration(&self) -> f32 {
        let ends = self.0.rigs.iter().map(|rigged| rigged.rig.duration());
        ends.chain(self.0.view.keys.last().map(|key| key.0))
            .fold(0.0, f32::max)
    }

    /// The camera at a moment. No mesh is posed for it.
    pub fn camera_at(&self, seconds: f32) -> Camera {
        let view = &self.0.view;
        let carried = view.carried.and_then(|index| {
            let rigged = self
                .0
                .rigs
                .iter()
                .find(|rigged| rigged.cameras.contains(&index))?;
            let camera = rigged.rig.camera(index - rigged.cameras.start, seconds);
            Some(place_camera(&camera, &rigged.transform))
        });
        Some(view.at(seconds, carried))
            .filter(|c| validate::camera(c).is_ok())
            .unwrap_or(view.still)
    }

    /// The scene at a moment. Meshes that are not deformed keep their allocation. Whatever the
    /// keyframes throw beyond the range of numbers stays at rest.
    pub fn scene_at(&self, seconds: f32) -> Scene {
        let mut scene = self.0.rest.clone();
        for rigged in &self.0.rigs {
            let Ok(pose) = rigged.rig.pose(Some(seconds)) else {
                continue;
            };
            let instances = scene.instances[rigged.first..].iter_mut();
            for (instance, (part, placed)) in instances.zip(&rigged.parts) {
                let (mesh, transform) = &pose.instances[*part];
                let transform = *placed * *transform;
                if validate::is_in_range(&transform.to_cols_array()) {
                    (instance.shape, instance.transform) = (Shape::Mesh(mesh.clone()), transform);
                }
            }
            for (light, posed) in scene.lights[rigged.lights.clone()]
                .iter_mut()
                .zip(&pose.lights)
            {
                let posed = place_light(posed, &rigged.transform);
                if validate::light(&posed).is_ok() {
                    *light = posed;
                }
            }
        }
        scene.camera = self.camera_at(seconds);
        settle(&mut scene, &mut self.0.tangents.clone());
        scene
    }
}
