//! The bar under the picture that plays and scrubs the animation, and holds the camera's keys.

use super::theme::{self, command_button, icon_button, named};
use crate::app::command::Command;
use crate::app::editor::{Editor, FPS};
use egui::{Align2, DragValue, FontId, Panel, Rect, Sense, Shape, Ui, pos2, vec2};
use lucide_icons::Icon;

/// The pointer goes to a key that is within so many points.
const KEY_REACH: f32 = 6.0;

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    if editor.playback.is_shown {
        Panel::bottom("timeline").exact_size(66.0).show(ui, |ui| {
            ui.add_space(2.0);
            ui.horizontal(|ui| controls(ui, editor));
            track(ui, editor);
        });
    }
}

/// Frames are shown from 1, as `--frame-range` counts them.
fn controls(ui: &mut Ui, editor: &mut Editor) {
    ui.spacing_mut().item_spacing.x = 2.0;
    if icon_button(ui, Icon::Square, "Stop, and go back to the scene at rest").clicked() {
        editor.go_to_frame(None);
    }
    command_button(ui, editor, Command::Play, false);
    command_button(ui, editor, Command::SetKey, false);
    let is_on_key = editor
        .playback
        .frame
        .is_some_and(|it| editor.key_frames().contains(&it));
    if ui
        .add_enabled_ui(is_on_key, |ui| {
            icon_button(ui, Icon::DiamondMinus, "Remove this key")
        })
        .inner
        .clicked()
    {
        editor.replace_key(None);
    }
    ui.spacing_mut().item_spacing.x = 6.0;
    ui.separator();
    let (mut frame, mut last) = (
        editor.playback.frame.map_or(1, |it| it + 1),
        editor.last_frame() + 1,
    );
    ui.label("Frame");
    if ui.add(DragValue::new(&mut frame).range(1..=last)).changed() {
        editor.go_to_frame(Some(frame - 1));
    }
    ui.label("of");
    if ui
        .add(
            DragValue::new(&mut last)
                .range(2..=1_000_000)
                .clamp_existing_to_range(false),
        )
        .changed()
    {
        editor.playback.length = Some(last - 1);
    }
    ui.weak(
        editor
            .playback
            .frame
            .map_or("at rest".into(), |it| format!("{:.2} s", it as f32 / FPS)),
    );
}

fn track(ui: &mut Ui, editor: &mut Editor) {
    let (room, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 30.0), Sense::click_and_drag());
    let (span, last, keys) = (
        room.shrink(8.0).x_range(),
        editor.last_frame().max(1) as f32,
        editor.key_frames(),
    );
    let (x_of, painter) = (|frame: f32| egui::lerp(span, frame / last), ui.painter());
    painter.rect_filled(room, 4, ui.visuals().extreme_bg_color);
    let seconds = (last / FPS * 40.0 / span.span()).ceil().max(1.0);
    for second in (0..=(last / FPS) as usize).step_by(seconds as usize) {
        let x = x_of(second as f32 * FPS);
        painter.vline(
            x,
            room.y_range(),
            ui.visuals().widgets.noninteractive.bg_stroke,
        );
        if x + 24.0 < room.right() {
            painter.text(
                pos2(x + 3.0, room.top()),
                Align2::LEFT_TOP,
                format!("{second} s"),
                FontId::proportional(10.0),
                theme::QUIET_TEXT,
            );
        }
    }
    for key in &keys {
        let around = Rect::from_center_size(
            pos2(x_of(*key as f32), room.bottom() - 9.0),
            vec2(11.0, 11.0),
        );
        let corners = vec![
            around.center_top(),
            around.right_center(),
            around.center_bottom(),
            around.left_center(),
        ];
        painter.add(Shape::convex_polygon(
            corners,
            theme::TEXT,
            egui::Stroke::NONE,
        ));
    }
    if let Some(frame) = editor.playback.frame {
        painter.vline(x_of(frame as f32), room.y_range(), (2.0, theme::ACCENT));
    }
    if let Some(at) = named(response, "Time").interact_pointer_pos() {
        let near = keys
            .into_iter()
            .find(|it| (x_of(*it as f32) - at.x).abs() < KEY_REACH);
        editor.go_to_frame(near.or(Some(
            egui::remap_clamp(at.x, span, 0.0..=last).round() as u32
        )));
    }
}
