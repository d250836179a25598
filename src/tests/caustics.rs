//! Photons bring the light that closed forms give, and that paths find where they can.

use super::scenes::*;
use super::*;
use crate::scene::*;
use std::f32::consts::PI;

fn with_photons(design: Design, max_bounces: u32) -> Settings {
    Settings {
        caustics: true,
        max_bounces,
        ..square(design, 32)
    }
}

/// A small part of a wall whose radiance is its irradiance over 2 pi, from a camera just in front.
fn wall(material: InlineMaterial) -> Scene {
    facing(0.2)
        .seen_from(0.1 * Vec3::Z)
        .with_wall(0.0, 1.0, material)
}

fn irradiance(scene: &Scene, settings: Settings) -> Vec3 {
    2.0 * PI * mean(&render(scene, settings, 8))
}

fn point_at(z: f32) -> LightKind {
    LightKind::Point {
        position: z * Vec3::Z,
    }
}

fn a_mirror_shows_a_wall_the_image_of_a_point_light(design: Design) {
    let mirror = Material {
        double_sided: true,
        ..metal(0.0)
    };
    let scene = wall(matte(0.5))
        .with_wall(2.0, 0.3, mirror)
        .with_light(point_at(1.0), 1.0);
    let [both, direct] = [2, 1].map(|bounces| irradiance(&scene, with_photons(design, bounces)));
    assert_near(both - direct, 1.0 / 9.0, 0.04, "the image");
}

fn a_lamp_shines_out_of_solid_glass(design: Design) {
    let bulb = wall(matte(0.5)).with(SPHERE, at([0., 0., 1.], [0.05; 3]), glass(0.0, 1.5));
    let scene = bulb.with_light(point_at(1.0), 1.0);
    // The mean of the cubed cosine over the view is 0.99.
    assert_near(
        irradiance(
            &scene,
            Settings {
                size: [128; 2],
                ..with_photons(design, 2)
            },
        ),
        0.96 * 0.99,
        0.06,
        "the bulb",
    );
}

fn the_sun_shines_through_a_slab_with_the_bounces_that_it_is_allowed(design: Design) {
    let sun = LightKind::Directional {
        direction: Vec3::NEG_Z,
    };
    let lit = |material| {
        wall(material)
            .with_box([0., 0., 0.5], [0.4, 0.4, 0.1], glass(0.0, 1.5))
            .with_light(sun, 1.0)
    };
    assert_eq!(
        irradiance(&lit(matte(0.5)), with_photons(design, 2)),
        Vec3::ZERO
    );
    assert_near(
        irradiance(&lit(matte(0.5)), with_photons(design, 3)),
        0.96 * 0.96,
        0.02,
        "the slab",
    );
    let mut veil = matte(0.5);
    (veil.alpha, veil.opacity.factor) = (Alpha::Blend, 0.5);
    assert_near(
        irradiance(&lit(veil), with_photons(design, 3)),
        0.5 * 0.96 * 0.96,
        0.04,
        "a veil",
    );
}

fn photons_and_paths_agree_on_lights_that_have_a_size(design: Design) {
    let coated = Material {
        base_color: Vec3::splat(0.6).into(),
        ..classic(Bsdf::CoatedDiffuse, 0.4, false)
    };
    let behind_glass = |material| {
        facing(0.5)
            .seen_from(0.1 * Vec3::Z)
            .with_wall(0.0, 0.8, material)
            .with(SPHERE, at([0., 0., 0.7], [0.5; 3]), glass(0.0, 1.5))
    };
    let sun = Environment {
        map: Some(image([16, 8], |texel| {
            Vec3::splat(if texel % 16 == 11 && texel / 16 == 3 {
                50.0
            } else {
                0.1
            })
        })),
        rotation: 0.0,
        ..patchy_sky()
    };
    let scenes = [
        behind_glass(coated).with_quad([-0.5, -0.5, 1.5], [0., 1., 0.], [1., 0., 0.], glowing(3.0)),
        behind_glass(matte(0.5)).with(SPHERE, at([0., 0., 1.8], [0.5, 0.3, 0.4]), glowing(3.0)),
        behind_glass(matte(0.5)).under(sun),
    ];
    for (which, scene) in scenes.iter().enumerate() {
        let photons = render(scene, with_photons(design, 5), 16);
        let paths = render(
            scene,
            Settings {
                caustics: false,
                ..with_photons(design, 5)
            },
            256,
        );
        assert_near(mean(&photons) / mean(&paths), 1.0, 0.04, which);
    }
}

fn parts_with_photons_add_up_to_the_whole(design: Design) {
    let scene = room().with(SPHERE, at([0.4, -0.5, 0.3], [0.3; 3]), glass(0.0, 1.5));
    guiding::assert_splits(
        &scene,
        Settings {
            first_sample: 60,
            ..with_photons(design, 4)
        },
    );
}

under_both_designs!(
    a_mirror_shows_a_wall_the_image_of_a_point_light,
    a_lamp_shines_out_of_solid_glass,
    the_sun_shines_through_a_slab_with_the_bounces_that_it_is_allowed,
    photons_and_paths_agree_on_lights_that_have_a_size,
    parts_with_photons_add_up_to_the_whole,
);
