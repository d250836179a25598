//! FBX as text. `blender.rs` has a binary one, with a skin.

use super::*;
use claro::scene::{Alpha, LightKind};

pub const TEXT: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
GlobalSettings: {
    Properties70: {
        P: "UpAxis", "int", "Integer", "",2
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",10
    }
}
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *12 { a: 0,0,0, 10,0,0, 10,0,20, 0,0,20 }
        PolygonVertexIndex: *4 { a: 0,1,2,-4 }
        LayerElementUV: 0 {
            Name: "map1"
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *8 { a: 0,0, 1,0, 1,1, 0,1 }
        }
    }
    Model: 2, "Model::wall", "Mesh" {
    }
    Model: 3, "Model::copy", "Mesh" {
        Properties70: {
            P: "Lcl Translation", "Lcl Translation", "", "A",0,30,0
            P: "Visibility", "Visibility", "", "A",1
        }
    }
    Material: 4, "Material::paint", "" {
        ShadingModel: "lambert"
        Properties70: {
            P: "DiffuseColor", "Color", "", "A",1,0.5,0
            P: "DiffuseFactor", "Number", "", "A",0.8
            P: "TransparentColor", "Color", "", "A",0.25,0.25,0.25
            P: "TransparencyFactor", "Number", "", "A",1
        }
    }
    Material: 5, "Material::paper", "" {
        ShadingModel: "phong"
        Properties70: {
            P: "DiffuseColor", "Color", "", "A",0,0,0
            P: "DiffuseFactor", "Number", "", "A",1
            P: "SpecularColor", "Color", "", "A",0.25,0.25,0.25
            P: "ShininessExponent", "Number", "", "A",30
        }
    }
    Texture: 6, "Texture::", "" {
        RelativeFilename: "C:\Maps\Paper.png"
    }
    NodeAttribute: 7, "NodeAttribute::", "Light" {
        Properties70: {
            P: "LightType", "enum", "", "",2
            P: "Intensity", "Number", "", "A",200
            P: "DecayType", "enum", "", "",2
            P: "OuterAngle", "Number", "", "A",60
        }
    }
    Model: 8, "Model::lamp", "Light" {
        Properties70: {
            P: "Lcl Translation", "Lcl Translation", "", "A",0,0,50
        }
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",3,0
    C: "OO",8,0
    C: "OO",1,2
    C: "OO",1,3
    C: "OO",4,2
    C: "OO",5,3
    C: "OP",6,5, "DiffuseColor"
    C: "OO",7,8
}
"#;

#[test]
fn nodes_share_a_mesh_each_with_its_own_material_upright_in_metres() {
    let folder = Folder::new();
    folder.write("maps/paper.png", png([1, 2, 3, 255]));
    let loaded = folder.load("a.fbx", TEXT);
    assert!(
        loaded.scene.warnings().is_empty(),
        "{:?}",
        loaded.scene.warnings()
    );
    assert_eq!(
        (names(&loaded.scene), loaded.scene.meshes().len()),
        (vec!["wall", "copy"], 1)
    );
    assert_bounds(&loaded.scene, [0.0, 0.0, -3.0], [1.0, 2.0, 0.0]);
    assert_eq!(mesh(&loaded, 0).uvs[0][0], glam::Vec2::Y);
    let [paint, paper] = [0, 1].map(|i| material(&loaded, i));
    assert_near(paint.base_color.factor, [0.8, 0.4, 0.0]);
    assert_eq!(
        (paint.opacity.factor, paint.alpha, paint.specular.factor),
        (0.75, Alpha::Blend, 0.0)
    );
    assert!(paper.base_color.texture.is_some() && paper.base_color.factor == Vec3::ONE);
    assert_eq!((paper.specular.factor, paper.roughness.factor), (0.5, 0.5));
    let lamp = &loaded.scene.lights()[0];
    let LightKind::Spot {
        position,
        direction,
        outer: 30.0,
        ..
    } = lamp.kind
    else {
        panic!("{lamp:?}")
    };
    assert_near(position, [0.0, 5.0, 0.0]);
    // An FBX light shines along its -Y.
    assert_near(direction, [0.0, 0.0, 1.0]);
    assert_near(lamp.intensity, [0.02 * std::f32::consts::PI; 3]);
}

#[test]
fn what_is_hidden_or_missing_is_left_out() {
    let loaded = Folder::new().load(
        "a.fbx",
        TEXT.replace(r#""Visibility", "", "A",1"#, r#""Visibility", "", "A",0"#),
    );
    assert_eq!(names(&loaded.scene), ["wall"]);
    assert_warns(&loaded, &["Paper.png", "missing"]);
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let (folder, binary) = (Folder::new(), blender::export("fbx"));
    folder.refuses("a.fbx", &binary[..binary.len() / 2], &["cut short"]);
    folder.refuses("a.fbx", &TEXT[..TEXT.len() / 2], &["cut short"]);
}

#[test]
fn a_file_of_cameras_alone_opens_with_a_warning() {
    let text = TEXT
        .replace(r#""Light""#, r#""Camera""#)
        .replace("OuterAngle", "FieldOfView")
        .replace(r#"C: "OO",1,"#, ";")
        .replace(r#"C: "OP""#, ";");
    let loaded = Folder::new().load("a.fbx", text);
    assert_warns(&loaded, &["nothing to show"]);
    // An FBX camera faces its +X.
    assert_near(loaded.scene.camera().axes()[2], [1.0, 0.0, 0.0]);
}
