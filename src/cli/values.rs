//! Reading the values of flags, with messages that show a good one.

use crate::output::real_path;
use crate::render::Region;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, parser::ValueSource};
use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt::Display;
use std::ops::{RangeBounds, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// "1920x1080".
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text.split_once(['x', 'X', '×']);
    let sides = sides.and_then(|(w, h)| Some([w.trim().parse().ok()?, h.trim().parse().ok()?]));
    let sides = sides.ok_or("expected a width and a height, such as 1920x1080")?;
    crate::output::check_size(sides)?;
    Ok(sides.map(|n| n as u32))
}

/// "640x360+100+50": a size, then its left and top edges.
pub fn region(text: &str) -> Result<Region, String> {
    let expected = "expected a size, a left edge and a top edge, such as 640x360+100+50";
    let [sides, left, top] = text
        .split('+')
        .collect::<Vec<_>>()
        .try_into()
        .or(Err(expected))?;
    let edge = |text: &str| text.trim().parse::<u16>().map(u32::from).or(Err(expected));
    Ok(Region {
        origin: [edge(left)?, edge(top)?],
        size: size(sides)?,
    })
}

/// The name of a picture or a video that is to be written.
pub fn output() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| crate::output::Format::of(&path).map(|_| path))
}

/// Refuses to write one file twice, or over one that is read.
pub fn distinct<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> super::Result<()> {
    let inputs = inputs.into_iter().filter_map(|path| real_path(path).ok());
    let mut taken: HashSet<_> = inputs.collect();
    for path in outputs {
        let path = path.as_ref();
        if !taken.insert(real_path(path)?) {
            let message = format!(
                "{} is also an input or another output. Choose another name",
                path.display()
            );
            return Err(super::usage(message));
        }
    }
    Ok(())
}

/// "30s", "1h 30m", or a number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let parsed = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let expected = "expected a duration above zero, such as 500ms, 30s, 5m or 2h";
    parsed.filter(|time| !time.is_zero()).ok_or(expected.into())
}

/// A count that is at least 1.
pub fn positive() -> impl TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(1..)
}

/// A number in a range, which also keeps out NaN.
pub fn number(
    range: impl RangeBounds<f32> + Clone,
    expected: impl Display + Clone,
) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|x| range.contains(x));
        number.ok_or_else(|| format!("expected {expected}"))
    }
}

pub fn within(range: RangeInclusive<f32>) -> impl TypedValueParser<Value = f32> {
    let expected = format!("a number from {} to {}", range.start(), range.end());
    number(range, expected)
}

/// One of some named values. It keeps clap out of the folders that own the types.
pub fn one_of<T>(names: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync,
{
    PossibleValuesParser::new(names.iter().map(|(name, _)| name)).try_map(|given| {
        let known = names.iter().find(|(name, _)| *name == given);
        known.map(|(_, value)| *value).ok_or("unknown name")
    })
}

/// A flag's long name, and its value as typed.
pub type Flag = (String, Option<OsString>);

/// Those flags of `A` that the user typed, each as often as it was.
pub fn typed<A: clap::Args>(matches: &ArgMatches) -> Vec<Flag> {
    let command = A::augment_args(clap::Command::new("flags"));
    let is_typed = |arg: &&clap::Arg| {
        matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let each = command.get_arguments().filter(is_typed).filter_map(|arg| {
        let (name, takes_values) = (arg.get_long()?, arg.get_action().takes_values());
        let values = matches.get_raw(arg.get_id().as_str())?;
        Some(values.map(move |value| (name.to_owned(), takes_values.then(|| value.into()))))
    });
    each.flatten().collect()
}
