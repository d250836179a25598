//! pbrt's scenes, of versions 3 and 4.

use super::*;
use claro::scene::color::luminance;
use claro::scene::{Bsdf, Falloff, Filter, Projection};
use glam::Vec2;
use std::io::Write;

pub const FURNISHED: &str = r#"LookAt 0 0 -5  0 0 0  0 1 0 # A comment with a " in it.
Camera "perspective" "float fov" 90
Film "rgb" "integer xresolution" [8] "integer yresolution" [ 16 ]
Sampler "stratified" "integer xsamples" 2 "integer ysamples" 3 "bool jitter" true
Integrator "volpath" "integer maxdepth" 7
WorldBegin
LightSource "spot" "blackbody I" 3000 "float scale" 2 "point3 from" [0 4 0] "point3 to" [0 0 0]
Texture "squares" "spectrum" "checkerboard" "float uscale" 2 "float vscale" 2 "rgb tex1" [1 0 0] "rgb tex2" [0 0 1]
MakeNamedMaterial "paint" "string type" "coateddiffuse" "texture reflectance" "squares" "float roughness" 0.0625
MakeNamedMaterial "gold" "string type" "conductor" "spectrum eta" "metal-Au-eta" "spectrum k" "metal-Au-k"
ObjectBegin "tile"
  NamedMaterial "paint"
  Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] "point2 uv" [0 0 1 0 0 1]
ObjectEnd
AttributeBegin
  Translate 2 0 0 Rotate 90 0 0 1
  ObjectInstance "tile"
AttributeEnd
Material "mix" "string materials" ["gold" "gold"] "float amount" 0.25
Shape "sphere" "float radius" 0.5
"#;

const TRIANGLE: &str =
    r#"Shape "trianglemesh" "point P" [0 0 0 1 0 0 0 1 0] "float uv" [0 0 1 0 0 1]"#;

