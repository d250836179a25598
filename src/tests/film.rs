//! Sums are exact, and a sample depends only on the seed, the pixel and its index.

use super::scenes::*;
use super::*;
use crate::render::Region;
use crate::scene::{Alpha, Environment, InlineMaterial, Material, placement};

fn sums_stay_exact_over_millions_of_samples(design: Design) {
    let scene = facing(1.0).under(Environment::constant(Vec3::splat(0.1)));
    let film = with_session(&scene, square(design, 1), |session| {
        let mut film = sample(session, 1);
        // A float alone could not add 0.1 to this.
        (film.sums[0], film.counts[0]) = ([f64::from(0.1f32) * 1e8; 3], 100_000_000);
        session.integrator.restore(&film).unwrap();
        sample(session, 102_000_000)
    });
    assert_eq!(film.counts, [102_000_000]);
    assert!(
        (film.sums[0][0] / (f64::from(0.1f32) * 1.02e8) - 1.0).abs() < 1e-9,
        "{:?}",
        film.sums
    );
}

fn the_picture_is_the_same_however_the_work_is_split(design: Design) {
    // One loan throughout, so that no other test's edits come between the pictures.
    with_session(&everything(), square(design, 13), |session| {
        let mut part = |first_sample, region, spp, step| {
            let settings = Settings {
                first_sample,
                region,
                editing: true,
                ..square(design, 13)
            };
            update(session, |it| it.settings = settings);
            session.integrator.restart().unwrap();
            while session.integrator.samples() < spp {
                session.advance(step, spp, None).unwrap();
            }
            let film = session.integrator.film().unwrap();
            assert_eq!(film.dropped, 0);
            film
        };
        let long = Duration::from_millis(100);
        let whole = part(0, None, 21, long).picture();

        let mut parts = part(0, None, 5, long);
        parts.add(&part(5, None, 16, long));
        assert!(difference(&whole, &parts.picture()) < 1e-6);

        let in_small_steps = part(0, None, 21, Duration::ZERO).picture();
        assert_eq!(whole.pixels, in_small_steps.pixels);

        let region = Region {
            origin: [0, 4],
            size: [13, 3],
        };
        let rows = part(0, Some(region), 21, long).picture();
        let pixels = whole.pixels[4 * 13..7 * 13].to_vec();
        assert!(difference(&rows, &Picture { pixels, ..whole }) < 1e-6);
    });
}

fn the_noise_of_different_seeds_is_independent(design: Design) {
    let [a, b, c, d] = [0, 1, 2, 1 << 32].map(|seed| {
        let picture = render(
            &room(),
            Settings {
                seed,
                ..square(design, 48)
            },
            4,
        );
        picture
            .pixels
            .iter()
            .map(|pixel| pixel[1].min(0.5))
            .collect::<Vec<_>>()
    });
    let noise = |one: &[f32], other: &[f32]| -> Vec<f32> {
        one.iter().zip(other).map(|(a, b)| a - b).collect()
    };
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    for (one, other) in [
        (noise(&a, &b), noise(&c, &d)),
        (noise(&a, &c), noise(&b, &d)),
    ] {
        let correlation = dot(&one, &other) / (dot(&one, &one) * dot(&other, &other)).sqrt();
        assert!(correlation.abs() < 0.2, "{correlation}");
    }
}

fn a_specialised_program_agrees_with_the_general_one(design: Design) {
    let specialised = sample(
        &mut Session::new(&DEVICE, Request::new(room(), square(design, 16))).unwrap(),
        32,
    );
    assert!(
        difference(
            &specialised.picture(),
            &render(&room(), square(design, 16), 32)
        ) < 1e-3
    );
}

