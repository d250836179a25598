//! What can go wrong with a file that claro writes, or reads back.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}: {cause}{}", path.display(), advice(cause))]
    Write { path: PathBuf, cause: io::Error },
    /// The reason continues the sentence that the file's name begins.
    #[error("{} {reason}", path.display())]
    Refused { path: PathBuf, reason: String },
    #[error("there are no parts to merge")]
    NoParts,
}

impl Error {
    pub(super) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::Write { path, cause }
    }

    pub(super) fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::refused(path, format!("cannot be read: {cause}"))
    }

    pub(super) fn refused(path: &Path, reason: impl Into<String>) -> Self {
        let (path, reason) = (path.to_owned(), reason.into());
        Self::Refused { path, reason }
    }
}

fn advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => ". Create its folder first",
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            ". Choose a place that you may write to"
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ". Free some space",
        _ => "",
    }
}
