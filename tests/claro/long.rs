//! However a render is cut up, by kills, parts, tiles or devices, it gives the same picture.

use crate::common::{Folder, Running, assert_close, assert_contains, repository, run, wait_until};
use claro::output::checkpoint;
use claro::render::Aovs;
use std::process::Stdio;
use std::time::Duration;

#[test]
fn twenty_kills_lose_nothing() {
    let folder = Folder::new();
    let render = "render --size 24x16 -o resumed.exr --checkpoint sums --checkpoint-every 10ms";
    let saved = || checkpoint::peek(&folder.path("sums")).unwrap_or(0.0);
    let mut random = 0x2545_f491_u32;
    for _ in 0..20 {
        let before = saved();
        let running = Running::start(
            folder
                .claro(&format!("{render} --time 1h"))
                .stderr(Stdio::null()),
        );
        wait_until("it has gone on", || saved() > before);
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        std::thread::sleep(Duration::from_micros(u64::from(random >> 16)));
        drop(running);
        assert!(saved() > before);
    }
    let spp = saved() as u32 + 7;
    assert_contains(
        &folder.run(&format!("{render} --spp {spp}")),
        &["resuming sums"],
    );
    folder.run(&format!("render --size 24x16 -o plain.exr --spp {spp}"));
    folder.assert_same("resumed.exr", "plain.exr");
    assert_eq!(
        folder.path("").read_dir().unwrap().count(),
        3,
        "drafts are left"
    );
}

#[test]
#[ignore = "traces enough paths to learn from"]
fn a_render_that_learns_is_the_same_when_killed_or_cut_into_parts() {
    let folder = Folder::new();
    // Its first two stages begin at samples 32 and 128.
    let render = "render --size 260x256 --max-bounces 3";
    let log = run(
        folder
            .claro(&format!("{render} -o plain.exr --spp 132"))
            .env("CLARO_LOG", "debug"),
        0,
    );
    assert_contains(&log.1, &["trained a guide on 2097152 paths"]);
    folder.run(&format!("{render} -o late.exr --first-sample 127 --spp 5"));
    let early =
        format!("{render} -o early.exr --spp 127 --checkpoint sums --checkpoint-every 100ms");
    let running = Running::start(folder.claro(&early).stderr(Stdio::null()));
    wait_until("it is guided", || {
        checkpoint::peek(&folder.path("sums")).is_some_and(|spp| spp > 33.0)
    });
    drop(running);
    assert_contains(
        &folder.run(&format!("{early} --tile-rows 100")),
        &["resuming sums"],
    );
    folder.run("merge early.exr late.exr -o merged.exr --no-gaps");
    folder.assert_same("merged.exr", "plain.exr");
}

#[test]
fn a_checkpoint_that_is_damaged_or_of_another_render_is_refused_and_left() {
    let folder = Folder::new();
    let render = "render --size 16x12 -o a.exr --checkpoint my.sums --spp 2";
    folder.run(render);
    let good = folder.bytes("my.sums");
    let refused = |bytes: &[u8], flags: &str, words: &str| {
        folder.write("my.sums", bytes);
        assert_contains(
            &folder.fail(&format!("{render} {flags}"), 1),
            &["my.sums", words],
        );
        assert_eq!(folder.bytes("my.sums"), bytes);
    };
    folder.write("a.ron", "Scene(version: 1, objects: [(shape: Box())])");
    refused(&good, "a.ron", "files are not the same");
    for flag in [
        "seed 1",
        "caustics",
        "max-bounces 1",
        "first-sample 2",
        "fov 20",
        "clamp 2",
    ] {
        refused(&good, &format!("--{flag}"), flag.split(' ').next().unwrap());
    }
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    refused(&flipped, "", "damaged");
    refused(&good[..good.len() - 1], "", "damaged");
    refused(b"", "", "not a checkpoint");
    refused(b"claro checkpoint 99\n", "", "newer claro");
}

