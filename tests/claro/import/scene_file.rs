//! RON scene files.

use super::*;
use crate::common::repository;
use claro::scene::{Alpha, Projection};

fn scene(body: &str) -> String {
    format!("Scene(\n    version: 1,\n{body}\n)")
}

#[test]
fn the_cornell_box_has_red_on_the_left_and_green_on_the_right() {
    let scene = claro::load::load(None, &LoadOptions::default())
        .unwrap()
        .scene;
    let color_towards = |side: Vec3| {
        let reach = |i: &&Instance| (1e3 * scene.bounds_of(i).center().dot(side)) as i32;
        scene[scene.instances().iter().max_by_key(reach).unwrap().material]
            .name
            .as_str()
    };
    let right = scene.camera().axes()[0];
    assert_eq!(
        [color_towards(-right), color_towards(right)],
        ["red", "green"]
    );
}

#[test]
fn the_shipped_scenes_and_the_manuals_examples_load() {
    let files = repository("scenes")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = files
        .filter(|path| path.extension().unwrap() == "ron")
        .collect();
    assert!(files.len() >= 4);
    for path in files {
        let loaded = claro::load::load(Some(&path), &LoadOptions::default()).unwrap();
        assert_eq!(loaded.scene.warnings(), [""; 0]);
    }
    let folder = Folder::new();
    folder.write(
        "chair.glb",
        gltf::Gltf::furnished()
            .text()
            .replace("first", "seat")
            .replace("second", "cushion"),
    );
    folder.write("wood.png", png([150, 90, 40, 255]));
    let manual = std::fs::read_to_string(repository("docs/scene-format.md")).unwrap();
    let examples: Vec<_> = manual.split("```ron\n").skip(1).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        folder.load("example.ron", example.split("```").next().unwrap());
    }
}

#[test]
fn transforms_scale_then_turn_then_move_and_groups_pass_theirs_on() {
    let text = scene(
        r#"materials: {"a": Metal()}, objects: [
        (shape: Group([(shape: Box(size: (2, 1, 1)), position: (1, 0, 0))]), material: "a",
         scale: (2, 1, 1), rotation: (0, 90, 0), position: (0, 5, 0)),
    ],"#,
    );
    let loaded = Folder::new().load("a.ron", text);
    assert_bounds(&loaded.scene, [-0.5, 4.5, -4.0], [0.5, 5.5, 0.0]);
    assert_eq!(material(&loaded, 0).metallic.factor, 1.0);
}

#[test]
fn any_line_end_closes_a_comment_and_counts_as_a_line() {
    for end in ["\r\n", "\r"] {
        let text = scene("// A ball.\nobjects: [(shape: Sphere())],").replace('\n', end);
        assert_eq!(names(&Folder::new().load("a.ron", &text).scene), ["sphere"]);
        Folder::new().refuses("a.ron", text.replace("Sphere", "Ball"), &["a.ron:4:19:"]);
    }
}

#[test]
fn a_repeat_applies_its_step_again_and_again() {
    let text = scene(
        "objects: [(shape: Sphere(), position: (3, 0, 0), repeat: (count: 3, rotation: (0, 90, 0), position: (0, 1, 0)))],",
    );
    let scene = Folder::new().load("a.ron", text).scene;
    assert_eq!(names(&scene), ["sphere", "sphere #2", "sphere #3"]);
    assert_near(
        scene.bounds_of(&scene.instances()[2]).center(),
        [-3.0, 2.0, 0.0],
    );
}

#[test]
fn materials_start_from_their_kind() {
    let folder = Folder::new();
    folder.write("maps/leaf.png", png([0, 255, 0, 0]));
    let text = scene(
        r##"objects: [(shape: Sphere())], materials: {
        "leaf": Plastic(color_map: "maps\\leaf.png", opacity_map: (file: "maps/leaf.png", scale: (2, 2))),
        "lamp": Light(emission: "#ff8000", strength: 10),
        "glass": Glass(ior: 1.33, alpha: Mask(0.5)),
    },"##,
    );
    let scene = folder.load("a.ron", text).scene;
    let [leaf, light, glass, _] = &scene.materials()[..] else {
        panic!()
    };
    assert_eq!(
        (leaf.base_color.factor, leaf.alpha),
        (Vec3::ONE, Alpha::Blend)
    );
    assert_eq!(scene[leaf.opacity.texture.unwrap()].channel, 3);
    assert_near(light.emission.factor, [10.0, 2.1586, 0.0]);
    assert_eq!(
        (glass.solid, glass.ior, glass.alpha),
        (true, 1.33, Alpha::Mask { cutoff: 0.5 })
    );
}

