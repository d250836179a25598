//! Triplanar mapping, decals and rounded edges.

use super::scenes::*;
use super::*;
use crate::scene::*;
use glam::Affine3A;
use std::f32::consts::FRAC_PI_4;

/// Red and green over blue and white.
fn quarters() -> Texture {
    let colors = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE];
    Texture {
        nearest: true,
        ..Texture::new(image([2, 2], |i| colors[i as usize]), false)
    }
}

fn unlit(color: Vec3, texture: Option<Texture>) -> InlineMaterial {
    let mut material = Material {
        unlit: true,
        ..Material::diffuse(color)
    };
    material.base_color.texture = texture;
    material
}

fn triplanar_textures_keep_their_size_and_stand_upright_on_each_side(design: Design) {
    let material = || Material {
        triplanar: 0.5,
        ..unlit(Vec3::ONE, Some(quarters()))
    };
    for eye in [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X] {
        let scene = facing(0.5)
            .with_box([0.0; 3], [1.0, 3.0, 2.0], material())
            .seen_from(5.0 * eye);
        // A tile begins at the middle of each side.
        let wanted = [Vec3::ONE, Vec3::Z, Vec3::Y, Vec3::X].map(<[f32; 3]>::from);
        assert_eq!(
            render(&scene, square(design, 2), 4).pixels,
            wanted,
            "from {eye}"
        );
    }
}

fn a_triplanar_glow_lights_as_much_as_it_shows(design: Design) {
    let mut lamp = Material {
        triplanar: 0.1,
        ..glowing(1.0)
    };
    lamp.emission.texture = Some(quarters());
    let scene = facing(0.1).with_wall(0.0, 1.0, matte(1.0)).with_quad(
        [-400.0, -400.0, 6.0],
        [0.0, 800.0, 0.0],
        [800.0, 0.0, 0.0],
        lamp,
    );
    assert_near(
        mean(&render(&scene, square(design, 32), 32)),
        0.5,
        0.02,
        "half of each channel",
    );
}

fn a_decal_fills_its_rectangle_on_the_near_side_alone(design: Design) {
    let decal = |opacity: f32, side: f32, over: Option<InlineMaterial>, look| Material {
        decal_center: 0.5 * Vec3::Z,
        decal_right: side * Vec3::X,
        decal_up: side * Vec3::Y,
        opacity: opacity.into(),
        alpha: Alpha::Blend,
        second: over.map(Box::new),
        ..look
    };
    let cube = |decal| {
        let material = Material {
            second: Some(Box::new(decal)),
            ..unlit(Vec3::splat(0.25), None)
        };
        facing(2.0).with(
            Some(Mesh::cube()),
            Affine3A::from_scale(Vec3::splat(2.0)),
            material,
        )
    };
    let scene = cube(decal(1.0, 0.5, None, unlit(Vec3::ONE, Some(quarters()))));
    let pixels = render(&scene, square(design, 4), 4).pixels;
    assert_eq!(
        [5, 6, 9, 10, 0, 7].map(|it| Vec3::from(pixels[it])),
        [
            Vec3::X,
            Vec3::Y,
            Vec3::Z,
            Vec3::ONE,
            Vec3::splat(0.25),
            Vec3::splat(0.25)
        ]
    );
    assert_near(
        mean(&render(
            &scene.seen_from(-5.0 * Vec3::Z),
            square(design, 4),
            4,
        )),
        0.25,
        1e-6,
        "the back",
    );
    let black = decal(0.5, 1.0, None, unlit(Vec3::ZERO, None));
    let both = cube(decal(0.6, 1.0, Some(black), unlit(Vec3::ONE, None)));
    assert_near(
        mean(&render(&both, square(design, 32), 32)),
        0.5 * (0.6 + 0.4 * 0.25),
        0.02,
        "the later lies on top",
    );
}

/// The normals along the middle row of a picture, as angles about Y.
fn leans(design: Design, scene: &Scene) -> Vec<f32> {
    let settings = Settings {
        size: [40, 1],
        aovs: true,
        ..square(design, 1)
    };
    let aovs = render(scene, settings, 16).aovs.unwrap();
    aovs.iter()
        .map(|it| it.normal[0].atan2(it.normal[2]))
        .collect()
}

fn a_rounded_edge_turns_its_normal_half_way_over_its_radius(design: Design) {
    let round = || Material {
        bevel: 0.2,
        ..matte(0.5)
    };
    let convex = facing(0.025).with_box([0.0; 3], [1.0; 3], round());
    // The inside of a box, whose edges lean the other way.
    let concave = facing(0.025).with_box([0.0, 0.0, 4.0], [1.0, 4.0, 4.0], round());
    for (scene, sign) in [(convex, 1.0), (concave, -1.0)] {
        for (pixel, got) in leans(design, &scene).into_iter().enumerate() {
            let x = (pixel as f32 + 0.5) / 40.0 - 0.5;
            let wanted = sign * x.signum() * ((x.abs() - 0.3) / 0.2).max(0.0).atan();
            assert!(
                (got - wanted).abs() < 0.02 * FRAC_PI_4,
                "{got} at {x}, and not {wanted}"
            );
        }
    }
    let beside = facing(0.025).with_wall(0.0, 9.0, round()).with_box(
        [0.55, 0.0, 0.0],
        [0.1, 1.0, 1.0],
        matte(0.5),
    );
    assert!(
        leans(design, &beside).iter().all(|it| it.abs() < 1e-6),
        "another object is no edge"
    );
}

under_both_designs! {
    triplanar_textures_keep_their_size_and_stand_upright_on_each_side,
    a_triplanar_glow_lights_as_much_as_it_shows,
    a_decal_fills_its_rectangle_on_the_near_side_alone,
    a_rounded_edge_turns_its_normal_half_way_over_its_radius,
}
