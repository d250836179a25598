//! The neural denoiser against PyTorch, and what it promises for any input.

use super::picture;
use crate::device::DEVICE;
use crate::post::neural::{Arithmetic, NeuralDenoiser, RADIUS};
use crate::post::still::through_network;
use crate::render::{Aovs, Picture};
use crate::scene::color::luminance;
use crate::scene::random::Dice;
use glam::Vec3;
use half::f16;
use safetensors::SafeTensors;

/// `training/case.py` writes it.
const CASE: &[u8] = include_bytes!("../../../tests/fixtures/neural.safetensors");

fn in_pieces_of(picture: &Picture, longest: u32) -> Vec<Vec3> {
    let mut network = NeuralDenoiser::new(&DEVICE).unwrap();
    let pixels = through_network(&DEVICE, &mut network, picture, longest).unwrap();
    pixels.into_iter().map(Vec3::from).collect()
}

fn denoised(picture: &Picture) -> Vec<Vec3> {
    in_pieces_of(picture, u32::MAX)
}

#[track_caller]
fn assert_within(got: &[Vec3], wanted: &[Vec3], share: f32) {
    assert_eq!(got.len(), wanted.len());
    for (index, (got, wanted)) in got.iter().zip(wanted).enumerate() {
        let within = share * wanted.max_element().max(0.1);
        assert!(
            got.abs_diff_eq(*wanted, within),
            "pixel {index}: {got} is not {wanted}"
        );
    }
}

/// The top left corner of the stored picture.
fn stored([width, height]: [usize; 2]) -> Picture {
    let tensor = SafeTensors::deserialize(CASE)
        .unwrap()
        .tensor("planes")
        .unwrap();
    let (&[_, rows, columns], (halves, _)) = (tensor.shape(), tensor.data().as_chunks()) else {
        panic!("the planes have three axes");
    };
    let pixel = |index: usize| {
        let at = index / width * columns + index % width;
        let one = |plane: usize| f32::from(f16::from_le_bytes(halves[plane * rows * columns + at]));
        let three = |first: usize| [0, 1, 2].map(|it| one(first + it));
        let aovs = Aovs {
            direct: three(3),
            albedo: three(6),
            normal: three(9),
            depth: one(12).exp(),
            square: luminance(three(0).into()).powi(2) + one(13).powi(2) * (one(14) - 1.0),
            samples: one(14) as u32,
            alpha: 1.0,
            ..Aovs::default()
        };
        (three(0), aovs)
    };
    let (pixels, aovs): (_, Vec<_>) = (0..width * height).map(pixel).unzip();
    Picture {
        size: [width as u32, height as u32],
        pixels,
        aovs: Some(aovs),
        ..Picture::default()
    }
}

#[test]
fn the_kernels_agree_with_pytorch() {
    let case = SafeTensors::deserialize(CASE).unwrap();
    for size @ [width, height] in [[45, 35], [1, 1], [2, 19], [33, 3]] {
        let tensor = case.tensor(&format!("{width}x{height}")).unwrap();
        let (floats, area) = (tensor.data().as_chunks().0, width * height);
        let pixel = |at| {
            [0, 1, 2]
                .map(|it| f32::from_le_bytes(floats[it * area + at]))
                .into()
        };
        let wanted: Vec<Vec3> = (0..area).map(pixel).collect();
        for arithmetic in [Arithmetic::Floats, Arithmetic::of(DEVICE.info())] {
            let mut network = NeuralDenoiser::computing_in(arithmetic, &DEVICE).unwrap();
            let got = through_network(&DEVICE, &mut network, &stored(size), u32::MAX).unwrap();
            assert_within(bytemuck::cast_slice(&got), &wanted, 1e-3);
        }
    }
}

