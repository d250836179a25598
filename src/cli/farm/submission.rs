//! How a render is split among tasks, and where their files lie.

use super::Args;
use crate::cli::render::{self, Product, Subject};
use crate::cli::{Result, usage, values};
use crate::output::{self, checkpoint};
use std::ops::Range;
use std::path::PathBuf;

pub struct Submission {
    /// With what the scene says.
    pub args: render::Args,
    pub product: Product,
    /// Each task's samples of a picture, or its frames of a video.
    pub shares: Vec<Range<u32>>,
    /// The name of the jobs. Like the folder's, it differs for every other render.
    pub name: String,
    pub folder: PathBuf,
    /// The name, with `#`, of a video's frames.
    pub frames: PathBuf,
}

impl Submission {
    /// Reads the scene too, so that a mistake shows before the queue is waited for.
    pub fn new(
        Args {
            render: args,
            cluster,
        }: &Args,
        matches: &clap::ArgMatches,
    ) -> Result<Self> {
        args.check()?;
        args.outputs().try_for_each(output::check)?;
        let loaded = args.shared.load()?;
        let Subject {
            args,
            product,
            identity,
            timeline,
            ..
        } = Subject::new(args, matches, &loaded)?;
        let args = &*args;
        let work = match product {
            Product::Picture => args.samples()?,
            _ => {
                let frames = args.frames(&timeline)?;
                *frames.start()..frames.end() + 1
            }
        };
        for frame in work.clone().take_while(|_| product == Product::Frames) {
            identity.is_done(
                args,
                &timeline,
                frame,
                &output::numbered(&args.output, frame),
            )?;
        }
        if product == Product::Picture && args.shared.sampling.noise.is_some() {
            return Err(usage(
                "--noise cannot be split into parts of one picture. Give --spp",
            ));
        }
        // So that no task finds the leavings of a render with other flags, and takes them for its own.
        let flags = values::typed::<render::Args>(matches).into_iter();
        let all = flags.fold(identity.samples.without_names(), |all, (name, value)| {
            all.with_another(&format!("--{name}"), format!("{value:?}"))
        });
        let output = std::path::absolute(&args.output)?;
        let digest = all.with("output", output.to_string_lossy()).digest();
        let parent = cluster
            .work_dir
            .clone()
            .unwrap_or(output.with_added_extension("farm"));
        let folder = std::path::absolute(parent)?.join(&digest);
        Ok(Self {
            args: args.clone(),
            product,
            shares: split(work, cluster.tasks),
            name: format!("claro-{digest}"),
            frames: if product == Product::Video {
                folder.join("frame_#######.png")
            } else {
                output
            },
            folder,
        })
    }

    /// From the first share's start to the last one's end.
    pub fn all(&self) -> Range<u32> {
        self.shares[0].start..self.shares[self.shares.len() - 1].end
    }

    /// The share of the work that the files show to be done.
    pub fn progress(&self) -> f64 {
        let done: f64 = match self.product {
            Product::Picture => {
                let saved =
                    |it: &Range<u32>| self.folder.join(format!("{}.checkpoint", part_name(it)));
                self.shares
                    .iter()
                    .filter_map(|share| checkpoint::peek(&saved(share)))
                    .sum()
            }
            _ => self
                .all()
                .filter(|&n| output::numbered(&self.frames, n).exists())
                .count() as f64,
        };
        done / self.all().len() as f64
    }

    /// The first error in the jobs' logs, on a line of its own.
    pub fn first_error(&self) -> Option<String> {
        let paths = self
            .folder
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        let mut logs: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|it| it == "log"))
            .collect();
        // A task's own log says more than Slurm's, and its name starts with a digit.
        logs.sort();
        logs.into_iter().find_map(|path| {
            let log = std::fs::read_to_string(&path).ok()?;
            // Slurm begins its own with the name of its daemon.
            let line = log.lines().rfind(|line| line.contains("error: "))?;
            Some(format!("\n{}: {line}", path.file_name()?.display()))
        })
    }
}

/// What the files of a task are called.
pub fn part_name(share: &Range<u32>) -> String {
    format!("{}-{}", share.start, share.end - 1)
}

/// At most this many ranges, none empty, whose lengths differ by 1 at most.
fn split(work: Range<u32>, most: u32) -> Vec<Range<u32>> {
    let length = work.len() as u64;
    let count = length.min(most.into());
    let edge = |index: u64| work.start + (index * length / count) as u32;
    (0..count)
        .map(|index| edge(index)..edge(index + 1))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_split_evenly_and_no_task_is_empty() {
        assert_eq!(split(5..15, 4), [5..7, 7..10, 10..12, 12..15]);
        assert_eq!(split(1..3, 100), [1..2, 2..3]);
        assert_eq!(split(0..u32::MAX, 3)[2].end, u32::MAX);
    }
}
