//! Handles on the picture that move, turn and scale the selection about the world's axes.

use crate::app::command::Tool;
use crate::app::motion::{project, view_height};
use crate::scene::Camera;
use egui::{Color32, Painter, Pos2, Rect, Stroke, Ui};
use glam::{Affine3A, Vec2, Vec3};
use std::f32::consts::TAU;

/// A handle's length, in picture heights.
const LENGTH: f32 = 0.14;
/// How near the pointer must be to a handle, in points.
const PICK_RADIUS: f32 = 8.0;
const COLORS: [Color32; 4] = [
    Color32::from_rgb(240, 80, 80),
    Color32::from_rgb(110, 220, 90),
    Color32::from_rgb(90, 140, 255),
    Color32::WHITE,
];
/// The handle after the three axes: it moves in the picture's plane, or scales evenly.
const MIDDLE: usize = 3;

/// Snapping turns by these radians, and scales by this share.
const SNAP_ANGLE: f32 = TAU / 24.0;
const SNAP_SCALE: f32 = 0.1;

/// A camera, and where its picture is in the window.
pub struct Lens {
    pub camera: Camera,
    pub picture: Rect,
}

impl Lens {
    pub fn show(&self, point: Vec3) -> Option<Pos2> {
        let place = project(&self.camera, point)? * self.picture.height();
        Some(self.picture.center() + egui::vec2(place.x, place.y)).filter(|it| it.is_finite())
    }

    /// In picture heights from the middle.
    fn place(&self, point: Pos2) -> Vec2 {
        <[f32; 2]>::from((point - self.picture.center()) / self.picture.height()).into()
    }
}

#[derive(Default)]
pub struct Gizmo {
    /// Each handle as it was last drawn.
    outlines: Vec<Vec<Pos2>>,
    grip: Option<Grip>,
}

/// How things stood when a drag began.
struct Grip {
    handle: usize,
    pointer: Vec2,
    pivot: Vec3,
    /// With snapping, the step of a move.
    snap: Option<f32>,
}

impl Gizmo {
    pub fn is_held(&self) -> bool {
        self.grip.is_some()
    }

    /// The handle under a point of the window.
    pub fn handle_at(&self, point: Pos2) -> Option<usize> {
        let distances = self.outlines.iter().map(|line| distance(line, point));
        let near = distances.enumerate().filter(|(_, d)| *d < PICK_RADIUS);
        // The axes meet under the middle handle, which wins there.
        let rank = |&(handle, d): &(usize, f32)| if handle == MIDDLE { -1.0 } else { d };
        near.min_by(|a, b| rank(a).total_cmp(&rank(b))).map(|n| n.0)
    }

    /// Draws the handles at `pivot`. While one is dragged, gives the change since that began.
    pub fn show(
        &mut self,
        ui: &Ui,
        painter: &Painter,
        lens: &Lens,
        (tool, snap): (Tool, Option<f32>),
        pivot: Vec3,
        is_free: impl Fn(Pos2) -> bool,
    ) -> Option<Affine3A> {
        let mut moved = None;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerButton { pressed: false, .. } => self.grip = None,
                egui::Event::PointerButton {
                    pos,
                    button: egui::PointerButton::Primary,
                    ..
                } if is_free(pos) => {
                    let pointer = lens.place(pos);
                    self.grip = self.handle_at(pos).map(|handle| Grip {
                        handle,
                        pointer,
                        pivot,
                        snap,
                    });
                }
                egui::Event::PointerMoved(pos) => {
                    let grip = self.grip.as_ref();
                    moved = grip
                        .and_then(|grip| grip.dragged(tool, &lens.camera, lens.place(pos)))
                        .or(moved);
                }
                _ => {}
            }
        }
        self.outlines = outlines(tool, lens, pivot).unwrap_or_default();
        let hovered = ui.ctx().pointer_hover_pos().and_then(|p| self.handle_at(p));
        self.paint(
            painter,
            tool,
            self.grip.as_ref().map(|grip| grip.handle).or(hovered),
        );
        moved
    }

    fn paint(&self, painter: &Painter, tool: Tool, active: Option<usize>) {
        for (handle, line) in self.outlines.iter().enumerate() {
            let (color, end) = (COLORS[handle], line[line.len() - 1]);
            let width = if active == Some(handle) { 4.0 } else { 2.0 };
            painter.line(
                line.clone(),
                Stroke::new(width + 2.0, Color32::from_black_alpha(120)),
            );
            painter.line(line.clone(), Stroke::new(width, color));
            let tip = Rect::from_center_size(end, egui::Vec2::splat(8.0 + width));
            match tool {
                Tool::Move => painter.circle_filled(end, 4.0 + 0.5 * width, color),
                Tool::Scale => painter.rect_filled(tip, 0.0, color),
                Tool::Turn => continue,
            };
        }
    }
}

/// The handles as lines in the window, unless part of one is behind the eye.
fn outlines(tool: Tool, lens: &Lens, pivot: Vec3) -> Option<Vec<Vec<Pos2>>> {
    let length = LENGTH * view_height(&lens.camera, pivot);
    let ring = |axis: usize| {
        let (u, v) = (Vec3::AXES[(axis + 1) % 3], Vec3::AXES[(axis + 2) % 3]);
        let angles = (0..=48).map(|i| i as f32 * TAU / 48.0);
        angles.map(|a| a.cos() * u + a.sin() * v).collect()
    };
    let lines: Vec<Vec<Vec3>> = match tool {
        Tool::Turn => (0..3).map(ring).collect(),
        _ => [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO]
            .map(|end| vec![Vec3::ZERO, end])
            .into(),
    };
    let show = |offset: &Vec3| lens.show(pivot + length * offset);
    lines
        .iter()
        .map(|line| line.iter().map(show).collect())
        .collect()
}

