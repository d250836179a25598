//! Pictures whose right values are known in closed form.

use super::scenes::*;
use super::*;
use crate::scene::*;
use glam::Affine3A;
use std::f32::consts::PI;

/// The brightness of a ball in the furnace, as its share of white.
pub fn in_furnace(design: Design, material: InlineMaterial) -> Vec3 {
    let picture = render(
        &furnace(2.0).with(SPHERE, Affine3A::IDENTITY, material),
        deep(design, 16),
        64,
    );
    1.0 + (mean(&picture) - 1.0) * 4.0 / PI
}

fn white_metal_and_glass_vanish_in_the_furnace(design: Design) {
    for roughness in [0.0, 0.1, 0.25, 0.5, 0.75, 1.0] {
        for material in [
            metal(roughness),
            glass(roughness, 1.5),
            glass(roughness, 1.33),
        ] {
            let what = (roughness, material.solid, material.ior);
            assert_near(in_furnace(design, material), 1.0, 0.02, what);
        }
    }
}

fn no_material_gains_energy_or_loses_much(design: Design) {
    for roughness in [0.0, 0.3, 0.6, 1.0] {
        for (name, material) in of_every_lobe(roughness) {
            // A plane shows each angle apart, but a solid needs an inside.
            let at_slope = |z| {
                let plane = furnace(0.1).with_quad(
                    [-0.5, -0.5, -0.5 * z],
                    [1., 0., z],
                    [0., 1., 0.],
                    material.clone(),
                );
                mean(&render(&plane, deep(design, 2), 2048))
            };
            let whites = match material.solid {
                true => vec![in_furnace(design, material.clone())],
                false => [0.0, 1.0, 6.0].map(at_slope).to_vec(),
            };
            for white in whites {
                assert!(
                    white.max_element() < 1.015 && white.min_element() > 0.75,
                    "{name} at {roughness}: {white}"
                );
            }
        }
    }
}

fn a_steep_normal_map_makes_no_black_rim(design: Design) {
    let texture = Texture::new(image([1, 1], |_| Vec3::new(0.85, 0.5, 0.85)), false);
    let material = Material {
        normal: Textured {
            factor: 1.0,
            texture: Some(texture),
        },
        ..metal(0.0)
    };
    let picture = render(
        &furnace(2.0).with(SPHERE, Affine3A::IDENTITY, material),
        deep(design, 32),
        4,
    );
    let darkest = picture
        .pixels
        .iter()
        .map(|pixel| pixel[1])
        .fold(1.0, f32::min);
    assert!(darkest > 0.95, "{darkest}");
}

fn a_coarse_smooth_mesh_has_the_shadow_edge_of_a_ball(design: Design) {
    let [mesh, ball] = [Some(globe(8)), SPHERE].map(|shape| {
        let sun = LightKind::Directional {
            direction: Vec3::new(-1.0, -0.2, -0.1),
        };
        let scene = facing(1.0)
            .with(shape, Affine3A::IDENTITY, matte(1.0))
            .with_light(sun, PI);
        render(&scene, square(design, 32), 4)
    });
    for (mesh, ball) in mesh.pixels.iter().zip(&ball.pixels) {
        assert!((mesh[0] - ball[0]).abs() < 0.04, "{mesh:?} beside {ball:?}");
    }
}

fn bounces_in_a_glowing_room_sum_as_a_geometric_series(design: Design) {
    let walls = Material {
        base_color: Vec3::splat(0.5).into(),
        double_sided: true,
        ..glowing(1.0)
    };
    for shape in [Some(Mesh::cube()), SPHERE] {
        let scene = Scene::default().with(shape, at([0.0; 3], [4.0, 3.0, 5.0]), walls.clone());
        for max_bounces in [0, 1, 2, 30] {
            let settings = Settings {
                max_bounces,
                ..square(design, 8)
            };
            let sum = 2.0 - 0.5f32.powi(max_bounces as i32);
            assert_near(
                mean(&render(&scene, settings, 256)),
                sum,
                0.005,
                max_bounces,
            );
        }
    }
}

