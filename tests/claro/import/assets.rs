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
    let (mut section, mut rows) = (PathBuf::new(), Vec::new());
    for line in std::fs::read_to_string(assets().join("SOURCES.md"))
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

fn numbers(text: &str) -> Vec<f32> {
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
