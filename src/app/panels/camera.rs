//! The Camera tab: named views, the lens and the viewpoint. A change of lens is an edit; a change of place is not.

use super::form::{Form, form};
use super::theme::{command_button, icon_button, labelled, named, section};
use crate::app::command::{Command, Side};
use crate::app::editor::{ClickAction, Editor};
use crate::app::motion::view_height;
use crate::app::names::unused_name;
use crate::scene::{Camera, NamedCamera, Projection};
use egui::{Button, Ui};
use lucide_icons::Icon;

/// In metres.
const UNITS: &[(f32, &str)] = &[
    (1.0, "Metre"),
    (0.01, "Centimetre"),
    (0.001, "Millimetre"),
    (0.0254, "Inch"),
    (0.3048, "Foot"),
];
/// By their heights in millimetres.
const SENSORS: &[(f32, &str)] = &[
    (24.0, "Full frame"),
    (15.6, "APS-C"),
    (13.0, "Four Thirds"),
    (18.66, "Super 35"),
    (32.9, "Medium format"),
];

/// `name` is that of the next view.
pub fn show(ui: &mut Ui, editor: &mut Editor, name: &mut String) {
    section(ui, "Views", true, |ui| views(ui, editor, name));
    section(ui, "Lens", true, |ui| {
        let (mut camera, radius) = (editor.camera, editor.document.radius);
        let mut unit = editor.scene().unit.unwrap_or(1.0);
        if form(ui, "lens", |form| {
            lens(form, &mut camera, &mut unit, radius)
        }) {
            let Camera {
                eye, target, up, ..
            } = editor.scene().camera();
            editor.camera = camera;
            editor.edit(|scene| {
                scene.unit = Some(unit).filter(|it| *it != 1.0);
                scene.set_camera(Camera {
                    eye,
                    target,
                    up,
                    ..camera
                })
            });
        }
        if named(
            ui.button(labelled(Icon::Crosshair, "Click to focus")),
            "Click to focus",
        )
        .on_hover_text("Or Ctrl+click")
        .clicked()
        {
            editor.next_click = Some(ClickAction::Focus);
        }
    });
    section(ui, "Viewpoint", true, |ui| viewpoint(ui, editor));
}

fn views(ui: &mut Ui, editor: &mut Editor, name: &mut String) {
    let (scene, camera) = (editor.document.history.scene().clone(), editor.camera);
    let of_models = editor
        .document
        .loaded()
        .map_or(0, |it| it.origin.model_cameras);
    egui::ScrollArea::vertical()
        .id_salt("views")
        .max_height(170.0)
        .show(ui, |ui| {
            for (index, (view, &id)) in scene
                .cameras()
                .iter()
                .zip(scene.cameras().ids())
                .enumerate()
            {
                ui.horizontal(|ui| {
                    // A model's camera without a name goes by its index.
                    let is_number = view.name.parse::<usize>().is_ok();
                    let kind = if is_number { "Camera " } else { "" };
                    let button = Button::selectable(
                        view.camera == camera,
                        labelled(Icon::Camera, &format!("{kind}{}", view.name)),
                    )
                    .truncate();
                    let recall = ui
                        .allocate_ui(egui::vec2(ui.available_width() - 66.0, 20.0), |ui| {
                            named(ui.add(button), &view.name)
                        });
                    if recall.inner.clicked()
                        && crate::scene::validate::camera(&view.camera).is_ok()
                    {
                        editor.camera = view.camera;
                    }
                    if index >= of_models
                        && icon_button(
                            ui,
                            Icon::RefreshCw,
                            &format!("Set {} to this view", view.name),
                        )
                        .clicked()
                    {
                        editor.edit(|scene| scene.edit(id, |it| it.camera = camera));
                    }
                    if index >= of_models
                        && icon_button(ui, Icon::Trash2, &format!("Remove {}", view.name)).clicked()
                    {
                        editor.edit(|scene| scene.remove(id));
                    }
                });
            }
        });
    ui.horizontal(|ui| {
        let field = ui.add(
            egui::TextEdit::singleline(name)
                .hint_text("The view's name")
                .desired_width(170.0),
        );
        let is_entered = field.lost_focus() && ui.input(|it| it.key_pressed(egui::Key::Enter));
        if ui.button("Save view").clicked() || is_entered {
            // These two mean something else to `--camera`.
            let is_taken = |name: &str| {
                ["auto", "all"].contains(&name) || scene.cameras().iter().any(|it| it.name == name)
            };
            let name = unused_name(
                Some(std::mem::take(name).trim())
                    .filter(|it| !it.is_empty())
                    .unwrap_or("View"),
                is_taken,
            );
            editor.edit(|scene| scene.add(NamedCamera::new(name, camera)).map(drop));
        }
    });
}

fn viewpoint(ui: &mut Ui, editor: &mut Editor) {
    let (mut camera, radius) = (editor.camera, editor.document.radius);
    form(ui, "viewpoint", |form| {
        form.vector("Eye", &mut camera.eye, 0.005 * radius);
        form.vector("Target", &mut camera.target, 0.005 * radius);
    });
    if camera.eye != camera.target {
        editor.camera = camera;
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for side in Side::ALL {
            if ui.button(format!("{side:?}")).clicked() {
                editor.perform(Command::LookFrom(side));
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        [Command::FrameAll, Command::ResetCamera].map(|it| command_button(ui, editor, it, true))
    });
}

/// As a photographer sets it. `unit` is the scene's, in metres.
fn optics(form: &mut Form, camera: &mut Camera, unit: &mut f32) {
    let mut millimetres = camera.focal_length();
    let mut stop =
        (camera.aperture > 0.0).then(|| camera.half_focal_length(*unit) / camera.aperture);
    let mut changed = form.slider("Focal length", &mut millimetres, 8.0..=300.0)
        | form.choice("Sensor", &mut camera.sensor, SENSORS);
    if changed {
        camera.set_focal_length(millimetres);
    }
    let had_stop = stop.is_some();
    if let Some(stop) = form.option("Depth of field", &mut stop, 2.8) {
        changed |=
            form.slider("f-stop", stop, 0.5..=22.0) | form.choice("Scene's unit", unit, UNITS);
    }
    if changed || had_stop != stop.is_some() {
        camera.aperture = stop.map_or(0.0, |it| camera.half_focal_length(*unit) / it);
    }
}

fn lens(form: &mut Form, camera: &mut Camera, unit: &mut f32, radius: f32) {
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
    if matches!(camera.projection, Projection::Perspective { .. }) {
        optics(form, camera, unit);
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
    if !camera.projection.is_angular() {
        form.slider("Shift right", &mut camera.shift.x, -1.0..=1.0);
        form.slider("Shift up", &mut camera.shift.y, -1.0..=1.0);
    }
}
