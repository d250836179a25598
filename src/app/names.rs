//! Names for the files that the window writes without asking, and for what it adds to a scene.

use std::path::{Path, PathBuf};

/// Such as `folder/helmet-picture-2.png`: named after the scene, and not yet taken.
pub fn unused(folder: &Path, scene: &Path, word: &str, extension: &str) -> PathBuf {
    let numbered = (1u32..).map(|number| {
        let mut name = scene.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{word}-{number}.{extension}"));
        folder.join(name)
    });
    let mut free = numbered.filter(|path| path.symlink_metadata().is_err());
    free.next()
        .expect("a folder holds fewer files than there are numbers")
}

/// `wanted` if that is free, and else with the first number that makes it so.
pub fn unused_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted
        .rsplit_once(' ')
        .filter(|it| it.1.parse::<u32>().is_ok())
        .map_or(wanted, |it| it.0);
    let mut names = [wanted.to_owned()]
        .into_iter()
        .chain((2u64..).map(|it| format!("{stem} {it}")));
    names.find(|it| !is_taken(it)).unwrap_or_default()
}
