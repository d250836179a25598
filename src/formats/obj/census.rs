//! An OBJ has no header, so one that is large enough to pass a limit is counted first.
//! What this misses, such as continued lines, the parser still counts.

use crate::formats::common::census::{self, count_pairs, count_words, ends_line};
use crate::formats::common::limits::{TRIANGLES, VERTICES};
use crate::scene::error::Result;
use std::path::Path;

pub fn check(path: &Path, size: u64) -> Result<()> {
    if !census::could_pass_a_limit(size) {
        return Ok(());
    }
    let [vertices, triangles] = census::sum(path, 0..size, count)?;
    TRIANGLES.check(triangles)?;
    VERTICES.check(vertices)
}

/// Whether a byte may follow the `f` of a face.
fn is_in_corners(byte: u8) -> bool {
    (byte == b' ') | (byte == b'\t') | (byte.wrapping_sub(b'-') <= b'9' - b'-')
}

/// The vertices and the triangles.
fn count(lines: &[u8]) -> [usize; 2] {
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
    use super::count;

    #[test]
    fn long_runs_of_one_kind_are_counted() {
        let lines = |line: &str| format!("\n{}", line.repeat(1000)).into_bytes();
        assert_eq!(count(&lines("f 1 -2  3/1 4\r\n")), [0, 2000]);
        assert_eq!(count(&lines("v 1 2 3\nvt 0 1\n")), [1000, 0]);
    }

    #[test]
    fn only_vertices_and_faces_are_counted() {
        let lines = [
            ("v 0 0 0", [1, 0]),
            ("vn 0 1 0", [0, 0]),
            ("# f 1 2 3", [0, 0]),
            ("v\t1 0 0", [1, 0]),
            ("g f 1 2 3", [0, 0]),
            ("f 1 2 3", [0, 1]),
            ("", [0, 0]),
            ("f  1//1 -2//1\t3//1 1//1 # 4 5", [0, 2]),
            ("v 0 1 0", [1, 0]),
            ("f 1/1 2/1 3/1 1/1 2/1", [0, 3]),
        ];
        for end in ["\n", "\r\n", "\r"] {
            for run in (1..=lines.len()).flat_map(|length| lines.windows(length)) {
                let text: String = run.iter().flat_map(|(line, _)| [end, line]).collect();
                let sums = [0, 1].map(|i| run.iter().map(|(_, has)| has[i]).sum::<usize>());
                assert_eq!(count(text.as_bytes()), sums, "{text:?}");
            }
        }
    }
}
