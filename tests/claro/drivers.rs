//! Every design and dialect of the kernels, and other OpenCL implementations, agree with the default device.

use crate::common::{Folder, assert_contains, claro, fail, repository, run, succeed};
use std::process::Command;

/// Renders one of the fixtures to an EXR. Each has enough triangles to be traced in waves.
fn render(folder: &Folder, mut command: Command, dialect: &str, name: &str, flags: &str) {
    command
        .env("CLARO_KERNELS", dialect)
        .arg("render")
        .current_dir(repository("tests/fixtures"));
    command
        .arg("-o")
        .arg(folder.path(name))
        .args(flags.split(' '));
    run(&mut command, 0);
}

/// Rounding sends a few paths another way, so most pixels must agree, and not all.
#[track_caller]
fn assert_alike(folder: &Folder, ours: &str, expected: &str) {
    let [ours, expected] = [ours, expected].map(|name| folder.exr(name).picture);
    let numbers = |picture: &claro::render::Picture| -> Vec<f32> {
        let layers = picture
            .layers
            .iter()
            .flatten()
            .flat_map(|l| [l.albedo, l.normal, l.direct]);
        picture
            .pixels
            .iter()
            .copied()
            .chain(layers)
            .flatten()
            .collect()
    };
    let (ours, expected) = (numbers(&ours), numbers(&expected));
    let same = ours
        .iter()
        .zip(&expected)
        .filter(|(a, b)| (*a - *b).abs() <= 0.01 * b.abs().max(0.01));
    assert!(expected.iter().any(|number| *number > 0.1));
    let share = same.count() as f32 / expected.len() as f32;
    assert!(share > 0.95, "only {share} of the numbers agree");
}

#[test]
fn waves_agree_with_the_single_kernel() {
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
#[ignore = "installs Intel's OpenCL for processors"]
fn intels_runtime_agrees() {
    let on_intel = || through("scripts/intel");
    assert_contains(&succeed(on_intel().arg("devices")), &["Intel(R) OpenCL"]);
    let (folder, flags) = (Folder::new(), "everything.ron --size 37x21 --spp 5");
    render(&folder, claro(), "cpu", "expected.exr", flags);
    for dialect in ["cpu", "gpu"] {
        render(&folder, on_intel(), dialect, "ours.exr", flags);
        assert_alike(&folder, "ours.exr", "expected.exr");
    }
}
