//! The geometry of OBJ, PLY and STL files.

use super::*;
use claro::formats::Up;
use glam::{Vec2, Vec4};
use proptest::prelude::*;

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

/// A mesh, and the ways in which the tests write it.
#[derive(Debug)]
pub struct Soup {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[usize; 3]>,
}

impl Soup {
    fn corners(&self) -> Vec<[Vec3; 3]> {
        self.triangles
            .iter()
            .map(|t| t.map(|i| self.positions[i]))
            .collect()
    }

    pub fn obj(&self, backwards: bool) -> String {
        let base = if backwards {
            -(self.positions.len() as i64)
        } else {
            1
        };
        let vertices = self
            .positions
            .iter()
            .map(|p| format!("v {} {} {:e}\n", p.x, p.y, p.z));
        let faces = self.triangles.iter().map(|t| t.map(|i| i as i64 + base));
        vertices
            .chain(faces.map(|[a, b, c]| format!("f {a} {b} {c}\n")))
            .collect()
    }

    fn ply_header(&self, format: &str) -> String {
        format!(
            "ply\nformat {format} 1.0\ncomment a test\nelement vertex {}\nproperty float x\n\
             property float y\nproperty float z\nelement face {}\n\
             property list uchar int vertex_indices\nend_header\n",
            self.positions.len(),
            self.triangles.len()
        )
    }

    pub fn text_ply(&self) -> String {
        let vertices = self
            .positions
            .iter()
            .map(|p| format!("{} {} {}\n", p.x, p.y, p.z));
        let faces = self
            .triangles
            .iter()
            .map(|[a, b, c]| format!("3 {a} {b} {c}\n"));
        [self.ply_header("ascii")]
            .into_iter()
            .chain(vertices)
            .chain(faces)
            .collect()
    }

    pub fn binary_ply(&self, is_big: bool) -> Vec<u8> {
        let word = |bits: u32| {
            if is_big {
                bits.to_be_bytes()
            } else {
                bits.to_le_bytes()
            }
        };
        let format = if is_big {
            "binary_big_endian"
        } else {
            "binary_little_endian"
        };
        let mut bytes = self.ply_header(format).into_bytes();
        bytes.extend(
            self.positions
                .iter()
                .flat_map(|p| p.to_array())
                .flat_map(|x| word(x.to_bits())),
        );
        for triangle in &self.triangles {
            bytes.push(3);
            bytes.extend(triangle.iter().flat_map(|&i| word(i as u32)));
        }
        bytes
    }

    pub fn text_stl(&self) -> String {
        let facet = |corners: [Vec3; 3]| {
            let vertices = corners
                .map(|p| format!("  vertex {:e} {} {}\n", p.x, p.y, p.z))
                .concat();
            format!("facet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
        };
        let facets: String = self.corners().into_iter().map(facet).collect();
        format!("solid part\n{facets}endsolid part\n")
    }

    pub fn binary_stl(&self) -> Vec<u8> {
        let mut bytes = format!("{:80}", "solid, says the header of this binary file").into_bytes();
        bytes.extend((self.triangles.len() as u32).to_le_bytes());
        for [a, b, c] in self.corners() {
            bytes.extend(
                [Vec3::NAN, a, b, c]
                    .iter()
                    .flat_map(|p| p.to_array())
                    .flat_map(f32::to_le_bytes),
            );
            bytes.extend([0, 0]);
        }
        bytes
    }
}

pub fn triangle() -> Soup {
    Soup {
        positions: CORNERS.into(),
        triangles: vec![[0, 1, 2]],
    }
}

fn soups() -> impl Strategy<Value = Soup> {
    let positions = prop::collection::vec(prop::array::uniform3(-1e4f32..1e4), 3..20);
    positions.prop_flat_map(|positions| {
        let triangles = prop::collection::vec(prop::array::uniform3(0..positions.len()), 1..30);
        triangles.prop_map(move |triangles| Soup {
            positions: positions.iter().map(|&p| p.into()).collect(),
            triangles,
        })
    })
}

/// A text as different programs and people save it.
fn spellings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "  \n\n  "),
        text.replace(' ', "\t"),
        text.replace('.', ","),
        text.trim_end().into(),
        text.to_uppercase(),
        format!("{text}\0\0"),
        marked.clone(),
    ];
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts
        .into_iter()
        .map(String::into_bytes)
        .chain([wide])
        .collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_format_and_spelling_gives_back_the_same_triangles(soup in soups(), backwards: bool) {
        let folder = Folder::new();
        let texts = [("a.OBJ", soup.obj(backwards)), ("a.ply", soup.text_ply()), ("a.Stl", soup.text_stl())];
        let texts = texts.iter().flat_map(|(name, text)| spellings(text).into_iter().map(|bytes| (*name, bytes)));
        let binaries = [("a.ply", soup.binary_ply(false)), ("a.ply", soup.binary_ply(true)), ("a.stl", soup.binary_stl())];
        for (name, bytes) in texts.chain(binaries) {
            let loaded = folder.load(name, &bytes);
            prop_assert_eq!(triangles(&loaded.scene), soup.corners(), "{}", String::from_utf8_lossy(&bytes));
            prop_assert!(loaded.scene.warnings().is_empty(), "{:?}", loaded.scene.warnings());
        }
    }

    #[test]
    fn a_cut_ply_or_stl_is_refused(soup in soups(), kept in 0.0..1.0) {
        let folder = Folder::new();
        // The last word of a text may be cut without a trace.
        let files = [
            ("a.ply", soup.binary_ply(false), 1),
            ("a.ply", soup.text_ply().into_bytes(), 4),
            ("a.stl", soup.binary_stl(), 1),
            ("a.stl", soup.text_stl().into_bytes(), 7),
        ];
        for (name, bytes, general) in files {
            folder.refuses(name, &bytes[..(kept * (bytes.len() - general) as f64) as usize], &[]);
        }
    }
}

