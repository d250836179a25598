//! STL, as text or binary. A facet's normal is not read: its winding says the same.

use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::input::{Input, text};
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model, stem};
use crate::formats::common::offset::recentred;
use crate::formats::common::words::{ParseError, Read, at_word, coordinate, unpadded};
use crate::geometry::triangulate;
use crate::scene::error::{Result, bail, fault};
use crate::scene::{InlineMaterial, Mesh, SharedMesh};
use glam::{Affine3A, DVec3, Vec3};
use std::path::Path;

const HEADER: usize = 84;
const FACET: usize = 50;

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    check_header(input.start(), input.size())?;
    let bytes = &input.whole()?;
    let mut flaws = Flaws::default();
    let (solids, (offset, corners)) = if is_text(bytes) {
        let text = text(bytes);
        let read = TextBody::read(&text, &mut flaws);
        let TextBody { solids, corners } = read.map_err(|e| e.within(&text))?;
        (solids, recentred(corners.len(), |i| corners[i]))
    } else {
        let facets = binary(bytes, path, context)?;
        let corner = |i: usize| {
            let words = facets[i / 3].as_chunks().0;
            Vec3::from([3, 4, 5].map(|at| f32::from_le_bytes(words[at + i % 3 * 3]))).as_dvec3()
        };
        (
            vec![(String::new(), 0)],
            recentred(3 * facets.len(), corner),
        )
    };
    limits::INSTANCES.check(solids.len())?;
    let (mut corners, mut meshes) = (corners, Vec::new());
    for (name, first) in solids.into_iter().rev() {
        let positions = corners.split_off(first);
        let triangles = (0..positions.len() as u32 / 3).map(|i| [0, 1, 2].map(|k| 3 * i + k));
        let mut mesh = Mesh::new(positions, triangles.collect());
        flaws.mend(&mut mesh);
        meshes.push((if name.is_empty() { stem(path) } else { name }, mesh));
    }
    flaws.report(path, context)?;
    let part = |(name, mesh)| Ok((name, SharedMesh::new(mesh)?, 0, Affine3A::IDENTITY));
    let parts: Vec<_> = meshes.into_iter().rev().map(part).collect::<Result<_>>()?;
    Model::of_parts(parts, &[InlineMaterial::default()], offset)
}

/// Judges the count in the start of a binary file that is large enough to hold it.
fn check_header(start: &[u8], size: u64) -> Result<()> {
    let fits = |&count: &usize| count as u64 * FACET as u64 <= size && !is_text(start);
    limits::TRIANGLES.check(promised_facets(start).filter(fits).unwrap_or(0))
}

fn promised_facets(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?) as usize)
}

/// Many binary files start with "solid" too. Their size fits their count, or they hold a zero.
fn is_text(bytes: &[u8]) -> bool {
    let size = |count: usize| count.saturating_mul(FACET).saturating_add(HEADER);
    let start = text(&bytes[..bytes.len().min(1024)]);
    let first = start.trim_start().get(..5).unwrap_or_default();
    promised_facets(bytes).map(size) != Some(bytes.len())
        && first.eq_ignore_ascii_case("solid")
        && !unpadded(&start).contains('\0')
}

fn binary<'a>(bytes: &'a [u8], path: &Path, context: &ReadContext) -> Result<&'a [[u8; FACET]]> {
    let Some(promised) = promised_facets(bytes) else {
        bail!("it is not STL, or is cut short: it has neither \"solid\" nor a binary header");
    };
    let (facets, rest) = bytes[HEADER..].as_chunks::<FACET>();
    let count = match promised {
        // A program that writes to a pipe cannot go back to fill in the count.
        0 if rest.is_empty() => facets.len(),
        count => count,
    };
    if count > facets.len() {
        bail!(
            "it is cut short, or is not STL: its header promises {count} triangles, and it has room for {}",
            facets.len()
        );
    } else if count < facets.len() {
        let what = format!("what follows the {count} triangles of its header is ignored");
        context.warn(path, what);
    }
    limits::TRIANGLES.check(count).map(|()| &facets[..count])
}

