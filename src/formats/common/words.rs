//! What the text formats share: lines, numbers, and the place of a word for an error.

use crate::formats::common::limits::MAGNITUDE;
use crate::formats::common::names;
use crate::scene::error::{Error, Result, fault};

/// A text without the padding that old programs leave after it.
pub fn unpadded(text: &str) -> &str {
    text.trim_end_matches(['\0', '\x1a'])
}

/// Pieces of whole lines, of about a megabyte each, to be read at the same time.
pub fn cut(mut text: &str) -> Vec<&str> {
    const PIECE_BYTES: usize = 1 << 20;
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let beyond = text.as_bytes().get(PIECE_BYTES..).unwrap_or_default();
        let end = beyond.iter().position(|byte| b"\r\n".contains(byte));
        let piece;
        (piece, text) = text.split_at(end.map_or(text.len(), |end| PIECE_BYTES + end));
        pieces.push(piece);
    }
    pieces
}

/// Each line's first word and the rest of it. Blank lines and comments are left out.
pub fn statements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.split(['\n', '\r']).map(str::trim);
    let said = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    said.map(first_word)
}

/// The first word, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// The words before a comment.
pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_whitespace().take_while(|w| !w.starts_with('#'))
}

/// Any number. Exporters that follow the user's locale write a decimal comma, and Microsoft's C library
/// spells what is not finite as `-nan(ind)` or `1.#INF00`.
pub fn float<T: std::str::FromStr>(word: &str) -> Option<T> {
    let otherwise = |_| {
        let word = word.replace(',', ".");
        let is_nan = ["nan(", "1.#"]
            .iter()
            .any(|it| word.trim_start_matches('-').starts_with(it));
        if is_nan { "nan" } else { &word }.parse()
    };
    word.parse().or_else(otherwise).ok()
}

/// A fault, and the word of the text that it is in.
pub struct ParseError<'a>(pub &'a str, pub Error);

impl<'a> ParseError<'a> {
    pub fn expected(what: impl std::fmt::Display, word: &'a str) -> Self {
        let shown = names::shown(&word.chars().take(40).collect::<String>());
        Self(word, fault!("expected {what}, but found {shown:?}"))
    }

    /// The error at its line and column. The word must be a part of `text`.
    pub fn within(self, text: &str) -> Error {
        self.at(text, text.as_ptr().addr())
    }

    /// The same, for a word of a copy of `text` that starts at this address.
    pub fn at(self, text: &str, address: usize) -> Error {
        let offset = self.0.as_ptr().addr().checked_sub(address);
        let Some(before) = offset.and_then(|offset| text.get(..offset)) else {
            return self.1;
        };
        let ends = ['\n', '\r'];
        let [feeds, returns] = ends.map(|end| before.matches(end).count());
        let column = before.chars().rev().take_while(|c| !ends.contains(c));
        self.1.at(feeds.max(returns) + 1, Some(column.count() + 1))
    }
}

/// The result of reading a text that lives for `'a`.
pub type Read<'a, T> = std::result::Result<T, ParseError<'a>>;

/// A finite number within the limit.
pub fn number(word: &str) -> Read<'_, f32> {
    let tame = float(word).filter(|x: &f32| x.abs() <= MAGNITUDE);
    tame.ok_or_else(|| ParseError::expected("a finite number within ±1e12", word))
}

/// Any number, even one that is not finite: [`Flaws`](super::flaws::Flaws) deals with those.
pub fn attribute(word: &str) -> Read<'_, f32> {
    float(word).ok_or_else(|| ParseError::expected("a number", word))
}

/// The same with all its digits, unless it is finite and past the limit.
pub fn coordinate(word: &str) -> Read<'_, f64> {
    let tame = float(word).filter(|x: &f64| !x.is_finite() || x.abs() <= MAGNITUDE.into());
    tame.ok_or_else(|| ParseError::expected("a finite number within ±1e12", word))
}

/// Up to `N` numbers, of which `least` must be there, and how many there were.
pub fn numbers<'a, T: Copy + Default, const N: usize>(
    text: &'a str,
    least: usize,
    number: impl Fn(&'a str) -> Read<'a, T>,
) -> Read<'a, ([T; N], usize)> {
    let (mut values, mut count) = ([T::default(); N], 0);
    for (value, word) in values.iter_mut().zip(words(text)) {
        *value = number(word)?;
        count += 1;
    }
    match count < least {
        true => Err(ParseError::expected(format_args!("{least} numbers"), text)),
        false => Ok((values, count)),
    }
}

/// Lays an error to a word.
pub fn at_word<T>(word: &str, result: Result<T>) -> Read<'_, T> {
    result.map_err(|error| ParseError(word, error))
}
