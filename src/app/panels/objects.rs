//! The list of objects, and the editors of the selected one.

use super::form::form;
use super::gizmo::{Gizmo, Tool};
use super::{material, section};
use crate::app::command::Command;
use crate::app::session::Session;
use crate::scene::Scene;
use egui::{Button, ScrollArea, Ui};
use glam::{Affine3A, EulerRot, Quat, Vec3};

/// The most rows of the list that show at once.
const ROWS: f32 = 7.0;

#[derive(Default)]
pub struct Objects {
    filter: String,
    /// The selection that the list last scrolled to.
    followed: Option<usize>,
}

impl Objects {
    pub fn list(&mut self, ui: &mut Ui, session: &mut Session) {
        let instances = &session.document.history.scene().instances;
        let hint = format!("Find among {}", instances.len());
        ui.add(
            egui::TextEdit::singleline(&mut self.filter)
                .hint_text(hint)
                .desired_width(f32::INFINITY),
        );
        let wanted = self.filter.to_lowercase();
        let matches = |i: &usize| instances[*i].name.to_lowercase().contains(&wanted);
        let found: Option<Vec<_>> =
            (!wanted.is_empty()).then(|| (0..instances.len()).filter(matches).collect());

        let height = ui.spacing().interact_size.y;
        let pitch = height + ui.spacing().item_spacing.y;
        let mut area = ScrollArea::vertical().id_salt("objects").auto_shrink(false);
        if let Some(index) = session
            .selected
            .filter(|_| self.followed != session.selected && found.is_none())
        {
            area =
                area.vertical_scroll_offset(pitch * (index as f32 - 0.5 * (ROWS - 1.0)).max(0.0));
        }
        let count = found.as_ref().map_or(instances.len(), Vec::len);
        let room = ROWS.min(instances.len() as f32) * pitch;
        area.max_height(room)
            .min_scrolled_height(room)
            .show_rows(ui, height, count, |ui, rows| {
                for index in rows.map(|row| found.as_ref().map_or(row, |found| found[row])) {
                    let is_selected = session.selected == Some(index);
                    if ui
                        .add(Button::selectable(is_selected, &instances[index].name).truncate())
                        .clicked()
                    {
                        session.selected = (!is_selected).then_some(index);
                    }
                }
            });
        self.followed = session.selected;
    }
}

/// The gizmo on the selected object.
pub fn handles(ui: &Ui, gizmo: &mut Gizmo, session: &mut Session) {
    let Some((index, instance)) = session.selected.zip(session.selection()) else {
        return gizmo.hide();
    };
    let pivot = session.document.extents.pivot(instance);
    gizmo.tool = session.tool;
    if let Some(transform) = gizmo.show(ui, &session.camera, pivot, instance.transform) {
        session
            .document
            .history
            .edit(|scene| scene.instances[index].transform = transform);
    }
}

pub fn selection(ui: &mut Ui, session: &mut Session) {
    let Some(index) = session.selected else {
        ui.weak("Click a surface to edit it.");
        return;
    };
    section(ui, "Material", true, |ui| surface(ui, session, index));
    section(ui, "Place", true, |ui| place(ui, session, index));
}

fn surface(ui: &mut Ui, session: &mut Session, object: usize) {
    let history = &mut session.document.history;
    let scene = history.scene().clone();
    let index = scene.instances[object].material;
    let (mut chosen, mut edited) = (index, scene.materials[index].clone());
    let users = scene
        .instances
        .iter()
        .filter(|i| i.material == index)
        .count();
    ui.horizontal(|ui| {
        let list = egui::ComboBox::from_id_salt("material")
            .width(150.0)
            .truncate();
        ui.scope(|ui| {
            ui.set_max_width(150.0);
            list.show_index(ui, &mut chosen, scene.materials.len(), |i| {
                scene.materials[i].name.clone()
            });
        });
        let own = ui.add_enabled(users > 1, Button::new("Own copy"));
        if own
            .on_hover_text(format!("{users} objects share this material"))
            .clicked()
        {
            history.edit(|scene| separate(scene, object));
        }
    });
    if chosen != index {
        history.edit(|scene| scene.instances[object].material = chosen);
    }
    if material::editor(ui, &mut edited, session.document.radius) {
        history.edit(|scene| scene.materials[index] = edited);
    }
}

/// Gives an object a copy of its material, under a name that no other has.
fn separate(scene: &mut Scene, object: usize) {
    let mut copy = scene.materials[scene.instances[object].material].clone();
    let mut names = (2..).map(|number| format!("{} {number}", copy.name));
    let is_free = |name: &String| scene.materials.iter().all(|m| m.name != *name);
    copy.name = names.find(is_free).unwrap_or_default();
    scene.instances[object].material = scene.materials.len();
    scene.materials.push(copy);
}

fn place(ui: &mut Ui, session: &mut Session, index: usize) {
    let instance = &session.document.scene().instances[index];
    let (old, pivot) = (instance.transform, session.document.extents.pivot(instance));
    let (mut scale, rotation, _) = old.to_scale_rotation_translation();
    let (y, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
    // Adding zero keeps "-0.0" off the screen.
    let (mut middle, mut degrees) = (pivot, Vec3::new(x, y, z).map(f32::to_degrees) + 0.0);
    let (stride, growth) = (
        0.005 * session.document.radius,
        0.005 * scale.abs().max_element(),
    );
    let mut reshaped = false;
    let changed = form(ui, "place", |form| {
        form.vector("Middle", &mut middle, stride);
        reshaped =
            form.vector("Turn", &mut degrees, 0.5) | form.vector("Scale", &mut scale, growth);
    });
    if changed {
        let mut new = old;
        // Only these rows lose a shear.
        if reshaped {
            let Vec3 { x, y, z } = degrees.map(f32::to_radians);
            let turn = Quat::from_euler(EulerRot::YXZ, y, x, z);
            new = Affine3A::from_scale_rotation_translation(scale, turn, Vec3::ZERO);
        }
        let local = old.inverse().transform_point3(pivot);
        new.translation = (middle - new.transform_vector3(local)).into();
        if new.inverse().is_finite() {
            session
                .document
                .history
                .edit(|scene| scene.instances[index].transform = new);
        }
    }
    ui.horizontal(|ui| {
        for (tool, name) in [
            (Tool::Move, "Move"),
            (Tool::Turn, "Turn"),
            (Tool::Scale, "Scale"),
        ] {
            ui.selectable_value(&mut session.tool, tool, name);
        }
        if ui.button("Remove").clicked() {
            session.perform(Command::Remove);
        }
    });
}
