//! What Mitsuba's and pbrt's scenes need, against closed forms.

use super::light::in_furnace;
use super::scenes::*;
use super::*;
use crate::scene::*;
use glam::{Affine3A, Quat};
use std::f32::consts::{LN_2, PI};

/// A plane in the furnace, which rises by `slope` away from the middle of the view.
fn albedo(design: Design, material: &InlineMaterial, slope: f32) -> Vec3 {
    let plane = furnace(0.1).with_quad(
        [-0.5, -0.5, -0.5 * slope],
        [1., 0., slope],
        [0., 1., 0.],
        material.clone(),
    );
    mean(&render(&plane, deep(design, 2), 4096))
}

/// A wall that is seen from +Z, in light that gives a white one a radiance of 1 head on.
fn in_sunlight(design: Design, material: InlineMaterial, towards_sun: Vec3) -> Vec3 {
    let sun = LightKind::Directional {
        direction: -towards_sun,
    };
    mean(&render(
        &facing(0.1)
            .with_wall(0.0, 1.0, material)
            .with_light(sun, PI),
        Settings {
            max_bounces: 1,
            ..square(design, 4)
        },
        256,
    ))
}

fn smooth_ones_vanish_in_the_furnace_and_rough_ones_gain_nothing(design: Design) {
    for roughness in [0.0, 0.3, 0.7] {
        for (name, material) in of_every_classic_lobe(roughness) {
            let whites = match material.solid {
                true => vec![in_furnace(design, material.clone())],
                false => [0.0, 1.0, 6.0]
                    .map(|slope| albedo(design, &material, slope))
                    .to_vec(),
            };
            let least = if roughness == 0.0 { 0.99 } else { 0.4 };
            for white in whites {
                assert!(
                    white.max_element() < 1.01 && white.min_element() > least,
                    "{name} at {roughness}: {white}"
                );
            }
        }
    }
}

fn each_reflects_its_closed_form_head_on(design: Design) {
    let of = |bsdf| classic(bsdf, 0.0, false);
    let grey = |it: f32| Color::from(Vec3::splat(it));
    // Glass reflects 0.04 head on, and 0.596 of the diffuse light inside it.
    let coated = Material {
        base_color: grey(0.5),
        ..of(Bsdf::CoatedDiffuse)
    };
    let escaping = 0.96 * 0.5 * (1.0 - 0.596);
    let cases = [
        (
            Material {
                eta: grey(0.5),
                k: grey(2.0),
                ..of(Bsdf::Conductor)
            },
            4.25 / 6.25,
        ),
        (classic(Bsdf::Conductor, 1.0, false), 1.0 - LN_2),
        (
            Material {
                base_color: grey(0.0),
                solid: false,
                ..of(Bsdf::Dielectric)
            },
            0.08 / 1.04,
        ),
        (
            Material {
                base_color: grey(0.0),
                ior: 1.0,
                outer_ior: 3.0,
                specular_color: grey(0.5),
                ..of(Bsdf::Dielectric)
            },
            0.125,
        ),
        (coated.clone(), 0.04 + escaping / (1.0 - 0.5 * 0.596)),
        (
            Material {
                nonlinear: false,
                ..coated.clone()
            },
            0.04 + escaping / (1.0 - 0.596),
        ),
        (
            Material {
                internal_scattering: 0.0,
                ..coated.clone()
            },
            0.04 + escaping,
        ),
        (
            Material {
                layer_thickness: 20.0,
                ..coated
            },
            0.04,
        ),
        (
            Material {
                diffuse_roughness: 1.0.into(),
                ..matte(1.0)
            },
            1.0 - 0.5 / 1.33,
        ),
    ];
    for (case, (material, wanted)) in cases.into_iter().enumerate() {
        assert_near(albedo(design, &material, 0.0), wanted, 0.01, case);
    }
}

fn a_translucent_sheet_is_lit_from_behind(design: Design) {
    let sheet = Material {
        diffuse_transmission: 0.25.into(),
        diffuse_transmission_color: Vec3::splat(0.8).into(),
        ..matte(0.4)
    };
    assert_near(
        in_sunlight(design, sheet.clone(), Vec3::Z),
        0.3,
        1e-3,
        "from the front",
    );
    assert_near(
        in_sunlight(design, sheet, Vec3::NEG_Z),
        0.2,
        1e-3,
        "from behind",
    );
}

fn blends_and_sides_show_their_materials(design: Design) {
    let over = |first: InlineMaterial, share: f32, second| Material {
        blend: share.into(),
        second: Some(Box::new(second)),
        ..first
    };
    let sided = Material {
        second_on_back: true,
        ..over(matte(0.2), 0.5, matte(0.9))
    };
    let glowing_blend = over(glowing(2.0), 0.5, matte(1.0));
    for (material, [front, back]) in [
        (
            over(matte(0.2), 0.25, over(matte(1.0), 0.5, matte(0.6))),
            [0.35; 2],
        ),
        (sided, [0.2, 0.9]),
        (
            Material {
                one_sided: true,
                ..matte(0.5)
            },
            [0.5, 0.0],
        ),
        (glowing_blend, [2.5, 0.5]),
    ] {
        for (side, wanted) in [(1.0, front), (-1.0, back)] {
            let scene = furnace(0.1).with_quad(
                [-0.5 * side, -0.5, 0.],
                [side, 0., 0.],
                [0., 1., 0.],
                material.clone(),
            );
            assert_near(
                mean(&render(&scene, square(design, 4), 1024)),
                wanted,
                0.005,
                side,
            );
        }
    }
}

