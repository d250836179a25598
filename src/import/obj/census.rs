//! An OBJ has no header. One that is large enough to pass a limit is counted first, on all cores
//! and without being kept. What this misses, such as continued lines, the parser still counts.

use crate::import::error::Result;
use crate::import::input::unreadable;
use crate::import::limits::{TRIANGLES, VERTICES};
use rayon::prelude::*;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

const PIECE: u64 = 1 << 21;
/// How far a piece's last line is followed into the next piece.
const OVERHANG: u64 = 1 << 18;

pub fn check(path: &Path, size: u64) -> Result<()> {
    // One more corner of a polygon, in two bytes, is one more triangle.
    if size <= 2 * TRIANGLES.most {
        return Ok(());
    }
    let [vertices, triangles] = count(path, size, PIECE).map_err(unreadable)?;
    TRIANGLES.check(triangles)?;
    VERTICES.check(vertices)
}

/// The vertices and the triangles.
fn count(path: &Path, size: u64, piece: u64) -> io::Result<[usize; 2]> {
    let count_piece = |bytes: &mut Vec<u8>, index: u64| {
        // Each piece begins with the byte before it, which tells whether a line begins there.
        bytes.clear();
        bytes.extend((index == 0).then_some(b'\n'));
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * piece).saturating_sub(1)))?;
        file.take(piece + OVERHANG).read_to_end(bytes)?;
        Ok(count_lines(bytes, piece as usize))
    };
    let pieces = (0..size.div_ceil(piece)).into_par_iter();
    pieces
        .map_init(Vec::new, count_piece)
        .try_reduce(|| [0; 2], |a, b| Ok([a[0] + b[0], a[1] + b[1]]))
}

fn ends_line(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// Whether a byte may follow the `f` of a face.
fn is_in_corners(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t') | (byte.wrapping_sub(b'-') <= b'9' - b'-')
}

/// How many pairs of neighbours pass a test. Sums of single bytes let the compiler use vectors.
fn count_pairs(bytes: &[u8], test: impl Fn(u8, u8) -> bool) -> usize {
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
fn count_words(bytes: &[u8]) -> usize {
    count_pairs(bytes, |a, b| (a <= b' ') & (b > b' '))
}

/// Counts the lines that follow a line end among the first `own` bytes.
fn count_lines(bytes: &[u8], own: usize) -> [usize; 2] {
    let next_end = |from: usize| (from..bytes.len()).find(|&at| ends_line(bytes[at]));
    let [start, end] = [0, own].map(|from| next_end(from).unwrap_or(bytes.len()));
    let lines = &bytes[start..end];
    let faces = count_pairs(lines, |a, b| ends_line(a) & (b == b'f'));
    // Most pieces of a large file hold nothing but faces, or none.
    if faces > 0 && faces == count_pairs(lines, |_, b| !ends_line(b) & !is_in_corners(b)) {
        return [0, count_words(lines).saturating_sub(3 * faces)];
    }
    if faces == 0 && count_pairs(lines, |a, b| !ends_line(a) & (b == b'v')) == 0 {
        return [
            count_pairs(lines, |a, b| (a == b'v') & ((b == b' ') | (b == b'\t'))),
            0,
        ];
    }
    let (mut vertices, mut triangles) = (0, 0);
    for line in lines.split(|&byte| ends_line(byte)) {
        match line {
            [b'v', b' ' | b'\t', ..] => vertices += 1,
            [b'f', rest @ ..] => {
                let length = rest.iter().take_while(|&&byte| is_in_corners(byte)).count();
                triangles += count_words(&rest[..length]).saturating_sub(2);
            }
            _ => {}
        }
    }
    [vertices, triangles]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_of_one_kind_are_counted() {
        let lines = |line: &str| format!("\n{}", line.repeat(1000)).into_bytes();
        assert_eq!(
            count_lines(&lines("f 1 -2  3/1 4\r\n"), usize::MAX),
            [0, 2000]
        );
        assert_eq!(
            count_lines(&lines("v 1 2 3\nvt 0 1\n"), usize::MAX),
            [1000, 0]
        );
    }

    #[test]
    fn the_count_is_the_same_wherever_the_pieces_end() {
        let lines = [
            "v 0 0 0",
            "vn 0 1 0",
            "# f 1 2 3",
            "v\t1 0 0",
            "g f 1 2 3",
            "f 1 2 3",
            "",
            "f  1//1 -2//1\t3//1 1//1 # 4 5",
            "v 0 1 0",
            "f 1/1 2/1 3/1 1/1 2/1",
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        for end in ["\n", "\r\n", "\r"] {
            let text = lines.join(end);
            std::fs::write(&file, &text).unwrap();
            for piece in 1..40 {
                assert_eq!(
                    count(file.path(), text.len() as u64, piece).unwrap(),
                    [3, 6]
                );
            }
        }
    }
}
