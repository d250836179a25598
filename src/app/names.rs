//! Names for the files that the window writes without asking.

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
