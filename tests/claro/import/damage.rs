//! Damaged files, and files past the limits.

use super::gltf::Gltf;
use super::*;
use crate::common::{claro, fail};
use claro::import::{Lighting, environment};
use proptest::prelude::*;
use serde_json::json;

/// What the renderer takes on trust from a scene.
fn is_sound(scene: &Scene) -> bool {
    let instance = |instance: &Instance| {
        let mesh = |mesh: &std::sync::Arc<Mesh>| {
            let lengths = [
                mesh.normals.len(),
                mesh.tangents.len(),
                mesh.uvs[0].len(),
                mesh.uvs[1].len(),
                mesh.colors.len(),
            ];
            lengths
                .iter()
                .all(|&length| length == 0 || length == mesh.positions.len())
                && mesh
                    .triangles
                    .as_flattened()
                    .iter()
                    .all(|&i| (i as usize) < mesh.positions.len())
                && mesh
                    .positions
                    .iter()
                    .chain(&mesh.normals)
                    .all(|v| v.is_finite())
                && mesh
                    .colors
                    .iter()
                    .chain(&mesh.tangents)
                    .all(|v| v.is_finite())
        };
        instance.material < scene.materials.len()
            && instance.transform.inverse().is_finite()
            && instance.shape.mesh().is_none_or(mesh)
    };
    scene.instances.iter().all(instance)
        && scene.camera.axes().iter().all(|axis| axis.is_normalized())
}

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let soup = meshes::Soup {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z],
        triangles: vec![[0, 1, 2], [0, 3, 1], [1, 3, 2]],
    };
    vec![
        (
            "a.obj",
            (soup.obj(true) + "vt 0 1\nvn 0 1 0\ns 1\ng x\nf 1/1 2/1/1 4//1 3").into(),
        ),
        ("a.ply", soup.text_ply().into()),
        ("a.ply", soup.binary_ply(true)),
        ("a.stl", soup.text_stl().into()),
        ("a.stl", soup.binary_stl()),
        ("a.gltf", Gltf::furnished().text().into()),
        ("a.glb", Gltf::furnished().glb()),
        (
            "a.ron",
            include_bytes!("../../../scenes/cornell.ron").into(),
        ),
    ]
}

