//! Running the program in a folder of its own, and reading the pictures that it leaves there.

use super::{claro, fail, read_json, run};
use claro::output::{self, Radiance};
use std::path::PathBuf;
use std::process::Command;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program, with arguments split as a shell would split them.
    pub fn claro(&self, line: &str) -> Command {
        let mut command = claro();
        command
            .current_dir(&self.0)
            .args(shlex::split(line).unwrap());
        command
    }

    /// The stderr of a command line that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        run(&mut self.claro(line), 0).1
    }

    /// The stderr of a command line that must end with this status.
    #[track_caller]
    pub fn fail(&self, line: &str, status: i32) -> String {
        fail(&mut self.claro(line), status)
    }

    #[track_caller]
    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Writes a shell script that stands in for a program, and gives a `PATH` that finds it first.
    pub fn mock(&self, program: &str, script: &str) -> String {
        self.write("script", format!("#!/bin/sh\n{script}\n"));
        // A file that this process has had open for writing may be busy in a child of another test.
        let mut install = Command::new("install");
        run(
            install
                .current_dir(&self.0)
                .args(["-D", "script", &format!("bin/{program}")]),
            0,
        );
        format!(
            "{}:{}",
            self.path("bin").display(),
            std::env::var("PATH").unwrap()
        )
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> serde_json::Value {
        read_json(self.path(name))
    }

    #[track_caller]
    pub fn exr(&self, name: &str) -> Radiance {
        output::read_radiance(&self.path(name)).unwrap()
    }

    /// The samples that an EXR says it holds, such as "0-15".
    #[track_caller]
    pub fn samples(&self, name: &str) -> String {
        self.exr(name).part.unwrap().samples.to_string()
    }

    #[track_caller]
    pub fn pixels(&self, name: &str) -> Vec<[u8; 4]> {
        output::read_pixels(&self.path(name)).unwrap().1
    }

    /// Two EXRs must show the same picture.
    #[track_caller]
    pub fn assert_same(&self, ours: &str, expected: &str) {
        let [ours, expected] = [self.exr(ours), self.exr(expected)].map(|it| it.picture);
        assert_eq!(ours.size, expected.size);
        assert_close(ours.pixels.as_flattened(), expected.pixels.as_flattened());
    }

    /// Two PNGs may differ only by rounding.
    #[track_caller]
    pub fn assert_same_pixels(&self, ours: &str, expected: &str) {
        let [ours, expected] = [self.pixels(ours), self.pixels(expected)].map(Vec::into_flattened);
        assert_eq!(ours.len(), expected.len());
        let worst = ours
            .iter()
            .zip(&expected)
            .map(|(a, b)| a.abs_diff(*b))
            .max();
        assert!(worst <= Some(1), "pixels differ by {worst:?}");
    }
}

/// Each number must be within 1e-4 of the one expected, as a share of it, and some must not be 0.
#[track_caller]
pub fn assert_close(ours: &[f32], expected: &[f32]) {
    assert_eq!(ours.len(), expected.len());
    assert!(expected.iter().any(|&x| x != 0.0), "all is zero");
    for (index, (a, b)) in ours.iter().zip(expected).enumerate() {
        assert!(
            (a - b).abs() <= 1e-4 * b.abs().max(0.01),
            "number {index} is {a}, not {b}"
        );
    }
}
