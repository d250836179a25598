//! Materials, lights and cameras.

use super::*;
use claro::scene::{Alpha, LightKind, Projection, Wrap};
use glam::Vec2;
use std::f32::consts::PI;

/// A material with these inputs and other nodes.
fn preview(name: &str, inputs: &str, nodes: &str) -> String {
    format!(
        r#"def Material "{name}" {{
        token outputs:surface.connect = </{name}/surface.outputs:surface>
        string inputs:set = "other"
        def Shader "surface" {{
            uniform token info:id = "UsdPreviewSurface"
            {inputs}
        }}
        {nodes}
    }}
    "#
    )
}

#[test]
fn a_preview_surface_reads_its_textures_through_their_nodes() {
    let inputs = "color3f inputs:diffuseColor.connect = </m/map.outputs:rgb>
        float inputs:opacity.connect = </m/map.outputs:a>
        float inputs:roughness.connect = </m/inverse.outputs:g>
        float inputs:opacityThreshold = 0.25";
    let nodes = r#"def Shader "map" {
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @.\Maps\A.png@
            float4 inputs:scale = (0.5, 1, 1, 1)
            token inputs:wrapS = "mirror"
            float2 inputs:st.connect = </m/moved.outputs:result>
        }
        def Shader "inverse" {
            uniform token info:id = "UsdUVTexture"
            asset inputs:file = @maps/a.png@
            token inputs:sourceColorSpace = "raw"
            float4 inputs:scale = (-1, -1, -1, -1)
            float4 inputs:bias = (1, 1, 1, 1)
        }
        def Shader "moved" {
            uniform token info:id = "UsdTransform2d"
            float inputs:rotation = 90
            float2 inputs:in.connect = </m/uv.outputs:result>
        }
        def Shader "uv" {
            uniform token info:id = "UsdPrimvarReader_float2"
            string inputs:varname.connect = </m.inputs:set>
        }"#;
    let square = r#"def Mesh "square" {SQUARE
        rel material:binding = </m>
        texCoord2f[] primvars:st = [(0.5, 0.5)]
        texCoord2f[] primvars:other = [(1, 0), (0, 0)] (interpolation = "faceVarying")
        int[] primvars:other:indices = [0, 1, 1, 1]
    }"#;
    let folder = Folder::new();
    folder.write("maps/a.png", png([0, 51, 0, 128]));
    let loaded = folder.load("a.usda", stage(&(preview("m", inputs, nodes) + square)));
    assert!(
        loaded.scene.warnings().is_empty(),
        "{:?}",
        loaded.scene.warnings()
    );
    let (m, uvs) = (material(&loaded, 0), &mesh(&loaded, 0).uvs);
    let [color, opacity, roughness] =
        [m.base_color.texture, m.opacity.texture, m.roughness.texture].map(Option::unwrap);
    assert_eq!(
        (m.base_color.factor.x, color.srgb, color.wrap[0]),
        (0.5, true, Wrap::Mirror)
    );
    assert!(
        color
            .transform
            .transform_point2(uvs[0][0])
            .abs_diff_eq(Vec2::ZERO, 1e-6)
    );
    assert_eq!(
        (opacity.channel, m.alpha),
        (3, Alpha::Mask { cutoff: 0.25 })
    );
    assert_eq!((roughness.uv_set, uvs[1][0]), (1, Vec2::splat(0.5)));
    assert_near(
        roughness.image.texel(0).truncate() * m.roughness.factor,
        [0.8; 3],
    );
}

