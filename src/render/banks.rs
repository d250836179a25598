//! A table in as many allocations as it needs. A device often allows one only a quarter of its memory.

use crate::device::{Arg, Buffer, Device, Info, Result, Value};
use bytemuck::Pod;
use std::sync::Arc;

/// `BANK` in `kernels/tables.cl` chooses among this many.
const MOST_BANKS: usize = 8;

/// Clones share their memory.
#[derive(Clone)]
pub struct Banks<T> {
    buffers: Arc<[Buffer<T>]>,
    /// Each but the last has two to this power of entries.
    shift: Value<u32>,
}

impl<T: Pod> Banks<T> {
    /// The shift, and each bank's entries. The last takes what is left, and the device may refuse it.
    fn layout(info: &Info, entries: usize) -> (u32, Vec<usize>) {
        let most = (info.max_alloc as usize / size_of::<T>()).clamp(1, 1 << 31);
        if entries <= most {
            return (31, vec![entries]);
        }
        let (shift, each) = (most.ilog2(), 1 << most.ilog2());
        let whole = ((entries - 1) / each).min(MOST_BANKS - 1);
        let mut lengths = vec![each; whole];
        // One entry more than a bank holds must not pass for a bank that fits.
        lengths.push(match entries - whole * each {
            rest if rest > each => rest.max(most + 1),
            rest => rest,
        });
        (shift, lengths)
    }

    /// The bytes of each allocation for so many entries.
    pub fn sizes(info: &Info, entries: usize) -> Vec<u64> {
        let lengths = Self::layout(info, entries).1.into_iter();
        lengths.map(|it| (it * size_of::<T>()) as u64).collect()
    }

    pub fn zeroed(device: &Device, entries: usize) -> Result<Self> {
        let (shift, lengths) = Self::layout(device.info(), entries);
        let buffers = lengths.into_iter().map(|length| device.zeroed(length));
        Ok(Self {
            buffers: buffers.collect::<Result<_>>()?,
            shift: Value(shift),
        })
    }

    pub fn write(&self, mut start: usize, mut entries: &[T]) -> Result<()> {
        let each = 1 << self.shift.0;
        while !entries.is_empty() {
            let (part, rest) = entries.split_at(entries.len().min(each - start % each));
            self.buffers[start / each].write(start % each, part)?;
            (start, entries) = (start + part.len(), rest);
        }
        Ok(())
    }

    pub fn is_split(&self) -> bool {
        self.buffers.len() > 1
    }

    pub fn bytes(&self) -> u64 {
        self.buffers
            .iter()
            .map(|it| (it.len() * size_of::<T>()) as u64)
            .sum()
    }

    /// For a program that has the feature `BANKS`, or that has not.
    pub fn arguments(&self, banked: bool) -> Vec<&dyn Arg> {
        let banks = self.buffers.iter().cycle().map(|it| it as &dyn Arg);
        match banked {
            true => banks
                .take(MOST_BANKS)
                .chain([&self.shift as &dyn Arg])
                .collect(),
            false => banks.take(1).collect(),
        }
    }
}

/// The types and names of those arguments.
pub fn parameters(table: &str, entry: &str, banked: bool) -> Vec<(String, String)> {
    let bank = |i| {
        (
            format!("global const {entry} *restrict"),
            format!("{table}_{i}"),
        )
    };
    let shift = banked.then(|| ("uint".into(), format!("{table}_shift")));
    (0..if banked { MOST_BANKS } else { 1 })
        .map(bank)
        .chain(shift)
        .collect()
}
