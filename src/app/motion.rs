//! The ways in which a camera moves. None depends on the scene's scale.

use crate::scene::{Bounds, Camera, Projection};
use glam::{Quat, Vec2, Vec3};

/// How near, in radians, the line of sight may come to the pole.
const POLE_GAP: f32 = 0.01;

/// Swings the eye about the target. Positive angles move it to its left and up.
pub fn orbit(camera: &mut Camera, angles: Vec2) {
    camera.eye = camera.target - turn(camera, angles) * (camera.target - camera.eye);
}

/// Turns the line of sight about the eye. Positive angles look right and down.
pub fn look(camera: &mut Camera, angles: Vec2) {
    camera.target = camera.eye + turn(camera, angles) * (camera.target - camera.eye);
}

/// The rotation of the line of sight, which stops short of the poles.
fn turn(camera: &mut Camera, angles: Vec2) -> Quat {
    let [right, up, ahead] = camera.axes();
    // A level camera turns about the vertical; a rolled one keeps its own idea of up.
    let level = right.y.abs() < 0.01 && up.y > -0.01 && camera.up != Vec3::Z;
    camera.up = match level {
        true => Vec3::Y,
        false => camera.up.normalize_or(up),
    };
    let from_pole = camera.up.dot(up).atan2(camera.up.dot(ahead)).abs();
    let wanted = (from_pole + angles.y).clamp(POLE_GAP, std::f32::consts::PI - POLE_GAP);
    let [sideways, upwards] = [-angles.x, from_pole - wanted].map(|it| camera.handedness() * it);
    Quat::from_axis_angle(camera.up, sideways) * Quat::from_axis_angle(right, upwards)
}

/// Goes to one side of the target, with this up.
pub fn look_from(camera: &mut Camera, [side, up]: [Vec3; 2]) {
    (camera.eye, camera.up) = (
        camera.target + camera.eye.distance(camera.target) * side,
        up,
    );
}

/// Drags the scene, so that the target follows the pointer. `by` is in picture heights, Y down.
pub fn pan(camera: &mut Camera, by: Vec2) {
    let height = view_height(camera, camera.target);
    fly(camera, height * Vec3::new(-by.x, by.y, 0.0));
}

/// Moves to the right, up and ahead.
pub fn fly(camera: &mut Camera, by: Vec3) {
    let [right, up, ahead] = camera.axes();
    let step = by.x * right + by.y * up + by.z * ahead;
    camera.eye += step;
    camera.target += step;
}

/// Makes the target look `factor` times as large, within what a scene of this radius needs.
pub fn zoom(camera: &mut Camera, factor: f32, radius: f32) {
    // Nearer than this, single precision could not tell the eye from the target.
    let least = 1e-4 * radius.max(camera.target.length());
    let scaled = |length: f32| (length / factor).clamp(least.min(length), length.max(1e3 * radius));
    match &mut camera.projection {
        Projection::Orthographic { height } => *height = scaled(*height),
        _ => {
            let distance = scaled(camera.eye.distance(camera.target));
            camera.eye = camera.target - distance * camera.axes()[2];
        }
    }
}

/// How far ahead of the eye a point is.
pub fn depth(camera: &Camera, point: Vec3) -> f32 {
    (point - camera.eye).dot(camera.axes()[2])
}

/// The height of the picture in scene units, at the depth of a point.
pub fn view_height(camera: &Camera, at: Vec3) -> f32 {
    match camera.projection {
        Projection::Orthographic { height } => height,
        other => 2.0 * depth(camera, at) * other.slope(),
    }
}

/// Where a point ahead of the eye shows, in picture heights from the middle, Y down.
pub fn project(camera: &Camera, point: Vec3) -> Option<Vec2> {
    let [right, up, _] = camera.axes();
    let offset = point - camera.eye;
    let place = Vec2::new(offset.dot(right), -offset.dot(up)) / view_height(camera, point);
    (depth(camera, point) > 0.0).then_some(place + camera.shift * Vec2::new(-1.0, 1.0))
}

