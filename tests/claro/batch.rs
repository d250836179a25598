//! `claro render`, `info` and `bench` as scripts use them.

use crate::common::{Folder, Running, assert_close, assert_contains, succeed, wait_until};

#[test]
fn every_format_is_written_and_the_stats_tell_of_it() {
    let folder = Folder::new();
    for name in ["a.exr", "a.hdr", "a.png", "a.JPG"] {
        folder.run(&format!(
            "render -o {name} --size 33x17 --spp 5 --stats stats.json"
        ));
    }
    let stats = folder.json("stats.json");
    assert_eq!(
        (&stats["spp"], &stats["devices"][0]["samples"]),
        (&5.into(), &(33 * 17 * 5).into())
    );
    assert!(stats["device"].is_string());
    for name in ["samples_per_second", "first_image_seconds"] {
        assert!(stats[name].as_f64().unwrap() > 0.0);
    }
    let exr = folder.exr("a.exr").picture;
    let hdr = image::open(folder.path("a.hdr")).unwrap().into_rgb32f();
    for (exact, rounded) in exr.pixels.iter().zip(hdr.pixels()) {
        let step = exact.iter().fold(0.0f32, |most, &x| most.max(x)) / 100.0;
        assert!((0..3).all(|c| (exact[c] - rounded[c]).abs() <= step));
    }
    assert_eq!(folder.pixels("a.JPG").len(), 33 * 17);
    folder.run("post a.exr -o posted.png");
    folder.assert_same_pixels("posted.png", "a.png");
    assert_eq!(folder.samples("a.exr"), "0-4");
}

