//! A cube in the picture's corner that turns with the scene. A click on a face looks from that side.

use super::theme;
use crate::app::command::{Command, Side};
use crate::app::editor::Editor;
use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Shape, Ui, vec2};
use glam::Vec3;

/// Half its side, in points.
const HALF: f32 = 21.0;

/// Gives the room that it takes.
pub fn show(ui: &Ui, area: Rect, editor: &mut Editor) -> Rect {
    let room = Rect::from_center_size(
        area.right_top() + vec2(-44.0, 44.0),
        egui::Vec2::splat(3.4 * HALF),
    );
    let (response, [right, up, ahead]) = (
        ui.interact(room, ui.scope_id().with("cube"), Sense::click()),
        editor.camera.axes(),
    );
    let place = |it: Vec3| room.center() + HALF * vec2(it.dot(right), -it.dot(up));
    for side in Side::ALL {
        let [normal, top] = side.axes();
        let (facing, aside) = (-normal.dot(ahead), top.cross(normal));
        if facing <= 0.02 {
            continue;
        }
        let corners =
            [top + aside, top - aside, -top - aside, aside - top].map(|it| place(normal + it));
        let is_hovered = response
            .hover_pos()
            .is_some_and(|it| contains(&corners, it));
        let fill = if is_hovered {
            theme::ACCENT
        } else {
            Color32::from_gray(50 + (60.0 * facing) as u8)
        };
        ui.painter().add(Shape::convex_polygon(
            corners.into(),
            fill,
            (1.0, Color32::from_gray(30)),
        ));
        if facing > 0.3 {
            let name = format!("{side:?}");
            let text = if facing > 0.7 { &name } else { &name[..1] };
            ui.painter().text(
                place(normal),
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(11.0),
                Color32::WHITE,
            );
        }
        if is_hovered && response.clicked() {
            editor.perform(Command::LookFrom(side));
        }
    }
    theme::named(response, "View cube")
        .on_hover_text("Click a face to look from there  (Numpad 1, 3, 7)");
    room
}

fn contains(corners: &[Pos2; 4], point: Pos2) -> bool {
    let sides = [0, 1, 2, 3].map(|i| {
        (corners[(i + 1) % 4] - corners[i])
            .rot90()
            .dot(point - corners[i])
            > 0.0
    });
    sides == [sides[0]; 4]
}
