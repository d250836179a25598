//! Every design and dialect of the kernels, and other OpenCL implementations, agree with the default device.

use crate::common::{Folder, claro, repository, run, succeed};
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

/// The program on Oclgrind, with its checks on and their findings in the file `log`.
/// Its check for uninitialised values is off, because it takes a buffer that was filled to be uninitialised.
fn on_oclgrind(folder: &Folder) -> Command {
    let mut command = claro();
    command.envs([
        ("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
        ("OCLGRIND_DATA_RACES", "1"),
        ("OCLGRIND_CHECK_API", "1"),
        // It lacks instructions that the optimiser makes.
        (
            "OCLGRIND_BUILD_OPTIONS",
            "-cl-opt-disable -Dalways_inline=noinline",
        ),
    ]);
    command.env("OCLGRIND_LOG", folder.path("log"));
    command.env(
        "CLARO_CACHE_DIR",
        tempfile::tempdir_in(folder.path("")).unwrap().keep(),
    );
    command
}

/// The scene is matte, because Oclgrind would take many minutes to fill the tables of albedos.
#[test]
#[ignore = "needs Oclgrind"]
fn oclgrind_finds_no_race_and_no_access_out_of_bounds() {
    let (folder, flags) = (
        Folder::new(),
        "matte.ron --size 5x4 --spp 2 --max-bounces 3 --layers --cull --floor",
    );
    let assert_clean = || assert_eq!(String::from_utf8_lossy(&folder.bytes("log")), "");
    render(&folder, claro(), "cpu", "expected.exr", flags);
    for dialect in ["cpu", "gpu"] {
        render(&folder, on_oclgrind(&folder), dialect, "checked.exr", flags);
        assert_clean();
        assert_alike(&folder, "checked.exr", "expected.exr");
    }
    for (mut command, name) in [
        (claro(), "expected.png"),
        (on_oclgrind(&folder), "checked.png"),
    ] {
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
    assert_clean();
    folder.assert_same_pixels("checked.png", "expected.png");
}

#[test]
#[ignore = "installs Intel's OpenCL for processors"]
fn intels_runtime_agrees() {
    let mut install = Command::new(repository("scripts/from-conda"));
    let runtime = succeed(
        install
            .arg("intel-opencl-rt")
            .arg(repository("target/intel")),
    );
    let (folder, runtime) = (Folder::new(), std::path::Path::new(runtime.trim()));
    let mut intel = claro();
    intel.env("OCL_ICD_VENDORS", runtime.join("etc/OpenCL/vendors"));
    intel.env("LD_LIBRARY_PATH", runtime.join("lib"));
    let flags = "everything.ron --size 37x21 --spp 5";
    render(&folder, claro(), "cpu", "expected.exr", flags);
    render(&folder, intel, "cpu", "ours.exr", flags);
    assert_alike(&folder, "ours.exr", "expected.exr");
}
