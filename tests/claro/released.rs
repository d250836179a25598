//! What was released must keep working. The files in `tests/fixtures/2ba636e` are the output of that
//! commit's program, or its input. Never write them again.

use crate::common::{Folder, read_json, repository, succeed};
use serde_json::Value;
use std::path::{Path, PathBuf};

const RENDER: &str = "render scene.ron --size 12x9 --max-bounces 6 --filter box --layers";

pub fn fixture(name: &str) -> PathBuf {
    repository("tests/fixtures/2ba636e").join(name)
}

fn folder_with(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        std::fs::copy(fixture(name), folder.path(name)).unwrap();
    }
    folder
}

/// Every key of the released JSON must be there, with a value of the same type.
#[track_caller]
pub fn assert_has_keys(ours: &Value, released: &Value) {
    match released {
        Value::Object(fields) => {
            for (key, value) in fields {
                let found = ours.get(key);
                assert_has_keys(found.unwrap_or_else(|| panic!("no {key} in {ours}")), value);
            }
        }
        Value::Array(items) if !items.is_empty() => assert_has_keys(&ours[0], &items[0]),
        _ => {
            let kind = |it: &Value| (std::mem::discriminant(it), it.is_f64());
            assert_eq!(kind(ours), kind(released), "{ours} was like {released}");
        }
    }
}

#[test]
fn every_flag_and_every_value_of_one_is_still_there() {
    let folder = Folder::new();
    for line in std::fs::read_to_string(fixture("flags.txt"))
        .unwrap()
        .lines()
    {
        let (command, words) = line.strip_prefix("claro").unwrap().split_once(':').unwrap();
        let help = succeed(&mut folder.claro(&format!("{command} -h")));
        let ours: Vec<_> = help.split([' ', ',', ']', '\n']).collect();
        for word in words.split_whitespace() {
            assert!(ours.contains(&word), "`claro{command}` lost {word}");
        }
    }
}

#[test]
fn the_json_keeps_its_keys() {
    let folder = folder_with(&["scene.ron"]);
    let json = |line| serde_json::from_str::<Value>(&succeed(&mut folder.claro(line))).unwrap();
    let released = |name| read_json(fixture(name));
    let info = json("info scene.ron --json");
    for (key, value) in released("info.json").as_object().unwrap() {
        assert!(key == "warnings" || info.get(key) == Some(value), "{key}");
    }
    let warnings = info["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 1);
    assert!(
        warnings[0]
            .as_str()
            .unwrap()
            .contains("do not shine through the solid glass")
    );
    assert_has_keys(&json("devices --json"), &released("devices.json"));
    let bench = json("bench lamps=10 --size 32x24 --time 50ms --chain --json");
    assert_has_keys(&bench, &released("bench.json"));
    folder.run("render --size 12x9 --spp 64 -o a.exr --stats a.json");
    assert_has_keys(&folder.json("a.json"), &released("render.json"));
}

#[test]
fn a_scene_with_every_field_resumes_merges_and_looks_the_same() {
    let folder = folder_with(&["scene.ron", "checkpoint", "part.exr"]);
    let resume = format!("{RENDER} --checkpoint checkpoint");
    folder.run(&format!("{resume} --spp 4096 -o saved.exr --stats a.json"));
    assert_eq!(folder.json("a.json")["devices"][0]["samples"], 0);
    folder.assert_same("saved.exr", "part.exr");

    folder.run(&format!("{resume} --spp 8192 -o further.exr"));
    folder.run(&format!(
        "{RENDER} --first-sample 4096 --spp 4096 -o new.exr"
    ));
    folder.run("merge part.exr new.exr -o merged.exr --no-gaps");
    folder.assert_same("merged.exr", "further.exr");

    let [new, old] = ["new.exr", "part.exr"].map(|name| folder.exr(name).picture.pixels);
    for (new, old) in new.as_flattened().iter().zip(old.as_flattened()) {
        assert!((new - old).abs() < 0.01 + 0.03 * old, "{new} was {old}");
    }
}

#[test]
fn a_program_written_for_the_api_still_builds_and_runs() -> Result<(), claro::Error> {
    use claro::{Error, Options, Renderer, Scene};
    fn is_shared<T: Send + Sync + 'static>() {}
    fn is_sent<T: Send + 'static>() {}
    fn is_error<T: std::error::Error>() {}
    is_shared::<(Error, Options, Scene)>();
    is_sent::<Renderer>();
    is_error::<Error>();

    let mut options = Options::new(12, 9);
    (options.size, options.max_bounces, options.seed) = ([8u32, 6], 3u32, 7u64);
    options.device = None::<String>;
    let loaded: Result<Scene, Error> = Scene::load(Path::new("none.glb"), &options.clone());
    assert!(loaded.is_err_and(|error| error.to_string().contains("none.glb")));
    let scene: Scene = Scene::cornell_box(&options)?;
    let warnings: &[String] = scene.warnings();
    assert!(warnings.is_empty());

    let mut renderer: Renderer = Renderer::new(&scene.clone(), &options)?;
    let () = renderer.add_samples(2u32)?;
    let radiance: Vec<[f32; 3]> = renderer.radiance()?;
    let pixels: Vec<[u8; 4]> = renderer.pixels()?;
    assert_eq!(
        (renderer.samples(), radiance.len(), pixels.len()),
        (2u32, 48, 48)
    );
    let folder = Folder::new();
    let () = renderer.save(folder.path("a.exr"))?;
    let saved = folder.exr("a.exr").picture;
    assert_eq!((saved.pixels, saved.aovs.is_none()), (radiance, true));
    Ok(())
}
