//! Edits are saved as a scene file, which gives the edited scene again.

use super::*;
use claro::defaults::environment;
use claro::formats::Up;
use claro::load::load;
use claro::scene::EnvironmentSource;
use claro::scene::{Alpha, Light, LightKind, Projection};
use glam::{Affine3A, Quat};
use proptest::prelude::*;
use std::path::Path;

const SCENE: &str = r#"Scene(
    version: 1,
    environment: Color((0.1, 0.2, 0.3)),
    materials: {
        "tiles": Plastic(color_map: (checker: (0.1, 0.9), scale: (4, 4))),
        "wood": Diffuse(color_map: "maps/wood.png", normal_map: (file: "maps/wood.png", bump: 0.01, channel: G)),
        "dull": Imported(file: "a \"b\".glb", name: "paint", metallic: 0),
    },
    lamps: [Spot(position: (0, 3, 0), outer: 30, color: (1, 0.5, 0.25))],
    objects: [
        (name: "floor", shape: Quad(), material: "tiles", scale: 10),
        (name: "row", shape: Group([
            (name: "ball", shape: Sphere(radius: 0.5)),
            (name: "pot", shape: Lathe(profile: [(1, 0), (1, 1)], segments: 5), material: "wood", rotation: (10, 20, 30)),
        ]), scale: (1, 2, 3), repeat: (count: 2, position: (3, 0, 0))),
        (name: "left", shape: Model(file: "a \"b\".glb", up: Z, materials: {"paint": "dull"}), position: (-5, 0, 0)),
        (name: "right", shape: Model(file: "a \"b\".glb", parts: {"first": (rotation: (0, 45, 0))}), scale: -2),
        (name: "scan", shape: Model(file: "scan.obj")),
    ],
)"#;

fn furnished_folder() -> Folder {
    let folder = Folder::new();
    folder.write("a \"b\".glb", gltf::Gltf::furnished().glb());
    folder.write("scan.obj", TRIANGLE_OBJ);
    folder.write("maps/wood.png", png([150, 90, 40, 255]));
    folder.write("room.ron", SCENE);
    folder.write("elsewhere/.keep", "");
    folder
}

/// Saves and reopens a scene, which must then be the same. Gives the file's text too.
#[track_caller]
pub fn round_trip(path: &Path, loaded: &Loaded, edited: &Scene) -> (Loaded, String) {
    let text = loaded.to_ron(path, edited).unwrap();
    std::fs::write(path, &text).unwrap();
    let again = load(Some(path), &LoadOptions::default()).unwrap_or_else(|e| panic!("{e}\n{text}"));
    let scene = &again.scene;
    assert_eq!(names(scene), names(edited), "{text}");
    for (got, wanted) in scene.instances().iter().zip(edited.instances().iter()) {
        let tolerance = 1e-4
            * Vec3::from(wanted.transform.matrix3.abs() * glam::Vec3A::ONE)
                .length()
                .max(10.0);
        assert!(
            got.transform.abs_diff_eq(wanted.transform, tolerance),
            "{got:?}\n{wanted:?}\n{text}"
        );
        // A material that needs tangents has the vertices numbered anew.
        let corners = |scene: &Scene, instance: &Instance| {
            let mesh = scene.mesh_of(instance)?;
            Some(Vec::from_iter(
                (0..mesh.triangles.len()).map(|i| mesh.corners(i)),
            ))
        };
        assert_eq!(corners(scene, got), corners(edited, wanted));
        let (mut got, wanted) = (scene.inline(got.material), edited.inline(wanted.material));
        got.name = wanted.name.clone();
        assert_eq!(got, wanted, "{text}");
    }
    assert_eq!(scene.lights().len(), edited.lights().len(), "{text}");
    assert!(
        edited
            .lights()
            .iter()
            .all(|light| scene.lights().contains(light)),
        "{text}"
    );
    assert_eq!(
        (&scene.environment(), scene.exposure()),
        (&edited.environment(), edited.exposure())
    );
    assert_eq!(
        (scene.camera().eye, scene.camera().projection),
        (edited.camera().eye, edited.camera().projection)
    );
    assert_near(scene.camera().axes()[2], edited.camera().axes()[2].into());
    (again, text)
}

