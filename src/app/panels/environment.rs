//! The editors of the light from far away, and of the background.

use super::form::form;
use super::theme::section;
use crate::app::command::{Command, FileUse};
use crate::app::editor::Editor;
use crate::scene::{Background, EnvironmentSource, Sky};
use egui::Ui;
use glam::Vec3;

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    section(ui, "Environment", true, |ui| environment(ui, editor));
    section(ui, "Background", true, |ui| background(ui, editor));
    section(ui, "Fog", false, |ui| super::material::fog(ui, editor));
}

fn environment(ui: &mut Ui, editor: &mut Editor) {
    let mut edited = editor.scene().environment().clone();
    // The sky that is being baked, while a slider is ahead of the scene.
    let memory = ui.scope_id().with("sky");
    let wanted = ui
        .data(|it| it.get_temp(memory))
        .filter(|_| editor.document.is_loading());
    let mut sky = match edited.source {
        Some(EnvironmentSource::Sky(sky)) => wanted.or(Some(sky)),
        _ => None,
    };
    let choices = [
        ("None", Command::Light(EnvironmentSource::None)),
        ("Plain", Command::Light(EnvironmentSource::Color(Vec3::ONE))),
        ("Studio", Command::Light(EnvironmentSource::Studio)),
        (
            "Sky",
            Command::Light(EnvironmentSource::Sky(sky.unwrap_or_default())),
        ),
        ("Map…", Command::AskForFile(FileUse::Environment)),
    ];
    ui.horizontal_wrapped(|ui| {
        for (label, command) in choices {
            if ui.button(label).clicked() {
                editor.perform(command);
            }
        }
    });
    let changed = form(ui, "environment", |form| {
        form.radiance("Strength", &mut edited.color);
        if edited.map.is_some() {
            form.slider("Rotation", &mut edited.rotation, -180.0..=180.0);
        }
    });
    if changed {
        editor.edit(|scene| scene.set_environment(edited));
    }
    if let Some(sky) = &mut sky {
        let changed = form(ui, "sky", |form| {
            form.slider("Sun height", &mut sky.elevation, 0.0..=90.0);
            form.slider("Sun bearing", &mut sky.azimuth, -180.0..=180.0);
            form.slider("Haze", &mut sky.turbidity, 1.0..=10.0);
        });
        if changed {
            ui.data_mut(|it| it.insert_temp::<Sky>(memory, *sky));
            editor.perform(Command::Light(EnvironmentSource::Sky(*sky)));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Environment,
    Blurred,
    Color,
    Gradient,
    Picture,
}

const KINDS: &[(Kind, &str)] = &[
    (Kind::Environment, "The environment"),
    (Kind::Blurred, "The same, blurred"),
    (Kind::Color, "A colour"),
    (Kind::Gradient, "A gradient"),
    (Kind::Picture, "A picture…"),
];

fn background(ui: &mut Ui, editor: &mut Editor) {
    let mut edited = editor.scene().background().cloned();
    let mut kind = match edited {
        None => Kind::Environment,
        Some(Background::Blurred(_)) => Kind::Blurred,
        Some(Background::Color(_)) => Kind::Color,
        Some(Background::Gradient { .. }) => Kind::Gradient,
        Some(Background::Picture { .. }) => Kind::Picture,
    };
    form(ui, "background", |form| {
        if form.choice("Camera sees", &mut kind, KINDS) {
            match kind {
                Kind::Environment => edited = None,
                Kind::Blurred => edited = Some(Background::Blurred(15.0)),
                Kind::Color => edited = Some(Background::Color(Vec3::ONE)),
                Kind::Gradient => {
                    edited = Some(Background::Gradient {
                        top: Vec3::splat(0.06),
                        bottom: Vec3::splat(0.6),
                    })
                }
                Kind::Picture => editor.perform(Command::AskForFile(FileUse::Background)),
            }
        }
        match &mut edited {
            None => false,
            Some(Background::Blurred(degrees)) => form.slider("Blur", degrees, 1.0..=60.0),
            Some(Background::Color(color)) => form.radiance("Colour", color),
            Some(Background::Gradient { top, bottom }) => {
                form.radiance("Top", top) | form.radiance("Bottom", bottom)
            }
            Some(Background::Picture { strength, .. }) => form.amount("Brightness", strength, 1.0),
        };
        form.toggle("Transparent", &mut editor.settings.transparent);
    });
    if edited.as_ref() != editor.scene().background() {
        editor.edit(|scene| scene.set_background(edited));
    }
}
