//! Every design and dialect of the kernels, and other OpenCL implementations, agree with the default device.

use crate::common::{Folder, assert_close, assert_contains, claro, fail, repository, run, succeed};
use std::process::Command;

/// Renders to an EXR, and gives the messages. The dialect `gpu` traces each of the fixtures in waves.
fn render(folder: &Folder, mut command: Command, dialect: &str, name: &str, flags: &str) -> String {
    command
        .env("CLARO_KERNELS", dialect)
        .arg("render")
        .current_dir(repository("tests/fixtures"));
    command
        .arg("-o")
        .arg(folder.path(name))
        .args(flags.split(' '));
    run(&mut command, 0).1
}

/// Every value agrees to a thousandth, except where rounding sent a path another way. In this scene
/// that is up to one path in 10,000, after many bounces in the vase; one in 1,000 is allowed.
#[track_caller]
fn assert_alike(folder: &Folder, ours: &str, expected: &str) {
    let spp = folder.exr(expected).part.unwrap().samples.count() as usize;
    let [ours, expected] = [ours, expected].map(|name| folder.exr(name).picture);
    let values = |picture: &claro::render::Picture, pixel: usize| -> Vec<f32> {
        let aovs = picture.aovs.iter().map(|all| all[pixel]);
        let aovs = aovs.flat_map(|it| [it.albedo, it.normal, it.direct, [it.alpha; 3]]);
        aovs.chain([picture.pixels[pixel]]).flatten().collect()
    };
    let differs = |&pixel: &usize| {
        let mut pairs = values(&ours, pixel)
            .into_iter()
            .zip(values(&expected, pixel));
        !pairs.all(|(a, b)| (a - b).abs() <= 1e-3 * b.abs().max(0.01))
    };
    assert_eq!(ours.size, expected.size);
    assert!(expected.pixels.as_flattened().iter().any(|x| *x > 0.1));
    let wrong: Vec<_> = (0..expected.pixels.len()).filter(differs).collect();
    assert!(
        wrong.len() <= spp * expected.pixels.len() / 1000,
        "these pixels differ: {wrong:?}"
    );
}

#[test]
fn the_wavefront_agrees_with_the_megakernel() {
    let folder = Folder::new();
    for flags in [
        "everything.ron --size 37x21 --spp 5 --max-bounces 40",
        "everything.ron --size 5x3 --spp 37 --layers --cull --floor",
    ] {
        render(&folder, claro(), "cpu", "one.exr", flags);
        render(&folder, claro(), "gpu", "waves.exr", flags);
        assert_alike(&folder, "waves.exr", "one.exr");
    }
}

#[test]
fn a_gpus_megakernel_agrees_with_a_processors() {
    let (folder, flags) = (
        Folder::new(),
        "../../scenes/cornell.ron --size 37x21 --spp 9 --layers",
    );
    render(&folder, claro(), "cpu", "streams.exr", flags);
    render(&folder, claro(), "gpu", "lanes.exr", flags);
    assert_alike(&folder, "lanes.exr", "streams.exr");
}

/// The program, started by a script that gives it another OpenCL implementation.
fn through(script: &str) -> Command {
    let mut command = Command::new(repository(script));
    command
        .env("CLARO", claro().get_program())
        .arg(claro().get_program());
    command
}

fn on_oclgrind() -> Command {
    through("scripts/oclgrind")
}

#[test]
#[ignore = "installs Oclgrind"]
fn oclgrind_finds_no_fault_in_either_design() {
    let folder = Folder::new();
    // A small sky, because the check for races goes over all memory after each launch.
    folder.run("render --size 8x4 --spp 1 -o sky.hdr");
    let sky = folder.path("sky.hdr");
    let flags = format!(
        "everything.ron --size 7x5 --spp 2 --max-bounces 5 --layers --cull --floor --environment {}",
        sky.display()
    );
    render(&folder, claro(), "cpu", "expected.exr", &flags);
    for dialect in ["cpu", "gpu"] {
        render(&folder, on_oclgrind(), dialect, "checked.exr", &flags);
        assert_alike(&folder, "checked.exr", "expected.exr");
    }
}

