//! A scene that holds its whole shot, `--set`, `--camera all`, and the files that a compositor is given.

use crate::common::{Folder, assert_close, assert_contains, repository, succeed};
use claro::load::{LoadOptions, Loaded};
use claro::render::records::{PASS_MATTES, PASS_MOTION, PASS_POSITION};
use glam::{Vec3, Vec4};
use std::process::Command;

/// The Cornell box, with these fields too.
fn cornell(folder: &Folder, fields: &str) {
    let text = std::fs::read_to_string(repository("scenes/cornell.ron")).unwrap();
    folder.write(
        "shot.ron",
        text.replace(
            "version: 1,",
            &format!("version: 1, size: (24, 16), samples: 4, {fields}"),
        ),
    );
}

fn with_overrides(folder: &Folder, scene: &str, all: &[(&str, &str)]) -> Result<Loaded, String> {
    let overrides = all
        .iter()
        .map(|(path, value)| (path.to_string(), value.to_string()))
        .collect();
    claro::load::load(
        Some(&folder.path(scene)),
        &LoadOptions {
            overrides,
            ..Default::default()
        },
    )
    .map_err(|it| it.to_string())
}

#[test]
fn a_scenes_look_and_sampling_are_those_of_the_flags_and_flags_win() {
    let folder = Folder::new();
    cornell(&folder, "");
    let flags = "--transparent --clamp 2 --tone-map agx --bloom 0.3 --white-balance 4000 --dither --denoise fast";
    folder.run(&format!("render shot.ron {flags} -o flags.png"));
    folder.run("render shot.ron --transparent --clamp 2 -o raw.exr");
    folder.run("render shot.ron --clamp 2 --bloom 0.3 --white-balance 4000 --dither --tone-map aces --denoise off -o other.png");
    cornell(
        &folder,
        "transparent: true, clamp: 2, look: (tone_map: Agx, bloom: 0.3, white_balance: 4000, dither: true, denoise: true),",
    );
    folder.run("render shot.ron -o file.png");
    assert_eq!(folder.pixels("file.png"), folder.pixels("flags.png"));
    folder.run("render shot.ron --tone-map aces --denoise off --set transparent=false -o won.png");
    assert_eq!(folder.pixels("won.png"), folder.pixels("other.png"));
    // An EXR stays a part, and takes the look along.
    folder.run("render shot.ron --layers -o part.exr");
    folder.assert_same("part.exr", "raw.exr");
    folder.run("merge part.exr -o merged.png");
    folder.assert_same_pixels("merged.png", "file.png");
    assert_contains(
        &succeed(&mut folder.claro("farm shot.ron -o a.png --dry-run")),
        &["--layers"],
    );
}

#[test]
fn a_scene_names_its_denoiser_and_the_flag_wins() {
    let folder = Folder::new();
    for denoiser in ["fast", "neural"] {
        cornell(&folder, "");
        folder.run(&format!(
            "render shot.ron --denoise {denoiser} -o {denoiser}.png"
        ));
    }
    assert_ne!(folder.pixels("fast.png"), folder.pixels("neural.png"));
    cornell(&folder, "look: (denoise: true, denoiser: Neural),");
    folder.run("render shot.ron -o file.png");
    assert_eq!(folder.pixels("file.png"), folder.pixels("neural.png"));
    folder.run("render shot.ron --denoise fast -o won.png");
    assert_eq!(folder.pixels("won.png"), folder.pixels("fast.png"));
    folder.run("render shot.ron --layers -o part.exr");
    folder.run("merge part.exr -o merged.png");
    folder.assert_same_pixels("merged.png", "neural.png");
}

#[test]
fn every_camera_is_rendered_as_it_would_be_by_name() {
    let folder = Folder::new();
    cornell(&folder, "");
    assert_contains(
        &folder.fail("render shot.ron --camera all -o a.png", 2),
        &["shot.ron has none"],
    );
    cornell(
        &folder,
        r#"views: {"left/#": (eye: (-0.5, 1, 3), target: (0, 1, 0)), "Top": (eye: (0, 1.8, 2), target: (0, 0, 0), focal_length: 24), "top": (eye: (0, 1, 2), target: (0, 1, 0))},"#,
    );
    folder.run("render shot.ron --camera all -o a.exr --stats stats.json");
    assert_eq!(folder.json("stats.json")["frames"], 3);
    for (name, file) in [
        ("left/#", "a-left__.exr"),
        ("Top", "a-Top.exr"),
        ("top", "a-top_.exr"),
    ] {
        folder.run(&format!(
            "render shot.ron --camera '{name}' --first-sample 4 -o more.exr"
        ));
        folder.run(&format!("merge {file} more.exr -o merged.exr"));
        folder.run(&format!(
            "render shot.ron --camera '{name}' --spp 8 -o whole.exr"
        ));
        folder.assert_same("merged.exr", "whole.exr");
    }
    assert_ne!(
        folder.exr("a-Top.exr").picture,
        folder.exr("a-top_.exr").picture
    );
}

