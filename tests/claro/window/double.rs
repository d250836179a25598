//! Builds the strict driver in `tests/double`, and shows that it catches what it should.

use super::desktop::Desktop;
use crate::common::{assert_contains, fail, repository, succeed};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// What it says when the last OpenCL object has been released.
pub const CLEAN: &str = "double: all released";

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let link = [
        "-shared",
        "-fPIC",
        "-Wl,-Bsymbolic,--no-as-needed",
        "-lOpenCL",
        "-ldl",
    ];
    compile(
        "libdouble.so",
        &["launches.c", "limits.c", "objects.c", "sharing.c"],
        &link,
    )
});

/// Builds C files, which are named from `tests/double`.
pub fn compile(name: &str, sources: &[&str], link: &[&str]) -> PathBuf {
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    // Another run of the tests may have the old one loaded.
    let draft = built.with_added_extension(std::process::id().to_string());
    let mut cc = Command::new("cc");
    cc.current_dir(repository("tests/double"))
        .args(["-Wall", "-Werror", "-pthread"]);
    succeed(cc.args(sources).args(link).arg("-o").arg(&draft));
    std::fs::rename(draft, &built).unwrap();
    built
}

/// Puts the double, in the modes that `double.h` lists, between a command and PoCL.
pub fn behind(mut command: Command, modes: &str) -> Command {
    command
        .env("OPENCL_DYLIB_PATH", &*LIBRARY)
        .env("DOUBLE", modes);
    command.env("OCL_ICD_VENDORS", "pocl.icd");
    command
}

#[test]
fn the_double_catches_each_broken_rule() {
    let sinner = compile(
        "sinner",
        &["sinner.c"],
        &[LIBRARY.to_str().unwrap(), "-lOpenCL", "-lGL", "-lX11"],
    );
    let desktop = Desktop::start();
    succeed(&mut desktop.on(Command::new(&sinner)));
    for (sin, verdict) in [
        ("unacquired", "touches an image that is not acquired"),
        ("draw-before-release", "GL drew before"),
        ("draw-before-finish", "GL drew before"),
        ("delete-first", "deleted first"),
        ("leak", "objects leaked"),
    ] {
        assert_contains(
            &fail(desktop.on(Command::new(&sinner)).arg(sin), 97),
            &[verdict],
        );
    }
}
