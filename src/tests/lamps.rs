//! Lamps with an area, a size or a profile.

use super::scenes::*;
use super::*;
use crate::formats::ies;
use crate::scene::*;
use glam::Vec2;
use std::f32::consts::PI;

/// The lumens that fall inside a ball around the origin, from a panorama at its centre. Its wall has the radius 10.
fn flux(light: Light, design: Design) -> (f32, Picture) {
    let mut scene = Scene::new()
        .with(SPHERE, at([0.0; 3], [10.0; 3]), matte(1.0))
        .with_lamp(Light {
            visible: false,
            ..light
        });
    let camera = Camera::look_at(Vec3::ZERO, Vec3::NEG_Z);
    scene
        .set_camera(Camera {
            projection: Projection::Panorama,
            ..camera
        })
        .unwrap();
    let settings = Settings {
        size: [48, 24],
        max_bounces: 1,
        ..square(design, 1)
    };
    let picture = render(&scene, settings, 64);
    let of_row = |(row, pixels): (usize, &[[f32; 3]])| {
        let [top, bottom] = [row, row + 1].map(|it| (PI * it as f32 / 24.0).cos());
        (top - bottom) * 2.0 * PI / 48.0 * pixels.iter().map(|it| it[1]).sum::<f32>()
    };
    (
        100.0
            * PI
            * picture
                .pixels
                .chunks(48)
                .enumerate()
                .map(of_row)
                .sum::<f32>(),
        picture,
    )
}

fn each_lamp_gives_the_lumens_that_it_states(design: Design) {
    let (position, direction, across) = (Vec3::ZERO, Vec3::new(1.0, -0.3, 0.2), Vec3::Y);
    let spot = LightKind::Spot {
        position,
        direction,
        inner: 20.0,
        outer: 60.0,
    };
    let kinds = [
        LightKind::Rectangle {
            position,
            direction,
            across,
            size: Vec2::new(2.0, 0.5),
        },
        LightKind::Disc {
            position,
            direction,
            radius: 0.7,
        },
        LightKind::Sphere {
            position: Vec3::X,
            radius: 0.4,
        },
    ];
    let areas = kinds.into_iter().flat_map(|kind| {
        [180.0, 70.0].map(|spread| Light {
            spread,
            ..Light::new(kind, Vec3::ONE)
        })
    });
    let falloffs = [Falloff::Quadratic, Falloff::Linear];
    for light in areas.chain(falloffs.map(|falloff| Light {
        falloff,
        ..Light::new(spot, Vec3::ONE)
    })) {
        let wanted = light.lumens_per_intensity().unwrap();
        assert_near(
            Vec3::splat(flux(light.clone(), design).0),
            wanted,
            0.015,
            light,
        );
    }
}

fn a_spread_keeps_light_within_its_cone(design: Design) {
    let disc = LightKind::Disc {
        position: Vec3::ZERO,
        direction: Vec3::NEG_Y,
        radius: 0.1,
    };
    let (_, picture) = flux(
        Light {
            spread: 58.0,
            ..Light::new(disc, Vec3::ONE)
        },
        design,
    );
    // Each row is 7.5 degrees.
    let lit = picture
        .pixels
        .chunks(48)
        .filter(|row| row.iter().any(|it| it[0] > 0.0));
    assert_eq!(lit.count(), 4);
}

/// A beam keeps the light's own exitance, whether a wall samples it or photons bring it through glass.
fn a_narrow_beam_is_found_in_few_samples(design: Design) {
    let (position, direction) = (Vec3::new(0.1, 0.05, 2.0), Vec3::NEG_Z);
    let under = |kind| {
        let beam = Light {
            spread: 2.0,
            ..Light::new(kind, Vec3::ONE)
        };
        facing(0.1)
            .seen_from(0.1 * Vec3::Z)
            .with_wall(0.0, 1.0, matte(1.0))
            .with_lamp(beam)
    };
    let settings = Settings {
        max_bounces: 1,
        ..square(design, 32)
    };
    let scene = under(LightKind::Rectangle {
        position,
        direction,
        across: Vec3::new(0.6, 0.8, 0.0),
        size: Vec2::new(1.0, 1.5),
    });
    for pixel in render(&scene, settings.clone(), 64).pixels {
        assert_near(pixel.into(), 1.0, 0.2, "a rectangle");
    }
    let disc = under(LightKind::Disc {
        position,
        direction,
        radius: 0.5,
    });
    assert_near(
        mean(&render(&disc, settings.clone(), 256)),
        1.0,
        0.03,
        "a disc",
    );
    let scene = scene.with_box([0.0, 0.0, 1.0], [2.0, 2.0, 0.1], glass(0.0, 1.5));
    let settings = Settings {
        caustics: true,
        max_bounces: 3,
        ..settings
    };
    let mut session = Session::new(&DEVICE, Request::new(scene, settings)).unwrap();
    assert_near(
        mean(&sample(&mut session, 16).picture()),
        0.96 * 0.96,
        0.04,
        "through glass",
    );
}

const WASHER: &str = "IESNA:LM-63-2002\nTILT=NONE\n1 -1 2 3 4 1 2 0 0 0\n1 1 10\n0 45 90\n0 90 180 270\n50 100 0\n50 30 0\n50 10 0\n50 60 0\n";

