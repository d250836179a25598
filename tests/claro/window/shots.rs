//! Whole jobs, with the mouse and the keys alone.

use super::desktop::{Desktop, Hue, Window, difference, hue, read_picture};
use super::widgets::Widget;
use crate::common::{assert_contains, repository, succeed};
use std::fs;

/// A prism of 24 sides in millimetres, that stands along Z as CAD has it.
fn stl() -> String {
    let corner = |i: u32, z: f32| {
        (20.0 * glam::Vec2::from_angle((i % 24) as f32 * 15f32.to_radians())).extend(z)
    };
    let facet = |corners: [glam::Vec3; 3]| {
        let vertices = corners
            .map(|it| format!("vertex {} {} {}\n", it.x, it.y, it.z))
            .concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    let side = |i: u32| {
        let [a, b, c, d] = [
            corner(i, 0.0),
            corner(i + 1, 0.0),
            corner(i + 1, 60.0),
            corner(i, 60.0),
        ];
        [
            [a, b, c],
            [a, c, d],
            [d, c, 60.0 * glam::Vec3::Z],
            [b, a, glam::Vec3::ZERO],
        ]
        .map(facet)
        .concat()
    };
    format!("solid\n{}endsolid\n", (0..24).map(side).collect::<String>())
}

/// 960x600 points at half scale, which keeps the picture cheap.
fn open<'a>(desktop: &'a Desktop, scene: &str) -> Window<'a> {
    let window = desktop.open(
        desktop
            .claro(&format!(
                "{scene} --size 480x300 --spp 2 --denoise off --max-bounces 2"
            ))
            .env("WINIT_X11_SCALE_FACTOR", "0.5"),
    );
    window.until("the first picture", |it| it.spp() == 2);
    window.act("key Tab");
    window.control("Library");
    window
}

impl Window<'_> {
    fn at(&self, shares: [f32; 2]) -> [u32; 2] {
        self.picture().at(shares)
    }

    fn save_view(&self, name: &str) {
        let button = self.control("Save view");
        self.click([button.edges[0] as u32 - 20, button.middle()[1]]);
        self.until_typing();
        self.answer(name);
        self.control(name);
    }

    fn save_as(&self, name: &str) {
        self.ask("ctrl+s");
        self.answer(name);
        self.until("it is saved", |it| {
            it.title().ends_with(&format!("| {name}\n"))
        });
    }

    /// From the open dialog, small and quick.
    fn render(&self, kind: &str, file: &str) {
        self.press(kind);
        for (label, number) in [("Width", "48"), ("Height", "30"), ("Samples", "2")] {
            self.enter(label, number);
        }
        self.until_typing();
        self.answer(file);
        self.until("it is rendered", |it| {
            it.log().contains(&format!("rendered {file}"))
        });
    }
}