/// The wavefront stores a path's fields only for the features that say that they need them.
#[test]
fn a_specialised_wavefront_stores_all_that_a_costly_feature_reads() {
    let ball = |material| room().with(SPHERE, at([0.0; 3], [0.6; 3]), material);
    let prism = Material {
        abbe: 20.0,
        ..glass(0.0, 1.5)
    };
    let hair = Material::hair(Vec3::splat(0.5));
    let fibre = strand(&[[-0.5, 0.0, 0.0], [0.5, 0.2, 0.0]], 0.4);
    let cases = [
        room().with(fibre, glam::Affine3A::IDENTITY, hair),
        ball(Material::subsurface(Vec3::splat(0.8), Vec3::splat(0.05))),
        ball(fog([2.0; 3], 0.9)),
        ball(prism),
    ];
    for (case, scene) in cases.iter().enumerate() {
        let [wavefront, megakernel] = [Design::Wavefront, Design::Megakernel].map(|design| {
            let request = Request::new(scene.clone(), square(design, 16));
            sample(&mut Session::new(&DEVICE, request).unwrap(), 32).picture()
        });
        let difference = difference(&wavefront, &megakernel);
        assert!(difference < 1e-3, "{case}: {difference}");
    }
}

fn the_clamp_caps_samples_and_those_that_overflow_are_counted(design: Design) {
    let scene = facing(1.0).under(Environment::constant(Vec3::new(3e38, 1.5e38, 0.0)));
    let film = with_session(&scene, square(design, 2), |session| sample(session, 3));
    assert_eq!((film.dropped, mean(&film.picture())), (12, Vec3::ZERO));

    let scene = scene.under(Environment::constant(Vec3::new(80.0, 40.0, 0.0)));
    let clamp = Some(10.0);
    let picture = render(
        &scene,
        Settings {
            clamp,
            ..square(design, 2)
        },
        3,
    );
    assert!(mean(&picture).abs_diff_eq(Vec3::new(10.0, 5.0, 0.0), 1e-4));
}

fn a_lamp_does_not_hide_the_noise_beside_it(design: Design) {
    let ball = || {
        facing(1.0)
            .with(SPHERE, at([0.; 3], [1.; 3]), matte(0.8))
            .under(patchy_sky())
    };
    // It covers two columns of the one block, and faces away from the ball.
    let with_lamp = ball().with_quad(
        [-0.5, -0.5, 4.9],
        [0.25, 0., 0.],
        [0., 1., 0.],
        glowing(100.0),
    );
    let [plain, lit] = [ball(), with_lamp].map(|scene| {
        with_session(&scene, square(design, 8), |session| {
            sample(session, 256);
            session.integrator.noise().unwrap()
        })
    });
    assert!(lit > 0.1 * plain, "{lit} against {plain}");
}

fn adaptive_sampling_spends_its_samples_on_the_noise_and_reaches_its_error(design: Design) {
    let scene = facing(4.0)
        .with(SPHERE, at([1.0, 1.0, 0.0], [0.9; 3]), matte(0.8))
        .under(patchy_sky());
    let noise = Some(0.02);
    let (film, error) = with_session(
        &scene,
        Settings {
            noise,
            ..square(design, 48)
        },
        |session| {
            (
                sample(session, 1 << 16),
                session.integrator.noise().unwrap(),
            )
        },
    );
    let (on_ball, on_sky) = (film.counts[12 * 48 + 36], film.counts[47 * 48]);
    assert!(
        on_sky == 16 && on_ball > 4 * on_sky && on_ball < 1 << 16,
        "{on_ball} and {on_sky}"
    );
    assert!(error <= 0.02, "{error}");
}

