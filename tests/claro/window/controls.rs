//! The mouse and the keys of a window without panels.

use super::desktop::{Desktop, Hue, difference, hue, read_picture};
use super::double::behind;
use crate::common::{assert_contains, read_json};
use crate::released::{assert_has_keys, fixture};
use std::time::Duration;

const LEFT_WALL: [u32; 2] = [10, 48];
const RIGHT_WALL: [u32; 2] = [86, 48];

#[test]
fn a_drag_changes_the_picture_and_restarts_the_sum() {
    let desktop = Desktop::start();
    let window = desktop.open(&mut desktop.claro("--size 96x96 --denoise off --stats a.json"));
    window.until("it converges", |w| w.spp() >= 16);
    window.until_hue(LEFT_WALL, Hue::Red);
    window.act("key space");
    window.until("it pauses", |w| w.title().contains("paused"));
    let (before, spp) = (window.look(), window.spp());
    window.act("mousemove 30 48");
    assert_eq!(window.spp(), spp);

    window.drag(1, [30, 48], [50, 48]);
    window.until("the sum restarts", |w| w.spp() == 1);
    window.act("key space");
    window.until("it converges again", |w| w.spp() >= 16);
    let after = window.look();
    let walls = |picture| [LEFT_WALL, RIGHT_WALL].map(|at| hue(picture, at));
    assert_eq!(walls(&before), [Hue::Red, Hue::Green]);
    assert_ne!(walls(&after), walls(&before));

    let title = window.title();
    window.act("key Escape");
    window.ends_with(0);
    let stats = read_json(desktop.path("a.json"));
    assert_has_keys(&stats, &read_json(fixture("window.json")));
    assert_contains(&title, &["samples/s", stats["device"].as_str().unwrap()]);
}

#[test]
fn each_control_moves_the_camera_and_a_finished_window_idles() {
    let desktop = Desktop::start();
    let window = desktop.open(&mut behind(
        desktop.claro("--size 96x96 --denoise off --spp 2"),
        "census",
    ));
    window.until("it is finished", |w| w.spp() == 2);
    window.act("key p");
    let saved = desktop.path("cornell-picture-1.png");
    window.until("the picture is saved", |_| saved.exists());
    let home = read_picture(&saved);
    let is_home = |window: &super::desktop::Window| difference(&home, &window.look()) <= 1;
    window.until("the screen shows what was saved", is_home);

    for action in [
        "click 4",
        "key w",
        "key d",
        "key Left",
        "mousedown 3 mousemove 20 20 mouseup 3",
        "key s key s key f",
    ] {
        window.act(&format!("mousemove 48 48 {action}"));
        window.until(action, |w| !is_home(w));
        window.act("key Home");
        window.until("the camera is back", is_home);
    }
    window.act("key shift+p");
    window.until("the EXR is saved", |w| {
        w.log().contains("saved cornell-picture-1.exr")
    });
    window.act("key p");
    window.until("the next picture is saved", |w| {
        w.log().contains("saved cornell-picture-2.png")
    });

    // The double logs each time that the window waits for the device.
    let log = window.log();
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!((window.log(), window.spp()), (log, 2));
    window.process.borrow().signal("TERM");
    window.ends_with(0);
}

#[test]
fn a_moving_camera_lowers_the_resolution_and_sizes_are_in_pixels_on_any_screen() {
    let desktop = Desktop::start();
    let flags = "--size 1000x750 --device cpu --no-ui --denoise off --orbit --frames 5 --stats a.json --screenshot a.png";
    crate::common::succeed(desktop.claro(flags).env("WINIT_X11_SCALE_FACTOR", "2"));
    let (stats, picture) = (
        read_json(desktop.path("a.json")),
        read_picture(&desktop.path("a.png")),
    );
    assert!(stats["traced_size"][0].as_u64().unwrap() < 1000, "{stats}");
    assert_eq!(picture.dimensions(), (1000, 750));
    let row: Vec<_> = (2..998).map(|x| hue(&picture, [x, 375])).collect();
    assert!(row[..500].contains(&Hue::Red) && row[500..].contains(&Hue::Green));
}
