//! What reaches the screen is what a saved picture shows, whichever kernel writes it.

use super::scenes::*;
use super::*;
use crate::device::PixelFormat;
use crate::post::{Aov, Denoiser, Look, ToneMap, apply_look};

/// Large enough to have one partial sum on a small processor, and odd.
const SIZE: [u32; 2] = [75, 41];

fn shown(session: &mut Session, spp: u32) -> Vec<[u8; 4]> {
    let screen = DEVICE.image(SIZE, PixelFormat::Rgba8).unwrap();
    while session.integrator.samples() < spp {
        session
            .advance(Duration::from_millis(100), spp, Some(&screen))
            .unwrap();
    }
    screen.read().unwrap()
}

fn settings(design: Design) -> Settings {
    Settings {
        size: SIZE,
        ..square(design, 0)
    }
}

fn the_screen_agrees_with_the_saved_picture(design: Design) {
    let whole_chain = Look {
        denoise: true,
        auto_exposure: true,
        bloom: 0.2,
        ..Look::default()
    };
    let neural = Look {
        denoiser: Some(Denoiser::Neural),
        ..whole_chain.clone()
    };
    for look in [Look::default(), whole_chain, neural] {
        let (screen, film) = with_session(&room(), settings(design), |session| {
            update(session, |it| it.look = look.clone());
            (shown(session, 6), session.integrator.film().unwrap())
        });
        let saved = apply_look(&DEVICE, &film.picture(), &look).unwrap();
        let pairs = screen.as_flattened().iter().zip(saved.as_flattened());
        assert!(
            pairs.map(|(a, b)| a.abs_diff(*b)).max() <= Some(1),
            "{look:?}"
        );
    }
}

fn the_denoiser_reuses_the_frames_of_a_moving_camera(design: Design) {
    for denoiser in [Denoiser::Fast, Denoiser::Neural] {
        assert_reuses_frames(design, denoiser);
    }
}

fn assert_reuses_frames(design: Design, denoiser: Denoiser) {
    let denoised = Look {
        denoise: true,
        denoiser: Some(denoiser),
        ..Look::default()
    };
    let [remembering, forgetful, truth] = [(12, 1), (0, 1), (0, 256)].map(|(frames, spp)| {
        with_session(&room(), settings(design), |session| {
            update(session, |it| it.look = denoised.clone());
            let mut last = Vec::new();
            for left in (0..=frames).rev() {
                let mut camera = room().camera();
                camera.eye.x += 0.02 * left as f32;
                update(session, |it| it.shutter = [camera; 2]);
                last = shown(session, spp);
            }
            last.into_flattened()
        })
    });
    let error = |screen| error(screen, &truth);
    assert!(
        error(&remembering) < 0.85 * error(&forgetful),
        "{denoiser:?}: {} beside {}",
        error(&remembering),
        error(&forgetful)
    );
}

fn a_small_picture_is_scaled_up_with_the_last_unless_the_look_has_changed(design: Design) {
    let neural = Look {
        denoise: true,
        denoiser: Some(Denoiser::Neural),
        ..Look::default()
    };
    let cases = [
        (0.0, true, 3),
        (0.0, false, 3),
        (2.0, true, 3),
        (0.0, false, 1),
    ];
    // Another test that moved the camera between two of them would vary the seed.
    let [kept, forgotten, changed, truth] = with_session(&room(), settings(design), |session| {
        let first = session.request().clone();
        cases.map(|(exposure, remembers, scale)| {
            update(session, |it| {
                *it = first.clone();
                it.look = Look {
                    exposure,
                    ..neural.clone()
                }
            });
            shown(session, 24);
            update(session, |it| {
                it.shutter
                    .iter_mut()
                    .for_each(|camera| camera.eye.x += 0.02);
                (it.settings.size, it.look) = (SIZE.map(|side| side / scale), neural.clone());
            });
            if !remembers {
                session.forget();
            }
            shown(session, if scale == 1 { 128 } else { 1 }).into_flattened()
        })
    });
    assert!(
        error(&kept, &truth) < 0.85 * error(&forgotten, &truth),
        "{} beside {}",
        error(&kept, &truth),
        error(&forgotten, &truth)
    );
    assert_eq!(error(&changed, &forgotten), 0.0);
}

fn error(screen: &[u8], truth: &[u8]) -> f32 {
    let pairs = screen.iter().zip(truth);
    pairs.map(|(a, b)| f32::from(a.abs_diff(*b))).sum()
}

/// With a render and `claro post`, this runs every kernel of the session in few enough samples for Oclgrind.
fn an_evenly_lit_wall_stays_even_through_a_session(design: Design) {
    let size = [11, 9];
    let wall = furnace(1.0).with_quad([-9., -9., 0.], [18., 0., 0.], [0., 18., 0.], matte(0.5));
    let settings = Settings {
        size,
        noise: Some(0.05),
        max_bounces: 1,
        ..square(design, 0)
    };
    with_session(&wall, settings, |session| {
        let screen = DEVICE.image([13, 10], PixelFormat::Rgba8).unwrap();
        let assert_shows = |session: &mut Session, look: &Look, color: [u8; 3]| {
            update(session, |it| it.look = look.clone());
            session.present(&screen).unwrap();
            for pixel in screen.read::<[u8; 4]>().unwrap() {
                let is_near = (0..3).all(|i| pixel[i].abs_diff(color[i]) <= 1);
                assert!(is_near, "{pixel:?} is not {color:?} with {look:?}");
            }
        };
        let metered = Look {
            denoise: true,
            auto_exposure: true,
            tone_map: ToneMap::None,
            ..Look::default()
        };
        for step in [0.0, 0.3] {
            let (mut camera, aside) = (wall.camera(), step * Vec3::X);
            (camera.eye, camera.target) = (camera.eye + aside, camera.target + aside);
            update(session, |it| it.shutter = [camera; 2]);
            sample(session, 1);
            // The meter aims at 0.2, and the screen is in sRGB.
            assert_shows(session, &metered, [124; 3]);
        }
        let normals = Look {
            view: Aov::Normal,
            ..Look::default()
        };
        assert_shows(session, &normals, [128, 128, 255]);
        assert_eq!(sample(session, 64).counts, [16; 99]);
    });
}

under_both_designs! {
    the_screen_agrees_with_the_saved_picture,
    the_denoiser_reuses_the_frames_of_a_moving_camera,
    a_small_picture_is_scaled_up_with_the_last_unless_the_look_has_changed,
    an_evenly_lit_wall_stays_even_through_a_session,
}