#[derive(Clone, Debug)]
enum Edit {
    Move([f32; 3], [f32; 3], [f32; 3]),
    Remove,
    Recolor([f32; 3], f32),
    Veil(f32),
    Assign(usize),
    Copy,
    DropTexture,
    DimLight,
    AddLight([f32; 3]),
    Look([f32; 3]),
}

fn edits() -> impl Strategy<Value = Vec<(usize, Edit)>> {
    let three = prop::array::uniform3::<std::ops::Range<f32>>;
    let edit = prop_oneof![
        (three(-5.0..5.0), three(-2.0..2.0), three(0.5..2.0))
            .prop_map(|(a, b, c)| Edit::Move(a, b, c)),
        Just(Edit::Remove),
        (three(0.0..1.0), 0f32..1.0).prop_map(|(color, roughness)| Edit::Recolor(color, roughness)),
        (0f32..1.0).prop_map(Edit::Veil),
        (0..99usize).prop_map(Edit::Assign),
        Just(Edit::Copy),
        Just(Edit::DropTexture),
        Just(Edit::DimLight),
        three(0.0..9.0).prop_map(Edit::AddLight),
        three(20.0..30.0).prop_map(Edit::Look),
    ];
    prop::collection::vec((0..99usize, edit), 0..7)
}

