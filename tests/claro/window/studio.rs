//! Editing, saving, dropping and live files, each step checked on the screen's pixels.

use super::desktop::{Desktop, Hue, Window, difference, hue, read_picture};
use super::double::{behind, compile};
use crate::common::{assert_contains, succeed};
use std::fs;
use std::process::Command;

// Places in a window of 480x360 pixels at half scale, which keeps the picture cheap.
const MIDDLE: [u32; 2] = [240, 180];
const CARD: [u32; 2] = [270, 230];
const SKY: [u32; 2] = [240, 40];

const SCENE: &str = r#"Scene(
    version: 1,
    camera: (eye: (0, 0, 6), target: (0, 0, 0), fov: 40),
    environment: Color(0.5),
    objects: [(shape: Model(file: "card.obj"))],
)"#;
const MODEL: &str =
    "mtllib card.mtl\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

fn paint(color: &str) -> String {
    format!("newmtl paint\nKd {color}\n")
}

/// A desktop whose folder has `scene.ron`: a red card under a grey sky.
fn desktop() -> Desktop {
    let desktop = Desktop::start();
    save(&desktop, "scene.ron", SCENE);
    save(&desktop, "card.obj", MODEL);
    save(&desktop, "card.mtl", &paint("0.8 0.02 0.02"));
    desktop
}

/// Saves as many editors do: by renaming.
fn save(desktop: &Desktop, name: &str, text: &str) {
    fs::write(desktop.path("draft"), text).unwrap();
    fs::rename(desktop.path("draft"), desktop.path(name)).unwrap();
}

fn claro(desktop: &Desktop, scene: &str) -> Command {
    let flags = "--size 480x360 --spp 1 --denoise off --max-bounces 1 --stats stats.json";
    let mut command = desktop.claro(&format!("{scene} {flags}"));
    command.env("WINIT_X11_SCALE_FACTOR", "0.5");
    command
}

impl Window<'_> {
    /// Where a place of the whole window's picture is, now that the panels may have made that smaller.
    fn place(&self, [x, y]: [u32; 2]) -> [u32; 2] {
        self.picture().at([x as f32 / 480.0, y as f32 / 360.0])
    }

    fn show_panels(&self) {
        self.until("the first picture", |w| w.spp() == 1);
        self.act("key Tab");
        self.control("Library");
    }

    /// Shows the panels, and clicks the card.
    fn select(&self) {
        self.until_hue(CARD, Hue::Red);
        self.show_panels();
        self.click(self.place(CARD));
        let [left, right] = [[145, CARD[1]], [170, CARD[1]]].map(|it| self.place(it));
        self.until("the card has an orange outline", |w| {
            let screen = w.look();
            (left[0]..right[0])
                .any(|x| matches!(screen[(x, left[1])].0, [240..=255, 120..190, 0..70]))
        });
    }

    fn level(&self, at: [u32; 2]) -> u8 {
        self.look()[self.place(at).into()][1]
    }

    /// A click on a slider counts, however short it is.
    fn darken(&self) {
        self.press("Look");
        self.click(self.beside("Exposure").at([0.42, 0.5]));
    }

    /// Whether there is a crimson banner at the foot of the window.
    fn shows_error(&self) -> bool {
        let screen = self.look();
        (330..360).any(|y| screen[(MIDDLE[0], y)].0 == [140, 20, 60])
    }
}

