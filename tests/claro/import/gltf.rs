//! glTF files, built here from the specification.

use super::*;
use base64::Engine;
use claro::scene::{Alpha, LightKind, Projection, Wrap};
use glam::{Vec2, Vec4};
use serde_json::{Value, json};
use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

/// A glTF that starts as one triangle on one node.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    buffer: Vec<u8>,
}

fn data_uri(bytes: &[u8]) -> String {
    let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
    format!("data:application/octet-stream;base64,{encoded}")
}

fn push(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

impl Gltf {
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0, "name": "first"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut gltf = Self {
            json,
            buffer: Vec::new(),
        };
        gltf.floats("VEC3", &[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]]);
        gltf
    }

    /// Two textured parts, a light, a camera, and an animation that lifts the first part by 4 in 2 s.
    pub fn furnished() -> Self {
        let mut gltf = Self::triangle();
        gltf.primitive()["attributes"]["TEXCOORD_0"] =
            gltf.floats("VEC2", &[[0., 0.], [1., 0.], [0., 1.]]).into();
        gltf.primitive()["material"] = 0.into();
        gltf.json["materials"] =
            json!([{"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        gltf.json["textures"] = json!([{"source": 0}]);
        gltf.json["images"] = json!([{"bufferView": gltf.view(&png([200, 100, 0, 255]))}]);
        gltf.json["cameras"] = json!([{"perspective": {"yfov": 0.5}}]);
        gltf.json["extensions"] =
            json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 7}]}});
        gltf.node(
            json!({"mesh": 0, "name": "second", "translation": [3, 0, 0], "scale": [1, 2, 1]}),
        );
        gltf.node(json!({"camera": 0, "name": "front", "translation": [0, 0, 9]}));
        gltf.node(
            json!({"extensions": {"KHR_lights_punctual": {"light": 0}}, "translation": [0, 5, 0]}),
        );
        gltf.animate(0, "translation", "LINEAR", &[[0., 0., 0.], [0., 4., 0.]]);
        gltf
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        push(&mut self.json["bufferViews"], view)
    }

    fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let accessor = json!({"bufferView": self.view(bytes), "type": kind, "componentType": component, "count": count});
        push(&mut self.json["accessors"], accessor)
    }

    pub fn floats<const N: usize>(&mut self, kind: &str, values: &[[f32; N]]) -> usize {
        self.accessor(kind, 5126, values.len(), bytemuck::cast_slice(values))
    }

    pub fn node(&mut self, node: Value) {
        let index = push(&mut self.json["nodes"], node);
        push(&mut self.json["scenes"][0]["nodes"], index.into());
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds an animation with keys at 0 and 2 seconds.
    pub fn animate<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        values: &[[f32; N]],
    ) {
        let input = self.floats("SCALAR", &[[0.], [2.]]);
        let output = self.floats(["SCALAR", "", "VEC3", "VEC4"][N - 1], values);
        let animation = json!({
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        });
        push(&mut self.json["animations"], animation);
    }

    pub fn text(&self) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": data_uri(&self.buffer)}]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let chunk = |kind: &[u8], mut bytes: Vec<u8>| {
            bytes.resize(bytes.len().next_multiple_of(4), b' ');
            [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
        };
        let body = [
            chunk(b"JSON", json.to_string().into()),
            chunk(b"BIN\0", self.buffer.clone()),
        ]
        .concat();
        [
            &b"glTF\x02\0\0\0"[..],
            &(body.len() as u32 + 12).to_le_bytes(),
            &body,
        ]
        .concat()
    }

    #[track_caller]
    pub fn load(&self) -> Loaded {
        Folder::new().load("a.glb", self.glb())
    }

    pub fn with(&self, change: impl FnOnce(&mut Value)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.json);
        changed
    }
}

#[test]
fn buffers_may_be_embedded_beside_the_file_or_in_a_glb() {
    let (folder, gltf) = (Folder::new(), Gltf::furnished());
    folder.write("caf\u{e9} 1.bin", &gltf.buffer);
    let beside = gltf
        .text()
        .replace(&data_uri(&gltf.buffer), "caf%C3%A9%201.bin");
    for loaded in [
        folder.load("a.gltf", gltf.text()),
        folder.load("a.GLTF", format!("\u{feff}{beside}")),
        gltf.load(),
    ] {
        assert_eq!(names(&loaded.scene), ["first", "second"]);
        assert_bounds(&loaded.scene, [0.0; 3], [4.0, 2.0, 0.0]);
        assert!(
            std::ptr::eq(mesh(&loaded, 0), mesh(&loaded, 1)),
            "instances share their mesh"
        );
        assert_eq!(
            loaded.scene.lights()[0].kind,
            LightKind::Point {
                position: 5.0 * Vec3::Y
            }
        );
        assert_eq!(
            loaded.scene.camera().projection,
            Projection::Perspective {
                fov: 0.5f32.to_degrees()
            }
        );
        assert_near(loaded.scene.camera().axes()[2], [0.0, 0.0, -1.0]);
    }
}

