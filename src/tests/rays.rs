//! Rays find what is there, and neither leak nor meet the surface that they leave.

use super::probe::Probe;
use super::scenes::*;
use super::*;
use crate::render::Dialect;
use crate::scene::Mesh;
use glam::{Affine3A, Quat, Vec4};

/// The device's own dialect and the portable one for GPUs, each with good trees and with quick ones.
fn tracers() -> [(Dialect, usize); 4] {
    let (own, gpu) = (Dialect::of(DEVICE.info()), Dialect::Gpu);
    [(own, usize::MAX), (gpu, usize::MAX), (own, 0), (gpu, 0)]
}

/// Triangles of very mixed sizes and shapes, and spheres, some of them sheared and mirrored.
fn clutter(dice: &mut Dice) -> Scene {
    let mut scene = Scene::default();
    for _ in 0..1 + (8.0 * dice.roll()) as u32 {
        let mut mesh = Mesh::default();
        for i in 0..1 + (300.0 * dice.roll().powi(2)) as u32 {
            let (corner, size) = (dice.direction() * dice.roll(), 0.02 + dice.roll().powi(4));
            mesh.positions.extend([
                corner,
                corner + size * dice.direction(),
                corner + 0.2 * dice.direction(),
            ]);
            mesh.triangles.push([3 * i, 3 * i + 1, 3 * i + 2]);
        }
        for shape in [Some(mesh), SPHERE] {
            let scale = (0.2 + dice.three())
                * if shape.is_some() { 1.0 } else { 0.3 }
                * (dice.roll() - 0.5).signum();
            let turn = Quat::from_scaled_axis(3.0 * dice.direction());
            scene = scene.with(
                shape,
                Affine3A::from_scale_rotation_translation(scale, turn, dice.direction()),
                matte(0.5),
            );
        }
    }
    scene
}

/// The distance to the nearest hit, from every primitive in double precision.
fn by_brute_force(scene: &Scene, origin: Vec3, direction: Vec3) -> f64 {
    let mut all = Vec::new();
    for instance in scene.instances().iter() {
        let inward = instance.transform.as_daffine3().inverse();
        let (o, d) = (
            inward.transform_point3(origin.into()),
            inward.transform_vector3(direction.into()),
        );
        let Some(mesh) = scene.mesh_of(instance) else {
            let half_chord = (o.dot(d).powi(2) - d.dot(d) * (o.dot(o) - 1.0)).sqrt();
            all.extend([-half_chord, half_chord].map(|side| (side - o.dot(d)) / d.dot(d)));
            continue;
        };
        for triangle in 0..mesh.triangles.len() {
            let [a, b, c] = mesh.corners(triangle).map(DVec3::from);
            let solved = glam::DMat3::from_cols(b - a, c - a, -d).inverse() * (o - a);
            all.extend(
                (solved.x.min(solved.y) >= 0.0 && solved.x + solved.y <= 1.0).then_some(solved.z),
            );
        }
    }
    all.into_iter()
        .filter(|t| *t > 0.0)
        .fold(f64::INFINITY, f64::min)
}

#[test]
fn the_bvh_agrees_with_brute_force_on_random_scenes() {
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let scene = clutter(&mut dice);
        let rays: Vec<[Vec4; 2]> = (0..600)
            .map(|i| {
                let direction = if i % 8 == 0 {
                    Vec3::AXES[i % 3]
                } else {
                    dice.direction()
                };
                [
                    (dice.direction() * dice.roll()).extend(3.0 * dice.roll()),
                    direction.extend(0.0),
                ]
            })
            .collect();
        let truth: Vec<f64> = rays
            .iter()
            .map(|[o, d]| by_brute_force(&scene, o.truncate(), d.truncate()))
            .collect();
        assert!(truth.iter().any(|t| t.is_finite()));
        for tracer in tracers() {
            let probe = Probe::with(&scene, tracer);
            let [nearest, any] = [Vec4::ZERO, Vec4::X].map(|given| probe.ask("meet", given, &rays));
            for (i, ([origin, _], &t)) in rays.iter().zip(&truth).enumerate() {
                let (within, hit) = (t < origin.w.into(), nearest[i][0]);
                let what = format!("seed {seed}, {tracer:?}, ray {i}: {hit} for {t}");
                assert_eq!([hit.w >= 0.0, any[i][0].w >= 0.0], [within; 2], "{what}");
                assert!(
                    !within || (hit.truncate().distance(origin.truncate()) - t as f32).abs() < 1e-3,
                    "{what}"
                );
            }
        }
    }
}

