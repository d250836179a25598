//! Real files from other exporters, against the counts and bounds that `SOURCES.md` lists.

use super::*;
use crate::common::{repository, succeed};
use claro::defaults::environment;
use claro::load::load;
use claro::scene::EnvironmentSource;

fn assets() -> PathBuf {
    repository("../shared/assets")
}

/// The cells of each row of the tables, with the file that it is about.
pub fn listed() -> Vec<(PathBuf, Vec<String>)> {
    listed_in("SOURCES.md")
}

pub fn listed_in(page: &str) -> Vec<(PathBuf, Vec<String>)> {
    let (mut section, mut rows) = (PathBuf::new(), Vec::new());
    for line in std::fs::read_to_string(assets().join(page))
        .unwrap()
        .lines()
    {
        if let Some(name) = line.strip_prefix("## ") {
            section = assets().join(name);
        } else if let Some(row) = line.strip_prefix("| `") {
            let cells: Vec<_> = row.split(" | ").map(str::to_owned).collect();
            rows.push((section.join(cells[0].trim_end_matches('`')), cells));
        }
    }
    rows
}

pub fn numbers(text: &str) -> Vec<f32> {
    let words = text
        .split([' ', '(', ')'])
        .map(|word| word.replace(',', ""));
    words.filter_map(|word| word.parse().ok()).collect()
}

