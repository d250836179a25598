//! Slurm's own commands.

use crate::cli::Result;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

/// The options that ask for GPUs or say how to use them, besides `-G`. sbatch takes any unique start of a name.
const GPU_OPTIONS: [&str; 13] = [
    "gpus",
    "gpus-per-node",
    "gpus-per-socket",
    "gpus-per-task",
    "gres",
    "gres-flags",
    "gpu-bind",
    "gpu-freq",
    "cpus-per-gpu",
    "mem-per-gpu",
    "ntasks-per-gpu",
    "tres-per-task",
    "tres-bind",
];

pub struct Job {
    pub id: String,
    /// Where `--clusters` sent it.
    cluster: Option<String>,
}

/// One job or task, as the queue has it.
pub struct State {
    pub name: String,
    pub state: String,
    pub reason: String,
}

impl State {
    pub fn is_end(state: &str) -> bool {
        let ends = "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT";
        ends.split(' ').any(|it| it == state)
    }
}

/// The user's options, each with its value where that is a word of its own.
fn grouped(options: &[String]) -> impl Iterator<Item = &[String]> {
    options.chunk_by(|_, next| !next.starts_with('-'))
}

/// The long name of an option, as far as it was typed.
fn long_name(option: &[String]) -> Option<&str> {
    option[0].strip_prefix("--")?.split(['=', ' ']).next()
}

/// `--gres` is for licences and scratch space too.
fn is_for_gpus(option: &[String]) -> bool {
    match long_name(option) {
        Some("gres" | "tres-per-task" | "tres-bind") => option.concat().contains("gpu"),
        Some(name) => {
            let (distinct, starts) = (
                name.contains("gpu") || name.contains("-per-g"),
                |it: &&str| it.starts_with(name),
            );
            GPU_OPTIONS.contains(&name) || (distinct && GPU_OPTIONS.iter().any(starts))
        }
        None => option[0].starts_with("-G"),
    }
}

/// The option for one GPU, in the form in which these options ask for some.
pub fn one_gpu_like(options: &[String]) -> Option<&'static str> {
    let asked = grouped(options).find(|it| is_for_gpus(it))?;
    Some(if long_name(asked) == Some("gres") {
        "gres=gpu:1"
    } else {
        "gpus=1"
    })
}

/// Submits a script, whose early errors go to `log`. One that runs `after` another job has succeeded
/// goes to that job's cluster, and takes none of its options for GPUs.
pub fn submit(script: &Path, log: &Path, after: Option<&Job>, options: &[String]) -> Result<Job> {
    // Slurm reads a % as a pattern, unless the name has a backslash, which it then takes for an escape.
    let log = log.to_string_lossy();
    let log = if log.contains('\\') {
        log.replace('\\', r"\\")
    } else {
        log.replace('%', "%%")
    };
    let mut sbatch = Command::new("sbatch");
    sbatch.args([
        "--parsable",
        "--open-mode=append",
        &format!("--output={log}"),
    ]);
    sbatch.args(
        grouped(options)
            .filter(|it| after.is_none() || !is_for_gpus(it))
            .flatten(),
    );
    if let Some(job) = after {
        sbatch.args([
            &format!("--dependency=afterok:{}", job.id),
            "--kill-on-invalid-dep=yes",
        ]);
        sbatch.args(job.cluster_option());
        for name in GPU_OPTIONS {
            sbatch.env_remove(format!("SBATCH_{}", name.to_uppercase().replace('-', "_")));
        }
    }
    let said = run(sbatch.arg(script))?;
    let mut fields = said.lines().last().unwrap_or_default().trim().split(';');
    let id = fields.next().filter(|it| it.parse::<u64>().is_ok());
    Ok(Job {
        id: id
            .ok_or_else(|| format!("sbatch gave no job id: {said}"))?
            .into(),
        cluster: fields.next().map(Into::into),
    })
}

impl Job {
    fn cluster_option(&self) -> Option<String> {
        self.cluster.as_ref().map(|it| format!("--clusters={it}"))
    }

    pub fn cancel(&self) {
        if let Err(error) = run(Command::new("scancel")
            .args(self.cluster_option())
            .arg(&self.id))
        {
            log::warn!("job {} is still queued: {error}", self.id);
        }
    }
}

/// The states of these jobs of one cluster, and of their tasks. Slurm forgets those that have ended after some minutes.
pub fn states(jobs: [&Job; 2]) -> Result<Vec<State>> {
    // Asked for by its id, a job that Slurm has forgotten would be an error.
    let flags = ["--me", "--array", "--states=all", "--format=%F %T %i %r"];
    let all = queue(
        flags
            .map(String::from)
            .into_iter()
            .chain(jobs[0].cluster_option()),
    )?;
    let state = |line: &str| {
        let mut words = line.trim().splitn(4, ' ');
        words
            .next()
            .filter(|id| jobs.iter().any(|job| job.id == *id))?;
        let [state, name, reason] = [(); 3].map(|()| words.next().unwrap_or_default().into());
        Some(State {
            name,
            state,
            reason,
        })
    };
    Ok(all.lines().filter_map(state).collect())
}

fn queue(flags: impl IntoIterator<Item = String>) -> Result<String> {
    run(Command::new("squeue")
        .args(["--noheader", "--all"])
        .args(flags))
}

/// Two runs of one render would write the same checkpoints.
pub fn refuse_duplicate(name: &str, options: &[String]) -> Result<()> {
    let is_for_clusters = |it: &&[String]| {
        it[0].starts_with("-M") || matches!(long_name(it), Some("cluster" | "clusters"))
    };
    let clusters = grouped(options).filter(is_for_clusters).flatten().cloned();
    // With --clusters, squeue prints each one's name whether or not it has such a job.
    let is_job = |line: &str| !line.trim().is_empty() && !line.starts_with("CLUSTER: ");
    match queue(
        ["--name", name]
            .map(String::from)
            .into_iter()
            .chain(clusters),
    ) {
        Ok(jobs) if jobs.lines().any(is_job) => Err(format!(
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
