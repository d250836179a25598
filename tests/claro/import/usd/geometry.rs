//! Meshes, solids, subdivision, transforms and their animation.

use super::*;

const CUBE: &str = "
    point3f[] points = [(-1,-1,-1), (1,-1,-1), (-1,1,-1), (1,1,-1), (-1,-1,1), (1,-1,1), (-1,1,1), (1,1,1)]
    int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
    int[] faceVertexIndices = [0,2,3,1, 4,5,7,6, 0,1,5,4, 2,6,7,3, 0,4,6,2, 1,3,7,5]
";

fn subdivided(attributes: &str, subdivision: u32) -> Loaded {
    let text = stage(&format!("def Mesh \"m\" {{\n{attributes}\n}}"));
    Folder::new()
        .read(
            "a.usda",
            text,
            &LoadOptions {
                subdivision,
                ..unlit()
            },
        )
        .unwrap()
}

fn has_vertex(loaded: &Loaded, point: [f32; 3]) -> bool {
    mesh(loaded, 0)
        .positions
        .iter()
        .any(|it| it.abs_diff_eq(point.into(), 1e-5))
}

#[test]
fn subdivision_follows_the_rules_of_catmull_and_clark() {
    let coarse = subdivided(CUBE, 0);
    assert_eq!(
        (coarse.scene.triangles(), mesh(&coarse, 0).normals.len()),
        (12, 8)
    );
    let once = subdivided(CUBE, 1);
    assert!(
        [[5.0 / 9.0; 3], [0.75, 0.75, 0.0], [1.0, 0.0, 0.0]]
            .iter()
            .all(|it| has_vertex(&once, *it))
    );
    let mesh = mesh(&once, 0);
    assert!(
        mesh.positions
            .iter()
            .zip(&mesh.normals)
            .all(|(p, n)| p.normalize().dot(*n) > 0.999)
    );
    assert_eq!(subdivided(CUBE, 3).scene.triangles(), 12 * 64);
    let flat = subdivided(
        &format!("{CUBE}uniform token subdivisionScheme = \"none\""),
        3,
    );
    assert_eq!(
        (flat.scene.triangles(), super::mesh(&flat, 0).normals.len()),
        (12, 0)
    );
    assert!(has_vertex(&subdivided(SQUARE, 2), [1.0, 1.0, 0.0]));
}

#[test]
fn creases_and_corners_stay_sharp_for_as_many_levels_as_they_say() {
    let creased = |sharpness| {
        format!(
            "{CUBE}int[] creaseIndices = [4,5,7,6,4]\nint[] creaseLengths = [5]\nfloat[] creaseSharpnesses = [{sharpness}]"
        )
    };
    let sharp = subdivided(&creased(1.0), 1);
    assert!(has_vertex(&sharp, [0.75, 0.75, 1.0]) && has_vertex(&sharp, [1.0, 0.0, 1.0]));
    assert!(has_vertex(
        &subdivided(&creased(0.5), 1),
        [0.875, 0.0, 0.875]
    ));
    assert!(has_vertex(
        &subdivided(&creased(10.0), 2),
        [0.9375, 0.0, 1.0]
    ));
    assert!(!has_vertex(
        &subdivided(&creased(1.0), 2),
        [0.9375, 0.0, 1.0]
    ));
    let pinned = format!("{CUBE}int[] cornerIndices = [7]\nfloat[] cornerSharpnesses = [2]");
    assert_eq!(
        [2, 3].map(|levels| has_vertex(&subdivided(&pinned, levels), [1.0; 3])),
        [true, false]
    );
}

#[test]
fn primvars_holes_and_handedness_apply() {
    let loaded = subdivided(
        &format!(
            r#"{CUBE}
        uniform token subdivisionScheme = "none"
        uniform token orientation = "leftHanded"
        int[] holeIndices = [2, 3, 4, 5]
        color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = "uniform")
        int[] primvars:displayColor:indices = [1, 0, 0, 0, 0, 0]"#
        ),
        0,
    );
    let (mesh, [a, b, c]) = (mesh(&loaded, 0), triangles(&loaded.scene)[0]);
    assert_eq!(
        (mesh.triangles.len(), a.z, (b - a).cross(c - a).normalize()),
        (4, -1.0, Vec3::Z)
    );
    assert_eq!(
        [0, 4].map(|i| mesh.colors[i].truncate()),
        [Vec3::Y, Vec3::X]
    );
    assert_eq!(material(&loaded, 0).base_color.factor, Vec3::ONE);
}

