//! Slurm's own commands.

use crate::cli::Result;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

/// Submits a script, to run once the job `after` has succeeded. Gives its id.
pub fn submit(script: &Path, after: Option<&str>, options: &[String]) -> Result<String> {
    let mut sbatch = Command::new("sbatch");
    sbatch.arg("--parsable").args(options);
    if let Some(job) = after {
        sbatch.args([
            &format!("--dependency=afterok:{job}"),
            "--kill-on-invalid-dep=yes",
        ]);
    }
    let said = run(sbatch.arg(script))?;
    // A cluster's name may follow the id.
    let id = said
        .lines()
        .last()
        .and_then(|line| line.split(';').next()?.trim().parse::<u64>().ok());
    Ok(id
        .ok_or_else(|| format!("sbatch gave no job id: {said}"))?
        .to_string())
}

pub fn cancel(job: &str) {
    if let Err(error) = run(Command::new("scancel").arg(job)) {
        log::warn!("job {job} is still queued: {error}");
    }
}

/// The states of those of these jobs, and of their tasks, that have not ended.
pub fn states(jobs: &[&str]) -> Result<Vec<String>> {
    // Asked for by its id, a job that Slurm has forgotten would be an error.
    let all = queue(&["--me", "--array", "--format=%F %T"])?;
    let each = all.lines().filter_map(|line| line.trim().split_once(' '));
    let ours = each.filter(|(job, _)| jobs.contains(job));
    Ok(ours.map(|(_, state)| state.into()).collect())
}

fn queue(flags: &[&str]) -> Result<String> {
    run(Command::new("squeue")
        .args(["--noheader", "--all"])
        .args(flags))
}

/// Two runs of one render would write the same checkpoints.
pub fn refuse_duplicate(name: &str) -> Result<()> {
    match queue(&["--name", name]) {
        Ok(jobs) if !jobs.trim().is_empty() => Err(format!(
            "this render is in the queue already. Wait for it, or run: scancel --name {name}"
        )
        .into()),
        // If Slurm is out of order, sbatch will say so.
        _ => Ok(()),
    }
}

fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => {
            format!("{name} was not found. Run this on a Slurm cluster, or see the scripts with --dry-run")
        }
        _ => format!("cannot run {name}: {cause}"),
    })?;
    if !output.status.success() {
        return Err(format!(
            "{name} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )
        .into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
