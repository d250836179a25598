//! The text of the two batch scripts. All that a user typed goes through [`quote`].

use super::Args;
use super::slurm::one_gpu_like;
use super::submission::{Submission, part_name};
use crate::cli::look::LookArgs;
use crate::cli::render::{self, Product};
use crate::cli::{Result, values};
use crate::output::Format;
use clap::ArgMatches;
use std::ffi::OsStr;

/// The file that the last job leaves when all went well.
pub const DONE: &str = "done";

/// The array's script. Each task looks up its share, and becomes a `claro render`.
pub fn render(
    Args {
        render: args,
        cluster,
    }: &Args,
    submission: &Submission,
    matches: &ArgMatches,
) -> Result<String> {
    let mut flags = values::typed::<render::Args>(matches);
    let mut replaced = vec!["output".to_owned(), "checkpoint".into(), "stats".into()];
    let mut words = Vec::new();
    if submission.product == Product::Picture {
        // The look is the merge's business.
        let look = values::typed::<LookArgs>(matches)
            .into_iter()
            .map(|(name, _)| name);
        replaced.extend(
            look.chain(["spp", "first-sample", "layers", "light-groups"].map(String::from)),
        );
        words.push(
            r#"--output="$work/$share.exr" --first-sample="$first" --spp="$((last - first + 1))""#
                .into(),
        );
        // The scene's own look may need them too.
        let whole = &submission.args;
        words.extend((args.layers || whole.shared.look.uses_aovs()).then(|| "--layers".into()));
        words.extend(
            whole
                .settings()
                .light_groups
                .then(|| "--light-groups".into()),
        );
    } else {
        replaced.push("frame-range".into());
        words.push(format!(
            r#"--output={} --frame-range="$share""#,
            quote(&submission.frames)?
        ));
    }
    words.push(match &args.long.checkpoint {
        Some(path) => format!(r#"--checkpoint={}."$share""#, quote(path)?),
        None => r#"--checkpoint="$work/$share.checkpoint""#.into(),
    });
    if let Some(path) = &args.shared.stats {
        words.push(format!(
            r#"--stats={}."$share".json"#,
            quote(path.with_extension(""))?
        ));
    }
    let gpus = cluster
        .gpus
        .as_ref()
        .and_then(|gpus| gpus.rsplit(':').next()?.parse::<u32>().ok());
    if gpus > Some(1) && args.shared.device.is_none() {
        words.push("--device=gpus".into());
    }
    flags.retain(|(name, _)| !replaced.contains(name));
    words.extend(flag_words(flags)?);
    words.extend(
        args.shared
            .path
            .as_ref()
            .map(quote)
            .transpose()?
            .map(|path| format!("-- {path}")),
    );

    let gpus = cluster
        .gpus
        .as_ref()
        .map(|it| format!("#SBATCH --gpus={it}\n"))
        .unwrap_or_default();
    let array = format!(
        "{gpus}#SBATCH --array=0-{}\n#SBATCH --requeue\n",
        submission.shares.len() - 1
    );
    let shares: Vec<_> = submission.shares.iter().map(part_name).collect();
    Ok(format!(
        "{}shares=({})\n\
         share=${{shares[$SLURM_ARRAY_TASK_ID]}}\n\
         first=${{share%-*}} last=${{share#*-}}\n\
         exec >>\"$work/$share.log\" 2>&1\n\
         echo \"$(date): $first to $last on $(hostname)\"\n\
         exec \"$claro\" render \\\n  {}",
        preamble(cluster, submission, &array)?,
        shares.join(" "),
        words.join(" \\\n  "),
    ))
}

/// The script that runs when every task has succeeded.
pub fn merge(
    Args {
        render: args,
        cluster,
    }: &Args,
    submission: &Submission,
    matches: &ArgMatches,
) -> Result<String> {
    let output = format!("--output={}", quote(&args.output)?);
    let command = match submission.product {
        Product::Picture => {
            let mut words = vec![output];
            // Tasks that stop at a time leave gaps by design.
            words.extend(
                (args.time.is_none() && args.long.first_sample == 0).then(|| "--no-gaps".into()),
            );
            words.extend(flag_words(values::typed::<LookArgs>(matches))?);
            words.extend(
                submission
                    .shares
                    .iter()
                    .map(|share| format!(r#""$work/{}.exr""#, part_name(share))),
            );
            format!("\"$claro\" merge \\\n  {}\n", words.join(" \\\n  "))
        }
        Product::Video => {
            let (first, last, fps) = (
                submission.all().start,
                submission.all().end - 1,
                args.motion.fps,
            );
            let output = quote(std::path::absolute(&args.output)?)?;
            let alpha = if args.shared.look.video_alpha {
                " --video-alpha"
            } else {
                ""
            };
            format!(
                "cd \"$work\"\n\"$claro\" merge --fps={fps}{alpha} --output={output} frame_{{{first:07}..{last:07}}}.png\n"
            )
        }
        Product::Frames => String::new(),
    };
    let changes_look = !Format::of(&args.output)?.holds_radiance() || args.shared.look.denoises();
    // Only the look needs a device, and then only one.
    let of_type = |it: &String| {
        format!(
            "gpus={}1",
            &it[..it.rfind(':').map_or(0, |colon| colon + 1)]
        )
    };
    let gpu = cluster
        .gpus
        .as_ref()
        .map(of_type)
        .or(one_gpu_like(&cluster.sbatch).map(Into::into));
    let gpu = gpu.filter(|_| submission.product == Product::Picture && changes_look);
    let preamble = preamble(
        cluster,
        submission,
        &gpu.map(|it| format!("#SBATCH --{it}\n"))
            .unwrap_or_default(),
    )?;
    Ok(format!(
        "{preamble}exec >>\"$work/merge.log\" 2>&1\n{command}touch \"$work/{DONE}\""
    ))
}

fn preamble(cluster: &super::ClusterArgs, submission: &Submission, more: &str) -> Result<String> {
    let options = [
        ("job-name", Some(submission.name.as_str())),
        ("partition", cluster.partition.as_deref()),
        ("time", cluster.time_limit.as_deref()),
    ];
    let lines =
        options.map(|(name, value)| value.map(|value| format!("#SBATCH --{name}={value}\n")));
    let lines: String = lines.into_iter().flatten().collect();
    let [claro, here, work] = [
        &std::env::current_exe()?,
        &std::env::current_dir()?,
        &submission.folder,
    ]
    .map(quote);
    Ok(format!(
        "#!/bin/bash\n{lines}#SBATCH --nodes=1\n{more}set -eu\nclaro={}\nwork={}\nmkdir -p \"$work\"\ncd {}\n",
        claro?, work?, here?
    ))
}

fn flag_words(flags: Vec<values::Flag>) -> Result<Vec<String>> {
    let word = |(name, value): values::Flag| match value {
        Some(value) => Ok(format!("--{name}={}", quote(value)?)),
        None => Ok(format!("--{name}")),
    };
    flags.into_iter().map(word).collect()
}

/// One word for the shell, whatever it holds.
fn quote(text: impl AsRef<OsStr>) -> Result<String> {
    let text = text.as_ref();
    let unicode = text
        .to_str()
        .ok_or_else(|| format!("{} is not UTF-8, as a batch script must be", text.display()))?;
    Ok(shlex::try_quote(unicode)?.into_owned())
}