#[test]
fn a_models_parts_can_be_moved_hidden_and_repainted() {
    let folder = Folder::new();
    folder.write("models/a.glb", gltf::Gltf::furnished().glb());
    let text = scene(
        r#"materials: {"gold": Metal(), "dull": Imported(file: "models/a.glb", name: "paint", metallic: 0)},
    objects: [
        (name: "a", shape: Model(file: "models/a.glb", parts: {"first": (position: (0, 0, 1), material: "gold")},
            materials: {"paint": "dull"}), scale: 2),
        (name: "b", shape: Model(file: "models/a.glb", only: ["second"])),
    ],"#,
    );
    let loaded = folder.load("a.ron", text);
    assert_eq!(names(&loaded.scene), ["a/first", "a/second", "b/second"]);
    assert_eq!(
        [0, 1, 2].map(|i| material(&loaded, i).name),
        ["gold", "dull", "paint"]
    );
    assert!(material(&loaded, 1).base_color.texture.is_some());
    assert_eq!((loaded.scene.lights().len(), loaded.files.len()), (1, 2));
    let later = loaded.animation.unwrap().scene_at(1.0);
    assert_near(first_bounds(&later).min, [0.0, 4.0, 2.0]);
}

#[test]
fn the_camera_passes_through_its_keys() {
    let text = scene(
        "objects: [(shape: Sphere())], camera: (target: (0, 0, 0), keys: [
        (time: 0, eye: (0, 0, 4), fov: 20), (time: 2, eye: (4, 0, 4), fov: 60)]),",
    );
    let loaded = Folder::new().load("a.ron", text);
    let animation = loaded.animation.unwrap();
    assert_eq!(
        (animation.duration(), loaded.scene.camera()),
        (2.0, animation.camera_at(0.0))
    );
    assert_near(animation.camera_at(0.5).eye, [1.0, 0.0, 4.0]);
    assert_eq!(
        animation.camera_at(1.0).projection,
        Projection::Perspective { fov: 40.0 }
    );
}

#[test]
fn a_mistake_gets_its_line_its_column_and_what_was_expected() {
    let folder = Folder::new();
    folder.write("bad.obj", "v 0 0\n");
    let cases: &[(&str, &[&str])] = &[
        (
            r#"materials: {"red": Diffuse(), "blue": Metal()}, objects: [(shape: Sphere(), material: "rad")]"#,
            &[
                "a.ron:3:87:",
                r#"unknown material "rad""#,
                r#""red", "blue""#,
            ],
        ),
        (
            "objects: [(shape: Cone())]",
            &["a.ron:3:19:", "`Cone`", "`Sphere`"],
        ),
        (
            "objects: [(shape: Sphere(raduis: 1))]",
            &["a.ron:3:26:", "`raduis`", "`radius`"],
        ),
        (
            "objects: [(shape: Sphere(radius: -1))]",
            &["a.ron:3:34:", "above 0"],
        ),
        (
            "objects: [(shape: Sphere(radius: NaN))]",
            &["a.ron:3:34:", "NaN"],
        ),
        (
            "objects: [(shape: Sphere(), position: (1, 2))]",
            &["a.ron:3:", "(x, y, z)"],
        ),
        (
            "objects: [(shape: Sphere()) (shape: Box())]",
            &["a.ron:3:", "comma"],
        ),
        ("objects: [(name: \"x\")]", &["a.ron:3:", "`shape`"]),
        (
            r#"materials: {"a": Diffuse(color: (255, 0, 0))}"#,
            &["a.ron:3:", "from 0 to 1"],
        ),
        (
            r#"materials: {"a": Diffuse(), "a": Metal()}"#,
            &["a.ron:3:", "twice"],
        ),
        (
            r#"materials: {"a": Diffuse(color_map: "gone.png")}"#,
            &["a.ron:3:37:", "gone.png"],
        ),
        (
            r#"objects: [(shape: Model(file: "bad.obj"))]"#,
            &["a.ron:3:31:", "bad.obj:1:3:"],
        ),
        (
            r#"objects: [(shape: Model(file: "a.ron"))]"#,
            &["a.ron:3:31:", "expected a model"],
        ),
        (
            "objects: [(shape: Mesh(positions: [(0, 0, 0)], triangles: [(0, 0, 1)]))]",
            &["a.ron:3:", "below 1"],
        ),
        ("camera: (fov: 180)", &["a.ron:3:15:", "below 180"]),
        ("objects: []", &["nothing to show"]),
    ];
    for (body, parts) in cases {
        folder.refuses("a.ron", scene(body), parts);
    }
    folder.refuses("a.ron", "Scene(version: 2)", &["a.ron:1:16:", "version 1"]);
}
