//! Media, subsurface scattering and dispersion, from each format that has them.

use super::convert::assert_converts;
use super::grids::{near, vol};
use super::*;
use claro::scene::Bsdf;
use serde_json::json;

pub const PBRT: &str = r#"
MakeNamedMedium "smoke" "string type" "uniformgrid" "integer nx" 2 "integer ny" 1 "integer nz" 1 "float density" [1 3]
  "point3 p0" [-1 -1 -1] "point3 p1" [1 1 1] "rgb sigma_s" [1 2 3] "rgb sigma_a" [1 2 1] "float scale" 2 "float g" 0.5
AttributeBegin MediumInterface "smoke" "" Material "interface" Shape "sphere" AttributeEnd
Material "dielectric" "spectrum eta" "glass-BK7" Shape "sphere"
Material "subsurface" "rgb reflectance" [0.5 0.25 0.125] "rgb mfp" [3 2 1] Shape "sphere"
"#;

#[test]
fn pbrts_media_glasses_and_skin_keep_their_coefficients() {
    let folder = Folder::new();
    let loaded = folder.load("a.pbrt", pbrt::world(4, PBRT));
    let [smoke, glass, skin] = [0, 1, 2].map(|it| material(&loaded, it));
    assert_eq!((smoke.bsdf, smoke.phase_anisotropy), (Bsdf::Null, 0.5));
    assert_near(smoke.density, [4.0, 8.0, 8.0]);
    assert_near(smoke.albedo, [0.5, 0.5, 0.75]);
    let grid = smoke.grids.density.unwrap();
    let to_shape = loaded.scene.instances()[0].transform.inverse();
    let at = |x: f32| near(&grid, to_shape.transform_point3(x * Vec3::X)).x;
    assert_eq!([-0.5, 0.5].map(at), [1.0, 3.0]);
    // Schott's sheet for N-BK7.
    assert!((glass.ior - 1.5168).abs() < 1e-3 && (glass.abbe - 64.17).abs() < 0.1);
    assert_near(skin.subsurface_radius, [3.0, 2.0, 1.0]);
    assert_near(skin.base_color.factor, [0.5, 0.25, 0.125]);
    assert_warns(&loaded, &["without --caustics"]);
    assert_converts(&folder.path("a.pbrt"));
    let short = pbrt::world(4, &PBRT.replace("[1 3]", "[1]"));
    folder.refuses("a.pbrt", short, &["2 voxels has 1 values"]);
}

#[test]
fn mitsubas_media_fill_their_shapes_and_surround_the_camera() {
    let folder = Folder::new();
    folder.write("a.vol", vol([2, 1, 1], &[1.0, 3.0]));
    let text = mitsuba::scene(
        "<integrator type='volpath'/><emitter type='point'/>
        <sensor type='perspective'><medium type='homogeneous'><float name='sigma_t' value='0.25'/></medium></sensor>
        <shape type='cube'><bsdf type='null'/><medium type='heterogeneous' name='interior'>
          <volume type='gridvolume' name='sigma_t'><string name='filename' value='a.vol'/></volume>
          <rgb name='albedo' value='0.25, 0.5, 1'/><float name='scale' value='4'/>
          <phase type='hg'><float name='g' value='-0.5'/></phase></medium></shape>",
    );
    let loaded = folder.load("a.xml", &text);
    let smoke = material(&loaded, 0);
    assert_eq!(
        (smoke.density, smoke.phase_anisotropy),
        (Vec3::splat(4.0), -0.5)
    );
    assert_near(smoke.albedo, [0.25, 0.5, 1.0]);
    let grid = smoke.grids.density.unwrap();
    assert_eq!(
        [0.25, 0.75].map(|x| near(&grid, Vec3::new(x, 0.5, 0.5)).x),
        [1.0, 3.0]
    );
    let fog = loaded.scene.inline(loaded.scene.fog().unwrap());
    assert_eq!((fog.density.x, fog.albedo.x), (0.25, 0.75));
    assert_converts(&folder.path("a.xml"));
    folder.write("a.vol", vol([2, 1, 1], &[1.0]));
    folder.refuses("a.xml", text, &["a.vol", "cut short"]);
}

#[test]
fn gltfs_extensions_give_translucency_dispersion_and_scattering() {
    let with = |extensions| {
        let gltf = Gltf::furnished().with(|it| it["materials"][0]["extensions"] = extensions);
        material(&gltf.load(), 0)
    };
    let leaf = with(json!({"KHR_materials_diffuse_transmission":
        {"diffuseTransmissionFactor": 0.25, "diffuseTransmissionColorFactor": [0, 1, 0]}}));
    assert_eq!(leaf.diffuse_transmission.factor, 0.25);
    assert_eq!(leaf.diffuse_transmission_color.factor, Vec3::Y);
    let left = (-1f32).exp();
    let opal = with(json!({
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 0.5, "attenuationColor": [left, left, left]},
        "KHR_materials_dispersion": {"dispersion": 0.5},
        "KHR_materials_volume_scatter": {"multiscatterColor": [1, 0, 1]},
    }));
    assert_eq!((opal.abbe, opal.attenuation_color), (40.0, Vec3::ONE));
    assert_near(opal.density, [2.0; 3]);
    assert_near(opal.albedo, [1.0, 0.0, 1.0]);
}

#[test]
fn the_presets_go_under_the_surface_and_fog_must_be_a_known_material() {
    let folder = Folder::new();
    for kind in ["Skin", "Marble", "Wax", "Milk"] {
        let text = ron(&format!(
            r#"materials: {{"it": {kind}()}}, objects: [(shape: Sphere(), material: "it")]"#
        ));
        let found = material(&folder.load("a.ron", text), 0);
        assert_eq!(found.subsurface.factor, 1.0);
        // In all of them red goes furthest.
        assert!(
            found.subsurface_radius.x > found.subsurface_radius.z,
            "{kind}"
        );
    }
    let text = ron(r#"fog: "mist", materials: {"haze": Volume()}, objects: [(shape: Box())]"#);
    folder.refuses("a.ron", text, &["\"mist\"", "\"haze\""]);
}