#[test]
fn integers_may_have_a_point_and_the_last_of_two_keys_wins() {
    let plain = Gltf::furnished().text();
    for (old, new) in [
        (r#""count": 3"#, r#""count": 0.3e1"#),
        (r#""index": 0"#, r#""index": 0.0"#),
        (r#""mesh": 0"#, r#""mesh": 7, "mesh": 0, "children": null"#),
    ] {
        assert!(plain.contains(old));
        let loaded = Folder::new().load("a.gltf", plain.replace(old, new));
        assert_bounds(&loaded.scene, [0.0; 3], [4.0, 2.0, 0.0]);
        assert!(material(&loaded, 0).base_color.texture.is_some());
    }
    let broken = plain.replace(r#""count": 3"#, r#""count": 3.5"#);
    Folder::new().refuses("a.gltf", broken, &["3.5"]);
}

#[test]
fn accessors_may_be_interleaved_quantized_and_sparse() {
    let mut gltf = Gltf::triangle();
    let rows: [[i16; 4]; 3] = [[0, 0, 0, 77], [-32768, 0, 0, 77], [0, 32767, 0, 77]];
    let index = gltf.accessor("VEC3", 5122, 3, bytemuck::cast_slice(&rows));
    gltf.json["bufferViews"][1]["byteStride"] = 8.into();
    gltf.json["accessors"][index]["normalized"] = true.into();
    gltf.json["accessors"][index]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": gltf.view(&[0]), "componentType": 5121},
        "values": {"bufferView": gltf.view(bytemuck::cast_slice(&[0i16, 0, 32767]))},
    });
    gltf.primitive()["attributes"]["POSITION"] = index.into();
    assert_eq!(
        triangles(&gltf.load().scene),
        [[Vec3::Z, Vec3::NEG_X, Vec3::Y]]
    );
}

#[test]
fn strips_and_fans_keep_their_winding_and_lines_are_skipped() {
    let mut gltf = Gltf::triangle();
    let square = gltf.floats(
        "VEC3",
        &[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]],
    );
    let round = gltf.accessor("SCALAR", 5121, 4, &[0, 1, 3, 2]);
    let attributes = json!({"POSITION": square});
    gltf.json["meshes"][0]["primitives"] = json!([
        {"attributes": attributes, "mode": 5},
        {"attributes": attributes, "mode": 6, "indices": round},
        {"attributes": attributes, "mode": 1},
    ]);
    let loaded = gltf.load();
    let normals: Vec<_> = triangles(&loaded.scene)
        .iter()
        .map(|&[a, b, c]| (b - a).cross(c - a))
        .collect();
    assert_eq!(normals, [Vec3::Z; 4]);
    assert_warns(&loaded, &["points and lines"]);
}

#[test]
fn only_the_visible_nodes_of_the_default_scene_are_shown() {
    let gltf = Gltf::triangle().with(|json| {
        json["nodes"] = json!([
            {"mesh": 0, "name": "elsewhere"},
            {"children": [2], "scale": [0, 0, 0]},
            {"mesh": 0, "name": "shrunk"},
            {"mesh": 0, "name": "squashed", "scale": [2, 1, 0]},
        ]);
        (json["scenes"], json["scene"]) = (json!([{"nodes": [0]}, {"nodes": [1, 3]}]), 1.into());
    });
    let scene = gltf.load().scene;
    assert_eq!(names(&scene), ["squashed"]);
    assert_eq!(triangles(&scene), [[Vec3::ZERO, 2.0 * Vec3::X, Vec3::Y]]);
    assert!(scene.instances()[0].transform.inverse().is_finite());
}

#[test]
fn morphs_and_skins_are_posed_and_animated() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] =
        json!([{"POSITION": gltf.floats("VEC3", &[[0., 0., 0.], [2., 0., 0.], [0., 0., 0.]])}]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf
        .accessor("VEC4", 5121, 3, &[0, 1, 0, 0].repeat(3))
        .into();
    gltf.primitive()["attributes"]["WEIGHTS_0"] = gltf
        .floats(
            "VEC4",
            &[[1., 0., 0., 0.], [0.5, 0.5, 0., 0.], [0., 1., 0., 0.]],
        )
        .into();
    gltf.node(json!({}));
    gltf.node(json!({"translation": [0, 0, 4]}));
    gltf.json["skins"] = json!([{"joints": [1, 2]}]);
    // A skinned mesh ignores its own node's transform.
    gltf.json["nodes"][0] = json!({"mesh": 0, "skin": 0, "translation": [9, 9, 9]});
    gltf.animate(0, "weights", "LINEAR", &[[0.], [1.]]);
    let loaded = gltf.load();
    let posed = |x| [[Vec3::ZERO, Vec3::new(x, 0.0, 2.0), Vec3::new(0.0, 1.0, 4.0)]];
    assert_eq!(triangles(&loaded.scene), posed(2.0));
    assert_eq!(
        triangles(&loaded.animation.unwrap().scene_at(1.5)),
        posed(2.5)
    );
}