#[test]
fn a_product_shot_from_a_bare_stl_and_a_glb_renders_the_same_from_its_file() {
    let desktop = Desktop::start();
    fs::write(desktop.path("part.stl"), stl()).unwrap();
    fs::copy(
        repository("tests/fixtures/blender/scene.glb"),
        desktop.path("other.glb"),
    )
    .unwrap();
    let window = open(&desktop, "part.stl");
    window.press("Z");
    window.click(window.beside("Smooth").middle());
    window.beside("Up to angle");

    window.press("Library");
    let middle = window.at([0.5, 0.6]);
    window.carry(window.control("Copper").middle(), middle);
    // Clear of the pointer, which is on the screen too.
    let beside = [middle[0] - 14, middle[1] + 14];
    window.until("it is copper", |it| {
        let screen = it.look();
        let row = (0..8).map(|x| screen[(beside[0] + x, beside[1])].0);
        row.filter(|it| it[0] > it[2].saturating_add(15)).count() > 4
    });
    window.ask("ctrl+i");
    window.answer("other.glb");
    window.until("the model is added", |it| it.has("other"));
    window.press("Blue plastic");
    window.press("Backdrop");
    window.until("the backdrop is added", |it| it.has("backdrop"));
    window.press("Soft light");
    window.control("Aim by highlight");
    window.act("key shift+l");
    window.control("Select Soft light");

    window.press("Camera");
    window.save_view("hero");
    window.drag(1, window.at([0.3, 0.9]), window.at([0.45, 0.9]));
    window.save_view("side");
    window.ask("F12");
    window.render("Every view", "window.png");
    window.save_as("shot.ron");
    window.press("Scene");
    window.press("part");
    window.until("the Model section is there after a save", |it| {
        it.has("Up axis")
    });
    window.act("key Escape");
    window.ends_with(0);

    let saved = fs::read_to_string(desktop.path("shot.ron")).unwrap();
    assert_contains(
        &saved,
        &[
            "up: Z",
            "smooth_angle: 30",
            "\"Copper\"",
            "\"Blue plastic\"",
            "Backdrop(",
            "\"Soft light 2\"",
            "max_bounces: 2",
            "lamps: false",
        ],
    );
    succeed(&mut desktop.claro("render shot.ron --camera all -o file.png"));
    let read = |name: &str| read_picture(&desktop.path(&format!("{name}.png")));
    for view in ["hero", "side"] {
        assert_eq!(
            read(&format!("window-{view}")),
            read(&format!("file-{view}")),
            "{view}"
        );
    }
    assert!(
        read("file-hero").dimensions() == (48, 30)
            && difference(&read("file-hero"), &read("file-side")) > 50
    );
}

const CARDS: &str = r#"Scene(
    version: 1,
    camera: (eye: (0, 0, 6), target: (0, 0, 0), height: 6),
    environment: Color(0.5),
    materials: {"red": Diffuse(color: (0.8, 0.02, 0.02))},
    objects: [(name: "card", shape: Quad(u: (2, 0, 0), v: (0, 2, 0)), material: "red")],
)"#;

#[test]
fn objects_are_copied_named_hidden_and_locked_and_each_step_is_undone() {
    let desktop = Desktop::start();
    fs::write(desktop.path("a.ron"), CARDS).unwrap();
    let window = open(&desktop, "a.ron");
    let [first, second] = [[0.46, 0.6], [0.67, 0.6]].map(|it| window.at(it));
    window.press("card");
    window.control("Duplicate");
    window.act("key ctrl+d");
    window.until_hue(second, Hue::Red);
    window.act("key F2");
    window.until_typing();
    window.answer("copy");
    window.press("Hide card");
    window.until_hue(first, Hue::Grey);
    window.press("Lock copy");
    window.control("Unlock copy");
    window.save_as("b.ron");
    window.act("key ctrl+a Delete");
    for gone in ["Unlock copy", "Show card", "copy", "card 2"] {
        window.control(gone);
        window.act("key ctrl+z");
        window.until("the step is undone", |it| !it.has(gone));
    }
    window.until_hue(first, Hue::Red);
    assert_eq!(hue(&window.look(), second), Hue::Grey);

    // A tab that is dragged to the other side is there the next time.
    window.carry(
        window.control("Library").middle(),
        window.control("Material").middle(),
    );
    window.until("the tab has moved", |it| {
        it.control("Library").edges[0] > 240
    });
    window.ask("Escape");
    window.act("key d");
    window.ends_with(0);
    let window = open(&desktop, "b.ron");
    assert!(window.control("Library").edges[0] > 240);
    window.control("Unlock copy");
    window.press("Show card");
    window.until_hue(window.at([0.46, 0.6]), Hue::Red);
}

