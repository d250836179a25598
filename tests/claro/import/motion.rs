//! What moves while the shutter is open.

use super::convert::assert_converts;
use super::*;

/// Where a point of the first instance is as the shutter closes.
fn last_place(scene: &Scene, point: Vec3) -> Vec3 {
    let instance = &scene.instances()[0];
    let key = *instance.motion.as_ref().unwrap().keys().last().unwrap();
    (instance.transform * key).transform_point3(point)
}

#[test]
fn an_object_travels_and_turns_about_its_own_origin() {
    let folder = Folder::new();
    let moving =
        "position: (5, 0, 0), scale: 2, motion: (position: (0, 1, 0), rotation: (0, 450, 0))";
    for shape in ["Box()", "Group([(shape: Box())])"] {
        let loaded = folder.load(
            "a.ron",
            ron(&format!("objects: [(shape: {shape}, {moving})]")),
        );
        assert_near(last_place(&loaded.scene, Vec3::X), [5.0, 1.0, -2.0]);
        assert_converts(&folder.path("a.ron"));
    }
}

#[test]
fn a_mesh_has_an_end_for_each_vertex() {
    let folder = Folder::new();
    let with = |ends: &str| {
        let mesh = "positions: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], triangles: [(0, 1, 2)]";
        ron(&format!(
            "objects: [(shape: Mesh({mesh}, end_positions: [{ends}]))]"
        ))
    };
    let loaded = folder.load("a.ron", with("(0, 0, 0), (1, 0, 0), (0, 3, 0)"));
    assert_eq!(mesh(&loaded, 0).end_positions[2].y, 3.0);
    assert_converts(&folder.path("a.ron"));
    folder.refuses(
        "a.ron",
        with("(0, 0, 0)"),
        &["3 normals or UVs or end positions"],
    );
}

#[test]
fn pbrts_shapes_and_instances_go_to_their_end_transforms() {
    let moved = "Translate 1 0 0 ActiveTransform EndTime Translate 0 2 0 ActiveTransform All";
    for inside in [
        format!(r#"{moved} Shape "sphere""#),
        format!(r#"ObjectBegin "a" Shape "sphere" ObjectEnd {moved} ObjectInstance "a""#),
    ] {
        let loaded = Folder::new().load("a.pbrt", pbrt::world(4, &inside));
        assert_near(last_place(&loaded.scene, Vec3::ZERO), [1.0, 2.0, 0.0]);
        assert_eq!(loaded.scene.warnings(), [""; 0]);
    }
}

#[test]
fn an_animation_moves_its_parts_while_the_shutter_is_open() {
    let scene = Gltf::furnished()
        .load()
        .animation
        .unwrap()
        .scene_during(0.5, 1.0);
    let open = scene.instances()[0].transform.translation;
    assert_near(
        last_place(&scene, Vec3::ZERO) - Vec3::from(open),
        [0.0, 1.0, 0.0],
    );
    assert_eq!(scene.instances()[1].motion, None);
}
