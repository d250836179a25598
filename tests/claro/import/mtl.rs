//! An OBJ's material files and textures.

use super::*;
use claro::scene::{Alpha, Wrap};
use glam::Vec2;

fn with_library(folder: &Folder, library: &str) -> Loaded {
    folder.write("a.mtl", library);
    folder.load(
        "a.obj",
        format!("mtllib a.mtl\nusemtl Material #1\nvt 0 0\n{TRIANGLE_OBJ}")
            .replace("f 1 2 3", "f 1/1 2/1 3/1"),
    )
}

/// The material that these statements give, beside a few images.
fn converted(statements: &str) -> InlineMaterial {
    let loaded = beside_images(statements);
    assert_eq!(loaded.scene.warnings(), [""; 0]);
    material(&loaded, 0)
}

/// The same, where a warning with these words must say what was assumed.
#[track_caller]
fn assumed(statements: &str, words: &str) -> InlineMaterial {
    let loaded = beside_images(statements);
    assert_warns(&loaded, &["a.mtl", words]);
    material(&loaded, 0)
}

fn beside_images(statements: &str) -> Loaded {
    let folder = Folder::new();
    folder.write("Maps/Red Wood.PNG", png([255, 0, 0, 255]));
    folder.write("leaf.png", png([0, 255, 0, 0]));
    folder.write("blue.png", png([128, 128, 255, 255]));
    folder.write(
        "ramp.png",
        encoded(image::ImageFormat::Png, 64, |x, _| [4 * x as u8; 4]),
    );
    folder.write(
        "outline.png",
        encoded(image::ImageFormat::Png, 2, |x, _| [9, 9, 9, 255 * x as u8]),
    );
    with_library(
        &folder,
        &statements
            .replace(';', "\n")
            .replacen('|', "\nnewmtl Material #1\n", 1),
    )
}

#[test]
fn phong_becomes_the_nearest_physical_material() {
    let matte = converted("|Kd 0.1 0.2 0.3 # blue;Ks 0 0 0;Ke 17 12 4;Ni 1");
    assert_eq!(
        (matte.base_color.factor, matte.specular.factor),
        (Vec3::new(0.1, 0.2, 0.3), 0.0)
    );
    assert_eq!(matte.emission.factor, Vec3::new(17.0, 12.0, 4.0));
    let plastic = converted("|KD 0.5;Ks 0.5;Ns 30;Ni 1.4;illum 2");
    assert_eq!(
        (
            plastic.specular.factor,
            plastic.roughness.factor,
            plastic.ior
        ),
        (1.0, 0.5, 1.4)
    );
    assert_eq!(converted("|Kd 0.5;Ks 0.5;illum 1").specular.factor, 0.0);
    let mirror = converted("|Kd 0.01;Ks 0.9 0.8 0.7;Ns 1000;illum 5");
    assert_eq!(
        (mirror.metallic.factor, mirror.roughness.factor),
        (1.0, 0.0)
    );
    assert_eq!(mirror.base_color.factor, Vec3::new(0.9, 0.8, 0.7));
    let water = converted("|Kd 0.01;Ks 0.3;Tf 0.1 0.1 0.1;Ni 1.33;illum 7");
    assert_eq!(
        (water.transmission.factor, water.solid, water.ior),
        (1.0, true, 1.33)
    );
    assert_near(water.base_color.factor, [1.0; 3]);
    let physical = converted("|Kd 0.5;Pr 0.25;Pm 1;Pc 0.5");
    assert_eq!(
        [physical.roughness, physical.metallic, physical.clearcoat],
        [0.25, 1.0, 0.5].map(Into::into)
    );
}

#[test]
fn exporters_mean_different_things_by_the_same_words() {
    let maya = converted("|illum 4;Kd 0 0 0;Tf 1 1 1;Ni 1;map_Kd blue.png");
    assert_eq!(
        (maya.transmission.factor, maya.base_color.factor),
        (0.0, Vec3::ONE)
    );
    let blender =
        converted("# Blender 4.2 MTL File|Ns 250;Ka 1 1 1;Kd 0.8 0.6 0.2;Ks 0.5 0.5 0.5;illum 3");
    assert_eq!(
        (blender.roughness.factor, blender.metallic.factor),
        (0.5, 1.0)
    );
    assert_eq!(blender.base_color.factor, Vec3::new(0.8, 0.6, 0.2));
    for (statements, opacity) in [
        ("|d 0.25", 0.25),
        ("|Tr 0.25", 0.75),
        ("|d 0.75;Tr 0.25", 0.75),
    ] {
        let veil = converted(statements);
        assert_eq!(
            (veil.opacity.factor, veil.alpha == Alpha::Blend),
            (opacity, opacity < 1.0)
        );
    }
    let pane = converted("|d 0.25;illum 4");
    assert_eq!(
        (pane.transmission.factor, pane.solid, pane.alpha),
        (0.75, false, Alpha::Opaque)
    );
}

#[test]
fn an_opacity_that_could_mean_two_things_is_taken_one_way_and_says_so() {
    for (statements, words, opacity, channel) in [
        ("|Tr 1", "`Tr 1`", 1.0, None),
        ("|d 1;Tr 0.5", "disagree", 1.0, None),
        ("|d 0", "every material", 1.0, None),
        ("|map_Kd leaf.png", "is not used", 1.0, None),
        ("|map_Kd outline.png", "taken for opacity", 1.0, Some(3)),
        ("|map_Tr outline.png", "white is opaque", 1.0, Some(3)),
        ("|map_d blue.png", "its red", 1.0, Some(0)),
    ] {
        let got = assumed(statements, words).opacity;
        assert_eq!(
            (got.factor, got.texture.map(|it| it.channel)),
            (opacity, channel),
            "{statements}"
        );
    }
    let mapped = converted("|d 0;map_d outline.png").opacity;
    assert_eq!((mapped.factor, mapped.texture.unwrap().channel), (1.0, 3));
    assert!(
        converted("|map_Kd blue.png;map_d blue.png")
            .opacity
            .texture
            .is_none()
    );
}