#[test]
fn open_select_recolour_undo_redo_save_reopen_edit_outside_and_break() {
    let desktop = desktop();
    save(
        &desktop,
        "sky.ron",
        &SCENE.replace("(0, 0, 0)", "(9, 0, 0)"),
    );
    let window = desktop.open(&mut claro(&desktop, "sky.ron"));
    window.until("the first picture", |w| w.spp() == 1);
    window.until_hue(CARD, Hue::Grey);
    window.ask("ctrl+o");
    window.answer("scene.ron");
    window.select();

    window.press("Material");
    let (swatch, card) = (window.beside("Colour").middle(), window.place(CARD));
    window.until_hue(swatch, Hue::Red);
    window.click(swatch);
    let blue = window.hues().at([0.66, 0.5]);
    window.click(blue);
    window.until_hue(card, Hue::Blue);
    window.until("the title marks the edit", Window::is_edited);
    // This Esc only closes the picker.
    window.act("key Escape");
    window.until_hue(blue, Hue::Grey);
    window.act("key ctrl+z");
    window.until_hue(card, Hue::Red);
    window.until("nothing is left to save", |w| !w.is_edited());
    window.act("key ctrl+y");
    window.until_hue(card, Hue::Blue);

    let before = window.level(SKY);
    window.darken();
    window.until("the sky darkens", |w| w.level(SKY) < before - 20);

    window.ask("ctrl+s");
    window.answer("blue");
    window.until("it is saved", |w| w.title().ends_with("| blue.ron\n"));
    window.act("key Escape");
    window.ends_with(0);
    let stats = crate::common::read_json(desktop.path("stats.json"));
    assert!(stats["edit_seconds"].as_array().unwrap().len() >= 3);
    let saved = fs::read_to_string(desktop.path("blue.ron")).unwrap();
    assert_contains(&saved, &["card.obj", "exposure"]);
    assert_eq!(fs::read_to_string(desktop.path("card.obj")).unwrap(), MODEL);

    let window = desktop.open(&mut claro(&desktop, "blue.ron"));
    window.until_hue(CARD, Hue::Blue);
    // The card now shows further up, and the camera must stay so.
    let (moved, left) = ([CARD[0], 60], CARD);
    window.drag(3, [240, 250], [240, 160]);
    window.until_hue(moved, Hue::Blue);
    save(&desktop, "card.mtl", &paint("0.02 0.8 0.02"));
    save(&desktop, "blue.ron", SCENE);
    window.until_hue(moved, Hue::Green);
    assert_eq!(hue(&window.look(), left), Hue::Grey);

    assert!(!window.shows_error());
    fs::write(desktop.path("blue.ron"), &SCENE[..40]).unwrap();
    window.until("the error shows", Window::shows_error);
    assert_eq!(hue(&window.look(), moved), Hue::Green);
    assert_contains(&window.log(), &["error: blue.ron:3:"]);
    save(&desktop, "blue.ron", SCENE);
    window.until("the error goes", |w| !w.shows_error());

    save(&desktop, "card.mtl", &paint("0.8 0.02 0.02"));
    window.until_hue(moved, Hue::Red);
    save(&desktop, "card.obj", &MODEL.replace("v 1 ", "v 0 "));
    window.until_hue(moved, Hue::Grey);
    assert_eq!(hue(&window.look(), [200, moved[1]]), Hue::Red);
}

#[test]
fn a_move_with_the_gizmo_is_never_lost() {
    let desktop = desktop();
    let lost = desktop.path("lost");
    for (number, status) in [(1, 0), (2, 1)] {
        let mut command = behind(claro(&desktop, "scene.ron"), "");
        let window = desktop.open(command.env("DOUBLE_LOST", &lost));
        window.select();
        let [card, moved, middle] = [CARD, [CARD[0], 60], MIDDLE].map(|it| window.place(it));
        let [_, top, _, bottom] = window.picture().edges;
        assert_eq!(bottom - top, 168);
        window.drag(1, middle, [middle[0], middle[1] - 28]);
        window.until_hue(card, Hue::Grey);
        window.until_hue(moved, Hue::Red);
        if status == 0 {
            window.act("key Delete");
            window.until_hue(moved, Hue::Grey);
            window.ask("Escape");
            window.act("key Escape");
            window.until("the question goes", |w| !w.has("Cancel (Esc)"));
            window.act("key ctrl+z");
            window.until_hue(moved, Hue::Red);
            window.process.borrow().signal("TERM");
        } else {
            fs::write(&lost, "").unwrap();
            window.act("key w");
        }
        let rescued = format!("scene-unsaved-{number}.ron");
        assert_contains(&window.ends_with(status), &[&rescued]);
        let loaded = claro::load::load(Some(&desktop.path(&rescued)), &Default::default());
        let place = loaded.unwrap().scene.instances()[0].transform.translation;
        // A sixth of the view, which is 12 tan(20°) high.
        assert!(place.abs_diff_eq(0.728 * glam::Vec3A::Y, 0.01), "{place}");
    }
}

#[test]
fn a_change_of_the_look_or_of_the_floor_is_not_dropped_unasked() {
    let desktop = desktop();
    for scene in ["scene.ron", "card.obj"] {
        let window = desktop.open(&mut claro(&desktop, scene));
        window.show_panels();
        if scene == "scene.ron" {
            window.darken();
        } else {
            window.press("Add");
            window.press("Floor for shadows only");
        }
        window.until("the title marks the change", Window::is_edited);
        window.ask("Escape");
        window.act("key d");
        window.ends_with(0);
    }
}

#[test]
fn browse_says_so_where_there_is_no_file_dialog() {
    let desktop = desktop();
    let mut command = claro(&desktop, "scene.ron");
    command.env(
        "DBUS_SESSION_BUS_ADDRESS",
        format!("unix:path={}", desktop.path("none").display()),
    );
    let window = desktop.open(command.env("PATH", desktop.path("")));
    window.until_hue(CARD, Hue::Red);
    window.ask("ctrl+o");
    window.until("it says so", |w| {
        w.press("Browse");
        w.log().contains("no file dialog")
    });
}

