//! Lamps in a scene file, and IES profiles.

use super::convert::assert_converts;
use super::*;
use claro::scene::color::luminance;
use claro::scene::{Light, Projection};
use std::f32::consts::PI;

/// 200 cd all over the lower half.
const PROFILE: &str = "IESNA:LM-63-2002\r\n[MANUFAC] Lumi\u{e8}re\r\nTILT=NONE\r\n1 -1 2 2 1 1 2 0 0 0\r\n1 1 10\r\n0 90\r\n0\r\n100,100\r\n";

fn lit(lamp: &str) -> String {
    ron(&format!("objects: [(shape: Quad())], lamps: [{lamp}]"))
}

fn lamp(folder: &Folder, text: &str) -> Light {
    folder.load("a.ron", lit(text)).scene.lights()[0].clone()
}

const IES: &str = r#"Ies(file: "a.ies", position: (0, 1, 0))"#;

#[test]
fn watts_lumens_and_kelvin_give_the_intensity() {
    let folder = Folder::new();
    folder.write("a.ies", PROFILE);
    for (text, wanted) in [
        (
            "Point(position: (0, 1, 0), lumens: 800, temperature: 2700)",
            200.0 / PI,
        ),
        (
            "Point(position: (0, 1, 0), watts: 8, efficacy: 100)",
            200.0 / PI,
        ),
        (
            "Rectangle(position: (0, 1, 0), size: (2, 3), watts: 6)",
            683.0 / PI,
        ),
        (
            "Disc(position: (0, 1, 0), radius: 2, lumens: 4, spread: 30)",
            PI.powi(-2),
        ),
        (
            "Sphere(position: (0, 3, 0), radius: 1, lumens: 4, visible: false)",
            PI.powi(-2),
        ),
        (
            r#"Ies(file: "a.ies", position: (0, 1, 0), lumens: 400)"#,
            1.0 / PI,
        ),
    ] {
        let found = lamp(&folder, text);
        assert!(
            (luminance(found.intensity) / wanted - 1.0).abs() < 2e-3,
            "{text}: {found:?}"
        );
        assert_converts(&folder.path("a.ron"));
    }
    let warm = lamp(&folder, "Directional(temperature: 2700)").intensity;
    assert!(warm.x > 2.0 * warm.y && warm.y > 3.0 * warm.z, "{warm}");
    folder.refuses(
        "a.ron",
        lit("Disc(position: (0, 1, 0), watts: 1, lumens: 1)"),
        &["one of"],
    );
    folder.refuses("a.ron", lit("Directional(lumens: 1)"), &["in lux"]);
}

#[test]
fn a_damaged_profile_is_refused() {
    let folder = Folder::new();
    for (from, to, cause) in [
        ("TILT", "", "no TILT line"),
        ("100,100", "100", "1 numbers for its candelas; expected 2"),
        ("100,100", "100 x", "a.ies:8"),
        ("0 90", "90 0", "rising"),
        ("2 1 1 2", "2 1 2 2", "type C"),
        ("2 2 1", "2 4e9 1", "vertical angles"),
    ] {
        folder.write("a.ies", PROFILE.replace(from, to));
        folder.refuses("a.ron", lit(IES), &["a.ies", cause]);
    }
}

#[test]
fn a_usd_light_takes_its_profile() {
    let folder = Folder::new();
    folder.write("a.ies", PROFILE);
    let prims =
        "def Cube \"c\" {}\ndef SphereLight \"l\" {\nasset inputs:shaping:ies:file = @a.ies@\n}";
    let loaded = folder.load("a.usda", usd::stage(prims));
    let lumens = loaded.scene.lights()[0].profile.as_ref().unwrap().lumens();
    assert!((lumens - 400.0 * PI).abs() < 1.0, "{lumens}");
}

#[test]
fn each_lens_is_read_and_written() {
    let folder = Folder::new();
    for (lens, wanted) in [
        ("fisheye: 200", Projection::Fisheye { fov: 200.0 }),
        ("panorama: true", Projection::Panorama),
    ] {
        let text = ron(&format!(
            "objects: [(shape: Quad())], camera: (eye: (0, 1, 1), blades: 6, {lens})"
        ));
        let camera = folder.load("a.ron", &text).scene.camera();
        assert_eq!((camera.projection, camera.blades), (wanted, 6));
        assert_converts(&folder.path("a.ron"));
        folder.refuses("a.ron", text.replace("blades: 6", "fov: 30"), &["one of"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_profiles_have_their_listed_flux() {
    let (folder, mut listed) = (Folder::new(), assets::listed_in("SOURCES-scenes.md"));
    listed.retain(|(path, _)| path.parent().unwrap().ends_with("ies"));
    assert_eq!(listed.len(), 10);
    for (path, cells) in listed {
        folder.write("a.ies", std::fs::read(&path).unwrap());
        let lumens = lamp(&folder, IES).profile.unwrap().lumens();
        let wanted = assets::numbers(&cells[5])[0];
        assert!(
            (lumens - wanted).abs() < 0.5 + 0.005 * wanted,
            "{path:?}: {lumens}"
        );
    }
}
