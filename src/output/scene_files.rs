//! A scene on disk that needs none of its sources: a scene file, and beside it a folder of meshes and images.

use super::{Error, Result, check, replace};
use crate::formats::common::locate::{extension, folder};
use crate::formats::ron::write::standalone;
use crate::scene::{self, Scene};
use std::io::Write;
use std::path::{Path, PathBuf};

pub struct SceneFiles(Vec<(PathBuf, Vec<u8>)>);

impl SceneFiles {
    /// The folder's name, for a scene file at `path`.
    pub fn folder_for(path: &Path) -> std::result::Result<String, &'static str> {
        let stem = path.file_stem().and_then(|it| it.to_str());
        // A scene file takes a backslash for a slash.
        let stem = stem.filter(|it| extension(path) == "ron" && !it.contains('\\'));
        let expected = "a scene is saved as RON; give a name in Unicode, without a backslash, that ends in .ron";
        stem.map(|it| format!("{it}-files")).ok_or(expected)
    }

    /// The scene's instances and materials must have names of their own.
    pub fn new(scene: &Scene, path: &Path) -> scene::Result<Self> {
        let written = standalone(scene, &Self::folder_for(path).map_err(scene::Error::new)?)?;
        let beside = |(name, bytes)| (folder(path).join(name), bytes);
        // The scene file comes last, so that it never names what is not there.
        let text = (path.to_owned(), written.text.into_bytes());
        Ok(Self(
            written
                .files
                .into_iter()
                .map(beside)
                .chain([text])
                .collect(),
        ))
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|it| &it.0)
    }

    pub fn write(&self) -> Result<()> {
        self.paths().last().map_or(Ok(()), |it| check(it))?;
        self.0.iter().try_for_each(|(path, bytes)| {
            let made = std::fs::create_dir_all(folder(path));
            made.map_err(|cause| Error::refused(folder(path), format!("cannot be made: {cause}")))?;
            replace(path, |file| file.write_all(bytes))
        })
    }
}
