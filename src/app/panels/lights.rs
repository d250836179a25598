//! The editors of the environment and of the lamps.

use super::form::{Form, form};
use crate::app::command::Command;
use crate::app::session::Session;
use crate::import::{Lighting, Sky};
use crate::scene::{Camera, Lamp, LampKind};
use egui::{Button, Ui};
use glam::Vec3;

#[derive(Default)]
pub struct Lights {
    /// The sky's settings, once the user has asked for one.
    sky: Option<Sky>,
    lamp: usize,
}

impl Lights {
    pub fn environment(&mut self, ui: &mut Ui, session: &mut Session) {
        let sky = self.sky.unwrap_or_default();
        let choices = [
            ("None", Command::Light(Lighting::None)),
            ("Plain", Command::Light(Lighting::Color(Vec3::ONE))),
            ("Studio", Command::Light(Lighting::Studio)),
            ("Sky", Command::Light(Lighting::Sky(sky))),
            ("Map…", Command::AskToOpen),
        ];
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (label, command) in choices {
                if ui.button(label).clicked() {
                    self.sky = (command == Command::Light(Lighting::Sky(sky))).then_some(sky);
                    session.perform(command);
                }
            }
        });
        let mut edited = session.document.scene().environment.clone();
        let changed = form(ui, "environment", |form| {
            form.light("Light", &mut edited.color);
            if edited.map.is_some() {
                form.slider("Rotation", &mut edited.rotation, -180.0..=180.0);
            }
        });
        if changed {
            session
                .document
                .history
                .edit(|scene| scene.environment = edited);
        }
        if let Some(sky) = &mut self.sky {
            let changed = form(ui, "sky", |form| {
                form.slider("Sun height", &mut sky.elevation, 0.0..=90.0);
                form.slider("Sun bearing", &mut sky.azimuth, -180.0..=180.0);
                form.slider("Haze", &mut sky.turbidity, 1.0..=10.0);
            });
            if changed {
                session.perform(Command::Light(Lighting::Sky(*sky)));
            }
        }
    }

    pub fn lamps(&mut self, ui: &mut Ui, session: &mut Session) {
        let history = &mut session.document.history;
        let scene = history.scene().clone();
        let lamps = &scene.lamps;
        self.lamp = self.lamp.min(lamps.len().saturating_sub(1));
        if !lamps.is_empty() {
            let list = egui::ComboBox::from_id_salt("lamp")
                .width(super::WIDTH - 12.0)
                .truncate();
            list.show_index(ui, &mut self.lamp, lamps.len(), |i| {
                format!("{}. {}", i + 1, lamps[i].name)
            });
            let mut edited = lamps[self.lamp].clone();
            if form(ui, "lamp", |form| {
                lamp(form, &mut edited, session.document.radius)
            }) {
                history.edit(|scene| scene.lamps[self.lamp] = edited);
            }
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for new in at_camera(&session.camera) {
                let button = ui.button(format!("+ {}", new.name));
                if button
                    .on_hover_text("Add one where the camera is")
                    .clicked()
                {
                    self.lamp = lamps.len();
                    history.edit(|scene| scene.lamps.push(new));
                }
            }
            if ui
                .add_enabled(!lamps.is_empty(), Button::new("Remove"))
                .clicked()
            {
                history.edit(|scene| drop(scene.lamps.remove(self.lamp)));
            }
        });
    }
}

/// A lamp of each kind that lights the camera's target about as brightly as white.
fn at_camera(camera: &Camera) -> [Lamp; 3] {
    let (position, direction) = (camera.eye, camera.axes()[2]);
    let falloff = position.distance_squared(camera.target);
    let spot = LampKind::Spot {
        position,
        direction,
        inner: 15.0,
        outer: 25.0,
    };
    let kinds = [
        ("point", LampKind::Point { position }, falloff),
        ("spot", spot, falloff),
        ("sun", LampKind::Directional { direction }, 1.0),
    ];
    kinds.map(|(name, kind, factor)| Lamp {
        name: name.into(),
        kind,
        intensity: Vec3::splat(2.0 * factor),
    })
}

fn lamp(form: &mut Form, lamp: &mut Lamp, scene_radius: f32) {
    form.light("Light", &mut lamp.intensity);
    if let LampKind::Point { position } | LampKind::Spot { position, .. } = &mut lamp.kind {
        form.vector("Position", position, 0.005 * scene_radius);
    }
    if let LampKind::Directional { direction } | LampKind::Spot { direction, .. } = &mut lamp.kind {
        let mut aim = *direction;
        form.vector("Direction", &mut aim, 0.005 * direction.length());
        if aim.try_normalize().is_some() {
            *direction = aim;
        }
    }
    if let LampKind::Spot { inner, outer, .. } = &mut lamp.kind {
        form.slider("Full within", inner, 0.0..=*outer);
        form.slider("Dark beyond", outer, 1.0..=90.0);
        *inner = inner.min(*outer);
    }
}