const SCENE: &str = r#"// A comment (with a bracket.
Scene(
    version: 1,
    camera: (eye: (0, 0, 5), target: (0, 0, 0)), // Another.
    environment: Studio(),
    materials: {"paint.red": Plastic(roughness: 0.5 /* half */), "gold": Metal(),},
    objects: [
        (name: "ball", shape: Sphere(), material: "paint.red"),
        (shape: Group([(name: "inner", shape: Box())])),
    ],
)"#;

#[test]
fn set_reaches_any_value_by_its_field_its_index_or_its_name() {
    let folder = Folder::new();
    folder.write("a.ron", SCENE);
    let scene = with_overrides(
        &folder,
        "a.ron",
        &[
            ("materials.paint.red.roughness", "0.1"),
            ("materials.paint.red.color", "#ff0000"),
            ("materials.gold.ior", "2"),
            ("materials.glass", "Glass(ior: 1.2)"),
            ("objects.ball.material", "glass"),
            ("objects.0.position", "(1, 2, 3)"),
            ("objects.0.position.1", "7"),
            ("objects.1.shape.inner.name", "one, material: \"gold\""),
            ("objects.2", "(shape: Backdrop(), hidden: true)"),
            ("environment.rotation", "30"),
            ("lamps.0", "Point(position: (0, 4, 0))"),
            ("look.mix.lamp", "2"),
            ("unit", "0.01"),
            ("camera.fov", "70"),
            ("camera.aperture", "3"),
            ("camera.focal_length", "50"),
            ("camera.f_stop", "2"),
        ],
    )
    .unwrap()
    .scene;
    let (materials, instances) = (scene.materials(), scene.instances());
    assert_eq!(
        (
            materials[0].roughness.factor,
            materials[0].base_color.factor,
            materials[1].ior
        ),
        (0.1, Vec3::X, 2.0)
    );
    assert_eq!(
        (
            scene[instances[0].material].ior,
            instances[0].transform.translation
        ),
        (1.2, [1.0, 7.0, 3.0].into())
    );
    assert_eq!(
        (instances.len(), &*instances[1].name),
        (2, "one, material: \"gold\"")
    );
    assert_eq!(
        (
            scene.environment().rotation,
            scene.lights().len(),
            scene.look().mix["lamp"]
        ),
        (30.0, 1, Vec3::splat(2.0))
    );
    // 25 mm across, in centimetres; and a sensor of 24 mm.
    assert_close(&[scene.camera().aperture], &[1.25]);
    assert!(
        matches!(scene.camera().projection, claro::Projection::Perspective { fov } if (fov - 26.991).abs() < 1e-3)
    );

    for (path, value, said) in [
        ("materials.silver.color", "1", "\"paint.red\", \"gold\""),
        ("objects.9.scale", "2", "unknown entry \"9\""),
        ("materials.gold.roughness", "3", "from 0 to 1"),
        ("camera.fvo", "3", "fvo"),
        ("version.x", "3", "has no fields"),
        ("size: (1, 1), samples", "3", "not the name of a field"),
    ] {
        assert_contains(
            &with_overrides(&folder, "a.ron", &[(path, value)])
                .err()
                .unwrap(),
            &["a.ron", &format!("--set {path}"), said],
        );
    }
}

#[test]
fn set_reaches_a_lone_models_materials_and_frames_it_again() {
    let folder = Folder::new();
    folder.write(
        "card.obj",
        "mtllib card.mtl\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nf 1 2 3\n",
    );
    folder.write("card.mtl", "newmtl paint\nKd 0.8 0.1 0.1\n");
    let plain = with_overrides(&folder, "card.obj", &[]).unwrap();
    let set = with_overrides(
        &folder,
        "card.obj",
        &[("materials.paint.metallic", "1"), ("objects.0.scale", "2")],
    )
    .unwrap();
    let material = &set.scene[set.scene.instances()[0].material];
    assert_eq!(
        (material.metallic.factor, material.base_color.factor.x),
        (1.0, 0.8)
    );
    assert_close(
        set.scene.camera().eye.as_ref(),
        (2.0 * plain.scene.camera().eye).as_ref(),
    );
    assert_eq!(set.files, plain.files);
}

