//! Panoramas, fisheyes and apertures with blades.

use super::scenes::*;
use super::*;
use crate::render::records::DeviceCamera;
use crate::scene::*;
use glam::Vec2;
use std::f32::consts::{PI, TAU};

fn through(mut scene: Scene, change: impl FnOnce(&mut Camera)) -> Scene {
    let mut camera = Camera::look_at(Vec3::ZERO, Vec3::NEG_Z);
    change(&mut camera);
    scene.set_camera(camera).unwrap();
    scene
}

/// Where a picture's light is centred, from 0 to 1 from its top left.
fn centroid(picture: &Picture) -> Vec2 {
    let [width, height] = picture.size;
    let term = |(i, pixel): (u32, &[f32; 3])| {
        pixel[0] * (glam::uvec2(i % width, i / width).as_vec2() + 0.5).extend(1.0)
    };
    let sum: Vec3 = (0..).zip(&picture.pixels).map(term).sum();
    sum.truncate() / sum.z / glam::uvec2(width, height).as_vec2()
}

fn a_wide_view_shows_each_direction_at_its_angle(design: Design) {
    let behind = Vec3::new(0.75f32.sqrt(), 0.0, 0.5);
    let fisheye = Projection::Fisheye { fov: 300.0 };
    for (projection, direction, wanted) in [
        (Projection::Panorama, behind, [0.5 + 1.0 / 3.0, 0.5]),
        (
            Projection::Panorama,
            Vec3::new(-1.0, 1.0, 0.0).normalize(),
            [0.25, 0.25],
        ),
        (fisheye, behind, [0.5 + 0.2, 0.5]),
        (fisheye, Vec3::NEG_Y, [0.5, 0.8]),
    ] {
        let ball = Scene::new().with(
            SPHERE,
            at((10.0 * direction).into(), [0.7; 3]),
            glowing(1.0),
        );
        let scene = through(ball, |it| it.projection = projection);
        let picture = render(
            &scene,
            Settings {
                size: [96, 48],
                ..square(design, 1)
            },
            16,
        );
        assert!(
            centroid(&picture).abs_diff_eq(wanted.into(), 4e-3),
            "{projection:?}: {}",
            centroid(&picture)
        );
        let picked = DeviceCamera::of(&scene.camera(), picture.size).point(
            wanted.into(),
            1.0,
            &scene.camera(),
        );
        assert!(picked.abs_diff_eq(direction, 1e-5), "{picked}");
        let place =
            DeviceCamera::of(&scene.camera(), picture.size).place(direction, &scene.camera());
        assert!(place.unwrap().abs_diff_eq(wanted.into(), 1e-5), "{place:?}");
    }
}

fn a_fisheye_is_dark_outside_its_circle(design: Design) {
    let scene = through(furnace(1.0).with_wall(-1.0, 1.0, glowing(1.0)), |it| {
        it.projection = Projection::Fisheye { fov: 180.0 }
    });
    assert_near(
        mean(&render(&scene, square(design, 16), 64)),
        0.25 * PI,
        5e-3,
        "circle",
    );
}

fn a_shift_moves_the_picture_by_a_share_of_its_height(design: Design) {
    for projection in [
        Projection::Perspective { fov: 40.0 },
        Projection::Orthographic { height: 4.0 },
    ] {
        let ball = Scene::new().with(SPHERE, at([0.0, 0.0, -5.0], [0.4; 3]), glowing(1.0));
        let scene = through(ball, |it| {
            (it.projection, it.shift) = (projection, [0.4, 0.25].into())
        });
        let picture = render(
            &scene,
            Settings {
                size: [64, 32],
                ..square(design, 1)
            },
            16,
        );
        let (wanted, camera) = ([0.3, 0.75].into(), scene.camera());
        assert!(
            centroid(&picture).abs_diff_eq(wanted, 2e-3),
            "{}",
            centroid(&picture)
        );
        assert!(
            DeviceCamera::of(&camera, picture.size)
                .point(wanted, 5.0, &camera)
                .abs_diff_eq(-5.0 * Vec3::Z, 1e-5)
        );
    }
}

/// A small light out of focus shows the aperture.
fn an_aperture_has_as_many_corners_as_blades(design: Design) {
    for (blades, blade_rotation) in [(3, 0.0), (3, 60.0), (6, 0.0)] {
        let scene = through(
            Scene::new().with(SPHERE, at([0.0, 0.0, -1.0], [0.02; 3]), glowing(1.0)),
            |it| {
                (it.projection, it.aperture, it.focus) =
                    (Projection::Orthographic { height: 1.0 }, 0.5, Some(1e6));
                (it.blades, it.blade_rotation) = (blades, blade_rotation);
            },
        );
        let picture = render(&scene, square(design, 64), 256);
        let area = 0.125 * blades as f32 * (TAU / blades as f32).sin();
        let level = PI * 0.02 * 0.02 / area;
        // A sixteenth of the picture's height, and an eighth or a quarter of its width.
        let block = |row: usize, half: usize| {
            let rows = picture.pixels.chunks(64).skip(4 * row).take(4);
            rows.flat_map(|it| &it[32 - half..32 + half])
                .map(|it| it[0])
                .sum::<f32>()
                / (8 * half) as f32
        };
        assert_near(
            Vec3::splat(0.5 * (block(7, 4) + block(8, 4))),
            level,
            0.3,
            blades,
        );
        // A lens that is shifted up sees the light lower down.
        let [above, below] = [2, 13].map(|row| block(row, 8) > 0.0);
        assert_eq!(
            [above, below],
            [blades == 6 || blade_rotation > 0.0, blade_rotation == 0.0]
        );
    }
}

under_both_designs! {
    a_wide_view_shows_each_direction_at_its_angle,
    a_fisheye_is_dark_outside_its_circle,
    a_shift_moves_the_picture_by_a_share_of_its_height,
    an_aperture_has_as_many_corners_as_blades,
}
