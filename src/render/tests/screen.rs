//! What reaches the screen is what a saved picture shows, whichever kernel writes it.

use super::scenes::*;
use super::*;
use crate::device::Format;
use crate::render::{Look, develop};

/// Large enough to have one strand on a small processor, and odd.
const SIZE: [u32; 2] = [75, 41];

fn shown(renderer: &mut Renderer, spp: u32) -> Vec<[u8; 4]> {
    let screen = DEVICE.image(SIZE, Format::Rgba8).unwrap();
    while renderer.samples() < spp {
        renderer
            .advance(Duration::from_millis(100), spp, Some(&screen))
            .unwrap();
    }
    screen.read().unwrap()
}

fn settings() -> Settings {
    Settings {
        size: SIZE,
        ..square(0)
    }
}

#[test]
fn the_screen_agrees_with_the_saved_picture() {
    let whole_chain = Look {
        denoise: true,
        auto_exposure: true,
        bloom: 0.2,
        ..Look::default()
    };
    for look in [Look::default(), whole_chain] {
        let (screen, film) = with_renderer(&room(), settings(), |renderer| {
            renderer.set_look(look.clone()).unwrap();
            (shown(renderer, 6), renderer.film().unwrap())
        });
        let saved = develop(&DEVICE, &film.picture(), &look).unwrap();
        let pairs = screen.as_flattened().iter().zip(saved.as_flattened());
        assert!(
            pairs.map(|(a, b)| a.abs_diff(*b)).max() <= Some(1),
            "{look:?}"
        );
    }
}

#[test]
fn the_denoiser_reuses_the_frames_of_a_moving_camera() {
    let denoised = Look {
        denoise: true,
        ..Look::default()
    };
    let [remembering, forgetful, truth] = [(12, 1), (0, 1), (0, 256)].map(|(frames, spp)| {
        with_renderer(&room(), settings(), |renderer| {
            renderer.set_look(denoised.clone()).unwrap();
            let mut last = Vec::new();
            for left in (0..=frames).rev() {
                let mut camera = room().camera;
                camera.eye.x += 0.02 * left as f32;
                renderer.set_camera(&camera).unwrap();
                last = shown(renderer, spp);
            }
            last.into_flattened()
        })
    });
    let error = |screen: &[u8]| {
        screen
            .iter()
            .zip(&truth)
            .map(|(a, b)| f32::from(a.abs_diff(*b)))
            .sum::<f32>()
    };
    assert!(
        error(&remembering) < 0.85 * error(&forgetful),
        "{} beside {}",
        error(&remembering),
        error(&forgetful)
    );
}
