//! Paths as a saved file needs them: relative to it, so that its folder can be moved with them.

use crate::formats::common::locate::folder;
use crate::formats::ron::{SourceText, Text};
use crate::scene::error::{Result, fault};
use std::path::{Component, Path, PathBuf};

pub struct Paths<'a> {
    /// The new file's folder.
    folder: PathBuf,
    /// The file that the scene came from.
    old: SourceText<'a>,
}

fn real_folder(file: &Path) -> std::io::Result<PathBuf> {
    folder(file).join(".").canonicalize()
}

impl<'a> Paths<'a> {
    pub fn new(new: &Path, old: Option<&'a Path>) -> Result<Self> {
        Ok(Self {
            folder: real_folder(new).map_err(|e| fault!("cannot write in its folder: {e}"))?,
            old: SourceText {
                text: "",
                path: old.unwrap_or(Path::new("")),
            },
        })
    }

    /// A file that shares no folder with the scene is named in full.
    pub fn to(&self, file: &Path) -> Result<Text> {
        let whole = real_folder(file).or_else(|_| std::path::absolute(folder(file).join(".")));
        let whole = whole.map_err(|e| fault!("cannot find {}: {e}", file.display()))?;
        let whole = whole.join(file.file_name().unwrap_or_default());
        let pairs = whole.components().zip(self.folder.components());
        let mut shared = pairs.take_while(|(a, b)| a == b);
        let is_near = shared.any(|(step, _)| matches!(step, Component::Normal(_)));
        let relative = pathdiff::diff_paths(&whole, &self.folder).filter(|_| is_near);
        let text = relative.as_ref().unwrap_or(&whole).to_str();
        let text = text.ok_or_else(|| fault!("the name {file:?} is not Unicode; rename it"))?;
        Ok(text.replace(std::path::MAIN_SEPARATOR, "/").into())
    }

    /// Makes a path of the old scene file fit the new one. An absolute one stays as it is.
    pub fn rebase(&self, path: &mut Text) -> Result<()> {
        if !path.text.is_empty() && Path::new(&path.text).is_relative() {
            *path = self.to(&self.old.resolve(path))?;
        }
        Ok(())
    }
}
