//! Frames, turntables, motion blur and videos.

use crate::common::{Folder, assert_contains, repository, succeed};
use std::process::Command;

const VIEW: &str = "--size 24x16 --spp 4 --target 0,1,0";

#[test]
fn a_turntable_circles_its_target_and_skips_finished_frames() {
    let folder = Folder::new();
    let turn = format!("render {VIEW} --eye 0,1,0.5 --turntable --frames 4 -o f_##.exr");
    folder.run(&format!("{turn} --frame-range 2-3"));
    let written = || {
        folder
            .path("f_03.exr")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let finished = written();
    assert_contains(&folder.run(&turn), &["skipping 2 frames"]);
    assert_eq!(written(), finished);
    folder.run(&format!("render {VIEW} --eye 0,1,0.5 -o front.exr"));
    folder.run(&format!("render {VIEW} --eye 0.5,1,0 -o side.exr"));
    folder.assert_same("f_01.exr", "front.exr");
    assert!(
        difference(&folder, "f_02.exr", "side.exr")
            < 0.05 * difference(&folder, "f_04.exr", "side.exr")
    );
    assert_contains(
        &folder.fail("merge f_01.exr f_02.exr -o a.exr", 1),
        &["its frame is"],
    );
}

#[test]
fn an_open_shutter_shows_the_mean_of_the_views_that_it_passes() {
    let folder = Folder::new();
    // The camera turns about a point far in front of the light, which then crosses a few pixels.
    let turn = "render --size 24x16 --spp 512 --max-bounces 0 --target 0,1,2 --turntable";
    folder.run(&format!(
        "{turn} --frames 40 --frame-range 1 --shutter 1 -o blurred.exr"
    ));
    folder.run(&format!(
        "{turn} --frames 320 --frame-range 1-9 -o sharp#.exr"
    ));
    let numbers = |name: &str| folder.exr(name).picture.pixels.into_flattened();
    let mut rest = numbers("blurred.exr");
    for frame in 1..=9 {
        let weight = if [1, 9].contains(&frame) { 0.5 } else { 1.0 } / 8.0;
        let sharp = numbers(&format!("sharp{frame}.exr"));
        (rest.iter_mut().zip(sharp)).for_each(|(rest, sharp)| *rest -= weight * sharp);
    }
    let from_mean: f32 = rest.into_iter().map(f32::abs).sum();
    let from_middle = difference(&folder, "blurred.exr", "sharp5.exr");
    assert!(from_mean < 0.5 * from_middle, "{from_mean} {from_middle}");
}

/// The Cornell box with another camera, and more objects.
fn cornell_with(camera: &str, objects: &str) -> String {
    let text = std::fs::read_to_string(repository("scenes/cornell.ron")).unwrap();
    let own = text
        .lines()
        .find(|line| line.trim().starts_with("camera:"))
        .unwrap();
    let text = text.replace(own, &format!("camera: ({camera}),"));
    text.replace("objects: [", &format!("objects: [{objects}"))
}

#[test]
fn each_frame_shows_the_nodes_and_the_camera_where_their_keys_put_them() {
    // A triangle whose node moves by 0.5 along X in a second.
    const MODEL: &str = r#"{
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"uri": "moving.bin", "byteLength": 68}],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"}],
        "animations": [{
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]
    }"#;
    let corners = [-0.5f32, 1.0, 0.75, 0.0, 1.0, 0.75, -0.5, 1.5, 0.75];
    let numbers = [&corners[..], &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.5, 0.0, 0.0]].concat();
    let folder = Folder::new();
    folder.write("moving.gltf", MODEL);
    folder.write("moving.bin", bytemuck::cast_slice(&numbers));
    let keys = "target: (0, 1, 0), keys: [(time: 0, eye: (0, 1, 3)), (time: 1, eye: (0, 1, 4))]";
    let model = r#"(shape: Model(file: "moving.gltf"), material: "red""#;
    folder.write("video.ron", cornell_with(keys, &format!("{model}),")));
    let render = "render --size 32x24 --spp 16 --max-bounces 1";
    folder.run(&format!("{render} video.ron --fps 4 -o f_##.exr"));
    assert!(folder.path("f_04.exr").exists() && !folder.path("f_05.exr").exists());

    // A frame is the same whichever came before it, and is the still scene of its moment.
    folder.run(&format!(
        "{render} video.ron --fps 4 --frame-range 3 -o alone.exr"
    ));
    let camera = "target: (0, 1, 0), eye: (0, 1, 3.5)";
    folder.write(
        "still.ron",
        cornell_with(camera, &format!("{model}, position: (0.25, 0, 0)),")),
    );
    folder.run(&format!("{render} still.ron -o still.exr"));
    folder.assert_same("f_03.exr", "alone.exr");
    let from = |name| difference(&folder, name, "still.exr");
    assert!(from("f_03.exr") < 0.01 * from("f_02.exr"));
}

