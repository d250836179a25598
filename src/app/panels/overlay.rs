//! What is drawn over the picture, and taken hold of there: the grid, the lights, the gizmo and the view cube.

use super::gizmo::{Gizmo, Lens};
use super::{theme, view_cube};
use crate::app::editor::{ClickAction, Editor};
use crate::app::library::PresetId;
use crate::app::motion::depth;
use crate::render::Region;
use crate::scene::{Light, LightKind, Scene};
use egui::{Align2, Color32, Context, FontId, Painter, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use glam::{Vec2, Vec3};
use lucide_icons::Icon;
use std::f32::consts::TAU;
use std::sync::Arc;

/// More would hide the picture. The tree lists them all.
const MOST_LIGHTS: usize = 32;
/// The squares of the grid on each side of its middle.
const GRID_REACH: i32 = 20;

#[derive(Default)]
pub struct Overlay {
    gizmo: Gizmo,
    /// The scene as a drag of the gizmo found it.
    start: Option<Arc<Scene>>,
    /// The lights' icons and the view cube.
    buttons: Vec<Rect>,
}

/// Whether a point is in the picture's area, clear of the panels' edges and under no dialog.
pub fn is_free(context: &Context, area: Rect, point: Pos2) -> bool {
    let layer = context.layer_id_at(point);
    area.shrink(5.0).contains(point) && layer.is_none_or(|it| it.order == egui::Order::Background)
}

impl Overlay {
    pub fn holds(&self, point: Pos2) -> bool {
        self.gizmo.handle_at(point).is_some() || self.buttons.iter().any(|it| it.contains(point))
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        area: Rect,
        Region { origin, size }: Region,
        editor: &mut Editor,
    ) {
        let [origin, size] =
            [origin, size].map(|[x, y]| vec2(x as f32, y as f32) / ui.pixels_per_point());
        let picture = Rect::from_min_size(origin.to_pos2(), size);
        let (painter, lens) = (
            ui.painter_at(area),
            Lens {
                camera: editor.camera,
                picture,
            },
        );
        self.buttons.clear();
        if editor.preferences.frame_guide && picture.top() - area.top() > 18.0 {
            let [width, height] = editor.output_size();
            painter.text(
                picture.left_top() + vec2(6.0, -3.0),
                Align2::LEFT_BOTTOM,
                format!("{width} × {height}"),
                FontId::proportional(11.0),
                theme::QUIET_TEXT,
            );
        }
        // Handles are drawn in a plane picture.
        let is_plane = !editor.camera.projection.is_angular();
        if editor.preferences.grid && is_plane {
            grid(&painter.with_clip_rect(picture), &lens, editor);
        }
        if is_plane {
            self.lights(ui, &painter, &lens, editor);
        }
        self.buttons.push(view_cube::show(ui, area, editor));
        match editor
            .pivot()
            .filter(|_| is_plane && editor.next_click.is_none())
        {
            Some(pivot) => self.handles(ui, &painter, &lens, pivot, editor),
            None => self.gizmo = Gizmo::default(),
        }
        let Some(at) = ui
            .ctx()
            .pointer_latest_pos()
            .filter(|it| picture.contains(*it))
        else {
            return;
        };
        if editor.next_click.is_some() {
            ui.set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        if let Some(preset) = egui::DragAndDrop::payload::<PresetId>(ui.ctx())
            .filter(|_| ui.input(|it| it.pointer.any_released()))
        {
            let share = (at - picture.min) / picture.size();
            editor.click = Some((Vec2::new(share.x, share.y), ClickAction::Paint(*preset)));
        }
    }

    fn handles(
        &mut self,
        ui: &Ui,
        painter: &Painter,
        lens: &Lens,
        pivot: Vec3,
        editor: &mut Editor,
    ) {
        let snap = editor.preferences.snap.then(|| 0.1 * editor.grid_step());
        let is_free = |point| is_free(ui.ctx(), painter.clip_rect(), point);
        if let Some(change) =
            self.gizmo
                .show(ui, painter, lens, (editor.tool, snap), pivot, is_free)
        {
            let start = self
                .start
                .get_or_insert_with(|| editor.document.history.scene().clone())
                .clone();
            editor.transform_selection(&start, change);
        }
        self.start.take_if(|_| !self.gizmo.is_held());
    }

    fn lights(&mut self, ui: &Ui, painter: &Painter, lens: &Lens, editor: &mut Editor) {
        let scene = editor.document.history.scene().clone();
        let shows_all = editor.preferences.lights && scene.lights().len() <= MOST_LIGHTS;
        for (light, &id) in scene.lights().iter().zip(scene.lights().ids()) {
            let (is_selected, place) = (editor.selection.light == Some(id), editor.place_of(light));
            if !(shows_all || is_selected) {
                continue;
            }
            let color = if is_selected {
                theme::ACCENT
            } else {
                Color32::from_white_alpha(170)
            };
            for ends in outline(light, place, editor.document.radius).windows(2) {
                line(painter, lens, [ends[0], ends[1]], Stroke::new(1.0, color));
            }
            // One that is out of sight waits at the edge.
            let Some(at) = lens
                .show(place)
                .map(|it| painter.clip_rect().shrink(18.0).clamp(it))
            else {
                continue;
            };
            let button = Rect::from_center_size(at, vec2(22.0, 22.0));
            painter.circle_filled(at, 11.0, Color32::from_black_alpha(150));
            painter.text(
                at,
                Align2::CENTER_CENTER,
                Icon::Lightbulb.unicode(),
                FontId::proportional(14.0),
                color,
            );
            if !is_selected && editor.next_click.is_none() {
                self.buttons.push(button);
                let response = theme::named(
                    ui.interact(button, ui.scope_id().with(id), Sense::click()),
                    &format!("Select {}", light.name),
                );
                if response.on_hover_text(&light.name).clicked() {
                    editor.select_light(id);
                }
            }
        }
    }
}

/// One line: along its direction to its middle, and then around its edge.
fn outline(light: &Light, place: Vec3, scene_radius: f32) -> Vec<Vec3> {
    let [ahead, across] = light.kind.axes();
    let at = |it: Vec2| place + it.x * across + it.y * ahead.cross(across);
    let ring =
        |radius: f32| (0..=24).map(move |i| radius * Vec2::from_angle(TAU * i as f32 / 24.0));
    let edge: Vec<_> = match light.kind {
        LightKind::Rectangle { size, .. } => [[1., 1.], [1., -1.], [-1., -1.], [-1., 1.], [1., 1.]]
            .map(|it| 0.5 * size * Vec2::from(it))
            .into(),
        LightKind::Disc { radius, .. } => ring(radius).collect(),
        LightKind::Sphere { radius, .. } => return ring(radius).map(at).collect(),
        LightKind::Point { .. } => return Vec::new(),
        _ => Vec::new(),
    };
    [place + 0.3 * scene_radius * ahead, place]
        .into_iter()
        .chain(edge.into_iter().map(at))
        .collect()
}

/// As far as it lies ahead of the eye.
fn line(painter: &Painter, lens: &Lens, ends: [Vec3; 2], stroke: Stroke) {
    let depths = ends.map(|it| depth(&lens.camera, it));
    let near = 0.01 * depths[0].max(depths[1]);
    let cut = |i: usize| match depths[i] < near {
        true => ends[i].lerp(
            ends[1 - i],
            (near - depths[i]) / (depths[1 - i] - depths[i]),
        ),
        false => ends[i],
    };
    if let [Some(from), Some(to)] = [0, 1].map(|i| lens.show(cut(i))) {
        painter.line_segment([from, to], stroke);
    }
}

/// Level with the subjects' feet, and over them.
fn grid(painter: &Painter, lens: &Lens, editor: &Editor) {
    let (step, bounds) = (editor.grid_step(), editor.document.bounds);
    let middle = if bounds.is_empty() {
        Vec3::ZERO
    } else {
        ((bounds.center() / step).round() * step).with_y(bounds.min.y)
    };
    for (along, across, axis) in [
        (Vec3::X, Vec3::Z, [240, 80, 80]),
        (Vec3::Z, Vec3::X, [90, 140, 255]),
    ] {
        for i in -GRID_REACH..=GRID_REACH {
            let (through, half) = (
                middle + i as f32 * step * across,
                GRID_REACH as f32 * step * along,
            );
            let [r, g, b] = if through.dot(across).abs() < 0.5 * step {
                axis
            } else {
                [128; 3]
            };
            line(
                painter,
                lens,
                [through - half, through + half],
                Stroke::new(1.0, Color32::from_rgba_unmultiplied(r, g, b, 130)),
            );
        }
    }
    let corner = pos2(lens.picture.left() + 6.0, lens.picture.bottom() - 4.0);
    painter.text(
        corner,
        Align2::LEFT_BOTTOM,
        format!("Squares of {step}"),
        FontId::proportional(11.0),
        Color32::GRAY,
    );
}