fn each_kind_of_light_gives_its_irradiance(design: Design) {
    // The lights are 2 from the point that is seen, and 60 degrees from its normal.
    let (position, slant) = (Vec3::new(3f32.sqrt(), 0.0, 1.0), 0.5);
    let wall = || facing(1e-3).with_quad([-9., -9., 0.], [18., 0., 0.], [0., 18., 0.], matte(1.0));
    let spot = |direction| LightKind::Spot {
        position,
        direction,
        inner: 20.0,
        outer: 50.0,
    };
    // A square of side 2, at a height of 6 and so behind the camera.
    let side = 1.0 / 37f32.sqrt();
    let cases = [
        (
            wall().with_light(LightKind::Point { position }, 8.0),
            8.0 * slant / 4.0,
        ),
        (wall().with_light(spot(-position), 8.0), 8.0 * slant / 4.0),
        (wall().with_light(spot(-Vec3::Z), 8.0), 0.0),
        (
            wall().with_light(
                LightKind::Directional {
                    direction: -position,
                },
                3.0,
            ),
            3.0 * slant,
        ),
        (
            wall().with(SPHERE, at(position.into(), [0.5; 3]), glowing(2.0)),
            2.0 * PI * slant / 16.0,
        ),
        (
            wall().with_quad([-1., -1., 6.], [0., 2., 0.], [2., 0., 0.], glowing(1.0)),
            4.0 * side * side.atan(),
        ),
    ];
    for (case, (scene, irradiance)) in cases.into_iter().enumerate() {
        assert_near(
            mean(&render(&scene, square(design, 4), 256)),
            irradiance / PI,
            0.003,
            case,
        );
    }
}

fn liquid_in_glass_reflects_by_the_ratio_of_the_indices(design: Design) {
    let reflected = |eta: f32| ((eta - 1.0) / (eta + 1.0)).powi(2);
    for inner in [1.5, 1.2, 2.4] {
        let scene = facing(0.1)
            .with(Some(Mesh::cube()), at([0.0; 3], [2.0; 3]), glass(0.0, 1.5))
            .with(Some(Mesh::cube()), Affine3A::IDENTITY, glass(0.0, inner))
            .with_quad([-1., -1., -3.], [2., 0., 0.], [0., 2., 0.], glowing(1.0));
        // Stokes's pile of plates: r / (1 - r) adds up over the faces.
        let odds: f32 = [1.5, inner / 1.5]
            .map(reflected)
            .iter()
            .map(|r| 2.0 * r / (1.0 - r))
            .sum();
        assert_near(
            mean(&render(&scene, deep(design, 8), 256)),
            1.0 / (1.0 + odds),
            0.004,
            inner,
        );
    }
}

fn a_solid_absorbs_by_its_thickness(design: Design) {
    let scene = furnace(0.1).with_box([0.0; 3], [2.0; 3], tinted(0.5));
    assert_near(
        mean(&render(&scene, deep(design, 4), 4)),
        0.25,
        1e-3,
        "two units",
    );
}

fn shadows_pass_through_cutouts_and_clear_sheets(design: Design) {
    let with_alpha = |alpha, opacity: f32| Material {
        alpha,
        opacity: opacity.into(),
        ..matte(0.0)
    };
    let sheet = Material {
        solid: false,
        specular: 0.0.into(),
        base_color: Vec3::splat(0.6).into(),
        ..glass(0.0, 1.5)
    };
    let cases = [
        (with_alpha(Alpha::Blend, 0.3), 0.7),
        (with_alpha(Alpha::Mask { cutoff: 0.5 }, 0.3), 1.0),
        (with_alpha(Alpha::Mask { cutoff: 0.5 }, 0.6), 0.0),
        (sheet, 0.6),
    ];
    for (case, (material, passing)) in cases.into_iter().enumerate() {
        let scene = facing(0.1)
            .with_quad([-1., -1., 0.], [2., 0., 0.], [0., 2., 0.], matte(1.0))
            .with_quad([-1., -1., 6.], [2., 0., 0.], [0., 2., 0.], material)
            .with_light(
                LightKind::Directional {
                    direction: -Vec3::Z,
                },
                PI,
            );
        assert_near(
            mean(&render(&scene, square(design, 16), 64)),
            passing,
            0.02,
            case,
        );
    }
}

fn culling_hides_only_the_backs_of_single_sided_surfaces(design: Design) {
    for (cull, double_sided, seen) in [(false, false, 0.0), (true, false, 1.0), (true, true, 0.0)] {
        let material = Material {
            double_sided,
            ..matte(0.0)
        };
        let scene = furnace(1.0).with_quad([-1., -1., 0.], [0., 2., 0.], [2., 0., 0.], material);
        let picture = render(
            &scene,
            Settings {
                cull,
                ..square(design, 4)
            },
            1,
        );
        assert_eq!(mean(&picture), Vec3::splat(seen));
    }
}

under_both_designs! {
    white_metal_and_glass_vanish_in_the_furnace,
    no_material_gains_energy_or_loses_much,
    a_steep_normal_map_makes_no_black_rim,
    a_coarse_smooth_mesh_has_the_shadow_edge_of_a_ball,
    bounces_in_a_glowing_room_sum_as_a_geometric_series,
    each_kind_of_light_gives_its_irradiance,
    liquid_in_glass_reflects_by_the_ratio_of_the_indices,
    a_solid_absorbs_by_its_thickness,
    shadows_pass_through_cutouts_and_clear_sheets,
    culling_hides_only_the_backs_of_single_sided_surfaces,
}
