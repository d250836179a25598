//! No render replaces an input or the work of another, or takes another's work for its own.

use crate::common::{Folder, Running, assert_contains, wait_until};
use std::process::{Command, Stdio};

const TINY: &str = "--size 8x8 --spp 2";

/// A folder with `pair.ron`, whose two squares have the textures `f1.png` and `f2.png`.
fn pair() -> Folder {
    let folder = Folder::new();
    let scene = r#"Scene(version: 1, environment: Color(1),
        materials: {"a": Diffuse(color_map: "f1.png"), "b": Diffuse(color_map: "f2.png")},
        objects: [(shape: Quad(), material: "a"), (shape: Quad(), material: "b", position: (1, 0, 0))])"#;
    folder.write("pair.ron", scene);
    paint(&folder, [[255, 0, 0], [0, 0, 255]]);
    folder
}

fn paint(folder: &Folder, colors: [[u8; 3]; 2]) {
    for (name, color) in ["f1.png", "f2.png"].into_iter().zip(colors) {
        let swatch = image::RgbImage::from_pixel(2, 2, color.into());
        swatch.save(folder.path(name)).unwrap();
    }
}

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let folder = pair();
    std::os::unix::fs::symlink("f2.png", folder.path("link.png")).unwrap();
    folder.run(&format!("render pair.ron {TINY} -o sky.exr"));
    let inputs = || ["pair.ron", "f1.png", "f2.png", "sky.exr"].map(|name| folder.bytes(name));
    let before = inputs();
    for outputs in [
        "-o f2.png",
        "-o link.png",
        "-o ./f#.png --turntable --frames 3 --overwrite",
        "-o a.png --stats pair.ron",
        "-o a.png --checkpoint f1.png",
        "-o sky.exr --environment sky.exr",
    ] {
        let said = folder.fail(&format!("render pair.ron {TINY} {outputs}"), 2);
        assert_contains(&said, &["is also an input"]);
        assert_eq!(inputs(), before, "{outputs}");
    }
}

#[test]
fn a_frame_is_done_only_if_it_is_of_this_scene_and_these_settings() {
    for format in ["png", "jpg", "exr", "hdr"] {
        let folder = pair();
        let film = format!("render pair.ron --turntable --frames 2 -o out#.{format}");
        folder.run(&format!("{film} {TINY}"));
        assert_contains(
            &folder.run(&format!("{film} {TINY}")),
            &["skipping 2 frames"],
        );
        let before = folder.bytes(&format!("out1.{format}"));
        let refused = |flags: &str| {
            let said = folder.fail(&format!("{film} {flags}"), 1);
            assert_contains(&said, &["out1", "not of this scene and these settings"]);
        };
        refused("--size 8x8 --spp 3");
        refused("--size 9x8 --spp 2");
        refused(&format!("{TINY} --denoise fast"));
        paint(&folder, [[255, 0, 0], [0, 255, 0]]);
        refused(TINY);
        assert_eq!(folder.bytes(&format!("out1.{format}")), before);
        folder.run(&format!("{film} {TINY} --overwrite"));
        assert_ne!(folder.bytes(&format!("out1.{format}")), before);
    }
}

#[test]
fn textures_that_trade_their_contents_make_another_render() {
    let folder = pair();
    let render = format!("render pair.ron {TINY}");
    folder.run(&format!("{render} -o a.exr --checkpoint sums"));
    paint(&folder, [[0, 0, 255], [255, 0, 0]]);
    folder.run(&format!("{render} -o b.exr --first-sample 2"));
    for line in [
        &format!("{render} -o c.exr --checkpoint sums"),
        "merge a.exr b.exr -o c.exr",
    ] {
        assert_contains(&folder.fail(line, 1), &["files are not the same"]);
    }
}

const ENDLESS: &str =
    "render --size 8x8 --time 1h -o a.exr --checkpoint sums --checkpoint-every 10ms";

#[test]
fn a_checkpoint_serves_one_render_at_a_time() {
    let folder = Folder::new();
    let first = Running::start(folder.claro(ENDLESS).stderr(Stdio::null()));
    wait_until("there is a checkpoint", || folder.path("sums").exists());
    let second = format!("render {TINY} -o b.exr --checkpoint ./sums");
    assert_contains(
        &folder.fail(&second, 1),
        &["sums", "in use by another render"],
    );
    drop(first);
    assert_contains(&folder.run(&second), &["resuming"]);
}

#[test]
fn a_render_under_nohup_outlives_its_terminal() {
    let folder = Folder::new();
    let saved = || claro::output::checkpoint::peek(&folder.path("sums")).unwrap_or(0.0);
    let mut command = Command::new("nohup");
    command
        .arg(env!("CARGO_BIN_EXE_claro"))
        .args(ENDLESS.split(' '));
    let mut running = Running::start(command.current_dir(folder.path("")).stderr(Stdio::null()));
    for _ in 0..5 {
        let before = saved();
        wait_until("it has gone on", || {
            assert_eq!(running.0.try_wait().unwrap(), None);
            saved() > before
        });
        running.signal("HUP");
    }
}