fn apply(scene: &mut Scene, which: usize, edit: &Edit) -> claro::scene::Result<()> {
    let (object, count) = (
        scene.instances().ids()[which % scene.instances().len()],
        scene.materials().len(),
    );
    let material = scene[object].material;
    match *edit {
        Edit::Move(by, turn, scale) => scene.edit(object, |it| {
            let turn = Quat::from_scaled_axis(turn.into());
            it.transform = Affine3A::from_scale_rotation_translation(scale.into(), turn, by.into())
                * it.transform;
        }),
        Edit::Remove if scene.instances().len() == 1 => Ok(()),
        Edit::Remove => scene.remove(object),
        Edit::Recolor(color, roughness) => scene.edit(material, |it| {
            (it.base_color.factor, it.roughness.factor) = (color.into(), roughness)
        }),
        Edit::Veil(opacity) => scene.edit(material, |it| {
            (it.opacity.factor, it.alpha) = (opacity, [Alpha::Opaque, Alpha::Blend][which % 2])
        }),
        Edit::Assign(other) => {
            let other = scene.materials().ids()[other % count];
            scene.edit(object, |it| it.material = other)
        }
        Edit::Copy => {
            let mut copy = scene[material].clone();
            (copy.name, copy.ior) = (format!("copy {count}"), 1.7);
            let copy = scene.add(copy)?;
            scene.edit(object, |it| it.material = copy)
        }
        Edit::DropTexture => scene.edit(material, |it| it.base_color.texture = None),
        Edit::DimLight => match scene.lights().ids().get(which % 3) {
            Some(&light) => scene.edit(light, |it| it.intensity.x *= 0.5),
            None => Ok(()),
        },
        Edit::AddLight(color) => scene
            .add(Light::new(
                LightKind::Directional { direction: Vec3::X },
                color.into(),
            ))
            .map(drop),
        Edit::Look(eye) => {
            let mut camera = scene.camera();
            (camera.eye, camera.projection) =
                (eye.into(), Projection::Orthographic { height: 3.0 });
            scene.set_camera(camera)
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_edits_survive_two_saves(source in 0..4usize, first in edits(), second in edits()) {
        let folder = furnished_folder();
        let name = ["room.ron", "room.ron", "a \"b\".glb", "scan.obj"][source];
        let flags = LoadOptions { up: Up::Z, floor: true, ..unlit() };
        let options = if name == "room.ron" { LoadOptions::default() } else { flags };
        let mut loaded = load(Some(&folder.path(name)), &options).unwrap();
        for (edits, name) in [(first, "elsewhere/saved.ron"), (second, "room.ron")] {
            let mut edited = loaded.scene.clone();
            edits.iter().for_each(|(which, edit)| apply(&mut edited, *which, edit).unwrap());
            loaded = round_trip(&folder.path(name), &loaded, &edited).0;
        }
    }
}

#[test]
fn the_file_refers_to_the_model_and_says_only_what_changed() {
    let folder = furnished_folder();
    let loaded = folder.load("models/chair.glb", gltf::Gltf::furnished().glb());
    let mut edited = loaded.scene.clone();
    edited
        .edit(edited.materials().ids()[0], |it| it.roughness.factor = 0.25)
        .unwrap();
    let turn = Affine3A::from_rotation_y(30f32.to_radians());
    edited
        .edit(edited.instances().ids()[1], |it| {
            it.transform = turn * it.transform
        })
        .unwrap();
    let (again, text) = round_trip(&folder.path("elsewhere/chair.ron"), &loaded, &edited);
    assert_contains(
        &text,
        &[
            r#"camera: ("#,
            r#""paint": Imported(file: "../models/chair.glb", roughness: 0.25),"#,
            r#"parts: {"second": (rotation: (0.0, 30.0, 0.0))}"#,
        ],
    );
    assert_near(
        first_bounds(&again.animation.unwrap().scene_at(1.0)).min,
        [0.0, 2.0, 0.0],
    );
}

#[test]
fn what_was_not_edited_keeps_its_groups_and_repeats() {
    let folder = furnished_folder();
    let loaded = load(Some(&folder.path("room.ron")), &LoadOptions::default()).unwrap();
    let mut edited = loaded.scene.clone();
    edited
        .edit(edited.instances().ids()[0], |it| {
            it.transform.translation.y = 1.0
        })
        .unwrap();
    let text = round_trip(&folder.path("room.ron"), &loaded, &edited).1;
    let mut lifted = edited.clone();
    let right = names(&lifted).iter().position(|it| *it == "right/first");
    lifted
        .edit(lifted.instances().ids()[right.unwrap()], |it| {
            it.transform.translation.y += 1.0
        })
        .unwrap();
    let mirrored = round_trip(&folder.path("lifted.ron"), &loaded, &lifted).1;
    assert_contains(&mirrored, &[r#"name: "right", scale: -2.0)"#]);
    assert_contains(
        &text,
        &[
            "Group(",
            "repeat: (count: 2",
            "position: (0.0, 1.0, 0.0), scale: 10.0",
        ],
    );
}

#[test]
fn each_kind_of_environment_is_saved_by_its_name() {
    let folder = furnished_folder();
    let loaded = load(None, &LoadOptions::default()).unwrap();
    let map = folder.path("maps/sky.exr");
    exr::prelude::write_rgb_file(&map, 4, 2, |x, y| (x as f32, y as f32, 1f32)).unwrap();
    for lighting in [
        EnvironmentSource::Studio,
        "sky:20,50,4".parse().unwrap(),
        EnvironmentSource::File(map),
    ] {
        let (mut edited, mut light) = (loaded.scene.clone(), environment(&lighting).unwrap());
        (light.rotation, light.color) = (45.0, Vec3::splat(2.0));
        edited.set_environment(light).unwrap();
        edited.set_exposure(None).unwrap();
        round_trip(&folder.path("saved.ron"), &loaded, &edited);
    }
}

#[test]
fn what_would_not_open_again_is_not_saved() {
    let folder = furnished_folder();
    let loaded = folder.load("scan.obj", TRIANGLE_OBJ);
    let refusal = |name, scene: &Scene| {
        loaded
            .to_ron(&folder.path(name), scene)
            .unwrap_err()
            .to_string()
    };
    assert_contains(&refusal("scan.obj", &loaded.scene), &["scan.obj", ".ron"]);
    assert_contains(&refusal("gone/a.ron", &loaded.scene), &["a.ron", "folder"]);
    let mut wild = loaded.scene.clone();
    wild.set_exposure(Some(100.0)).unwrap();
    assert_contains(&refusal("a.ron", &wild), &["a.ron", "stops", "100"]);
}
