//! The tree of objects. Only the rows in sight are laid out, and the list of rows is kept until it changes.

use super::theme::{self, icon_button, labelled, named};
use crate::app::command::Command;
use crate::app::editor::Editor;
use crate::formats::ron::schema::Shape;
use crate::load::{Loaded, Node};
use crate::scene::{InstanceId, LightId};
use egui::{Align, Button, Layout, RichText, ScrollArea, TextEdit, Ui};
use lucide_icons::Icon;
use std::collections::HashSet;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub struct Tree {
    filter: String,
    /// The models that show their parts, by name.
    opened: HashSet<String>,
    rows: Vec<Node>,
    /// What the rows are of.
    listed: Weak<Loaded>,
    /// The active instance that it last scrolled to.
    followed: Option<InstanceId>,
    /// The row that Shift extends a selection from.
    anchor: usize,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let Some(loaded) = editor.document.loaded().cloned() else {
            return;
        };
        let hint = format!("Find among {}", editor.scene().instances().len());
        let mut is_stale = ui
            .add(
                TextEdit::singleline(&mut self.filter)
                    .hint_text(hint)
                    .desired_width(f32::INFINITY),
            )
            .changed();
        let active = editor
            .selection
            .active
            .filter(|_| self.followed != editor.selection.active);
        let wanted = active.and_then(|id| loaded.node_of(id)).map(|node| {
            let whole = Node { part: None, ..node };
            let is_whole = loaded
                .instances_of(whole)
                .iter()
                .all(|id| editor.selection.has(*id));
            is_stale |= !is_whole && self.opened.insert(loaded.name_of(whole));
            if is_whole { whole } else { node }
        });
        if is_stale || !self.listed.ptr_eq(&Arc::downgrade(&loaded)) {
            self.list(&loaded);
        }
        let lights = editor.scene().lights();
        let is_found = |id: &LightId| {
            self.filter.is_empty()
                || editor.scene()[*id]
                    .name
                    .to_lowercase()
                    .contains(&self.filter.to_lowercase())
        };
        let lights: Vec<_> = lights.ids().iter().copied().filter(is_found).collect();

        let height = ui.spacing().interact_size.y;
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 2.0);
        let mut area = ScrollArea::vertical().id_salt("tree").auto_shrink(false);
        if let Some(row) = wanted.and_then(|it| self.rows.binary_search(&it).ok()) {
            self.anchor = row;
            area = area.vertical_scroll_offset(
                ((height + 2.0) * row as f32 - 0.5 * ui.available_height()).max(0.0),
            );
        }
        self.followed = editor.selection.active;
        area.show_rows(ui, height, self.rows.len() + lights.len(), |ui, rows| {
            for row in rows {
                let size = egui::vec2(ui.available_width(), height);
                ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                    match row.checked_sub(self.rows.len()) {
                        None => self.row(ui, editor, &loaded, row),
                        Some(light) => light_row(ui, editor, lights[light]),
                    }
                });
            }
        });
    }

    fn list(&mut self, loaded: &Arc<Loaded>) {
        let wanted = self.filter.to_lowercase();
        let is_found = |node: &Node| {
            wanted.is_empty() || loaded.name_of(*node).to_lowercase().contains(&wanted)
        };
        let rows = (0..loaded.objects().len()).flat_map(|object| {
            let whole = Node { object, part: None };
            let is_open = loaded.model_of(object).is_some()
                && (!wanted.is_empty() || self.opened.contains(&loaded.name_of(whole)));
            let parts = if is_open {
                loaded.parts_of(object)
            } else {
                Vec::new()
            };
            let parts: Vec<_> = parts
                .into_iter()
                .map(|part| Node {
                    object,
                    part: Some(part),
                })
                .filter(is_found)
                .collect();
            (is_found(&whole) || !parts.is_empty())
                .then_some(whole)
                .into_iter()
                .chain(parts)
        });
        (self.rows, self.listed) = (rows.collect(), Arc::downgrade(loaded));
    }

    /// From the right.
    fn row(&mut self, ui: &mut Ui, editor: &mut Editor, loaded: &Arc<Loaded>, row: usize) {
        let node = self.rows[row];
        let (name, ids, is_locked) = (
            loaded.name_of(node),
            loaded.instances_of(node),
            loaded.is_locked(node),
        );
        // An earlier row has just changed the scene.
        if !editor
            .document
            .loaded()
            .is_some_and(|it| Arc::ptr_eq(it, loaded))
        {
            return ui.request_repaint();
        }
        ui.spacing_mut().button_padding.x = 3.0;
        let (icon, verb) = if is_locked {
            (Icon::Lock, "Unlock")
        } else {
            (Icon::LockOpen, "Lock")
        };
        let locks = ui.scope(|ui| {
            ui.multiply_opacity(if is_locked { 1.0 } else { 0.45 });
            icon_button(ui, icon, &format!("{verb} {name}")).clicked()
        });
        let (icon, verb) = if ids.is_empty() {
            (Icon::EyeOff, "Show")
        } else {
            (Icon::Eye, "Hide")
        };
        let hides = icon_button(ui, icon, &format!("{verb} {name}")).clicked();
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let has_parts = node.part.is_none()
                && loaded
                    .model_of(node.object)
                    .is_some_and(|it| it.0.parts.len() > 1);
            let is_open = self.opened.contains(&name);
            if !has_parts {
                ui.add_space(if node.part.is_some() { 30.0 } else { 19.0 });
            } else if icon_button(
                ui,
                if is_open {
                    Icon::ChevronDown
                } else {
                    Icon::ChevronRight
                },
                &format!("Parts of {name}"),
            )
            .clicked()
            {
                _ = self.opened.remove(&name) || self.opened.insert(name.clone());
                self.listed = Weak::new();
            }
            match editor.renaming.as_ref().filter(|it| it.0 == node) {
                Some(_) => rename(ui, editor),
                None => self.label(ui, editor, loaded, row, &name),
            }
        });
        if locks.inner {
            editor.set_locked(node, !is_locked);
        } else if hides {
            editor.set_hidden(&[node], !ids.is_empty());
        }
    }

    fn label(&mut self, ui: &mut Ui, editor: &mut Editor, loaded: &Loaded, row: usize, name: &str) {
        let node = self.rows[row];
        let ids = loaded.instances_of(node);
        let icon = match *loaded.objects()[node.object].shape {
            Shape::Model(_) if node.part.is_none() => Icon::Package,
            Shape::Backdrop(_) => Icon::Wallpaper,
            Shape::Sphere(_) => Icon::Circle,
            Shape::Quad(_) => Icon::Square,
            _ => Icon::Box,
        };
        let text = RichText::new(labelled(icon, name)).color(if ids.is_empty() {
            egui::Color32::from_gray(120)
        } else {
            theme::TEXT
        });
        let is_selected = !ids.is_empty() && ids.iter().all(|id| editor.selection.has(*id));
        let response = named(
            ui.add(Button::selectable(is_selected, text).truncate()),
            name,
        );
        let modifiers = ui.input(|it| it.modifiers);
        if response.double_clicked() {
            editor.begin_renaming(node);
        } else if response.clicked() && modifiers.shift {
            let range = self.anchor.min(row)..=self.anchor.max(row).min(self.rows.len() - 1);
            let ids: Vec<_> = self.rows[range]
                .iter()
                .flat_map(|it| loaded.instances_of(*it))
                .copied()
                .collect();
            editor.select(&ids, false);
        } else if response.clicked() || response.secondary_clicked() && !is_selected {
            editor.select(ids, modifiers.command);
            self.anchor = row;
        }
        if response.clicked() || response.secondary_clicked() {
            self.followed = editor.selection.active;
        }
        response.context_menu(|ui| {
            for command in [
                Command::Duplicate,
                Command::DropToFloor,
                Command::FrameSelected,
            ] {
                theme::command_button(ui, editor, command, true);
            }
            if ui.button(labelled(Icon::Pencil, "Rename")).clicked() {
                editor.begin_renaming(node);
            }
            if ui.button(labelled(Icon::Trash2, "Remove")).clicked() {
                editor.remove(&if is_selected {
                    editor.selected_nodes()
                } else {
                    vec![node]
                });
            }
        });
    }
}

fn rename(ui: &mut Ui, editor: &mut Editor) {
    let Some((_, name)) = &mut editor.renaming else {
        return;
    };
    let mut field = TextEdit::singleline(name)
        .id_salt("rename")
        .desired_width(f32::INFINITY)
        .show(ui);
    if field.response.lost_focus() {
        let ended = editor
            .renaming
            .take()
            .filter(|_| !ui.input(|it| it.key_pressed(egui::Key::Escape)));
        ended.inspect(|(node, name)| editor.rename(*node, name.trim()));
    } else if !field.response.has_focus() {
        field.response.request_focus();
        field
            .state
            .cursor
            .set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
        field.state.store(ui.ctx(), field.response.id);
    }
}

fn light_row(ui: &mut Ui, editor: &mut Editor, id: LightId) {
    let Ok(name) = editor.scene().get(id).map(|it| it.name.clone()) else {
        return;
    };
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add_space(19.0);
        ui.spacing_mut().button_padding.x = 3.0;
        let button = Button::selectable(
            editor.selection.light == Some(id),
            labelled(Icon::Lightbulb, &name),
        );
        if named(ui.add(button.truncate()), &name).clicked() {
            editor.select_light(id);
        }
    });
}
