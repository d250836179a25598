//! Compiled programs on disk. The cache is only ever a short cut: no failure of it is an error.
//!
//! A file is named by the hash of all that the binary depends on, and holds the binary's hash and
//! then the binary, because drivers crash on damaged ones.

use super::Info;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Beyond this many programs, those unused for longest are deleted.
const MOST_ENTRIES: usize = 200;
const EXTENSION: &str = "clbin";

/// The place of one program.
pub(super) struct Entry {
    folder: PathBuf,
    file: PathBuf,
}

impl Entry {
    /// In `CLARO_CACHE_DIR`, or else in the user's cache folder.
    pub fn find(info: &Info, source: &str, options: &str) -> Option<Self> {
        let chosen = std::env::var_os("CLARO_CACHE_DIR").filter(|dir| !dir.is_empty());
        let default = || Some(dirs::cache_dir()?.join("claro"));
        let folder = chosen.map(PathBuf::from).or_else(default)?;
        Some(Self::within(folder, info, source, options))
    }

    fn within(folder: PathBuf, info: &Info, source: &str, options: &str) -> Self {
        let (name, version) = (&info.name, &info.version);
        let key: [&str; 6] = [source, options, name, &info.platform, &info.driver, version];
        let key = blake3::hash(key.join("\0").as_bytes());
        let file = folder.join(format!("{key}.{EXTENSION}"));
        Self { folder, file }
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let bytes = std::fs::read(&self.file).ok()?;
        let (hash, binary) = bytes.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        let mark_used = |file: std::fs::File| file.set_modified(SystemTime::now());
        let _ = std::fs::File::open(&self.file).and_then(mark_used);
        (blake3::hash(binary) == *hash).then(|| binary.to_vec())
    }

    pub fn write(&self, binary: &[u8]) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(blake3::hash(binary).as_bytes())?;
        file.write_all(binary)?;
        file.persist(&self.file)?;
        prune(&self.folder)
    }
}

fn prune(folder: &Path) -> io::Result<()> {
    let paths = folder.read_dir()?.flatten().map(|entry| entry.path());
    let ours = paths.filter(|path| path.extension().is_some_and(|e| e == EXTENSION));
    let dated = ours.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
    let mut dated: Vec<_> = dated.collect();
    dated.sort();
    let mut stale = dated.iter().rev().skip(MOST_ENTRIES);
    stale.try_for_each(|(_, path)| std::fs::remove_file(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_intact_binary_of_the_same_program_and_driver_is_returned() {
        let folder = tempfile::tempdir().unwrap();
        let entry = |driver: &str, source, options| {
            let driver = driver.to_owned();
            let info = Info {
                driver,
                ..Info::default()
            };
            Entry::within(folder.path().join("new"), &info, source, options)
        };
        let ours = entry("1", "a", "b");
        ours.write(b"binary").unwrap();
        assert_eq!(ours.read().unwrap(), b"binary");
        for other in [
            entry("2", "a", "b"),
            entry("1", "ab", ""),
            entry("1", "a", "c"),
        ] {
            assert_eq!(other.read(), None);
        }
        let whole = std::fs::read(&ours.file).unwrap();
        for length in [0, 7, whole.len() - 1] {
            std::fs::write(&ours.file, &whole[..length]).unwrap();
            assert_eq!(ours.read(), None);
        }
    }

    #[test]
    fn the_cache_stays_bounded_and_spares_other_files() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("notes.txt"), "mine").unwrap();
        for i in 0..MOST_ENTRIES + 5 {
            let entry = Entry::within(folder.path().into(), &Info::default(), &i.to_string(), "");
            entry.write(b"binary").unwrap();
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), MOST_ENTRIES + 1);
        assert!(folder.path().join("notes.txt").exists());
    }
}