#[test]
fn passes_outlast_parts_tiles_and_checkpoints_and_add_up_when_denoised_or_mixed() {
    let folder = Folder::new();
    cornell(
        &folder,
        r#"lamps: [Point(name: "Füll 光", position: (0, 1, 2), color: (0, 0, 1))],"#,
    );
    let render = "render shot.ron --passes --light-groups";
    folder.run(&format!("{render} --spp 8 -o whole.exr"));
    folder.run(&format!("{render} --spp 2 --checkpoint sums -o first.exr"));
    folder.run(&format!(
        "{render} --spp 5 --checkpoint sums --tile-rows 5 -o first.exr"
    ));
    folder.run(&format!(
        "{render} --spp 3 --first-sample 5 --compression zip -o second.exr"
    ));
    folder.run("merge first.exr second.exr -o merged.exr");
    let [whole, merged] = ["whole.exr", "merged.exr"].map(|it| folder.exr(it).picture.compositing);
    assert_eq!(
        (&whole.layout, &whole.manifests),
        (&merged.layout, &merged.manifests)
    );
    let (stride, mattes) = (whole.layout.stride(), whole.layout.pass(PASS_MATTES));
    // Ranks that tie may come in either order, so those count by id.
    let numbers = |pixel: &[Vec4]| {
        let ranks: &[[f32; 2]] = bytemuck::cast_slice(&pixel[mattes..]);
        let ids = whole.manifests.iter().flatten().flat_map(|it| it.values());
        let coverage = ids.map(|id| {
            ranks
                .iter()
                .filter(|it| it[0].to_bits() == *id)
                .map(|it| it[1])
                .sum()
        });
        pixel[..mattes]
            .iter()
            .flat_map(Vec4::to_array)
            .chain(coverage)
            .collect::<Vec<f32>>()
    };
    let [ours, expected] = [&merged, &whole].map(|it| {
        it.values
            .chunks(stride)
            .flat_map(numbers)
            .collect::<Vec<_>>()
    });
    assert_close(&ours, &expected);

    folder.run("post whole.exr --denoise fast --mix 'Füll 光=0.5' -o finished.exr");
    let finished = folder.exr("finished.exr").picture;
    for list in finished.compositing.layout.light() {
        let sums = finished
            .compositing
            .values
            .chunks(stride)
            .flat_map(|it| it[list.clone()].iter().sum::<Vec4>().truncate().to_array());
        assert_close(&sums.collect::<Vec<_>>(), finished.pixels.as_flattened());
    }
    folder.run("post whole.exr --mix 'Füll 光=2' -o posted.png");
    folder.run("render shot.ron --spp 8 --set 'look.mix.Füll 光=2' -o rendered.png");
    folder.assert_same_pixels("posted.png", "rendered.png");
    assert_contains(
        &folder.fail("post whole.exr --mix key=2 -o a.png", 1),
        &["whole.exr", "\"environment\""],
    );
    assert_contains(&folder.fail("merge finished.exr -o a.exr", 1), &["unmixed"]);
}

