//! Every route from the device to the screen gives the picture of `claro render`, and leaks nothing.

use super::desktop::{Desktop, Hue, difference, hue, read_picture};
use super::double::{CLEAN, behind};
use crate::common::{Running, assert_contains, claro, fail, read_json, run, succeed, wait_until};
use image::RgbImage;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// No work-group divides this size.
const PICTURE: &str = "--size 67x61 --spp 4 --denoise off";
const FRAMES: usize = 30;

static RENDERED: LazyLock<RgbImage> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        claro()
            .args(["render", "-o", "a.png", "--device", "cpu"])
            .args(PICTURE.split(' '))
            .current_dir(&folder),
    );
    let picture = read_picture(&folder.path().join("a.png"));
    assert_eq!(
        [[8, 30], [58, 30]].map(|at| hue(&picture, at)),
        [Hue::Red, Hue::Green]
    );
    picture
});

/// Runs a window, checks its picture and its route, and gives what it said.
#[track_caller]
fn shows_the_picture(mut command: Command, route: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("{PICTURE} --frames {FRAMES} --screenshot a.png --stats a.json");
    let (_, said) = run(command.args(flags.split(' ')).current_dir(&folder), 0);
    let stats = read_json(folder.path().join("a.json"));
    assert_eq!(
        (&stats["interop"], &stats["frames"], &stats["spp"]),
        (&route.into(), &FRAMES.into(), &4.into())
    );
    for rate in [
        "frames_per_second",
        "samples_per_second",
        "first_image_seconds",
    ] {
        assert!(stats[rate].as_f64().unwrap() > 0.0, "{stats}");
    }
    assert!(difference(&RENDERED, &read_picture(&folder.path().join("a.png"))) <= 1);
    said
}

#[test]
fn sharing_keeps_the_rules_and_needs_no_finishes_with_gl_events() {
    let desktop = Desktop::start();
    let finishes = ["census", "census gl-event"].map(|modes| {
        let said = shows_the_picture(behind(desktop.claro("--interop shared"), modes), "shared");
        assert_contains(&said, &["shares the window's texture", CLEAN]);
        let long = behind(
            desktop.claro("--size 16x16 --denoise off --frames 100"),
            modes,
        );
        run(&mut { long }, 0).1.matches("finish\n").count()
    });
    assert!(finishes[0] >= 100 && finishes[1] < 20, "{finishes:?}");
}

#[test]
fn each_failure_to_share_falls_back_to_copying() {
    let desktop = Desktop::start();
    for (mode, reason) in [
        ("other-gpu", "(-1000)"),
        ("unknown-code", "(-9999)"),
        ("no-texture", "(-59)"),
        ("no-acquire", "clEnqueueAcquireGLObjects"),
        ("intel", "another maker's GPU draws the window"),
        ("drop-writes", "did not read back the test pattern"),
    ] {
        let said = shows_the_picture(behind(desktop.claro(""), mode), "copy");
        assert_contains(&said, &["copies each frame", reason]);
        assert!(said.trim_end().ends_with(CLEAN), "{said}");
        let refusal = fail(
            &mut behind(desktop.claro("--interop shared --frames 1"), mode),
            1,
        );
        assert_contains(&refusal, &[reason, "--interop copy"]);
    }
    shows_the_picture(behind(desktop.claro("--interop copy"), ""), "copy");
    shows_the_picture(desktop.claro("--device cpu"), "copy");
}

#[test]
fn of_twin_devices_the_one_that_draws_the_window_is_chosen() {
    let desktop = Desktop::start();
    let mut command = behind(desktop.claro(""), "last-draws");
    command.env("POCL_DEVICES", "pthread pthread");
    shows_the_picture(command, "shared");
}

#[test]
fn the_least_that_opencl_promises_is_enough() {
    let desktop = Desktop::start();
    shows_the_picture(behind(desktop.claro(""), "minimum-limits"), "shared");
    let chain = "--size 67x61 --spp 4 --denoise fast --bloom 0.3 --outlines --auto-exposure";
    let [least, usual] = ["minimum-limits", ""].map(|modes| {
        succeed(&mut behind(
            desktop.claro(&format!("{chain} --frames 9 --screenshot a.png")),
            modes,
        ));
        read_picture(&desktop.path("a.png"))
    });
    succeed(&mut desktop.claro(&format!("render {chain} --device cpu -o a.png")));
    assert!(difference(&least, &usual) <= 1);
    assert!(difference(&usual, &read_picture(&desktop.path("a.png"))) <= 1);
}

