//! What the user sees: results on stdout, and messages and a progress bar on stderr.

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use log::{Level, LevelFilter};
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

const STEPS: f64 = 10_000.0;

#[derive(Clone)]
pub struct Terminal {
    /// When the program started.
    pub started: Instant,
    /// Messages are printed through this, so that they do not tear a bar.
    bars: MultiProgress,
    /// Takes the place of the bars and of Ctrl-C, for a render that the window has started.
    watcher: Option<(Watcher, Arc<AtomicBool>)>,
}

/// Hears of the share that is done, and of what is under way.
type Watcher = Arc<dyn Fn(f64, String) + Send + Sync>;

impl log::Log for Terminal {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        // Other crates' remarks are of use only in debugging.
        metadata.target().starts_with("claro") || log::max_level() > Level::Info
    }

    fn log(&self, record: &log::Record) {
        let prefix = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            Level::Info => "",
            _ => &format!("[{:.3} s] ", self.started.elapsed().as_secs_f64()),
        };
        if self.enabled(record.metadata()) {
            let _ = self
                .bars
                .suspend(|| writeln!(std::io::stderr(), "{prefix}{}", record.args()));
        }
    }

    fn flush(&self) {}
}

impl Terminal {
    /// Shows messages down to the level in `CLARO_LOG`, which is `info` by default.
    pub fn open() -> Self {
        let terminal = Self {
            started: Instant::now(),
            bars: MultiProgress::new(),
            watcher: None,
        };
        let level = std::env::var("CLARO_LOG").ok();
        let level = level.and_then(|name| name.parse().ok());
        log::set_max_level(level.unwrap_or(LevelFilter::Info));
        let _ = log::set_logger(Box::leak(Box::new(terminal.clone())));
        terminal
    }

    #[cfg(feature = "window")]
    pub fn watched(watcher: Watcher, cancelled: Arc<AtomicBool>) -> Self {
        let bars = MultiProgress::with_draw_target(indicatif::ProgressDrawTarget::hidden());
        Self {
            started: Instant::now(),
            bars,
            watcher: Some((watcher, cancelled)),
        }
    }

    /// From now on the first signal sets this flag, and the second ends the process.
    pub fn interruption(&self) -> super::Result<Arc<AtomicBool>> {
        if let Some((_, cancelled)) = &self.watcher {
            return Ok(cancelled.clone());
        }
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = interrupted.clone();
        ctrlc::set_handler(move || {
            if flag.swap(true, Relaxed) {
                crate::device::exit(crate::device::INTERRUPTED);
            }
        })?;
        Ok(interrupted)
    }

    pub fn bar(&self) -> Bar {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {wide_msg}");
        let bar = ProgressBar::new(STEPS as u64).with_finish(ProgressFinish::AndClear);
        let bar = bar.with_style(style.expect("the template is valid"));
        Bar(self.bars.add(bar), self.watcher.clone().map(|it| it.0))
    }
}

/// Prints a result. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: impl std::fmt::Display) -> super::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to the standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> super::Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// A progress bar with the time left. It shows only on a terminal, and goes when dropped.
pub struct Bar(ProgressBar, Option<Watcher>);

impl Bar {
    pub fn show(&self, fraction: f64, message: String) {
        if let Some(watcher) = &self.1 {
            return watcher(fraction, message);
        }
        if self.0.position() == 0 && fraction == 0.0 {
            // Start-up says nothing about the pace of what follows.
            self.0.reset_eta();
        }
        self.0.set_position((fraction * STEPS) as u64);
        self.0.set_message(match self.0.position() {
            0 => message,
            _ => format!("{:#} left, {message}", HumanDuration(self.0.eta())),
        });
    }
}
