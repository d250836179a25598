//! Light groups, light passes, positions and mattes.

use super::scenes::*;
use super::*;
use crate::device::PixelFormat;
use crate::render::records::*;
use crate::scene::*;
use glam::Vec4;

fn with_all(design: Design, side: u32) -> Settings {
    Settings {
        light_groups: true,
        passes: true,
        ..square(design, side)
    }
}

/// The mean of one of a pixel's vectors.
fn mean_at(compositing: &crate::render::compositing::Compositing, at: usize) -> Vec3 {
    let all = compositing.values.chunks(compositing.layout.stride());
    all.clone().map(|it| it[at]).sum::<Vec4>().truncate() / all.len() as f32
}

/// Each light is of one colour, and lights all that is grey there in that colour alone.
fn three_lights() -> Scene {
    let lamp = |name: &str, kind, color| Light {
        name: name.into(),
        ..Light::new(kind, color)
    };
    let bulb = Material {
        name: "bulb".into(),
        ..Material::emissive(4.0 * Vec3::Z)
    };
    facing(2.0)
        .with_wall(-1.0, 3.0, plastic(0.3))
        .with(SPHERE, at([0.5, 0.5, 0.0], [0.3; 3]), glass(0.0, 1.5))
        .with(SPHERE, at([-0.5, 0.5, 0.0], [0.2; 3]), bulb)
        .with_box([0.0, -0.5, 0.0], [0.8; 3], fog([2.0; 3], 0.9))
        .with(
            SPHERE,
            at([-0.7, -0.5, 0.0], [0.2; 3]),
            Material::subsurface(Vec3::splat(0.8), Vec3::splat(0.05)),
        )
        .with_lamp(Light {
            angle: 20.0,
            ..lamp(
                "sun",
                LightKind::Directional {
                    direction: Vec3::new(0.1, 0.0, -1.0),
                },
                Vec3::Y,
            )
        })
        .with_lamp(Light {
            group: Some("sun".into()),
            ..lamp(
                "spot",
                LightKind::Point {
                    position: Vec3::ONE,
                },
                Vec3::Y,
            )
        })
        .under(Environment::constant(0.3 * Vec3::X))
}

/// The film's own sums are judged, before anything has been fitted to the picture.
fn each_group_holds_its_own_light_and_the_parts_add_up(design: Design) {
    let film = with_session(&three_lights(), with_all(design, 24), |it| sample(it, 16));
    let (all, whole) = (&film.compositing, mean(&film.picture()));
    assert_eq!(all.layout.groups, ["environment", "sun", "bulb"]);
    for (group, color) in Vec3::AXES.into_iter().enumerate() {
        let got = mean_at(all, group);
        assert!(
            got.abs_diff_eq(color * whole, 1e-4 * whole[group]),
            "group {group}: {got} of {whole}"
        );
    }
    for (pixel, color) in all
        .values
        .chunks(all.layout.stride())
        .zip(film.picture().pixels)
    {
        for list in all.layout.light() {
            let sum = pixel[list].iter().sum::<Vec4>().truncate();
            assert!(
                sum.abs_diff_eq(color.into(), 1e-4 * sum.max_element()),
                "{sum} and not {color:?}"
            );
        }
    }
}

fn light_goes_to_the_pass_of_its_first_scattering(design: Design) {
    let wall = |material| furnace(0.5).with_wall(0.0, 9.0, material);
    let pane = Material {
        solid: false,
        ..glass(0.0, 1.0)
    };
    let coated = Material {
        base_color: Vec3::splat(0.5).into(),
        ..plastic(0.0)
    };
    for (name, scene, wanted) in [
        ("matte", wall(matte(0.5)), [0.5, 0.0, 0.0, 0.0]),
        ("metal", wall(metal(0.4)), [0.0, 1.0, 0.0, 0.0]),
        ("plastic", wall(coated), [0.48, 0.04, 0.0, 0.0]),
        ("pane", wall(pane), [0.0, 0.0, 1.0, 0.0]),
        (
            "lamp",
            wall(Material::emissive(Vec3::splat(2.0))),
            [0.0, 0.0, 0.0, 2.0],
        ),
    ] {
        let all = render(&scene, with_all(design, 16), 32).compositing;
        let got = Vec4::from([0, 1, 2, 3].map(|it| mean_at(&all, all.layout.pass(it)).x));
        assert!(got.abs_diff_eq(wanted.into(), 0.01), "{name}: {got}");
    }
}

fn a_pixel_knows_what_covers_it_and_where_that_is(design: Design) {
    let scene = facing(1.0).with_wall(-1.0, 9.0, matte(0.5)).with_quad(
        [0.25, -2.0, 1.0],
        [2.0, 0.0, 0.0],
        [0.0, 4.0, 0.0],
        matte(0.5),
    );
    let all = render(&scene, with_all(design, 1), 256).compositing;
    let mut ranks = [glam::Vec2::ZERO; 3];
    crate::render::compositing::rank(
        bytemuck::cast_slice(&all.values[all.layout.pass(PASS_MATTES)..]).to_vec(),
        &mut ranks,
    );
    assert!(
        ranks[0].abs_diff_eq([1.0, 0.75].into(), 0.005)
            && ranks[1].abs_diff_eq([2.0, 0.25].into(), 0.005)
            && ranks[2].y == 0.0,
        "{ranks:?}"
    );
    let position = all.values[all.layout.pass(PASS_POSITION)];
    assert!(
        position.z == 1.0 && (0.25..=0.5).contains(&position.x),
        "{position}"
    );
}

fn the_window_mixes_as_the_host_does_and_both_as_a_new_render_would(design: Design) {
    let mix = LightMix::from([
        ("sun".into(), Vec3::splat(3.0)),
        ("bulb".into(), Vec3::ZERO),
    ]);
    let (mut picture, shown, look) =
        with_session(&three_lights(), with_all(design, 24), |session| {
            let film = sample(session, 8);
            update(session, |it| it.look.mix = mix.clone());
            let image = DEVICE.image([24; 2], PixelFormat::Rgba8).unwrap();
            session.present(&image).unwrap();
            assert_eq!(session.integrator.samples(), 8);
            (
                film.picture(),
                image.read::<[u8; 4]>().unwrap(),
                session.request().look.clone(),
            )
        });
    let before = mean(&picture);
    picture.mix_lights(&mix);
    assert!(mean(&picture).abs_diff_eq(before * Vec3::new(1.0, 3.0, 0.0), 1e-4));
    let saved = crate::post::apply_look(&DEVICE, &picture, &look).unwrap();
    assert!(
        saved
            .as_flattened()
            .iter()
            .zip(shown.as_flattened())
            .all(|(a, b)| a.abs_diff(*b) <= 1)
    );
}

under_both_designs! {
    each_group_holds_its_own_light_and_the_parts_add_up,
    light_goes_to_the_pass_of_its_first_scattering,
    a_pixel_knows_what_covers_it_and_where_that_is,
    the_window_mixes_as_the_host_does_and_both_as_a_new_render_would,
}
