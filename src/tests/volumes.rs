//! Fog and smoke against closed forms.

use super::scenes::*;
use super::*;
use crate::scene::*;
use std::f32::consts::PI;

const COLORED: Vec3 = Vec3::new(0.3, 1.0, 2.5);

fn backlit() -> Scene {
    facing(0.5).with_wall(-2.0, 4.0, glowing(1.0))
}

fn slab(scene: Scene, material: InlineMaterial) -> Scene {
    scene.with_box([0.0; 3], [3.0, 3.0, 1.0], material)
}

fn beers_law_holds_for_rays_from_the_camera(design: Design) {
    let ink = || fog(COLORED, 0.0);
    let mut all_around = backlit();
    let thin = all_around.add_inline(&fog(0.1 * COLORED, 0.0)).unwrap();
    all_around.set_fog(Some(thin)).unwrap();
    let bubble = Material {
        solid: true,
        ..fog(Vec3::ZERO, 0.0)
    };
    let cases = [
        ("slab", slab(backlit(), ink()), 1.0),
        ("grid", slab(backlit(), with_grid(ink(), ramp())), 1.0),
        (
            "overlapping",
            slab(backlit(), ink()).with_box(
                [0.0, 0.0, 0.4],
                [2.0, 2.0, 0.5],
                with_grid(ink(), ramp()),
            ),
            1.5,
        ),
        (
            "touching",
            slab(backlit(), ink()).with_box(
                [0.0, 0.0, 0.75],
                [2.0, 2.0, 0.5],
                fog(0.5 * COLORED, 0.0),
            ),
            1.25,
        ),
        (
            "camera inside",
            backlit().with_box([0.0, 0.0, 5.0], [2.0; 3], ink()),
            1.0,
        ),
        (
            "a solid displaces it",
            slab(backlit(), ink()).with_box([0.0; 3], [2.0, 2.0, 0.4], tinted(1.0)),
            0.6,
        ),
        ("so does a bubble", slab(all_around.clone(), bubble), 0.6),
        ("all around", all_around, 0.7),
    ];
    for (name, scene, depth) in cases {
        let got = mean(&render(&scene, square(design, 32), 64));
        assert_color(got, (-depth * COLORED).exp(), 0.04, name);
    }
}

/// The wall is seen from below the volumes, and lit through them.
fn beers_law_holds_for_shadow_rays(design: Design) {
    let ink = || fog(COLORED, 0.0);
    let lit = |kind, intensity| {
        let mut scene = facing(0.01)
            .with_wall(-1.0, 0.1, matte(1.0))
            .with_light(kind, intensity);
        scene
            .set_camera(Camera {
                eye: -0.9 * Vec3::Z,
                target: Vec3::NEG_Z,
                ..scene.camera()
            })
            .unwrap();
        scene
    };
    let sun = || {
        lit(
            LightKind::Directional {
                direction: Vec3::NEG_Z,
            },
            PI,
        )
    };
    let bulb = lit(
        LightKind::Point {
            position: Vec3::ZERO,
        },
        PI,
    );
    let pane = Material {
        solid: false,
        density: COLORED,
        albedo: Vec3::ZERO,
        ..glass(0.0, 1.0)
    };
    let cases = [
        ("slab", slab(sun(), ink()), 1.0),
        ("grid", slab(sun(), with_grid(ink(), ramp())), 1.0),
        (
            "two",
            slab(sun(), ink()).with(SPHERE, at([0.0, 0.0, 0.5], [0.25; 3]), ink()),
            1.5,
        ),
        ("behind a thin wall", slab(sun(), pane), 1.0),
        ("light inside", slab(bulb, ink()), 0.5),
    ];
    for (name, scene, depth) in cases {
        let got = mean(&render(&scene, square(design, 32), 64));
        assert_color(got, (-depth * COLORED).exp(), 0.04, name);
    }
}

fn media_that_absorb_nothing_vanish_in_the_furnace(design: Design) {
    let milk = |g| Material {
        phase_anisotropy: g,
        ..fog(2.0 * COLORED, 1.0)
    };
    let in_glass = Material {
        density: COLORED,
        albedo: Vec3::ONE,
        ..glass(0.3, 1.4)
    };
    let cases = [
        ("forwards", slab(furnace(1.0), milk(0.8))),
        ("backwards", slab(furnace(1.0), milk(-0.4))),
        ("grid", slab(furnace(1.0), with_grid(milk(0.3), ramp()))),
        (
            "overlapping",
            slab(furnace(1.0), with_grid(milk(0.0), ramp())).with(
                SPHERE,
                at([0.0; 3], [0.8; 3]),
                milk(0.6),
            ),
        ),
        (
            "in glass",
            furnace(1.0).with(SPHERE, at([0.0; 3], [1.0; 3]), in_glass),
        ),
        (
            "from inside",
            furnace(1.0).with(SPHERE, at([0.0, 0.0, 5.0], [1.0; 3]), milk(0.0)),
        ),
    ];
    for (name, scene) in cases {
        // Light samples find a map, and only rays find a plain colour.
        let map = Environment {
            map: Some(image([4, 2], |_| Vec3::ONE)),
            ..white()
        };
        for scene in [scene.clone(), scene.under(map)] {
            assert_near(mean(&render(&scene, deep(design, 8), 512)), 1.0, 0.02, name);
        }
    }
}

