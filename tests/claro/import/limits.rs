//! Files past the limits.

use super::gltf::Gltf;
use super::*;
use crate::common::{claro, fail};
use claro::defaults::environment;
use claro::scene::EnvironmentSource;
use serde_json::json;

/// Lengthens a file with zeros that take no room.
fn sparse(path: &std::path::Path, size: u64) {
    let file = std::fs::File::options().write(true).open(path).unwrap();
    file.set_len(size).unwrap();
}

/// What the program says of a file, with too little memory to hold what that describes.
fn refusal_within_4_gb(path: &std::path::Path) -> String {
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -d 4000000 && exec "$0" info "$1""#]);
    fail(limited.arg(claro().get_program()).arg(path), 1)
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
    let quads = "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty float x\nproperty float y\n\
        property float z\nelement face 125000001\nproperty list uchar int vertex_indices\nend_header\n";
    for (name, start, size) in [
        (
            "quads.ply",
            quads.into(),
            quads.len() as u64 + 48 + 17 * 125_000_001,
        ),
        (
            "a.ply",
            ply.replace("face 1", "face 250000001").into(),
            8 << 30,
        ),
        ("a.stl", stl, 84 + 50 * 250_000_001),
        ("a.obj", TRIANGLE_OBJ.into(), (16 << 30) + 1),
    ] {
        let path = folder.write(name, start);
        sparse(&path, size);
        assert_contains(&refusal_within_4_gb(&path), &[name, "the limit is"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_texture_past_a_limit_is_refused_unread() {
    let folder = Folder::new();
    let picture = folder.write(
        "a.hdr",
        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16385 +X 16384\n",
    );
    sparse(&picture, 8 << 30);
    folder.write("a.mtl", "newmtl a\nmap_Kd a.hdr");
    let model = folder.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{TRIANGLE_OBJ}"));
    assert_contains(
        &refusal_within_4_gb(&model),
        &["a.hdr", "the limit is 268435456"],
    );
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
            &environment(&EnvironmentSource::File(path))
                .unwrap_err()
                .to_string(),
            &["a.hdr", cause],
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_gltf_is_judged_by_its_json_before_its_buffers_are_read() {
    let folder = Folder::new();
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0]["count"] = 750_000_003.into();
    let (mut glb, size) = (gltf.glb(), 4_290_000_000u32);
    let binary = glb.len() - 36 - 8;
    glb[8..12].copy_from_slice(&size.to_le_bytes());
    glb[binary..][..4].copy_from_slice(&(size - binary as u32 - 8).to_le_bytes());
    sparse(&folder.write("a.glb", glb), size.into());
    gltf.json["buffers"] = json!([{"uri": "a.bin", "byteLength": 9_000_000_036u64}]);
    folder.write("a.gltf", gltf.json.to_string());
    sparse(&folder.write("a.bin", [0]), 9_000_000_036);
    for name in ["a.glb", "a.gltf"] {
        assert_contains(
            &refusal_within_4_gb(&folder.path(name)),
            &[name, "the limit is 250000000"],
        );
    }
}

/// Each file is small, and asks for the same bytes again and again.
#[test]
#[cfg(target_os = "linux")]
fn more_than_may_be_decoded_is_refused_before_any_is() {
    let folder = Folder::new();
    let mut morphed = Gltf::triangle();
    morphed.json["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": 1 << 20});
    morphed.primitive()["targets"] = vec![json!({"POSITION": 0}); 2730].into();
    folder.write("morphed.glb", morphed.glb());

    // Nine of them take 36 GiB.
    let picture = format!(
        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16384 +X 16384\n{}",
        "a".repeat(1 << 18)
    );
    let (mut painted, mut obj, mut mtl, mut ron) = (
        Gltf::triangle(),
        format!("mtllib a.mtl\n{TRIANGLE_OBJ}"),
        String::new(),
        String::new(),
    );
    let embedded = painted.view(picture.as_bytes());
    let each =
        |item: &dyn Fn(usize) -> serde_json::Value| serde_json::Value::from_iter((0..9).map(item));
    painted.json["images"] = each(&|i| {
        if i < 4 {
            json!({"bufferView": embedded})
        } else {
            json!({"uri": format!("{i}.hdr")})
        }
    });
    painted.json["textures"] = each(&|i| json!({"source": i}));
    painted.json["materials"] = each(&|i| json!({"emissiveTexture": {"index": i}}));
    painted.json["meshes"][0]["primitives"] =
        each(&|i| json!({"attributes": {"POSITION": 0}, "material": i}));
    for i in 0..9 {
        folder.write(&format!("{i}.hdr"), &picture);
        obj += &format!("usemtl m{i}\nf 1 2 3\n");
        mtl += &format!("newmtl m{i}\nmap_Kd {i}.hdr\n");
        ron += &format!("\"m{i}\": Diffuse(color_map: \"{i}.hdr\"),");
    }
    folder.write("painted.glb", painted.glb());
    folder.write("a.obj", obj);
    folder.write("a.mtl", mtl);
    folder.write("a.ron", format!("Scene(version: 1, materials: {{{ron}}})"));
    for name in ["morphed.glb", "painted.glb", "a.obj", "a.ron"] {
        assert_contains(
            &refusal_within_4_gb(&folder.path(name)),
            &[name, "the limit is 34359738368"],
        );
    }
}
