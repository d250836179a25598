//! Checks a binary layer, which USD calls a crate file, before openusd reads it.
//!
//! openusd allocates by the file's counts and follows its indices unchecked, so one wrong byte could end the process.

use super::text_file::has_stray_brace;
use crate::formats::common::limits;
use crate::scene::error::{Error, Result, bail, fault};
use std::collections::HashSet;

pub const MAGIC: &[u8] = b"PXR-USDC";
/// LZ4 turns one byte into at most so many.
const LZ4_RATIO: u64 = 255;

pub fn check(bytes: &[u8]) -> Result<()> {
    let version = match bytes.get(8..10) {
        Some(&[0, minor @ 4..=12]) => minor,
        Some(&[major, minor]) => {
            bail!("its version, {major}.{minor}, is not read; expected 0.4 to 0.12")
        }
        _ => bail!("it is cut short"),
    };
    let mut file = File {
        bytes,
        version,
        tokens: 0,
        names: Vec::new(),
        strings: 0,
        paths: 0,
        checked: HashSet::new(),
    };
    file.check().ok_or_else(|| -> Error {
        fault!("it is cut short or damaged: its counts and indices do not fit together")
    })
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    at: u64,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, count: u64, size: u64) -> Option<&'a [u8]> {
        let start = self.at;
        self.at = start.checked_add(count.checked_mul(size)?)?;
        self.bytes
            .get(start.try_into().ok()?..self.at.try_into().ok()?)
    }

    fn unsigned(&mut self, size: u64) -> Option<u64> {
        let bytes = self.take(1, size)?.iter().rev();
        Some(bytes.fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    }

    fn signed(&mut self, size: u64) -> Option<i64> {
        let spare = 64 - 8 * size;
        Some((self.unsigned(size)? << spare) as i64 >> spare)
    }

    fn index(&mut self, end: u64) -> Option<()> {
        require(self.unsigned(4)? < end)
    }

    /// A count, and so many items.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        (0..self.unsigned(8)?).try_for_each(|_| item(self))
    }

    /// Goes as far as the offset here says.
    fn jump(&mut self) -> Option<()> {
        self.at = self.at.checked_add_signed({ *self }.signed(8)?)?;
        Some(())
    }

    /// An LZ4 block of from `least` to `most` bytes.
    fn decompress(&mut self, least: u64, most: u64) -> Option<Vec<u8>> {
        let size = self.unsigned(8)?;
        let block = self.take(size, 1)?.strip_prefix(&[0])?;
        require(least <= LZ4_RATIO * size)?;
        let mut bytes = vec![0; most.min(LZ4_RATIO * size) as usize];
        let size = lz4_flex::decompress_into(block, &mut bytes).ok()?;
        bytes.truncate(size);
        (size as u64 >= least).then_some(bytes)
    }

    /// Differences, each the commonest one or of one of three widths, as two bits say.
    fn integers(&mut self, count: u64, size: u64) -> Option<Vec<i32>> {
        let least = if count == 0 {
            0
        } else {
            size + count.div_ceil(4)
        };
        let bytes = &self.decompress(least, least.checked_add(count.checked_mul(size)?)?)?;
        let (mut rest, mut sum) = (Cursor { bytes, at: least }, 0i64);
        let common = Cursor { bytes, at: 0 }.signed(size).unwrap_or(0);
        let next = |i: u64| {
            sum = sum.wrapping_add(match bytes[(size + i / 4) as usize] >> (i % 4 * 2) & 3 {
                0 => common,
                code => rest.signed(size >> (3 - code))?,
            });
            Some(sum as i32)
        };
        (0..count).map(next).collect()
    }

    fn indices(&mut self, count: u64, end: u64) -> Option<()> {
        require(
            self.integers(count, 4)?
                .iter()
                .all(|&i| u64::from(i as u32) < end),
        )
    }
}

struct File<'a> {
    bytes: &'a [u8],
    /// The minor one.
    version: u8,
    tokens: u64,
    /// For each token, whether it can name a prim.
    names: Vec<bool>,
    strings: u64,
    paths: u64,
    checked: HashSet<u64>,
}

