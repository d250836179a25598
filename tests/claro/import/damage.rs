//! Damaged files.

use super::gltf::Gltf;
use super::*;
use crate::common::{claro, fail};
use proptest::prelude::*;

/// What the renderer takes on trust from a scene.
fn is_sound(scene: &Scene) -> bool {
    let instance = |instance: &Instance| {
        let mesh = |mesh: &Mesh| {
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
        scene.get(instance.material).is_ok()
            && instance.transform.inverse().is_finite()
            && scene.mesh_of(instance).is_none_or(|it| mesh(it))
    };
    scene.instances().iter().all(instance)
        && scene
            .camera()
            .axes()
            .iter()
            .all(|axis| axis.is_normalized())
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
        ("a.xml", mitsuba::scene(mitsuba::FURNISHED).into()),
        ("a.pbrt", pbrt::FURNISHED.into()),
        ("a.ply", soup.binary_ply(true)),
        ("a.stl", soup.text_stl().into()),
        ("a.stl", soup.binary_stl()),
        ("a.gltf", Gltf::furnished().text().into()),
        ("a.glb", Gltf::furnished().glb()),
        ("a.3mf", three_mf::package(three_mf::PAINTED)),
        ("a.fbx", fbx::TEXT.into()),
        ("a.fbx", blender::export("fbx")),
        ("a.usda", usd::stage(usd::INSTANCES).into()),
        ("a.usdc", blender::layer()),
        ("a.vdb", grids::fixture("blosc.vdb")),
        ("a.nvdb", grids::fixture("zip.nvdb")),
        ("a.vol", grids::vol([2; 3], &[1.0; 8])),
        ("a.pbrt", pbrt::world(4, media::PBRT).into()),
        ("a.pbrt", pbrt::world(4, curves::PBRT).into()),
        ("a.usda", usd::stage(curves::USD).into()),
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
    #![proptest_config(seeded(3300))]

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
        "a.obj", "a.ply", "a.stl", "a.gltf", "a.glb", "a.ron", "a.fbx", "a.3mf", "a.usd", "a.usdc",
        "a.usdz", "a.dae",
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
