//! What went wrong, and where.

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

/// Why a scene, or its file, is refused. It prints as `file:line:column: cause`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{cause}", self.place())]
#[non_exhaustive]
pub struct Error {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub cause: String,
    /// Whether the file may be sound, but is of a kind that is not read.
    pub(crate) is_unsupported: bool,
}

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self {
            file: None,
            line: None,
            column: None,
            cause: cause.to_string(),
            is_unsupported: false,
        }
    }

    pub(crate) fn unsupported(cause: impl Display) -> Self {
        Self {
            is_unsupported: true,
            ..Self::new(cause)
        }
    }

    pub(crate) fn at(self, line: usize, column: Option<usize>) -> Self {
        Self {
            line: Some(line),
            column,
            ..self.enclosed()
        }
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        if self.file.as_deref() == Some(file) {
            return self;
        }
        Self {
            file: Some(file.to_owned()),
            ..self.enclosed()
        }
    }

    /// Names the part of the file that is at fault.
    pub(crate) fn about(self, part: impl Display) -> Self {
        Self::new(format!("{part}: {self}"))
    }

    /// A fault in one file is the cause of a fault in the file that names it.
    fn enclosed(self) -> Self {
        match self.file {
            Some(_) => Self::new(self),
            None => self,
        }
    }

    fn place(&self) -> String {
        let file = self.file.iter().map(|file| file.display().to_string());
        let numbers = self.line.iter().chain(&self.column).map(usize::to_string);
        match file.chain(numbers).collect::<Vec<_>>().join(":") {
            place if place.is_empty() => place,
            place => place + ": ",
        }
    }
}

/// An [`Error`] with a formatted cause.
macro_rules! fault {
    ($($cause:tt)*) => { $crate::scene::Error::new(format!($($cause)*)) };
}

macro_rules! bail {
    ($($cause:tt)*) => { return Err($crate::scene::error::fault!($($cause)*)) };
}

pub(crate) use {bail, fault};

/// The error for a name that is not among the known ones.
pub(crate) fn unknown<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Error {
    const SHOWN: usize = 40;
    let known: Vec<_> = known.into_iter().map(|name| format!("{name:?}")).collect();
    let list = known[..known.len().min(SHOWN)].join(", ");
    match known.len() {
        0 => fault!("unknown {kind} {name:?}; there are none"),
        1..=SHOWN => fault!("unknown {kind} {name:?}; expected one of {list}"),
        n => fault!(
            "unknown {kind} {name:?}; expected one of {list} or {} more",
            n - SHOWN
        ),
    }
}

/// The index of the thing that the user picked by its name or its number.
pub(crate) fn pick(kind: &str, wanted: &str, names: &[&str]) -> Result<usize> {
    let by_number = || wanted.parse().ok().filter(|&i| i < names.len());
    let by_name = names.iter().position(|&name| name == wanted);
    let found = by_name.or_else(by_number);
    found.ok_or_else(|| unknown(kind, wanted, names.iter().copied()))
}