#[test]
fn an_obj_line_may_be_continued_but_a_comment_may_not() {
    let text = "# from C:\\models\\\nv 0 0 0 # origin\nv 1 \\\r\n 0 0 1.0\nv 0 1 0\nf 1 2 \\\n3";
    assert_eq!(
        triangles(&Folder::new().load("a.obj", text).scene),
        [CORNERS]
    );
    Folder::new().refuses("a.obj", format!("{text} \\\n x"), &["a.obj:8:2:", "\"x\""]);
}

#[test]
fn indices_count_back_across_the_pieces_of_a_large_obj() {
    let strip = |i| format!("v {i} 0 0\nv {i} 1 0\nv {i} 0 1\nf 1 -2 -1\n");
    let text: String = (0..60_000).map(strip).collect();
    let all = triangles(&Folder::new().load("a.obj", &text).scene);
    let wanted = (0..60_000).map(|i| {
        [
            Vec3::ZERO,
            Vec3::Y.with_x(i as f32),
            Vec3::Z.with_x(i as f32),
        ]
    });
    assert!(all.into_iter().eq(wanted));
    let loaded = Folder::new().load("a.obj", text + "f 1 2 180001");
    assert_warns(&loaded, &["1 of its faces", "line 240001", "180000"]);
}

#[test]
fn a_large_mesh_is_read_whole_and_stays_smooth_across_batches() {
    // A zigzag wall: its normals point along Z only where the faces on both sides are counted.
    let steps = 70_000;
    let column = |i: usize| [0.0, 1.0].map(|y| Vec3::new(i as f32, y, (i % 2) as f32));
    let quad = |i: usize| [[0, 2, 3], [0, 3, 1]].map(|t| t.map(|k| 2 * i + k));
    let soup = Soup {
        positions: (0..=steps).flat_map(column).collect(),
        triangles: (0..steps).flat_map(quad).collect(),
    };
    let folder = Folder::new();
    let obj = folder.load("a.obj", format!("s 1\n{}", soup.obj(false)));
    for loaded in [&obj, &folder.load("a.ply", soup.text_ply())] {
        assert!(triangles(&loaded.scene) == soup.corners());
    }
    for (point, &normal) in mesh(&obj, 0).positions.iter().zip(&mesh(&obj, 0).normals) {
        if (1.0..steps as f32).contains(&point.x) {
            assert_near(normal, [0.0, 0.0, 1.0]);
        }
    }
    folder.refuses("a.ply", soup.text_ply() + "3", &["a.ply:280013:1:"]);
}

#[test]
fn obj_corners_keep_their_own_normals_and_texture_coordinates() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0\nvt 1\nvn 0 0 2\nvn 0 3 0\n\
                f 1/1/1 2/2/1 3/2/1\nf 1//2 2/2/1 3//-1\n";
    let loaded = Folder::new().load("a.obj", text);
    let mesh = mesh(&loaded, 0);
    assert_eq!(mesh.triangles, [[0, 1, 2], [3, 1, 4]]);
    assert_eq!(mesh.uvs[0][..2], [Vec2::new(0.25, 1.0), Vec2::ONE]);
    assert_eq!(mesh.normals, [Vec3::Z, Vec3::Z, Vec3::Z, Vec3::Y, Vec3::Y]);
}