#[test]
fn rays_aimed_at_edges_and_corners_do_not_pass_between_triangles() {
    let (mesh, mut dice) = (globe(12), Dice(2));
    for (place, tracer) in places().flat_map(|place| tracers().map(|tracer| (place, tracer))) {
        let scene = Scene::default().with(faceted(mesh.clone()), place, matte(0.5));
        let edges = (0..mesh.triangles.len())
            .map(|i| mesh.corners(i))
            .flat_map(|[a, b, c]| [a, a.lerp(b, 0.5), b.lerp(c, 0.3)]);
        let rays: Vec<[Vec4; 2]> = edges
            .map(|aim| {
                let from = place.transform_point3(0.5 * dice.direction());
                [
                    from.extend(f32::MAX),
                    (place.transform_point3(aim) - from).normalize().extend(0.0),
                ]
            })
            .collect();
        let hits = Probe::with(&scene, tracer).ask("meet", Vec4::ZERO, &rays);
        assert_eq!(
            hits.iter().filter(|hit| hit[0].w < 0.0).count(),
            0,
            "{place} in {tracer:?}"
        );
    }
}

/// An unevenly scaled sphere is behind an instance node.
fn convex_shapes() -> [(Option<Mesh>, Affine3A); 4] {
    [
        (Some(Mesh::cube()), at([0.0; 3], [2.0; 3])),
        (faceted(globe(6)), at([0.0; 3], [1.0, -1.2, 1.0])),
        (SPHERE, Affine3A::IDENTITY),
        (SPHERE, at([0.0; 3], [1.0, 0.8, 1.3])),
    ]
}

fn no_light_leaks_into_a_closed_shape_at_any_scale_or_distance(design: Design) {
    for place in places() {
        for (shape, transform) in convex_shapes() {
            let scene = Scene::default()
                .with(shape, transform, matte(1.0))
                .under(white())
                .seen_from(0.5 * Vec3::Z);
            let picture = render(&scene.transformed(place), square(design, 16), 8);
            assert_eq!(mean(&picture), Vec3::ZERO, "{place} of {transform}");
        }
    }
}

fn a_convex_shape_never_shadows_itself_at_any_scale_or_distance(design: Design) {
    let settings = Settings {
        max_bounces: 1,
        ..square(design, 32)
    };
    for place in places() {
        for (shape, transform) in convex_shapes() {
            let scene = Scene::default()
                .with(shape, transform, matte(1.0))
                .under(white())
                .seen_from(Vec3::new(1.0, 1.5, 2.5));
            let picture = render(&scene.transformed(place), settings.clone(), 8);
            assert_near(mean(&picture), 1.0, 2e-5, (place, transform));
        }
    }
}

fn a_room_looks_the_same_at_any_scale_or_distance(design: Design) {
    let first = render(&room(), square(design, 16), 256);
    for place in places() {
        let picture = render(&room().transformed(place), square(design, 16), 256);
        assert_near(mean(&picture) / mean(&first), 1.0, 0.01, place);
        assert!(difference(&first, &picture) < 0.04, "{place}");
    }
}

under_both_designs! {
    no_light_leaks_into_a_closed_shape_at_any_scale_or_distance,
    a_convex_shape_never_shadows_itself_at_any_scale_or_distance,
    a_room_looks_the_same_at_any_scale_or_distance,
}
