//! Chi-square tests that each lobe and each light is sampled with the density that it states.

use super::probe::Probe;
use super::scenes::*;
use super::*;
use crate::scene::{LightKind, Mesh};
use glam::{Affine3A, Vec4};

const SAMPLES: usize = 60_000;
/// The sphere has this many bins each way, and each is integrated at this many points each way.
const BINS: usize = 20;
const POINTS: usize = 24;
/// A true density scores above this once in a million tests or so.
const SUSPICIOUS: f64 = 6.0;

/// How many deviations Pearson's statistic lies above its mean. Bins that expect few are pooled.
fn score(seen: &[f64], expected: &[f64]) -> f64 {
    let (mut bins, mut pool) = (Vec::new(), (0.0, 0.0));
    for (&seen, &expected) in seen.iter().zip(expected) {
        match expected < 8.0 {
            true => pool = (pool.0 + seen, pool.1 + expected),
            false => bins.push((seen, expected)),
        }
    }
    assert!(bins.len() > 2, "too few bins to judge by");
    let term = |(seen, expected): &(f64, f64)| (seen - expected).powi(2) / expected.max(8.0);
    let freedom = bins.len() as f64;
    (bins.iter().chain([&pool]).map(term).sum::<f64>() - freedom) / (2.0 * freedom).sqrt()
}

fn draw(probe: &Probe, kernel: &str, given: Vec4) -> Vec<Vec4> {
    let mut dice = Dice(7);
    let questions: Vec<_> = (0..SAMPLES)
        .map(|_| [dice.three().extend(0.0), Vec4::Z])
        .collect();
    probe
        .ask(kernel, given, &questions)
        .iter()
        .map(|answer| answer[0])
        .collect()
}

/// The samples that fall in each bin. Failed ones fall in none.
fn histogram(samples: &[Vec4]) -> Vec<f64> {
    let mut seen = vec![0.0; BINS * BINS];
    for direction in samples
        .iter()
        .filter_map(|sample| sample.truncate().try_normalize())
    {
        let turn = (direction.y.atan2(direction.x) / std::f32::consts::TAU).rem_euclid(1.0);
        let [row, column] =
            [0.5 + 0.5 * direction.z, turn].map(|u| ((u * BINS as f32) as usize).min(BINS - 1));
        seen[row * BINS + column] += 1.0;
    }
    seen
}

/// The samples that the stated density puts in each bin.
fn integral(probe: &Probe, kernel: &str, given: Vec4) -> Vec<f64> {
    let (mut dice, side) = (Dice(8), BINS * POINTS);
    let point = |i: usize| {
        let [height, turn] =
            [i / side, i % side].map(|cell| (cell as f32 + dice.roll()) / side as f32);
        [Vec4::splat(0.5), on_sphere(height, turn).extend(0.0)]
    };
    let questions: Vec<_> = (0..side * side).map(point).collect();
    let mut expected = vec![0.0; BINS * BINS];
    let each = SAMPLES as f64 * 4.0 * std::f64::consts::PI / questions.len() as f64;
    for (i, answer) in probe.ask(kernel, given, &questions).iter().enumerate() {
        expected[i / side / POINTS * BINS + i % side / POINTS] += each * f64::from(answer[1].w);
    }
    expected
}

fn lobe_probe(material: crate::scene::InlineMaterial) -> Probe {
    Probe::new(&Scene::default().with(SPHERE, Affine3A::IDENTITY, material))
}

#[test]
fn every_lobe_is_sampled_with_its_pdf() {
    // Head on and grazing, from outside a solid and from inside.
    let views = [(0.5, 0.9, 1.5), (0.9, 0.25, 1.5), (0.7, 0.75, 1.0 / 1.5)];
    for (name, material) in [of_every_lobe(0.6), of_every_classic_lobe(0.6)].concat() {
        let probe = lobe_probe(material);
        for (aside, up, eta) in views {
            let given = Vec3::new(aside, 0.3 * aside, up).normalize().extend(eta);
            let score = score(
                &histogram(&draw(&probe, "sample_bsdf", given)),
                &integral(&probe, "sample_bsdf", given),
            );
            assert!(score < SUSPICIOUS, "{name} from {given} scores {score}");
        }
    }
}

fn assert_follows_its_pdf(probe: &Probe, kernel: &str, given: Vec4) {
    let seen = histogram(&draw(probe, kernel, given));
    let score = score(&seen, &integral(probe, kernel, given));
    assert!(score < SUSPICIOUS, "{given} scores {score}");
}

#[test]
fn hair_and_dispersive_glass_are_sampled_with_their_pdfs() {
    use crate::scene::Material;
    let hair = |color, roughness: f32, azimuthal_roughness| Material {
        roughness: roughness.into(),
        azimuthal_roughness,
        ..Material::hair(color)
    };
    let prism = Material {
        abbe: 2.0,
        ..glass(0.6, 1.5)
    };
    for material in [
        hair(Vec3::ONE, 0.3, 0.3),
        hair(Vec3::new(0.6, 0.2, 0.05), 0.7, 0.9),
        prism,
    ] {
        let probe = lobe_probe(material);
        for view in [Vec3::new(0.1, 0.3, 0.9), Vec3::new(-0.8, 0.2, 0.4)] {
            assert_follows_its_pdf(&probe, "sample_bsdf", view.normalize().extend(1.5));
        }
    }
}

