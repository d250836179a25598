//! Glass whose index varies with the wavelength.

use super::scenes::*;
use super::*;
use crate::formats::channel_responses;
use crate::scene::*;
use glam::{Affine3A, Vec2};

fn flint(roughness: f32, abbe: f32) -> InlineMaterial {
    Material {
        abbe,
        ..glass(roughness, 1.6)
    }
}

fn white_stays_white(design: Design) {
    for roughness in [0.0, 0.3] {
        let scene = furnace(1.0).with(SPHERE, at([0.0; 3], [1.0; 3]), flint(roughness, 10.0));
        assert_near(
            mean(&render(&scene, deep(design, 32), 64)),
            1.0,
            0.025,
            roughness,
        );
    }
}

/// The view goes in square to one face of a wedge, and out of the other towards a wall that is lit on one side of a line.
/// Each channel is as bright as the share of its wavelengths that Snell's law turns past that line.
fn a_prism_turns_each_wavelength_by_snells_law(design: Design) {
    let (apex, abbe, far) = (25f32.to_radians(), 20.0, 200.0);
    let ior = |nm: f32| 1.6 + 0.6 / abbe * (523_655.0 / (nm * nm) - 1.5168);
    let landing = |nm: f32| far * ((ior(nm) * apex.sin()).asin() - apex).tan();
    let mut wedge = Mesh::cube();
    for point in wedge.positions.iter_mut() {
        point.z = if point.z < 0.0 {
            -point.x * apex.tan()
        } else {
            1.0
        };
    }
    let seen = |from: f32| {
        let scene = facing(1e-3)
            .with(Some(wedge.clone()), Affine3A::IDENTITY, flint(0.0, abbe))
            .with_quad(
                [from, -9.0, -far],
                [100.0 - from, 0.0, 0.0],
                [0.0, 18.0, 0.0],
                glowing(1.0),
            );
        mean(&render(
            &scene,
            Settings {
                max_bounces: 2,
                ..square(design, 8)
            },
            512,
        ))
    };
    let whole = seen(0.0);
    for edge in [455.0, 500.0, 545.0, 610.0] {
        let part = |keep: &dyn Fn(f32) -> bool| {
            channel_responses()
                .filter(|it| keep(it.0))
                .map(|it| it.1)
                .sum::<Vec3>()
        };
        let (got, wanted) = (
            seen(landing(edge)) / whole,
            part(&|it| it < edge) / part(&|_| true),
        );
        assert!(
            got.abs_diff_eq(wanted, 0.04),
            "{edge} nm: {got}, and not {wanted}"
        );
    }
    assert!(
        Vec2::new(whole.x, whole.z).abs_diff_eq(Vec2::splat(whole.y), 0.03),
        "{whole}"
    );
}

under_both_designs! {
    white_stays_white,
    a_prism_turns_each_wavelength_by_snells_law,
}
