//! ZIP and gzip archives. Their contents are read into memory, and never written to the disk.

use super::limits;
use crate::scene::error::{Error, Result, bail, fault};
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::sync::Arc;
use zip::ZipArchive;

/// An archive may unpack to this many bytes, and `RATIO` times its size more.
const ALLOWANCE: u64 = 64 << 20;
const RATIO: u64 = 200;

pub struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    /// The members' indices, by their `key`.
    members: HashMap<String, usize>,
    /// In the archive's order.
    pub names: Vec<String>,
}

fn most_unpacked(size: u64) -> u64 {
    (ALLOWANCE + RATIO * size).min(limits::FILE.most)
}

/// The contents of a gzip file; any other bytes as they are.
pub fn gunzipped(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let (most, mut unpacked) = (most_unpacked(bytes.len() as u64), Vec::new());
    let read = flate2::read::MultiGzDecoder::new(&bytes[..])
        .take(most + 1)
        .read_to_end(&mut unpacked);
    if read.map_err(|cause| fault!("it cannot be unpacked: {cause}"))? as u64 > most {
        bail!("it unpacks to more than {most} bytes, the limit for an archive of its size");
    }
    Ok(unpacked)
}

/// A name without `.`, `..` or a leading slash. Nothing lies above the archive's root.
pub fn normalized(name: &str) -> String {
    let mut steps = Vec::new();
    for step in name.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}

fn key(name: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    normalized(&decoded).to_lowercase()
}

impl Archive {
    /// Refuses one that unpacks to too much, by its directory alone.
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let size = bytes.len() as u64;
        let damaged = |cause| fault!("it is not a ZIP archive, or is damaged: {cause}");
        let mut zip = ZipArchive::new(Cursor::new(bytes.into())).map_err(damaged)?;
        let (mut names, mut unpacked) = (Vec::new(), 0u64);
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index).map_err(damaged)?;
            unpacked = unpacked.saturating_add(member.size());
            names.push(member.name().to_owned());
        }
        let most = most_unpacked(size);
        if unpacked > most {
            bail!("it unpacks to {unpacked} bytes; the limit for an archive of its size is {most}");
        }
        let members = names.iter().map(|name| key(name)).zip(0..).collect();
        Ok(Self {
            zip,
            members,
            names,
        })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.members.contains_key(&key(name))
    }

    /// The name may have any case, and be percent-encoded.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let index = self.zip.index_for_name(name);
        let Some(index) = index.or_else(|| self.members.get(&key(name)).copied()) else {
            bail!("the archive has no {name:?}");
        };
        let damaged = |cause: std::io::Error| fault!("cannot unpack {name:?}: {cause}");
        let mut zip = self.zip.clone();
        let member = zip.by_index(index).map_err(|e| damaged(e.into()))?;
        let (size, mut bytes) = (member.size(), Vec::new());
        bytes.try_reserve_exact(size as usize).map_err(Error::new)?;
        // Reading past the end is what compares the checksum.
        member
            .take(size + 1)
            .read_to_end(&mut bytes)
            .map_err(damaged)?;
        if bytes.len() as u64 != size {
            bail!("{name:?} is damaged: it has not the {size} bytes that the archive promises");
        }
        Ok(bytes)
    }
}
