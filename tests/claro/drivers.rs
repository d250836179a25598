//! Every design and dialect of the kernels, and other OpenCL implementations, agree with the default device.

use crate::common::{Folder, claro, repository, run};
use std::process::Command;

/// It has instances, spheres, textures, glass, lamps and a sky, and enough triangles to be traced in waves.
fn scene() -> std::path::PathBuf {
    repository("tests/fixtures/everything.ron")
}

/// Renders to an EXR, and gives what was printed.
fn render(folder: &Folder, mut command: Command, dialect: &str, name: &str, flags: &str) -> String {
    command
        .env("CLARO_KERNELS", dialect)
        .arg("render")
        .arg(scene());
    command
        .arg("-o")
        .arg(folder.path(name))
        .args(flags.split(' '));
    run(&mut command, 0).1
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
        "--size 37x21 --spp 5 --max-bounces 40",
        "--size 5x3 --spp 37 --layers --cull --floor",
    ] {
        render(&folder, claro(), "cpu", "one.exr", flags);
        render(&folder, claro(), "gpu", "waves.exr", flags);
        assert_alike(&folder, "waves.exr", "one.exr");
    }
}

#[test]
#[ignore = "needs Oclgrind"]
fn oclgrind_finds_no_race_and_nothing_uninitialised() {
    let (folder, flags) = (
        Folder::new(),
        "--size 5x4 --spp 2 --max-bounces 4 --layers --cull --floor",
    );
    render(&folder, claro(), "cpu", "expected.exr", flags);
    let checked = || {
        let mut command = Command::new("oclgrind");
        command
            .args(["--data-races", "--uninitialized", "--check-api", "--log"])
            .arg(folder.path("log"));
        command
            .arg(claro().get_program())
            .env("CLARO_CACHE_DIR", folder.path("cache"));
        command
    };
    for dialect in ["cpu", "gpu"] {
        render(&folder, checked(), dialect, "checked.exr", flags);
        assert_eq!(String::from_utf8_lossy(&folder.bytes("log")), "");
        assert_alike(&folder, "checked.exr", "expected.exr");
    }
    for (mut command, name) in [(claro(), "expected.png"), (checked(), "checked.png")] {
        command
            .arg("post")
            .arg(folder.path("expected.exr"))
            .arg("-o")
            .arg(folder.path(name));
        run(
            command.args(["--denoise=fast", "--bloom=0.2", "--outlines", "--dither"]),
            0,
        );
    }
    assert_eq!(String::from_utf8_lossy(&folder.bytes("log")), "");
    folder.assert_same_pixels("checked.png", "expected.png");
}
