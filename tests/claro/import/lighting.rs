//! What a scene gets when its file is silent: a view, a light and a floor. And environment maps.

use super::*;
use claro::defaults::environment;
use claro::scene::EnvironmentSource;
use claro::scene::Sky;
use claro::scene::{Image, Projection};
use std::f32::consts::{PI, TAU};

/// A floor under a small, downward quad with this emission.
fn room(folder: &Folder, emission: &str) -> Scene {
    folder.write("a.mtl", format!("newmtl floor\nnewmtl lamp\nKe {emission}"));
    let text = "usemtl floor\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nf 1 2 3 4\n\
                usemtl lamp\nv -.1 1 .1\nv .1 1 .1\nv .1 1 -.1\nv -.1 1 -.1\nf 8 7 6 5";
    folder
        .read("a.obj", text, &LoadOptions::default())
        .unwrap()
        .scene
}

#[test]
fn a_model_gets_the_studio_unless_its_lights_light_it() {
    let (lit, labelled) = (room(&Folder::new(), "50"), room(&Folder::new(), "0.1"));
    assert_eq!(
        (lit.environment().map.is_some(), lit.exposure()),
        (false, None)
    );
    assert_eq!(
        (labelled.environment().map.is_some(), labelled.exposure()),
        (true, Some(0.0))
    );
}

#[test]
fn a_glowing_picture_is_a_light_only_if_it_is_brighter_than_white() {
    let folder = Folder::new();
    folder.write("white.png", png([255; 4]));
    let is_light = |emission: &str| {
        folder.write("a.mtl", format!("newmtl floor\nnewmtl sign\nKe {emission}"));
        let text = "usemtl floor\nv -1 0 1\nv 1 0 1\nv 0 0 -1\nf 1 2 3\n\
                    usemtl sign\nv -.5 1 .5\nv .5 1 .5\nv 0 1 -.5\nf 6 5 4";
        let loaded = folder.read("a.obj", text, &LoadOptions::default()).unwrap();
        loaded.scene.environment().map.is_none()
    };
    let emissions = ["1", "1\nmap_Ke white.png", "3\nmap_Ke white.png"];
    assert_eq!(emissions.map(is_light), [true, false, true]);
}

#[test]
fn a_model_of_any_size_and_place_fills_the_view() {
    for (size, offset, aspect) in [
        (1.0, 0.0, 1.0),
        (1e-4, 0.0, 2.0),
        (1e5, 0.0, 0.5),
        (1.0, 1e3, 1.5),
    ] {
        let positions = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|p| size * p + offset);
        let soup = meshes::Soup {
            positions: positions.into(),
            triangles: vec![[0, 1, 2], [1, 2, 3]],
        };
        let scene = Folder::new()
            .read(
                "a.obj",
                soup.obj(false),
                &LoadOptions {
                    aspect: Some(aspect),
                    ..unlit()
                },
            )
            .unwrap()
            .scene;
        let (camera, positions) = (
            scene.camera(),
            positions.map(|p| p - scene.offset().as_vec3()),
        );
        let ([right, up, ahead], Projection::Perspective { fov }) =
            (camera.axes(), camera.projection)
        else {
            panic!()
        };
        let reach = positions.map(|p| p - camera.eye).map(|d| {
            d.dot(up).abs().max(d.dot(right).abs() / aspect)
                / (d.dot(ahead) * (0.5 * fov.to_radians()).tan())
        });
        assert!(
            (0.85..0.95).contains(&reach.into_iter().fold(0.0, f32::max)),
            "{reach:?}"
        );
        assert!(
            ahead.max_element() < 0.0,
            "a three-quarter view looks down and across: {ahead}"
        );
    }
}

