//! Light that goes under a surface.

use super::scenes::*;
use super::*;
use crate::scene::*;

fn deep_matte(color: Vec3, radius: Vec3) -> InlineMaterial {
    Material {
        specular: 0.0.into(),
        ..Material::subsurface(color, radius)
    }
}

fn white_skin_vanishes_in_the_furnace(design: Design) {
    let skin = |scale: f32| Material::subsurface(Vec3::ONE, scale * Vec3::new(1.0, 0.5, 0.3));
    let ball =
        |scene: Scene, x, scale| scene.with(SPHERE, at([x, 0.0, 0.0], [1.0; 3]), skin(scale));
    let cases = [
        ("clear", ball(furnace(1.0), 0.0, 2.0)),
        ("dense", ball(furnace(1.0), 0.0, 1e-3)),
        ("overlapping", ball(ball(furnace(1.0), -0.5, 0.5), 0.5, 0.5)),
        (
            "smooth mesh",
            furnace(1.0).with(Some(globe(12)), at([0.0; 3], [1.0; 3]), skin(0.1)),
        ),
        ("open", furnace(1.0).with_wall(0.0, 100.0, skin(0.1))),
    ];
    for (name, scene) in cases {
        assert_near(
            mean(&render(&scene, deep(design, 8), 256)),
            1.0,
            0.025,
            name,
        );
    }
}

fn a_deep_slab_has_the_colour_that_was_asked_for(design: Design) {
    let color = Vec3::new(0.9, 0.5, 0.15);
    let scene = furnace(1.0).with_box(
        [0.0, 0.0, -5.0],
        [100.0, 100.0, 10.0],
        deep_matte(color, Vec3::new(0.03, 0.02, 0.01)),
    );
    assert_color(
        mean(&render(&scene, square(design, 32), 64)),
        color,
        0.025,
        "slab",
    );
}

fn the_channel_with_the_largest_radius_gets_through_a_thin_slab(design: Design) {
    let material = deep_matte(Vec3::splat(0.7), Vec3::new(0.1, 0.02, 0.002));
    let scene = facing(1.0)
        .with_box([0.0; 3], [9.0, 9.0, 0.2], material)
        .with_light(LightKind::Directional { direction: Vec3::Z }, 3.0);
    let got = mean(&render(&scene, square(design, 8), 256));
    assert!(
        got.x > 0.25 && got.y < 0.3 * got.x && got.y > 0.01 && got.z < 1e-3,
        "{got}"
    );
}

fn no_light_comes_through_the_floor_that_it_stands_on(design: Design) {
    let scene = facing(0.5)
        .with_wall(0.0, 99.0, matte(0.5))
        .with_box(
            [0.0, 0.0, 0.1],
            [1.0, 1.0, 0.2],
            deep_matte(Vec3::ONE, Vec3::ONE),
        )
        .with_light(LightKind::Directional { direction: Vec3::Z }, 3.0);
    assert_eq!(mean(&render(&scene, square(design, 8), 64)), Vec3::ZERO);
}

under_both_designs! {
    white_skin_vanishes_in_the_furnace,
    a_deep_slab_has_the_colour_that_was_asked_for,
    the_channel_with_the_largest_radius_gets_through_a_thin_slab,
    no_light_comes_through_the_floor_that_it_stands_on,
}