#[test]
fn the_phase_function_is_sampled_with_its_pdf() {
    let probe = lobe_probe(matte(1.0));
    for g in [-0.7, 0.0, 1e-4, 0.3, 0.85] {
        assert_follows_its_pdf(&probe, "sample_phase", Vec4::new(0.6, 0.0, 0.8, g));
    }
}

#[test]
fn a_pdf_that_is_a_little_off_is_caught() {
    let given = Vec4::new(0.6, 0.0, 0.8, 1.5);
    let seen = histogram(&draw(&lobe_probe(metal(0.6)), "sample_bsdf", given));
    assert!(
        score(
            &seen,
            &integral(&lobe_probe(metal(0.63)), "sample_bsdf", given)
        ) > SUSPICIOUS
    );
}

#[test]
fn every_light_with_a_size_is_sampled_with_its_pdf() {
    let quad =
        || Scene::default().with_quad([-1., -1., 0.7], [0., 2., 0.5], [2., 0., 0.], glowing(1.0));
    let alone = |shape, transform, material| Scene::default().with(shape, transform, material);
    let two_sided = crate::scene::Material {
        double_sided: true,
        ..glowing(1.0)
    };
    let triangle = Mesh {
        positions: vec![
            Vec3::new(2.0, 0.0, 0.3),
            Vec3::new(0.0, 1.5, 0.1),
            Vec3::new(-0.5, -0.5, 1.0),
        ],
        triangles: vec![[0, 1, 2]],
        ..Mesh::default()
    };
    let with_sky = |scene: Scene| scene.under(patchy_sky());
    let lights = [
        ("quad", quad()),
        (
            "triangle",
            alone(Some(triangle), Affine3A::IDENTITY, two_sided.clone()),
        ),
        (
            "sphere",
            alone(SPHERE, at([1.0, 0.5, 1.0], [1.1; 3]), glowing(1.0)),
        ),
        (
            "egg",
            alone(SPHERE, at([1.0, 0.5, 1.0], [0.6, -1.8, 1.0]), glowing(1.0)),
        ),
        (
            "dome",
            alone(
                SPHERE,
                at([0.3, 0.0, 0.2], [1.0, 2.0, 1.0]),
                two_sided.clone(),
            ),
        ),
        (
            "tree",
            alone(
                faceted(globe(7)),
                at([0.3, 0.1, 0.2], [1.0, 1.5, 1.0]),
                two_sided,
            ),
        ),
        ("sky", with_sky(Scene::default())),
        (
            "tilted sky",
            Scene::default().under(crate::scene::Environment {
                tilt: glam::Quat::from_rotation_z(1.0),
                ..patchy_sky()
            }),
        ),
        ("sky and quad", with_sky(quad())),
    ];
    for (name, scene) in lights {
        let probe = Probe::new(&scene);
        for normal in [Vec4::ZERO, Vec4::new(0.6, 0.0, 0.8, 0.0)] {
            let samples = draw(&probe, "illuminate", normal);
            let score = score(
                &histogram(&samples),
                &integral(&probe, "illuminate", normal),
            );
            assert!(score < SUSPICIOUS, "{name} about {normal} scores {score}");
            if name != "sky and quad" {
                let found: Vec<_> = samples
                    .iter()
                    .filter(|s| s.w > 0.0)
                    .map(|&s| [Vec4::ZERO, s])
                    .collect();
                let again = probe.ask("illuminate", normal, &found);
                let differs = found
                    .iter()
                    .zip(again)
                    .filter(|(sampled, again)| (again[1].w / sampled[1].w - 1.0).abs() > 0.01);
                assert!(
                    differs.count() < found.len() / 500,
                    "{name}: a ray finds another density"
                );
            }
        }
    }
}

#[test]
fn points_spots_and_distant_lights_are_chosen_with_their_chances() {
    let (mut dice, mut scene, mut directions) = (Dice(3), Scene::default(), Vec::new());
    for i in 0..60 {
        let towards = dice.direction();
        let (position, direction) = (towards * (1.0 + dice.roll()), -towards);
        let kinds = [
            LightKind::Point { position },
            LightKind::Directional { direction },
            LightKind::Spot {
                position,
                direction,
                inner: 20.0,
                outer: 40.0,
            },
        ];
        scene = scene.with_light(kinds[i % 3], 0.5 + 3.0 * dice.roll());
        directions.push(towards);
    }
    let (mut seen, mut expected) = (vec![0.0; 60], vec![0.0; 60]);
    for sample in draw(&Probe::new(&scene), "illuminate", Vec4::ZERO) {
        let light = directions
            .iter()
            .position(|d| d.abs_diff_eq(sample.truncate(), 1e-3))
            .unwrap();
        seen[light] += 1.0;
        expected[light] = f64::from(sample.w) * SAMPLES as f64;
    }
    assert!(seen.iter().all(|count| *count > 0.0));
    assert!(score(&seen, &expected) < SUSPICIOUS);
}
