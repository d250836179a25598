//! The editor of the camera. A change of lens is an edit; a change of place is not.

use super::command_row;
use super::form::{Form, form};
use crate::app::command::Command;
use crate::app::editor::Editor;
use crate::app::motion::view_height;
use crate::scene::{Camera, NamedCamera, Projection};
use egui::Ui;

pub fn controls(ui: &mut Ui, editor: &mut Editor) {
    let (mut camera, radius) = (editor.camera, editor.document.radius);
    if form(ui, "lens", |form| lens(form, &mut camera, radius)) {
        let Camera {
            eye, target, up, ..
        } = editor.document.scene().camera();
        editor.edit(|scene| {
            scene.set_camera(Camera {
                eye,
                target,
                up,
                ..camera
            })
        });
    }
    form(ui, "viewpoint", |form| {
        form.vector("Eye", &mut camera.eye, 0.005 * radius);
        form.vector("Target", &mut camera.target, 0.005 * radius);
    });
    if camera.eye != camera.target {
        editor.camera = camera;
    }
    ui.horizontal(|ui| {
        ui.toggle_value(&mut editor.picks_focus, "Click to focus");
        let buttons = [
            ("Frame all", true, Command::FrameAll),
            ("Reset", true, Command::ResetCamera),
        ];
        command_row(ui, editor, buttons);
    });
    let cameras = editor.document.scene().cameras();
    if cameras.len() > 1 {
        let list = egui::ComboBox::from_id_salt("cameras").selected_text("The file's cameras");
        list.show_ui(ui, |ui| {
            for (number, NamedCamera { name, camera, .. }) in cameras.iter().enumerate() {
                ui.selectable_value(&mut editor.camera, *camera, format!("{number}. {name}"));
            }
        });
    }
}

fn lens(form: &mut Form, camera: &mut Camera, radius: f32) {
    let mut is_flat = matches!(camera.projection, Projection::Orthographic { .. });
    if form.toggle("Parallel", &mut is_flat) {
        // The target keeps its size.
        let height = view_height(camera, camera.target);
        let fov = 2.0
            * (0.5 * height)
                .atan2(camera.eye.distance(camera.target))
                .to_degrees();
        camera.projection = match is_flat {
            true => Projection::Orthographic { height },
            false => Projection::Perspective {
                fov: fov.clamp(1.0, 150.0),
            },
        };
    }
    const WIDE: &[(u8, &str)] = &[(0, "Off"), (1, "Fisheye"), (2, "Panorama")];
    let mut wide = match camera.projection {
        Projection::Fisheye { .. } => 1,
        Projection::Panorama => 2,
        _ => 0,
    };
    if form.choice("Wide view", &mut wide, WIDE) {
        camera.projection = [
            Camera::default().projection,
            Projection::Fisheye { fov: 180.0 },
            Projection::Panorama,
        ][usize::from(wide)];
    }
    let least = 1e-4 * radius;
    match &mut camera.projection {
        Projection::Perspective { fov } => drop(form.slider("Field of view", fov, 1.0..=150.0)),
        Projection::Fisheye { fov } => drop(form.slider("Field of view", fov, 10.0..=360.0)),
        Projection::Panorama => {}
        Projection::Orthographic { height } => {
            if form.amount("Height", height, least) {
                *height = height.max(least);
            }
        }
    }
    form.amount("Aperture", &mut camera.aperture, 0.02 * radius);
    if camera.aperture > 0.0
        && form.slider("Blades", &mut camera.blades, 0..=12)
        && camera.blades < 3
    {
        camera.blades = 0;
    }
    if camera.aperture > 0.0 && camera.blades > 0 {
        form.slider("Blade angle", &mut camera.blade_rotation, 0.0..=120.0);
    }
    let mut focus = camera.focus_distance();
    if form.amount("Focus", &mut focus, least) {
        camera.focus = Some(focus.max(least));
    }
}
