//! No tolerance is an absolute length, from the file to the picture.

use crate::common::Folder;
use glam::Vec3;

/// The Cornell box's file, with its camera and all its objects scaled and then moved.
fn cornell_box(scale: f32, offset: Vec3) -> String {
    let place = |point: Vec3| format!("{:?}", <(f32, f32, f32)>::from(scale * point + offset));
    let text = include_str!("../../../scenes/cornell.ron");
    let (start, objects) = text.split_once("objects: [").unwrap();
    let (objects, _) = objects.rsplit_once(']').unwrap();
    let start = start
        .replace("(0, 1, 3.7)", &place(Vec3::new(0.0, 1.0, 3.7)))
        .replace("(0, 1, 0)", &place(Vec3::Y));
    let position = place(Vec3::ZERO);
    format!("{start}objects: [(shape: Group([{objects}]), scale: {scale}, position: {position})])")
}

#[test]
fn the_cornell_box_looks_the_same_at_any_scale_and_place() {
    let folder = Folder::new();
    let render = |scale, offset| {
        folder.write("a.ron", cornell_box(scale, offset));
        folder.run("render a.ron -o a.exr --size 24x24 --spp 256");
        let pixels = folder.exr("a.exr").picture.pixels;
        // The light is cut off, so that its edge does not outweigh the room.
        Vec::from_iter(pixels.iter().flat_map(|p| &p[..3]).map(|x| x.min(1.0)))
    };
    let plain = render(1.0, Vec3::ZERO);
    let light: f32 = plain.iter().sum();
    assert!(light > 0.05 * plain.len() as f32, "the room is dark");
    for (scale, offset) in [(1e-3, 0.0), (1e4, 0.0), (1.0, 500.0), (1.0, -2000.0)] {
        let other = render(scale, Vec3::splat(offset));
        let differences = other.iter().zip(&plain).map(|(a, b)| (a - b) / light);
        let (bias, error) = differences.fold((0.0, 0.0), |(b, e), d| (b + d, e + d.abs()));
        println!("scaled by {scale} and moved by {offset}: bias {bias}, error {error}");
        // Rounding may build another BVH or turn a path, so the noise need not be the same.
        assert!(bias.abs() < 0.005 && error < 0.05);
    }
}
