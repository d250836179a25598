//! A ray leaves a surface far enough to miss it, and not so far that it skips another.

use super::scenes::*;
use super::*;
use crate::scene::*;
use std::f32::consts::{PI, SQRT_2};

/// Its normals are smoothed over its corners. Those of a slab then lie almost in the plane of the top.
fn smoothed_cube() -> Mesh {
    let cube = Mesh::cube();
    Mesh {
        normals: cube.positions.iter().map(|it| it.normalize()).collect(),
        ..cube
    }
}

fn a_ray_that_a_normal_sends_into_its_own_triangle_does_not_pass(design: Design) {
    for material in [matte(0.9), metal(0.4)] {
        let scene = (Scene::new().under(white()))
            .with(Some(smoothed_cube()), at([0.0; 3], [4.0; 3]), material)
            .seen_from(Vec3::new(0.5, 0.4, 0.8));
        assert_eq!(mean(&render(&scene, square(design, 16), 16)), Vec3::ZERO);
    }
}

fn no_light_leaks_in_along_a_smooth_shaded_slab(design: Design) {
    for transform in [
        at([0.0, -0.025, 0.0], [4.0, 0.05, 4.0]),
        at([0.0, -2.0, 0.0], [4.0; 3]),
    ] {
        let scene = (Scene::new().under(white()))
            .with(Some(smoothed_cube()), transform, matte(0.9))
            .with_box([0.0; 3], [2.0, 1.0, 2.0], matte(0.9))
            .seen_from(Vec3::new(0.0, 0.4, 0.8));
        assert_eq!(mean(&render(&scene, square(design, 16), 64)), Vec3::ZERO);
    }
}

fn a_small_box_on_a_wide_ground_casts_its_whole_shadow(design: Design) {
    let direction = Vec3::new(1.0, 0.0, -1.0);
    for width in [1.0, 1e2, 1e4, 1e5] {
        let scene = (facing(0.04).with_wall(0.0, width, matte(1.0)))
            .with_box([0.0, 0.0, 0.005], [0.01; 3], matte(0.0))
            .with_light(LightKind::Directional { direction }, PI * SQRT_2);
        // The box hides a sixteenth of the view, and its shadow another.
        let got = mean(&render(&scene, square(design, 16), 16));
        assert_near(got, 14.0 / 16.0, 0.003, width);
    }
}

under_both_designs! {
    a_ray_that_a_normal_sends_into_its_own_triangle_does_not_pass,
    no_light_leaks_in_along_a_smooth_shaded_slab,
    a_small_box_on_a_wide_ground_casts_its_whole_shadow,
}
