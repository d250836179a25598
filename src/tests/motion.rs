//! What moves while the shutter is open.

use super::scenes::*;
use super::*;
use crate::scene::*;
use glam::Affine3A;
use std::f32::consts::{FRAC_PI_2, PI};

fn a_moving_edge_leaves_a_straight_ramp(design: Design) {
    let sheet = Mesh::quad(Vec3::new(-9.5, -4.0, 0.0), 9.0 * Vec3::X, 8.0 * Vec3::Y);
    let mut stretching = sheet.clone();
    stretching.end_positions = sheet
        .positions
        .iter()
        .map(|it| it.with_x(if it.x > -1.0 { 0.5 } else { it.x }))
        .collect();
    let with = |mesh| facing(1.0).with(Some(mesh), Affine3A::IDENTITY, glowing(1.0));
    let slid = with(sheet).moving(&[Affine3A::from_translation(Vec3::X)]);
    for (name, scene) in [("object", slid), ("vertices", with(stretching))] {
        for place in places().take(4) {
            let picture = render(&scene.clone().transformed(place), square(design, 8), 256);
            for (index, pixel) in picture.pixels.iter().enumerate() {
                let wanted = 1.0 - ((index % 8) as f32 + 0.5) / 8.0;
                assert!(
                    (pixel[0] - wanted).abs() < 0.02,
                    "{name} at {place}: {pixel:?}, and not {wanted}"
                );
            }
        }
    }
}

fn what_turns_keeps_its_length(design: Design) {
    let quarters = [1.0, 2.0, 3.0, 4.0].map(|it| Affine3A::from_rotation_z(FRAC_PI_2 * it));
    let blade = Mesh::quad(Vec3::new(0.5, -0.2, 0.0), 0.4 * Vec3::X, 0.4 * Vec3::Y);
    let scene = facing(2.0)
        .with(Some(blade), Affine3A::IDENTITY, glowing(1.0))
        .moving(&quarters);
    let picture = render(&scene, square(design, 16), 512);
    assert_near(mean(&picture), 0.16 / 4.0, 0.02, "area");
    for (index, pixel) in picture.pixels.iter().enumerate() {
        let radius = (glam::vec2((index % 16) as f32, (index / 16) as f32) - 7.5).length() / 8.0;
        assert!((radius - 0.7).abs() < 0.32 || pixel[0] == 0.0);
        assert!(
            (radius - 0.7).abs() > 0.05 || (pixel[0] - (0.2 / radius).asin() / PI).abs() < 0.03,
            "{pixel:?}"
        );
    }
}

fn what_moves_casts_no_shadow_on_itself(design: Design) {
    let tumble = Affine3A::from_translation(0.3 * Vec3::X) * Affine3A::from_rotation_y(1.0);
    for (mesh, place) in [SPHERE, faceted(globe(6))]
        .into_iter()
        .cycle()
        .zip(places())
    {
        let scene = furnace(0.5)
            .with(mesh, at([0.0; 3], [1.0, 1.5, 1.0]), matte(1.0))
            .moving(&[tumble]);
        let settings = Settings {
            max_bounces: 1,
            ..square(design, 8)
        };
        assert_near(
            mean(&render(&scene.transformed(place), settings, 64)),
            1.0,
            2e-3,
            place,
        );
    }
}

/// A ball of light passes over a spot of a wall, which gets the mean of its light along the way.
fn a_moving_light_is_sampled_where_it_is(design: Design) {
    let scene = facing(1e-3)
        .with_wall(0.0, 1.0, matte(1.0))
        .with(SPHERE, at([1.0, 0.0, 1.0], [0.01; 3]), glowing(1e4))
        .moving(&[Affine3A::from_translation(Vec3::X)]);
    let wanted = 2.0 / 5f32.sqrt() - 1.0 / 2f32.sqrt();
    for pixel in render(&scene, square(design, 4), 64).pixels {
        assert_near(pixel.into(), wanted, 0.03, "lit");
    }
}

fn smoke_moves_with_its_box(design: Design) {
    let ink = with_grid(fog([1.0; 3], 0.0), ramp());
    let scene = furnace(0.1)
        .with_box([0.0; 3], [3.0, 3.0, 1.0], ink)
        .moving(&[Affine3A::from_translation(2.0 * Vec3::Z)]);
    assert_near(
        mean(&render(&scene, square(design, 8), 512)),
        (-1f32).exp(),
        0.03,
        "ink",
    );
}

under_both_designs! {
    a_moving_edge_leaves_a_straight_ramp,
    what_turns_keeps_its_length,
    what_moves_casts_no_shadow_on_itself,
    a_moving_light_is_sampled_where_it_is,
    smoke_moves_with_its_box,
}
