//! The statements of an OBJ file. Its text is cut into pieces, which are read at the same time.

use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::formats::common::names::{is_unicode, name, shown};
use crate::formats::common::words::{
    ParseError, Read, at_word, attribute, coordinate, cut, numbers, statements, unpadded, words,
};
use crate::scene::error::{Result, fault};
use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::borrow::Cow;

/// Stands for a texture coordinate or a normal that a corner does not have.
pub const NONE: u32 = u32::MAX;

/// The indices of a corner's position, texture coordinate and normal, from 0.
pub type Corner = [u32; 3];

/// A statement that holds for the faces after it.
pub enum StateChange {
    Object(String),
    Group(String),
    Material(String),
    /// 0 is flat.
    Smoothing(u32),
    Library(String),
    /// Something that is not read, in words for the user.
    Skipped(String),
}

#[derive(Default)]
pub struct Chunk {
    pub positions: Vec<DVec3>,
    /// Up to the last position that has a colour.
    pub colors: Vec<Option<Vec4>>,
    /// From ZBrush's `#MRGB` comments, which follow the vertices that they paint.
    pub painted: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub corners: Vec<Corner>,
    /// Where in `corners` each face ends.
    pub ends: Vec<usize>,
    /// Each with the number of faces before it.
    pub changes: Vec<(usize, StateChange)>,
}

pub fn parse(original: &str, flaws: &mut Flaws) -> Result<Vec<Chunk>> {
    let text = joined(unpadded(original));
    let chunks = cut(&text);
    // An index may count back from the end of what came before its piece.
    let counts: Vec<_> = chunks.par_iter().map(|chunk| count(chunk)).collect();
    let mut total = [0; 3];
    let advance = |count: [usize; 3]| {
        let before = total;
        total = [0, 1, 2].map(|i| before[i] + count[i]);
        before
    };
    let starts: Vec<_> = counts.into_iter().map(advance).collect();
    total.iter().try_for_each(|&n| limits::VERTICES.check(n))?;
    let read = |(text, before)| {
        let painted = polypaint(text);
        let mut reader = Reader {
            chunk: Chunk {
                painted,
                ..Chunk::default()
            },
            before,
            total,
            bad_faces: 0,
            cause: None,
        };
        statements(text).try_for_each(|(keyword, rest)| reader.statement(keyword, rest))?;
        Ok(reader)
    };
    let readers: Vec<Read<_>> = chunks.into_par_iter().zip(starts).map(read).collect();
    let placed = |e: ParseError| e.at(original, text.as_ptr().addr());
    let finish = |reader: Read<Reader>| {
        let reader = reader.map_err(placed)?;
        if let Some(cause) = reader.cause {
            flaws.bad_faces(reader.bad_faces, || placed(cause));
        }
        Ok(reader.chunk)
    };
    readers.into_iter().map(finish).collect()
}

/// Each vertex has eight hexadecimal digits: a mask, red, green and blue.
fn polypaint(text: &str) -> Vec<Vec4> {
    let blocks = text
        .split("#MRGB ")
        .skip(1)
        .filter_map(|rest| rest.split_whitespace().next());
    let color = |digits: &[u8]| {
        let [_, rgb @ ..] = u32::from_str_radix(str::from_utf8(digits).ok()?, 16)
            .ok()?
            .to_be_bytes();
        Some((Vec3::from(rgb.map(f32::from)) / 255.0).extend(1.0))
    };
    blocks
        .flat_map(|it| it.as_bytes().chunks_exact(8).map_while(color))
        .collect()
}

/// Joins each line that ends in a backslash to the next. Spaces keep every word in its place.
fn joined(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut whole = String::with_capacity(text.len());
    let end = if text.contains('\n') { '\n' } else { '\r' };
    // In GBK and Shift JIS, a backslash may be the second half of a name's last letter.
    let is_whole = |kept: &&str| !kept.contains('#') && !kept.ends_with(|c: char| !c.is_ascii());
    for line in text.split_inclusive(end) {
        let continued = line.trim_end().strip_suffix('\\');
        let kept = continued.filter(is_whole).unwrap_or(line);
        whole += kept;
        whole.extend(std::iter::repeat_n(' ', line.len() - kept.len()));
    }
    whole.into()
}

/// Which of a corner's three lists a statement adds to.
fn list(keyword: &str) -> Option<usize> {
    ["v", "vt", "vn"]
        .iter()
        .position(|known| keyword.eq_ignore_ascii_case(known))
}

fn count(text: &str) -> [usize; 3] {
    let mut counts = [0; 3];
    for list in statements(text).filter_map(|(keyword, _)| list(keyword)) {
        counts[list] += 1;
    }
    counts
}