#[test]
fn wayland_shares_through_egl() {
    let folder = tempfile::tempdir().unwrap();
    let mut weston = Command::new("weston");
    weston.args([
        "--backend=headless-backend.so",
        "--use-pixman",
        "--socket=test",
        "--no-config",
    ]);
    let _weston = Running::start(
        weston
            .env("XDG_RUNTIME_DIR", folder.path())
            .stderr(Stdio::null()),
    );
    wait_until("Weston listens", || folder.path().join("test").exists());
    for route in ["shared", "copy"] {
        let mut command = behind(claro(), "");
        command
            .env_remove("DISPLAY")
            .env("WAYLAND_DISPLAY", folder.path().join("test"));
        command.args(["--interop", route]);
        assert_contains(&shows_the_picture(command, route), &[CLEAN]);
    }
}

#[test]
fn two_hundred_resizes_leave_no_more_objects_or_memory() {
    let desktop = Desktop::start();
    let window = desktop.open(&mut behind(
        desktop.claro("--size 40x30 --spp 2 --screenshot a.png"),
        "census",
    ));
    // The double takes a census whenever a texture is shared, and names its size.
    let resize = |[width, height]: [u32; 2]| {
        let seen = window.log().len();
        window.act(&format!("windowsize %1 {width} {height}"));
        let mark = format!("shared {width}x{height}: ");
        window.until("the texture follows", |w| {
            w.log()[seen..].contains(&mark) && w.spp() == 2
        });
        let log = window.log();
        let census = log
            .rsplit(&mark)
            .next()
            .unwrap()
            .split_whitespace()
            .map_while(|n| n.parse().ok());
        census.collect::<Vec<u64>>()
    };
    let resident = || {
        let pid = window.process.borrow().0.id();
        let pages = std::fs::read_to_string(format!("/proc/{pid}/statm")).unwrap();
        4096 * pages.split(' ').nth(1).unwrap().parse::<u64>().unwrap()
    };
    window.until("the first picture", |w| w.spp() == 2);
    let mut rounds = Vec::new();
    for _ in 0..10 {
        for i in 3..18 {
            resize([5 * i + 2, 99 - 4 * i]);
        }
        // X11 has no empty windows. A minimised one is unmapped.
        window.act("windowunmap --sync %1 windowmap --sync %1");
        // A census includes what the denoiser remembers of earlier pictures, so those are tiny.
        let [.., census] = [[1, 33], [64, 1], [2, 1], [3, 1], [1, 1]].map(resize);
        rounds.push((census, resident()));
    }
    resize([67, 61]);
    let ((first, before), (last, after)) = (&rounds[4], &rounds[9]);
    // The events of the launches in flight come and go.
    assert!(last[0] <= first[0] + 8, "{rounds:?}");
    assert!(last[1] <= first[1] + 1024, "{rounds:?}");
    assert!(*after < before + (16 << 20), "{rounds:?}");
    window.act("windowfocus --sync %1 key Escape");
    assert_contains(&window.ends_with(0), &[CLEAN]);
    let picture = read_picture(&desktop.path("a.png"));
    assert_eq!(
        (picture.dimensions(), hue(&picture, [8, 30])),
        ((67, 61), Hue::Red)
    );
}

#[test]
fn what_is_missing_is_named_with_what_to_do() {
    let mut headless = claro();
    headless.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    assert_contains(&fail(&mut headless, 1), &["no display", "claro render"]);
    assert_contains(
        &fail(headless.args(["--screenshot", "/no/such/a.png"]), 1),
        &["/no/such/a.png"],
    );

    let desktop = Desktop::start();
    assert_contains(&fail(&mut desktop.claro("absent.glb"), 1), &["absent.glb"]);
    assert_contains(
        &fail(&mut desktop.claro("--device abacus"), 1),
        &["abacus", "--device"],
    );
    assert_contains(
        &fail(&mut desktop.claro("--screenshot a.exr"), 2),
        &[".png"],
    );
    let without_driver = |arguments| {
        let mut command = desktop.claro(arguments);
        run(
            command
                .env_remove("OCL_ICD_FILENAMES")
                .env("OCL_ICD_VENDORS", desktop.path("")),
            1,
        )
    };
    assert_contains(&without_driver("").1, &["no OpenCL driver", "pocl"]);
    assert_contains(
        &without_driver("doctor").0,
        &["FAIL  OpenCL: no OpenCL driver", "pocl"],
    );
}

#[test]
fn the_doctor_tries_sharing_and_rendering() {
    let desktop = Desktop::start();
    let report = succeed(&mut behind(desktop.claro("doctor"), ""));
    assert_contains(
        &report,
        &[
            "ok    Window: ",
            "GLX",
            "ok    Driver: ",
            "ok    Sharing: ",
            ": right, in",
        ],
    );

    let mut lost = behind(desktop.claro("doctor"), "");
    let (report, _) = run(
        lost.env("DOUBLE_LOST", desktop.path(""))
            .env_remove("DISPLAY"),
        1,
    );
    assert_contains(
        &report,
        &[
            "note  Window: there is no display",
            "FAIL  Rendering",
            "device was lost",
        ],
    );
}
