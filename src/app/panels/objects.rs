//! The list of objects, and the editors of the selected one.

use super::form::form;
use super::gizmo::{Gizmo, Tool};
use super::{material, section};
use crate::app::command::Command;
use crate::app::editor::Editor;
use crate::scene::{InstanceId, Result, Scene};
use egui::{Button, ScrollArea, Ui};
use glam::{Affine3A, EulerRot, Quat, Vec3};

/// The most rows of the list that show at once.
const ROWS: f32 = 7.0;

#[derive(Default)]
pub struct Objects {
    filter: String,
    /// The selection that the list last scrolled to.
    followed: Option<InstanceId>,
}

impl Objects {
    pub fn list(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let instances = editor.document.history.scene().instances();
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
        if let Some(index) = editor
            .selected
            .filter(|_| self.followed != editor.selected && found.is_none())
            .and_then(|id| instances.position(id))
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
                    let id = instances.ids()[index];
                    let is_selected = editor.selected == Some(id);
                    if ui
                        .add(Button::selectable(is_selected, &instances[index].name).truncate())
                        .clicked()
                    {
                        editor.selected = (!is_selected).then_some(id);
                    }
                }
            });
        self.followed = editor.selected;
    }
}

/// The gizmo on the selected object.
pub fn handles(ui: &Ui, gizmo: &mut Gizmo, editor: &mut Editor) {
    let Some((id, instance)) = editor.selected.zip(editor.selection()) else {
        return gizmo.hide();
    };
    let pivot = editor.document.scene().pivot(instance);
    gizmo.tool = editor.tool;
    if let Some(transform) = gizmo.show(ui, &editor.camera, pivot, instance.transform) {
        editor.edit(|scene| scene.edit(id, |it| it.transform = transform));
    }
}

pub fn selection(ui: &mut Ui, editor: &mut Editor) {
    let Some(id) = editor.selected.filter(|_| editor.selection().is_some()) else {
        ui.weak("Click a surface to edit it.");
        return;
    };
    section(ui, "Material", true, |ui| surface(ui, editor, id));
    section(ui, "Place", true, |ui| place(ui, editor, id));
}

fn surface(ui: &mut Ui, editor: &mut Editor, object: InstanceId) {
    let scene = editor.document.history.scene().clone();
    let (id, materials) = (scene[object].material, scene.materials());
    let (mut chosen, mut edited) = (
        materials.position(id).unwrap_or_default(),
        scene[id].clone(),
    );
    let users = scene
        .instances()
        .iter()
        .filter(|it| it.material == id)
        .count();
    ui.horizontal(|ui| {
        let list = egui::ComboBox::from_id_salt("material")
            .width(150.0)
            .truncate();
        ui.scope(|ui| {
            ui.set_max_width(150.0);
            list.show_index(ui, &mut chosen, materials.len(), |i| {
                materials[i].name.clone()
            });
        });
        let own = ui.add_enabled(users > 1, Button::new("Own copy"));
        if own
            .on_hover_text(format!("{users} objects share this material"))
            .clicked()
        {
            editor.edit(|scene| separate(scene, object));
        }
    });
    if materials.ids()[chosen] != id {
        editor.edit(|scene| scene.edit(object, |it| it.material = materials.ids()[chosen]));
    }
    if material::controls(ui, &mut edited, editor.document.radius) {
        editor.edit(|scene| scene.set(id, edited));
    }
}

/// Gives an object a copy of its material, under a name that no other has.
fn separate(scene: &mut Scene, object: InstanceId) -> Result<()> {
    let mut copy = scene[scene[object].material].clone();
    let mut names = (2..).map(|number| format!("{} {number}", copy.name));
    let is_free = |name: &String| scene.materials().iter().all(|m| m.name != *name);
    copy.name = names.find(is_free).unwrap_or_default();
    let copy = scene.add(copy)?;
    scene.edit(object, |it| it.material = copy)
}

fn place(ui: &mut Ui, editor: &mut Editor, id: InstanceId) {
    let instance = &editor.document.scene()[id];
    let (old, pivot) = (instance.transform, editor.document.scene().pivot(instance));
    let (mut scale, rotation, _) = old.to_scale_rotation_translation();
    let (y, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
    // Adding zero keeps "-0.0" off the screen.
    let (mut middle, mut degrees) = (pivot, Vec3::new(x, y, z).map(f32::to_degrees) + 0.0);
    let (stride, growth) = (
        0.005 * editor.document.radius,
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
            editor.edit(|scene| scene.edit(id, |it| it.transform = new));
        }
    }
    ui.horizontal(|ui| {
        for (tool, name) in [
            (Tool::Move, "Move"),
            (Tool::Turn, "Turn"),
            (Tool::Scale, "Scale"),
        ] {
            ui.selectable_value(&mut editor.tool, tool, name);
        }
        if ui.button("Remove").clicked() {
            editor.perform(Command::Remove);
        }
    });
}
