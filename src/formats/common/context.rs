//! What the readers of one scene share: the disk, the warnings and the memory budget.

use crate::formats::common::input::Input;
use crate::formats::common::limits;
use crate::formats::common::locate::{Locator, extension, folder};
use crate::formats::common::names::{blame_encoding, shown};
use crate::formats::images;
use crate::scene::Image;
use crate::scene::error::{Result, fault};
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

type Slot = Arc<OnceLock<Result<Arc<Image>>>>;

/// Its sets are sorted, so that the order in which threads finish does not show.
#[derive(Default)]
pub struct ReadContext {
    files: Mutex<BTreeSet<PathBuf>>,
    unread: Mutex<BTreeSet<PathBuf>>,
    locator: Locator,
    warnings: Mutex<BTreeSet<String>>,
    images: Mutex<BTreeMap<PathBuf, Slot>>,
    decoded: AtomicU64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ReadContext {
    /// The error does not name the file.
    pub fn open(&self, path: &Path) -> Result<Input> {
        let input = Input::open(path)?;
        lock(&self.files).insert(path.to_owned());
        Ok(input)
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.open(path)
            .and_then(Input::whole)
            .map_err(|e| e.in_file(path))
    }

    /// The image in a file, decoded once however often it is named.
    pub fn image(&self, path: &Path) -> Result<Arc<Image>> {
        let slot = Slot::clone(lock(&self.images).entry(path.to_owned()).or_default());
        if let Some(image) = slot.get() {
            return image.clone();
        }
        // Decoded outside the cell: a rayon thread that waited in it could be asked to enter again.
        let image = self
            .open(path)
            .and_then(|input| images::read(input, path, self));
        let image = image.map_err(|e| e.in_file(path));
        slot.get_or_init(|| image.map(Arc::new)).clone()
    }

    /// The file that another names.
    pub fn find(&self, named_in: &Path, name: &str) -> Option<PathBuf> {
        self.locator
            .find(folder(named_in), name)
            .filter(|path| !path.is_dir())
    }

    /// Notes a file that belongs to the scene, whether or not it is read.
    pub fn mention(&self, named_in: &Path, name: &str) {
        let found = self.find(named_in, name);
        lock(&self.unread).extend(found);
    }

    /// The texture that a model names, or a warning where it is missing or of a kind that is not read.
    pub fn texture(&self, model: &Path, name: &str) -> Result<Option<Arc<Image>>> {
        let what = format!("the texture {:?}", shown(name));
        let Some(path) = self.find(model, name) else {
            self.warn(
                model,
                format!("{what} is missing, and is left out{}", blame_encoding(name)),
            );
            return Ok(None);
        };
        self.unless_unsupported(model, &what, self.image(&path))
    }

    /// A texture that a model's own file holds, under this name.
    pub fn embedded_texture(
        &self,
        model: &Path,
        name: &str,
        bytes: &[u8],
    ) -> Result<Option<Arc<Image>>> {
        let what = format!("the texture {:?}", shown(name));
        let image = images::decode(bytes, &extension(Path::new(name)), model, self);
        let image = self.unless_unsupported(model, &what, image.map(Arc::new));
        image.map_err(|e| e.about(what))
    }

    /// A model does without a texture that is sound, but of a kind that is not read.
    pub fn unless_unsupported<T>(
        &self,
        model: &Path,
        what: &str,
        read: Result<T>,
    ) -> Result<Option<T>> {
        match read {
            Err(error) if error.is_unsupported => {
                let cause = error.cause;
                self.warn(
                    model,
                    format!("{what} is in an unsupported format, and is left out: {cause}"),
                );
                Ok(None)
            }
            read => read.map(Some),
        }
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

    /// The files that the scene names but has no use for, such as an occlusion map.
    pub fn unread_files(&self) -> Vec<PathBuf> {
        lock(&self.unread)
            .difference(&lock(&self.files))
            .cloned()
            .collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        lock(&self.warnings).iter().cloned().collect()
    }
}

/// A decoder that panics on a damaged file must not take the window and its edits with it.
pub fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    let gave_up = |_| Err(fault!("a decoder gave up; the file is probably damaged"));
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(gave_up)
}
