//! Counting what a huge text file holds, on all cores and without keeping it.

use crate::formats::common::input::unreadable;
use crate::formats::common::limits::TRIANGLES;
use crate::scene::error::Result;
use rayon::prelude::*;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

/// Small enough to stay in a core's cache.
const PIECE: u64 = 1 << 18;
/// How far a piece's last line is followed. The rest of a longer one is not counted.
const OVERHANG: u64 = 1 << 20;

/// One more corner of a polygon, in two bytes, is one more triangle.
pub fn could_pass_a_limit(size: u64) -> bool {
    size > 2 * TRIANGLES.most
}

/// Sums counts over runs of whole lines. Each run starts with the line end before it.
pub fn sum<const N: usize>(
    path: &Path,
    part: Range<u64>,
    count: impl Fn(&[u8]) -> [usize; N] + Sync,
) -> Result<[usize; N]> {
    sum_in_pieces(path, part, PIECE, count).map_err(unreadable)
}

fn sum_in_pieces<const N: usize>(
    path: &Path,
    part: Range<u64>,
    piece: u64,
    count: impl Fn(&[u8]) -> [usize; N] + Sync,
) -> io::Result<[usize; N]> {
    let count_piece = |bytes: &mut Vec<u8>, index: u64| {
        // Each piece begins with the byte before it, which tells whether a line begins there.
        bytes.clear();
        bytes.extend((index == 0).then_some(b'\n'));
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(
            part.start + (index * piece).saturating_sub(1),
        ))?;
        let own = piece - bytes.len() as u64;
        file.by_ref().take(own).read_to_end(bytes)?;
        BufReader::new(file.take(OVERHANG)).read_until(b'\n', bytes)?;
        let next_end = |from: usize| (from..bytes.len()).find(|&at| ends_line(bytes[at]));
        let [start, end] = [0, piece as usize].map(|from| next_end(from).unwrap_or(bytes.len()));
        Ok(count(&bytes[start..end]))
    };
    let add = |a: [usize; N], b: [usize; N]| Ok(std::array::from_fn(|i| a[i] + b[i]));
    let pieces = (0..(part.end - part.start).div_ceil(piece)).into_par_iter();
    pieces
        .map_init(Vec::new, count_piece)
        .try_reduce(|| [0; N], add)
}

pub fn ends_line(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// How many pairs of neighbours pass a test. Sums of single bytes let the compiler use vectors.
pub fn count_pairs(bytes: &[u8], test: impl Fn(u8, u8) -> bool) -> usize {
    let runs = bytes
        .chunks(128)
        .zip(bytes.get(1..).unwrap_or_default().chunks(128));
    let in_run = |(firsts, seconds): (&[u8], &[u8])| {
        let passed = firsts
            .iter()
            .zip(seconds)
            .map(|(&a, &b)| u8::from(test(a, b)));
        usize::from(passed.fold(0, u8::wrapping_add))
    };
    runs.map(in_run).sum()
}

/// The words that follow a space or a line end.
pub fn count_words(bytes: &[u8]) -> usize {
    count_pairs(bytes, |a, b| (a <= b' ') & (b > b' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_is_seen_once_and_whole_wherever_the_pieces_end() {
        let lines = [
            "head",
            "a b c",
            "",
            "a  bb\tccc",
            "x",
            "a b c d e f g h",
            "a",
        ];
        let count = |run: &[u8]| {
            let lines = run.split(|&byte| ends_line(byte));
            let ending_in_c = lines.filter(|line| line.ends_with(b"c") && line[0] == b'a');
            [count_words(run), ending_in_c.count()]
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        for end in ["\n", "\r\n", "\r"] {
            let text = lines.join(end);
            std::fs::write(&file, &text).unwrap();
            let body = 4 + end.len() as u64..text.len() as u64;
            for piece in 1..50 {
                let sums = sum_in_pieces(file.path(), body.clone(), piece, count);
                assert_eq!(sums.unwrap(), [16, 2], "{end:?} in pieces of {piece}");
            }
        }
    }
}
