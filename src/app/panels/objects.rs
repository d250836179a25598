//! The Object tab: where the selection is, how it is smoothed, and how its model is read.

use super::form::form;
use super::notices;
use super::theme::{command_button, section};
use crate::app::command::Command;
use crate::app::editor::Editor;
use crate::formats::Up;
use crate::load::Node;
use egui::Ui;
use glam::{Affine3A, EulerRot, Quat, Vec3};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let Some(loaded) = editor.document.loaded().cloned() else {
        return;
    };
    let selected = editor.selection.active.and_then(|id| loaded.node_of(id));
    match (selected, editor.selection.ids().len()) {
        (Some(node), count) => {
            let whole = Node { part: None, ..node };
            let title = match count {
                1 => loaded.name_of(node),
                _ if editor.selected_nodes() == [whole] => loaded.name_of(whole),
                _ => format!("{count} things"),
            };
            ui.add(egui::Label::new(egui::RichText::new(title).strong()).truncate());
            section(ui, "Place", true, |ui| place(ui, editor));
            section(ui, "Shape", true, |ui| shape(ui, editor, node));
        }
        _ => _ = ui.weak("Click a part to select it, or double-click for its whole model."),
    }
    // With nothing selected, a scene's only model is meant.
    let mut models = (0..loaded.objects().len()).filter(|it| loaded.model_of(*it).is_some());
    let only = || models.next().filter(|_| models.next().is_none());
    let is_current = editor
        .document
        .loaded()
        .is_some_and(|it| std::sync::Arc::ptr_eq(it, &loaded));
    if let Some(object) = selected
        .map(|it| it.object)
        .or_else(only)
        .filter(|_| is_current)
    {
        model(ui, editor, object);
    }
    notices::warnings(ui, editor.document.warnings());
}

fn place(ui: &mut Ui, editor: &mut Editor) {
    let scene = editor.document.history.scene().clone();
    let Some((active, pivot)) = editor
        .selection
        .active
        .and_then(|id| scene.get(id).ok())
        .zip(editor.pivot())
    else {
        return;
    };
    let (mut scale, rotation, _) = active.transform.to_scale_rotation_translation();
    let (y, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
    // Adding zero keeps "-0.0" off the screen.
    let (mut middle, mut degrees) = (pivot, Vec3::new(x, y, z).map(f32::to_degrees) + 0.0);
    let (stride, growth) = (
        0.005 * editor.document.radius,
        0.005 * scale.abs().max_element(),
    );
    let (mut reshaped, before) = (false, editor.selection_bounds().size().max_element());
    let mut size = before;
    let changed = form(ui, "place", |form| {
        form.vector("Middle", &mut middle, stride);
        reshaped =
            form.vector("Turn", &mut degrees, 0.5) | form.vector("Scale", &mut scale, growth);
        form.amount("Largest side", &mut size, stride);
    });
    if changed {
        let mut linear = Affine3A::from_scale(Vec3::splat(if size == before {
            1.0
        } else {
            size / before
        }));
        // Only these rows lose a shear.
        if reshaped {
            let Vec3 { x, y, z } = degrees.map(f32::to_radians);
            let new = Affine3A::from_scale_rotation_translation(
                scale,
                Quat::from_euler(EulerRot::YXZ, y, x, z),
                Vec3::ZERO,
            );
            linear.matrix3 = new.matrix3 * active.transform.matrix3.inverse();
        }
        let change =
            Affine3A::from_translation(middle) * linear * Affine3A::from_translation(-pivot);
        if change.inverse().is_finite() {
            editor.transform_selection(&scene, change);
        }
    }
    ui.horizontal_wrapped(|ui| {
        for command in [
            Command::DropToFloor,
            Command::Duplicate,
            Command::Hide,
            Command::Remove,
        ] {
            command_button(ui, editor, command, true);
        }
    });
}

fn shape(ui: &mut Ui, editor: &mut Editor, node: Node) {
    let (Some(loaded), Some(active)) = (editor.document.loaded().cloned(), editor.selection.active)
    else {
        return;
    };
    let (Some(object), Ok(instance)) = (
        loaded.objects().get(node.object),
        editor.scene().get(active),
    ) else {
        return;
    };
    // Smoothing takes a while, so the angle counts once the slider is let go of.
    let (set, memory) = (object.inherited.smooth_angle, ui.scope_id().with("angle"));
    let mut angle = ui.data_mut(|it| it.get_temp(memory)).or(set);
    let (mut radius, size) = (
        editor.scene()[instance.material].bevel,
        editor.scene().extent_of(instance).radius(),
    );
    let mut is_rounded = false;
    form(ui, "shape", |form| {
        if let Some(degrees) = form.option("Smooth", &mut angle, 30.0) {
            form.slider("Up to angle", degrees, 1.0..=90.0);
        }
        let mut rounded = Some(radius).filter(|it| *it > 0.0);
        if let Some(radius) = form.option("Round edges", &mut rounded, 0.02 * size) {
            form.amount("Radius", radius, 0.01 * size);
        }
        is_rounded = rounded.unwrap_or(0.0) != radius;
        radius = rounded.unwrap_or(0.0);
    });
    match angle.filter(|_| ui.input(|it| it.pointer.any_down())) {
        Some(degrees) => ui.data_mut(|it| _ = it.insert_temp(memory, degrees)),
        None => {
            ui.data_mut(|it| it.remove::<f32>(memory));
            if angle != set {
                editor.set_smooth_angle(angle);
            }
        }
    }
    if is_rounded {
        let ids: Vec<_> = editor.selection.ids().collect();
        editor.edit(|scene| {
            ids.iter()
                .try_for_each(|id| scene.edit(scene.get(*id)?.material, |it| it.bevel = radius))
        });
    }
}

/// The choices of how a model is read, which the command line makes with flags.
fn model(ui: &mut Ui, editor: &mut Editor, object: usize) {
    let Some(loaded) = editor.document.loaded().cloned() else {
        return;
    };
    let Some((model, written)) = loaded.model_of(object) else {
        return;
    };
    let mut up = written.up.unwrap_or_default();
    let mut choices = [&written.variant, &written.animation].map(Option::as_deref);
    let mut changed = false;
    section(ui, "Model", true, |ui| {
        let name = model.path.file_name().unwrap_or_default().to_string_lossy();
        ui.add(egui::Label::new(egui::RichText::new(name).weak()).truncate());
        changed = form(ui, "model", |form| {
            form.segments(
                "Up axis",
                &mut up,
                &[(Up::X, "X"), (Up::Y, "Y"), (Up::Z, "Z")],
            );
            for ((label, names), choice) in [
                ("Variant", &model.variants),
                ("Animation", &model.animations),
            ]
            .into_iter()
            .zip(&mut choices)
            {
                let names = names
                    .iter()
                    .map(|name| (Some(name.as_str()), name.as_str()));
                let all: Vec<_> = [(None, "Default")].into_iter().chain(names).collect();
                _ = all.len() > 1 && form.choice(label, choice, &all);
            }
        });
    });
    if changed {
        let [variant, animation] = choices.map(|it| it.map(str::to_owned));
        let up = Some(up).filter(|it| *it != Up::Y);
        editor.change_model(
            object,
            &crate::formats::ron::schema::Model {
                up,
                variant,
                animation,
                ..Default::default()
            },
        );
    }
}