pub fn world(version: u32, inside: &str) -> String {
    format!(
        "WorldBegin LightSource \"distant\"\n{inside}\n{}",
        if version == 3 { "WorldEnd" } else { "" }
    )
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_scene_has_its_camera_materials_and_defaults() {
    let folder = Folder::new();
    let windows = format!("\u{feff}{}", FURNISHED.replace('\n', "\r\n"));
    for loaded in [
        folder.load("a.pbrt", windows),
        folder.load("A.PBRT.GZ", gzipped(FURNISHED.as_bytes())),
    ] {
        let (defaults, camera) = (loaded.scene.render_defaults(), loaded.scene.camera());
        assert_eq!(
            (defaults.size, defaults.samples, defaults.max_bounces),
            (Some([8, 16]), Some(6), Some(7))
        );
        assert_eq!(defaults.filter, Some(Filter::Gaussian));
        // It is left-handed, and its field of view is that of the shorter side.
        assert_near(camera.axes()[0], [1.0, 0.0, 0.0]);
        assert_near(camera.axes()[2], [0.0, 0.0, 1.0]);
        assert!(
            matches!(camera.projection, Projection::Perspective { fov } if (fov - 126.87).abs() < 0.01)
        );
        assert_bounds(&loaded.scene, [-0.5; 3], [2.0, 1.0, 0.5]);
        let (paint, mixed, spot) = (
            material(&loaded, 0),
            material(&loaded, 1),
            &loaded.scene.lights()[0],
        );
        assert_eq!(
            (paint.bsdf, paint.roughness.factor, paint.layer_thickness),
            (Bsdf::CoatedDiffuse, 0.5, 0.01)
        );
        // The first square is at the origin of its UVs, whose V counts upwards.
        assert_eq!(
            paint
                .base_color
                .texture
                .unwrap()
                .nearest_color(Vec2::new(0.1, 0.9)),
            Vec3::X
        );
        assert_eq!(
            (mesh(&loaded, 0).uvs[0][0], mixed.blend.factor),
            (Vec2::Y, 0.25)
        );
        assert_near(mixed.eta.factor, [0.143, 0.375, 1.442]);
        assert!(
            (luminance(spot.intensity) - 2.0).abs() < 1e-3
                && spot.intensity.x > 3.0 * spot.intensity.z
        );
        assert_eq!(
            (spot.falloff, loaded.scene.warnings()),
            (Falloff::Smoothstep, &[][..])
        );
    }
}

#[test]
fn version_3_has_its_own_materials() {
    let folder = Folder::new();
    let of = |text: &str| {
        material(
            &folder.load("a.pbrt", world(3, &format!("{text} {TRIANGLE}"))),
            0,
        )
    };
    let clay = of(r#"Material "matte" "color Kd" [.1 .2 .3] "float sigma" 30"#);
    assert_eq!(
        (clay.base_color.factor.y, clay.diffuse_roughness.factor),
        (0.2, 30f32.to_radians())
    );
    let glass = of(r#"Material "glass" "float index" 0.8 "rgb Kt" [1 0 0]"#);
    assert_eq!(
        (
            glass.ior,
            glass.outer_ior,
            glass.roughness.factor,
            glass.base_color.factor
        ),
        (1.0, 1.25, 0.0, Vec3::X)
    );
    let metal = of(r#"Material "metal" "float roughness" 0.1"#);
    assert!((metal.roughness.factor.powi(2) - 0.4618).abs() < 1e-3 && metal.k.factor.x > 3.9);
    let mix = of(
        r#"MakeNamedMaterial "a" "string type" "mirror" MakeNamedMaterial "b" "string type" "matte"
        Material "mix" "string namedmaterial1" "a" "string namedmaterial2" "b" "rgb amount" [.9 .9 .9]"#,
    );
    assert_eq!(
        (mix.blend.factor, mix.second.unwrap().bsdf),
        (0.9, Bsdf::Conductor)
    );
}

#[test]
fn textures_are_scaled_mixed_and_inverted() {
    let folder = Folder::new();
    folder.write("a.png", png([255, 0, 0, 51]));
    let textures = r#"Texture "red" "spectrum" "imagemap" "string filename" "a.png"
        Texture "alpha" "float" "imagemap" "string filename" "a.png" "bool invert" true
        Texture "dim" "spectrum" "scale" "texture tex" "red" "float scale" 0.5
        Texture "mixed" "spectrum" "mix" "texture tex1" "dim" "rgb tex2" [0 1 0] "texture amount" "alpha"
        Material "diffusetransmission" "texture reflectance" "mixed" "rgb transmittance" [0 0 0.2]"#;
    let loaded = folder.load(
        "a.pbrt",
        world(
            4,
            &format!("{textures} {TRIANGLE} \"texture alpha\" \"alpha\""),
        ),
    );
    let leaf = material(&loaded, 0);
    let (share, color) = (
        leaf.diffuse_transmission.factor,
        leaf.base_color.texture.unwrap().nearest_color(Vec2::ZERO),
    );
    assert_near(
        (1.0 - share) * leaf.base_color.factor * color,
        [0.1, 0.8, 0.0],
    );
    assert_near(
        share * leaf.diffuse_transmission_color.factor,
        [0.0, 0.0, 0.2],
    );
    assert_near(
        leaf.opacity.texture.unwrap().nearest_color(Vec2::ZERO),
        [0.8; 3],
    );
    assert_eq!(loaded.scene.warnings(), [""; 0]);
}

#[test]
fn each_version_has_its_own_layout_of_an_environment_map() {
    let folder = Folder::new();
    folder.write(
        "a.png",
        encoded(image::ImageFormat::Png, 64, |x, y| {
            [
                255 * u8::from(x >= 32),
                255 * u8::from(y >= 32),
                255 * u8::from(x.abs_diff(32) + y.abs_diff(32) < 32),
                255,
            ]
        }),
    );
    let cases = [
        (
            3,
            "mapname",
            [
                ([1.0, 1.0, 1.0], [0.0, 0.0, 0.0]),
                ([-1.0, -1.0, -1.0], [1.0, 1.0, 1.0]),
                ([1.0, -1.0, 1.0], [1.0, 0.0, 0.0]),
            ],
        ),
        (
            4,
            "filename",
            [
                ([1.0, 1.0, 1.0], [1.0, 1.0, 1.0]),
                ([-1.0, 1.0, -1.0], [0.0, 1.0, 0.0]),
                ([1.0, -1.0, 1.0], [1.0, 0.0, 1.0]),
            ],
        ),
    ];
    for (version, key, directions) in cases {
        let text = world(
            version,
            &format!(
                "{TRIANGLE} Rotate 90 1 0 0 LightSource \"infinite\" \"string {key}\" \"a.png\""
            ),
        );
        let scene = folder
            .read("a.pbrt", text, &LoadOptions::default())
            .unwrap()
            .scene;
        let map = claro::scene::Texture::new(scene.environment().map.clone().unwrap(), false);
        for ([x, y, z], color) in directions {
            let own = scene.environment().orientation().inverse() * Vec3::new(x, -z, y).normalize();
            let uv = Vec2::new(
                0.5 + 0.5 * own.z.atan2(own.x) / std::f32::consts::PI,
                own.y.acos() / std::f32::consts::PI,
            );
            assert_near(map.nearest_color(uv), color);
        }
    }
}

#[test]
fn shapes_have_their_sizes_and_their_fronts() {
    let folder = Folder::new();
    folder.write("a.ply.gz", gzipped(b"ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n2 0 0\n0 2 0\n3 0 1 2\n"));
    for (shape, min, max, front) in [
        (
            r#"Shape "disk" "float height" 2 "float innerradius" 0.5 "float phimax" 90"#,
            [0., 0., 2.],
            [1., 1., 2.],
            Vec3::Z,
        ),
        (
            r#"ReverseOrientation Shape "disk""#,
            [-1., -1., 0.],
            [1., 1., 0.],
            Vec3::NEG_Z,
        ),
        (
            r#"Shape "cylinder" "float radius" 2 "float zmin" 0"#,
            [-2., -2., 0.],
            [2., 2., 1.],
            Vec3::X,
        ),
        (
            r#"Shape "sphere" "float zmin" 0"#,
            [-1., -1., 0.],
            [1., 1., 1.],
            Vec3::X,
        ),
        (
            r#"Shape "bilinearmesh" "point3 P" [0 0 0 1 0 0 0 3 0 1 3 0]"#,
            [0.; 3],
            [1., 3., 0.],
            Vec3::Z,
        ),
        (
            r#"Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0] "normal N" [0 0 -1 0 0 -1 0 0 -1]"#,
            [0.; 3],
            [1., 1., 0.],
            Vec3::NEG_Z,
        ),
        (
            r#"Attribute "shape" "string filename" "a.ply.gz" Shape "plymesh""#,
            [0.; 3],
            [2., 2., 0.],
            Vec3::Z,
        ),
    ] {
        let loaded = folder.load("a.pbrt", world(4, shape));
        assert_bounds(&loaded.scene, min, max);
        let [a, b, c] = triangles(&loaded.scene)[0];
        assert!(
            (b - a).cross(c - a).normalize().dot(front) > 0.99,
            "{shape}"
        );
    }
}

#[test]
fn an_include_shares_its_attributes_and_its_meshes() {
    let folder = Folder::new();
    folder.write("parts/step.pbrt", format!("Translate 1 0 0 {TRIANGLE}"));
    let loaded = folder.load(
        "a.pbrt",
        world(
            4,
            r#"Import "parts/step.pbrt" Include "parts/step.pbrt" Include "parts/step.pbrt""#,
        ),
    );
    let places: Vec<_> = loaded
        .scene
        .instances()
        .iter()
        .map(|it| it.transform.translation.x)
        .collect();
    assert_eq!(
        (places, loaded.scene.meshes().len(), loaded.files.len()),
        (vec![1.0, 1.0, 2.0], 1, 2)
    );
}

#[test]
fn a_name_may_be_used_before_it_is_defined_and_version_3_forgives_its_ends() {
    let folder = Folder::new();
    let early = r#"ObjectInstance "o" ObjectBegin "o" NamedMaterial "m" Shape "sphere" ObjectEnd MakeNamedMaterial "m" "string type" "conductor""#;
    assert_eq!(
        material(&folder.load("a.pbrt", world(4, early)), 0).bsdf,
        Bsdf::Conductor
    );
    let cycle = r#"NamedMaterial "m" MakeNamedMaterial "m" "string type" "mix" "string materials" ["m" "m"]"#;
    folder.refuses("a.pbrt", world(4, cycle), &["no material \"m\""]);
    let loose = format!("AttributeEnd AttributeBegin Translate 1 0 0 {TRIANGLE}");
    assert_bounds(
        &folder.load("a.pbrt", world(3, &loose)).scene,
        [1.0, 0.0, 0.0],
        [2.0, 1.0, 0.0],
    );
}

#[test]
fn glass_absorbs_as_its_medium_does() {
    let text = r#"MakeNamedMedium "tea" "string type" "homogeneous" "rgb sigma_s" [0 0 0] "rgb sigma_a" [1 2 0] "float scale" 2
        MediumInterface "tea" "" Material "dielectric" Shape "sphere""#;
    let glass = material(&Folder::new().load("a.pbrt", world(4, text)), 0);
    assert_near(
        -glass.attenuation_color.ln() / glass.attenuation_distance,
        [2.0, 4.0, 0.0],
    );
}

#[test]
fn what_is_left_out_or_approximated_gets_one_warning() {
    let folder = Folder::new();
    for (text, named) in [
        (
            r#"Shape "hyperboloid" "point3 p1" [0 0 0] Shape "hyperboloid""#,
            "\"hyperboloid\" is left out",
        ),
        (
            r#"Material "measured" "string filename" "a.bsdf""#,
            "\"measured\" is left out",
        ),
        (
            r#"Material "coatedconductor""#,
            "\"coatedconductor\" becomes",
        ),
        (
            r#"Material "coateddiffuse" "float g" 0.5"#,
            "\"g\" of Material is left out",
        ),
        (
            r#"Texture "t" "float" "fbm" "integer octaves" 3"#,
            "\"fbm\" is left out",
        ),
        (
            r#"MakeNamedMedium "fog" "string type" "cloud" MediumInterface "fog""#,
            "\"cloud\" is left out",
        ),
        (
            r#"LightSource "goniometric""#,
            "goniometric light shines evenly",
        ),
    ] {
        let loaded = folder.load("a.pbrt", world(4, &format!("{text} {TRIANGLE}")));
        assert_warns(&loaded, &[named]);
        assert_bounds(&loaded.scene, [0.0; 3], [1.0, 1.0, 0.0]);
    }
}

#[test]
fn a_mistake_is_refused_with_its_file_and_line() {
    let folder = Folder::new();
    for (text, cause) in [
        ("Shap", "unknown directive \"Shap\""),
        ("Translate 1 x 1", "found \"x\""),
        ("Translate [1 2 3 4]", "3 numbers"),
        ("Shape \"sphere", "no closing quote"),
        ("Shape \"sphere\" \"radius\" 1", "a type and a name"),
        ("NamedMaterial \"none\"", "no material \"none\""),
        (
            "Material \"diffuse\" \"texture reflectance\" \"none\"",
            "no texture \"none\"",
        ),
        ("ObjectInstance \"none\"", "no object \"none\""),
        ("AttributeEnd", "no AttributeBegin"),
        ("AttributeBegin", "cut short"),
        ("Include \"a.pbrt\"", "includes itself"),
        (
            "Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0] \"integer indices\" [0 1 7]",
            "vertex 7",
        ),
        (
            "Shape \"loopsubdiv\" \"point3 P\" [0 0 0 1 0 0 0 1 0] \"integer indices\" [0 1 2 0 2 1] \"integer levels\" 12",
            "Loop subdivision",
        ),
    ] {
        folder.refuses("a.pbrt", world(4, text), &["a.pbrt:2: ", cause]);
    }
    folder.write("inner.pbrt", "\n\nScale 1 1");
    folder.refuses(
        "a.pbrt",
        world(4, "Include \"inner.pbrt\""),
        &["inner.pbrt:3: ", "cut short"],
    );
    folder.refuses("a.pbrt", TRIANGLE, &["no WorldBegin"]);
    folder.refuses(
        "a.pbrt.gz",
        &gzipped(FURNISHED.as_bytes())[..200],
        &["cannot be unpacked"],
    );
}

#[test]
fn a_small_file_cannot_ask_for_endless_work() {
    let folder = Folder::new();
    for level in 0..6 {
        folder.write(
            &format!("{level}.pbrt"),
            format!("Include \"{}.pbrt\" ", level + 1).repeat(100),
        );
    }
    folder.write("6.pbrt", "Identity");
    folder.refuses("a.pbrt", "Include \"0.pbrt\"", &["directives"]);
    folder.refuses(
        "a.pbrt",
        world(4, &"AttributeBegin ".repeat(2000)),
        &["the limit is 1024"],
    );
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&[b' '; 1 << 20]).unwrap();
    folder.refuses(
        "a.pbrt.gz",
        packer.finish().unwrap().repeat(1000),
        &["unpacks to more than"],
    );
}
