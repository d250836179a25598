//! Layers, transparency, the denoisers and `claro post`, through the command line.

use crate::common::{Folder, assert_contains, repository, succeed};
use std::process::Command;

const BOX: &str = "Scene(version: 1, objects: [(shape: Box(size: 1))])";
/// That box from above, with its shadow all round it.
const SHADOW: &str = "render box.ron --size 32x32 --eye 0,20,0.01 --target 0,0,0 --fov 20 \
    --environment white --floor --transparent";

#[test]
fn layers_have_the_names_that_compositors_know_and_light_adds_up() {
    assert_layers("");
    assert_layers("--denoise fast");
    assert_layers("--denoise neural");
}

fn assert_layers(flags: &str) {
    let folder = Folder::new();
    folder.run(&format!(
        "render --size 16x12 --spp 8 --layers -o a.exr {flags}"
    ));
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path("a.exr")).unwrap();
    let channel = |name: &str| -> Vec<f32> {
        let found = image
            .layer_data
            .channel_data
            .list
            .iter()
            .find(|it| it.name.eq(name));
        found.expect(name).sample_data.values_as_f32().collect()
    };
    for name in [
        "A",
        "Z",
        "albedo.G",
        "normal.Z",
        "id.V",
        "direct.R",
        "indirect.R",
    ] {
        assert!(channel(name).iter().any(|&x| x > 0.0), "{name} is empty");
    }
    assert_eq!(channel("samples.V"), [8.0; 16 * 12]);
    let sum = channel("direct.R")
        .into_iter()
        .zip(channel("indirect.R"))
        .map(|(a, b)| a + b);
    crate::common::assert_close(&sum.collect::<Vec<_>>(), &channel("R"));
}

#[test]
fn a_transparent_background_survives_an_exr() {
    let folder = Folder::new();
    let render = "render --size 40x10 --spp 8 --transparent";
    folder.run(&format!("{render} -o a.png"));
    folder.run(&format!("{render} -o a.exr"));
    folder.run("post a.exr -o posted.png");
    let pixels = folder.pixels("a.png");
    assert_eq!((pixels[0][3], pixels[5 * 40 + 20][3]), (0, 255));
    folder.assert_same_pixels("posted.png", "a.png");
    folder.run("post a.exr -o posted.jpg");
    assert!(folder.pixels("posted.jpg")[0].iter().all(|&x| x > 250));
    let said = folder.run("post a.exr -o b.exr --exposure 1");
    assert_contains(&said, &["takes only --denoise"]);
    assert_contains(
        &folder.fail("post a.exr -o b.png --denoise fast", 1),
        &["a.exr has no layers", "--layers"],
    );
    assert_contains(&folder.fail("post a.exr -o a.exr", 2), &["another name"]);
}

/// How many times a denoiser cuts the relative squared error of a few samples.
fn gain(denoiser: &str, prepare: impl Fn(&mut Command) -> &mut Command) -> f32 {
    let folder = Folder::new();
    folder.run("render --size 64x64 --spp 256 --seed 1 -o reference.exr");
    folder.run("render --size 64x64 --spp 4 --layers -o noisy.exr");
    for line in [
        "render --size 64x64 --spp 4 -o clean.exr",
        "post noisy.exr -o posted.exr",
    ] {
        succeed(prepare(
            &mut folder.claro(&format!("{line} --denoise {denoiser}")),
        ));
    }
    folder.assert_same("posted.exr", "clean.exr");
    assert_contains(&folder.fail("merge clean.exr -o a.exr", 1), &["--denoise"]);
    let numbers = |name| folder.exr(name).picture.pixels.into_flattened();
    let error = |name| -> f32 {
        let pairs = numbers(name).into_iter().zip(numbers("reference.exr"));
        // The few pixels on the light's edge would outweigh all the rest.
        pairs
            .map(|(ours, right)| ((ours - right).powi(2) / (right * right + 0.01)).min(1.0))
            .sum()
    };
    error("noisy.exr") / error("clean.exr")
}

#[test]
fn the_fast_denoiser_cleans_an_exr() {
    let gain = gain("fast", |command| command);
    assert!(gain > 2.0, "{gain}");
}

#[test]
fn the_neural_denoiser_cleans_an_exr_and_a_caught_shadow() {
    assert_cleans_an_exr_and_a_caught_shadow("neural", |command| command);
}