#[test]
fn flags_place_the_camera() {
    let camera = |options| {
        Folder::new()
            .read("a.glb", gltf::Gltf::furnished().glb(), &options)
            .map(|l| l.scene.camera())
    };
    let named = |name: &str| {
        camera(LoadOptions {
            camera: Some(name.into()),
            ..unlit()
        })
    };
    assert_eq!(named("front").unwrap().eye, 9.0 * Vec3::Z);
    assert_eq!(named("0"), named("front"));
    assert!(named("auto").unwrap().eye.y > 1.0);
    assert_contains(
        &named("back").unwrap_err().to_string(),
        &["\"back\"", "\"front\""],
    );
    let placed = camera(LoadOptions {
        eye: Some(glam::DVec3::ONE),
        fov: Some(60.0),
        ..unlit()
    })
    .unwrap();
    assert_eq!(
        (placed.eye, placed.target),
        (Vec3::ONE, Vec3::new(2.0, 1.0, 0.0))
    );
    assert_eq!(placed.projection, Projection::Perspective { fov: 60.0 });
    assert!(
        camera(LoadOptions {
            eye: Some(glam::DVec3::ONE),
            target: Some(glam::DVec3::ONE),
            ..unlit()
        })
        .is_err()
    );
}

#[test]
fn the_floor_lies_under_the_model_and_leaves_the_view_alone() {
    let read = |floor| {
        Folder::new()
            .read("a.obj", TRIANGLE_OBJ, &LoadOptions { floor, ..unlit() })
            .unwrap()
    };
    let (with, without) = (read(true), read(false));
    let floor = with.scene.bounds_of(&with.scene.instances()[1]);
    assert!(
        (-1e-3..0.0).contains(&floor.max.y) && floor.size().x > 10.0,
        "{floor:?}"
    );
    assert!(material(&with, 1).shadow_catcher);
    assert_eq!(with.scene.camera(), without.scene.camera());
}

/// The direction and the solid angle of a texel.
fn texel_direction(map: &Image, index: usize) -> (Vec3, f32) {
    let (width, height) = (map.width as f32, map.height as f32);
    let down = PI * ((index / map.width as usize) as f32 + 0.5) / height;
    let round = TAU * (((index % map.width as usize) as f32 + 0.5) / width - 0.5);
    let direction = Vec3::new(
        down.sin() * round.cos(),
        down.cos(),
        down.sin() * round.sin(),
    );
    (direction, down.sin() * PI * TAU / (width * height))
}

#[test]
fn the_sun_stands_where_it_is_asked_and_makes_white_about_one() {
    let map = environment(&"sky:30,90".parse().unwrap())
        .unwrap()
        .map
        .unwrap();
    let texels = 0..(map.width * map.height) as usize;
    let brightest = texels
        .clone()
        .max_by_key(|&i| map.texel(i).y as u64)
        .unwrap();
    let sun = Vec3::new(0.75f32.sqrt(), 0.5, 0.0);
    assert!(texel_direction(&map, brightest).0.distance(sun) < 0.02);
    let light = |i| {
        let (direction, solid_angle) = texel_direction(&map, i);
        map.texel(i).y * direction.dot(sun).max(0.0) * solid_angle / PI
    };
    let white: f32 = texels.map(light).sum();
    assert!((0.9..1.5).contains(&white), "{white}");
    assert_eq!("sky".parse(), Ok(EnvironmentSource::Sky(Sky::default())));
    assert!("sky:100".parse::<EnvironmentSource>().is_err());
}

#[test]
fn a_maps_negative_and_infinite_texels_are_tamed() {
    let folder = Folder::new();
    let (path, values) = (folder.path("a.exr"), [-1.0, f32::NAN, 50.0, f32::INFINITY]);
    exr::prelude::write_rgb_file(&path, 4, 1, |x, _| (values[x], 0.5f32, 0.5f32)).unwrap();
    let map = environment(&EnvironmentSource::File(path))
        .unwrap()
        .map
        .unwrap();
    assert_eq!([0, 1, 2, 3].map(|i| map.texel(i).x), [0.0, 0.0, 50.0, 50.0]);
}
