//! What the tests share: the program, a device, and ways to run and wait for things.

mod folder;

pub use folder::{Folder, assert_close};

use claro::device::Device;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

/// The program under test.
pub fn claro() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_claro"));
    // The user's own layout is neither read nor written.
    command.env("CLARO_CONFIG_DIR", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// A path within the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The default device, newly opened.
pub fn device() -> Device {
    Device::open(&claro::device::choose(None, None).unwrap()).unwrap()
}

/// Runs a command that must end with this status, and gives its stdout and stderr.
#[track_caller]
pub fn run(command: &mut Command, status: i32) -> (String, String) {
    let Output {
        status: got,
        stdout,
        stderr,
    } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
    assert_eq!(got.code(), Some(status), "{command:?}\n{stdout}{stderr}");
    (stdout, stderr)
}

/// The stdout of a command that must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    run(command, 0).0
}

/// The stderr of a command that must fail with this status.
#[track_caller]
pub fn fail(command: &mut Command, status: i32) -> String {
    run(command, status).1
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}

#[track_caller]
pub fn read_json(path: impl AsRef<Path>) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Waits for something that another process brings about. The limit only ends a hang.
#[track_caller]
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::null()).spawn().unwrap())
    }

    /// Sends a signal, such as "INT".
    pub fn signal(&self, name: &str) {
        let pid = self.0.id().to_string();
        succeed(Command::new("sh").args(["-c", "kill -s $0 $1", name, &pid]));
    }

    /// Waits for its exit status.
    pub fn status(&mut self) -> Option<i32> {
        wait_until("it exits", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
