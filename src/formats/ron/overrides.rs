//! `--set path=value`: changing one value in the text of a scene file, before that is read.

use super::{dialect, parse};
use crate::scene::error::{Error, Result, bail, fault, unknown};
use ron::value::RawValue;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::ops::Range;

/// The fields that map names to values. The rest of what a path passes through are records and lists.
const MAPS: [&str; 5] = ["materials", "views", "parts", "mix", "defines"];

/// Fields that say one thing in different ways, so that setting one removes the others.
const ALTERNATIVES: [&[&str]; 4] = [
    &["fov", "focal_length", "height", "fisheye", "panorama"],
    &["aperture", "f_stop"],
    &["intensity", "lumens", "watts"],
    &["file", "checker", "pattern"],
];

/// The text of a sound scene file, with the value at a dotted path replaced or added.
pub fn set(text: &str, path: &str, value: &str) -> Result<String> {
    let changed = || {
        let (range, new) = change(text, text, "", path, &as_ron(value))?;
        let text = [&text[..range.start], &new, &text[range.end..]].concat();
        parse(&text).map_err(|error| Error::new(error.cause))?;
        Ok(text)
    };
    changed().map_err(|error: Error| error.about(format!("--set {path}")))
}

/// What is not one value of RON, and a word in lower case, is a string.
fn as_ron(value: &str) -> String {
    let is_word =
        value.starts_with(char::is_lowercase) && !["true", "false", "inf"].contains(&value);
    match RawValue::from_ron(value) {
        Ok(raw) if !is_word => raw.trim().get_ron().into(),
        _ => format!("{value:?}"),
    }
}

/// What to put where in `whole`, for a path that starts at `node`, whose own key is `key`.
fn change(
    whole: &str,
    node: &str,
    key: &str,
    path: &str,
    value: &str,
) -> Result<(Range<usize>, String)> {
    let range = |part: &str| {
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        start..start + part.len()
    };
    if path.is_empty() {
        return Ok((range(node), value.into()));
    }
    let all = children(node)?;
    // A group's list is its only child.
    if let [(None, list)] = all[..]
        && list.starts_with('[')
        && !node.starts_with('[')
    {
        return change(whole, list, key, path, value);
    }
    let names = all.iter().enumerate().flat_map(|(index, (name, child))| {
        let names = [
            name.clone().or_else(|| name_of(child)),
            name.is_none().then(|| index.to_string()),
        ];
        names.into_iter().flatten().map(move |name| (name, *child))
    });
    let names: Vec<_> = names.collect();
    // A name may hold dots, so the longest that fits is meant.
    let fits = names.iter().filter_map(|(name, child)| {
        let rest = path.strip_prefix(name.as_str())?;
        Some((
            name,
            child,
            if rest.is_empty() {
                rest
            } else {
                rest.strip_prefix('.')?
            },
        ))
    });
    if let Some((name, child, rest)) = fits.min_by_key(|it| it.2.len()) {
        return change(whole, child, name, rest, value);
    }
    let alternatives = ALTERNATIVES
        .iter()
        .find(|it| it.contains(&path) && !node.starts_with(['{', '[']));
    if let Some((name, child)) = names
        .iter()
        .find(|(name, _)| alternatives.is_some_and(|it| it.contains(&name.as_str())))
        && let Some(start) = whole[..range(child).start].rfind(name.as_str())
    {
        return Ok((start..range(child).end, format!("{path}: {value}")));
    }
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let is_list = node.starts_with('[') || all.first().is_some_and(|it| it.0.is_none());
    let entry = match is_list {
        true if node.starts_with('[') && path == all.len().to_string() => value.into(),
        false if rest.is_empty() || !["materials", "views"].contains(&key) => {
            entry(node.starts_with('{'), path, value)?
        }
        _ => {
            return Err(unknown(
                "entry",
                first,
                names.iter().map(|it| it.0.as_str()),
            ));
        }
    };
    Ok(match all.last() {
        Some((_, last)) => (range(last).end..range(last).end, format!(", {entry}")),
        None => (range(node).end - 1..range(node).end - 1, entry),
    })
}

/// A new entry of a record or a map, with all that is missing on the way to its value.
fn entry(is_in_map: bool, path: &str, value: &str) -> Result<String> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    let value = match rest {
        "" => value.into(),
        _ if MAPS.contains(&key) && !is_in_map => format!("{{{}}}", entry(true, rest, value)?),
        "0" => format!("[{value}]"),
        _ => format!("({})", entry(false, rest, value)?),
    };
    match is_in_map {
        true => Ok(format!("{key:?}: {value}")),
        false
            if key
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_') =>
        {
            Ok(format!("{key}: {value}"))
        }
        false => bail!("{key:?} is not the name of a field"),
    }
}

fn name_of(record: &str) -> Option<String> {
    let mut fields = children(record).ok()?.into_iter();
    ron::from_str(fields.find(|it| it.0.as_deref() == Some("name"))?.1).ok()
}

/// The text of each value in a record, a map, a list or a tuple, with its key if it has one.
fn children(node: &str) -> Result<Vec<(Option<String>, &str)>> {
    let read = dialect().from_str::<Children>(node).ok();
    let read = read.filter(|it| !it.0.is_empty() || node.ends_with([')', ']', '}']));
    Ok(read
        .ok_or_else(|| fault!("{node} has no fields; set the whole of it"))?
        .0)
}

#[derive(Default)]
struct Children<'a>(Vec<(Option<String>, &'a str)>);

impl<'de> Deserialize<'de> for Children<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Children<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("fields")
    }

    fn visit_unit<E: de::Error>(self) -> std::result::Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> std::result::Result<Self, A::Error> {
        while let Some(value) = seq.next_element::<&RawValue>()? {
            self.0.push((None, value.trim().get_ron()));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<ron::Value, &RawValue>()? {
            self.0.push((key.into_rust().ok(), value.trim().get_ron()));
        }
        Ok(self)
    }
}