#[test]
fn a_full_disk_keeps_the_last_checkpoint_and_picture() {
    let folder = Folder::new();
    let render = "render --size 16x12 -o a.exr --checkpoint sums --spp";
    folder.run(&format!("{render} 2"));
    let before = ["a.exr", "sums"].map(|name| folder.bytes(name));
    // The drivers write files too, so the limit comes once the render is under way.
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        "trap '' XFSZ; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_claro"),
    ]);
    command.args(format!("{render} 4000000000 --checkpoint-every 1h").split(' '));
    let command = command
        .current_dir(folder.path(""))
        .env("CLARO_LOG", "debug");
    let mut running = Running::start(command.stderr(Stdio::piped()));
    let mut said =
        std::io::BufRead::lines(std::io::BufReader::new(running.0.stderr.take().unwrap()))
            .map(Result::unwrap);
    assert!(said.any(|line| line.contains("the first samples are done")));
    run(
        std::process::Command::new("prlimit")
            .args(["--fsize=1000", &format!("--pid={}", running.0.id())]),
        0,
    );
    running.signal("INT");
    assert_contains(
        &said.collect::<String>(),
        &["cannot write sums", "cannot write a.exr"],
    );
    assert_eq!(running.status(), Some(1));
    assert_eq!(["a.exr", "sums"].map(|name| folder.bytes(name)), before);
}

#[test]
fn unequal_parts_tiles_and_checkpoints_keep_every_layer() {
    let folder = Folder::new();
    let render = "render --size 25x19 --layers";
    folder.run(&format!("{render} -o plain.exr --spp 23"));
    for (first, spp) in [(0, 3), (3, 1), (4, 19)] {
        folder.run(&format!(
            "{render} -o {first}.exr --first-sample {first} --spp {spp}"
        ));
    }
    folder.run("merge 4.exr 0.exr -o some.exr");
    folder.run("merge 3.exr some.exr -o merged.exr --no-gaps");
    folder.run(&format!(
        "{render} -o resumed.exr --spp 6 --checkpoint sums"
    ));
    folder.run(&format!(
        "{render} -o resumed.exr --spp 23 --checkpoint sums --tile-rows 7"
    ));
    let numbers = |name| -> Vec<f32> {
        let flat = |it: Aovs| {
            let single = [
                it.alpha,
                it.depth,
                it.square,
                it.id as f32,
                it.samples as f32,
            ];
            [it.albedo, it.normal, it.direct]
                .concat()
                .into_iter()
                .chain(single)
        };
        folder
            .exr(name)
            .picture
            .aovs
            .unwrap()
            .into_iter()
            .flat_map(flat)
            .collect()
    };
    for name in ["merged.exr", "resumed.exr"] {
        folder.assert_same(name, "plain.exr");
        assert_close(&numbers(name), &numbers("plain.exr"));
        assert_eq!(folder.samples(name), "0-22");
    }
    let look = "--denoise fast --bloom 0.2 --tone-map agx";
    folder.run(&format!("merge 0.exr 3.exr 4.exr -o merged.png {look}"));
    folder.run(&format!(
        "render --size 25x19 --spp 23 -o tiled.png --tile-rows 4 {look}"
    ));
    folder.run(&format!("post plain.exr -o plain.png {look}"));
    folder.assert_same_pixels("merged.png", "plain.png");
    folder.assert_same_pixels("tiled.png", "plain.png");
}

#[test]
fn merge_refuses_what_does_not_belong_and_reports_gaps() {
    let folder = Folder::new();
    for (name, flags) in [
        ("a", ""),
        ("b", "--first-sample 3"),
        ("c", "--first-sample 6"),
        ("d", "--first-sample 4 --seed 1"),
    ] {
        folder.run(&format!("render --size 8x6 --spp 4 -o {name}.exr {flags}"));
    }
    folder.write("short.exr", &folder.bytes("c.exr")[..1000]);
    folder.write("text.exr", "hello");
    for (parts, words) in [
        ("a.exr b.exr", "b.exr overlaps a.exr: both hold samples 3"),
        ("a.exr a.exr", "overlaps"),
        (
            "a.exr d.exr",
            "d.exr is of another render than a.exr: its seed is 1, not 0",
        ),
        ("a.exr short.exr", "short.exr cannot be read"),
        ("text.exr", "text.exr cannot be read"),
        ("a.exr c.exr --no-gaps", "samples 4-5"),
    ] {
        assert_contains(
            &folder.fail(&format!("merge -o out.exr {parts}"), 1),
            &[words],
        );
    }
    assert!(!folder.path("out.exr").exists());
    folder.fail("merge a.exr c.exr -o a.exr", 2);
    assert_contains(
        &folder.run("merge -o out.exr a.exr c.exr"),
        &["gap", "samples 4-5"],
    );
    assert_eq!(folder.samples("out.exr"), "0-3, 6-9");
}