#[test]
fn mistakes_are_told_before_any_work() {
    let folder = Folder::new();
    let endless = "--spp 4000000000";
    for (flags, status, words) in [
        ("-o none/a.png", 1, "none/a.png"),
        ("-o a.png --stats none/a.json", 1, "none/a.json"),
        ("-o a.png --checkpoint none/sums", 1, "none/sums"),
        ("-o a.png missing.glb", 1, "missing.glb"),
        ("-o a.png --device nonesuch", 1, "no device matches"),
        ("-o a.tiff", 2, ".exr"),
        ("-o a.png --checkpoint a.png", 2, "another name"),
        ("-o a.png --size 0x5", 2, "no possible size"),
        ("-o a.png --size 60000x60000", 2, "no possible size"),
        ("-o a.png --size 8x8 --region 4x4+5+0", 2, "--region"),
        ("-o a.png --layers", 2, "only an EXR"),
        ("-o a.png --turntable", 2, "frame_####.png"),
        ("-o a_##.png", 2, "nothing in this scene moves"),
        ("-o a.png --clamp nan", 2, "--clamp"),
        ("-o a.exr --first-sample 4000000000", 2, "go past"),
    ] {
        assert_contains(
            &folder.fail(&format!("render {endless} {flags}"), status),
            &[words],
        );
    }
    let mut command = folder.claro(&format!("render {endless} -o a.png --denoise oidn"));
    let message = crate::common::fail(command.env("CLARO_OIDN", folder.path("")), 1);
    assert_contains(&message, &["openimagedenoise", "CLARO_OIDN"]);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn a_time_limit_ends_with_whole_samples_that_are_the_plain_renders() {
    let folder = Folder::new();
    for tiles in ["", "--tile-rows 5"] {
        folder.run(&format!(
            "render -o timed.exr --size 16x12 --time 200ms --stats stats.json {tiles}"
        ));
        let spp = folder.json("stats.json")["spp"].as_u64().unwrap();
        // A stop between two tiles leaves them unequal, and then the file claims no samples.
        if tiles.is_empty() || !folder.samples("timed.exr").is_empty() {
            assert_eq!(
                folder.exr("timed.exr").part.unwrap().samples.count(),
                spp as u32
            );
            folder.run(&format!(
                "render -o plain.exr --size 16x12 --spp {spp} --time 1h"
            ));
            folder.assert_same("timed.exr", "plain.exr");
        }
        assert!(spp >= 1);
    }
}

#[test]
fn a_signal_saves_the_picture_and_the_checkpoint() {
    for signal in ["INT", "TERM"] {
        let folder = Folder::new();
        let render = "render --size 16x12 --checkpoint sums --checkpoint-every 100ms";
        let mut running =
            Running::start(&mut folder.claro(&format!("{render} -o cut.exr --time 1h")));
        wait_until("there is a checkpoint", || folder.path("sums").exists());
        running.signal(signal);
        assert_eq!(running.status(), Some(130));
        let spp = folder.exr("cut.exr").part.unwrap().samples.count();
        folder.run(&format!(
            "{render} -o again.exr --spp {spp} --stats stats.json"
        ));
        assert_eq!(folder.json("stats.json")["devices"][0]["samples"], 0);
        folder.run(&format!("render --size 16x12 -o plain.exr --spp {spp}"));
        folder.assert_same("cut.exr", "plain.exr");
        folder.assert_same("again.exr", "plain.exr");
    }
}

#[test]
fn a_region_is_that_part_of_the_picture_and_its_exr_says_where() {
    let folder = Folder::new();
    folder.run("render -o whole.exr --size 31x20 --spp 4");
    folder.run("render -o part.exr --size 31x20 --spp 4 --region 9x7+22+3 --tile-rows 4");
    let (whole, part) = (folder.exr("whole.exr").picture, folder.exr("part.exr"));
    let rows = whole.pixels.chunks(31).skip(3).take(7);
    let expected: Vec<_> = rows
        .flat_map(|row| row[22..].as_flattened())
        .copied()
        .collect();
    assert_close(part.picture.pixels.as_flattened(), &expected);
    let within = part.within.unwrap();
    assert_eq!(
        (part.picture.size, within.origin, within.whole),
        ([9, 7], [22, 3], [31, 20])
    );
}

#[test]
fn info_counts_and_bounds_a_model_without_a_driver() {
    let folder = Folder::new();
    folder.write(
        "a.obj",
        "v 0 0 0\nv 2 0 0\nv 2 0.1 0\nv 0 0.1 -3\nf 1 2 3\nf 1 3 4\n",
    );
    let mut info = folder.claro("info a.obj --json");
    let said = succeed(info.env("OCL_ICD_VENDORS", folder.path("")));
    let said: serde_json::Value = serde_json::from_str(&said).unwrap();
    assert_eq!(said["triangles"], 2);
    assert_eq!(
        said["bounds"],
        serde_json::json!([[0.0, 0.0, -3.0], [2.0, 0.1, 0.0]])
    );
    assert_contains(
        &succeed(&mut folder.claro("info a.obj")),
        &["0.0,0.0,-3.0 to 2.0,0.1,0.0"],
    );
}

#[test]
fn bench_measures_scenes_of_the_size_asked_for() {
    let line = "bench cornell triangles=2e3 --size 16x8,32x16 --time 50ms --json";
    let said: serde_json::Value =
        serde_json::from_str(&succeed(&mut Folder::new().claro(line))).unwrap();
    let results = said["results"].as_array().unwrap();
    let figure = |row: usize, name: &str| results[row][name].as_f64().unwrap();
    assert_eq!(results.len(), 4);
    assert!((2000.0..2100.0).contains(&figure(2, "distinct_triangles")));
    assert!(figure(1, "peak_memory_bytes") > figure(0, "peak_memory_bytes"));
    for row in 0..4 {
        assert!(figure(row, "rays_per_second") > figure(row, "samples_per_second"));
        assert!(figure(row, "first_image_seconds") > figure(row, "load_seconds"));
    }
}

#[test]
fn paths_that_meet_a_limit_get_a_warning() {
    let folder = Folder::new();
    let ball = |i: u32| format!(r#"(shape: Sphere(radius: {}), material: "{i}"),"#, 99 - i);
    let glass = |i: u32| format!(r#""{i}": Glass(ior: 1.{i:03}),"#);
    let sheets = r#"(shape: Quad(), material: "0", scale: 99, repeat: (count: 4200, position: (0, -0.1, 0)))"#;
    for (materials, objects, words) in [
        (
            (0..20).map(glass).collect(),
            (0..20).map(ball).collect(),
            "solids and volumes at once",
        ),
        (
            r#""0": Glass(solid: false, ior: 1)"#.to_owned(),
            sheets.to_owned(),
            "4096 thin walls",
        ),
    ] {
        let fields =
            format!("environment: Color(1), materials: {{{materials}}}, objects: [{objects}]");
        folder.write("a.ron", format!("Scene(version: 1, {fields})"));
        let view = "--eye 0,200,0.1 --target 0,0,0 --fov 1 --max-bounces 99";
        let said = folder.run(&format!("render a.ron {view} --size 2x2 --spp 2 -o a.exr"));
        assert_contains(&said, &["warning", words, "too dark"]);
    }
}
