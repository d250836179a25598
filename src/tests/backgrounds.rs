//! What shows behind a scene: a background, or nothing, through glass and in a floor's reflection.

use super::scenes::*;
use super::*;
use crate::scene::*;

fn before(mut scene: Scene, background: Background) -> Scene {
    scene.set_background(Some(background)).unwrap();
    scene
}

/// The mean colour and the mean alpha.
fn cut_out(design: Design, scene: &Scene) -> (Vec3, f32) {
    let picture = render(
        scene,
        Settings {
            transparent: true,
            ..deep(design, 32)
        },
        32,
    );
    (
        mean(&picture),
        picture
            .aovs
            .iter()
            .flatten()
            .map(|it| it.alpha)
            .sum::<f32>()
            / 1024.0,
    )
}

fn a_background_is_seen_and_lights_nothing(design: Design) {
    let half = || {
        furnace(2.0).with_quad(
            [0.0, -2.0, 0.0],
            [2.0, 0.0, 0.0],
            [0.0, 4.0, 0.0],
            matte(0.5),
        )
    };
    let scene = before(
        half(),
        Background::Gradient {
            top: Vec3::X,
            bottom: Vec3::Z,
        },
    );
    let wanted = [[0.75, 0.0, 0.25], [0.5; 3], [0.25, 0.0, 0.75], [0.5; 3]];
    assert_eq!(render(&scene, square(design, 2), 4).pixels, wanted);

    // It is twice as wide as the picture, which shows its middle.
    let image = image([4, 2], |i| Vec3::splat(i as f32));
    let scene = before(
        half(),
        Background::Picture {
            image,
            file: "".into(),
            strength: 2.0,
        },
    );
    let pixels = render(&scene, square(design, 2), 4).pixels;
    assert_near(pixels[0].into(), 2.0, 1e-5, "top left");
    assert_near(pixels[2].into(), 10.0, 1e-5, "bottom left");
}

fn a_blurred_map_keeps_its_light_and_its_place(design: Design) {
    let map = image([64, 32], |i| Vec3::splat(f32::from(i % 64 < 16)));
    let sky = Environment {
        map: Some(map),
        rotation: 90.0,
        ..Environment::constant(Vec3::splat(2.0))
    };
    let mut scene = facing(1.0)
        .with(SPHERE, at([0.0, 99.0, 0.0], [0.01; 3]), matte(0.0))
        .under(sky);
    scene
        .set_camera(Camera {
            projection: Projection::Panorama,
            ..scene.camera()
        })
        .unwrap();
    let settings = || Settings {
        size: [32, 5],
        ..square(design, 1)
    };
    let row = |scene: &Scene| {
        render(scene, settings(), 64).pixels[64..96]
            .iter()
            .map(|it| it[0])
            .collect::<Vec<_>>()
    };
    let (sharp, soft) = (row(&scene), row(&before(scene, Background::Blurred(30.0))));
    assert_near(
        Vec3::splat(soft.iter().sum()),
        sharp.iter().sum(),
        0.02,
        "in all",
    );
    assert!(
        sharp
            .iter()
            .zip(&soft)
            .all(|(a, b)| (*a > 1.0) == (*b > 1.0)),
        "{sharp:?} {soft:?}"
    );
    assert!(
        soft.iter().filter(|it| (0.2..1.8).contains(*it)).count() >= 6,
        "{soft:?}"
    );
}

fn smooth_glass_lets_through_what_fresnel_says(design: Design) {
    let passed = 0.96f32.powi(2);
    let slab = furnace(0.5).with_box([0.0; 3], [3.0, 3.0, 0.2], glass(0.0, 1.5));
    let (color, alpha) = cut_out(design, &slab);
    assert_near(color, 1.0 - passed, 0.05, "the reflections");
    assert_near(Vec3::splat(alpha), 1.0 - passed, 0.05, "their alpha");
    let red = mean(&render(
        &before(slab, Background::Color(Vec3::X)),
        deep(design, 32),
        32,
    ));
    assert_color(
        red,
        Vec3::new(1.0, 1.0 - passed, 1.0 - passed),
        0.05,
        "over a background",
    );

    let dark = furnace(0.5).with_box([0.0; 3], [3.0, 3.0, 1.0], tinted(0.25));
    assert_near(Vec3::splat(cut_out(design, &dark).1), 0.75, 0.01, "tinted");
    let frosted = furnace(0.5).with_box([0.0; 3], [3.0, 3.0, 0.2], glass(0.5, 1.5));
    assert_eq!(cut_out(design, &frosted).1, 1.0);
}

