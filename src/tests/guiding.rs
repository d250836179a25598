//! A learned guide cuts the noise, and changes neither the picture's mean nor how it may be split.

use super::scenes::*;
use super::*;
use crate::render::Region;
use crate::scene::*;
use std::f32::consts::PI;

/// Its stages begin at samples 256 and 1,024, and train on few paths.
fn learning(design: Design, guiding: Option<bool>) -> Settings {
    Settings {
        guiding,
        unguided_paths: 1 << 18,
        max_bounces: 6,
        ..square(design, 32)
    }
}

fn after_two_stages(design: Design, guiding: bool) -> Settings {
    Settings {
        first_sample: 1024,
        ..learning(design, Some(guiding))
    }
}

/// A wall that is lit only by a bright patch on the floor, from a lamp that faces away from it.
fn lit_indirectly() -> Scene {
    facing(1.0)
        .with_wall(0.0, 4.0, matte(0.5))
        .with_quad([-2., -1., 4.], [4., 0., 0.], [0., 0., -4.], matte(0.8))
        .with_quad(
            [-0.1, -0.8, 0.9],
            [0.2, 0., 0.],
            [0., 0., 0.2],
            glowing(100.0),
        )
}

fn a_guided_furnace_is_as_bright_as_its_series_says(design: Design) {
    let walls = Material {
        double_sided: true,
        emission: Vec3::ONE.into(),
        ..matte(0.5)
    };
    let scene = facing(4.0)
        .with_box([0.; 3], [5., 7., 12.], walls)
        .with(SPHERE, at([-1., 0., 0.], [0.9; 3]), metal(0.7))
        .with(SPHERE, at([1., 0., 0.], [0.9; 3]), glass(0.0, 1.5));
    let settings = Settings {
        max_bounces: 64,
        ..after_two_stages(design, true)
    };
    assert_near(
        mean(&render(&scene, settings, 64)),
        2.0,
        0.005,
        "the furnace",
    );
}

fn near_lights_keep_their_power_when_sampled_by_solid_angle(design: Design) {
    let triangle = Mesh {
        positions: vec![Vec3::ZERO, Vec3::Y, Vec3::X],
        triangles: vec![[0, 1, 2]],
        ..Mesh::default()
    };
    let wall = || {
        facing(0.002)
            .seen_from(0.1 * Vec3::Z)
            .with_wall(0.0, 0.01, matte(1.0))
    };
    let square = wall().with_quad([0., 0., 1.], [0., 1., 0.], [1., 0., 0.], glowing(1.0));
    let half = wall().with(Some(triangle), at([0., 0., 1.], [1.; 3]), glowing(1.0));
    // Lambert's formula for the form factor of a polygon. Only the edges that do not lie over the point count.
    let wanted = [
        0.5f32.sqrt() * 0.5f32.sqrt().atan() / PI,
        (PI / 3.0) / 3f32.sqrt() / (2.0 * PI),
    ];
    for (scene, wanted) in [square, half].iter().zip(wanted) {
        assert_near(
            mean(&render(scene, after_two_stages(design, true), 32)),
            wanted,
            0.005,
            "the wall",
        );
    }
}

fn a_guide_keeps_the_mean_of_every_feature(design: Design) {
    let [guided, plain] =
        [true, false].map(|it| render(&everything(), after_two_stages(design, it), 256));
    assert!(difference(&guided, &plain) > 0.01, "no guide was followed");
    assert_near(mean(&guided) / mean(&plain), 1.0, 0.01, "guided over plain");
}

fn a_guide_finds_indirect_light(design: Design) {
    let [guided, plain] = [true, false].map(|guiding| {
        let settings = |seed| Settings {
            seed,
            ..after_two_stages(design, guiding)
        };
        let [one, other] = [1, 2].map(|seed| render(&lit_indirectly(), settings(seed), 32));
        (difference(&one, &other), mean(&one) + mean(&other))
    });
    assert!(guided.0 < 0.5 * plain.0, "{guided:?} against {plain:?}");
    assert_near(guided.1 / plain.1, 1.0, 0.05, "guided over plain");
}

/// Renders 16 samples whole; and again in two regions, the later samples first, with all that was learned forgotten in between.
pub fn assert_splits(scene: &Scene, settings: Settings) {
    let whole = with_session(scene, settings.clone(), |it| sample(it, 16));
    let mut sums = vec![DVec3::ZERO; whole.sums.len()];
    let [width, height] = settings.size;
    for (first, count) in [(11, 5), (0, 11)] {
        for (top, rows) in [(0, 5), (5, height - 5)] {
            let part = Settings {
                region: Some(Region {
                    origin: [0, top],
                    size: [width, rows],
                }),
                first_sample: settings.first_sample + first,
                ..settings.clone()
            };
            let film = with_session(scene, part, |session| {
                let saved = sample(session, 2);
                session.integrator.restore(&saved).unwrap();
                sample(session, count)
            });
            let rest = sums[(top * width) as usize..].iter_mut();
            rest.zip(film.sums)
                .for_each(|(sum, more)| *sum += DVec3::from(more));
        }
    }
    assert!(sums.iter().any(|it| it.x > 0.0));
    for (parts, whole) in sums.iter().zip(whole.sums) {
        assert!(
            parts.abs_diff_eq(whole.into(), 1e-6 * parts.max_element()),
            "{parts} and {whole:?}"
        );
    }
}

fn parts_that_cross_a_stage_add_up_to_the_whole(design: Design) {
    assert_splits(
        &lit_indirectly(),
        Settings {
            first_sample: 248,
            ..learning(design, Some(true))
        },
    );
}

fn a_guide_is_followed_only_where_it_pays(design: Design) {
    let is_guided = |scene: &Scene| {
        let [chosen, plain] = [None, Some(false)].map(|it| {
            let settings = Settings {
                first_sample: 1024,
                ..learning(design, it)
            };
            render(scene, settings, 4)
        });
        chosen.pixels != plain.pixels
    };
    assert!(is_guided(&lit_indirectly()));
    assert!(!is_guided(&furnace(1.0).with_wall(0.0, 4.0, matte(0.5))));
}

under_both_designs!(
    a_guided_furnace_is_as_bright_as_its_series_says,
    near_lights_keep_their_power_when_sampled_by_solid_angle,
    a_guide_keeps_the_mean_of_every_feature,
    a_guide_finds_indirect_light,
    parts_that_cross_a_stage_add_up_to_the_whole,
    a_guide_is_followed_only_where_it_pays,
);
