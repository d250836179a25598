//! Notices when another program saves one of the scene's files.
//!
//! It watches folders, because an editor that saves by renaming replaces the file itself.

use super::waker::Waker;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

/// A save is taken to be over once its files have been quiet this long.
const QUIET: Duration = Duration::from_millis(60);

/// A file's time and length; `None` while it is missing.
type Stamp = Option<(SystemTime, u64)>;

pub struct Watch {
    /// Each as it was when last read.
    files: Vec<(PathBuf, Stamp)>,
    /// The stamps at the last look, while they differ from those that were read.
    pending: Option<Vec<Stamp>>,
    /// When to look at the files next.
    due: Arc<Mutex<Option<Instant>>>,
    waker: Waker,
    _watcher: Option<RecommendedWatcher>,
}

/// What has happened since the last look.
#[derive(PartialEq)]
pub enum FileChange {
    None,
    /// Only other files in the same folders changed.
    Nearby,
    Saved,
}

impl Watch {
    /// Watches files that were read from `since` on; one that is newer counts as saved again.
    pub fn new(files: &[PathBuf], since: SystemTime, waker: &Waker) -> Self {
        let due = Arc::new(Mutex::new(None));
        let (when, waker_copy) = (due.clone(), waker.clone());
        let notice = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                when.lock().unwrap().get_or_insert(Instant::now() + QUIET);
                waker_copy.wake_in(QUIET);
            }
        };
        let watcher = notify::recommended_watcher(notice).and_then(|mut watcher| {
            let mut each = folders(files).into_iter();
            each.try_for_each(|folder| watcher.watch(&folder, RecursiveMode::NonRecursive))?;
            Ok(watcher)
        });
        let warn = |error: &_| log::warn!("saved files will not reload: {error}");
        let now = SystemTime::now();
        let as_read = |path| stamp(path).filter(|(time, _)| !(since..=now).contains(time));
        let files: Vec<_> = files.iter().map(|f| (f.clone(), as_read(f))).collect();
        let watch = Self {
            files,
            pending: None,
            due,
            waker: waker.clone(),
            _watcher: watcher.inspect_err(warn).ok(),
        };
        watch.look_soon();
        watch
    }

    pub fn poll(&mut self) -> FileChange {
        let Some(due) = *self.due.lock().unwrap() else {
            return FileChange::None;
        };
        if let Some(wait) = due.checked_duration_since(Instant::now()) {
            self.waker.wake_in(wait);
            return FileChange::None;
        }
        *self.due.lock().unwrap() = None;
        let stamps: Vec<_> = self.files.iter().map(|(path, _)| stamp(path)).collect();
        if self.files.iter().map(|(_, read)| read).eq(&stamps) {
            self.pending = None;
            return FileChange::Nearby;
        }
        if self.pending.take().is_none_or(|seen| seen != stamps) {
            self.pending = Some(stamps);
            self.look_soon();
            return FileChange::None;
        }
        let each = self.files.iter_mut().zip(stamps);
        each.for_each(|((_, read), stamp)| *read = stamp);
        FileChange::Saved
    }

    fn look_soon(&self) {
        *self.due.lock().unwrap() = Some(Instant::now() + QUIET);
        self.waker.wake_in(QUIET);
    }
}

fn stamp(path: &Path) -> Stamp {
    let about = path.metadata().ok()?;
    Some((about.modified().ok()?, about.len()))
}

/// The folders that hold these files, and those that hold what they link to.
fn folders(files: &[PathBuf]) -> BTreeSet<PathBuf> {
    let forms = |file: &PathBuf| [std::path::absolute(file), file.canonicalize()];
    let paths = files.iter().flat_map(forms).flatten();
    let folders = paths.filter_map(|path| path.parent()?.canonicalize().ok());
    folders.collect()
}