#[derive(Default)]
struct TextBody {
    /// Each one's name, and its first corner.
    solids: Vec<(String, usize)>,
    /// Three for each triangle.
    corners: Vec<DVec3>,
}

fn is(word: &str, keyword: &str) -> bool {
    word.eq_ignore_ascii_case(keyword)
}

fn starts_with(word: &str, keyword: &str) -> bool {
    word.get(..keyword.len())
        .is_some_and(|start| is(start, keyword))
}

impl TextBody {
    /// Reads words, not lines, since some files have a whole facet on one line.
    fn read<'a>(file: &'a str, flaws: &mut Flaws) -> Read<'a, Self> {
        let text = unpadded(file);
        let cut = || {
            ParseError(
                &text[text.len()..],
                fault!("the file is cut short: it has no \"endsolid\""),
            )
        };
        let same_line = |word: &str| {
            let after = &text[word.as_ptr().addr() - text.as_ptr().addr() + word.len()..];
            after
                .split(['\n', '\r'])
                .next()
                .unwrap_or_default()
                .split_whitespace()
        };
        let (mut body, mut words) = (Self::default(), text.split_whitespace().peekable());
        while let Some(opening) = words.next() {
            // Between solids stands the name of the one that ended.
            if !starts_with(opening, "solid") {
                if is(opening, "facet") {
                    return Err(ParseError::expected("\"solid\"", opening));
                }
                continue;
            }
            let starts_body = |word: &str| is(word, "facet") || starts_with(word, "endsolid");
            let name: Vec<_> = same_line(opening)
                .take_while(|word| !starts_body(word))
                .collect();
            while words.next_if(|word| !starts_body(word)).is_some() {}
            body.solids.push((name.join(" "), body.corners.len()));
            let (mut polygon, mut in_facet) = (Vec::new(), false);
            loop {
                let word = words.next().ok_or_else(cut)?;
                // Some write "end loop", "end facet" and "end solid".
                let ended = match is(word, "end") {
                    true => words
                        .next_if(|it| is(it, "loop") || is(it, "facet"))
                        .or(Some("")),
                    false => starts_with(word, "end").then(|| &word[3..]),
                };
                match ended {
                    Some(what) if is(what, "loop") || is(what, "facet") => {
                        if is(what, "loop") || !polygon.is_empty() {
                            let cause =
                                || fault!("a facet has {} vertices; expected 3", polygon.len());
                            flaws.bad_faces((polygon.len() < 3).into(), || {
                                ParseError(word, cause()).within(file)
                            });
                            at_word(word, body.add_polygon(&polygon))?;
                            polygon.clear();
                        }
                        in_facet = is(what, "loop");
                    }
                    Some(what)
                        if polygon.is_empty() && (!in_facet || starts_with(what, "solid")) =>
                    {
                        let rest = same_line(word).enumerate();
                        for _ in rest
                            .take_while(|(i, it)| !is(it, "solid") || (*i == 0 && what.is_empty()))
                        {
                            words.next();
                        }
                        break;
                    }
                    Some(what) if starts_with(what, "solid") => {
                        return Err(ParseError::expected("the rest of a facet", word));
                    }
                    _ if is(word, "vertex") => {
                        let mut next = || coordinate(words.next().ok_or_else(cut)?);
                        polygon.push(DVec3::new(next()?, next()?, next()?));
                        if let Some(extra) = words.next_if(|word| coordinate(word).is_ok()) {
                            return Err(ParseError::expected("three numbers to a vertex", extra));
                        }
                    }
                    _ if word.contains(['\0', '\u{fffd}']) => {
                        return Err(ParseError::expected("the rest of a facet", word));
                    }
                    _ => in_facet |= is(word, "facet"),
                }
            }
        }
        Ok(body)
    }

    fn add_polygon(&mut self, polygon: &[DVec3]) -> Result<()> {
        limits::CORNERS.check(polygon.len())?;
        let add = |triangle: [usize; 3]| self.corners.extend(triangle.map(|i| polygon[i]));
        triangulate(polygon.len(), |i| (polygon[i] - polygon[0]).as_vec3(), add);
        limits::VERTICES.check(self.corners.len())
    }
}
