//! The editors of the environment and of the lights.

use super::form::{Form, form};
use crate::app::command::Command;
use crate::app::editor::Editor;
use crate::scene::EnvironmentSource;
use crate::scene::Sky;
use crate::scene::color::{black_body_tint, luminance};
use crate::scene::{Camera, Light, LightKind};
use egui::{Button, Ui};
use glam::{Vec2, Vec3};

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
        super::material::fog(ui, editor);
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
        ui.horizontal_wrapped(|ui| {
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
fn at_camera(camera: &Camera) -> [Light; 6] {
    let (position, direction) = (camera.eye, camera.axes()[2]);
    let falloff = position.distance_squared(camera.target);
    let spot = LightKind::Spot {
        position,
        direction,
        inner: 15.0,
        outer: 25.0,
    };
    let radius = 0.1 * falloff.sqrt();
    let (across, size) = (camera.axes()[0], Vec2::splat(2.0 * radius));
    let kinds = [
        ("point", LightKind::Point { position }, falloff),
        ("spot", spot, falloff),
        ("sun", LightKind::Directional { direction }, 1.0),
        (
            "rectangle",
            LightKind::Rectangle {
                position,
                direction,
                across,
                size,
            },
            25.0,
        ),
        (
            "disc",
            LightKind::Disc {
                position,
                direction,
                radius,
            },
            32.0,
        ),
        ("sphere", LightKind::Sphere { position, radius }, 32.0),
    ];
    kinds.map(|(name, kind, factor)| Light {
        name: name.into(),
        // The camera is in the way of its own light.
        visible: kind.area() == 0.0,
        ..Light::new(kind, Vec3::splat(2.0 * factor))
    })
}

fn light(form: &mut Form, light: &mut Light, scene_radius: f32) {
    form.radiance("Light", &mut light.intensity);
    let brightness = luminance(light.intensity);
    let each = light.lumens_per_intensity().filter(|it| *it > 0.0);
    if let Some(mut lumens) = each.map(|it| it * brightness)
        && form.amount("Lumens", &mut lumens, 1.0)
    {
        let tint = if brightness > 0.0 {
            light.intensity / brightness
        } else {
            Vec3::ONE
        };
        light.intensity = tint * lumens / each.unwrap_or(1.0);
    }
    let mut kelvin = nearest_temperature(light.intensity);
    if form.slider("Kelvin", &mut kelvin, 1000..=15000) {
        light.intensity = brightness * black_body_tint(kelvin as f32);
    }
    let [position, direction, across] = light.kind.vectors_mut();
    if let Some(position) = position {
        form.vector("Position", position, 0.005 * scene_radius);
    }
    for (label, vector) in [("Direction", direction), ("Across", across)] {
        let Some(vector) = vector else { continue };
        let mut aim = *vector;
        form.vector(label, &mut aim, 0.005 * vector.length());
        if aim.try_normalize().is_some() {
            *vector = aim;
        }
    }
    let mut length = |label, value: &mut f32| {
        if form.amount(label, value, 0.01 * scene_radius) {
            *value = value.max(1e-5 * scene_radius);
        }
    };
    match &mut light.kind {
        LightKind::Rectangle { size, .. } => {
            length("Width", &mut size.x);
            length("Height", &mut size.y);
        }
        LightKind::Disc { radius, .. } | LightKind::Sphere { radius, .. } => {
            length("Radius", radius)
        }
        LightKind::Directional { .. } => _ = form.slider("Angle", &mut light.angle, 0.0..=45.0),
        _ => {}
    }
    if light.kind.area() > 0.0 {
        form.slider("Spread", &mut light.spread, 1.0..=180.0);
    }
    if light.kind.area() > 0.0 || light.angle > 0.0 {
        form.toggle("Seen", &mut light.visible);
    }
    if let LightKind::Spot { inner, outer, .. } = &mut light.kind {
        form.slider("Full within", inner, 0.0..=*outer);
        form.slider("Dark beyond", outer, 1.0..=90.0);
        *inner = inner.min(*outer);
    }
}

/// Of the black body whose colour is most like this one, to 50 K.
fn nearest_temperature(color: Vec3) -> u32 {
    let tint = color / luminance(color).max(f32::MIN_POSITIVE);
    let distance = |kelvin: &u32| black_body_tint(*kelvin as f32).distance(tint);
    let all = (1000..=15000).step_by(50);
    all.min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or(6500)
}