struct Reader<'a> {
    chunk: Chunk,
    /// The positions, texture coordinates and normals so far, and in the whole file.
    before: [usize; 3],
    total: [usize; 3],
    bad_faces: usize,
    /// Why the first is bad.
    cause: Option<ParseError<'a>>,
}

impl<'a> Reader<'a> {
    fn statement(&mut self, keyword: &'a str, rest: &'a str) -> Read<'a, ()> {
        if let Some(list) = list(keyword) {
            return self.vertex(list, rest);
        } else if keyword.eq_ignore_ascii_case("f") {
            return self.face(rest);
        }
        let change = match keyword.to_ascii_lowercase().as_str() {
            "fo" => return self.face(rest),
            "o" => StateChange::Object(name(rest)),
            "g" => StateChange::Group(name(rest)),
            "usemtl" => StateChange::Material(name(rest)),
            "mtllib" => StateChange::Library(name(rest)),
            "s" => StateChange::Smoothing(match words(rest).next() {
                Some("on") => 1,
                word => word.and_then(|word| word.parse().ok()).unwrap_or(0),
            }),
            "p" | "l" => StateChange::Skipped("points and lines have no surface, and are".into()),
            "curv" | "curv2" | "surf" => {
                StateChange::Skipped("free-form curves and surfaces are".into())
            }
            "vp" | "cstype" | "deg" | "bmat" | "step" | "parm" | "trim" | "hole" | "scrv"
            | "sp" | "end" | "con" | "mg" | "bevel" | "c_interp" | "d_interp" | "lod"
            | "maplib" | "usemap" | "shadow_obj" | "trace_obj" | "ctech" | "stech" => return Ok(()),
            _ if keyword.contains(char::is_control) || !is_unicode(&name(keyword)) => {
                let cause = fault!("it is damaged, or is not OBJ: this line is not text");
                return Err(ParseError(keyword, cause));
            }
            _ => {
                let shown: String = shown(keyword).chars().take(20).collect();
                StateChange::Skipped(format!("unknown statements, such as {shown:?}, are"))
            }
        };
        self.chunk.changes.push((self.chunk.ends.len(), change));
        Ok(())
    }

    fn vertex(&mut self, list: usize, rest: &'a str) -> Read<'a, ()> {
        let chunk = &mut self.chunk;
        self.before[list] += 1;
        match list {
            0 => {
                let ([x, y, z, r, g, b], count) = numbers(rest, 3, coordinate)?;
                if count == 6 {
                    chunk.colors.resize(chunk.positions.len(), None);
                    chunk
                        .colors
                        .push(Some(DVec3::new(r, g, b).as_vec3().extend(1.0)));
                }
                chunk.positions.push(DVec3::new(x, y, z));
            }
            1 => {
                let ([u, v], _) = numbers(rest, 1, attribute)?;
                chunk.uvs.push(Vec2::new(u, 1.0 - v));
            }
            _ => chunk.normals.push(numbers(rest, 3, attribute)?.0.into()),
        }
        Ok(())
    }

    fn face(&mut self, rest: &'a str) -> Read<'a, ()> {
        let (start, mut flaw) = (self.chunk.corners.len(), None);
        for word in words(rest) {
            let mut corner = [NONE; 3];
            for (list, index) in word.splitn(3, '/').enumerate() {
                // Exporters number texture coordinates and normals that they never wrote.
                let is_absent = index.is_empty() || index == "0" || self.total[list] == 0;
                if list == 0 || !is_absent {
                    let number = index
                        .parse()
                        .map_err(|_| ParseError::expected("a whole number", index))?;
                    match self.index(list, number) {
                        Ok(found) => corner[list] = found,
                        Err(cause) => flaw = flaw.or(Some(ParseError(index, cause))),
                    }
                }
            }
            self.chunk.corners.push(corner);
        }
        let count = self.chunk.corners.len() - start;
        let too_few =
            || (count < 3).then(|| ParseError::expected("a face of 3 or more corners", rest));
        match flaw.or_else(too_few) {
            Some(cause) => {
                self.chunk.corners.truncate(start);
                self.bad_faces += 1;
                self.cause.get_or_insert(cause);
            }
            None => self.chunk.ends.push(start + count),
        }
        at_word(rest, limits::CORNERS.check(count))
    }

    fn index(&self, list: usize, number: i64) -> Result<u32> {
        let (index, count) = match number < 0 {
            true => (self.before[list] as i64 + number, self.before[list]),
            false => (number - 1, self.total[list]),
        };
        if !(0..count as i64).contains(&index) {
            let kind = ["vertex", "texture coordinate", "normal"][list];
            return Err(fault!(
                "a face uses {kind} {number}, but there are {count}, counted from 1"
            ));
        }
        Ok(index as u32)
    }
}