#[test]
fn a_click_waits_for_the_picture_that_it_is_about() {
    let desktop = desktop();
    let window = desktop.open(&mut claro(&desktop, "scene.ron"));
    window.until_hue(CARD, Hue::Red);
    window.show_panels();
    // Without the frame guide the picture has another size, and the click comes before the next frame.
    let card = window.place(CARD);
    window.process.borrow().signal("STOP");
    window.act("key b");
    window.click(card);
    window.process.borrow().signal("CONT");
    window.control("Duplicate");
}

#[test]
fn a_click_focuses_though_the_panels_were_never_shown() {
    let desktop = desktop();
    let lens = "fov: 40, aperture: 0.4, focus: 3";
    save(&desktop, "scene.ron", &SCENE.replace("fov: 40", lens));
    let window = desktop.open(&mut claro(&desktop, "scene.ron"));
    let is_blurred = |w: &Window| {
        let screen = w.look();
        (120..240).any(|y| matches!(screen[(150, y)].0, [100..=255, 0..50, _]))
    };
    window.until("the card spills past its left edge", is_blurred);
    window.act("keydown ctrl");
    window.click(MIDDLE);
    window.act("keyup ctrl");
    window.until("the card is sharp", |w| !is_blurred(w));
    window.until_hue([162, MIDDLE[1]], Hue::Red);
}

#[test]
fn dropped_files_light_join_or_replace_the_scene_and_a_bad_one_shows_its_error() {
    let desktop = desktop();
    let dropper = compile("drop", &["../claro/window/drop.c"], &["-lX11"]);
    let window = desktop.open(&mut claro(&desktop, "scene.ron"));
    let drop = |name: &str| {
        let uri = format!("file://{}", desktop.path(name).display()).replace(' ', "%20");
        succeed(desktop.on(Command::new(&dropper)).args([&window.id, &uri]));
    };
    window.until_hue(CARD, Hue::Red);
    save(&desktop, "bad.glb", "glTF");
    drop("bad.glb");
    window.until("the error shows", Window::shows_error);
    assert_eq!(hue(&window.look(), CARD), Hue::Red);

    let map = image::Rgb32FImage::from_pixel(8, 4, [0.15, 0.5, 0.15].into());
    map.save(desktop.path("green sky.hdr")).unwrap();
    drop("green sky.hdr");
    window.until_hue(SKY, Hue::Green);

    save(&desktop, "blue.mtl", &paint("0.02 0.02 0.8"));
    save(&desktop, "blue.obj", &MODEL.replace("card", "blue"));
    drop("blue.obj");
    window.until_hue([340, MIDDLE[1]], Hue::Blue);
    window.until_hue([140, MIDDLE[1]], Hue::Red);

    // Both are unsaved edits.
    save(&desktop, "blue.ron", &SCENE.replace("card", "blue"));
    drop("blue.ron");
    window.control("Cancel (Esc)");
    window.act("key d");
    window.until_hue(SKY, Hue::Grey);
    window.until_hue(MIDDLE, Hue::Blue);
    assert!(!window.shows_error());
}

#[test]
fn the_window_comes_before_the_kernels_and_a_saved_png_matches_it() {
    let (desktop, flags) = (Desktop::start(), "--size 260x64 --spp 2 --bloom 0.3");
    let slow = desktop.path("slow");
    fs::write(&slow, "").unwrap();
    let mut command = behind(desktop.claro(&format!("{flags} --interop copy")), "");
    let window = desktop.open(command.env("DOUBLE_SLOW", &slow));
    window.until("a note tells of progress", |w| {
        let screen = w.look();
        (20..240).any(|x| screen[(x, 42)][1] > 200)
    });
    assert_contains(&window.title(), &["loading"]);
    fs::remove_file(slow).unwrap();
    window.until("the first picture", |w| w.spp() == 2);

    // After a move the denoiser has earlier frames, which a saved picture has not.
    let before = window.look();
    window.drag(1, [130, 30], [134, 30]);
    window.until("the picture moves", |w| w.look() != before);
    window.until("it is finished", |w| w.spp() == 2);
    window.act("key p");
    window.until("it is saved", |w| w.log().contains("saved cornell"));
    let saved = read_picture(&desktop.path("cornell-picture-1.png"));
    window.until("the screen shows what was saved", |w| {
        difference(&saved, &w.look()) <= 1
    });
}

#[test]
fn a_black_picture_gets_a_hint_until_something_can_be_seen() {
    let desktop = desktop();
    let window = desktop.open(&mut claro(&desktop, "scene.ron --exposure -20"));
    let has_hint = |w: &Window| {
        w.widgets().iter().any(|it| {
            it.name
                .as_ref()
                .is_some_and(|it| it.starts_with("It is dark"))
        })
    };
    window.show_panels();
    window.until("the hint shows", has_hint);
    window.act("key l");
    window.until_hue(window.place(CARD), Hue::Red);
    window.until("the hint goes", |w| !has_hint(w));
}
