//! The command line: one file for each subcommand, and what they share.

mod devices;
pub mod scene_args;
mod terminal;

use clap::{Parser, Subcommand};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Instant;

type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T> = std::result::Result<T, Error>;

/// An interactive progressive path tracer for any OpenCL device.
#[derive(Parser)]
#[command(name = "claro", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the OpenCL devices
    Devices(devices::Args),
}

/// An end other than success or failure, with its own exit status.
#[derive(Debug, thiserror::Error)]
enum Exit {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Interrupted(String),
}

/// Wrong usage that clap cannot see.
fn usage(message: impl Into<String>) -> Error {
    Exit::Usage(message.into()).into()
}

/// When the program started.
fn started() -> Instant {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    *START
}

/// Runs the process's command line.
pub fn main() -> ExitCode {
    started();
    terminal::log_to_stderr();
    let cli = Cli::parse();
    let result = match cli.command {
        None => Err(usage("give a subcommand; `claro --help` lists them")),
        Some(Command::Devices(args)) => devices::run(&args),
    };
    ExitCode::from(report(result))
}

/// Says how a command ended, and gives its exit status.
fn report(result: Result<()>) -> u8 {
    let Err(error) = result else { return 0 };
    let (level, status) = match error.downcast_ref() {
        Some(Exit::Usage(_)) => (log::Level::Error, 2),
        Some(Exit::Interrupted(_)) => (log::Level::Info, 130),
        None => (log::Level::Error, 1),
    };
    log::log!(level, "{error}");
    status
}
