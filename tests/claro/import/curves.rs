//! Curves and hair, from each format that has them.

use super::convert::assert_converts;
use super::*;
use claro::scene::Bsdf;

pub const PBRT: &str = r#"Material "hair" "float eumelanin" 1.5 "float pheomelanin" 0.5 "float beta_m" 0.25
Shape "curve" "string type" "cylinder" "point3 P" [0 0 0  0 1 0  1 2 0  2 2 0] "float width0" 0.5 "float width1" 0.25
Shape "curve" "string type" "cylinder" "point3 P" [0 0 1  0 1 1  0 2 1  0 3 1] "float width" 0.5
"#;

pub const USD: &str = r#"def BasisCurves "c" {
    uniform token type = "cubic"
    uniform token basis = "bezier"
    int[] curveVertexCounts = [4]
    point3f[] points = [(0, 0, 0), (0, 1, 0), (1, 2, 0), (2, 2, 0)]
    float[] widths = [0.5, 0.25] (interpolation = "varying")
}"#;

/// The first strand must run from the origin to (2, 2, 0), and narrow from 0.25 to 0.125.
#[track_caller]
fn assert_bends(loaded: &Loaded, through: [f32; 3]) {
    let mesh = mesh(loaded, 0);
    let tip = mesh.positions.iter().position(|it| it.x > 1.999).unwrap();
    assert_near(mesh.positions[0], [0.0; 3]);
    assert_near(mesh.positions[tip], [2.0, 2.0, 0.0]);
    let radii = [0, tip].map(|it| mesh.curves.radii[it]);
    assert!(
        (radii[0] - 0.25).abs() < 1e-5 && (radii[1] - 0.125).abs() < 1e-5,
        "{radii:?}"
    );
    let distance = |ends: &[Vec3]| {
        let (along, to) = (ends[1] - ends[0], Vec3::from(through) - ends[0]);
        to.distance(along * (to.dot(along) / along.length_squared()).clamp(0.0, 1.0))
    };
    assert!(
        mesh.positions[..=tip]
            .windows(2)
            .any(|it| distance(it) < 0.05)
    );
    assert_eq!((mesh.triangles.len(), mesh.curves.flat), (0, false));
}

#[test]
fn a_strand_follows_its_spline_in_each_format() {
    let folder = Folder::new();
    let middle = [0.625, 1.375, 0.0];
    let loaded = folder.load("a.pbrt", pbrt::world(4, PBRT));
    assert_bends(&loaded, middle);
    let hair = material(&loaded, 0);
    assert_eq!(loaded.scene.instances().len(), 1);
    assert_eq!(
        (hair.bsdf, hair.melanin.factor, hair.melanin_redness),
        (Bsdf::Hair, 2.0, 0.25)
    );
    assert_bends(&folder.load("a.usda", usd::stage(USD)), middle);
    folder.write(
        "a.txt",
        "\u{feff}0 0 0 0.25\r\n0 2 0 0.2\r\n2 2 0 0.125\r\n\r\n0 0 1 1\r\n0 1 1 1",
    );
    assert_bends(&folder.load("a.xml", linear()), [0.0, 2.0, 0.0]);
    let strands = "strands: [[(0, 0, 0), (0.5, 1.5, 0), (2, 2, 0)]], radius: 0.25, tip_radius: 0.125, smooth: true";
    let loaded = folder.load(
        "a.ron",
        ron(&format!("objects: [(shape: Curves({strands}))]")),
    );
    assert_bends(&loaded, [0.5, 1.5, 0.0]);
    for name in ["a.pbrt", "a.usda", "a.xml", "a.ron"] {
        assert_converts(&folder.path(name));
    }
}

fn linear() -> String {
    mitsuba::scene(
        "<shape type='linearcurve'><string name='filename' value='a.txt'/><bsdf type='hair'/></shape>",
    )
}

#[test]
fn damaged_curves_are_refused_with_their_place() {
    let folder = Folder::new();
    for (text, cause) in [
        ("0 0 0 1\n0 1 x 1", "a.txt:2"),
        ("0 0 0 1\n0 1 0 -1", "radius from 0 up"),
        ("0 0 0 1\n\n0 1 0 1", "only 1 control points"),
        ("\n", "no curve"),
    ] {
        folder.write("a.txt", text);
        folder.refuses("a.xml", linear(), &["a.txt", cause]);
    }
    let short = pbrt::world(4, &PBRT.replace("  2 2 0", ""));
    folder.refuses("a.pbrt", short, &["3 control points"]);
    folder.refuses(
        "a.usda",
        usd::stage(&USD.replace("[4]", "[5]")),
        &["5 vertices"],
    );
    let uneven = "objects: [(shape: Curves(strands: [[(0, 0, 0), (0, 1, 0)]], radii: [[1]]))]";
    folder.refuses("a.ron", ron(uneven), &["radii"]);
}
