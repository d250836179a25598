//! The editor of the lamps.

use super::form::{Form, form};
use super::theme::{command_button, labelled, named, section};
use crate::app::command::Command;
use crate::app::editor::{ClickAction, Editor, SETUPS};
use crate::scene::color::{black_body_tint, luminance};
use crate::scene::{Camera, Light, LightId, LightKind};
use egui::{Button, Ui};
use glam::{Vec2, Vec3};
use lucide_icons::Icon;

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    section(ui, "Studio set-ups", true, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (index, (name, ..)) in SETUPS.iter().enumerate() {
                if ui.button(*name).clicked() {
                    editor.use_setup(index);
                }
            }
        });
    });
    section(ui, "Lamps", true, |ui| {
        ui.horizontal_wrapped(|ui| {
            command_button(ui, editor, Command::AddSoftLight, true);
            let menu = ui.menu_button(labelled(Icon::Plus, "At the camera"), |ui| {
                for new in at_camera(&editor.camera) {
                    if ui.button(&new.name).clicked() {
                        editor.add_lights(vec![new]);
                    }
                }
            });
            named(menu.response, "At the camera");
        });
        match editor
            .selection
            .light
            .filter(|id| editor.scene().get(*id).is_ok())
        {
            Some(id) => selected(ui, editor, id),
            None if editor.scene().lights().is_empty() => {}
            None => _ = ui.weak("Select a lamp by its bulb, or in the Scene tab."),
        }
    });
}

fn selected(ui: &mut Ui, editor: &mut Editor, id: LightId) {
    let (mut edited, aim) = (editor.scene()[id].clone(), Some(ClickAction::AimLight(id)));
    ui.horizontal(|ui| {
        let button = Button::new(labelled(Icon::Crosshair, "Aim by highlight"))
            .selected(editor.next_click == aim);
        if named(ui.add(button), "Aim by highlight")
            .on_hover_text("Then click where its reflection should be")
            .clicked()
        {
            editor.next_click = aim.filter(|it| editor.next_click.as_ref() != Some(it));
        }
        command_button(ui, editor, Command::Remove, true);
    });
    let changed = form(ui, "light", |form| {
        // A new name is a new scene, so it counts once it has been typed.
        form.row("Name", |ui| {
            let memory = ui.scope_id().with(id);
            let mut name = ui
                .data(|it| it.get_temp(memory))
                .unwrap_or(edited.name.clone());
            let field = ui.add(egui::TextEdit::singleline(&mut name).desired_width(150.0));
            // Asked inside `data_mut`, it would wait for the lock that that holds.
            let is_typing = field.has_focus();
            ui.data_mut(|it| {
                if is_typing {
                    _ = it.insert_temp(memory, name.clone())
                } else {
                    it.remove::<String>(memory)
                }
            });
            field.lost_focus()
                && !name.is_empty()
                && std::mem::replace(&mut edited.name, name) != edited.name
        });
        light(form, &mut edited, editor.document.radius)
    });
    if changed {
        editor.edit(|scene| scene.set(id, edited));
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
        ("Point", LightKind::Point { position }, falloff),
        ("Spot", spot, falloff),
        ("Sun", LightKind::Directional { direction }, 1.0),
        (
            "Rectangle",
            LightKind::Rectangle {
                position,
                direction,
                across,
                size,
            },
            25.0,
        ),
        (
            "Disc",
            LightKind::Disc {
                position,
                direction,
                radius,
            },
            32.0,
        ),
        ("Sphere", LightKind::Sphere { position, radius }, 32.0),
    ];
    kinds.map(|(name, kind, factor)| Light {
        name: name.into(),
        // The camera is in the way of its own light.
        visible: kind.area() == 0.0,
        ..Light::new(kind, Vec3::splat(2.0 * factor))
    })
}

fn light(form: &mut Form, light: &mut Light, scene_radius: f32) {
    form.radiance("Colour", &mut light.intensity);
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