#[test]
fn each_kind_of_curve_moves_a_node() {
    let place = |path, interpolation, values: &[[f32; 3]], seconds| {
        let mut gltf = Gltf::triangle();
        gltf.animate(0, path, interpolation, values);
        triangles(&gltf.load().animation.unwrap().scene_at(seconds))[0][1].x
    };
    let (rest, far) = ([0., 0., 0.], [8., 0., 0.]);
    assert_eq!(place("translation", "LINEAR", &[rest, far], 0.5), 3.0);
    assert_eq!(place("translation", "LINEAR", &[rest, far], 7.0), 9.0);
    assert_eq!(place("translation", "STEP", &[rest, far], 1.9), 1.0);
    assert_eq!(
        place(
            "translation",
            "CUBICSPLINE",
            &[rest, rest, far, rest, far, rest],
            1.0
        ),
        7.0
    );
    assert_eq!(place("scale", "LINEAR", &[[1.; 3], [3.; 3]], 1.0), 2.0);
    let mut gltf = Gltf::furnished();
    gltf.animate(
        2,
        "rotation",
        "LINEAR",
        &[[0., 0., 0., 1.], [0., FRAC_1_SQRT_2, 0., FRAC_1_SQRT_2]],
    );
    let loaded = gltf.load();
    let animation = loaded.animation.as_ref().unwrap();
    assert_eq!(animation.duration(), 2.0);
    assert_near(
        animation.camera_at(1.0).axes()[2],
        [-FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2],
    );
    let later = animation.scene_at(1.0);
    assert!(
        std::ptr::eq(
            &**later.mesh_of(&later.instances()[0]).unwrap(),
            mesh(&loaded, 0)
        ),
        "a move keeps the mesh"
    );
}

#[test]
fn material_extensions_reach_the_material() {
    let map = json!({"index": 0});
    let moved = json!({"index": 0, "extensions": {"KHR_texture_transform":
        {"offset": [0.5, 0], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 1], "texCoord": 1}}});
    let gltf = Gltf::furnished().with(|json| {
        json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}]);
        json["textures"][0]["sampler"] = 0.into();
        json["materials"][0] = json!({
            "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
            "pbrMetallicRoughness": {"baseColorTexture": moved, "metallicRoughnessTexture": map},
            "extensions": {
                "KHR_materials_emissive_strength": {"emissiveStrength": 8},
                "KHR_materials_ior": {"ior": 1.25},
                "KHR_materials_specular": {"specularFactor": 0.5, "specularTexture": map},
                "KHR_materials_transmission": {"transmissionFactor": 0.75},
                "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 3},
                "KHR_materials_clearcoat": {"clearcoatFactor": 0.125, "clearcoatRoughnessTexture": map},
                "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessTexture": map},
                "KHR_materials_anisotropy": {"anisotropyStrength": 0.375, "anisotropyRotation": 1},
                "KHR_materials_iridescence": {"iridescenceFactor": 0.625, "iridescenceThicknessMaximum": 500},
            },
        });
    });
    let m = material(&gltf.load(), 0).clone();
    assert_eq!(
        (m.alpha, m.double_sided, m.solid),
        (Alpha::Mask { cutoff: 0.25 }, true, true)
    );
    assert_eq!(
        (m.emission.factor, m.sheen_color.factor),
        (Vec3::new(8.0, 4.0, 0.0), Vec3::Y)
    );
    let scalars = [
        &m.specular,
        &m.transmission,
        &m.clearcoat,
        &m.anisotropy,
        &m.iridescence,
        &m.iridescence_thickness,
    ];
    assert_eq!(
        scalars.map(|s| s.factor),
        [0.5, 0.75, 0.125, 0.375, 0.625, 500.0]
    );
    assert_eq!(
        [m.ior, m.attenuation_distance, m.anisotropy_rotation],
        [1.25, 3.0, 1.0]
    );
    let mapped = [
        m.opacity,
        m.metallic,
        m.roughness,
        m.specular,
        m.clearcoat_roughness,
        m.sheen_roughness,
    ];
    assert_eq!(
        mapped.map(|s| s.texture.unwrap().channel),
        [3, 2, 1, 3, 1, 3]
    );
    let color = m.base_color.texture.unwrap();
    assert_eq!(
        (color.uv_set, color.nearest, color.wrap),
        (1, true, [Wrap::Clamp, Wrap::Mirror])
    );
    assert!(
        color
            .transform
            .transform_point2(Vec2::X)
            .abs_diff_eq(Vec2::new(0.5, -2.0), 1e-6)
    );

    let gltf = gltf.with(|json| {
        json["materials"][0] = json!({"extensions": {"KHR_materials_unlit": {}, "KHR_materials_pbrSpecularGlossiness":
            {"diffuseFactor": [1, 0, 0, 1], "specularFactor": [0, 0, 1], "glossinessFactor": 0.75}}});
    });
    let m = material(&gltf.load(), 0).clone();
    assert_eq!(
        (m.unlit, m.glossiness, m.roughness.factor, m.metallic.factor),
        (true, true, 0.75, 0.0)
    );
    assert_eq!(
        (m.base_color.factor, m.specular_color.factor),
        (Vec3::X, Vec3::Z)
    );
}

