//! Names that are not UTF-8, and cameras that have none.

use super::*;
use serde_json::json;
use std::os::unix::ffi::OsStrExt;

/// "Red" and "blue" in GBK.
const NAMES: [&[u8]; 2] = [b"\xba\xec\xc9\xab", b"\xc0\xb6\xc9\xab"];

#[test]
fn names_in_another_encoding_stay_distinct_and_find_their_files() {
    let (folder, [red, blue]) = (Folder::new(), NAMES);
    let library = [
        b"newmtl ",
        red,
        b"\nKd 1 0 0\nnewmtl ",
        blue,
        b"\nKd 0 0 1\nmap_Kd ",
        blue,
        b".png\n",
    ];
    folder.write("a.mtl", library.concat());
    let start = b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl ";
    let model = [
        start,
        red,
        b"\nf 1 2 3\nusemtl ",
        blue,
        b"\nf 3/1 2/1 1/1\n",
    ]
    .concat();
    assert_warns(&folder.load("a.obj", &model), &["not UTF-8", "encoding"]);

    let file = folder
        .path("")
        .join(std::ffi::OsStr::from_bytes(&[blue, b".png"].concat()));
    std::fs::write(file, png([0, 0, 255, 255])).unwrap();
    let loaded = folder.load("a.obj", &model);
    assert_eq!(loaded.scene.warnings(), [""; 0]);
    let [first, second] = [0, 1].map(|i| material(&loaded, i).base_color);
    assert_eq!((first.factor, second.texture.is_some()), (Vec3::X, true));
}

#[test]
fn every_camera_has_a_name_of_its_own_even_on_a_hidden_node() {
    let folder = Folder::new();
    let mut gltf = Gltf::triangle();
    gltf.json["cameras"] = json!([{"perspective": {"yfov": 0.5}}]);
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    gltf.node(json!({"camera": 0, "translation": [0, 0, 5], "extensions": hidden}));
    gltf.node(json!({"camera": 0, "translation": [0, 0, 6], "name": "shot"}));
    folder.write("a.glb", gltf.glb());
    let scene = r#"Scene(version: 1, objects: [(shape: Model(file: "a.glb")), (shape: Model(file: "a.glb"), position: (0, 0, 2))])"#;
    let loaded = folder.load("a.ron", scene);
    let eye_of = |named: &claro::scene::NamedCamera| {
        let options = LoadOptions {
            camera: Some(named.name.clone()),
            ..unlit()
        };
        folder
            .read("a.ron", scene, &options)
            .unwrap()
            .scene
            .camera()
            .eye
            .z
    };
    let mut eyes: Vec<_> = loaded.scene.cameras().iter().map(eye_of).collect();
    eyes.sort_by(f32::total_cmp);
    assert_eq!(eyes, [5.0, 6.0, 7.0, 8.0]);
}