/// The last `N` numbers of a cell: a better value follows one that is marked as wrong.
fn last<const N: usize>(cell: &str) -> [f32; N] {
    *numbers(cell).last_chunk().unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn every_model_has_its_listed_count_and_bounds() {
    let (folder, mut faults) = (Folder::new(), Vec::new());
    let models: Vec<_> = listed()
        .into_iter()
        .filter(|(path, _)| !claro::formats::images::is_environment(path))
        .collect();
    assert!(models.len() >= 50);
    for (mut path, cells) in models {
        if path.extension().unwrap() == "zip" {
            succeed(
                std::process::Command::new("unzip")
                    .arg("-qo")
                    .arg(&path)
                    .arg("-d")
                    .arg(folder.path("")),
            );
            let inside = ["obj", "ply"].map(|kind| folder.path(&cells[0]).with_extension(kind));
            path = inside.into_iter().find(|path| path.exists()).unwrap();
        }
        let loaded = load(Some(&path), &unlit()).unwrap_or_else(|error| panic!("{error}"));
        let ([count], corners) = (last(&cells[3]), last::<6>(&cells[4]));
        let (min, max) = (Vec3::from_slice(&corners), Vec3::from_slice(&corners[3..]));
        let (bounds, tolerance) = (loaded.scene.bounds(), 1e-3 * (max - min).max_element());
        let fits = bounds.min.abs_diff_eq(min, tolerance) && bounds.max.abs_diff_eq(max, tolerance);
        if loaded.scene.triangles() != count as u64 || !fits {
            faults.push(format!(
                "{path:?}: {} in {bounds:?}, not {count} in {corners:?}",
                loaded.scene.triangles()
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn every_map_has_its_listed_peak_and_mean() {
    let maps: Vec<_> = listed()
        .into_iter()
        .filter(|(path, _)| claro::formats::images::is_environment(path))
        .collect();
    assert_eq!(maps.len(), 3);
    for (path, cells) in maps {
        let map = environment(&EnvironmentSource::File(path))
            .unwrap()
            .map
            .unwrap();
        assert_eq!((map.width, map.height), (1024, 512));
        let values = (0..1024 * 512).flat_map(|i| map.texel(i).truncate().to_array());
        let [peak, mean] = last(&cells[2]);
        assert!(values.clone().all(|value| value >= 0.0));
        assert!(
            (values.clone().fold(0.0, f32::max) / peak - 1.0).abs() < 0.01,
            "{}",
            cells[0]
        );
        assert!(
            (values.map(f64::from).sum::<f64>() / f64::from(3.0 * 1024.0 * 512.0 * mean) - 1.0)
                .abs()
                < 0.01,
            "{}",
            cells[0]
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn only_models_that_light_themselves_go_without_the_studio() {
    for (name, lights_itself) in [
        ("gltf/DamagedHelmet/glTF-Binary/DamagedHelmet.glb", false),
        ("gltf/LightsPunctualLamp/glTF/LightsPunctualLamp.gltf", true),
        (
            "gltf/EmissiveStrengthTest/glTF-Binary/EmissiveStrengthTest.glb",
            true,
        ),
        (
            "gltf/TextureTransformTest/glTF/TextureTransformTest.gltf",
            false,
        ),
        (
            "gltf/TransmissionTest/glTF-Binary/TransmissionTest.glb",
            false,
        ),
        ("gltf/ClearCoatTest/glTF-Binary/ClearCoatTest.glb", false),
        ("meshes/cornell/CornellBox-Original.obj", true),
        ("meshes/cornell/CornellBox-Water.obj", true),
    ] {
        let scene = load(Some(&assets().join(name)), &LoadOptions::default())
            .unwrap()
            .scene;
        assert_eq!(scene.environment().map.is_none(), lights_itself, "{name}");
    }
}

/// The table has each file's own units and axes. USD's boxes come from extents, and may be loose.
#[test]
#[ignore = "needs ../shared"]
fn every_usd_fbx_and_3mf_has_its_listed_count_and_bounds() {
    let is_in = |path: &PathBuf, folder| path.starts_with(assets().join(folder));
    let mut rows = listed_in("SOURCES-scenes.md");
    rows.retain(|(path, _)| ["usd", "fbx", "3mf"].iter().any(|it| is_in(path, *it)));
    assert_eq!(rows.len(), 29);
    for (path, cells) in rows {
        let loaded = load(Some(&path), &unlit()).unwrap_or_else(|error| panic!("{error}"));
        if !loaded.scene.instances().is_empty() {
            convert::assert_converts(&path);
        }
        let count = numbers(&cells[3]).pop().unwrap_or(0.0);
        assert_eq!(loaded.scene.triangles(), count as u64, "{path:?}");
        let Some(corners) = cells.iter().find(|it| it.starts_with('(')) else {
            continue;
        };
        let (is_z_up, unit) = match cells[5].as_str() {
            "mm" => (true, 0.001),
            "cm" => (true, 0.01),
            "inch" => (true, 0.0254),
            axes => (axes.starts_with('Z'), last::<1>(axes)[0]),
        };
        let in_file = |p: Vec3| if is_z_up { Vec3::new(p.x, -p.z, p.y) } else { p } / unit;
        let (corners, found) = (last::<6>(corners), loaded.scene.bounds());
        let found = claro::scene::Bounds::around(found.corners().map(in_file));
        let (min, max) = (Vec3::from_slice(&corners), Vec3::from_slice(&corners[3..]));
        let slack = (found.min - min)
            .to_array()
            .into_iter()
            .chain((max - found.max).to_array());
        let most = if is_in(&path, "usd") { 0.1 } else { 1e-3 };
        // The extents of this one are those of another pose than its first.
        let is_posed = path.ends_with("CesiumMan.imported.usdc");
        let fits = slack
            .map(|it| it / (max - min).max_element())
            .all(|it| (-1e-3..most).contains(&it));
        assert!(fits || is_posed, "{path:?}: {found:?}, not {corners:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn an_fbx_has_the_vertices_of_its_obj_twin() {
    for (fbx, obj, frame, unit, is_z_up) in [
        ("maya_pivots_6100_ascii", "maya_pivots", None, 0.01, false),
        (
            "max_geometry_transform_7700_binary",
            "max_geometry_transform",
            None,
            0.0254,
            true,
        ),
        (
            "blender_293_instancing_7400_binary",
            "blender_293_instancing",
            None,
            1.0,
            false,
        ),
        (
            "max_transformed_skin_7500_ascii",
            "max_transformed_skin_5",
            Some(5.0),
            0.01,
            true,
        ),
        (
            "max_transformed_skin_7500_ascii",
            "max_transformed_skin_15",
            Some(15.0),
            0.01,
            true,
        ),
    ] {
        let up = if is_z_up {
            claro::formats::Up::Z
        } else {
            claro::formats::Up::Y
        };
        let read = |name: String, up| {
            load(
                Some(&assets().join("fbx").join(name)),
                &LoadOptions { up, ..unlit() },
            )
            .unwrap()
        };
        let (loaded, twin) = (
            read(format!("{fbx}.fbx"), Default::default()),
            read(format!("{obj}.obj"), up).scene,
        );
        let scene = frame.map_or(loaded.scene, |it| {
            loaded.animation.unwrap().scene_at(it / 30.0)
        });
        let (found, tolerance) = (triangles(&scene), 1e-3 * scene.bounds().radius());
        for wanted in triangles(&twin).as_flattened().iter().step_by(7) {
            let is_near = |it: &Vec3| it.distance(unit * *wanted) < tolerance;
            assert!(found.as_flattened().iter().any(is_near), "{obj}: {wanted}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_mitsuba_and_pbrt_scene_opens_and_twins_agree() {
    let folder = crate::common::Folder::new();
    let mut opened = 0;
    for (archive, cells) in listed_in("SOURCES-scenes.md") {
        let [archive, kind] = [
            archive.to_str().unwrap().split('`').next().unwrap(),
            archive
                .parent()
                .unwrap()
                .to_str()
                .unwrap()
                .trim_end_matches('/'),
        ];
        let Some((name, kind @ ("mitsuba" | "pbrt"))) =
            archive.strip_suffix(".tar.xz").zip(kind.rsplit('/').next())
        else {
            continue;
        };
        std::fs::create_dir_all(folder.path(kind)).unwrap();
        succeed(
            std::process::Command::new("tar")
                .args(["xf", archive, "-C"])
                .arg(folder.path(kind)),
        );
        let files = folder
            .path(kind)
            .join(name.rsplit('/').next().unwrap())
            .read_dir()
            .unwrap()
            .map(|it| it.unwrap().path());
        for path in files.filter(|it| it.extension().is_some_and(|it| it == "xml" || it == "pbrt"))
        {
            let scene = load(Some(&path), &unlit())
                .unwrap_or_else(|error| panic!("{error}"))
                .scene;
            // The list counts no disc, and does count the bounds of media.
            if let ([count], []) = (&numbers(&cells[3])[..], scene.warnings()) {
                assert_eq!(scene.triangles(), *count as u64, "{path:?}");
            }
            opened += 1;
        }
    }
    assert_eq!(opened, 38);

    // The glass absorbs only in pbrt's copy.
    let stairs = String::from_utf8(folder.bytes("pbrt/staircase2/staircase2.pbrt")).unwrap();
    folder.write(
        "pbrt/staircase2/clear.pbrt",
        stairs.replace("volpath", "path"),
    );
    let mean = |file: &str| {
        folder.run(&format!("render {file} -o a.exr --size 64x64 --spp 64"));
        folder
            .exr("a.exr")
            .picture
            .pixels
            .into_iter()
            .map(Vec3::from)
            .sum::<Vec3>()
    };
    for (mitsuba, twins, most) in [
        (
            "cornell-box",
            &["cornell-box/scene-v4", "cornell-box-v3/scene"][..],
            0.005,
        ),
        ("staircase2", &["staircase2/clear"], 0.03),
    ] {
        let wanted = mean(&format!("mitsuba/{mitsuba}/scene.xml"));
        for twin in twins {
            let ratio = mean(&format!("pbrt/{twin}.pbrt")) / wanted;
            assert!(ratio.abs_diff_eq(Vec3::ONE, most), "{twin}: {ratio}");
        }
    }
}
