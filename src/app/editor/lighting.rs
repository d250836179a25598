//! Soft lights, set-ups of them, aiming one by its highlight, and the background.

use super::Editor;
use crate::app::names::unused_name;
use crate::scene::{Background, Environment, Light, LightId, LightKind};
use glam::{Quat, Vec2, Vec3};
use std::path::PathBuf;

/// A soft box, as seen from the camera.
pub struct SoftBox {
    name: &'static str,
    /// Degrees to the camera's right, and above the horizon.
    bearing: [f32; 2],
    /// In radii of the subject.
    size: [f32; 2],
    /// The radiance that it gives a white surface which faces it.
    strength: f32,
}

const fn soft(name: &'static str, bearing: [f32; 2], size: [f32; 2], strength: f32) -> SoftBox {
    SoftBox {
        name,
        bearing,
        size,
        strength,
    }
}

/// Each has its name, and the strength that it leaves the environment.
pub const SETUPS: &[(&str, f32, &[SoftBox])] = &[
    (
        "Three-point",
        0.15,
        &[
            soft("Key", [-45.0, 35.0], [2.0, 2.0], 0.9),
            soft("Fill", [55.0, 15.0], [2.5, 2.5], 0.25),
            soft("Rim", [140.0, 45.0], [1.0, 1.5], 0.7),
        ],
    ),
    (
        "Overhead",
        0.2,
        &[
            soft("Key", [0.0, 80.0], [4.0, 3.0], 1.1),
            soft("Fill", [0.0, 20.0], [3.0, 1.5], 0.2),
        ],
    ),
    (
        "Strips",
        0.06,
        &[
            soft("Key", [-100.0, 30.0], [0.6, 3.0], 0.8),
            soft("Rim", [100.0, 30.0], [0.6, 3.0], 0.8),
            soft("Fill", [0.0, 60.0], [2.0, 2.0], 0.15),
        ],
    ),
    (
        "Low key",
        0.02,
        &[
            soft("Key", [-70.0, 40.0], [1.0, 1.0], 1.0),
            soft("Rim", [135.0, 30.0], [0.4, 2.0], 0.4),
        ],
    ),
];

/// From the subject's middle, in its radii.
const DISTANCE: f32 = 3.0;

impl Editor {
    fn soft_light(&self, soft: &SoftBox) -> Light {
        let (stage, radius, [right, toward]) =
            (self.stage(), self.subject_radius(), self.level_axes());
        let (middle, distance) = match self.is_among(&stage) {
            // It must stay indoors.
            true => (self.camera.target, 0.5 * DISTANCE),
            false => (stage.center(), DISTANCE),
        };
        let [around, above] = soft.bearing.map(f32::to_radians);
        let (turn, size) = (
            Quat::from_rotation_y(around),
            Vec2::from(soft.size) * distance / DISTANCE,
        );
        let outwards = turn * (above.cos() * toward + above.sin() * Vec3::Y);
        let kind = LightKind::Rectangle {
            position: middle + distance * radius * outwards,
            direction: -outwards,
            across: turn * right,
            size: radius * size,
        };
        let nits =
            soft.strength * std::f32::consts::PI * distance * distance / size.element_product();
        let exposure = if self.look.auto_exposure {
            0.0
        } else {
            self.look.exposure
        };
        Light {
            name: soft.name.into(),
            visible: false,
            ..Light::new(kind, Vec3::splat(nits / exposure.exp2()))
        }
    }

    /// They come from the left and from the right in turn.
    pub(super) fn add_soft_light(&mut self) {
        let side = if self.scene().lights().len().is_multiple_of(2) {
            -1.0
        } else {
            1.0
        };
        self.add_lights(vec![self.soft_light(&soft(
            "Soft light",
            [50.0 * side, 35.0],
            [2.0, 2.0],
            0.4,
        ))]);
    }

    /// Each gets a name of its own, and the last is selected.
    pub fn add_lights(&mut self, lights: Vec<Light>) {
        self.step(|scene| {
            lights.into_iter().try_for_each(|light| {
                let name = unused_name(&light.name, |name| {
                    scene.lights().iter().any(|it| it.name == name)
                });
                scene.add(Light { name, ..light }).map(drop)
            })
        });
        if let Some(&last) = self.scene().lights().ids().last() {
            self.select_light(last);
        }
    }

    /// It takes the place of the last set-up's lights, and dims the environment.
    pub fn use_setup(&mut self, index: usize) {
        let (_, strength, boxes) = SETUPS[index];
        let lights: Vec<_> = boxes.iter().map(|it| self.soft_light(it)).collect();
        let is_old = |name: &str| SETUPS.iter().flat_map(|it| it.2).any(|it| it.name == name);
        self.selection.light = None;
        self.step(|scene| {
            let old: Vec<_> = scene
                .lights()
                .ids()
                .iter()
                .copied()
                .filter(|id| is_old(&scene[*id].name))
                .collect();
            old.into_iter().try_for_each(|id| scene.remove(id))?;
            lights
                .into_iter()
                .try_for_each(|it| scene.add(it).map(drop))?;
            let environment = scene.environment().clone();
            let color = environment.color * strength
                / environment.color.max_element().max(f32::MIN_POSITIVE);
            scene.set_environment(Environment {
                color,
                ..environment
            })
        });
    }

    /// Puts a light in the mirror direction of the view, as far from the point as it was.
    pub(super) fn aim_light(&mut self, id: LightId, [point, normal, view]: [Vec3; 3]) {
        let (outwards, right) = ((-view).reflect(normal), self.level_axes()[0]);
        self.step(|scene| {
            scene.edit(id, |light| {
                let [position, direction, across] = light.kind.vectors_mut();
                position
                    .into_iter()
                    .for_each(|it| *it = point + it.distance(point) * outwards);
                direction.into_iter().for_each(|it| *it = -outwards);
                across
                    .into_iter()
                    .for_each(|it| *it = Vec3::Y.cross(outwards).normalize_or(right));
            })
        });
    }

    pub(super) fn set_background_picture(&mut self, file: PathBuf) {
        let Some(image) = self.document.loaded().map(|it| it.read_image(&file)) else {
            return;
        };
        self.step(|scene| {
            scene.set_background(Some(Background::Picture {
                image: image?,
                file,
                strength: 1.0,
            }))
        });
        self.document.watch_images();
    }
}
