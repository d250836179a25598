//! A slip in a file costs a warning, and what cannot look as it was meant gets one.

use super::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[test]
fn a_bad_face_is_left_out() {
    for (face, cause) in [
        ("f 1 2", "corners"),
        ("f 1 2 9", "9"),
        ("v nan 0 0\nf 1 2 5", "NaN"),
    ] {
        let loaded = Folder::new().load("a.obj", format!("{SQUARE}f 1 2 3 4\n{face}\n"));
        assert_warns(&loaded, &["a.obj", "1 of its faces", cause]);
        assert_eq!(triangles(&loaded.scene).len(), 2);
    }
    let many = format!(
        "{SQUARE}{}{}",
        "f 1 2 3\n".repeat(50),
        "f 1 2 9\n".repeat(20)
    );
    Folder::new().refuses("a.obj", many, &["9"]);
}

#[test]
fn values_that_are_not_finite_are_replaced() {
    let text = format!("{SQUARE}vn 0 0 1\nvn nan nan nan\nf 1//1 2//1 3//1 4//2\n");
    let loaded = Folder::new().load("a.obj", text);
    assert_warns(&loaded, &["a.obj", "not finite"]);
    assert_eq!(mesh(&loaded, 0).normals, [Vec3::Z; 4]);

    let mut gltf = Gltf::triangle();
    let uvs = gltf.floats("VEC2", &[[f32::NAN, 0.], [1., 0.], [0., 1.]]);
    gltf.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
    let loaded = Folder::new().load("a.glb", gltf.glb());
    assert_warns(&loaded, &["a.glb", "not finite"]);
    assert_eq!(triangles(&loaded.scene).len(), 1);
}

#[test]
fn a_text_stl_may_spell_its_last_line_otherwise() {
    let text = meshes::triangle().text_stl();
    let body = &text[..text.rfind("endsolid").unwrap()];
    for ending in ["endsolidplate", "end solid plate\n", "ENDSOLID\r\n\x1a"] {
        let loaded = Folder::new().load("a.stl", format!("{body}{ending}"));
        assert_eq!(triangles(&loaded.scene).len(), 1, "{ending}");
    }
}

#[test]
fn a_texture_on_a_mesh_without_uvs_gets_a_warning() {
    let mut gltf = Gltf::furnished();
    gltf.primitive()["attributes"] = serde_json::json!({"POSITION": 0});
    let loaded = Folder::new().load("a.glb", gltf.glb());
    assert_warns(&loaded, &["\"first\" and 1 more", "texture coordinates"]);
}

#[test]
fn a_point_light_beside_solid_glass_gets_a_warning() {
    let scene = r#"Scene(version: 1, materials: {"m": Glass()}, lamps: [Point(position: (0, 0, 0))],
        objects: [(name: "bulb", shape: Sphere(), material: "m")])"#;
    assert_warns(
        &Folder::new().load("a.ron", scene),
        &["solid glass of \"bulb\""],
    );
}
