//! Keeping a file to one process. The file itself is replaced at each save, so the lock is on another beside it.

use super::safe::{beside, real_path};
use super::{Error, Result};
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

/// The system lets it go when the process ends, however that happens.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Refuses if another process has it. Where the file system has no locks, there is none to have.
    pub fn take(path: &Path) -> Result<Option<Self>> {
        let take = || -> std::io::Result<_> {
            let target = real_path(path)?;
            let (folder, mut name) = beside(&target)?;
            name.push("lock");
            let path = folder.join(name);
            loop {
                let file = File::options().append(true).create(true).open(&path)?;
                match file.try_lock() {
                    // Its last holder deleted it just before letting go.
                    Ok(()) if !is_at(&file, &path) => {}
                    outcome => return Ok(outcome.map(|()| Self { path, _file: file })),
                }
            }
        };
        match take().map_err(Error::writing(path))? {
            Err(TryLockError::WouldBlock) => Err(Error::refused(
                path,
                "is in use by another render. Wait for that to end, or name another --checkpoint",
            )),
            outcome => Ok(outcome.ok()),
        }
    }
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let number = |about: std::io::Result<std::fs::Metadata>| about.map(|it| it.ino()).ok();
    number(file.metadata()) == number(path.metadata())
}

#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> bool {
    path.exists()
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
