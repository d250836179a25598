//! Files of voxels. `tests/fixtures/grids` has the programs that wrote them.

use super::convert::assert_converts;
use super::*;
use crate::common::repository;
use claro::scene::{Bsdf, Grid, Grids};
use glam::IVec3;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(repository("tests/fixtures/grids").join(name)).unwrap()
}

/// Mitsuba's grid of one channel, in the cube from 0 to 1.
pub fn vol(size: [u32; 3], values: &[f32]) -> Vec<u8> {
    let header = [1, size[0], size[1], size[2], 1].map(u32::to_le_bytes);
    let numbers = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0].iter().chain(values);
    let numbers: Vec<_> = numbers.map(|it: &f32| it.to_le_bytes()).collect();
    [b"VOL\x03", header.as_flattened(), numbers.as_flattened()].concat()
}

/// The voxel that is nearest to a point of its shape.
pub fn near(grid: &Grid, point: Vec3) -> Vec3 {
    let voxel = grid.transform.inverse().transform_point3(point);
    grid.at(voxel.round().as_ivec3())
}

/// Each grid's values along a line through its shape.
pub fn probed(grids: &Grids) -> Vec<Vec3> {
    let points = (0..40).map(|it| (it as f32 - 19.3) * Vec3::new(0.0241, 0.0113, -0.0173));
    let all = [&grids.density, &grids.albedo, &grids.emission];
    let along = |grid| points.clone().map(move |it| near(grid, it));
    all.into_iter().flatten().flat_map(along).collect()
}

#[track_caller]
fn assert_density(grid: &Grid, tolerance: f32) {
    for (voxel, wanted) in [
        ([-3, 0, -2], 4.875),
        ([4, 2, 1], 12.5625),
        ([0, 1, -1], 8.1875),
        ([16, 0, 0], 2.0),
        ([31, 7, 7], 2.0),
        ([5, 0, 0], 0.0),
        ([32, 0, 0], 0.0),
    ] {
        let got = grid.at(voxel.into());
        assert!((got.x - wanted).abs() <= tolerance, "{voxel:?}: {got}");
    }
}

#[test]
fn each_voxel_has_its_value_and_its_place() {
    for (name, place) in [
        ("blosc.vdb", [0.0, 4.0, 3.25]),
        ("half.vdb", [0.0, 4.0, 3.25]),
        ("blosc.nvdb", [3.0, 3.0, 3.5]),
        ("zip.nvdb", [3.0, 3.0, 3.5]),
    ] {
        let loaded = Folder::new().load(&name.to_uppercase(), fixture(name));
        let smoke = material(&loaded, 0);
        let density = smoke.grids.density.unwrap();
        assert_density(&density, 0.0);
        let to_world = loaded.scene.instances()[0].transform * density.transform;
        assert_near(to_world.transform_point3(Vec3::new(4.0, 2.0, 1.0)), place);
        assert_near(
            smoke.grids.albedo.unwrap().at(IVec3::new(-2, 1, 0)),
            [0.25, 0.25, 0.5],
        );
        assert_eq!((smoke.bsdf, loaded.scene.warnings().len()), (Bsdf::Null, 0));
    }
}

fn boxed(grid: &str) -> String {
    ron(&format!(
        r#"materials: {{"smoke": Volume(density_grid: ({grid}))}}, objects: [(shape: Box(), material: "smoke")]"#
    ))
}

#[test]
fn a_scene_file_picks_a_grid_by_name_and_fits_it_to_a_box() {
    let folder = Folder::new();
    folder.write("a.nvdb", fixture("zip.nvdb"));
    for (name, tolerance) in [("fp4", 0.45), ("fp8", 0.03), ("fp16", 2e-4), ("fpn", 0.03)] {
        let loaded = folder.load(
            "a.ron",
            boxed(&format!(r#"file: "a.nvdb", name: "{name}""#)),
        );
        let grid = material(&loaded, 0).grids.density.unwrap();
        assert_density(&grid, tolerance);
        assert_near(
            grid.transform.transform_point3(Vec3::new(32.0, 8.0, 8.0)),
            [0.5; 3],
        );
    }
    let unknown = boxed(r#"file: "a.nvdb", name: "dens""#);
    folder.refuses("a.ron", unknown, &["a.nvdb", "\"dens\"", "\"density\""]);
    folder.refuses("a.ron", boxed(r#"file: "b.vdb""#), &["b.vdb"]);
}

#[test]
fn a_level_set_is_full_inside_and_empty_outside() {
    let loaded = Folder::new().load("a.vdb", fixture("level-set.vdb"));
    let grid = material(&loaded, 0).grids.density.unwrap();
    let along = [0, 8, 13, 20].map(|x| grid.at(IVec3::new(x, 0, 0)).x);
    assert_eq!(along, [1.0, 1.0, 0.0, 0.0]);
    assert_warns(&loaded, &["level set"]);
}

#[test]
fn a_grid_that_is_damaged_or_too_large_is_refused() {
    let folder = Folder::new();
    for name in ["blosc.vdb", "blosc.nvdb", "zip.nvdb"] {
        let bytes = fixture(name);
        for length in [5, 40, bytes.len() / 9] {
            folder.refuses(name, &bytes[..length], &[]);
        }
    }
    folder.refuses("a.vdb", TRIANGLE_OBJ, &["OpenVDB"]);
    folder.refuses("a.vol", vol([2; 3], &[1.0; 7]), &["cut short"]);
    folder.refuses("a.vol", vol([1; 3], &[f32::NAN]), &["finite"]);
    folder.refuses("a.vol", vol([2000; 3], &[]), &["voxels", "limit"]);
    folder.refuses("a.vol", vol([9000, 1, 1], &[]), &["8192"]);
}

#[test]
fn a_grid_converts_and_stands_in_a_usd_stage() {
    let folder = Folder::new();
    assert_converts(&folder.write("a.vdb", fixture("blosc.vdb")));
    let prims = r#"def Volume "v" {
        rel field:density = </v/f>
        def OpenVDBAsset "f" {
            asset filePath = @a.vdb@
            token fieldName = "density"
        }
    }"#;
    let loaded = folder.load("a.usda", usd::stage(prims));
    assert_density(&material(&loaded, 0).grids.density.unwrap(), 0.0);
}

#[test]
#[ignore = "needs ../shared"]
fn real_grids_have_their_listed_bounds() {
    let mut listed = assets::listed_in("SOURCES-scenes.md");
    listed.retain(|(path, _)| path.parent().unwrap().ends_with("volume"));
    assert_eq!(listed.len(), 7);
    for (path, cells) in listed {
        let loaded = claro::load::load(Some(&path), &unlit()).unwrap_or_else(|e| panic!("{e}"));
        let (wanted, voxel) = match assets::numbers(&cells[4])[..] {
            [x, y, z, far_x, far_y, far_z, voxel] => {
                (Vec3::new(far_x - x, far_y - y, far_z - z) * voxel, voxel)
            }
            _ => (Vec3::ONE, 0.0),
        };
        // Along the lattice's own axes, which the file may turn.
        let size = loaded.scene.instances()[0].transform.matrix3;
        let size = Vec3::from([size.x_axis, size.y_axis, size.z_axis].map(|it| it.length()));
        // A level set's band reaches three voxels past its surface.
        assert!(
            size.abs_diff_eq(wanted, 6.01 * voxel + 1e-5),
            "{path:?}: {size}"
        );
    }
}
