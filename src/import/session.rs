//! What the readers of one scene share: the disk, the warnings and the memory budget.

use super::error::{Error, Result, bail, fault};
use super::{limits, picture};
use crate::scene::Image;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

type Slot = Arc<OnceLock<Result<Arc<Image>>>>;

/// Its sets are sorted, so that the order in which threads finish does not show.
#[derive(Default)]
pub struct Session {
    files: Mutex<BTreeSet<PathBuf>>,
    warnings: Mutex<BTreeSet<String>>,
    images: Mutex<BTreeMap<PathBuf, Slot>>,
    decoded: AtomicU64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// UTF-8, or what a byte-order mark says.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The folder that a file's relative paths start from.
pub fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// A file's extension, in lower case.
pub fn extension(file: &Path) -> String {
    let extension = file.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

impl Session {
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_vetted(path, |_, _| Ok(()))
    }

    /// `vet` gets the file's start and its size, and may refuse it before gigabytes are read.
    pub fn read_vetted(
        &self,
        path: &Path,
        vet: impl Fn(&[u8], u64) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let bytes = read_plain_file(path, &vet).map_err(|e| e.in_file(path))?;
        lock(&self.files).insert(path.to_owned());
        Ok(bytes)
    }

    /// The image in a file, decoded once however often it is named.
    pub fn image(&self, path: &Path) -> Result<Arc<Image>> {
        let slot = Slot::clone(lock(&self.images).entry(path.to_owned()).or_default());
        if let Some(image) = slot.get() {
            return image.clone();
        }
        // Decoded outside the cell: a rayon thread that waited in it could be asked to enter again.
        let image = self.read(path).and_then(|bytes| {
            picture::decode(&bytes, &extension(path), self).map_err(|e| e.in_file(path))
        });
        slot.get_or_init(|| image.map(Arc::new)).clone()
    }

    /// The texture that a model names, or a warning where it is missing or of a foreign format.
    pub fn texture(&self, model: &Path, name: &str) -> Result<Option<Arc<Image>>> {
        let problem = match find(folder(model), name) {
            None => "is missing",
            Some(path) if path.is_dir() => "is missing",
            Some(path) if picture::is_foreign(&extension(&path)) => "is in an unsupported format",
            Some(path) => return self.image(&path).map(Some),
        };
        self.warn(
            model,
            format!("the texture {name:?} {problem}, and is left out"),
        );
        Ok(None)
    }

    /// Says a thing once, however often it comes up.
    pub fn warn(&self, file: &Path, what: impl std::fmt::Display) {
        lock(&self.warnings).insert(format!("{}: {what}", file.display()));
    }

    /// Counts memory before it is taken, since a small file can ask for the same data many times.
    pub fn spend(&self, count: usize, bytes_each: usize) -> Result<()> {
        let bytes = count.saturating_mul(bytes_each) as u64;
        limits::DECODED.check(bytes)?;
        limits::DECODED.check(self.decoded.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        lock(&self.files).iter().cloned().collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        lock(&self.warnings).iter().cloned().collect()
    }
}

fn read_plain_file(path: &Path, vet: &dyn Fn(&[u8], u64) -> Result<()>) -> Result<Vec<u8>> {
    const START: u64 = 1 << 16;
    let unreadable = |e| fault!("cannot read it: {e}");
    // Asked before opening, because opening a pipe waits for its writer.
    let about = std::fs::metadata(path).map_err(unreadable)?;
    if about.is_dir() {
        bail!("it is a folder; name a file inside it");
    } else if !about.is_file() {
        bail!("it is a device, pipe or socket; only plain files are read");
    } else if about.len() == 0 {
        bail!("the file is empty");
    }
    limits::FILE.check(about.len())?;
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let (mut file, mut bytes) = (file.take(about.len()), Vec::new());
    let start = file.by_ref().take(START).read_to_end(&mut bytes);
    start.map_err(unreadable)?;
    if bytes.starts_with(b"version https://git-lfs") {
        bail!("it is a Git LFS pointer, not the file itself; run `git lfs pull`");
    }
    vet(&bytes, about.len())?;
    let room = bytes.try_reserve_exact(file.limit() as usize);
    room.map_err(Error::new)?;
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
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
