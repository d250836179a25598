//! The rules of the source tree that docs/architecture.md states.

use crate::common::repository;
use std::path::{Path, PathBuf};

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries
            .flat_map(|entry| files_under(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// The text of all files under a folder, but for pictures and weights.
pub fn text_under(folder: &str) -> String {
    let files = files_under(&repository(folder));
    files
        .iter()
        .filter(|file| {
            file.extension()
                .is_none_or(|it| it != "jpg" && it != "safetensors")
        })
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect()
}

#[test]
fn each_folder_uses_only_those_above_it_in_the_architectures_table() {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `src/")?.split_once("` |"));
    let folders: Vec<_> = rows
        .map(|(name, _)| name)
        .filter(|name| !name.contains('/'))
        .collect();
    let all = repository("src").read_dir().unwrap();
    assert_eq!(
        all.filter(|entry| entry.as_ref().unwrap().path().is_dir())
            .count(),
        folders.len()
    );
    for (place, folder) in folders.iter().enumerate() {
        for rest in text_under(&format!("src/{folder}"))
            .split("crate::")
            .skip(1)
        {
            let list = rest
                .strip_prefix('{')
                .map(|list| list.split('}').next().unwrap());
            for path in list.map_or(vec![rest], |list| list.split(',').collect()) {
                let used = path
                    .trim()
                    .split(|c: char| !c.is_alphabetic())
                    .next()
                    .unwrap();
                assert!(folders[..=place].contains(&used), "{folder} uses {used}");
            }
        }
    }
}
