//! Curves, and hair.

use super::scenes::*;
use super::*;
use crate::scene::*;
use glam::Affine3A;
use std::f32::consts::PI;

fn a_curve_covers_the_area_of_its_outline(design: Design) {
    let (radius, bent) = (0.1, [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.3], [0.5, 0.5, -0.2]]);
    // Two bars and two half discs; at the bend, a quarter of a disc outside and a square less inside.
    let area = 4.0 * radius + (1.25 * PI - 1.0) * radius * radius;
    let mut flat = strand(&bent, radius).unwrap();
    flat.curves.flat = true;
    let mut cone = strand(&[[-0.5, 0.0, 0.0], [0.5, 0.0, 0.0]], radius).unwrap();
    cone.curves.radii[1] = 0.0;
    let cases = [
        (strand(&bent, radius), Affine3A::IDENTITY, area),
        (Some(flat), Affine3A::IDENTITY, area),
        (
            strand(&bent, radius),
            at([0.0; 3], [-1.2, 0.5, 1.0]),
            0.6 * area,
        ),
        (
            Some(cone),
            at([0.0; 3], [1.5; 3]),
            2.25 * radius * (1.0 + 0.5 * PI * radius),
        ),
    ];
    for (case, (mesh, transform, area)) in cases.into_iter().enumerate() {
        for place in places().take(4) {
            let scene = facing(2.0)
                .with(mesh.clone(), transform, glowing(4.0))
                .transformed(place);
            assert_near(
                mean(&render(&scene, square(design, 32), 32)),
                area,
                0.01,
                (case, place),
            );
        }
    }
}

fn a_round_curve_is_shaded_as_a_cylinder_and_a_flat_one_as_a_wall(design: Design) {
    for (flat, wanted) in [(false, 0.25 * PI), (true, 1.0)] {
        let mut mesh = strand(&[[-9.0, 0.0, 0.0], [0.0; 3], [9.0, 0.0, 0.0]], 0.5).unwrap();
        mesh.curves.flat = flat;
        let scene = facing(1.0)
            .with(Some(mesh), Affine3A::IDENTITY, matte(1.0))
            .with_light(
                LightKind::Directional {
                    direction: Vec3::NEG_Z,
                },
                PI,
            );
        assert_near(
            mean(&render(&scene, square(design, 16), 16)),
            wanted,
            0.005,
            flat,
        );
    }
}

fn tuft() -> Option<Mesh> {
    let (mut dice, mut mesh) = (Dice(4), Mesh::default());
    for _ in 0..60 {
        let [root, way, bend] = [0.3, 0.3, 0.05].map(|it| it * dice.direction());
        mesh.add_strand((0..5).map(|it| (root + it as f32 * (way + it as f32 * bend), 0.03)));
    }
    Some(mesh)
}

fn white_hair_vanishes_in_the_furnace(design: Design) {
    let map = Environment {
        map: Some(image([4, 2], |_| Vec3::ONE)),
        ..white()
    };
    for (roughness, azimuthal_roughness) in [(0.1, 0.1), (0.3, 0.3), (1.0, 0.9)] {
        let hair = Material {
            roughness: roughness.into(),
            azimuthal_roughness,
            ..Material::hair(Vec3::ONE)
        };
        let scene = facing(0.8)
            .under(map.clone())
            .with(tuft(), Affine3A::IDENTITY, hair);
        assert_near(
            mean(&render(&scene, deep(design, 8), 256)),
            1.0,
            0.02,
            roughness,
        );
    }
}

/// A glowing curve is not sampled as a light, so only the fibres' own lobes find it.
fn hair_is_as_bright_under_a_light_that_paths_are_sent_towards(design: Design) {
    let hair = Material {
        melanin: 0.3.into(),
        ..Material::hair(Vec3::ONE)
    };
    let dark = facing(0.8).with(tuft(), Affine3A::IDENTITY, hair);
    for place in [[4.0, 1.0, 2.0], [-3.0, 0.0, -3.0]] {
        let (ball, place) = (strand(&[[0.0; 3], [1e-3; 3]], 1.0), at(place, [2.2; 3]));
        let [sampled, found] = [SPHERE, ball].map(|shape| {
            let scene = dark.clone().with(shape, place, glowing(5.0));
            mean(&render(&scene, deep(design, 16), 4096))
        });
        assert!(found.min_element() > 0.01);
        assert_color(sampled, found, 0.02, place);
    }
}

fn more_melanin_makes_hair_darker_and_leaves_it_warm(design: Design) {
    let [blond, brown] = [0.3, 2.0].map(|melanin: f32| {
        let hair = Material {
            melanin: melanin.into(),
            ..Material::hair(Vec3::ONE)
        };
        mean(&render(
            &furnace(0.5).with(tuft(), Affine3A::IDENTITY, hair),
            deep(design, 8),
            64,
        ))
    });
    assert!(
        brown.cmplt(0.8 * blond).all() && blond.x > blond.y && blond.y > blond.z,
        "{blond} {brown}"
    );
}

under_both_designs! {
    a_curve_covers_the_area_of_its_outline,
    a_round_curve_is_shaded_as_a_cylinder_and_a_flat_one_as_a_wall,
    white_hair_vanishes_in_the_furnace,
    hair_is_as_bright_under_a_light_that_paths_are_sent_towards,
    more_melanin_makes_hair_darker_and_leaves_it_warm,
}
