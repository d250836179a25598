//! What makes two runs parts of one render.

use super::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FILES: &str = "files";
/// Files of format 1 may lack it, and are then judged without it.
const NAMES: &str = "names";

/// A hash of the scene's files, and the settings that change a sample, by the names of their flags.
/// Those that are off are left out, so that a setting added in a later release spoils no older file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(BTreeMap<String, Value>);

impl Fingerprint {
    /// Folders do not count, so a scene may be moved to another one, or to another machine. Nor do the
    /// names of the files that the user `typed`; they count by their order there.
    pub fn of_files(paths: &[PathBuf], typed: [Option<&Path>; 2]) -> Result<Self> {
        let hash = |path: &PathBuf| {
            let mut hasher = blake3::Hasher::new();
            let read = std::fs::File::open(path).and_then(|file| hasher.update_reader(file));
            let read = read.map_err(|cause| Error::unreadable(path, cause))?;
            Ok(*read.finalize().as_bytes())
        };
        let mut hashes = paths.par_iter().map(hash).collect::<Result<Vec<_>>>()?;
        let role = |path: &PathBuf| match typed.iter().position(|it| *it == Some(path)) {
            Some(place) => vec![0, place as u8],
            None => path
                .file_name()
                .unwrap_or_default()
                .as_encoded_bytes()
                .to_ascii_lowercase(),
        };
        // Files of one name in several folders keep their order wherever those are moved.
        let mut named: Vec<_> = paths
            .iter()
            .zip(&hashes)
            .map(|(path, hash)| (role(path), path, hash))
            .collect();
        named.sort_unstable();
        let mut names = blake3::Hasher::new();
        for (role, _, hash) in named {
            names.update(blake3::hash(&role).as_bytes()).update(hash);
        }
        hashes.sort_unstable();
        hashes.dedup();
        let all = blake3::hash(hashes.as_flattened());
        Ok(Self::default()
            .with(FILES, all.to_string())
            .with(NAMES, names.finalize().to_string()))
    }

    /// Whether it knows which file had which contents.
    pub fn has_names(&self) -> bool {
        self.0.contains_key(NAMES)
    }

    pub fn without_names(self) -> Self {
        self.with(NAMES, false)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Adds a setting, unless it is `None` or `false`.
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        // Through text, so that numbers equal those read back from a file.
        let text = serde_json::to_string(&value).unwrap_or_default();
        match serde_json::from_str(&text).unwrap_or_default() {
            Value::Null | Value::Bool(false) => self.0.remove(name),
            value => self.0.insert(name.to_owned(), value),
        };
        self
    }

    /// Adds a setting that may have come before, as a flag that is repeated.
    pub fn with_another(self, name: &str, value: impl Serialize) -> Self {
        match self.has(name) {
            true => self.with_another(&format!("next {name}"), value),
            false => self.with(name, value),
        }
    }

    /// A few letters that stand for it in a file's name.
    pub fn digest(&self) -> String {
        let text = serde_json::to_string(self).unwrap_or_default();
        blake3::hash(text.as_bytes()).to_hex()[..12].into()
    }

    /// How this one, found in a file, differs from the one expected.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        let counts = |name: &&String| *name != NAMES || (self.has_names() && expected.has_names());
        let mut names = self.0.keys().chain(expected.0.keys()).filter(counts);
        let name = names.find(|name| self.0.get(*name) != expected.0.get(*name))?;
        let show = |of: &Self| of.0.get(name).map_or("unset".into(), Value::to_string);
        Some(match name.as_str() {
            FILES | NAMES => "its scene's files are not the same".into(),
            _ => format!("its {name} is {}, not {}", show(self), show(expected)),
        })
    }
}