#[test]
fn bindings_are_inherited_by_strength_and_reach_subsets_and_collections() {
    let materials = ["a", "b", "c"].map(|name| preview(name, "", "")).concat();
    let loaded = load(
        &(materials
            + r#"
        def "weak" {
            rel material:binding = </a>
            def Cube "inherits" {}
            def Mesh "split" {SQUARE
                def GeomSubset "all" {
                    int[] indices = [0]
                    rel material:binding = </b>
                }
            }
        }
        def "strong" {
            rel material:binding = </c> (bindMaterialAs = "strongerThanDescendants")
            def Cube "loses" { rel material:binding = </a> }
        }
        def "set" {
            rel collection:some:includes = </set/in>
            rel material:binding:collection:some = [</set.collection:some>, </b>]
            def Cube "in" {}
            def Cube "out" {}
        }"#),
    );
    let found = [0, 1, 2, 3, 4].map(|i| material(&loaded, i).name);
    assert_eq!(found, ["a", "b", "c", "b", "default"]);
}

#[test]
fn lights_have_the_units_of_usd_lux() {
    let text = stage(
        r#"
        def RectLight "panel" {
            float inputs:intensity = 3
            float inputs:exposure = 2
            float inputs:width = 2
            bool inputs:normalize = 1
            float3 xformOp:scale = (3, 1, 1)
            uniform token[] xformOpOrder = ["xformOp:scale"]
        }
        def DiskLight "disc" { color3f inputs:color = (1, 2, 3) }
        def DistantLight "sun" {}
        def SphereLight "bulb" {
            float intensity = 100
            bool treatAsPoint = 1
            bool inputs:enableColorTemperature = 1
        }"#,
    );
    let loaded = Folder::new().load("a.usda", text.replace("Unit = 1", "Unit = 0.1"));
    assert_warns(&loaded, &["show in the picture"]);
    assert_near(material(&loaded, 0).emission.factor, [2.0; 3]);
    assert_near(material(&loaded, 1).emission.factor, [1.0, 2.0, 3.0]);
    for [a, b, c] in triangles(&loaded.scene) {
        assert_near((b - a).cross(c - a).normalize(), [0.0, 0.0, -1.0]);
    }
    let [sun, bulb] = &loaded.scene.lights()[..] else {
        panic!()
    };
    assert_eq!(
        sun.kind,
        LightKind::Directional {
            direction: Vec3::NEG_Z
        }
    );
    assert_near(sun.intensity, [3.36; 3]);
    assert_near(bulb.intensity, [100.0 * PI * 0.05 * 0.05; 3]);
}

#[test]
fn a_dome_in_a_package_lights_the_scene_and_survives_saving() {
    let text = stage(
        "def Cube \"c\" {}\ndef DomeLight \"d\" {\nfloat inputs:intensity = 2\nasset inputs:texture:file = @sky.png@\n}",
    );
    let (folder, package) = (
        Folder::new(),
        zipped(&[
            ("a.usda", text.as_bytes()),
            ("sky.png", &png([255, 0, 255, 255])),
        ]),
    );
    let loaded = folder
        .read("a.usdz", package, &LoadOptions::default())
        .unwrap();
    let environment = loaded.scene.environment();
    // The middle of the map turns from +X to +Z.
    assert_eq!(
        (environment.color, environment.rotation),
        (Vec3::splat(2.0), -90.0)
    );
    assert_near(
        environment.map.as_ref().unwrap().texel(0).truncate(),
        [1.0, 0.0, 1.0],
    );
    let (again, _) = saving::round_trip(&folder.path("b.ron"), &loaded, &loaded.scene);
    assert_eq!(again.scene.environment().map, environment.map);
}

#[test]
fn a_cameras_lens_is_in_tenths_of_the_stages_unit() {
    let camera = |attributes| {
        let text = stage(&format!(
            "def Cube \"c\" {{}}\ndef Camera \"lens\" {{\nfloat verticalAperture = 100\n{attributes}\n}}"
        ));
        Folder::new()
            .load("a.usda", text.replace("Unit = 1", "Unit = 0.01"))
            .scene
            .camera()
    };
    let lens = camera("float fStop = 2\nfloat focusDistance = 300");
    assert_eq!(
        (lens.projection, lens.aperture, lens.focus),
        (Projection::Perspective { fov: 90.0 }, 0.0125, Some(3.0))
    );
    assert_eq!(
        camera("token projection = \"orthographic\"").projection,
        Projection::Orthographic { height: 0.1 }
    );
}
