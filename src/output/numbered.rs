//! The names of an animation's frames, and of each camera's files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The file's name around its last run of `#`, and the length of that run.
fn split(path: &Path) -> Option<(&str, usize, &str)> {
    let name = path.file_name()?.to_str()?;
    let (head, after) = name.split_at(name.rfind('#')? + 1);
    let before = head.trim_end_matches('#');
    Some((before, head.len() - before.len(), after))
}

/// How many `#` the file's name has in the place of a frame's number.
pub fn placeholders(path: &Path) -> usize {
    split(path).map_or(0, |(_, digits, _)| digits)
}

/// Whether the name asks for frames, if there are any: a `#` before a digit is a letter, as in take#2.png.
pub fn is_numbered(path: &Path) -> bool {
    split(path).is_some_and(|(_, digits, after)| {
        digits > 1 || !after.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The path with the frame's number in the place of its `#`, or else at its end.
pub fn numbered(path: &Path, frame: u32) -> PathBuf {
    match split(path) {
        Some((before, digits, after)) => {
            path.with_file_name(format!("{before}{frame:0digits$}{after}"))
        }
        None => {
            let mut name = OsString::from(path);
            name.push(format!(".{frame:04}"));
            name.into()
        }
    }
}

/// For each name, a word that is safe in a file's name on any system, and that no other has in any case.
pub fn file_words<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = std::collections::HashSet::new();
    let word = |name: &str| {
        let letters = name.chars().take(40).map(|it| {
            if it.is_alphanumeric() || it == '-' {
                it
            } else {
                '_'
            }
        });
        let mut word: String = letters.collect();
        while !taken.insert(word.to_lowercase()) {
            word.push('_');
        }
        word
    };
    names.map(word).collect()
}

/// `shot.png` becomes `shot-WORD.png`.
pub fn with_word(path: &Path, word: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{word}"));
    path.with_file_name(name)
        .with_added_extension(path.extension().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_run_in_the_files_name_is_a_number() {
        let name = |path, frame| numbered(Path::new(path), frame);
        assert_eq!(name("c#/take#2_###.png", 7), Path::new("c#/take#2_007.png"));
        assert_eq!(name("f#.exr", 123), Path::new("f123.exr"));
        assert_eq!(name("##/sums", 5), Path::new("##/sums.0005"));
    }
}
