//! A moving camera reuses light samples, and a still one does not.

use super::scenes::*;
use super::*;
use crate::scene::*;

/// Hundreds of small lamps of one colour before a wall.
fn lamps() -> Scene {
    let (mut dice, mut scene) = (
        Dice(3),
        facing(2.0)
            .with_wall(0.0, 8.0, plastic(0.5))
            .seen_from(0.05 * Vec3::Z),
    );
    for _ in 0..300 {
        let position = dice.three() * Vec3::new(4.0, 4.0, 0.5) - Vec3::new(2.0, 2.0, -0.1);
        let spot = LightKind::Spot {
            position,
            direction: Vec3::NEG_Z + (dice.three() - 0.5),
            inner: 20.0,
            outer: 40.0,
        };
        scene = scene.with_light(spot, 0.1);
    }
    scene.under(Environment {
        color: Vec3::splat(0.02),
        ..patchy_sky()
    })
}

fn many_lights_are_cleaner_at_one_sample_while_the_camera_moves(design: Design) {
    let (scene, settings) = (
        lamps(),
        Settings {
            max_bounces: 1,
            ..square(design, 256)
        },
    );
    let [moving, still, converged] = with_session(&scene, settings, |session| {
        let mut moving = sample(session, 1);
        for _ in 0..8 {
            update(session, |it| {
                it.shutter.iter_mut().for_each(|camera| {
                    camera.eye.x += 0.02;
                    camera.target.x += 0.02;
                });
            });
            moving = sample(session, 1);
        }
        session.integrator.restart().unwrap();
        [moving, sample(session, 1), sample(session, 64)].map(|it| it.picture())
    });
    let [reused, plain] = [&moving, &still].map(|it| difference(&converged, it));
    assert!(reused < 0.4 * plain, "{reused} against {plain}");
    assert_near(
        mean(&moving) / mean(&converged),
        1.0,
        0.06,
        "moving over still",
    );
}

under_both_designs!(many_lights_are_cleaner_at_one_sample_while_the_camera_moves);