fn an_ies_file_gives_its_candelas_and_its_flux(design: Design) {
    let profile = ies::parse(WASHER).unwrap();
    let kind = LightKind::Photometric {
        position: Vec3::ZERO,
        direction: Vec3::NEG_Y,
        across: Vec3::X,
    };
    let light = Light {
        profile: Some(profile.into()),
        ..Light::new(kind, Vec3::ONE)
    };
    // The planes' mean is 100 cd out to 45 degrees, and falls in a straight line from there.
    let lumens = 200.0 * PI * (1.0 - (1.0 - 0.5f32.sqrt()) * 4.0 / PI);
    assert_near(
        Vec3::splat(light.lumens_per_intensity().unwrap()),
        lumens,
        1e-4,
        "stated",
    );
    assert_near(
        Vec3::splat(flux(light.clone(), design).0),
        lumens,
        0.01,
        "rendered",
    );
    // The planes go anticlockwise, as seen from above.
    for (x, z, candelas) in [
        (0.0, 0.0, 100.0),
        (1.0, 0.0, 200.0),
        (0.0, -1.0, 60.0),
        (-1.0, 0.0, 20.0),
        (0.0, 1.0, 120.0),
        (0.5f32.sqrt(), 0.5f32.sqrt(), 160.0),
    ] {
        let spot = Vec3::new(x, -1.0, z);
        let mut scene = facing(1e-3)
            .with_quad([-9., -1., 9.], [18., 0., 0.], [0., 0., -18.], matte(1.0))
            .with_lamp(light.clone());
        scene
            .set_camera(Camera {
                eye: spot + 0.1 * Vec3::ONE,
                target: spot,
                ..scene.camera()
            })
            .unwrap();
        let got = mean(&render(&scene, square(design, 2), 4)) * PI * spot.length().powi(3);
        assert_near(got, candelas, 2e-3, spot);
    }
}

fn a_lamp_that_is_not_seen_still_shows_in_a_mirror_and_casts_no_shadow(design: Design) {
    let lamp = |direction, visible| {
        let kind = LightKind::Rectangle {
            position: Vec3::Z,
            direction,
            across: Vec3::X,
            size: Vec2::splat(2.0),
        };
        Light {
            visible,
            ..Light::new(kind, Vec3::splat(3.0))
        }
    };
    let seen = |wall, lamp| {
        mean(&render(
            &facing(0.1)
                .with_wall(0.0, 1.0, wall)
                .with_lamp(lamp)
                .with_light(
                    LightKind::Directional {
                        direction: Vec3::NEG_Z,
                    },
                    PI,
                ),
            square(design, 4),
            64,
        ))
    };
    assert_near(seen(matte(0.5), lamp(Vec3::Z, true)), 3.0, 1e-3, "seen");
    assert_near(
        seen(matte(0.5), lamp(Vec3::Z, false)),
        0.5,
        0.03,
        "not seen",
    );
    assert_near(
        seen(metal(0.0), lamp(Vec3::NEG_Z, false)),
        3.0,
        1e-3,
        "in a mirror",
    );
}

fn a_sun_gives_its_lux_and_a_penumbra_of_its_angle(design: Design) {
    let sun = |angle, visible| Light {
        angle,
        visible,
        ..Light::new(
            LightKind::Directional {
                direction: Vec3::NEG_Z,
            },
            Vec3::splat(PI),
        )
    };
    for angle in [0.53, 40.0] {
        for wall in [matte(1.0), metal(0.5)] {
            let scene = facing(0.1)
                .with_wall(0.0, 1.0, wall.clone())
                .with_lamp(sun(angle, true));
            let got = mean(&render(&scene, square(design, 4), 256));
            assert!(
                got.x > 0.99 && (wall.metallic.factor > 0.0 || got.x < 1.01),
                "{angle}: {got}"
            );
        }
    }
    // A roof's edge, far overhead, hides the sun's disc up to half its radius from the middle.
    let edge = 0.5 * 100.0 * 1f32.to_radians().tan();
    let roofed = facing(1e-3).with_wall(0.0, 1.0, matte(1.0)).with_quad(
        [edge, -9., 100.],
        [9., 0., 0.],
        [0., 18., 0.],
        matte(0.0),
    );
    let hidden = 1.0 / 3.0 - 3f32.sqrt() / (4.0 * PI);
    assert_near(
        mean(&render(
            &roofed.with_lamp(sun(2.0, true)),
            square(design, 4),
            256,
        )),
        1.0 - hidden,
        0.01,
        "penumbra",
    );
    let upwards = |visible| {
        mean(&render(
            &facing(1.0)
                .with_wall(-9.0, 1.0, matte(0.0))
                .seen_from(-5.0 * Vec3::Z)
                .with_lamp(sun(60.0, visible)),
            square(design, 2),
            1,
        ))
    };
    assert_near(upwards(true), 4.0, 1e-3, "disc");
    assert_eq!(upwards(false), Vec3::ZERO);
}

under_both_designs! {
    each_lamp_gives_the_lumens_that_it_states,
    a_spread_keeps_light_within_its_cone,
    a_narrow_beam_is_found_in_few_samples,
    an_ies_file_gives_its_candelas_and_its_flux,
    a_lamp_that_is_not_seen_still_shows_in_a_mirror_and_casts_no_shadow,
    a_sun_gives_its_lux_and_a_penumbra_of_its_angle,
}