#[test]
#[ignore = "installs Open Image Denoise"]
fn open_image_denoise_cleans_an_exr_and_a_caught_shadow() {
    let library = succeed(&mut Command::new(repository("scripts/install-oidn")));
    assert_cleans_an_exr_and_a_caught_shadow("oidn", |command| {
        command.env("CLARO_OIDN", library.trim())
    });
}

fn assert_cleans_an_exr_and_a_caught_shadow(
    denoiser: &str,
    prepare: impl Fn(&mut Command) -> &mut Command,
) {
    let gain = gain(denoiser, &prepare);
    assert!(gain > 3.0, "{gain}");

    let folder = Folder::new();
    folder.write("box.ron", BOX);
    folder.run(&format!("{SHADOW} --spp 512 --seed 1 -o right.png"));
    folder.run(&format!("{SHADOW} --spp 4 -o noisy.png"));
    let mut clean = folder.claro(&format!(
        "{SHADOW} --spp 4 -o clean.png --denoise {denoiser}"
    ));
    succeed(prepare(&mut clean));
    let error = |name| -> u32 {
        let pairs = folder
            .pixels(name)
            .into_iter()
            .zip(folder.pixels("right.png"));
        let shadow = pairs.filter(|(_, right)| right[0] == 0);
        shadow
            .map(|(ours, right)| u32::from(ours[3].abs_diff(right[3])).pow(2))
            .sum()
    };
    let (clean, noisy) = (error("clean.png"), error("noisy.png"));
    assert!(2 * clean < noisy, "{clean} {noisy}");
}

#[test]
fn a_floor_shows_only_its_shadow() {
    let folder = Folder::new();
    folder.write("box.ron", BOX);
    folder.run(&format!("{SHADOW} --spp 32 -o a.png"));
    let pixels = folder.pixels("a.png");
    let [far, beside, on] = [0, 12, 16].map(|x| pixels[16 * 32 + x]);
    assert!(far[3] < 15 && on[3] == 255 && on[0] > 100, "{far:?} {on:?}");
    assert!(
        (20..200).contains(&beside[3]) && beside[0] < on[0] / 2,
        "{beside:?}"
    );
    // A line drawing keeps the shadow dark, away from the lines too.
    folder.run(&format!("{SHADOW} --spp 32 --outlines -o lines.png"));
    let [shadow, paper] = [9, 16].map(|x| folder.pixels("lines.png")[16 * 32 + x]);
    assert!(
        shadow[3] > 0 && shadow[0] == 0 && paper[0] > 100,
        "{shadow:?} {paper:?}"
    );
}

/// The squared error of a PNG.
fn error_of(folder: &Folder, name: &str) -> u32 {
    let pairs = folder
        .pixels(name)
        .into_iter()
        .zip(folder.pixels("right.png"));
    pairs
        .flat_map(|(a, b)| [0, 1, 2].map(|it| u32::from(a[it].abs_diff(b[it])).pow(2)))
        .sum()
}

#[test]
fn the_fast_denoiser_smooths_a_shadow_on_the_floor_at_a_few_samples() {
    let (folder, render) = (Folder::new(), "render box.ron --size 96x96 --floor");
    folder.write("box.ron", BOX);
    folder.run(&format!("{render} --spp 512 --seed 1 -o right.png"));
    for spp in [2, 4, 8] {
        let [raw, clean] = ["off", "fast"].map(|how| {
            folder.run(&format!("{render} --spp {spp} --denoise {how} -o a.png"));
            error_of(&folder, "a.png")
        });
        assert!(6 * clean < raw, "{spp}: {clean} beside {raw}");
    }
}

#[test]
fn the_fast_denoiser_does_not_spoil_a_small_picture_that_is_nearly_clean() {
    let folder = Folder::new();
    let balls = (0..9).map(|it| {
        format!(
            "(shape: Sphere(radius: 0.4), material: \"gold\", position: ({}, {}, 0)),",
            it % 3,
            it / 3
        )
    });
    folder.write(
        "balls.ron",
        format!(
            "Scene(version: 1, materials: {{\"gold\": Metal(color: (1, 0.8, 0.3), roughness: 0.2)}}, objects: [{}])",
            balls.collect::<String>()
        ),
    );
    let render = "render balls.ron --size 48x48 --environment sky";
    folder.run(&format!("{render} --spp 2048 --seed 1 -o right.png"));
    let [raw, clean] = ["off", "fast"].map(|how| {
        folder.run(&format!("{render} --spp 64 --denoise {how} -o a.png"));
        error_of(&folder, "a.png")
    });
    assert!(clean <= raw, "{clean} beside {raw}");
}
