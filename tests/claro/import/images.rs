//! Images of the kinds that other programs write. Pillow and tifffile wrote those in `tests/fixtures/images`.

use super::*;
use claro::scene::{Image, Texels};
use serde_json::json;
use std::sync::Arc;

/// Every fixture is 64x32, in these quarters, row by row. A grey one has their red.
const QUARTERS: [[u8; 3]; 4] = [[200, 40, 40], [40, 200, 40], [40, 40, 200], [120; 3]];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(crate::common::repository("tests/fixtures/images").join(name)).unwrap()
}

#[track_caller]
fn image_of(loaded: &Loaded) -> Arc<Image> {
    assert_eq!(loaded.scene.warnings(), [""; 0]);
    material(loaded, 0).base_color.texture.unwrap().image
}

fn as_texture(name: &str, bytes: &[u8]) -> claro::scene::Result<Loaded> {
    let folder = Folder::new();
    folder.write(name, bytes);
    let scene = format!(
        r#"Scene(version: 1, materials: {{"m": Diffuse(color_map: "{name}")}}, objects: [(shape: Quad(), material: "m")])"#
    );
    folder.read("a.ron", scene, &unlit())
}

#[track_caller]
fn assert_quarters(image: &Image, what: &str) {
    assert_eq!([image.width, image.height], [64, 32], "{what}");
    for (i, rgb) in QUARTERS.into_iter().enumerate() {
        let got = 255.0
            * image
                .texel(64 * (8 + i / 2 * 16) + 16 + i % 2 * 32)
                .truncate();
        let wanted = if what.starts_with("grey") {
            [rgb[0]; 3]
        } else {
            rgb
        };
        // BC1 keeps five bits of red and of blue.
        let step = if what.starts_with("bc1") {
            255.0 / 31.0
        } else {
            5.0
        };
        assert!(
            got.abs_diff_eq(wanted.map(f32::from).into(), step),
            "{what}: {got}, not {wanted:?}"
        );
    }
}

#[test]
fn every_kind_gives_the_same_colours_beside_a_scene_or_within_a_glb() {
    let all = crate::common::repository("tests/fixtures/images")
        .read_dir()
        .unwrap();
    let names: Vec<_> = all
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    assert!(names.len() > 10);
    for name in &names {
        let bytes = fixture(name);
        // Cameras append more, which may look like a JPEG's markers.
        let trailed = [&bytes[..], &[7; 99], b"\xff\xda", &[7; 99]].concat();
        let mut gltf = Gltf::furnished();
        gltf.json["images"] = json!([{"bufferView": gltf.view(&bytes)}]);
        for loaded in [
            as_texture(name, &bytes).unwrap(),
            as_texture(name, &trailed).unwrap(),
            Folder::new().load("a.glb", gltf.glb()),
        ] {
            let image = image_of(&loaded);
            assert_quarters(&image, name);
            assert_eq!(image.texels.are_grey(), name.starts_with("grey"), "{name}");
        }
        assert!(
            as_texture(name, &bytes[..bytes.len() * 3 / 4]).is_err(),
            "{name} was cut"
        );
    }
}

#[test]
fn heights_keep_their_sixteen_bits() {
    let heights = [30_000, 30_001, 30_002, 30_003];
    let map = image::ImageBuffer::<image::Luma<u16>, _>::from_raw(2, 2, heights.to_vec());
    let mut png = std::io::Cursor::new(Vec::new());
    map.unwrap()
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let image = image_of(&as_texture("a.png", png.get_ref()).unwrap());
    assert!(image.texels == Texels::GreyShorts(heights.into()));
}

#[test]
fn an_hdr_may_have_any_header_and_any_order_of_texels() {
    let along = |axis: &str| -> Vec<usize> {
        let count = if axis.ends_with('X') { 64 } else { 32 };
        // Radiance counts Y upwards.
        match axis {
            "+X" | "-Y" => (0..count).collect(),
            _ => (0..count).rev().collect(),
        }
    };
    for (x, y) in [("+X", "-Y"), ("-X", "-Y"), ("+X", "+Y"), ("-X", "+Y")] {
        for (slow, fast) in [(y, x), (x, y)] {
            let (outer, inner) = (along(slow), along(fast));
            let size = format!("{slow} {} {fast} {}", outer.len(), inner.len());
            let mut bytes =
                format!("#?RGBE\n# made here\nGAMMA=1\nEXPOSURE=1.0\n\n{size}\n").into_bytes();
            for (i, j) in outer.iter().flat_map(|i| inner.iter().map(move |j| (i, j))) {
                let (column, row) = if slow == x { (i, j) } else { (j, i) };
                bytes.extend(
                    QUARTERS[row / 16 * 2 + column / 32]
                        .into_iter()
                        .chain([128]),
                );
            }
            assert_quarters(&image_of(&as_texture("a.hdr", &bytes).unwrap()), &size);
        }
    }
}

#[test]
fn a_float_map_is_read_from_the_bottom_up_in_either_order_of_bytes() {
    let file = |header: &str, floats: &[f32], order: fn(f32) -> [u8; 4]| {
        [
            header.as_bytes(),
            &floats.iter().copied().flat_map(order).collect::<Vec<_>>(),
        ]
        .concat()
    };
    let rgb = file(
        "PF\n1 2\n-1.0\n",
        &[1., 2., 3., 4., 5., 6.],
        f32::to_le_bytes,
    );
    let grey = file("Pf\n1\n2\n2\n", &[1., 4.], f32::to_be_bytes);
    for (bytes, top) in [(&rgb, [4., 5., 6.]), (&grey, [8.; 3])] {
        assert_near(
            image_of(&as_texture("a.pfm", bytes).unwrap())
                .texel(0)
                .truncate(),
            top,
        );
    }
    assert_contains(
        &as_texture("a.pfm", &rgb[..30]).err().unwrap().to_string(),
        &["a.pfm", "too few texels"],
    );
}
