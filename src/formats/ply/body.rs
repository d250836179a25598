//! A PLY file's body: rows of numbers, as text or in either byte order.

use super::header::{Element, Kind};
use crate::formats::common::words::{ParseError, cut, float, words};
use crate::scene::error::{Error, Result, bail, fault};
use rayon::prelude::*;
use std::iter::Flatten;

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

/// Numbers in text. They are parsed on all cores, a few pieces ahead of their use.
pub struct Text<'a> {
    /// The whole file, in which errors are placed.
    file: &'a str,
    body: &'a str,
    unread: std::vec::IntoIter<&'a str>,
    ready: Flatten<std::vec::IntoIter<Vec<Option<f64>>>>,
    taken: usize,
}

fn all_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).flat_map(words)
}

impl<'a> Text<'a> {
    pub fn new(file: &'a str, body: &'a str) -> Self {
        Self {
            file,
            body,
            unread: cut(body).into_iter(),
            ready: Vec::new().into_iter().flatten(),
            taken: 0,
        }
    }

    /// The next word's number, if there is a word and it is one.
    fn take(&mut self) -> Option<Option<f64>> {
        const AHEAD: usize = 32;
        loop {
            if let Some(number) = self.ready.next() {
                self.taken += 1;
                return Some(number);
            }
            let pieces: Vec<_> = self.unread.by_ref().take(AHEAD).collect();
            if pieces.is_empty() {
                return None;
            }
            let parse = |piece| all_words(piece).map(float).collect();
            let parsed: Vec<_> = pieces.into_par_iter().map(parse).collect();
            self.ready = parsed.into_iter().flatten();
        }
    }

    /// The error for the word that was taken last.
    fn expected(&self, what: &str) -> Error {
        let word = all_words(self.body).nth(self.taken - 1);
        ParseError::expected(what, word.unwrap_or_default()).within(self.file)
    }

    pub fn end(mut self) -> Result<()> {
        let what = "the file to end after the elements that its header counts";
        self.take().map_or(Ok(()), |_| Err(self.expected(what)))
    }
}

impl Numbers for Text<'_> {
    fn next(&mut self, _: Kind) -> Result<f64> {
        let number = self.take().ok_or_else(|| fault!("the file is cut short"))?;
        number.ok_or_else(|| self.expected("a number"))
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
        self.double(property) as f32
    }

    pub fn double(&self, property: usize) -> f64 {
        self.numbers[self.starts[property]]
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
