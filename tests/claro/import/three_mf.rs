//! 3MF.

use super::*;
use claro::scene::Wrap;
use glam::{Vec2, Vec4};

const RELATIONSHIPS: &str = r#"<Relationships><Relationship Target="/3D/Main%20part.model"
    Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
const VERTICES: &str = r#"<vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="2" z="3"/></vertices>"#;
const TRIANGLE: &str = r#"<object id="1"><mesh>VERTICES<triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>"#;

pub const PAINTED: &str = r##"<model xmlns:m="x"><resources>
    <basematerials id="2"><base name="R &amp; D" displaycolor="#FF000000"/><base name="blue" displaycolor="#0000FF"/></basematerials>
    <m:colorgroup id="3"><m:color color="#BCBCBC"/><m:color color="#00FF00FF"/></m:colorgroup>
    <m:texture2d id="4" path="/3D/a.png" tilestyleu="mirror" filter="nearest"/>
    <m:texture2dgroup id="5" texid="4"><m:tex2coord u="0" v="0.25"/><m:tex2coord u="1" v="1"/></m:texture2dgroup>
    <m:multiproperties id="6" pids="3 5"><m:multi pindices="1 0"/><m:multi pindices="1 1"/></m:multiproperties>
    <m:compositematerials id="7" matid="2" matindices="0 1"><m:composite values="3 1"/></m:compositematerials>
    <object id="1" name="thing" pid="2" pindex="0"><mesh>VERTICES<triangles>
        <triangle v1="0" v2="1" v3="2"/>
        <triangle v1="0" v2="1" v3="2" p1="1"/>
        <triangle v1="0" v2="1" v3="2" pid="3" p1="0" p2="1" p3="0"/>
        <triangle v1="0" v2="1" v3="2" pid="7" p1="0"/>
        <triangle v1="0" v2="1" v3="2" pid="5" p1="0" p2="1" p3="1"/>
        <triangle v1="0" v2="1" v3="2" pid="6" p1="0" p2="1" p3="1"/>
    </triangles></mesh></object></resources><build><item objectid="1"/></build></model>"##;

pub fn package(model: &str) -> Vec<u8> {
    let filled = |text: &str| {
        text.replace("TRIANGLE", TRIANGLE)
            .replace("VERTICES", VERTICES)
    };
    zipped(&[
        ("_rels/.rels", RELATIONSHIPS.as_bytes()),
        ("3D/main part.model", filled(model).as_bytes()),
        (
            "3D/other.model",
            filled("<model><resources>TRIANGLE</resources></model>").as_bytes(),
        ),
        ("3D/a.png", &png([255, 0, 0, 51])),
    ])
}

fn built(objects: &str, item: usize) -> Vec<u8> {
    package(&format!(
        r#"<model><resources>TRIANGLE{objects}</resources><build><item objectid="{item}"/></build></model>"#
    ))
}

