//! The editors of the environment and of the lights.

use super::form::{Form, form};
use crate::app::command::Command;
use crate::app::editor::Editor;
use crate::scene::EnvironmentSource;
use crate::scene::Sky;
use crate::scene::{Camera, Light, LightKind};
use egui::{Button, Ui};
use glam::Vec3;

#[derive(Default)]
pub struct LightPanels {
    /// The sky's settings, once the user has asked for one.
    sky: Option<Sky>,
    light: usize,
}

impl LightPanels {
    pub fn environment(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let sky = self.sky.unwrap_or_default();
        let choices = [
            ("None", Command::Light(EnvironmentSource::None)),
            ("Plain", Command::Light(EnvironmentSource::Color(Vec3::ONE))),
            ("Studio", Command::Light(EnvironmentSource::Studio)),
            ("Sky", Command::Light(EnvironmentSource::Sky(sky))),
            ("Map…", Command::AskToOpen),
        ];
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (label, command) in choices {
                if ui.button(label).clicked() {
                    self.sky =
                        (command == Command::Light(EnvironmentSource::Sky(sky))).then_some(sky);
                    editor.perform(command);
                }
            }
        });
        let mut edited = editor.document.scene().environment().clone();
        let changed = form(ui, "environment", |form| {
            form.radiance("Light", &mut edited.color);
            if edited.map.is_some() {
                form.slider("Rotation", &mut edited.rotation, -180.0..=180.0);
            }
        });
        if changed {
            editor.edit(|scene| scene.set_environment(edited));
        }
        if let Some(sky) = &mut self.sky {
            let changed = form(ui, "sky", |form| {
                form.slider("Sun height", &mut sky.elevation, 0.0..=90.0);
                form.slider("Sun bearing", &mut sky.azimuth, -180.0..=180.0);
                form.slider("Haze", &mut sky.turbidity, 1.0..=10.0);
            });
            if changed {
                editor.perform(Command::Light(EnvironmentSource::Sky(*sky)));
            }
        }
    }

    pub fn lights(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let scene = editor.document.history.scene().clone();
        let lights = scene.lights();
        self.light = self.light.min(lights.len().saturating_sub(1));
        if !lights.is_empty() {
            let list = egui::ComboBox::from_id_salt("light")
                .width(super::WIDTH - 12.0)
                .truncate();
            list.show_index(ui, &mut self.light, lights.len(), |i| {
                format!("{}. {}", i + 1, lights[i].name)
            });
            let mut edited = lights[self.light].clone();
            if form(ui, "light", |form| {
                light(form, &mut edited, editor.document.radius)
            }) {
                editor.edit(|scene| scene.set(lights.ids()[self.light], edited));
            }
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for new in at_camera(&editor.camera) {
                let button = ui.button(format!("+ {}", new.name));
                if button
                    .on_hover_text("Add one where the camera is")
                    .clicked()
                {
                    self.light = lights.len();
                    editor.edit(|scene| scene.add(new).map(drop));
                }
            }
            if ui
                .add_enabled(!lights.is_empty(), Button::new("Remove"))
                .clicked()
            {
                editor.edit(|scene| scene.remove(lights.ids()[self.light]));
            }
        });
    }
}

/// A light of each kind that lights the camera's target about as brightly as white.
fn at_camera(camera: &Camera) -> [Light; 3] {
    let (position, direction) = (camera.eye, camera.axes()[2]);
    let falloff = position.distance_squared(camera.target);
    let spot = LightKind::Spot {
        position,
        direction,
        inner: 15.0,
        outer: 25.0,
    };
    let kinds = [
        ("point", LightKind::Point { position }, falloff),
        ("spot", spot, falloff),
        ("sun", LightKind::Directional { direction }, 1.0),
    ];
    kinds.map(|(name, kind, factor)| Light {
        falloff: Default::default(),
        name: name.into(),
        kind,
        intensity: Vec3::splat(2.0 * factor),
    })
}

fn light(form: &mut Form, light: &mut Light, scene_radius: f32) {
    form.radiance("Light", &mut light.intensity);
    if let LightKind::Point { position } | LightKind::Spot { position, .. } = &mut light.kind {
        form.vector("Position", position, 0.005 * scene_radius);
    }
    if let LightKind::Directional { direction } | LightKind::Spot { direction, .. } =
        &mut light.kind
    {
        let mut aim = *direction;
        form.vector("Direction", &mut aim, 0.005 * direction.length());
        if aim.try_normalize().is_some() {
            *direction = aim;
        }
    }
    if let LightKind::Spot { inner, outer, .. } = &mut light.kind {
        form.slider("Full within", inner, 0.0..=*outer);
        form.slider("Dark beyond", outer, 1.0..=90.0);
        *inner = inner.min(*outer);
    }
}