#[test]
fn the_timeline_scrubs_a_model_and_keys_the_camera_and_a_render_can_be_cancelled() {
    let desktop = Desktop::start();
    let mut moving = crate::import::Gltf::triangle();
    moving.animate(
        0,
        "translation",
        "LINEAR",
        &[[-2.0, -0.5, 0.0], [1.0, -0.5, 0.0]],
    );
    fs::write(desktop.path("a.glb"), moving.glb()).unwrap();
    fs::write(
        desktop.path("a.ron"),
        CARDS.replace(
            "Quad(u: (2, 0, 0), v: (0, 2, 0))",
            "Model(file: \"a.glb\"), scale: 2",
        ),
    )
    .unwrap();
    let window = open(&desktop, "a.ron");
    let (track, [left, right]) = (
        window.control("Time"),
        [[0.14, 0.58], [0.77, 0.58]].map(|it| window.at(it)),
    );
    window.click(track.at([0.01, 0.5]));
    window.until_hue(left, Hue::Red);
    window.act("key k");
    window.control("Remove this key");
    window.click(track.at([0.99, 0.5]));
    window.until_hue(right, Hue::Red);
    window.drag(3, window.at([0.5, 0.2]), window.at([0.3, 0.2]));
    window.until_hue(right, Hue::Grey);
    window.act("key k");
    window.control("Remove this key");
    window.click(track.at([0.01, 0.5]));
    window.until_hue(left, Hue::Red);

    window.ask("F12");
    window.render("Animation", "window_##.png");
    window.save_as("b.ron");
    succeed(&mut desktop.claro("render b.ron -o file_##.png"));
    let read = |name: String| read_picture(&desktop.path(&name));
    assert!(
        (1..=48).all(|it| read(format!("window_{it:02}.png")) == read(format!("file_{it:02}.png")))
    );
    assert_eq!(
        fs::read_to_string(desktop.path("b.ron"))
            .unwrap()
            .matches("time:")
            .count(),
        2
    );

    window.ask("F12");
    window.press("Still");
    window.enter("Samples", "1000000000");
    window.until_typing();
    window.answer("long.png");
    window.until("it tells the time left", |it| {
        it.widgets()
            .iter()
            .any(|it| it.name.as_ref().is_some_and(|it| it.ends_with(" left")))
    });
    window.press("Cancel");
    window.until("it stops", |it| {
        it.log().contains("stopped early") && !it.has("Cancel")
    });
    assert!(desktop.path("long.png").exists());
}

#[test]
fn at_its_smallest_no_tab_covers_the_picture_leaves_the_window_or_has_a_button_without_a_name() {
    let desktop = Desktop::start();
    let window = open(&desktop, "");
    window.click(window.at([0.5, 0.5]));
    window.control("Duplicate");
    window.act("key t");
    window.control("Time");
    for (tab, shown) in [
        ("Library", "Gold"),
        ("Material", "Textures"),
        ("Light", "Three-point"),
        ("Camera", "Save view"),
        ("Look", "Post chain"),
        ("Output", "Sampling"),
        ("Object", "Place"),
    ] {
        window.press(tab);
        window.control(shown);
        let [left, top, right, bottom] = window.picture().edges;
        assert!(right - left >= 220, "{tab}");
        let is_on_picture = |it: &Widget| it.is("View cube") || it.role == "Splitter";
        for widget in window
            .widgets()
            .into_iter()
            .filter(|it| (it.is_control() || it.role == "Label") && !is_on_picture(it))
        {
            let [x0, y0, x1, y1] = widget.edges;
            assert!(
                x0 >= 0 && x1 <= 480 && (x1 <= left || x0 >= right || y1 <= top || y0 >= bottom),
                "{tab}: {widget:?}"
            );
            assert!(
                widget.role != "Button"
                    || widget
                        .name
                        .as_ref()
                        .is_some_and(|it| it.contains(char::is_alphabetic)),
                "{tab}: {widget:?}"
            );
        }
    }
    window.press("File");
    window.press("Start page");
    window.press("Cornell box");
    window.until("the page goes", |it| {
        !it.has("Samples") && !it.has("Duplicate")
    });
}