#[test]
fn smoothing_groups_give_normals_where_an_obj_has_none() {
    let roof = |first: &str, second: &str| {
        let text = format!(
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns {first}\nf 1 2 3\ns {second}\nf 1 4 2\n"
        );
        mesh(&Folder::new().load("a.obj", text), 0).normals.clone()
    };
    assert_eq!(roof("off", "0"), []);
    assert_near(roof("1", "1")[0], [0.0, 0.5f32.sqrt(), 0.5f32.sqrt()]);
    assert_eq!(roof("1", "2"), [[Vec3::Z; 3], [Vec3::Y; 3]].concat());
    assert_eq!(roof("off", "2"), roof("1", "2"));
}

#[test]
fn a_concave_polygon_is_not_overdrawn() {
    // A fan from the first corner of this L would cover its notch.
    let corners = "2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n2 0 0\n";
    let obj = corners
        .lines()
        .map(|line| format!("v {line}\n"))
        .collect::<String>()
        + "f 1 2 3 4 5 6";
    let header = triangle()
        .ply_header("ascii")
        .replace("vertex 3", "vertex 6");
    let turned = |text: String| text.replace("1 2 3 4 5 6", "6 1 2 3 4 5");
    for (name, text) in [
        ("a.obj", turned(obj)),
        ("a.ply", format!("{header}{corners}6 5 0 1 2 3 4")),
    ] {
        let all = triangles(&Folder::new().load(name, text).scene);
        let areas: Vec<_> = all
            .iter()
            .map(|&[a, b, c]| 0.5 * (b - a).cross(c - a).z)
            .collect();
        assert!(
            areas.len() == 4 && areas.iter().all(|&area| area >= 0.0),
            "{areas:?}"
        );
        assert_eq!(areas.iter().sum::<f32>(), 3.0);
    }
}

#[test]
fn groups_and_materials_make_named_parts() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no Lid\nf 1 2 3\ng knob\nf 1 2 3\nusemtl None\nf 1 2 3\nl 1 2\n";
    let loaded = Folder::new().load("pot.obj", text);
    assert_eq!(names(&loaded.scene), ["pot", "Lid", "knob", "knob #2"]);
    assert_warns(&loaded, &["pot.obj", "points and lines"]);
}

#[test]
fn vertex_colours_are_srgb_in_either_range() {
    let header = |kind: &str| {
        let colors = ["red", "green", "blue"]
            .map(|name| format!("property {kind} {name}\n"))
            .concat();
        triangle()
            .ply_header("ascii")
            .replace("element face", &(colors + "element face"))
    };
    let body = |start: &str, color: &str| {
        CORNERS
            .map(|p| format!("{start}{} {} 0 {color}\n", p.x, p.y))
            .concat()
    };
    let files = [
        ("a.obj", body("v ", "1 0.502 0") + "f 1 2 3"),
        ("a.obj", body("v ", "255 128 0") + "f 1 2 3"),
        (
            "a.ply",
            header("uchar") + &body("", "255 128 0") + "3 0 1 2",
        ),
        (
            "a.ply",
            header("float") + &body("", "1 0.502 0") + "3 0 1 2",
        ),
    ];
    for (name, text) in files {
        let loaded = Folder::new().load(name, text);
        assert_near(mesh(&loaded, 0).colors[2].truncate(), [1.0, 0.2159, 0.0]);
        assert_eq!(material(&loaded, 0).base_color.factor, Vec3::ONE);
    }
}

#[test]
fn a_ply_may_have_any_elements_in_any_order() {
    let folder = Folder::new();
    folder.write("scan one.png", png([9; 4]));
    let text = "ply\nformat ascii 1.0\ncomment TextureFile scan one.png\nelement nothing 4000000000\n\
        element face 1\nproperty uchar flags\nproperty list uint8 uint32 vertex_index\n\
        property list uchar float texcoord\nelement edge 1\nproperty list int int ends\n\
        element vertex 3\nproperty double z\nproperty double y\nproperty double x\nend_header\n\
        7 3 2 1 0 6 0 0 1 0 0.5 1\n2 0 1\n0 1 0\n0 0 1\n0 0 0\n";
    let loaded = folder.load("a.ply", text);
    assert_eq!(triangles(&loaded.scene), [CORNERS]);
    assert_eq!(
        mesh(&loaded, 0).uvs[0],
        [Vec2::Y, Vec2::ONE, Vec2::new(0.5, 0.0)]
    );
    assert!(material(&loaded, 0).base_color.texture.is_some());
}

#[test]
fn a_ply_may_have_strips_or_coloured_faces() {
    let header = triangle()
        .ply_header("ascii")
        .replace("vertex 3", "vertex 4");
    let square = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n";
    let strips = header.replace("face", "tristrips") + square + "8 0 1 2 3 -1 0 1 3";
    assert_eq!(
        mesh(&Folder::new().load("a.ply", strips), 0).triangles,
        [[0, 1, 2], [1, 3, 2], [0, 1, 3]]
    );
    let colors = "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header";
    let colored = header.replace("end_header", colors) + square + "4 0 1 3 2 255 0 0";
    assert_eq!(
        mesh(&Folder::new().load("a.ply", colored), 0).colors,
        [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]
    );
}

