//! The command line: one file for each subcommand, and what they share.

mod bench;
mod convert;
mod devices;
mod doctor;
mod farm;
mod finish;
mod info;
mod look;
mod manual;
mod merge;
mod oidn;
mod post;
mod render;
mod scene_args;
mod shared;
mod terminal;
mod values;
#[cfg(feature = "window")]
mod view;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::process::ExitCode;

type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T> = std::result::Result<T, Error>;

/// An interactive progressive path tracer for any OpenCL device.
#[derive(Parser)]
#[command(name = "claro", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Action>,
    #[cfg(feature = "window")]
    #[command(flatten)]
    window: view::Args,
}

#[derive(Subcommand)]
enum Action {
    /// Render a picture or a video, without a window
    Render(Box<render::Args>),
    /// Split a render into Slurm jobs
    Farm(Box<farm::Args>),
    /// Add up the parts of a render, or join frames into a video
    Merge(merge::Args),
    /// Denoise and tone-map a saved EXR
    Post(post::Args),
    /// Say what a scene holds
    Info(Box<info::Args>),
    /// Write a model as a scene file that stands alone
    Convert(Box<convert::Args>),
    /// Measure speed, start times and memory
    Bench(Box<bench::Args>),
    /// List the OpenCL devices
    Devices(devices::Args),
    /// Try the drivers, the window and a known scene, and write a report
    Doctor(doctor::Args),
    /// Print a script that completes claro's flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    Manual { folder: std::path::PathBuf },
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

/// Runs the process's command line.
pub fn main() -> ExitCode {
    crate::device::keep_ignoring_hangups();
    let terminal = &terminal::Terminal::open();
    if std::env::args_os().skip(1).eq([oidn::SERVE]) {
        return report(oidn::serve()).into();
    }
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let typed = matches.subcommand().map_or(&matches, |(_, typed)| typed);
    let result = match cli.command {
        #[cfg(feature = "window")]
        None => crate::device::exit(report(view::run(&cli.window, terminal.started))),
        #[cfg(not(feature = "window"))]
        None => Err(usage(
            "this build has no window. Name a subcommand, such as `claro render`",
        )),
        // A device that was not needed may still be compiling.
        Some(Action::Render(args)) => {
            crate::device::exit(report(render::run(&args, typed, terminal)))
        }
        Some(Action::Farm(args)) => farm::run(&args, typed, terminal),
        Some(Action::Merge(args)) => merge::run(&args, terminal),
        Some(Action::Post(args)) => post::run(&args),
        Some(Action::Info(args)) => info::run(&args),
        Some(Action::Convert(args)) => convert::run(&args),
        Some(Action::Bench(args)) => bench::run(&args),
        Some(Action::Devices(args)) => devices::run(&args),
        Some(Action::Doctor(args)) => doctor::run(&args),
        Some(Action::Completions { shell }) => manual::completions(shell, Cli::command()),
        Some(Action::Manual { folder }) => manual::pages(&folder, Cli::command()),
    };
    ExitCode::from(report(result))
}

/// Says how a command ended, and gives its exit status.
fn report(result: Result<()>) -> u8 {
    let Err(error) = result else { return 0 };
    let (level, status) = match error.downcast_ref() {
        Some(Exit::Usage(_)) => (log::Level::Error, 2),
        Some(Exit::Interrupted(_)) => (log::Level::Info, crate::device::INTERRUPTED),
        None => (log::Level::Error, 1),
    };
    log::log!(level, "{error}");
    status
}