/// Stands towards the corner of a room that is nearest, and looks level across it through a wide lens.
pub fn step_inside(camera: &mut Camera, room: &Bounds) {
    let corner = (camera.eye - room.center()).signum().with_y(0.0);
    camera.target = room.center() + 0.05 * room.size().y * Vec3::Y;
    camera.eye = camera.target + 0.35 * corner * room.size().max(Vec3::splat(0.1 * room.radius()));
    (camera.up, camera.focus) = (Vec3::Y, None);
    camera.projection = Projection::Perspective { fov: 55.0 };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn camera(scale: f32) -> Camera {
        Camera {
            eye: scale * Vec3::new(1.0, 2.0, 5.0),
            target: scale * Vec3::new(1.0, 1.0, 0.0),
            ..Camera::default()
        }
    }

    #[test]
    fn orbiting_keeps_the_distance_and_never_flips_over_the_pole() {
        let mut moved = camera(1.0);
        for _ in 0..50 {
            orbit(&mut moved, Vec2::new(0.0, 0.3));
        }
        let offset = moved.eye - moved.target;
        assert!((offset.length() - 26f32.sqrt()).abs() < 1e-3);
        assert!(offset.y > 5.09 && offset.z > 0.0, "{offset}");
        assert!(moved.axes()[0].abs_diff_eq(Vec3::X, 1e-3));
    }

    #[test]
    fn a_camera_that_looks_straight_down_orbits_without_a_jump() {
        let mut moved = Camera {
            eye: Vec3::Y,
            up: Vec3::NEG_Z,
            ..Camera::default()
        };
        orbit(&mut moved, Vec2::new(0.0, -0.1));
        assert!(moved.axes()[0].abs_diff_eq(Vec3::X, 1e-3));
        assert!((moved.eye.z - 0.1f32.sin()).abs() < 1e-3, "{}", moved.eye);
    }

    #[test]
    fn a_mirrored_camera_with_z_up_turns_the_way_that_it_is_dragged() {
        let before = Camera {
            up: Vec3::Z,
            mirrored: true,
            ..Camera::look_at(Vec3::new(0.0, -4.0, 1.0), Vec3::ZERO)
        };
        let mut moved = before;
        look(&mut moved, Vec2::splat(0.1));
        let place = project(&before, moved.target).unwrap();
        assert!(place.min_element() > 0.1 && moved.up == Vec3::Z, "{place}");
    }

    #[test]
    fn what_is_panned_follows_the_pointer_at_any_scale() {
        for scale in [1e-3, 1.0, 1e4] {
            let (before, by) = (camera(scale), Vec2::new(0.2, -0.1));
            let mut moved = before;
            pan(&mut moved, by);
            let place = project(&moved, before.target).unwrap();
            assert!(place.abs_diff_eq(by, 1e-4), "{place} at {scale}");
        }
    }

    #[test]
    fn zooming_never_reaches_the_target_and_can_be_undone() {
        let mut moved = camera(1.0);
        (0..1000).for_each(|_| zoom(&mut moved, 2.0, 1.0));
        assert!(moved.axes()[2].abs_diff_eq(camera(1.0).axes()[2], 0.05));
        (0..20).for_each(|_| zoom(&mut moved, 0.5, 1.0));
        assert!(moved.eye.distance(moved.target) > 10.0);
    }

    #[test]
    fn stepping_inside_ends_in_the_room_and_level_from_any_side() {
        let room = Bounds::around([Vec3::new(2.0, 1.0, -9.0), Vec3::new(8.0, 4.0, -5.0)]);
        for eye in [Vec3::splat(50.0), Vec3::splat(-50.0), room.center()] {
            let mut camera = Camera {
                eye,
                ..Camera::default()
            };
            step_inside(&mut camera, &room);
            assert!(camera.eye.cmpgt(room.min).all() && camera.eye.cmplt(room.max).all());
            assert!(camera.eye.y == camera.target.y && camera.eye.distance(camera.target) > 2.0);
        }
    }
}
