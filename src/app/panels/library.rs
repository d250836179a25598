//! The library's swatches. One is dragged onto a part, or clicked to give it to the selection.

use super::images::Images;
use super::theme::{self, named, section};
use crate::app::editor::{ClickAction, Editor};
use crate::app::library::{LIBRARY, PresetId};
use egui::{Rect, Sense, Ui, vec2};

const SIDE: f32 = 58.0;
/// Two lines of small type.
const CAPTION: f32 = 28.0;

pub fn show(ui: &mut Ui, editor: &mut Editor, images: &mut Images) {
    ui.weak("Drag one onto a part.");
    for (row, (title, presets)) in LIBRARY.iter().enumerate() {
        section(ui, title, true, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = vec2(4.0, 2.0);
                (0..presets.len())
                    .for_each(|column| swatch(ui, editor, images, PresetId(row, column)));
            });
        });
    }
    if let Some((id, at)) =
        egui::DragAndDrop::payload::<PresetId>(ui.ctx()).zip(ui.ctx().pointer_latest_pos())
    {
        let area = egui::Area::new(egui::Id::unique("dragged"))
            .order(egui::Order::Tooltip)
            .interactable(false);
        let image = images
            .swatch(ui.ctx(), id.0, id.1)
            .fit_to_exact_size(vec2(40.0, 40.0));
        area.fixed_pos(at + vec2(12.0, 12.0))
            .show(ui.ctx(), |ui| ui.add(image));
    }
}

fn swatch(ui: &mut Ui, editor: &mut Editor, images: &mut Images, id: PresetId) {
    let (place, response) =
        ui.allocate_exact_size(vec2(SIDE, SIDE + CAPTION), Sense::click_and_drag());
    let (response, name) = (named(response, &id.get().name), id.get().name.clone());
    if ui.is_rect_visible(place) {
        let square = Rect::from_min_size(place.min, vec2(SIDE, SIDE));
        images.swatch(ui.ctx(), id.0, id.1).paint_at(ui, square);
        if response.hovered() {
            ui.painter()
                .rect_stroke(square, 4, (1.5, theme::ACCENT), egui::StrokeKind::Inside);
        }
        let mut caption = egui::text::LayoutJob::simple(
            name,
            egui::FontId::proportional(11.0),
            theme::TEXT,
            SIDE,
        );
        caption.halign = egui::Align::Center;
        ui.painter().galley(
            square.center_bottom() + vec2(0.0, 1.0),
            ui.painter().layout_job(caption),
            theme::TEXT,
        );
    }
    response.dnd_set_drag_payload(id);
    match (response.clicked(), editor.selection.active) {
        (true, Some(_)) => editor.paint_selection(id),
        (true, None) => editor.next_click = Some(ClickAction::Paint(id)),
        _ => {}
    }
}