impl<'a> File<'a> {
    fn at(&self, at: u64) -> Cursor<'a> {
        Cursor {
            bytes: self.bytes,
            at,
        }
    }

    fn section(&self, name: &str) -> Option<(Cursor<'a>, u64)> {
        let mut table = self.at(self.at(16).unsigned(8)?);
        for _ in 0..table.unsigned(8)? {
            let (found, start) = (table.take(1, 16)?, table.unsigned(8)?);
            table.unsigned(8)?;
            if found.split(|&it| it == 0).next() == Some(name.as_bytes()) {
                let mut section = self.at(start);
                return section.unsigned(8).map(|count| (section, count));
            }
        }
        None
    }

    fn check(&mut self) -> Option<()> {
        let (mut tokens, count) = self.section("TOKENS")?;
        let size = tokens.unsigned(8)?;
        let text = tokens.decompress(size, size)?;
        self.names = text
            .split(|&it| it == 0)
            .map(|it| !has_stray_brace(it))
            .collect();
        self.names.truncate(count as usize);
        self.tokens = count;
        let (mut strings, count) = self.section("STRINGS")?;
        self.strings = (0..count)
            .try_for_each(|_| strings.index(self.tokens))
            .map(|()| count)?;
        let (mut sets, count) = self.section("FIELDSETS")?;
        sets.integers(count, 4)?;
        let (mut specs, count) = self.section("SPECS")?;
        (0..3).try_for_each(|_| specs.integers(count, 4).map(drop))?;
        self.check_paths()?;
        let (mut fields, count) = self.section("FIELDS")?;
        let keys = fields.integers(count, 4)?;
        let values = fields.decompress(8 * count, 8 * count)?;
        let default_prim = text
            .split(|&it| it == 0)
            .position(|it| it == b"defaultPrim");
        keys.iter()
            .zip(values.as_chunks().0)
            .try_for_each(|(&key, value)| {
                let (key, value) = (u64::from(key as u32), u64::from_le_bytes(*value));
                require(key < self.tokens)?;
                if default_prim == Some(key as usize) {
                    self.name(value & 0xffff_ffff)?;
                }
                self.value(value, 0)
            })
    }

    /// A tree in depth-first order. A jump is -2 at a leaf, -1 before a lone child, 0 before a
    /// sibling, and else the way to the sibling that follows the children.
    fn check_paths(&mut self) -> Option<()> {
        let (mut section, paths) = self.section("PATHS")?;
        let count = section.unsigned(8)?;
        section.indices(count, paths)?;
        // Only the empty path is not in the tree.
        require(count <= paths && paths <= 2 * count + 1)?;
        let (names, jumps) = (section.integers(count, 4)?, section.integers(count, 4)?);
        names
            .iter()
            .try_for_each(|it| self.name(it.unsigned_abs().into()))?;
        let (mut pending, mut visits) = (vec![(0, 0)], 0);
        while let Some((index, depth)) = pending.pop() {
            let jump: i32 = *jumps.get(index)?;
            visits += 1;
            require(visits <= count && depth <= limits::NESTING.most)?;
            pending.extend((jump >= 0).then(|| (index + jump.max(1) as usize, depth)));
            pending.extend((jump > 0 || jump == -1).then_some((index + 1, depth + 1)));
        }
        self.paths = paths;
        Some(())
    }

    /// From the top, its bits say: an array, inlined, compressed; its type; and the value or its place.
    fn value(&mut self, bits: u64, depth: u64) -> Option<()> {
        require(depth <= limits::COMPOSITION.most)?;
        if self.checked.contains(&bits) {
            return Some(());
        }
        let [is_array, is_inlined, is_compressed] = [63, 62, 61].map(|bit| bits >> bit & 1 == 1);
        let (kind, payload) = ((bits >> 48) as u8, bits & ((1 << 48) - 1));
        let (mut cursor, depth) = (self.at(payload), depth + 1);
        let (tokens, strings, paths) = (self.tokens, self.strings, self.paths);
        let index = |end, size| match is_inlined {
            true => require(payload & 0xffff_ffff < end),
            false => require({ cursor }.unsigned(size)? < end),
        };
        match kind {
            // Strings, asset paths and path expressions.
            10 | 12 | 57 if is_array => {
                require(payload == 0).or_else(|| cursor.list(|it| it.index(strings)))
            }
            1..=30 | 56 if is_array => {
                require(!is_inlined).and_then(|()| self.array(kind, cursor, is_compressed))
            }
            10 => index(strings, 4),
            11 => index(tokens, 8),
            12 | 57 => index(if is_inlined { tokens } else { strings }, 4),
            31 if is_inlined => Some(()),
            31 => self.dictionary(&mut cursor, depth),
            // Lists of edits, whose first byte says which of six lists they have.
            32..=39 | 54 | 55 => {
                (0..(cursor.unsigned(1)? & 0x7e).count_ones()).try_for_each(|_| {
                    cursor.list(|it| match kind {
                        32 => it.index(tokens),
                        33 | 54 => it.index(strings),
                        34 => it.index(paths),
                        35 => self.arc(it, true).and_then(|()| self.dictionary(it, depth)),
                        55 => self.arc(it, self.version >= 8),
                        _ => it.take(1, if kind % 2 == 0 { 4 } else { 8 }).map(drop),
                    })
                })
            }
            40 => cursor.list(|it| it.index(paths)),
            41 => cursor.list(|it| self.name(it.unsigned(4)?)),
            45 => cursor.list(|it| it.index(strings).and_then(|()| it.index(strings))),
            // Time samples: the times, and then the values.
            46 => {
                cursor.jump()?;
                self.value(cursor.unsigned(8)?, depth)?;
                cursor.jump()?;
                cursor.list(|it| self.value(it.unsigned(8)?, depth))
            }
            47 => self.arc(&mut cursor, self.version >= 8),
            48 => self.array(9, cursor, is_compressed),
            49 => cursor.list(|it| it.take(1, 16).map(drop)),
            50 => cursor.list(|it| it.index(strings)),
            58 => cursor.list(|it| it.index(paths).and_then(|()| it.index(paths))),
            _ => Some(()),
        }?;
        self.checked.insert(bits);
        Some(())
    }

    fn name(&self, token: u64) -> Option<()> {
        require(*self.names.get(token as usize)?)
    }

    /// A reference or a payload.
    fn arc(&self, cursor: &mut Cursor, has_time_offset: bool) -> Option<()> {
        cursor.index(self.strings)?;
        cursor.index(self.paths)?;
        cursor.take(has_time_offset.into(), 16).map(drop)
    }

    fn dictionary(&mut self, cursor: &mut Cursor, depth: u64) -> Option<()> {
        cursor.list(|it| {
            it.index(self.strings)?;
            it.jump()?;
            self.value(it.unsigned(8)?, depth)
        })
    }

    fn array(&self, kind: u8, mut cursor: Cursor, is_compressed: bool) -> Option<()> {
        /// The bytes of each type, up to the vectors of four integers.
        const SIZES: [u8; 31] = [
            0, 1, 1, 4, 4, 8, 8, 2, 4, 8, 4, 4, 4, 32, 72, 128, 32, 16, 8, 16, 8, 4, 8, 24, 12, 6,
            12, 32, 16, 8, 16,
        ];
        if cursor.at == 0 {
            return Some(());
        }
        let size = SIZES.get(usize::from(kind)).map_or(8, |&it| it.into());
        cursor.take((self.version < 5).into(), 4)?;
        let count = cursor.unsigned(if self.version < 7 { 4 } else { 8 })?;
        match kind {
            11 => (0..count).try_for_each(|_| cursor.index(self.tokens)),
            _ if !is_compressed || count < 4 => cursor.take(count, size).map(drop),
            3..=6 if self.version >= 5 => cursor.integers(count, size).map(drop),
            // Floats that are whole numbers, or that index a table.
            7..=9 | 56 if self.version >= 6 => match cursor.take(1, 1)? {
                b"t" => {
                    let entries = cursor.unsigned(4)?;
                    cursor.take(entries, size)?;
                    cursor.indices(count, entries)
                }
                _ => cursor.integers(count, 4).map(drop),
            },
            _ => None,
        }
    }
}
