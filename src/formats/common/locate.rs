//! Paths in files, as their writers meant them.

use super::names;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The folder that a file's relative paths start from.
pub fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// A file's extension, in lower case.
pub fn extension(file: &Path) -> String {
    let extension = file.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// A folder's entries, by their names in lower case.
type Listing = HashMap<Vec<u8>, OsString>;

/// Finds the files that models name. It lists each folder once.
#[derive(Default)]
pub struct Locator(Mutex<HashMap<PathBuf, Listing>>);

impl Locator {
    /// Exporters write backslashes, the wrong case and paths of their own machine, so ever
    /// shorter ends of the path are tried under `folder`.
    pub fn find(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        const DEEPEST: usize = 16;
        let with_slashes = name.replace('\\', "/");
        // On Windows, even asking whether `//host/share` exists would reach the network.
        if !with_slashes.starts_with("//") && !name.is_empty() {
            // In GBK and Shift JIS, a backslash may be half of a letter.
            let mut paths = [&with_slashes, name]
                .into_iter()
                .map(|it| folder.join(on_disk(it)));
            if let Some(path) = paths.find(|path| path.exists()) {
                return Some(path.components().collect());
            }
        }
        let steps = with_slashes.split('/').filter(|s| !["", "."].contains(s));
        let steps: Vec<_> = steps.map(on_disk).collect();
        let step_into = |path: PathBuf, step: &OsString| match path.join(step) {
            exact if exact.exists() => Some(exact),
            _ => Some(path.join(self.in_any_case(&path, step)?)),
        };
        (steps.len().saturating_sub(DEEPEST)..steps.len())
            .find_map(|start| steps[start..].iter().try_fold(folder.to_owned(), step_into))
    }

    fn in_any_case(&self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let list = || {
            let entries = std::fs::read_dir(folder.join("."))
                .into_iter()
                .flatten()
                .flatten();
            let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
            // Of names that differ only in case, the least is kept.
            names.sort_unstable_by(|a, b| b.cmp(a));
            names.into_iter().map(|it| (lower_case(&it), it)).collect()
        };
        let mut listings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = listings.entry(folder.to_owned()).or_insert_with(list);
        listing.get(&lower_case(name)).cloned()
    }
}

fn lower_case(name: &OsStr) -> Vec<u8> {
    match name.to_str() {
        Some(text) => text.to_lowercase().into(),
        None => name.as_encoded_bytes().to_ascii_lowercase(),
    }
}

#[cfg(unix)]
pub fn on_disk(name: &str) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(names::to_bytes(name))
}

#[cfg(not(unix))]
pub fn on_disk(name: &str) -> OsString {
    names::shown(name).into()
}
