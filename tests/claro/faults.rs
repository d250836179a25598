//! Renders on devices that are too small, or that fail.

use crate::common::{Folder, Running, assert_close, assert_contains, fail, run, wait_until};
use crate::window::double;
use claro::device::{self, Info};
use claro::output::{TiledFilm, checkpoint};
use claro::render::Settings;
use claro::session::{Task, Timeline, WorkerPool};
use std::path::Path;

/// The default device, as if it had other limits.
fn limited(change: impl FnOnce(&mut Info)) -> Info {
    let mut info = device::choose(None, None).unwrap();
    change(&mut info);
    info
}

fn render(pool: &mut WorkerPool, size: [u32; 2]) -> claro::session::Result<TiledFilm> {
    render_scene(pool, None, size)
}

fn render_scene(
    pool: &mut WorkerPool,
    path: Option<&Path>,
    size: [u32; 2],
) -> claro::session::Result<TiledFilm> {
    let loaded = claro::load::load(path, &Default::default()).unwrap();
    let settings = Settings {
        size,
        max_bounces: 1,
        ..Settings::default()
    };
    let task = Task {
        request: Timeline::new(loaded, 24.0, 0.0, None).request(None, settings),
        samples: 0..2,
        time: None,
        tile_rows: None,
        checkpoint: None,
    };
    pool.render(&task, &mut |_| true)
}

#[track_caller]
fn assert_plain(tiled: TiledFilm) {
    let picture = tiled.into_picture();
    let plain = render(&mut WorkerPool::start(vec![limited(|_| ())]), picture.size);
    let plain = plain.unwrap().into_picture();
    assert_close(picture.pixels.as_flattened(), plain.pixels.as_flattened());
}

#[test]
fn a_picture_past_the_largest_allocation_is_traced_in_tiles() {
    let (size, most) = ([400, 300], 2 << 20);
    assert!(claro::render::Integrator::bytes_per_pixel(&Settings::default()) * 400 * 300 > most);
    let tiled = render(
        &mut WorkerPool::start(vec![limited(|it| it.max_alloc = most)]),
        size,
    )
    .unwrap();
    assert!(tiled.tiles.len() > 1);
    assert_plain(tiled);
}

#[test]
fn a_scene_that_does_not_fit_says_how_much_it_needs_and_then_fits_in_that() {
    let scene = crate::common::repository("tests/fixtures/matte.ron");
    let on_gpu_with = |mebibytes: f64| {
        let small =
            limited(|it| (it.memory, it.is_gpu) = ((mebibytes * f64::from(1 << 20)) as u64, true));
        render_scene(&mut WorkerPool::start(vec![small]), Some(&scene), [64, 48])
    };
    let message = on_gpu_with(1.0).err().unwrap().to_string();
    assert_contains(
        &message,
        &["MiB of device memory in all", "has 1.00 MiB", "--device"],
    );
    let needed: f64 = message.split(' ').nth(2).unwrap().parse().unwrap();
    assert!(on_gpu_with(0.99 * needed).is_err());
    assert_eq!(on_gpu_with(1.01 * needed).unwrap().spp(), 2);
}

/// A render gives the same pixels behind the double, in one of its modes.
#[track_caller]
fn assert_same_behind(mode: &str, render: &str) {
    let folder = Folder::new();
    folder.run(&format!("{render} -o plain.png"));
    let command = folder.claro(&format!("{render} -o limited.png"));
    crate::common::succeed(&mut double::behind(command, mode));
    folder.assert_same_pixels("limited.png", "plain.png");
}

#[test]
fn groups_are_no_larger_than_each_kernel_allows() {
    assert_same_behind(
        "heavy-kernels",
        "render --size 21x13 --spp 2 --denoise fast --outlines",
    );
}

#[test]
fn an_embedded_device_without_long_integers_is_not_offered() {
    let mut devices = double::behind(crate::common::claro(), "embedded");
    devices.arg("devices");
    assert_contains(&fail(&mut devices, 1), &["no OpenCL 1.2 device"]);
}

#[test]
fn the_other_devices_take_over_from_one_that_fails() {
    let mut pool = WorkerPool::start(vec![limited(|it| it.memory = 2048), limited(|_| ())]);
    let tiled = render(&mut pool, [8, 6]).unwrap();
    let outcomes: Vec<_> = pool
        .workers
        .iter()
        .map(|it| (it.failed, it.traced))
        .collect();
    assert_eq!(outcomes, [(true, 0), (false, 8 * 6 * 2)]);
    assert_plain(tiled);
}