/// A projection is chosen by the bits of a hit, so two devices' pictures agree only on average.
#[test]
#[ignore = "installs Oclgrind"]
fn oclgrind_finds_no_fault_in_a_studio_shot_with_passes() {
    let folder = Folder::new();
    let flags = "studio.ron --size 7x5 --spp 2 --max-bounces 4 --passes --light-groups";
    for dialect in ["cpu", "gpu"] {
        render(&folder, on_oclgrind(), dialect, "checked.exr", flags);
        let picture = folder.exr("checked.exr").picture;
        let all = &picture.compositing;
        for list in all.layout.light() {
            let pixels = all.values.chunks(all.layout.stride());
            let sums = pixels.map(|it| it[list.clone()].iter().sum::<glam::Vec4>().truncate());
            let sums: Vec<_> = sums.flat_map(|it| it.to_array()).collect();
            assert_close(&sums, picture.pixels.as_flattened());
        }
    }
}

#[test]
#[ignore = "installs Oclgrind"]
fn oclgrind_finds_no_fault_in_the_post_chain_until_one_is_planted() {
    let folder = Folder::new();
    folder.run("render --size 11x9 --spp 2 --layers -o a.exr");
    let post = |mut command: Command, name: &str| {
        command
            .current_dir(folder.path(""))
            .args(["post", "a.exr", "-o", name]);
        command.args(["--denoise=fast", "--bloom=0.2", "--outlines", "--dither"]);
        command
    };
    run(&mut post(claro(), "expected.png"), 0);
    run(&mut post(on_oclgrind(), "checked.png"), 0);
    folder.assert_same_pixels("checked.png", "expected.png");
    for (fault, finding) in [
        ("-Dlog2(x)=({__typeof__(x)lost;lost;})", "ninitialized"),
        ("-Dbarrier(x)=", "data race"),
    ] {
        let mut faulty = post(on_oclgrind(), "faulty.png");
        // A race is reported last, after every value that it leaves unset.
        faulty.env("OCLGRIND_MAX_ERRORS", "10000");
        assert_contains(
            &fail(faulty.env("OCLGRIND_BUILD_OPTIONS", fault), 97),
            &[finding],
        );
    }
}

#[test]
#[ignore = "installs Oclgrind"]
fn oclgrind_finds_no_fault_in_the_neural_denoiser() {
    let folder = Folder::new();
    folder.run("render --size 7x5 --spp 2 --layers -o a.exr");
    folder.run("post a.exr -o expected.exr --denoise neural");
    let mut command = on_oclgrind();
    command
        .current_dir(folder.path(""))
        .env("CLARO_KERNELS", "gpu");
    run(
        command.args(["post", "a.exr", "-o", "checked.exr", "--denoise=neural"]),
        0,
    );
    assert_alike(&folder, "checked.exr", "expected.exr");
}

#[track_caller]
fn assert_agrees(script: &str, platform: &str, scene: &str) {
    assert_contains(&succeed(through(script).arg("devices")), &[platform]);
    let (folder, flags) = (Folder::new(), &format!("{scene} --size 37x21 --spp 5"));
    render(&folder, claro(), "cpu", "expected.exr", flags);
    // Compiling takes most of the time, on one core.
    std::thread::scope(|scope| {
        for (dialect, name) in [("cpu", "one.exr"), ("gpu", "waves.exr")] {
            let folder = &folder;
            scope.spawn(move || {
                render(folder, through(script), dialect, name, flags);
                assert_alike(folder, name, "expected.exr");
            });
        }
    });
}

#[test]
#[ignore = "installs Intel's OpenCL for processors"]
fn intels_runtime_agrees() {
    assert_agrees("scripts/intel", "Intel(R) OpenCL", "everything.ron");
}

#[test]
#[ignore = "installs Intel's OpenCL for processors"]
fn intels_runtime_votes_in_sub_groups_unless_told_not_to() {
    let (folder, flags) = (
        Folder::new(),
        "../../scenes/cornell.ron --size 37x21 --spp 9",
    );
    render(&folder, claro(), "cpu", "expected.exr", flags);
    for (dialect, votes) in [("gpu", true), ("gpu-plain", false)] {
        let mut command = through("scripts/intel");
        command.env("CLARO_LOG", "debug");
        let log = render(&folder, command, dialect, "ours.exr", flags);
        assert_eq!(log.contains("-DSUB_GROUPS=1"), votes, "{log}");
        assert_alike(&folder, "ours.exr", "expected.exr");
    }
}

#[test]
#[ignore = "installs Mesa 25"]
fn rusticl_agrees() {
    // llvmpipe reaches private memory by scatters. Without AVX-512, LLVM expands those in quadratic time.
    let processor = std::fs::read_to_string("/proc/cpuinfo").unwrap();
    let scene = match processor.contains("avx512f") {
        true => "principled.ron",
        false => "lambert.ron",
    };
    assert_agrees("scripts/rusticl", "rusticl 25.", scene);
}