/// Objects from 2 to `last`, each with `copies` of the one before.
fn nested(last: usize, copies: usize) -> Vec<u8> {
    let object = |id| {
        let components = format!(r#"<component objectid="{}"/>"#, id - 1).repeat(copies);
        format!(r#"<object id="{id}"><components>{components}</components></object>"#)
    };
    built(&(2..=last).map(object).collect::<String>(), last)
}

#[test]
fn components_share_their_mesh_and_stand_upright_in_metres() {
    let model = r#"<model unit="inch" requiredextensions="p" xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">
        <resources><object id="1" name="pair"><components>
            <component objectid="1" p:path="/3D/other.model"/>
            <component objectid="1" p:path="/3D/other.model" transform="0 1 0 -1 0 0 0 0 1 10 0 0"/>
        </components></object></resources>
        <build><item objectid="1" transform="100 0 0 0 100 0 0 0 100 0 0 100"/></build></model>"#;
    let loaded = Folder::new().load("a.3MF", package(model));
    assert_eq!(names(&loaded.scene), ["pair", "pair #2"]);
    assert_eq!(loaded.scene.meshes().len(), 1);
    assert_near(triangles(&loaded.scene)[1][2] / 2.54, [8.0, 4.0, 0.0]);
    assert_bounds(&loaded.scene, [0.0, 2.54, -5.08], [25.4, 10.16, 0.0]);
    assert!(loaded.scene.warnings().is_empty());
}

#[test]
fn each_kind_of_property_gives_its_colour() {
    let loaded = Folder::new().load("a.3mf", package(PAINTED));
    assert!(
        loaded.scene.warnings().is_empty(),
        "{:?}",
        loaded.scene.warnings()
    );
    let [red, blue, colors, textured, layered] = [0, 1, 2, 3, 4].map(|i| material(&loaded, i));
    assert_eq!(
        (&*red.name, red.base_color.factor, red.opacity.factor),
        ("R & D", Vec3::X, 1.0)
    );
    assert_eq!(
        (blue.base_color.factor, colors.base_color.factor),
        (Vec3::Z, Vec3::ONE)
    );
    assert!(mesh(&loaded, 0).colors.is_empty() && mesh(&loaded, 0).uvs[0].is_empty());
    let painted = &mesh(&loaded, 2).colors;
    assert_near(painted[0].truncate(), [0.503; 3]);
    assert_eq!(
        (painted[1], painted[3]),
        (
            Vec4::new(0.0, 1.0, 0.0, 1.0),
            Vec4::new(0.75, 0.0, 0.25, 1.0)
        )
    );
    let texture = textured.base_color.texture.unwrap();
    assert_eq!(
        (texture.wrap, texture.nearest),
        ([Wrap::Mirror, Wrap::Repeat], true)
    );
    assert_eq!(
        mesh(&loaded, 3).uvs[0][..2],
        [Vec2::new(0.0, 0.75), Vec2::X]
    );
    // A fifth of red over green, in linear light.
    let texel = layered.base_color.texture.unwrap().image.texel(0);
    assert_eq!((255.0 * texel).round(), Vec4::new(124.0, 231.0, 0.0, 255.0));
}

#[test]
fn a_mistake_is_refused_with_its_place() {
    let folder = Folder::new();
    for (objects, parts) in [
        (
            "\n\n<object id=\"2\"><mesh><vertices><vertex x=\"1\" y=\"a\" z=\"0\"/>",
            &["line 3", "the y of <vertex>"][..],
        ),
        (
            r#"<object id="2"><components><component objectid="2"/></components></object>"#,
            &["component of itself"],
        ),
        (
            r#"<object id="2"><components><component objectid="9"/></components></object>"#,
            &["object 9 is missing"],
        ),
        (
            &TRIANGLE.replace(r#"id="1""#, r#"id="2" pid="8""#),
            &["object 2", "group 8 is missing"],
        ),
        (
            &TRIANGLE
                .replace(r#"id="1""#, r#"id="2""#)
                .replace(r#"v3="2""#, r#"v3="7""#),
            &["vertex 7"],
        ),
    ] {
        folder.refuses("a.3mf", built(objects, 2), parts);
    }
    folder.refuses("a.3mf", package("<model><resources>"), &["cut short"]);
    folder.refuses(
        "a.3mf",
        package(r#"<model requiredextensions="b" xmlns:b="beams"/>"#),
        &["requires the extension beams"],
    );
    folder.refuses("a.3mf", zipped(&[("a.txt", b"a")]), &["_rels/.rels"]);
}

#[test]
fn what_would_grow_without_bound_meets_a_limit() {
    let folder = Folder::new();
    folder.refuses("a.3mf", nested(40, 2), &["instances; the limit"]);
    folder.refuses("a.3mf", nested(5000, 1), &["levels of components"]);
    folder.refuses(
        "a.3mf",
        package(&format!("<model>{}", "<a>".repeat(100_000))),
        &["levels of nested"],
    );
    let secret = folder.write("secret", "1");
    let entity = format!(
        r#"<!DOCTYPE model [<!ENTITY x SYSTEM "{}">]><model unit="&x;"/>"#,
        secret.display()
    );
    folder.refuses("a.3mf", package(&entity), &["line 1", "ill-formed"]);
    // The size that a member unpacks to is 24 bytes into its entry in the directory.
    let mut bytes = built("", 1);
    let entry = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    folder.refuses("a.3mf", &bytes, &["unpacks to", "the limit"]);
    bytes[entry + 24..][..4].copy_from_slice(&5u32.to_le_bytes());
    folder.refuses("a.3mf", &bytes, &[".rels"]);
}