#[test]
fn textures_may_be_webp_or_ktx2() {
    let webp = encoded(image::ImageFormat::WebP, 8, |_, y| {
        if y < 4 {
            [255, 0, 0, 255]
        } else {
            [0, 0, 255, 255]
        }
    });
    let images: [(&str, &[u8]); 3] = [
        ("EXT_texture_webp", &webp),
        (
            "KHR_texture_basisu",
            include_bytes!("../../fixtures/red-over-blue.etc1s.ktx2"),
        ),
        (
            "KHR_texture_basisu",
            include_bytes!("../../fixtures/red-over-blue.uastc.ktx2"),
        ),
    ];
    for (extension, bytes) in images {
        let gltf = Gltf::furnished().with(|json| {
            json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
            (json["images"][0], json["extensionsRequired"]) =
                (json!({"uri": data_uri(bytes)}), json!([extension]));
        });
        let image = material(&gltf.load(), 0)
            .base_color
            .texture
            .clone()
            .unwrap()
            .image;
        for (index, wanted) in [(0, Vec3::X), (63, Vec3::Z)] {
            assert!(
                image.texel(index).abs_diff_eq(wanted.extend(1.0), 0.05),
                "{extension}: {}",
                image.texel(index)
            );
        }
    }
}

#[test]
fn tangents_follow_the_texture_and_split_where_it_is_mirrored() {
    let mut gltf = Gltf::furnished();
    gltf.json["materials"][0]["normalTexture"] = json!({"index": 0});
    gltf.primitive()["attributes"] = json!({
        "POSITION": gltf.floats("VEC3", &[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [-1., 0., 0.]]),
        "NORMAL": gltf.floats("VEC3", &[[0., 0., 1.]; 4]),
        "TEXCOORD_0": gltf.floats("VEC2", &[[0., 1.], [1., 1.], [0., 0.], [1., 1.]]),
    });
    gltf.primitive()["indices"] = gltf.accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3]).into();
    let loaded = gltf.load();
    let mesh = mesh(&loaded, 0);
    let tangents = [0, 1].map(|i| mesh.triangles[i].map(|corner| mesh.tangents[corner as usize]));
    assert_eq!(
        tangents,
        [
            [Vec4::new(1.0, 0.0, 0.0, 1.0); 3],
            [Vec4::new(-1.0, 0.0, 0.0, -1.0); 3]
        ]
    );
}

#[test]
fn instancing_and_variants_are_followed() {
    let mut gltf = Gltf::triangle();
    let places = gltf.floats("VEC3", &[[0., 0., 0.], [5., 0., 0.]]);
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    gltf.json["materials"] = json!([{"name": "plain"}, {"name": "fancy"}]);
    gltf.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "deluxe"}]}});
    gltf.primitive()["material"] = 0.into();
    gltf.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    assert_bounds(&gltf.load().scene, [0.0; 3], [12.0, 2.0, 0.0]);
    let read = |name: &str| {
        Folder::new().read(
            "a.glb",
            gltf.glb(),
            &LoadOptions {
                variant: Some(name.into()),
                ..unlit()
            },
        )
    };
    assert_eq!(material(&gltf.load(), 1).name, "plain");
    assert_eq!(material(&read("deluxe").unwrap(), 1).name, "fancy");
    assert_contains(
        &read("cheap").err().unwrap().to_string(),
        &["\"cheap\"", "\"deluxe\""],
    );
}

