//! Layers, references, variants and instances.

use super::*;

pub const INSTANCES: &str = r#"
class "Tile" {
    def Mesh "face" { SQUARE }
}
def "red" (
    instanceable = true
    references = </Tile>
) {
    color3f[] primvars:displayColor = [(1, 0, 0)]
}
def "plain" (
    instanceable = true
    references = </Tile>
) {
    double3 xformOp:translate = (5, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def PointInstancer "many" {
    rel prototypes = [</many/parts/ball>, </plain>]
    int[] protoIndices = [0, 1, 0]
    point3f[] positions = [(0, 10, 0), (0, 20, 0), (0, 99, 0)]
    quath[] orientations = [(1, 0, 0, 0), (0, 0, 1, 0), (1, 0, 0, 0)]
    float3[] scales = [(2, 2, 2), (1, 1, 1), (1, 1, 1)]
    int64[] invisibleIds = [2]
    over "parts" {
        def Sphere "ball" {}
    }
}
"#;

#[test]
fn instances_share_their_mesh_and_inherit_their_colour() {
    let loaded = load(INSTANCES);
    assert_eq!(names(&loaded.scene), ["face", "face #2", "ball", "face #3"]);
    assert_eq!(loaded.scene.meshes().len(), 1);
    assert_bounds(&loaded.scene, [-6.0, 0.0, -2.0], [6.0, 21.0, 2.0]);
    assert_eq!(material(&loaded, 0).base_color.factor, Vec3::X);
    assert_ne!(material(&loaded, 1).base_color.factor, Vec3::X);
}

#[test]
fn layers_compose_alike_on_the_disk_and_in_a_package() {
    let root = "\u{feff}#usda 1.0\r\n(\nupAxis = \"Z\"\nsubLayers = [@parts/sub.usd@]\n)\nover \"a\" {\ndouble size = 100\n}";
    let sub = stage(
        "def \"a\" (payload = @../box.usda@</box>) {}\ndef \"b\" (references = @gone.usd@</x>) {}",
    );
    let cube = stage(
        "def Cube \"box\" {\ndouble size = 7\ndouble3 xformOp:translate = (0, 0, 50)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n}",
    );
    let members = [
        ("root.usda", root),
        ("parts/sub.usd", &sub),
        ("box.usda", &cube),
    ]
    .map(|it| (it.0, it.1.as_bytes()));
    let folder = Folder::new();
    members
        .iter()
        .for_each(|(name, bytes)| drop(folder.write(&format!("[x]/{name}"), bytes)));
    for (name, bytes, files) in [
        ("[x]/root.usda", root.into(), 3),
        ("[x]/all.usdz", zipped(&members), 1),
    ] {
        let loaded = folder.load(name, bytes);
        // Without `metersPerUnit`, a stage is in centimetres.
        assert_bounds(&loaded.scene, [-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]);
        assert_warns(&loaded, &["gone.usd", "missing"]);
        assert_eq!(loaded.files.len(), files);
    }
    let loaded = folder.load(
        "b.usda",
        stage("def \"c\" (references = @[x]/all.usdz@</a>) {}"),
    );
    assert_bounds(&loaded.scene, [-50.0, -50.0, 0.0], [50.0, 50.0, 100.0]);
}

#[test]
fn a_variant_is_chosen_by_its_set_and_name() {
    let text = stage(
        r#"def "thing" (
        variants = { string shape = "box" }
        prepend variantSets = "shape"
    ) {
        variantSet "shape" = {
            "box" { def Cube "box" {} }
            "ball" { def Sphere "ball" {} }
        }
    }"#,
    );
    let folder = Folder::new();
    let chosen = |variant: Option<&str>| {
        folder.read(
            "a.usda",
            &text,
            &LoadOptions {
                variant: variant.map(Into::into),
                ..unlit()
            },
        )
    };
    assert_eq!(chosen(None).unwrap().variants, ["shape=ball", "shape=box"]);
    assert_eq!(names(&chosen(None).unwrap().scene), ["box"]);
    assert_eq!(names(&chosen(Some("shape=ball")).unwrap().scene), ["ball"]);
    assert_eq!(
        std::fs::read_to_string(folder.path("a.usda")).unwrap(),
        text
    );
    assert_contains(
        &chosen(Some("cone")).err().unwrap().to_string(),
        &["unknown variant", "shape=ball"],
    );
}

#[test]
fn what_is_inactive_invisible_or_a_stand_in_does_not_show() {
    let loaded = load(
        r#"
        def Cube "shown" { uniform token purpose = "render" }
        def Cube "off" (active = false) {}
        def Cube "proxy" { uniform token purpose = "proxy" }
        def "hidden" {
            token visibility = "invisible"
            def Cube "inside" {}
            def Camera "lens" {}
        }
        def NurbsCurves "hair" {}
    "#,
    );
    assert_eq!(
        (names(&loaded.scene), loaded.scene.cameras().len()),
        (vec!["shown"], 1)
    );
    assert_warns(&loaded, &["NurbsCurves", "left out"]);
}

#[test]
fn a_damaged_layer_is_named_with_its_line() {
    let (folder, broken) = (
        Folder::new(),
        stage("def Cube \"a\" {\ndouble size = = 1\n}"),
    );
    folder.refuses("b.usda", &broken, &["b.usda:6:"]);
    let naming = stage("def \"a\" (references = @b.usda@</a>) {}\ndef Cube \"c\" {}");
    folder.refuses("a.usda", naming, &["b.usda:6:"]);
    for (prim, cause) in [
        ("def Cube \"a}\" {}", "brace"),
        ("def Cube \"a\" (references = </b}>) {}", "brace"),
        (
            "def Cube \"a\" { rel material:binding = </b\n}\ndef \"c\" (inherits = </a>) {}",
            "closing >",
        ),
    ] {
        folder.refuses("a.usda", stage(prim), &["a.usda:5", cause]);
    }
    folder.refuses(
        "a.usda",
        "#usda 1.0\n(\ndefaultPrim = \"a}\"\n)",
        &["a.usda:3", "brace"],
    );
    let binary = blender::layer();
    folder.refuses("a.usdc", &binary[..binary.len() - 40], &["cut short"]);
    folder.refuses(
        "a.usda",
        stage("def Mesh \"m\" {\nint[] faceVertexCounts = [3]\n}"),
        &["/m", "3 corners"],
    );
}

#[test]
fn cycles_and_nesting_meet_limits() {
    let folder = Folder::new();
    folder.write("b.usda", stage("def \"b\" (references = @a.usda@</a>) {}"));
    folder.refuses(
        "a.usda",
        stage("def Cube \"a\" (references = @b.usda@</b>) {}"),
        &["cycle"],
    );
    folder.refuses(
        "a.usda",
        "#usda 1.0\n(\nsubLayers = [@./a.usda@]\n)\ndef Cube \"a\" {}",
        &["cycle"],
    );
    folder.refuses(
        "a.usda",
        stage(&"def \"a)\" {\n".repeat(100_000)),
        &["levels of nested"],
    );
    folder.refuses(
        "a.usda",
        stage("def PointInstancer \"p\" {\nrel prototypes = [</p>]\n}"),
        &["its own prototypes"],
    );
    for classes in [
        "class \"c\" (inherits = </c/x>) {\nclass \"x\" {}\n}",
        "class \"c\" {\nclass \"x\" (specializes = </c/x>) {}\n}",
        "class \"c\" (inherits = </d/x>) {}\nclass \"d\" (inherits = </c/x>) {}",
    ] {
        let user = "def \"a\" (inherits = </c/x>) {\ndef Cube \"b\" {}\n}\n";
        folder.refuses("a.usda", stage(&format!("{user}{classes}")), &["cycle"]);
    }
    let pair = |level: usize| {
        let copy = |name| {
            format!(
                "def \"{name}\" (\ninstanceable = true\nreferences = </c{}>\n) {{}}\n",
                level + 1
            )
        };
        format!(
            "{} \"c{level}\" {{\n{}{}}}\n",
            if level == 0 { "def" } else { "class" },
            copy("a"),
            copy("b")
        )
    };
    let doubling = (0..30).map(pair).collect::<String>() + "class \"c30\" {\ndef Cube \"x\" {}\n}";
    folder.refuses("a.usda", stage(&doubling), &["prims", "the limit"]);
}

#[test]
fn a_scene_file_reads_more_stages_than_there_are_cores() {
    let (folder, count) = (Folder::new(), 2 * rayon::current_num_threads() + 2);
    let object = |i| {
        folder.write(&format!("{i}.usda"), stage(INSTANCES));
        format!("(shape: Model(file: \"{i}.usda\", subdivision: 1)),")
    };
    let objects: String = (0..count).map(object).collect();
    let loaded = folder.load("a.ron", format!("Scene(version: 1, objects: [{objects}])"));
    assert_eq!(loaded.scene.triangles(), count as u64 * 3 * 8);
}

#[test]
fn the_deepest_nesting_that_is_allowed_is_read() {
    let nested = "def \"a\" {\n".repeat(1000) + "def Cube \"c\" {}" + &"}\n".repeat(1000);
    assert_eq!(load(&nested).scene.triangles(), 12);
}