fn a_catcher_behind_glass_is_as_clear_as_without_it(design: Design) {
    let catcher = Material {
        shadow_catcher: true,
        ..matte(0.7)
    };
    let scene =
        furnace(0.05)
            .with_wall(-9.0, 1.0, catcher)
            .with_box([0.0; 3], [0.1; 3], glass(0.0, 1.0));
    let (color, alpha) = cut_out(design, &scene);
    assert!(color == Vec3::ZERO && alpha < 0.01, "{color} {alpha}");
}

fn a_catchers_albedo_is_what_shows_through_it(design: Design) {
    let catcher = Material {
        shadow_catcher: true,
        ..matte(0.7)
    };
    let color = Vec3::new(0.125, 0.25, 0.5);
    let scene = before(
        furnace(1.0).with_wall(0.0, 1.0, catcher),
        Background::Color(color),
    );
    let settings = Settings {
        aovs: true,
        ..square(design, 2)
    };
    for aovs in render(&scene, settings, 4).aovs.unwrap() {
        assert_eq!((aovs.id, aovs.albedo), (1, color.into()));
    }
}

fn a_catcher_keeps_the_reflection_of_an_object_and_not_of_the_sky(design: Design) {
    let floor = || {
        let catcher = Material {
            shadow_catcher: true,
            reflection: 0.3,
            ..matte(0.7)
        };
        furnace(0.05)
            .with_wall(0.0, 1.0, catcher)
            .seen_from(Vec3::new(-3.0, 0.0, 3.0))
    };
    let green = Material {
        unlit: true,
        ..Material::diffuse(Vec3::Y)
    };
    let mirrored = floor().with(SPHERE, at([9.0, 0.0, 9.0], [0.2; 3]), green);
    let (color, alpha) = cut_out(design, &mirrored);
    assert_color(color, 0.3 * Vec3::Y, 0.02, "the reflection");
    assert_near(Vec3::splat(alpha), 0.3, 0.02, "its alpha");
    assert_color(
        mean(&render(&mirrored, square(design, 32), 32)),
        Vec3::new(0.7, 1.0, 0.7),
        0.02,
        "over the sky",
    );
    let (color, alpha) = cut_out(design, &floor());
    assert!(color == Vec3::ZERO && alpha < 1e-5, "{color} {alpha}");
}

fn an_empty_floor_that_mirrors_shows_the_map_behind_it(design: Design) {
    let sky = Environment {
        map: Some(image([64, 32], |i| Vec3::splat((i % 64) as f32))),
        ..Environment::constant(Vec3::ONE)
    };
    let catcher = Material {
        shadow_catcher: true,
        reflection: 0.6,
        ..matte(0.7)
    };
    let empty = facing(0.05)
        .with(SPHERE, at([0.0, 99.0, -9.0], [0.01; 3]), matte(0.0))
        .under(sky);
    let [empty, floor] = [empty.clone(), empty.with_wall(0.0, 1.0, catcher)]
        .map(|it| it.seen_from(Vec3::new(-3.0, 0.0, 3.0)));
    for background in [None, Some(Background::Blurred(10.0))] {
        let [expected, seen] = [&empty, &floor].map(|scene| {
            let mut scene = scene.clone();
            scene.set_background(background.clone()).unwrap();
            mean(&render(&scene, square(design, 8), 32))
        });
        assert_color(seen, expected, 0.01, "behind the floor");
    }
}

under_both_designs! {
    an_empty_floor_that_mirrors_shows_the_map_behind_it,
    a_background_is_seen_and_lights_nothing,
    a_blurred_map_keeps_its_light_and_its_place,
    smooth_glass_lets_through_what_fresnel_says,
    a_catcher_behind_glass_is_as_clear_as_without_it,
    a_catchers_albedo_is_what_shows_through_it,
    a_catcher_keeps_the_reflection_of_an_object_and_not_of_the_sky,
}