#[test]
fn two_devices_share_one_picture() {
    let folder = Folder::new();
    let render = "render --size 32x24 --stats stats.json";
    let both = |flags: &str| {
        let mut command = folder.claro(&format!("{render} -o both.exr --device all {flags}"));
        run(command.env("POCL_DEVICES", "pthread pthread"), 0);
        let devices = folder.json("stats.json")["devices"].clone();
        let each = devices
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["samples"].as_u64().unwrap());
        each.collect::<Vec<_>>()
    };
    // The second device joins once it has compiled, which takes as long as it takes.
    let is_shared = |spp: &u64| {
        let shares = both(&format!("--spp {spp}"));
        assert_eq!(shares.iter().sum::<u64>(), 32 * 24 * spp);
        shares.iter().filter(|&&share| share > 0).count() >= 2
    };
    let spp = (10..20).map(|power| 1 << power).find(is_shared).unwrap();
    folder.run(&format!("{render} -o one.exr --spp {spp}"));
    folder.assert_same("both.exr", "one.exr");
}

#[test]
fn adaptive_sampling_stops_early_and_resumes_where_it_was() {
    let folder = Folder::new();
    let render = "render --size 32x24 --noise 0.15 --layers --stats stats.json";
    folder.run(&format!("{render} -o plain.exr"));
    assert!(folder.json("stats.json")["spp"].as_u64().unwrap() < 4000);
    folder.run(&format!(
        "{render} -o resumed.exr --checkpoint sums --spp 21"
    ));
    folder.run(&format!("{render} -o resumed.exr --checkpoint sums"));
    folder.assert_same("resumed.exr", "plain.exr");
    assert_contains(&folder.fail("merge plain.exr -o a.exr", 1), &["--noise"]);
}

/// These files were written by the release in their folder's name. Never write them again.
#[test]
fn the_checkpoint_and_the_part_of_release_0_1_still_open() {
    let folder = Folder::new();
    for name in ["scene.ron", "checkpoint", "part.exr"] {
        std::fs::copy(
            repository("tests/fixtures/0.1").join(name),
            folder.path(name),
        )
        .unwrap();
    }
    let render = "render scene.ron --size 8x6 --environment 1,1,1 --max-bounces 4 --filter box --seed 7 --layers";
    // The checkpoint holds samples 0 to 15, as the part does.
    folder.run(&format!(
        "{render} --spp 16 --checkpoint checkpoint -o saved.exr --stats stats.json"
    ));
    assert_eq!(folder.json("stats.json")["devices"][0]["samples"], 0);
    folder.assert_same("saved.exr", "part.exr");
    folder.run(&format!(
        "{render} --spp 24 --checkpoint checkpoint -o further.exr"
    ));
    folder.run(&format!("{render} --first-sample 16 --spp 8 -o new.exr"));
    folder.run("merge part.exr new.exr -o merged.exr --no-gaps");
    folder.assert_same("merged.exr", "further.exr");
}

#[test]
fn adaptive_sampling_without_layers_resumes_with_the_noise_that_it_had_seen() {
    let folder = Folder::new();
    let render = "render --size 32x24 --noise 0.15";
    folder.run(&format!("{render} -o plain.exr --spp 200"));
    for spp in [40, 200] {
        folder.run(&format!(
            "{render} -o resumed.exr --spp {spp} --checkpoint sums"
        ));
    }
    folder.assert_same("resumed.exr", "plain.exr");
}

#[test]
fn smoke_is_resumed_with_its_layers_and_its_grid_is_part_of_the_scene() {
    let folder = Folder::new();
    let write = |voxels: [f32; 2]| folder.write("a.vol", crate::import::vol([2, 1, 1], &voxels));
    write([1.0, 4.0]);
    let render = "render a.vol --size 24x16 --layers --environment white";
    folder.run(&format!("{render} -o plain.exr --spp 8"));
    folder.run(&format!("{render} -o a.exr --spp 3 --checkpoint sums"));
    let resume = format!("{render} -o a.exr --spp 8 --checkpoint sums");
    assert_contains(&folder.run(&resume), &["resuming sums"]);
    folder.assert_same("a.exr", "plain.exr");
    folder.run("post a.exr -o clean.exr --denoise fast");
    let sum = |name| {
        folder
            .exr(name)
            .picture
            .pixels
            .as_flattened()
            .iter()
            .sum::<f32>()
    };
    assert!((sum("clean.exr") / sum("a.exr") - 1.0).abs() < 0.02);
    write([4.0, 1.0]);
    assert_contains(&folder.fail(&resume, 1), &["sums", "scene"]);
}