#[test]
fn a_video_without_ffmpeg_says_what_to_do() {
    let folder = Folder::new();
    let mut command = folder.claro("render --turntable -o video.mp4");
    let message = crate::common::fail(command.env("PATH", folder.path("")), 1);
    assert_contains(&message, &["needs ffmpeg", "frame_####.png"]);
}

#[test]
fn an_ffmpeg_without_x264_is_not_left_to_choose() {
    let folder = Folder::new();
    let path = folder.mock("ffmpeg", "echo ' V.S... mpeg4  MPEG-4 part 2'");
    let mut command = folder.claro("render --turntable -o video.mp4");
    let message = crate::common::fail(command.env("PATH", path), 1);
    assert_contains(&message, &["video.mp4", "needs the encoder libx264"]);
}

#[test]
fn a_model_that_moves_stays_in_the_view_that_is_chosen_for_it() {
    let folder = Folder::new();
    let mut model = crate::import::Gltf::triangle();
    model.animate(0, "translation", "LINEAR", &[[0., 0., 0.], [4., 0., 0.]]);
    folder.write("a.glb", model.glb());
    folder.run("render a.glb --fps 2 --size 48x48 --spp 4 --transparent --filter box -o f#.png");
    for frame in 1..=4 {
        let pixels = folder.pixels(&format!("f{frame}.png"));
        let covered: Vec<_> = (0..48 * 48).filter(|&i| pixels[i][3] > 0).collect();
        let is_inside = |i: &usize| [i % 48, i / 48].iter().all(|it| (1..47).contains(it));
        assert!(
            covered.len() > 4 && covered.iter().all(is_inside),
            "{frame}: {covered:?}"
        );
    }
}

#[test]
fn ffmpeg_gets_every_frame_whatever_the_videos_name() {
    let folder = Folder::new();
    let turn = "render --size 33x21 --spp 2 --turntable --frames 5 --fps 10";
    folder.run(&format!("{turn} --output='-a:b $(c) %d.mp4'"));
    folder.run(&format!("{turn} -o f#.png"));
    folder.run("merge f1.png f2.png f3.png f4.png f5.png --fps 10 -o joined.mp4");
    assert_eq!(folder.bytes("joined.mp4"), folder.bytes("-a:b $(c) %d.mp4"));
    let flags = "-v error -count_frames -of csv -show_entries stream=codec_name,width,height,color_space,color_transfer,color_primaries,r_frame_rate,nb_read_frames";
    let said = succeed(
        Command::new("ffprobe")
            .args(flags.split(' '))
            .arg(folder.path("joined.mp4")),
    );
    assert_eq!(
        said.trim(),
        "stream,h264,34,22,bt709,iec61966-2-1,bt709,10/1,5"
    );
}

fn difference(folder: &Folder, a: &str, b: &str) -> f32 {
    let [a, b] = [a, b].map(|name| folder.exr(name).picture.pixels.into_flattened());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum()
}