#[test]
fn meshopt_views_are_decoded() {
    let mut gltf = Gltf::triangle();
    let corners = [Vec3::Z, Vec3::X, Vec3::Y];
    let packed = meshopt::encode_vertex_buffer(&corners.map(|p| p.to_array())).unwrap();
    let view = gltf.view(&packed);
    let mut place = gltf.json["bufferViews"][view].clone();
    (place["count"], place["byteStride"], place["mode"]) =
        (3.into(), 12.into(), "ATTRIBUTES".into());
    gltf.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": place});
    assert_eq!(triangles(&gltf.load().scene), [corners]);
}

#[test]
fn what_cannot_be_used_is_left_out_with_one_warning() {
    let warns = |change: &dyn Fn(&mut Value), parts: &[&str]| {
        assert_warns(&Gltf::furnished().with(change).load(), parts)
    };
    warns(
        &|json| json["extensionsUsed"] = json!(["ACME_fur", "KHR_materials_ior", "ACME_fur"]),
        &["ACME_fur"],
    );
    warns(
        &|json| json["images"][0] = json!({"uri": "gone.png"}),
        &["gone.png", "missing"],
    );
    warns(
        &|json| json["images"][0] = json!({"uri": "https://example.invalid/a.png"}),
        &["network"],
    );
}

#[test]
fn mistakes_are_refused_by_name() {
    let (folder, gltf) = (Folder::new(), Gltf::furnished());
    let refuses = |change: &dyn Fn(&mut Value), parts: &[&str]| {
        folder.refuses("a.glb", gltf.with(change).glb(), parts)
    };
    refuses(
        &|json| json["extensionsRequired"] = json!(["ACME_fur"]),
        &["requires", "ACME_fur"],
    );
    refuses(
        &|json| json["asset"]["version"] = "1.0".into(),
        &["glTF 1.0"],
    );
    refuses(
        &|json| json["asset"]["minVersion"] = "2.1".into(),
        &["glTF 2.1"],
    );
    refuses(
        &|json| json["nodes"][0]["children"] = json!([0]),
        &["cycle"],
    );
    refuses(&|json| json["nodes"][0]["mesh"] = 9.into(), &["mesh 9"]);
    refuses(
        &|json| json["nodes"][1]["scale"] = json!([1e30, 1, 1]),
        &["beyond"],
    );
    refuses(
        &|json| json["accessors"][0]["count"] = 600_000_000.into(),
        &["accessor 0", "overrun"],
    );
    refuses(
        &|json| json["accessors"][1]["count"] = 2.into(),
        &["2 texture coordinates for 3 vertices"],
    );
    refuses(
        &|json| json["bufferViews"][0]["byteOffset"] = u64::MAX.into(),
        &["overrun"],
    );
    refuses(
        &|json| json["scenes"][0]["nodes"] = json!([]),
        &["nothing to show"],
    );
    let mut wild = Gltf::triangle();
    wild.primitive()["indices"] = wild.accessor("SCALAR", 5121, 3, &[0, 1, 3]).into();
    folder.refuses("a.glb", wild.glb(), &["vertex 3"]);
    let mut wild = Gltf::triangle();
    wild.buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    folder.refuses("a.glb", wild.glb(), &["NaN"]);
    let remote = gltf
        .text()
        .replace(&data_uri(&gltf.buffer), "https://example.invalid/a.bin");
    folder.refuses("a.gltf", remote, &["network"]);
    folder.refuses("a.glb", &gltf.glb()[..500], &["cut short"]);
    folder.refuses("a.gltf", "{\n  \"asset\": [", &["a.gltf:2:"]);
}

#[test]
fn a_reload_keeps_the_allocations_that_did_not_change() {
    let (folder, gltf) = (Folder::new(), Gltf::furnished());
    let before = folder.load("a.glb", gltf.glb());
    folder.write(
        "a.glb",
        gltf.with(|json| json["materials"][0]["doubleSided"] = true.into())
            .glb(),
    );
    let after = claro::load::reload(&before, before.path(), &unlit()).unwrap();
    let image = |loaded| {
        material(loaded, 0)
            .base_color
            .texture
            .clone()
            .unwrap()
            .image
    };
    assert!(material(&after, 0).double_sided);
    assert!(
        std::ptr::eq(mesh(&before, 0), mesh(&after, 0))
            && Arc::ptr_eq(&image(&before), &image(&after))
    );
}