fn a_medium_glows_by_its_depth(design: Design) {
    let flame = |density| Material {
        medium_emission: Vec3::ONE,
        ..fog(density, 0.0)
    };
    let mut clear = flame(Vec3::ZERO);
    clear.grids.emission = Some(ramp());
    let absorbed = (1.0 - (-COLORED).exp()) / COLORED;
    for (material, wanted) in [
        (flame(Vec3::ZERO), Vec3::ONE),
        (clear, Vec3::ONE),
        (flame(COLORED), absorbed),
        (with_grid(flame(COLORED), ramp()), absorbed),
    ] {
        let got = mean(&render(
            &slab(facing(0.5), material),
            square(design, 8),
            256,
        ));
        assert_color(got, wanted, 0.02, wanted);
    }
}

/// In thin fog, a ray that passes a point light at a distance gathers the angle that it spans over that distance.
fn a_lamp_in_fog_has_its_halo_with_little_noise(design: Design) {
    let (density, distance) = (1e-3, 0.02);
    let scene = facing(1e-4)
        .with_box([0.0; 3], [2.0; 3], fog([density; 3], 1.0))
        .with_light(
            LightKind::Point {
                position: distance * Vec3::X,
            },
            1.0,
        );
    let wanted = density / (4.0 * PI) * 2.0 * distance.recip().atan() / distance;
    for pixel in render(
        &scene,
        Settings {
            max_bounces: 1,
            ..square(design, 4)
        },
        64,
    )
    .pixels
    {
        assert_near(pixel.into(), wanted, 0.05, "halo");
    }
}

fn a_guide_changes_no_mean(design: Design) {
    let scene = room()
        .with_box([0.0; 3], [1.9; 3], with_grid(fog([0.8; 3], 0.9), ramp()))
        .with_box([0.5, 0.0, 0.5], [0.8; 3], fog([2.0; 3], 0.9));
    let [plain, guided] = [false, true].map(|guiding| {
        let settings = Settings {
            guiding: Some(guiding),
            unguided_paths: 1 << 14,
            ..square(design, 16)
        };
        mean(&render(&scene, settings, 1024))
    });
    assert_color(guided, plain, 0.02, "guided");
}

fn smoke_covers_what_is_behind_it_by_what_it_stops(design: Design) {
    for material in [
        fog([1.0; 3], 0.0),
        fog([1.0; 3], 0.7),
        with_grid(fog([1.0; 3], 0.7), ramp()),
    ] {
        let settings = Settings {
            transparent: true,
            ..square(design, 8)
        };
        let aovs = render(&slab(furnace(0.5), material.clone()), settings, 256)
            .aovs
            .unwrap();
        let alpha = aovs.iter().map(|it| it.alpha).sum::<f32>() / aovs.len() as f32;
        assert_near(
            Vec3::splat(alpha),
            1.0 - (-1f32).exp(),
            0.02,
            material.albedo,
        );
        // Its boundary, at 4.5, is not what is seen.
        let is_inside = |depth: f32| (4.5..5.5).contains(&depth) && depth != 4.5;
        assert!(
            material.albedo == Vec3::ZERO
                || aovs.iter().all(|it| is_inside(it.depth) && it.id == 1)
        );
    }
}

fn no_density_keeps_a_path_going_for_ever(design: Design) {
    // The blue channel never collides, though the red one asks for a collision at every step.
    for material in [
        fog([1e12; 3], 1.0),
        with_grid(fog([1e12, 0.0, 0.0], 1.0), ramp()),
    ] {
        let (scene, settings) = (slab(furnace(0.5), material), square(design, 4));
        let film = with_session(&scene, settings, |session| sample(session, 4));
        assert_eq!(film.samples(), 64);
        assert!(mean(&film.picture()).max_element() <= 3.0);
    }
}

under_both_designs! {
    beers_law_holds_for_rays_from_the_camera,
    beers_law_holds_for_shadow_rays,
    media_that_absorb_nothing_vanish_in_the_furnace,
    a_medium_glows_by_its_depth,
    a_lamp_in_fog_has_its_halo_with_little_noise,
    a_guide_changes_no_mean,
    smoke_covers_what_is_behind_it_by_what_it_stops,
    no_density_keeps_a_path_going_for_ever,
}
