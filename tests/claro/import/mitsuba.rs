//! Mitsuba's XML. `compare/plugins.py` sets its pictures beside Mitsuba's own.

use super::*;
use claro::scene::{Alpha, Bsdf, Filter, Projection};
use std::io::Write;

pub const FURNISHED: &str = r#"
<default name="spp" value="3"/><default name="size" value="1"/>
<integrator type="path"><integer name="max_depth" value="4"/></integrator>
<sensor type="thinlens"><float name="fov" value="90"/><float name="aperture_radius" value="0.01"/><float name="focus_distance" value="4"/>
  <transform name="to_world"><scale x="-1"/><lookat origin="0, -4, 1" target="0, 0, 0" up="0, 0, 1"/></transform>
  <sampler type="independent"><integer name="sample_count" value="$spp"/></sampler>
  <film type="hdrfilm"><integer name="width" value="16"/><integer name="height" value="8"/><rfilter type="tent"/></film></sensor>
<bsdf type="blendbsdf" id="mixed"><float name="weight" value="0.25"/>
  <bsdf type="roughplastic"><texture name="diffuse_reflectance" type="checkerboard"/></bsdf>
  <bsdf type="roughconductor"><string name="material" value="Au"/><float name="alpha" value="0.25"/></bsdf></bsdf>
<shape type="cube" id="box"><ref id="mixed"/><transform name="to_world"><scale value="$size"/><translate x="2"/></transform></shape>
<shape type="sphere"><bsdf type="dielectric"/><point name="center" x="-2"/></shape>
<emitter type="constant"><spectrum name="radiance" value="400:1, 700:2"/></emitter>"#;

pub fn scene(inside: &str) -> String {
    format!("<scene version=\"3.0.0\">{inside}</scene>")
}

/// A lit rectangle with this inside it.
fn rectangle(inside: &str) -> String {
    scene(&format!(
        "<emitter type='constant'/><shape type='rectangle'>{inside}</shape>"
    ))
}

