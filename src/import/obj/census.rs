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

/// Counts the lines that follow a line end among the first `own` bytes.
fn count_lines(bytes: &[u8], own: usize) -> [usize; 2] {
    let (mut vertices, mut triangles, mut at) = (0, 0, 0);
    while at < own.min(bytes.len()) {
        at += 1;
        match bytes[at - 1..] {
            [b'\n' | b'\r', b'v', b' ' | b'\t', ..] => vertices += 1,
            [b'\n' | b'\r', b'f', b' ' | b'\t', ..] => {
                let (mut corners, mut in_word) = (0usize, true);
                while let Some(&byte @ (b' ' | b'\t' | b'-'..=b'9')) = bytes.get(at + 1) {
                    corners += usize::from(!in_word & (byte > b' '));
                    (in_word, at) = (byte > b' ', at + 1);
                }
                triangles += corners.saturating_sub(2);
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
