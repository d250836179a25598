//! Replacing a file whole or not at all: it is written beside its place, then renamed.

use super::{Error, Result};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const SUFFIX: &str = ".partial";
const RANDOM_LETTERS: usize = 6;

/// The future contents of a file. Dropped unfinished, it leaves no trace.
pub(super) struct Draft {
    pub file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> io::Result<Self> {
        // A symbolic link keeps pointing at the result.
        let target = real_path(path)?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let (folder, prefix) = beside(&target)?;
        let mut names = tempfile::Builder::new();
        names
            .prefix(&prefix)
            .rand_bytes(RANDOM_LETTERS)
            .suffix(SUFFIX);
        // Unlike tempfile's own, a file made this way has the usual permissions.
        let file = names.make_in(folder, |path| File::create_new(path))?;
        // The lock tells `sweep` that a writer lives. Not every file system has locks.
        let _ = file.as_file().try_lock();
        if let Some(old) = old {
            let _ = file.as_file().set_permissions(old.permissions());
        }
        Ok(Self { file, target })
    }

    pub fn finish(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        Ok(())
    }

    /// Deletes the drafts of the same file that killed processes left behind.
    fn sweep(&self) -> io::Result<()> {
        let (folder, prefix) = beside(&self.target)?;
        for entry in folder.read_dir()?.flatten() {
            let name = entry.file_name();
            let rest = name
                .as_encoded_bytes()
                .strip_prefix(prefix.as_encoded_bytes());
            let random = rest.and_then(|rest| rest.strip_suffix(SUFFIX.as_bytes()));
            if random.is_some_and(|random| random.len() == RANDOM_LETTERS)
                && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

/// One name for a file, whatever links lead to it, and whether or not it exists yet.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let whole = std::path::absolute(path)?;
    let in_real_folder = || {
        Some(
            whole
                .parent()?
                .canonicalize()
                .ok()?
                .join(whole.file_name()?),
        )
    };
    Ok(whole
        .canonicalize()
        .ok()
        .or_else(in_real_folder)
        .unwrap_or(whole))
}

/// The folder of a file's drafts, and how their names begin.
pub(super) fn beside(target: &Path) -> io::Result<(&Path, OsString)> {
    let parts = target.parent().zip(target.file_name());
    let (folder, name) = parts.ok_or(ErrorKind::InvalidFilename)?;
    // A draft's name must stay legal however long the file's is, and still be that file's alone:
    // on a cluster's file system, a lock may not reach the nodes that write the other frames.
    let short: String = name.to_string_lossy().chars().take(48).collect();
    let hash = blake3::hash(name.as_encoded_bytes()).to_hex();
    Ok((folder, format!(".{short}.{}.", &hash[..8]).into()))
}

/// Fails now if the file could not be written later.
pub fn check(path: &Path) -> Result<()> {
    let draft = Draft::new(path).map_err(Error::writing(path))?;
    let _ = draft.sweep();
    Ok(())
}

/// Replaces the file by what `fill` writes. After any failure the old file is as it was.
pub fn replace(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let write = || {
        let draft = Draft::new(path)?;
        let mut writer = BufWriter::with_capacity(1 << 20, draft.file.as_file());
        fill(&mut writer)?;
        writer.into_inner()?;
        draft.finish()
    };
    write().map_err(Error::writing(path))
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    replace(path, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        io::Write::write_all(file, b"\n")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_full_disk_keeps_the_old_file_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("picture.exr");
        fs::write(&path, "old").unwrap();
        let failure = replace(&path, |file| {
            file.write_all(&vec![0; 3 << 20])?;
            Err(ErrorKind::StorageFull.into())
        });
        let message = failure.unwrap_err().to_string();
        assert!(message.contains("picture.exr") && message.contains("Free some space"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_check_deletes_only_abandoned_drafts() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let live = Draft::new(&path).unwrap();
        let (_, abandoned) = Draft::new(&path).unwrap().file.keep().unwrap();
        check(&path).unwrap();
        assert!(live.file.path().exists() && !abandoned.exists() && !path.exists());
    }
}