/// Overwrites a byte, or puts a hostile number in place of the next digit.
fn damage(bytes: &mut Vec<u8>, place: f64, kind: usize, byte: u8) {
    const NUMBERS: [&str; 8] = [
        "0",
        "9",
        "-1",
        "1e38",
        "1e-40",
        "nan",
        "4294967295",
        "99999999999999999999",
    ];
    let at = (place * bytes.len() as f64) as usize;
    match (
        NUMBERS.get(kind),
        bytes[at..].iter().position(u8::is_ascii_digit),
    ) {
        (Some(number), Some(ahead)) => drop(bytes.splice(at + ahead..=at + ahead, number.bytes())),
        _ => bytes[at] = byte,
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_file_is_read_soundly_or_refused_by_name(
        (name, mut bytes) in prop::sample::select(samples()),
        blows in prop::collection::vec((0.0..1.0, 0..12usize, any::<u8>()), 1..4),
    ) {
        blows.into_iter().for_each(|(place, kind, byte)| damage(&mut bytes, place, kind, byte));
        match Folder::new().read(name, bytes, &unlit()) {
            Ok(loaded) => {
                prop_assert!(is_sound(&loaded.scene));
                prop_assert!(loaded.animation.is_none_or(|animation| is_sound(&animation.scene_at(0.7))));
            }
            Err(error) => prop_assert!(error.to_string().contains(name) && !error.cause.contains("gave up"), "{error}"),
        }
    }
}

#[test]
fn an_empty_file_or_one_of_another_kind_is_refused() {
    let folder = Folder::new();
    for name in [
        "a.obj", "a.ply", "a.stl", "a.gltf", "a.glb", "a.ron", "a.fbx",
    ] {
        folder.refuses(name, "", &["empty"]);
        folder.refuses(name, png([7; 4]), &[]);
        folder.refuses(
            name,
            "<!DOCTYPE html>\n<html><body>Not found</body></html>\n".repeat(4),
            &[],
        );
    }
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    folder.refuses("a.glb", pointer, &["git lfs pull"]);
    let message = fail(claro().arg("info").arg(folder.path("a.obj")), 1);
    assert_contains(&message, &["a.obj", "no faces"]);
}

#[test]
fn input_just_past_a_limit_is_refused() {
    let folder = Folder::new();
    let ply = meshes::triangle().text_ply();
    folder.refuses(
        "a.ply",
        ply.replace("face 1", "face 250000001"),
        &["the limit is 250000000"],
    );
    folder.refuses(
        "a.ply",
        ply.replace("vertex 3", "vertex 750000001"),
        &["the limit is 750000000"],
    );
    let mut stl = meshes::triangle().binary_stl();
    stl[80..84].copy_from_slice(&250_000_001u32.to_le_bytes());
    folder.refuses("a.stl", &stl, &["250000001", "cut short"]);
    let polygon = |corners: usize| format!("{TRIANGLE_OBJ}f{}", " 1".repeat(corners));
    assert_eq!(
        folder.load("a.obj", polygon(65_536)).scene.triangles(),
        65_535
    );
    folder.refuses("a.obj", polygon(65_537), &["the limit is 65536"]);

    let chain = |depth: usize| {
        let mut gltf = Gltf::triangle();
        let links = (1..depth).map(|next| json!({"children": [next]}));
        gltf.json["nodes"] = links.chain([json!({"mesh": 0})]).collect();
        gltf.glb()
    };
    assert_eq!(folder.load("a.glb", chain(1024)).scene.triangles(), 1);
    folder.refuses("a.glb", chain(1025), &["the limit is 1024"]);
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0]["count"] = 750_000_003.into();
    folder.refuses("a.glb", gltf.glb(), &["the limit is 250000000"]);

    let scene = |objects: &str| format!("Scene(version: 1, objects: [{objects}])");
    let crowd = "(shape: Group([(shape: Sphere(), repeat: (count: 909091))]), repeat: (count: 11))";
    folder.refuses("a.ron", scene(crowd), &["10000001 instances"]);
    folder.refuses(
        "a.ron",
        scene(&"(shape: Group([".repeat(10_000)),
        &["recursion"],
    );
}

/// The files are sparse. With the memory that the program is given, it could not read them whole.
#[test]
#[cfg(target_os = "linux")]
fn a_huge_file_past_a_limit_is_refused_unread() {
    let folder = Folder::new();
    let ply = meshes::triangle().text_ply();
    let mut stl = meshes::triangle().binary_stl();
    stl[80..84].copy_from_slice(&250_000_001u32.to_le_bytes());
    for (name, start, size) in [
        (
            "a.ply",
            ply.replace("face 1", "face 250000001").into(),
            8 << 30,
        ),
        ("a.stl", stl, 84 + 50 * 250_000_001),
        ("a.obj", TRIANGLE_OBJ.into(), (16 << 30) + 1),
    ] {
        let path = folder.write(name, start);
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        file.set_len(size).unwrap();
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", r#"ulimit -d 4000000 && exec "$0" info "$1""#]);
        limited.arg(claro().get_program()).arg(path);
        assert_contains(&fail(&mut limited, 1), &[name, "the limit is"]);
    }
}

#[test]
fn a_picture_that_claims_to_be_huge_is_refused() {
    let folder = Folder::new();
    for (size, cause) in [
        ("-Y 1 +X 32769", "the limit is 32768"),
        ("-Y 16385 +X 16384", "the limit is"),
        ("-Y 16000 +X 16000", "damaged"),
    ] {
        let path = folder.write(
            "a.hdr",
            format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\nabcd"),
        );
        assert_contains(
            &environment(&Lighting::File(path)).unwrap_err().to_string(),
            &["a.hdr", cause],
        );
    }
}
