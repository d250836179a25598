//! MTL files: finding them, and reading their statements as they are written.

use crate::formats::common::context::ReadContext;
use crate::formats::common::names::{self, blame_encoding, raw_text, shown};
use crate::formats::common::words::{
    Read, first_word, float, number, numbers, statements, unpadded, words,
};
use crate::scene::error::{Result, bail};
use glam::{Vec2, Vec3};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

const NUMBERS: &[&str] = &[
    "ka", "kd", "ks", "ke", "tf", "kt", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps", "pc",
    "pcr", "aniso", "anisor",
];
const MAPS: &[&str] = &[
    "map_kd",
    "map_ks",
    "map_ke",
    "map_ns",
    "map_d",
    "map_pr",
    "map_pm",
    "map_bump",
    "bump",
    "map_kn",
    "norm",
    "map_opacity",
    "map_tr",
];

/// One `newmtl`. Its keywords are in lower case.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub file: PathBuf,
    /// Blender gives `Ns`, `Ka` and `illum` meanings of its own.
    pub is_from_blender: bool,
    /// A single number stands three times.
    pub numbers: BTreeMap<&'static str, Vec3>,
    pub maps: BTreeMap<&'static str, Map>,
}

pub struct Map {
    pub file: String,
    pub offset: Vec2,
    pub scale: Vec2,
    pub bump: f32,
    pub clamp: bool,
    pub channel: Option<u8>,
}

/// The entries of the files that `mtllib` lines name, and whether all of those were found.
pub fn read(lines: &[&str], model: &Path, context: &ReadContext) -> Result<(Vec<Entry>, bool)> {
    let (mut files, mut missing, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let find = |name: &str| context.find(model, name);
    for line in lines.iter().filter(|line| seen.insert(**line)) {
        match find(line) {
            Some(file) => files.push(file),
            None => file_names(line).for_each(|name| match find(&name) {
                Some(file) => files.push(file),
                None => missing.push(name),
            }),
        }
    }
    if files.is_empty() {
        // People rename a model and its material file together.
        files.extend(Some(model.with_extension("mtl")).filter(|file| file.is_file()));
    }
    for name in &missing {
        let (name, blame) = (shown(name), blame_encoding(name));
        context.warn(
            model,
            format!("the material file {name:?} is missing{blame}"),
        );
    }
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    for file in files.iter().filter(|file| seen.insert(*file)) {
        if !file
            .metadata()
            .is_ok_and(|about| about.is_file() && about.len() == 0)
        {
            let bytes = context.read(file)?;
            entries.extend(parse(&raw_text(&bytes), file, context).map_err(|e| e.in_file(file))?);
        }
    }
    Ok((entries, missing.is_empty()))
}

/// The names on one line. A name may hold spaces, so each runs to its `.mtl`.
fn file_names(line: &str) -> impl Iterator<Item = String> {
    let words: Vec<_> = words(line)
        .map(|w| w.trim_end_matches('\\').trim_matches('"'))
        .collect();
    let names = words.split_inclusive(|word| word.to_ascii_lowercase().ends_with(".mtl"));
    names
        .map(|name| name.join(" "))
        .collect::<Vec<_>>()
        .into_iter()
}

fn parse(text: &str, file: &Path, context: &ReadContext) -> Result<Vec<Entry>> {
    if unpadded(text).contains('\0') {
        bail!("it is damaged, or is not MTL: it is not text");
    }
    let is_from_blender = text.starts_with("# Blender");
    let mut entries = Vec::<Entry>::new();
    for (keyword, rest) in statements(unpadded(text)) {
        let among = |known: &[&'static str]| {
            known
                .iter()
                .copied()
                .find(|known| keyword.eq_ignore_ascii_case(known))
        };
        if keyword.eq_ignore_ascii_case("newmtl") {
            entries.push(Entry {
                name: names::name(rest),
                file: file.into(),
                is_from_blender,
                ..Entry::default()
            });
        } else if let (Some(entry), Some(keyword)) = (entries.last_mut(), among(NUMBERS)) {
            let value = value(rest).map_err(|e| e.within(text))?;
            entry.numbers.extend(value.map(|value| (keyword, value)));
        } else if let Some(map) = is_map(keyword).then(|| map(rest)).flatten() {
            context.mention(file, &map.file);
            if let (Some(entry), Some(keyword)) = (entries.last_mut(), among(MAPS)) {
                entry.maps.insert(keyword, map);
            }
        }
    }
    Ok(entries)
}

fn is_map(keyword: &str) -> bool {
    let keyword = keyword.to_ascii_lowercase();
    keyword.starts_with("map_") || ["bump", "norm", "disp", "decal", "refl"].contains(&&*keyword)
}

/// Colours given as a spectrum or in XYZ are left at their defaults.
fn value(text: &str) -> Read<'_, Option<Vec3>> {
    let text = match first_word(text) {
        ("spectral" | "xyz" | "", _) => return Ok(None),
        ("-halo", rest) => rest,
        _ => text,
    };
    let (values, count) = numbers(text, 1, number)?;
    Ok(Some(if count == 3 {
        values.into()
    } else {
        Vec3::splat(values[0])
    }))
}

/// Options, and then a name that may hold spaces.
fn map(mut text: &str) -> Option<Map> {
    let mut map = Map {
        file: String::new(),
        offset: Vec2::ZERO,
        scale: Vec2::ONE,
        bump: 1.0,
        clamp: false,
        channel: None,
    };
    // A few exporters write the options after the name.
    let is_option = |word: &str| arity(word).is_some();
    let mut name = "";
    while !text.is_empty() {
        let (option, mut rest) = first_word(text);
        let Some(most) = arity(option) else {
            let next = text
                .split_whitespace()
                .find(|&word| is_option(word) || word == "#");
            let end = next.map_or(text.len(), |w| w.as_ptr().addr() - text.as_ptr().addr());
            name = if name.is_empty() { &text[..end] } else { name };
            text = if next == Some("#") { "" } else { &text[end..] };
            continue;
        };
        let (first, mut values) = (first_word(rest).0, Vec::<f32>::new());
        while let Some(value) = float(first_word(rest).0).filter(|_| values.len() < most) {
            values.push(value);
            rest = first_word(rest).1;
        }
        text = if most == 0 { first_word(rest).1 } else { rest };
        let or = |index: usize, usual| values.get(index).copied().unwrap_or(usual);
        match option {
            "-o" => map.offset = Vec2::new(or(0, 0.0), or(1, 0.0)),
            "-s" => map.scale = Vec2::new(or(0, 1.0), or(1, 1.0)),
            "-bm" => map.bump = or(0, 1.0),
            "-clamp" => map.clamp = first == "on",
            "-imfchan" => {
                map.channel = ["r", "g", "b", "m"]
                    .iter()
                    .position(|&c| c == first)
                    .map(|i| i as u8)
            }
            _ => {}
        }
    }
    map.file = names::name(&name.trim().trim_matches('"').replace("\\ ", " "));
    (!["", "."].contains(&map.file.as_str())).then_some(map)
}

/// The most numbers that an option takes; 0 if it takes a word.
fn arity(option: &str) -> Option<usize> {
    match option {
        "-o" | "-s" | "-t" => Some(3),
        "-mm" => Some(2),
        "-bm" | "-boost" | "-texres" => Some(1),
        "-clamp" | "-imfchan" | "-blendu" | "-blendv" | "-cc" | "-type" | "-colorspace" => Some(0),
        _ => None,
    }
}