#[test]
fn a_binary_ply_may_start_with_a_line_feed_after_either_line_end() {
    let mut soup = triangle();
    soup.positions[0].x = f32::from_bits(0x3f80_000a);
    let (header, whole) = (
        soup.ply_header("binary_little_endian"),
        soup.binary_ply(false),
    );
    for end in ["\n", "\r\n", "\r"] {
        let bytes = [header.replace('\n', end).as_bytes(), &whole[header.len()..]].concat();
        assert_eq!(
            triangles(&Folder::new().load("a.ply", bytes).scene),
            soup.corners()
        );
    }
}

#[test]
fn an_stl_may_hold_several_solids_on_any_lines() {
    let one = triangle().text_stl();
    let text = one.replace("part", "facetted vertex 1")
        + &one.replace('\n', " ")
        + &one.replace(" part", "");
    let loaded = Folder::new().load("gear.stl", text);
    assert_eq!(names(&loaded.scene), ["facetted vertex 1", "part", "gear"]);
    assert_eq!(triangles(&loaded.scene), [CORNERS; 3]);
}

#[test]
fn a_binary_stl_may_lack_its_count_or_have_padding() {
    let mut bytes = triangle().binary_stl();
    let padded = [&bytes[..], b"\r\n"].concat();
    bytes[80] = 0;
    for bytes in [bytes, padded] {
        assert_eq!(
            triangles(&Folder::new().load("a.stl", bytes).scene),
            [CORNERS]
        );
    }
}

#[test]
fn up_z_stands_a_model_upright() {
    let options = LoadOptions {
        up: Up::Z,
        ..unlit()
    };
    let loaded = Folder::new()
        .read("a.obj", "v 0 0 0\nv 1 2 0\nv 0 0 3\nf 1 2 3", &options)
        .unwrap();
    assert_bounds(&loaded.scene, [0.0, 0.0, -2.0], [1.0, 3.0, 0.0]);
}

#[test]
fn mistakes_are_named_with_their_place() {
    let folder = Folder::new();
    let obj =
        |old, new, parts: &[&str]| folder.refuses("a.obj", TRIANGLE_OBJ.replace(old, new), parts);
    obj("v 1 0 0", "v 1 nan 0", &["[1, NaN, 0]", "finite"]);
    obj("v 1 0 0", "v 1e39 0 0", &["a.obj:2:3:", "finite"]);
    obj("v 1 0 0", "v 1 0", &["a.obj:2:3:", "3 numbers"]);
    obj("f 1 2 3", "f 0 1 2", &["a.obj:4:3:", "vertex 0"]);
    obj("f 1 2 3", "f 1 2 -4", &["a.obj:4:7:", "vertex -4"]);
    obj("f 1 2 3", "f 1 2 -9223372036854775808", &["a.obj:4:7:"]);
    obj(
        "f 1 2 3",
        "vn 0 0 1\nf 1//1 2//2 3//1",
        &["a.obj:5:11:", "normal 2"],
    );
    obj("f 1 2 3", "f 1 2", &["a.obj:4:3:", "3 or more"]);
    obj("f 1 2 3", "", &["no faces"]);
    let ply = |old, new, parts: &[&str]| {
        folder.refuses("a.ply", triangle().text_ply().replace(old, new), parts)
    };
    ply("3 0 1 2", "3 0 1 3", &["vertex 3", "only 3"]);
    ply("3 0 1 2", "3 0 1 -1", &["vertex -1"]);
    ply(
        "3 0 1 2",
        "3 0 1 2\n3 0 1 2",
        &["a.ply:15:1:", "header counts"],
    );
    ply("1 0 0", "1 x 0", &["a.ply:12:3:", "vertex 2 of 3"]);
    ply("1 0 0", "1 inf 0", &["position", "inf"]);
    ply("float y", "real y", &["a.ply:6:10:", "\"real\""]);
    ply("face 1", "face 0", &["point cloud"]);
    ply("vertex 3", "vertex 700000000", &["cut short"]);
    let stl = |old, new, parts: &[&str]| {
        folder.refuses("a.stl", triangle().text_stl().replace(old, new), parts)
    };
    stl("1e0 0 0", "1e0 0", &["a.stl:6:3:", "\"vertex\""]);
    stl("  vertex 1e0 0 0\n", "", &["a.stl:6:2:", "2 vertices"]);
    stl("endsolid part", "", &["cut short"]);
}
