//! The two side panels, and their tabs, which can be dragged from one to the other.

use super::theme;
use crate::app::editor::Editor;
use crate::app::preferences::{Preferences, Tab};
use egui::{Button, Panel, Sense, Ui};

const WIDTHS: std::ops::RangeInclusive<f32> = 150.0..=560.0;
/// The rows of the tabs that are forms need so many points.
const FORM_WIDTH: f32 = 290.0;

pub fn show(ui: &mut Ui, editor: &mut Editor, mut fill: impl FnMut(&mut Ui, &mut Editor, Tab)) {
    for side in 0..2 {
        let dock = &mut editor.preferences.docks[side];
        let Some(&first) = dock.tabs.first() else {
            continue;
        };
        dock.front = Some(dock.front)
            .filter(|it| dock.tabs.contains(it))
            .unwrap_or(first);
        let has_forms = dock
            .tabs
            .iter()
            .any(|it| !matches!(it, Tab::Scene | Tab::Library));
        let least = if has_forms {
            FORM_WIDTH
        } else {
            *WIDTHS.start()
        };
        let most = (0.35 * ui.ctx().viewport_rect().width()).clamp(least, *WIDTHS.end());
        let panel = if side == 0 {
            Panel::left("left")
        } else {
            Panel::right("right")
        };
        let shown = panel
            .default_size(dock.width.clamp(least, most))
            .size_range(least..=most)
            .show(ui, |ui| {
                ui.add_space(4.0);
                tabs(ui, &mut editor.preferences, side);
                ui.separator();
                let front = editor.preferences.docks[side].front;
                // Nothing within may widen it.
                let mut inner =
                    ui.new_child(egui::UiBuilder::new().max_rect(ui.available_rect_before_wrap()));
                ui.take_available_space();
                if editor.document.loaded().is_some() {
                    fill(&mut inner, editor, front);
                }
            });
        editor.preferences.docks[side].width = shown.response.rect.width();
        let is_over = ui.rect_contains_pointer(shown.response.rect);
        let is_dropped = is_over && ui.input(|it| it.pointer.any_released());
        if is_dropped && egui::DragAndDrop::has_payload_of_type::<Tab>(ui.ctx()) {
            egui::DragAndDrop::take_payload(ui.ctx())
                .inspect(|tab| editor.preferences.move_tab(**tab, side, None));
        }
    }
}

fn tabs(ui: &mut Ui, preferences: &mut Preferences, side: usize) {
    ui.horizontal_wrapped(|ui| {
        let spacing = ui.spacing_mut();
        (spacing.item_spacing.x, spacing.button_padding.x) = (0.0, 4.0);
        for tab in preferences.docks[side].tabs.clone() {
            let is_front = preferences.docks[side].front == tab;
            let text = egui::RichText::new(format!("{tab:?}")).color(if is_front {
                egui::Color32::WHITE
            } else {
                theme::QUIET_TEXT
            });
            let response = ui.add(
                Button::new(text)
                    .frame_when_inactive(false)
                    .sense(Sense::click_and_drag()),
            );
            if is_front {
                ui.painter().hline(
                    response.rect.shrink(3.0).x_range(),
                    response.rect.bottom() + 1.0,
                    (2.0, theme::ACCENT),
                );
            }
            if response.clicked() {
                preferences.bring_to_front(tab);
            }
            response.dnd_set_drag_payload(tab);
            if let Some(dragged) = response
                .dnd_release_payload::<Tab>()
                .filter(|it| **it != tab)
            {
                preferences.move_tab(*dragged, side, Some(tab));
            }
            response.context_menu(|ui| {
                if ui.button("Move to the other side").clicked() {
                    preferences.move_tab(tab, 1 - side, None);
                }
            });
        }
    });
}
