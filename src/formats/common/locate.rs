//! Paths in files, as their writers meant them.

use std::path::{Path, PathBuf};

/// The folder that a file's relative paths start from.
pub fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// A file's extension, in lower case.
pub fn extension(file: &Path) -> String {
    let extension = file.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// Finds a file that a model names. Exporters write backslashes, the wrong case and paths of their
/// own machine, so ever shorter ends of the path are tried under `folder`.
pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    const DEEPEST: usize = 16;
    let name = name.replace('\\', "/");
    // On Windows, even asking whether `//host/share` exists would reach the network.
    if !name.starts_with("//") && !name.is_empty() && folder.join(&name).exists() {
        return Some(folder.join(&name).components().collect());
    }
    let steps: Vec<_> = name.split('/').filter(|s| !["", "."].contains(s)).collect();
    let step_into = |path: PathBuf, step: &&str| {
        if path.join(step).exists() {
            return Some(path.join(step));
        }
        let entries = std::fs::read_dir(path.join(".")).ok()?.flatten();
        let names = entries.map(|entry| entry.file_name());
        Some(path.join(names.filter(|n| n.eq_ignore_ascii_case(step)).min()?))
    };
    (steps.len().saturating_sub(DEEPEST)..steps.len())
        .find_map(|start| steps[start..].iter().try_fold(folder.to_owned(), step_into))
}
