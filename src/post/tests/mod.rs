//! Each effect against a plain version on the CPU, at odd sizes and up to the borders.

mod neural;
mod plain;
mod plain_denoiser;

use super::effects::EFFECTS;
use super::still::in_pieces;
use crate::device::DEVICE;
use crate::device::PixelFormat;
use crate::post::{Aov, Look, ToneMap};
use crate::render::records::MISS_DEPTH;
use crate::render::{Aovs, Picture};
use crate::scene::random::Dice;
use glam::{Vec3, Vec4};

const SIZES: [[u32; 2]; 4] = [[1, 1], [37, 3], [2, 19], [45, 67]];

/// Two noisy slanted surfaces and some sky.
fn picture(size: [u32; 2]) -> Picture {
    let mut dice = Dice(11);
    let pixel = |index: u32| {
        let (x, y) = ((index % size[0]) as f32, (index / size[0]) as f32);
        let id = ((x + 0.5 * y) / 9.0 + 1.0) as u32 % 3;
        let albedo = 0.2 + 0.2 * id as f32 + 0.1 * dice.three();
        let color = albedo * (0.05 * x + 3.0 * dice.three().powf(3.0));
        let aovs = Aovs {
            albedo: albedo.into(),
            alpha: if id == 0 { 0.5 } else { 1.0 },
            normal: [Vec3::ZERO, Vec3::Z, Vec3::new(0.54, 0.0, 0.72)][id as usize].into(),
            depth: if id == 0 {
                MISS_DEPTH
            } else {
                id as f32 + 0.01 * x + 0.02 * y
            },
            direct: (0.25 * color).into(),
            square: crate::scene::color::luminance(color).powi(2) * (1.0 + 4.0 * dice.roll()),
            id,
            samples: [2, 8, 200][(y / 23.0) as usize % 3],
            ..Aovs::default()
        };
        (color.to_array(), aovs)
    };
    let (pixels, aovs): (_, Vec<_>) = (0..size[0] * size[1]).map(pixel).unzip();
    Picture {
        size,
        pixels,
        aovs: Some(aovs),
        ..Picture::default()
    }
}

fn on_device(picture: &Picture, look: &Look, longest: u32) -> Vec<Vec4> {
    in_pieces(
        &DEVICE,
        picture,
        look,
        EFFECTS,
        PixelFormat::Rgba32F,
        longest,
    )
    .unwrap()
}

#[track_caller]
fn assert_agree(got: &[Vec4], wanted: &[Vec4], within: f32, look: &Look) {
    assert_eq!(got.len(), wanted.len());
    for (index, (got, wanted)) in got.iter().zip(wanted).enumerate() {
        assert!(
            got.abs_diff_eq(*wanted, within),
            "pixel {index}: {got} is not {wanted} with {look:?}"
        );
    }
}

#[track_caller]
fn check(change: impl Fn(&mut Look)) {
    let mut look = Look::default();
    change(&mut look);
    for picture in SIZES.map(picture) {
        assert_agree(
            &on_device(&picture, &look, 1000),
            &plain::apply_look(&picture, &look),
            1e-3,
            &look,
        );
    }
}

#[test]
fn tone_maps() {
    for tone_map in [ToneMap::None, ToneMap::Neutral, ToneMap::Agx, ToneMap::Aces] {
        check(|look| (look.tone_map, look.exposure) = (tone_map, 0.7));
    }
}

#[test]
fn white_balance_and_false_colour() {
    check(|look| look.white_balance = Some(3200.0));
    check(|look| look.false_color = true);
    let warm = Look {
        white_balance: Some(2856.0),
        ..Look::default()
    };
    // CIE illuminant A, in linear Rec. 709.
    let light = Vec3::new(1.845, 0.826, 0.233) * warm.gain();
    assert!(light.max_element() < 1.1 * light.min_element(), "{light}");
}

#[test]
fn the_meter_averages_the_roots_of_what_is_not_black() {
    for size @ [width, height] in [[4, 2], [1024, 600]] {
        let grey = |i: u32| match (i / width < height / 2, i % width < width / 2) {
            (true, _) => [0.0; 3],
            (false, true) => [0.04; 3],
            (false, false) => [0.64; 3],
        };
        let picture = Picture {
            size,
            pixels: (0..width * height).map(grey).collect(),
            ..Picture::default()
        };
        let gain = super::auto_exposure(&DEVICE, &picture).unwrap().exp2();
        assert!((gain - 0.2 / 0.25).abs() < 1e-4, "{gain}");
    }
}

#[test]
fn bloom() {
    check(|look| look.bloom = 0.4);
}

#[test]
fn outlines() {
    check(|look| look.outlines = true);
    check(|look| look.selected = [1, 40].into_iter().collect());
}

#[test]
fn aovs() {
    use Aov::*;
    for view in [Alpha, Albedo, Normal, Depth, Id, Direct, Indirect, Samples] {
        check(|look| look.view = view);
    }
}

#[test]
fn dither() {
    check(|look| look.dither = true);
}

#[test]
fn denoiser() {
    check(|look| look.denoise = true);
}

#[test]
fn pieces_leave_no_seams() {
    let look = Look {
        denoise: true,
        bloom: 0.3,
        outlines: true,
        dither: true,
        auto_exposure: true,
        ..Look::default()
    };
    for picture in [[700, 33], [20, 500]].map(picture) {
        assert_agree(
            &on_device(&picture, &look, 420),
            &on_device(&picture, &look, 1000),
            1e-5,
            &look,
        );
    }
}
