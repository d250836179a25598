//! `claro convert`.

use super::*;
use crate::common::{claro, fail, repository, succeed};
use claro::load::load;
use std::path::Path;

/// Converts a file, and requires the same scene of the result, once that has been moved.
#[track_caller]
pub fn assert_converts(input: &Path) {
    let (folder, options) = (Folder::new(), LoadOptions::default());
    folder.write("here/.keep", "");
    succeed(
        claro()
            .arg("convert")
            .arg(input)
            .arg("-o")
            .arg(folder.path("here/a \"b\".ron")),
    );
    std::fs::rename(folder.path("here"), folder.path("there")).unwrap();
    let converted = load(Some(&folder.path("there/a \"b\".ron")), &options)
        .unwrap_or_else(|e| panic!("{input:?}: {e}"));
    assert!(
        converted
            .files
            .iter()
            .all(|it| it.starts_with(folder.path("there")))
    );
    let (found, wanted) = (converted.scene, load(Some(input), &options).unwrap().scene);
    assert_eq!(
        found.instances().len(),
        wanted.instances().len(),
        "{input:?}"
    );
    for old in wanted.instances().iter() {
        let what = format!("{input:?}: {}", old.name);
        let new = found
            .instances()
            .iter()
            .find(|it| it.name == old.name)
            .expect(&what);
        let tolerance = 1e-4 * wanted.extent_of(old).radius();
        let [new_box, old_box] = [found.bounds_of(new), wanted.bounds_of(old)];
        let shift = (found.offset() - wanted.offset()).as_vec3();
        assert!(
            (new_box.min + shift).abs_diff_eq(old_box.min, tolerance)
                && (new_box.max + shift).abs_diff_eq(old_box.max, tolerance),
            "{what}"
        );
        let exact = |it: &claro::scene::SharedMesh| {
            (
                it.positions.clone(),
                it.triangles.clone(),
                it.uvs.clone(),
                it.colors.clone(),
                it.normals.len(),
                it.curves.clone(),
                it.end_positions.clone(),
            )
        };
        assert!(
            found.mesh_of(new).map(exact) == wanted.mesh_of(old).map(exact),
            "{what}"
        );
        assert_eq!(new.motion, old.motion, "{what}");
        let [mut new, old] = [found.inline(new.material), wanted.inline(old.material)];
        assert_eq!(
            grids::probed(&new.grids),
            grids::probed(&old.grids),
            "{what}"
        );
        new.grids = old.grids.clone();
        for ((_, new), (_, old)) in new.fields_mut().zip(old.fields()) {
            if let (Some(Some(texture)), Some(Some(old))) = (new.texture().cloned(), old.texture())
            {
                assert!(texture.transform.abs_diff_eq(old.transform, 1e-5), "{what}");
                let mut texture = texture;
                texture.transform = old.transform;
                new.set_texture(Some(texture));
            }
        }
        assert_eq!(new, old, "{what}");
    }
    let light = |it: &Scene| {
        (
            it.lights().len(),
            it.exposure(),
            it.environment().color,
            it.environment().rotation,
            it.environment().map.clone(),
        )
    };
    assert_eq!(light(&found), light(&wanted), "{input:?}");
    assert!(
        found
            .environment()
            .tilt
            .angle_between(wanted.environment().tilt)
            < 2e-3
    );
    assert_eq!(found.render_defaults(), wanted.render_defaults());
    assert_eq!(found.camera().mirrored, wanted.camera().mirrored);
    assert_eq!(found.camera().projection, wanted.camera().projection);
    assert_near(found.camera().axes()[2], wanted.camera().axes()[2].into());
}

#[test]
fn every_kind_of_file_becomes_a_scene_that_stands_alone() {
    let folder = Folder::new();
    let dome = usd::stage(
        "def Sphere \"s\" {\ndouble3 xformOp:translate = (5000000.125, 0, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n}\ndef DomeLight \"d\" {\nasset inputs:texture:file = @sky.png@\n}",
    );
    for (name, bytes) in [
        ("a.usdz", blender::export("usdz")),
        ("a.fbx", blender::export("fbx")),
        ("a.3mf", three_mf::package(three_mf::PAINTED)),
        ("a.usda", usd::stage(usd::INSTANCES).into()),
        (
            "b.usdz",
            zipped(&[
                ("a.usda", dome.as_bytes()),
                ("sky.png", &png([9, 99, 199, 255])),
            ]),
        ),
        ("a.xml", mitsuba::scene(mitsuba::FURNISHED).into()),
        ("a.pbrt", pbrt::FURNISHED.into()),
        ("a.glb", Gltf::furnished().glb()),
        (
            "a.obj",
            "v 5000000 0 0\nv 5000000.25 0 0\nv 5000000 0.25 0\nf 1 2 3".into(),
        ),
    ] {
        assert_converts(&folder.write(name, bytes));
    }
    assert_converts(&repository("scenes/still-life.ron"));
}

#[test]
fn it_never_writes_over_what_it_reads() {
    let folder = Folder::new();
    let convert = |from, to| {
        let mut command = claro();
        command
            .current_dir(folder.path(""))
            .args(["convert", from, "-o", to]);
        command
    };
    folder.write("a.obj", TRIANGLE_OBJ);
    succeed(&mut convert("a.obj", "b.ron"));
    assert_contains(&fail(&mut convert("b.ron", "b.ron"), 2), &["also an input"]);
    std::fs::rename(folder.path("b.ron"), folder.path("c.ron")).unwrap();
    assert_contains(
        &fail(&mut convert("c.ron", "b.ron"), 2),
        &["meshes.glb", "also an input"],
    );
    assert_contains(&fail(&mut convert("a.obj", "b.glb"), 2), &["ends in .ron"]);
    assert!(!folder.path("b.ron").exists());
}
