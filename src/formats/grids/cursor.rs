//! Little-endian values from a file's bytes, any of which may be missing.

use crate::scene::error::{Result, fault};
use bytemuck::Pod;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at }
    }

    /// Another, so many bytes on or back.
    pub fn moved(self, by: i64) -> Self {
        let at = self.at.checked_add_signed(by as isize);
        Self::new(self.bytes, at.unwrap_or(usize::MAX))
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.at..).and_then(|it| it.get(..count));
        let taken = taken.ok_or_else(|| fault!("it ends too soon: it is cut short, or damaged"))?;
        self.at += count;
        Ok(taken)
    }

    pub fn next<T: Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Without moving on.
    pub fn get<T: Pod>(self, offset: usize) -> Result<T> {
        self.moved(offset as i64).next()
    }

    /// After their count, in 32 bits.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let count: u32 = self.next()?;
        self.take(count as usize)
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.counted()?).into())
    }
}

pub fn bit(mask: &[u8], index: usize) -> bool {
    mask[index / 8] >> (index % 8) & 1 == 1
}
