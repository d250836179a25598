//! What a ray is inside of, and how many surfaces it may pass.

use super::scenes::*;
use super::*;
use crate::scene::*;

fn a_camera_inside_a_solid_sees_it_absorb(design: Design) {
    let mut lamp = Scene::new().with_wall(0.0, 1.0, glowing(1.0));
    let projection = Projection::Perspective { fov: 1.0 };
    let camera = Camera::look_at(3.0 * Vec3::Z, Vec3::ZERO);
    lamp.set_camera(Camera {
        projection,
        ..camera
    })
    .unwrap();
    let around = |shape: Option<Mesh>| {
        lamp.clone()
            .with(shape, at([0.0; 3], [10.0; 3]), tinted(0.5))
    };
    let water = || {
        lamp.clone()
            .with_quad([-9., 2., 9.], [18., 0., 0.], [0., 0., -18.], tinted(0.5))
    };
    let cases = [
        (around(Some(Mesh::cube())), 0.125),
        (around(SPHERE), 0.125),
        (around(Some(globe(6))), 0.125),
        // The innermost counts, until the ray leaves it.
        (
            around(SPHERE).with_box([0.0, 0.0, 3.0], [2.0; 3], tinted(0.8)),
            0.2,
        ),
        // Water is often only its surface.
        (water(), 0.125),
        // A solid above and one below are not one around.
        (
            (lamp
                .clone()
                .with_box([0.0, 2.0, 3.0], [1.0; 3], tinted(0.5)))
            .with_box([0.0, -2.0, 3.0], [1.0; 3], tinted(0.5)),
            1.0,
        ),
    ];
    for (case, (scene, wanted)) in cases.into_iter().enumerate() {
        assert_near(
            mean(&render(&scene, deep(design, 4), 4)),
            wanted,
            2e-3,
            case,
        );
    }
}

fn nested(count: u32) -> Scene {
    (0..count).fold(furnace(0.3), |scene, i| {
        let (radius, ior) = (1.0 - 0.02 * i as f32, 1.5 + 0.02 * i as f32);
        scene.with(SPHERE, at([0.0; 3], [radius; 3]), glass(0.0, ior))
    })
}

fn nested_solids_vanish_in_the_furnace(design: Design) {
    for count in [2, 5, 9, 15] {
        let got = mean(&render(&nested(count), deep(design, 8), 256));
        assert_near(got, 1.0, 0.02, count);
    }
}

fn solids_nested_past_the_limit_add_no_light(design: Design) {
    let got = mean(&render(&nested(24), deep(design, 8), 64));
    assert!(got.max_element() < 1.0, "{got}");
}

fn light_passes_hundreds_of_clear_sheets(design: Design) {
    let sheet = Material {
        solid: false,
        ..glass(0.0, 1.0)
    };
    let scene = (0..300).fold(furnace(0.3), |scene, i| {
        scene.with_wall(-0.01 * i as f32, 1.0, sheet.clone())
    });
    assert_near(
        mean(&render(&scene, square(design, 4), 4)),
        1.0,
        1e-3,
        "sheets",
    );
}

under_both_designs! {
    a_camera_inside_a_solid_sees_it_absorb,
    nested_solids_vanish_in_the_furnace,
    solids_nested_past_the_limit_add_no_light,
    light_passes_hundreds_of_clear_sheets,
}