#[test]
fn a_lost_device_is_told_of_and_its_checkpoint_goes_on() {
    let folder = Folder::new();
    let render = "render --size 16x12 -o a.exr --checkpoint sums --checkpoint-every 20ms";
    let mut command = double::behind(folder.claro(&format!("{render} --time 1h")), "");
    command.env("DOUBLE_LOST", folder.path("lost"));
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut running = Running::start(command.stderr(log));
    wait_until("there is a checkpoint", || folder.path("sums").exists());
    folder.write("lost", "");
    assert_eq!(running.status(), Some(1));
    let said = String::from_utf8(folder.bytes("log")).unwrap();
    assert_contains(&said, &["device was lost", "sums is kept"]);
    let spp = checkpoint::peek(&folder.path("sums")).unwrap() as u32 + 3;
    assert_contains(&folder.run(&format!("{render} --spp {spp}")), &["resuming"]);
    folder.run(&format!("render --size 16x12 -o plain.exr --spp {spp}"));
    folder.assert_same("a.exr", "plain.exr");
}

#[test]
fn a_device_with_the_least_limits_develops_a_picture_wider_than_its_images() {
    assert_same_behind(
        "minimum-limits",
        "render --size 8200x2 --spp 1 --fov 0.008 --bloom 0.3",
    );
}

#[test]
fn the_work_of_a_device_that_is_lost_half_way_is_done_by_the_other() {
    let folder = Folder::new();
    let render = "render --size 32x24 --spp 2000";
    let flags = "--device all --checkpoint sums --checkpoint-every 50ms --stats stats.json";
    let command = folder.claro(&format!("{render} -o both.exr {flags}"));
    let mut command = double::behind(command, "lose-one");
    command.env("DOUBLE_LOST", folder.path("lost"));
    let mut running = Running::start(command.env("POCL_DEVICES", "pthread pthread"));
    wait_until("there is a checkpoint", || folder.path("sums").exists());
    folder.write("lost", "");
    assert_eq!(running.status(), Some(0));
    let devices = &folder.json("stats.json")["devices"];
    assert_ne!(devices[0]["failed"], devices[1]["failed"]);
    folder.run(&format!("{render} -o one.exr"));
    folder.assert_same("both.exr", "one.exr");
}

#[test]
fn launches_stay_short_where_the_drivers_clock_is_wrong() {
    // Each takes 60 ms, so none may grow past the first, which has 256 samples for each compute unit.
    let spp = 16 * limited(|_| ()).compute_units;
    for mode in ["slow-ticks", "constant-times"] {
        let folder = Folder::new();
        let command = folder.claro(&format!("render --size 16x16 --spp {spp} -o a.exr"));
        let (_, said) = run(&mut double::behind(command, mode), 0);
        assert!(said.matches("megakernel\n").count() >= 16, "{mode}: {said}");
    }
}

#[test]
fn a_launch_that_does_no_work_fails_the_render() {
    let folder = Folder::new();
    let scene = crate::common::repository("tests/fixtures/everything.ron");
    for (dialect, kernel) in [
        ("cpu", "megakernel"),
        ("gpu", "generate_rays"),
        ("gpu", "intersect_rays"),
        ("gpu", "sort_by_stage"),
        ("gpu", "shade_surface_queue"),
        ("gpu", "accumulate"),
    ] {
        let mut command = double::behind(folder.claro("render --size 37x21 --spp 5 -o a.exr"), "");
        command
            .arg(&scene)
            .envs([("CLARO_KERNELS", dialect), ("DOUBLE_SKIP", kernel)]);
        assert_contains(&fail(&mut command, 1), &["work that it did not finish"]);
        assert!(!folder.path("a.exr").exists());
    }
}

#[test]
fn a_device_that_emulates_fma_gets_a_program_without_it() {
    assert_same_behind("soft-fma", "render --size 21x13 --spp 2");
}

#[test]
fn textures_past_the_largest_allocation_are_split() {
    let folder = Folder::new();
    let texels =
        image::RgbImage::from_fn(1200, 1200, |x, y| [x as u8, y as u8, (y / 5) as u8].into());
    texels.save(folder.path("large.bmp")).unwrap();
    let scene = r#"Scene(version: 1, environment: Color(1), materials: {"m": Diffuse(color_map: "large.bmp")},
        objects: [(shape: Box(), material: "m")])"#;
    folder.write("a.ron", scene);
    let scene = folder.path("a.ron");
    assert_same_behind(
        "small-banks",
        &format!("render {} --size 21x13 --spp 2", scene.display()),
    );
}

#[test]
fn a_radeon_goes_by_its_boards_name_and_counts_all_its_units() {
    let folder = Folder::new();
    let radeon = |line| double::behind(folder.claro(line), "amd-rdna");
    let listed = crate::common::succeed(&mut radeon("devices"));
    assert_contains(&listed, &["0: Radeon RX 7900 XTX", "96 compute units"]);
    run(
        &mut radeon("render --size 4x4 --spp 1 --device gfx1100 -o a.exr"),
        0,
    );
}

#[test]
fn a_pocl_cache_that_cannot_be_written_gets_its_own_advice() {
    let folder = Folder::new();
    folder.write("file", "");
    let mut command = folder.claro("render --size 4x4 --spp 1 -o a.exr");
    command
        .env("OCL_ICD_VENDORS", "pocl.icd")
        .env("POCL_CACHE_DIR", folder.path("file/cache"));
    assert_contains(&fail(&mut command, 1), &["set POCL_CACHE_DIR"]);
}