#[test]
fn solids_have_their_sizes_and_face_outwards() {
    for (prim, half) in [
        ("Cylinder \"a\" {\ndouble height = 6\n}", [1.0, 1.0, 3.0]),
        (
            "Cone \"a\" {\ndouble radius = 3\nuniform token axis = \"X\"\n}",
            [1.0, 3.0, 3.0],
        ),
        (
            "Capsule \"a\" {\nuniform token axis = \"Y\"\n}",
            [0.5, 1.0, 0.5],
        ),
        (
            "Plane \"a\" {\ndouble width = 4\nuniform token axis = \"Y\"\n}",
            [2.0, 0.0, 1.0],
        ),
    ] {
        let scene = load(&format!("def {prim}")).scene;
        assert_bounds(&scene, half.map(|it: f32| -it), half);
        assert!(
            triangles(&scene)
                .iter()
                .all(|&[a, b, c]| (b - a).cross(c - a).dot(a) >= 0.0),
            "{prim}"
        );
    }
}

#[test]
fn operations_apply_from_the_last_and_are_interpolated_one_by_one() {
    let loaded = load(
        r#"def Xform "arm" {
        float xformOp:rotateY.timeSamples = { 0: 0, 48: 360 }
        uniform token[] xformOpOrder = ["xformOp:rotateY"]
        def Sphere "ball" {
            float3 xformOp:translate:pivot = (0, 2, 0)
            float3 xformOp:rotateXYZ = (90, 0, 90)
            uniform token[] xformOpOrder = ["xformOp:translate:pivot", "xformOp:rotateXYZ", "!invert!xformOp:translate:pivot"]
            token visibility.timeSamples = { 0: "inherited", 36: "invisible" }
        }
        def Mesh "still" {
            SQUARE
            point3f[] points.timeSamples = { 0: [(0,0,0), (1,0,0), (1,1,0), (0,1,0)], 24: [(0,0,0), (3,0,0), (1,1,0), (0,1,0)] }
            uniform token[] xformOpOrder = ["!resetXformStack!"]
        }
    }"#,
    );
    assert_near(first_bounds(&loaded.scene).center(), [0.0, 2.0, -2.0]);
    let animation = loaded.animation.unwrap();
    let later = animation.scene_at(0.5);
    assert_near(first_bounds(&later).center(), [-2.0, 2.0, 0.0]);
    assert_near(later.bounds_of(&later.instances()[1]).max, [2.0, 1.0, 0.0]);
    assert_eq!(
        (animation.duration(), names(&animation.scene_at(1.5))),
        (2.0, vec!["still"])
    );
}

#[test]
fn a_survey_keeps_its_digits() {
    let scene = load("def Mesh \"m\" {SQUARE\ndouble3 xformOp:translate = (5000000.125, 0, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n}").scene;
    assert_eq!(
        f64::from(scene.bounds().min.x) + scene.offset().x,
        5_000_000.125
    );
}

#[test]
fn sampled_quaternions_and_matrices_read_like_still_ones() {
    for (declaration, name, still, turned) in [
        ("quatf", "orient", "(1, 0, 0, 0)", "(0.5, 0.5, 0.5, -0.5)"),
        (
            "matrix4d",
            "transform",
            "((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))",
            "((0,0,-1,0), (1,0,0,0), (0,-1,0,0), (0,0,0,1))",
        ),
    ] {
        let loaded = load(&format!(
            r#"def Mesh "m" {{SQUARE
            {declaration} xformOp:{name}.timeSamples = {{ 0: {still}, 24: {turned} }}
            uniform token[] xformOpOrder = ["xformOp:{name}"]
        }}"#
        ));
        assert_bounds(&loaded.scene, [0.0; 3], [1.0, 1.0, 0.0]);
        assert_bounds(
            &loaded.animation.unwrap().scene_at(1.0),
            [0.0, 0.0, -1.0],
            [1.0, 0.0, 0.0],
        );
    }
}
