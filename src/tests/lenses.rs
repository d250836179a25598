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
        let picked =
            DeviceCamera::of(&scene.camera(), picture.size).point(wanted.into(), 1.0, projection);
        assert!(picked.abs_diff_eq(direction, 1e-5), "{picked}");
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
        let picture = render(&scene, square(design, 16), 4096);
        let area = 0.125 * blades as f32 * (TAU / blades as f32).sin();
        let level = PI * 0.02 * 0.02 / area;
        let middle =
            [7 * 16 + 7, 7 * 16 + 8, 8 * 16 + 7, 8 * 16 + 8].map(|it| picture.pixels[it][0]);
        assert_near(
            Vec3::splat(middle.iter().sum::<f32>() / 4.0),
            level,
            0.3,
            blades,
        );
        // A lens that is shifted up sees the light lower down.
        let [above, below] = [2, 13].map(|row| {
            picture.pixels[row * 16 + 6..][..4]
                .iter()
                .any(|it| it[0] > 0.0)
        });
        assert_eq!(
            [above, below],
            [blades == 6 || blade_rotation > 0.0, blade_rotation == 0.0]
        );
    }
}

under_both_designs! {
    a_wide_view_shows_each_direction_at_its_angle,
    a_fisheye_is_dark_outside_its_circle,
    an_aperture_has_as_many_corners_as_blades,
}
