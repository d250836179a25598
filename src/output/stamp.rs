//! A line in a frame's header that says which render it is of, so that no other takes it for its own.

use super::Fingerprint;
use std::io::Read;
use std::path::Path;

const START: &str = "claro frame ";
/// It lies within so many bytes of the start of any format.
const HEADER: u64 = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Stamp(String);

impl Stamp {
    /// `all` holds everything that changes the file.
    pub fn of(all: &Fingerprint) -> Self {
        Self(format!("{START}{}", all.digest()))
    }

    pub fn is_in(&self, path: &Path) -> bool {
        let mut header = Vec::new();
        let file = super::ordinary_length(path)
            .ok()
            .and_then(|_| std::fs::File::open(path).ok());
        file.is_some_and(|it| it.take(HEADER).read_to_end(&mut header).is_ok())
            && header
                .windows(self.0.len())
                .any(|it| it == self.0.as_bytes())
    }

    pub(super) fn text(&self) -> &str {
        &self.0
    }

    /// Exif data, for a PNG or a JPEG: one directory, whose one entry is `ImageDescription`.
    pub(super) fn exif(&self) -> Vec<u8> {
        let length = (self.0.len() as u32 + 1).to_le_bytes();
        let (start, end) = (
            b"II*\0\x08\0\0\0\x01\0\x0e\x01\x02\0",
            b"\x1a\0\0\0\0\0\0\0",
        );
        [start, &length[..], end, self.0.as_bytes(), b"\0"].concat()
    }
}
