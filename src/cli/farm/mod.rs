//! `claro farm`: a render as a Slurm job array, and a job that merges what its tasks made.

mod scripts;
mod slurm;
mod submission;

use super::terminal::{Terminal, print};
use super::{Result, render, values};
use crate::output;
use slurm::State;
use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use submission::Submission;

/// What Slurm says of the jobs, and what their scripts do before each opens a log of its own.
const SLURM_LOG: &str = "slurm.log";
/// How often the scheduler is asked about the jobs. It serves many users.
const POLL: Duration = Duration::from_secs(2);
/// How long it may fail to answer, as it does when it is busy or restarts.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
#[group(id = "farm")]
pub struct Args {
    #[command(flatten)]
    render: render::Args,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
struct ClusterArgs {
    /// How many tasks share the frames, or the samples of one picture
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    tasks: u32,
    /// The partition to run in
    #[arg(long, value_name = "NAME", value_parser = word)]
    partition: Option<String>,
    /// The GPUs of each task, such as 1 or h100:2. A task uses all that it gets
    #[arg(long, value_name = "[TYPE:]N", value_parser = word)]
    gpus: Option<String>,
    /// Each task's limit, as a duration such as 2h, or as Slurm writes it
    #[arg(long, value_name = "DURATION", value_parser = time_limit)]
    time_limit: Option<String>,
    /// Any other option of sbatch, such as --sbatch=--account=lab
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// A folder that all nodes see, for scripts, logs, parts and checkpoints [default: FILE.farm]
    #[arg(long, value_name = "FOLDER")]
    work_dir: Option<PathBuf>,
    /// Print the scripts, and submit nothing
    #[arg(long, visible_alias = "print", conflicts_with = "wait")]
    dry_run: bool,
    /// Show the progress until the jobs end. Ctrl-C leaves them running
    #[arg(long)]
    wait: bool,
}

/// A value that may stand in an `#SBATCH` line as it is.
fn word(text: &str) -> std::result::Result<String, String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,:+".contains(c);
    let is_word = !text.is_empty() && text.chars().all(is_plain);
    is_word
        .then(|| text.into())
        .ok_or("expected letters, digits and _-.,:+".into())
}

/// In Slurm's form, where a bare number is minutes.
fn time_limit(text: &str) -> std::result::Result<String, String> {
    if text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || ":-".contains(c))
    {
        return Ok(text.into());
    }
    Ok(values::duration(text)?
        .as_secs()
        .div_ceil(60)
        .max(1)
        .to_string())
}

pub fn run(args: &Args, matches: &clap::ArgMatches, terminal: &Terminal) -> Result<()> {
    let submission = Submission::new(args, matches)?;
    let scripts = [
        ("render.sh", scripts::render(args, &submission, matches)?),
        ("merge.sh", scripts::merge(args, &submission, matches)?),
    ];
    let [render, merge] = scripts
        .each_ref()
        .map(|(name, _)| submission.folder.join(name));
    if args.cluster.dry_run {
        return scripts.iter().try_for_each(|(_, text)| print(text));
    }
    slurm::refuse_duplicate(&submission.name, &args.cluster.sbatch)?;
    let made = std::fs::create_dir_all(&submission.folder);
    made.map_err(|cause| format!("cannot create {}: {cause}", submission.folder.display()))?;
    let _ = std::fs::remove_file(submission.folder.join(scripts::DONE));
    for (name, text) in &scripts {
        output::replace(&submission.folder.join(name), |file| {
            writeln!(file, "{text}")
        })?;
    }
    let (log, options) = (submission.folder.join(SLURM_LOG), &args.cluster.sbatch);
    // It holds the errors of this submission alone.
    let _ = std::fs::remove_file(&log);
    let array = slurm::submit(&render, &log, None, options)?;
    let last =
        slurm::submit(&merge, &log, Some(&array), options).inspect_err(|_| array.cancel())?;
    let (tasks, array_id, last_id) = (submission.shares.len(), &array.id, &last.id);
    print(format_args!(
        "submitted job {array_id} with {tasks} tasks, and job {last_id} to finish"
    ))?;
    log::info!("their logs are in {}", submission.folder.display());
    if args.cluster.wait {
        wait(args, &submission, [&array, &last], terminal)?;
    }
    Ok(())
}

fn wait(
    args: &Args,
    submission: &Submission,
    jobs: [&slurm::Job; 2],
    terminal: &Terminal,
) -> Result<()> {
    let (bar, mut answered_at, mut noted) = (terminal.bar(), Instant::now(), HashSet::new());
    loop {
        let mut states = match slurm::states(jobs) {
            Ok(states) => states,
            Err(_) if answered_at.elapsed() < PATIENCE => {
                std::thread::sleep(POLL);
                continue;
            }
            Err(error) => return Err(format!("{error}. The jobs may still be running").into()),
        };
        answered_at = Instant::now();
        // A job that could not open its log, or never got a node, says why only here.
        for State {
            name,
            state,
            reason,
        } in &states
        {
            let is_held = reason.to_lowercase().contains("held");
            let has_failed = !["COMPLETED", "CANCELLED", "PREEMPTED"].contains(&&**state)
                && State::is_end(state);
            if (is_held || has_failed) && noted.insert(name.clone()) {
                let line = format!("job {name} is {state}: {reason}");
                let log = File::options()
                    .append(true)
                    .create(true)
                    .open(submission.folder.join(SLURM_LOG));
                let _ = log.and_then(|mut log| writeln!(log, "error: {line}"));
                log::warn!("{line}");
            }
        }
        states.retain(|it| !State::is_end(&it.state));
        if states.is_empty() {
            break;
        }
        let running = states.iter().filter(|it| it.state == "RUNNING").count();
        bar.show(
            submission.progress(),
            format!("{running} running, {} waiting", states.len() - running),
        );
        std::thread::sleep(POLL);
    }
    if !submission.folder.join(scripts::DONE).exists() {
        let (folder, said) = (
            submission.folder.display(),
            submission.first_error().unwrap_or_default(),
        );
        let advice = "The same command goes on from the checkpoints";
        return Err(format!(
            "the jobs ended without finishing: see the logs in {folder}. {advice}{said}"
        )
        .into());
    }
    log::info!("saved {}", args.render.output.display());
    Ok(())
}
