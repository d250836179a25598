//! The page that greets a window which was given no scene, and the list of keys.

use super::images::Images;
use super::theme::{self, labelled, named};
use crate::app::command::{Command, FileUse, Leave};
use crate::app::editor::Editor;
use crate::app::keys::{GESTURES, MENUS};
use crate::load::SAMPLES;
use egui::{Button, RichText, Ui, vec2};
use lucide_icons::Icon;

pub fn show(ui: &mut Ui, editor: &mut Editor, images: &mut Images) -> Option<Command> {
    let mut command = None;
    ui.label(RichText::new("claro").size(26.0).color(theme::ACCENT));
    ui.horizontal_wrapped(|ui| {
        if named(
            ui.button(labelled(Icon::FolderOpen, "Open a model or a scene…")),
            "Open a model or a scene…",
        )
        .clicked()
        {
            command = Some(Command::AskForFile(FileUse::Open));
        }
        ui.weak("or drop one on the window");
    });
    if !editor.preferences.recent.is_empty() {
        ui.add_space(8.0);
        ui.strong("Recent");
        ui.horizontal_wrapped(|ui| super::bars::recent_files(ui, editor));
    }
    ui.add_space(8.0);
    ui.strong("Samples");
    let width = (ui.available_width() - 3.0 * ui.spacing().item_spacing.x) / 4.0;
    egui::Grid::new("samples").show(ui, |ui| {
        for (index, sample) in SAMPLES.iter().enumerate() {
            ui.vertical(|ui| {
                let image = images
                    .sample(ui.ctx(), index)
                    .fit_to_exact_size(vec2(width, width * 9.0 / 16.0));
                let button = named(ui.add(Button::image(image).frame(false)), sample.title);
                if button
                    .on_hover_cursor(egui::CursorIcon::PointingHand)
                    .clicked()
                {
                    command = Some(Command::Leave(Leave::ForSample(index)));
                }
                ui.weak(sample.title);
            });
            if index % 4 == 3 {
                ui.end_row();
            }
        }
    });
    command
}

pub fn keys(ui: &mut Ui) {
    ui.heading("Mouse and keys");
    let actions = MENUS.iter().flat_map(|it| it.1.iter().copied().flatten());
    let all: Vec<_> = GESTURES
        .into_iter()
        .chain(
            actions
                .filter(|it| !it.key.is_empty())
                .map(|it| (it.key, it.label)),
        )
        .collect();
    let area = egui::ScrollArea::both().max_height(ui.ctx().viewport_rect().height() - 120.0);
    area.show(ui, |ui| {
        egui::Grid::new("keys")
            .striped(true)
            .min_row_height(14.0)
            .spacing([14.0, 5.0])
            .show(ui, |ui| {
                let rows = all.len().div_ceil(3);
                for row in 0..rows {
                    for (keys, action) in all[row..].iter().step_by(rows) {
                        ui.strong(*keys);
                        ui.label(*action);
                    }
                    ui.end_row();
                }
            });
    });
}