fn fov(loaded: &Loaded) -> f32 {
    match loaded.scene.camera().projection {
        Projection::Perspective { fov } => fov,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_scene_has_its_camera_materials_and_defaults() {
    let loaded = Folder::new().load("a.xml", scene(FURNISHED));
    let (defaults, camera) = (loaded.scene.render_defaults(), loaded.scene.camera());
    assert_eq!(
        (defaults.size, defaults.samples, defaults.max_bounces),
        (Some([16, 8]), Some(3), Some(3))
    );
    assert_eq!(
        (defaults.filter, loaded.scene.exposure()),
        (Some(Filter::Tent), Some(0.0))
    );
    assert_eq!(
        (camera.up, camera.mirrored, camera.far_clip),
        (Vec3::Z, true, f32::INFINITY)
    );
    assert_near(camera.axes()[0], [-1.0, 0.0, 0.0]);
    assert_bounds(&loaded.scene, [-3.0, -1.0, -1.0], [3.0, 1.0, 1.0]);
    let mixed = material(&loaded, 0);
    let gold = mixed.second.as_ref().unwrap();
    assert_eq!(
        (mixed.bsdf, mixed.blend.factor, mixed.one_sided),
        (Bsdf::CoatedDiffuse, 0.25, true)
    );
    assert_eq!(
        (gold.bsdf, gold.roughness.factor, gold.beckmann),
        (Bsdf::Conductor, 0.5, true)
    );
    assert_near(gold.k.factor, [3.983, 2.386, 1.603]);
    assert_eq!(loaded.scene.warnings(), [""; 0]);
}

#[test]
fn the_field_of_view_keeps_its_axis_at_any_aspect() {
    let folder = Folder::new();
    for (axis, aspect, height) in [
        ("x", None, 0.5),
        ("x", Some(0.5), 2.0),
        ("y", None, 1.0),
        ("smaller", Some(0.25), 4.0),
        ("larger", Some(4.0), 0.25),
        ("diagonal", Some(0.75), 0.8),
    ] {
        let text = scene(&FURNISHED.replace(
            "<sampler",
            &format!("<string name='fovAxis' value='{axis}'/><sampler"),
        ));
        let loaded = folder
            .read("a.xml", text, &LoadOptions { aspect, ..unlit() })
            .unwrap();
        assert!(
            ((0.5 * fov(&loaded)).to_radians().tan() - height).abs() < 1e-4,
            "{axis}"
        );
    }
}

#[test]
fn flags_win_over_the_file_and_defines_over_its_defaults() {
    let folder = crate::common::Folder::new();
    folder.write(
        "a.xml",
        scene(
            &FURNISHED
                .replace("<ref id=\"mixed\"/>", "")
                .replace("dielectric", "diffuse"),
        ),
    );
    folder.run("render a.xml -o own.exr");
    folder.run("render a.xml -o same.exr --size 16x8 --spp 3 --max-bounces 3 --filter tent");
    folder.assert_same("own.exr", "same.exr");
    folder.run("render a.xml -o other.exr --size 4x4 -D spp=2 -D size=0.5");
    assert_eq!(
        (
            folder.exr("other.exr").picture.size,
            folder.samples("other.exr")
        ),
        ([4, 4], "0-1".into())
    );
    folder.run("render a.xml -o part.exr --size 4x4 -D spp=2 -D size=0.7 --first-sample 2");
    assert_contains(
        &folder.fail("merge other.exr part.exr -o both.exr", 1),
        &["size=0.7"],
    );
    assert_contains(
        &folder.fail("render a.xml -o b.exr -D sp=2", 1),
        &["unknown parameter \"sp\"", "\"spp\""],
    );
    assert_contains(
        &folder.fail("render a.xml -o b.exr --region 20x4+0+0", 2),
        &["16x8"],
    );
    let (script, _) = crate::common::run(
        &mut folder.claro("farm a.xml -o f.exr --dry-run -D spp=6 -D 'size=1, 2, 3'"),
        0,
    );
    assert_contains(
        &script,
        &["--define='spp=6'", "--define='size=1, 2, 3'", "4-5"],
    );
}

#[test]
fn a_scene_file_can_name_it_and_stand_it_upright() {
    let folder = Folder::new();
    folder.write("sky.png", png([255; 4]));
    folder.write(
        "a.xml",
        scene(&FURNISHED.replace(
            "<emitter type=\"constant\">",
            "<emitter type='envmap'><string name='filename' value='sky.png'/>",
        )),
    );
    let text = r#"Scene(version: 1, objects: [(shape: Model(file: "a.xml", up: Z, defines: {"size": "2"}))])"#;
    let loaded = folder.read("a.ron", text, &LoadOptions::default()).unwrap();
    assert_bounds(&loaded.scene, [-3.0, -2.0, -2.0], [4.0, 2.0, 2.0]);
    assert_near(
        loaded.scene.environment().orientation() * Vec3::Y,
        [0.0, 0.0, -1.0],
    );
    assert_near(loaded.scene.camera().eye, [0.0, 1.0, 4.0]);
    let saved = loaded.to_ron(&folder.path("b.ron"), &loaded.scene).unwrap();
    let again = folder
        .read("b.ron", saved, &LoadOptions::default())
        .unwrap()
        .scene;
    assert_eq!(again.environment().map, loaded.scene.environment().map);
    assert_near(
        again.environment().orientation() * Vec3::X,
        (loaded.scene.environment().orientation() * Vec3::X).into(),
    );
}

#[test]
fn the_old_syntax_has_its_own_names_and_defaults() {
    let folder = Folder::new();
    folder.write("parts/bsdf.xml", "<scene version='0.5.0'><bsdf type='roughdiffuse' id='clay'><srgb name='reflectance' value='#ff8000'/><boolean name='useFastApprox' value='true'/></bsdf></scene>");
    let text = r#"<?xml version="1.0"?><scene version="0.6.0"><include filename="parts\bsdf.xml"/><alias id="clay" as="earth"/>
        <shape type="rectangle"><ref id="earth"/><transform name="toWorld"><lookAt origin="0, 0, 2" target="0, 0, 3" up="0, 1, 0"/></transform></shape>
        <shape type="rectangle"><bsdf type="conductor"/></shape>
        <shape type="rectangle"><bsdf type="difftrans"/><emitter type="area"><blackbody name="radiance" temperature="3000K" scale="0.001"/></emitter></shape>
        <shape type="rectangle"><bsdf type="mixturebsdf"><string name="weights" value="0.2, 0.3"/><bsdf type="diffuse"/><bsdf type="plastic"/></bsdf></shape></scene>"#;
    let loaded = folder.load("a.xml", text);
    let [clay, copper, paper, mixture] = [0, 1, 2, 3].map(|i| material(&loaded, i));
    assert_near(first_bounds(&loaded.scene).min, [-1.0, -1.0, 2.0]);
    assert_near(clay.base_color.factor, [1.0, 0.2159, 0.0]);
    assert!((clay.diffuse_roughness.factor - 0.1414).abs() < 1e-3);
    assert_near(copper.eta.factor, [0.201, 0.9238, 1.102]);
    assert_near(
        paper.diffuse_transmission.factor * paper.diffuse_transmission_color.factor,
        [0.5; 3],
    );
    // A black body of 3,000 K has 3.0e7 nits, and Mitsuba's unit is 683 times 106.857 of them.
    assert!(
        (claro::scene::color::luminance(paper.emission.factor) / 0.412 - 1.0).abs() < 0.02,
        "{}",
        paper.emission.factor
    );
    let shares: Vec<_> = mixture.chain().map(|it| it.blend.factor).collect();
    assert_near(
        Vec3::new(shares[0], shares[1], shares.len() as f32),
        [0.5, 0.6, 3.0],
    );
    assert_eq!(loaded.scene.warnings(), [""; 0]);
}

#[test]
fn a_mask_in_a_blend_thins_out_only_its_own_share() {
    let blend = "<bsdf type='blendbsdf'><bsdf type='diffuse'/><bsdf type='mask'><bsdf type='conductor'/></bsdf></bsdf>";
    let blend = material(&Folder::new().load("a.xml", rectangle(blend)), 0);
    assert_eq!(
        (blend.alpha, blend.opacity.factor, blend.blend.factor),
        (Alpha::Blend, 0.75, 1.0 / 3.0)
    );
}

#[test]
fn a_meshs_front_follows_its_normals_or_else_its_placed_winding() {
    let folder = Folder::new();
    folder.write("plain.obj", TRIANGLE_OBJ);
    folder.write(
        "against.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 -1\nf 1//1 2//1 3//1",
    );
    let (mirror, flip) = (
        "<transform name='to_world'><scale x='-1'/></transform>",
        "<boolean name='flip_normals' value='true'/>",
    );
    for (file, more, front) in [
        ("plain", "", 1.0),
        ("plain", mirror, -1.0),
        ("plain", flip, -1.0),
        ("against", "", -1.0),
        ("against", mirror, -1.0),
    ] {
        let loaded = folder.load(
            "a.xml",
            scene(&format!(
                "<shape type='obj'><string name='filename' value='{file}.obj'/>{more}</shape>"
            )),
        );
        let [a, b, c] = mesh(&loaded, 0).corners(0);
        assert_eq!((b - a).cross(c - a).z, front, "{file} {more}");
    }
}

#[test]
fn vertex_colours_count_only_where_a_bsdf_asks_for_them() {
    let folder = Folder::new();
    folder.write(
        "a.obj",
        "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3",
    );
    let shape = |inside| {
        format!("<shape type='obj'><string name='filename' value='a.obj'/>{inside}</shape>")
    };
    let painted = "<bsdf type='diffuse'><texture name='reflectance' type='mesh_attribute'><string name='name' value='vertex_color'/></texture></bsdf>";
    let loaded = folder.load("a.xml", scene(&(shape(painted) + &shape(""))));
    assert_eq!([0, 1].map(|i| mesh(&loaded, i).colors.len()), [3, 0]);
    assert_eq!(material(&loaded, 0).base_color.factor, Vec3::ONE);

    let named = painted.replacen("<bsdf", "<bsdf id='painted'", 1);
    let wrapped = shape("<bsdf type='twosided'><ref id='painted'/></bsdf>");
    let loaded = folder.load("a.xml", scene(&(named + &wrapped)));
    assert_eq!(mesh(&loaded, 0).colors.len(), 3);
}

fn serialized(version: u8, meshes: &[[f64; 9]]) -> Vec<u8> {
    let (mut file, mut table) = (Vec::new(), Vec::new());
    for positions in meshes {
        table.extend(&file.len().to_le_bytes()[..if version == 4 { 8 } else { 4 }]);
        file.extend([0x1c, 4, version, 0]);
        let name: &[u8] = if version == 4 { b"name\0" } else { b"" };
        let parts = [
            &0x2000u32.to_le_bytes(),
            name,
            bytemuck::cast_slice(&[3u64, 1]),
            bytemuck::cast_slice(positions),
            bytemuck::cast_slice(&[0u32, 1, 2]),
        ];
        let mut packer = flate2::write::ZlibEncoder::new(&mut file, Default::default());
        packer.write_all(&parts.concat()).unwrap();
        packer.finish().unwrap();
    }
    [file, table, (meshes.len() as u32).to_le_bytes().into()].concat()
}

#[test]
fn a_serialized_file_gives_the_mesh_of_an_index() {
    let folder = Folder::new();
    let shape = |index| {
        scene(&format!(
            "<shape type='serialized'><string name='filename' value='m.serialized'/><integer name='shapeIndex' value='{index}'/></shape>"
        ))
    };
    for version in [3, 4] {
        let bytes = serialized(
            version,
            &[1.0, 2.0, 3.0].map(|it| [0., 0., 0., it, 0., 0., 0., 1., 0.]),
        );
        folder.write("m.serialized", &bytes);
        assert_bounds(
            &folder.load("a.xml", shape(1)).scene,
            [0.0; 3],
            [2.0, 1.0, 0.0],
        );
        folder.refuses("a.xml", shape(3), &["m.serialized", "3 meshes"]);
        folder.write("m.serialized", &bytes[..20]);
        folder.refuses("a.xml", shape(0), &["m.serialized", "mesh 0"]);
    }
}

#[test]
fn what_is_left_out_or_approximated_gets_one_warning() {
    let folder = Folder::new();
    for (inside, named) in [
        (
            "<bsdf type='measured'><string name='filename' value='a.bsdf'/></bsdf>",
            "\"measured\" is left out",
        ),
        (
            "<bsdf type='principled'><float name='spec_tint' value='1'/></bsdf>",
            "\"principled\" becomes",
        ),
        (
            "<bsdf type='diffuse'><float name='novelty' value='1'/></bsdf>",
            "\"novelty\" is left out",
        ),
        (
            "<bsdf type='diffuse'><texture name='reflectance' type='volume'/></bsdf>",
            "\"volume\" is left out",
        ),
        (
            "</shape><shape type='sdfgrid'/><shape type='sdfgrid'>",
            "\"sdfgrid\" is left out",
        ),
        (
            "</shape><emitter type='projector'/><shape type='cube'>",
            "\"projector\" is left out",
        ),
        (
            "<medium name='interior' type='homogeneous'><phase type='rayleigh'/></medium></shape><integrator type='volpath'/><shape type='cube'>",
            "\"rayleigh\" becomes",
        ),
    ] {
        assert_warns(&folder.load("a.xml", rectangle(inside)), &[named]);
    }
}

#[test]
fn a_mistake_is_refused_with_its_file_and_line() {
    let folder = Folder::new();
    for (inside, cause) in [
        ("<ref id='none'/>", "nothing has the id \"none\""),
        (
            "<bsdf type='diffuse'><rgb name='reflectance' value='1, x, 1'/></bsdf>",
            "found \"x\"",
        ),
        (
            "<bsdf type='conductor'><string name='material' value='cheese'/></bsdf>",
            "\"cheese\"",
        ),
        (
            "<bsdf type='twosided' id='loop'><ref id='loop'/></bsdf>",
            "the limit is 100",
        ),
        (
            "<transform name='to_world'><matrix value='1 2 3'/></transform>",
            "3 numbers",
        ),
        ("<float name='a' value='$unset'/>", "-D unset="),
        ("<include filename='a.xml'/>", "includes itself"),
        ("<include filename='gone.xml'/>", "\"gone.xml\" is missing"),
        (
            "</shape><shape type='ply'><string name='filename' value='gone.ply'/>",
            "\"gone.ply\" is missing",
        ),
        ("</shap>", "shap"),
    ] {
        folder.refuses(
            "a.xml",
            rectangle(&format!("\n\n{inside}")),
            &["a.xml:3: ", cause],
        );
    }
    folder.write(
        "inner.xml",
        "<scene>\n<shape type='sphere'><float name='radius' value='big'/></shape></scene>",
    );
    folder.refuses(
        "a.xml",
        scene("<include filename='inner.xml'/>"),
        &["inner.xml:2: ", "\"big\""],
    );
    folder.refuses("a.xml", "<html/>", &["not a Mitsuba scene"]);
    folder.refuses("a.xml", &scene(FURNISHED)[..900], &[]);
}

#[test]
fn a_small_file_cannot_ask_for_endless_work() {
    let folder = Folder::new();
    for level in 0..40 {
        folder.write(
            &format!("{level}.xml"),
            scene(&format!("<include filename='{}.xml'/>", level + 1).repeat(2)),
        );
    }
    folder.write("40.xml", scene(""));
    folder.refuses(
        "a.xml",
        scene("<include filename='0.xml'/>"),
        &["repeated includes"],
    );
    let doubled: String = (0..40)
        .map(|i| format!("<default name='v{}' value='$v{i}.$v{i}.'/>", i + 1))
        .collect();
    folder.refuses(
        "a.xml",
        scene(&format!("<default name='v0' value='x'/>{doubled}")),
        &["parameters' values"],
    );
    let blends: String = (0..40)
        .map(|i| {
            format!(
                "<bsdf type='blendbsdf' id='b{}'><ref id='b{i}'/><ref id='b{i}'/></bsdf>",
                i + 1
            )
        })
        .collect();
    let text =
        format!("<bsdf type='diffuse' id='b0'/>{blends}<shape type='cube'><ref id='b40'/></shape>");
    folder.refuses("a.xml", scene(&text), &["materials in one blend"]);
    folder.refuses(
        "a.xml",
        scene(&"<bsdf>".repeat(5000)),
        &["the limit is 100"],
    );
    let secret = folder.write("secret", "0.25").display().to_string();
    let entity = format!(
        "<!DOCTYPE scene [<!ENTITY e SYSTEM '{secret}'>]>{}",
        rectangle("<float name='a' value='&e;'/>")
    );
    folder.refuses("a.xml", entity, &["entity"]);
}
