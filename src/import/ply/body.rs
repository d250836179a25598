//! A PLY file's body: rows of numbers, as text or in either byte order.

use super::header::{Element, Kind};
use crate::import::error::{Result, bail, fault};
use crate::import::words::{Misread, float};

/// A source of numbers. A double holds each type that matters exactly.
pub trait Numbers {
    fn next(&mut self, kind: Kind) -> Result<f64>;
}

pub struct Binary<'a, const IS_BIG_ENDIAN: bool>(pub &'a [u8]);

impl<const IS_BIG_ENDIAN: bool> Numbers for Binary<'_, IS_BIG_ENDIAN> {
    #[inline]
    fn next(&mut self, kind: Kind) -> Result<f64> {
        macro_rules! take {
            ($type:ty) => {{
                let Some((&bytes, rest)) = self.0.split_first_chunk() else {
                    bail!("the file is cut short");
                };
                self.0 = rest;
                match IS_BIG_ENDIAN {
                    true => <$type>::from_be_bytes(bytes) as f64,
                    false => <$type>::from_le_bytes(bytes) as f64,
                }
            }};
        }
        Ok(match kind {
            Kind::I8 => take!(i8),
            Kind::U8 => take!(u8),
            Kind::I16 => take!(i16),
            Kind::U16 => take!(u16),
            Kind::I32 => take!(i32),
            Kind::U32 => take!(u32),
            Kind::I64 => take!(i64),
            Kind::U64 => take!(u64),
            Kind::F32 => take!(f32),
            Kind::F64 => take!(f64),
        })
    }
}

pub struct Text<'a, Words> {
    /// The whole file, in which errors are placed.
    pub file: &'a str,
    pub words: Words,
}

impl<'a, Words: Iterator<Item = &'a str>> Numbers for Text<'a, Words> {
    fn next(&mut self, _: Kind) -> Result<f64> {
        let word = self.words.next();
        let word = word.ok_or_else(|| fault!("the file is cut short"))?;
        float(word).ok_or_else(|| Misread::expected("a number", word).within(self.file))
    }
}

/// One row of an element. Each property is a run of its numbers.
#[derive(Default)]
pub struct Row {
    numbers: Vec<f64>,
    starts: Vec<usize>,
}

impl Row {
    pub fn list(&self, property: usize) -> &[f64] {
        &self.numbers[self.starts[property]..self.starts[property + 1]]
    }

    /// The property must not be a list.
    pub fn number(&self, property: usize) -> f32 {
        self.numbers[self.starts[property]] as f32
    }
}

/// Calls `visit` with each row. Nothing is allocated for a number that has not been read.
pub fn rows(
    element: &Element,
    numbers: &mut impl Numbers,
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<()> {
    if element.properties.is_empty() {
        return Ok(());
    }
    let mut row = Row::default();
    let mut next = || {
        row.numbers.clear();
        row.starts.clear();
        for property in &element.properties {
            row.starts.push(row.numbers.len());
            let length = property.length.map_or(Ok(1.0), |kind| numbers.next(kind))?;
            if f64::from(length as u32) != length {
                bail!("a list has {length} entries");
            }
            for _ in 0..length as u32 {
                row.numbers.push(numbers.next(property.kind)?);
            }
        }
        row.starts.push(row.numbers.len());
        visit(&row)
    };
    for index in 1..=element.count {
        next().map_err(|mut e| {
            e.cause += &format!(" ({} {index} of {})", element.name, element.count);
            e
        })?;
    }
    Ok(())
}