#[test]
fn exposure_makes_no_difference() {
    let usual = stored([45, 35]);
    for factor in [2f32.powi(-30), 2f32.powi(30)] {
        let mut other = usual.clone();
        for (pixel, aovs) in other.pixels.iter_mut().zip(other.aovs.iter_mut().flatten()) {
            *pixel = pixel.map(|it| factor * it);
            (aovs.direct, aovs.square) = (
                aovs.direct.map(|it| factor * it),
                factor * factor * aovs.square,
            );
        }
        let got: Vec<_> = denoised(&other).iter().map(|it| it / factor).collect();
        assert_within(&got, &denoised(&usual), 1e-3);
    }
}

#[test]
fn pieces_leave_no_seams() {
    for picture in [[900, 21], [18, 700]].map(picture) {
        assert_within(
            &in_pieces_of(&picture, 2 * RADIUS + 100),
            &denoised(&picture),
            1e-5,
        );
    }
}

#[test]
fn a_caustic_of_single_bright_samples_gains_no_light() {
    for share in [0.003, 0.01, 0.03] {
        let (mut picture, mut dice) = (picture([96, 80]), Dice(5));
        for (pixel, aovs) in (picture.pixels.iter_mut()).zip(picture.aovs.iter_mut().flatten()) {
            let is_bright = dice.roll() < share;
            *pixel = [if is_bright {
                10.0
            } else {
                0.2 * dice.roll().powi(3)
            }; 3];
            *aovs = Aovs {
                albedo: [0.7; 3],
                normal: Vec3::Z.into(),
                depth: 1.0,
                samples: 1,
                alpha: 1.0,
                ..Aovs::default()
            };
        }
        let light = |pixels: &[Vec3]| pixels.iter().map(|it| it.element_sum()).sum::<f32>();
        let gain = light(&denoised(&picture)) / light(bytemuck::cast_slice(&picture.pixels));
        assert!((0.9..1.005).contains(&gain), "{share}: {gain}");
    }
}

#[test]
fn values_that_are_huge_or_not_finite_do_not_spread() {
    let (usual, bad) = (stored([45, 35]), 17 * 45 + 22);
    let wanted = denoised(&usual);
    for value in [f32::NAN, f32::INFINITY, f32::MAX, 1e20, 1e9, -1e9] {
        let mut damaged = usual.clone();
        damaged.pixels[bad] = [value; 3];
        let aovs = &mut damaged.aovs.as_mut().unwrap()[bad];
        [aovs.direct, aovs.albedo, aovs.normal] = [[value; 3]; 3];
        (aovs.depth, aovs.square) = (value, value);
        let got = denoised(&damaged);
        assert!(got.iter().all(|it| it.is_finite()), "{value}");
        // Its neighbours lose its sample, and no more.
        let others = || {
            got.iter()
                .zip(&wanted)
                .enumerate()
                .filter(|it| it.0 != bad)
                .map(|it| it.1)
        };
        let change: f32 = others()
            .map(|(got, wanted)| (got - wanted).abs().element_sum())
            .sum();
        let light: f32 = others().map(|it| it.1.element_sum()).sum();
        assert!(change < 0.02 * light, "{value}: {change} of {light}");
    }
}

#[test]
fn it_changes_a_picture_less_as_its_samples_grow() {
    let changes = [256, 1024, 1 << 14].map(|samples| {
        let mut picture = stored([45, 35]);
        picture
            .aovs
            .iter_mut()
            .flatten()
            .for_each(|it| it.samples = samples);
        let pairs = denoised(&picture).into_iter().zip(&picture.pixels);
        pairs
            .map(|(clean, raw)| clean.distance((*raw).into()))
            .sum::<f32>()
    });
    assert!(
        changes[2] > 0.0 && changes.is_sorted_by(|a, b| *b < a / 3.0),
        "{changes:?}"
    );
}

#[test]
fn timing_it_leaves_it_as_it_was() {
    let (mut network, picture) = (NeuralDenoiser::new(&DEVICE).unwrap(), stored([45, 35]));
    network.seconds_for([45, 35]).unwrap();
    let pixels = through_network(&DEVICE, &mut network, &picture, u32::MAX).unwrap();
    let got: Vec<_> = pixels.into_iter().map(Vec3::from).collect();
    assert_eq!(got, denoised(&picture));
}