#[test]
fn textures_are_found_whatever_their_paths_look_like() {
    for path in [
        ".\\maps\\red wood.png",
        "C:\\Users\\me\\Maps\\Red Wood.PNG",
        "\"Maps/Red Wood.PNG\"",
        "Maps/Red\\ Wood.PNG # oak",
    ] {
        let texture = converted(&format!("|map_Kd {path}"))
            .base_color
            .texture
            .unwrap();
        assert_eq!((texture.image.texel(0).x, texture.srgb), (1.0, true));
    }
}

#[test]
fn texture_options_are_applied() {
    let texture = converted("|map_Kd -blendu off -s 2 4 1 -o 0.5 0.25 -clamp on Maps/Red Wood.PNG")
        .base_color
        .texture
        .unwrap();
    // The file's (1, 1) is the mesh's (1, 0), and goes to the file's (2.5, 4.25).
    assert_eq!(
        texture.transform.transform_point2(Vec2::X),
        Vec2::new(2.5, -3.25)
    );
    assert_eq!(texture.wrap, [Wrap::Clamp; 2]);
    let cut_out = converted("|map_d leaf.png");
    assert_eq!(
        (cut_out.alpha, cut_out.opacity.texture.unwrap().channel),
        (Alpha::Blend, 3)
    );
    assert_eq!(
        assumed("|map_d blue.png", "its red is taken")
            .opacity
            .texture
            .unwrap()
            .channel,
        0
    );
}

#[test]
fn a_bump_map_may_hold_heights_or_normals() {
    let given = converted("|map_Bump blue.png -bm 2").normal;
    let image = given.texture.unwrap().image;
    assert_eq!((given.factor, image.width), (2.0, 2));
    assert_near(image.texel(0).truncate(), [0.502, 0.502, 1.0]);
    let slope = converted("|bump ramp.png")
        .normal
        .texture
        .unwrap()
        .image
        .texel(32);
    assert!(
        slope.x < 0.5 && slope.z > 0.99,
        "ground that rises to the right leans left: {slope}"
    );
}

#[test]
fn what_is_missing_gets_a_warning_and_a_stand_in() {
    let folder = Folder::new();
    let grey = InlineMaterial::default().base_color;
    let loaded = folder.load(
        "b.obj",
        format!("mtllib gone.mtl\nusemtl wood\n{TRIANGLE_OBJ}"),
    );
    assert_warns(&loaded, &["b.obj", "gone.mtl", "missing"]);
    assert_eq!(material(&loaded, 0).base_color, grey);
    assert_warns(&with_library(&folder, ""), &["a.obj", "Material #1"]);
    let loaded = with_library(
        &folder,
        "newmtl Material #1\nKd 0 0 0\nmap_Kd gone.png\nKe 1\nmap_Ke gone.png",
    );
    assert_warns(&loaded, &["a.mtl", "gone.png", "missing"]);
    assert_eq!(
        (
            &material(&loaded, 0).base_color,
            material(&loaded, 0).emits()
        ),
        (&grey, false)
    );
}

#[test]
fn libraries_are_found_however_they_are_listed() {
    let folder = Folder::new();
    folder.write("my things.mtl", "\u{feff}newmtl Red\r\nKd 1 0 0\r\n");
    folder.write("b.mtl", "newmtl blue\nKd 0 0 1");
    for line in [
        "my things.mtl",
        "b.mtl my things.mtl",
        "my\\ things.mtl\tb.mtl",
        "\"my things.mtl\"",
        "old\\My Things.MTL",
    ] {
        let loaded = folder.load(
            "a.obj",
            format!("mtllib {line}\nusemtl red # warm\n{TRIANGLE_OBJ}"),
        );
        assert_eq!(
            (
                material(&loaded, 0).base_color.factor,
                loaded.scene.warnings().len()
            ),
            (Vec3::X, 0),
            "{line}"
        );
    }
    let renamed = folder.load(
        "b.obj",
        format!("mtllib untitled.mtl\nusemtl blue\n{TRIANGLE_OBJ}"),
    );
    assert_eq!(material(&renamed, 0).base_color.factor, Vec3::Z);
}

#[test]
fn a_damaged_library_or_texture_is_refused() {
    let (folder, obj) = (
        Folder::new(),
        format!("mtllib a.mtl\nusemtl m\n{TRIANGLE_OBJ}"),
    );
    folder.write("a.mtl", "newmtl m\nKd 1 nan 1");
    folder.refuses("a.obj", &obj, &["a.mtl:2:6:", "finite"]);
    folder.write("a.mtl", "newmtl m\nmap_Kd cut.png");
    folder.write("cut.png", &png([1; 4])[..45]);
    folder.refuses("a.obj", &obj, &["cut.png", "damaged"]);
    #[cfg(unix)]
    {
        crate::common::succeed(std::process::Command::new("mkfifo").arg(folder.path("pipe.png")));
        folder.write("a.mtl", "newmtl m\nmap_Kd pipe.png");
        folder.refuses("a.obj", &obj, &["pipe.png", "device, pipe or socket"]);
    }
}