#[test]
fn motion_is_in_pixels_and_a_position_is_on_its_surface() {
    let folder = Folder::new();
    let mut moving = crate::import::Gltf::triangle();
    moving.animate(0, "translation", "LINEAR", &[[0.0; 3], [4.8, 0.0, 0.0]]);
    folder.write("a.glb", moving.glb());
    // Ten pixels are a unit. In a frame the triangle goes 0.1 to the right, and the camera 0.2 up.
    let keys = "[(time: 0, eye: (0, 0, 5), target: (0, 0, 0)), (time: 1, eye: (0, 4.8, 5), target: (0, 4.8, 0))]";
    folder.write("a.ron", format!(r#"Scene(version: 1, camera: (height: 2, keys: {keys}), objects: [(shape: Model(file: "a.glb"))], environment: Dark)"#));
    folder.run("render a.ron --size 20x20 --spp 1 --frame-range 2 --passes -o a.exr");
    let all = folder.exr("a.exr").picture.compositing;
    let pixel = &all.values[(9 * 20 + 13) * all.layout.stride()..];
    let (motion, position) = (
        pixel[all.layout.pass(PASS_MOTION)],
        pixel[all.layout.pass(PASS_POSITION)],
    );
    assert!(
        motion.abs_diff_eq(Vec4::new(-1.0, 2.0, 1.0, -2.0), 1e-3),
        "{motion}"
    );
    assert!(
        position
            .truncate()
            .abs_diff_eq(Vec3::new(0.35, 0.25, 0.0), 0.15)
            && position.z == 0.0,
        "{position}"
    );
}

#[test]
fn sixteen_bits_round_the_same_picture_and_are_refused_where_they_cannot_be() {
    let folder = Folder::new();
    cornell(&folder, "transparent: true,");
    folder.run("render shot.ron --layers -o full.exr");
    folder.run("post full.exr --bit-depth 16 -o half.exr");
    let [full, half] = ["full.exr", "half.exr"].map(|it| folder.exr(it).picture);
    assert!(
        full.pixels
            .as_flattened()
            .iter()
            .zip(half.pixels.as_flattened())
            .all(|(a, b)| (a - b).abs() <= 5e-4 * a + 1e-7)
    );
    assert!(
        full.aovs
            .iter()
            .flatten()
            .zip(half.aovs.iter().flatten())
            .all(|(a, b)| (a.depth, a.id) == (b.depth, b.id))
    );
    assert!(3 * folder.bytes("half.exr").len() < 2 * folder.bytes("full.exr").len());
    assert_contains(&folder.fail("merge half.exr -o a.exr", 1), &["32 bits"]);

    folder.run("post full.exr -o 8.png");
    folder.run("post full.exr --bit-depth 16 -o 16.png");
    folder.assert_same_pixels("16.png", "8.png");
    let fine = image::open(folder.path("16.png")).unwrap();
    assert!(fine.as_rgba16().unwrap().iter().any(|it| it % 257 != 0));
    for flags in [
        "--bit-depth 16 -o a.jpg",
        "--bit-depth 8 -o a.exr",
        "--compression zip -o a.png",
        "--passes -o a.png",
        "--passes --compression dwaa -o a.exr",
    ] {
        folder.fail(&format!("render shot.ron {flags}"), 2);
    }
}

#[test]
fn dwaa_packs_colours_with_a_little_loss_and_keeps_depth_and_ids() {
    let folder = Folder::new();
    cornell(&folder, "");
    let render = "render shot.ron --size 64x64 --spp 4 --bit-depth 16";
    folder.run(&format!("{render} --layers -o piz.exr"));
    folder.run(&format!("{render} --layers --compression dwaa -o dwaa.exr"));
    assert!(3 * folder.bytes("dwaa.exr").len() < 2 * folder.bytes("piz.exr").len());
    let [piz, dwaa] = ["piz.exr", "dwaa.exr"].map(|it| folder.exr(it).picture);
    let pairs = (piz.pixels.as_flattened().iter()).zip(dwaa.pixels.as_flattened());
    let error: f32 = pairs.map(|(a, b)| (a - b).abs()).sum();
    assert!(error < 0.03 * piz.pixels.as_flattened().iter().sum::<f32>());
    let mut pairs = piz.aovs.iter().flatten().zip(dwaa.aovs.iter().flatten());
    assert!(pairs.all(|(a, b)| (a.depth, a.id) == (b.depth, b.id)));

    folder.run("render shot.ron --compression dwaa -o lossy.exr");
    assert_contains(
        &folder.fail("merge lossy.exr -o a.exr", 1),
        &["without loss"],
    );
    folder.run("render shot.ron --passes -o passes.exr");
    assert_contains(
        &folder.fail("post passes.exr --compression dwaa -o a.exr", 1),
        &["a.exr", "Cryptomatte"],
    );
}

#[test]
fn a_video_keeps_its_alpha_where_its_format_can() {
    let folder = Folder::new();
    cornell(&folder, "transparent: true,");
    folder.run("render shot.ron --eye 0,1,9 -o still.png");
    let alpha: Vec<_> = folder.pixels("still.png").iter().map(|it| it[3]).collect();
    assert!(alpha.contains(&0) && alpha.contains(&255));
    for (name, decoder) in [
        ("a.mov", "prores"),
        ("a.mkv", "ffv1"),
        ("a.webm", "libvpx-vp9"),
    ] {
        folder.run(&format!(
            "merge still.png still.png --video-alpha -o {name}"
        ));
        let flags =
            format!("-y -v error -c:v {decoder} -i {name} -frames:v 1 -pix_fmt rgba frame.png");
        succeed(
            Command::new("ffmpeg")
                .current_dir(folder.path(""))
                .args(flags.split(' ')),
        );
        assert!(
            folder
                .pixels("frame.png")
                .iter()
                .zip(&alpha)
                .all(|(got, wanted)| got[3].abs_diff(*wanted) < 40),
            "{name}"
        );
    }
    assert_contains(
        &folder.fail("render shot.ron --turntable --video-alpha -o a.mp4", 1),
        &["a.mp4", ".mov"],
    );
}