fn a_height_map_tilts_the_normal_by_its_slope(design: Design) {
    // It rises by 1 from the left of the wall to its right.
    let ramp = image([64, 1], |x| Vec3::splat((x as f32 + 0.5) / 64.0));
    let material = Material {
        height: Textured {
            factor: 1.0,
            texture: Some(Texture::new(ramp, false)),
        },
        ..matte(1.0)
    };
    assert_near(
        in_sunlight(design, material.clone(), Vec3::new(-1.0, 0.0, 1.0)),
        1.0,
        1e-3,
        "along the normal",
    );
    assert_near(
        in_sunlight(design, material, Vec3::Z),
        0.5f32.sqrt(),
        1e-3,
        "from above",
    );
}

fn each_spot_falls_off_in_its_own_way(design: Design) {
    let [inner, outer, angle] = [10f32, 50.0, 30.0];
    let cosine = |degrees: f32| degrees.to_radians().cos();
    let t = (cosine(angle) - cosine(outer)) / (cosine(inner) - cosine(outer));
    let smoothstep = t * t * (3.0 - 2.0 * t);
    for (falloff, wanted) in [
        (Falloff::Quadratic, t * t),
        (Falloff::Quartic, t.powi(4)),
        (Falloff::Smoothstep, smoothstep),
        (Falloff::Linear, 0.5),
    ] {
        let direction = Quat::from_rotation_y(angle.to_radians()) * Vec3::NEG_Z;
        let spot = Light::new(
            LightKind::Spot {
                position: Vec3::Z,
                direction,
                inner,
                outer,
            },
            Vec3::splat(PI),
        );
        let mut scene = facing(1e-3).with_wall(0.0, 1.0, matte(1.0));
        scene.add(Light { falloff, ..spot }).unwrap();
        assert_near(
            mean(&render(&scene, square(design, 2), 4)),
            wanted,
            2e-3,
            falloff,
        );
    }
}

fn a_camera_clips_and_mirrors(design: Design) {
    let seen = |change: &dyn Fn(&mut Camera)| {
        let mut scene = furnace(1.0)
            .with_quad([0., -1., 2.], [1., 0., 0.], [0., 2., 0.], glowing(3.0))
            .with_wall(0.0, 4.0, glowing(2.0));
        let mut camera = scene.camera();
        change(&mut camera);
        scene.set_camera(camera).unwrap();
        let pixels = render(&scene, square(design, 2), 4).pixels;
        [pixels[0][0], pixels[1][0]]
    };
    assert_eq!(seen(&|_| {}), [2.0, 3.0]);
    assert_eq!(seen(&|it| it.mirrored = true), [3.0, 2.0]);
    assert_eq!(seen(&|it| it.near_clip = 3.1), [2.0, 2.0]);
    assert_eq!(
        seen(&|it| (it.near_clip, it.far_clip) = (2.9, 4.9)),
        [1.0, 3.0]
    );
}

fn a_tilted_environment_is_the_upright_one_turned(design: Design) {
    let turn = Quat::from_scaled_axis(Vec3::new(0.9, -0.4, 1.3));
    let upright = Scene::default()
        .with(SPHERE, Affine3A::IDENTITY, metal(0.0))
        .under(patchy_sky())
        .seen_from(4.0 * Vec3::Z);
    let turned = upright.clone().transformed(Affine3A::from_quat(turn));
    let turned = turned.under(patchy_sky().with_orientation(turn * patchy_sky().orientation()));
    let [upright, turned] = [upright, turned].map(|it| render(&it, square(design, 16), 4));
    assert!(difference(&upright, &turned) < 1e-3);
}

/// The view is behind the shading normal, so it is inside, and at so flat an angle all of it is reflected: on through the surface.
fn an_interface_takes_its_side_from_its_shading_normal(design: Design) {
    let slope = Mesh {
        normals: vec![Vec3::new(1.0, 0.0, -0.1).normalize(); 4],
        ..Mesh::quad(
            Vec3::new(-0.6, -1.0, 0.8),
            Vec3::new(1.2, 0.0, -1.6),
            2.0 * Vec3::Y,
        )
    };
    let water = Material {
        outer_ior: 1.0,
        ..classic(Bsdf::Dielectric, 0.0, false)
    };
    let scene = facing(0.1)
        .with(Some(slope), glam::Affine3A::IDENTITY, water)
        .with_wall(-2.0, 10.0, glowing(1.0));
    assert_near(
        mean(&render(&scene, square(design, 4), 16)),
        1.0,
        1e-4,
        "the wall behind",
    );
}

under_both_designs! {
    an_interface_takes_its_side_from_its_shading_normal,
    smooth_ones_vanish_in_the_furnace_and_rough_ones_gain_nothing,
    each_reflects_its_closed_form_head_on,
    a_translucent_sheet_is_lit_from_behind,
    blends_and_sides_show_their_materials,
    a_height_map_tilts_the_normal_by_its_slope,
    each_spot_falls_off_in_its_own_way,
    a_camera_clips_and_mirrors,
    a_tilted_environment_is_the_upright_one_turned,
}
