//! Reading a plain file in stages, so that its start can refuse it before gigabytes are read.

use crate::formats::common::limits;
use crate::scene::error::{Error, Result, bail, fault};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Take};
use std::path::Path;

/// The fewest bytes that are read at a time.
const STAGE: u64 = 1 << 16;

pub struct Input {
    unread: Take<File>,
    bytes: Vec<u8>,
}

/// UTF-8, or what a byte-order mark says.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn unreadable(cause: io::Error) -> Error {
    fault!("cannot read it: {cause}")
}

impl Input {
    /// Reads its start.
    pub fn open(path: &Path) -> Result<Self> {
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
        let unread = File::open(path).map_err(unreadable)?.take(about.len());
        let mut input = Self {
            unread,
            bytes: Vec::new(),
        };
        if input.up_to(1)?.starts_with(b"version https://git-lfs") {
            bail!("it is a Git LFS pointer, not the file itself; run `git lfs pull`");
        }
        Ok(input)
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.unread.limit()
    }

    /// What has been read so far.
    pub fn start(&self) -> &[u8] {
        &self.bytes
    }

    /// At least this many bytes from the start, if it has them.
    pub fn up_to(&mut self, end: usize) -> Result<&[u8]> {
        if let Some(lacking @ 1..) = end.checked_sub(self.bytes.len()) {
            let more = (lacking as u64).max(STAGE).min(self.unread.limit());
            self.bytes
                .try_reserve_exact(more as usize)
                .map_err(Error::new)?;
            let read = self.unread.by_ref().take(more).read_to_end(&mut self.bytes);
            read.map_err(unreadable)?;
        }
        Ok(&self.bytes)
    }

    pub fn whole(mut self) -> Result<Vec<u8>> {
        self.up_to(usize::MAX)?;
        Ok(self.bytes)
    }
}
