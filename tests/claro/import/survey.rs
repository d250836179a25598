//! Coordinates with more digits than a float has.

use super::*;
use glam::DVec3;

const PLACE: DVec3 = DVec3::new(500_000.125, 5_400_000.031, 300.5);
const CORNERS: [DVec3; 3] = [
    DVec3::ZERO,
    DVec3::new(0.13, 0.01, 0.0),
    DVec3::new(0.02, 0.17, 0.05),
];

#[track_caller]
fn assert_exact(scene: &Scene, what: &str) {
    for (got, corner) in triangles(scene)[0].iter().zip(CORNERS) {
        let error = got.as_dvec3() + scene.offset() - (PLACE + corner);
        assert!(error.length() < 1e-6, "{what} is off by {error}");
    }
}

#[test]
fn survey_coordinates_keep_their_digits_in_each_format_and_after_a_save() {
    let lines = |word: &str| {
        let line = |DVec3 { x, y, z }| format!("{word}{x} {y} {z}\n");
        CORNERS.map(|it| line(PLACE + it)).concat()
    };
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty double x\nproperty double y\nproperty double z\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    let mut gltf = Gltf::triangle();
    gltf.primitive()["attributes"]["POSITION"] = gltf
        .floats("VEC3", &CORNERS.map(|it| it.as_vec3().into()))
        .into();
    gltf.json["nodes"][0]["translation"] = PLACE.to_array().into();
    for (name, text) in [
        ("a.obj", lines("v ") + "f 1 2 3\n"),
        ("a.ply", format!("{ply}{}3 0 1 2\n", lines(""))),
        (
            "a.stl",
            format!(
                "solid\nfacet normal 0 0 1\nouter loop\n{}endloop\nendfacet\nendsolid\n",
                lines("vertex ")
            ),
        ),
        ("a.gltf", gltf.text()),
    ] {
        let folder = Folder::new();
        let options = LoadOptions {
            up: claro::formats::Up::Y,
            ..unlit()
        };
        let loaded = folder.read(name, text, &options).unwrap();
        assert_exact(&loaded.scene, name);
        let (again, text) = saving::round_trip(&folder.path("saved.ron"), &loaded, &loaded.scene);
        assert_exact(&again.scene, &text);
    }
}