fn distance(line: &[Pos2], point: Pos2) -> f32 {
    let each = line.windows(2).map(|ends| {
        let (along, to) = (ends[1] - ends[0], point - ends[0]);
        let share = to.dot(along) / along.length_sq().max(f32::MIN_POSITIVE);
        (to - share.clamp(0.0, 1.0) * along).length()
    });
    each.fold(f32::INFINITY, f32::min)
}

impl Grip {
    /// The change with the pointer here, in picture heights from the middle.
    fn dragged(&self, tool: Tool, camera: &Camera, pointer: Vec2) -> Option<Affine3A> {
        let [right, up, _] = camera.axes();
        let (height, by) = (view_height(camera, self.pivot), pointer - self.pointer);
        let middle = project(camera, self.pivot)?;
        // The drag in lengths of the handle. One that points at the eye gives it no meaning.
        let along = |axis: Vec3| {
            let handle = project(camera, self.pivot + LENGTH * height * axis)? - middle;
            (handle.length() > 0.05 * LENGTH).then(|| by.dot(handle) / handle.length_squared())
        };
        let snapped = |x: f32, step: Option<f32>| step.map_or(x, |step| (x / step).round() * step);
        let moved = |by: Vec3| Affine3A::from_translation(by.map(|it| snapped(it, self.snap)));
        let factor = |stops: f32| snapped(stops.exp2(), self.snap.and(Some(SNAP_SCALE)));
        let change = match (tool, Vec3::AXES.get(self.handle).copied()) {
            (Tool::Move, Some(axis)) => moved(along(axis)? * LENGTH * height * axis),
            (Tool::Move, None) => moved(height * (by.x * right - by.y * up)),
            (Tool::Scale, Some(axis)) => {
                Affine3A::from_scale(Vec3::ONE + (factor(along(axis)?) - 1.0) * axis)
            }
            (Tool::Scale, None) => {
                Affine3A::from_scale(Vec3::splat(factor((by.x - by.y) / LENGTH)))
            }
            (Tool::Turn, axis) => {
                let (axis, sight) = (axis?, (self.pivot - camera.eye).normalize());
                let angle = match axis.dot(sight) {
                    // Edge on, the ring is a line, and its near side follows the pointer.
                    facing if facing.abs() < 0.25 => along(sight.cross(axis).normalize())?,
                    facing => {
                        let (from, to) = (
                            (self.pointer - middle).try_normalize()?,
                            (pointer - middle).try_normalize()?,
                        );
                        facing.signum() * from.angle_to(to)
                    }
                };
                Affine3A::from_axis_angle(axis, snapped(angle, self.snap.and(Some(SNAP_ANGLE))))
            }
        };
        let to_pivot = Affine3A::from_translation(self.pivot);
        let transform = to_pivot * change * to_pivot.inverse();
        transform.inverse().is_finite().then_some(transform)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a point goes when a handle at the origin is dragged, seen from +Z.
    fn drag(tool: Tool, handle: usize, from: [f32; 2], to: [f32; 2], point: Vec3) -> Vec3 {
        let camera = Camera {
            projection: crate::scene::Projection::Orthographic { height: 10.0 },
            eye: 10.0 * Vec3::Z,
            ..Camera::default()
        };
        let grip = Grip {
            handle,
            pointer: from.into(),
            pivot: Vec3::ZERO,
            snap: None,
        };
        grip.dragged(tool, &camera, to.into())
            .unwrap()
            .transform_point3(point)
    }

    #[test]
    fn snapping_goes_by_whole_steps() {
        let camera = Camera {
            projection: crate::scene::Projection::Orthographic { height: 10.0 },
            ..Camera::default()
        };
        let grip = |handle| Grip {
            handle,
            pointer: 0.1 * Vec2::X,
            pivot: Vec3::ZERO,
            snap: Some(0.5),
        };
        let moved = grip(0)
            .dragged(Tool::Move, &camera, Vec2::new(0.27, 0.0))
            .unwrap();
        assert_eq!(moved.translation.x, 1.5);
        let turned = grip(2)
            .dragged(Tool::Turn, &camera, Vec2::new(0.1, -0.06))
            .unwrap();
        assert!((turned.matrix3.x_axis.y - 0.5).abs() < 1e-6);
    }

    #[test]
    fn the_object_follows_the_pointer() {
        for (moved, expected) in [
            (
                drag(Tool::Move, 0, [0.1, 0.0], [0.3, 0.2], Vec3::ZERO),
                2.0 * Vec3::X,
            ),
            (
                drag(Tool::Move, MIDDLE, [0.0; 2], [0.1, -0.1], Vec3::ZERO),
                Vec3::X + Vec3::Y,
            ),
            (
                drag(Tool::Turn, 2, [0.1, 0.0], [0.0, -0.1], Vec3::X),
                Vec3::Y,
            ),
            (
                drag(Tool::Turn, 1, [0.0; 2], [LENGTH * TAU / 4.0, 0.0], Vec3::Z),
                Vec3::X,
            ),
            (
                drag(Tool::Scale, 1, [0.0; 2], [0.0, -LENGTH], Vec3::ONE),
                Vec3::new(1.0, 2.0, 1.0),
            ),
        ] {
            assert!(
                moved.abs_diff_eq(expected, 1e-4),
                "{moved} is not {expected}"
            );
        }
    }
}