fn layers_hold_what_the_camera_sees(design: Design) {
    let scene = furnace(4.0).with_quad([0., -2., 1.], [2., 0., 0.], [0., 4., 0.], matte(0.25));
    let settings = Settings {
        transparent: true,
        ..square(design, 2)
    };
    let picture = render(&scene, settings, 8);
    let (sky, wall) = (
        picture.aovs.as_ref().unwrap()[0],
        picture.aovs.as_ref().unwrap()[1],
    );
    assert_eq!((sky.alpha, sky.id, picture.pixels[0]), (0.0, 0, [0.0; 3]));
    assert_eq!((wall.alpha, wall.id, wall.samples), (1.0, 1, 8));
    assert_near(wall.albedo.into(), 0.25, 1e-5, "albedo");
    assert_near(wall.direct.into(), 0.25, 1e-5, "direct");
    assert!(Vec3::from(wall.normal).abs_diff_eq(Vec3::Z, 1e-5) && (wall.depth - 4.0).abs() < 1e-5);
}

/// The wavefront stores only the state that a program's features need, so each is tried alone.
#[test]
fn the_wavefront_keeps_what_each_feature_needs() {
    let ball = |material| room().with(faceted(globe(4)), at([0.4, -0.4, 0.3], [0.4; 3]), material);
    let tinted = InlineMaterial {
        attenuation_color: Vec3::splat(0.5),
        attenuation_distance: 0.2,
        ..glass(0.0, 1.5)
    };
    let gauze = InlineMaterial {
        alpha: Alpha::Blend,
        opacity: 0.5.into(),
        ..matte(0.5)
    };
    let egg = room().with(SPHERE, at([0.4, -0.4, 0.3], [0.4, 0.2, 0.3]), matte(0.9));
    for (name, scene) in [
        ("glass", ball(tinted)),
        ("cut-outs", ball(gauze)),
        ("instanced sphere", egg),
    ] {
        let settings = square(Design::Wavefront, 16);
        let mut alone = Session::new(&DEVICE, Request::new(scene.clone(), settings)).unwrap();
        let expected = render(&scene, square(Design::Megakernel, 16), 32);
        assert!(
            difference(&sample(&mut alone, 32).picture(), &expected) < 1e-3,
            "{name}"
        );
    }
}

#[test]
fn a_wave_that_outgrows_its_pool_loses_no_sample() {
    // Neither side is a whole number of blocks, and paths end at many depths.
    let settings = |design| Settings {
        size: [93, 75],
        max_bounces: 40,
        ..square(design, 1)
    };
    let [refilled, expected] = [Design::Wavefront, Design::Megakernel].map(|design| {
        let mut session = Session::new(&DEVICE, Request::new(room(), settings(design))).unwrap();
        session.integrator.launch_at_once(96).unwrap();
        session.integrator.film().unwrap().picture()
    });
    assert!(difference(&refilled, &expected) < 1e-3);
}

fn a_moving_camera_blurs_an_edge_over_its_way(design: Design) {
    // The view is a point that slides from X = -1 to 3, and a light covers all of X below 0.
    let scene = facing(1e-3).with_quad([-9., -1., 0.], [9., 0., 0.], [0., 2., 0.], glowing(1.0));
    let place = |x| placement::place_camera(&scene.camera(), &at([x, 0.0, 0.0], [1.0; 3]));
    let (shutter, settings) = (
        [-1.0, 3.0].map(place),
        Settings {
            motion_blur: true,
            ..square(design, 2)
        },
    );
    let mut session = Session::new(
        &DEVICE,
        Request {
            shutter,
            ..Request::new(scene, settings)
        },
    )
    .unwrap();
    assert_near(
        mean(&sample(&mut session, 256).picture()),
        0.25,
        0.01,
        design,
    );
}

under_both_designs! {
    a_moving_camera_blurs_an_edge_over_its_way,
    sums_stay_exact_over_millions_of_samples,
    the_picture_is_the_same_however_the_work_is_split,
    the_noise_of_different_seeds_is_independent,
    a_specialised_program_agrees_with_the_general_one,
    the_clamp_caps_samples_and_those_that_overflow_are_counted,
    a_lamp_does_not_hide_the_noise_beside_it,
    adaptive_sampling_spends_its_samples_on_the_noise_and_reaches_its_error,
    layers_hold_what_the_camera_sees,
}
