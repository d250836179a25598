//! STL, as text or binary. A facet's normal is not read: its winding says the same.

use crate::formats::common::context::ReadContext;
use crate::formats::common::input::{Input, text};
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model, stem};
use crate::formats::common::words::{ParseError, Read, at_word, number, unpadded};
use crate::geometry::triangulate;
use crate::scene::error::{Result, bail, fault};
use crate::scene::{InlineMaterial, Mesh, SharedMesh};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use std::path::Path;

const HEADER: usize = 84;
const FACET: usize = 50;

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    check_header(input.start(), input.size())?;
    let bytes = &input.whole()?;
    let solids = if is_text(bytes) {
        let text = text(bytes);
        solids(unpadded(&text)).map_err(|e| e.within(&text))?
    } else {
        vec![(String::new(), binary(bytes, path, context)?)]
    };
    limits::INSTANCES.check(solids.len())?;
    let part = |(name, mesh): (String, Mesh)| {
        let name = if name.is_empty() { stem(path) } else { name };
        Ok((name, SharedMesh::new(mesh)?, 0, Affine3A::IDENTITY))
    };
    let parts: Vec<_> = solids.into_iter().map(part).collect::<Result<_>>()?;
    Model::of_parts(parts, &[InlineMaterial::default()])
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

fn binary(bytes: &[u8], path: &Path, context: &ReadContext) -> Result<Mesh> {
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
    limits::TRIANGLES.check(count)?;
    let corner = |i: usize| {
        let words = facets[i / 3].as_chunks().0;
        Vec3::from([3, 4, 5].map(|at| f32::from_le_bytes(words[at + i % 3 * 3])))
    };
    Ok(Mesh {
        positions: (0..3 * count).into_par_iter().map(corner).collect(),
        triangles: (0..count as u32)
            .map(|i| [0, 1, 2].map(|k| 3 * i + k))
            .collect(),
        ..Mesh::default()
    })
}

/// Reads words, not lines, since some files have a whole facet on one line.
fn solids(text: &str) -> Read<'_, Vec<(String, Mesh)>> {
    let end = &text[text.len()..];
    let cut = || ParseError(end, fault!("the file is cut short: it has no \"endsolid\""));
    let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
    let same_line = |word: &str| {
        let after = &text[word.as_ptr().addr() - text.as_ptr().addr() + word.len()..];
        after.split(['\n', '\r']).next().unwrap_or_default()
    };
    let mut words = text.split_whitespace().peekable();
    let mut solids = Vec::new();
    while let Some(opening) = words.next() {
        // Between solids stands the name of the one that ended.
        if !opening.get(..5).is_some_and(|start| is(start, "solid")) {
            if is(opening, "facet") {
                return Err(ParseError::expected("\"solid\"", opening));
            }
            continue;
        }
        let starts_body = |word: &str| is(word, "facet") || is(word, "endsolid");
        let name = same_line(opening).split_whitespace();
        let name: Vec<_> = name.take_while(|word| !starts_body(word)).collect();
        while words.next_if(|word| !starts_body(word)).is_some() {}
        let (mut mesh, mut first) = (Mesh::default(), 0);
        loop {
            let word = words.next().ok_or_else(cut)?;
            if is(word, "vertex") {
                let mut next = || number(words.next().ok_or_else(cut)?);
                mesh.positions.push(Vec3::new(next()?, next()?, next()?));
                if let Some(extra) = words.next_if(|word| number(word).is_ok()) {
                    return Err(ParseError::expected("three numbers to a vertex", extra));
                }
            } else if is(word, "endloop") || is(word, "endfacet") && first < mesh.positions.len() {
                at_word(word, close_facet(&mut mesh, first))?;
                first = mesh.positions.len();
            } else if is(word, "endsolid") && first == mesh.positions.len() {
                let name = same_line(word).split_whitespace();
                for _ in name.take_while(|word| !is(word, "solid")) {
                    words.next();
                }
                break;
            } else if is(word, "endsolid") || word.contains(['\0', '\u{fffd}']) {
                return Err(ParseError::expected("the rest of a facet", word));
            }
        }
        solids.push((name.join(" "), mesh));
    }
    Ok(solids)
}

fn close_facet(mesh: &mut Mesh, first: usize) -> Result<()> {
    let corners = &mesh.positions[first..];
    if corners.len() < 3 {
        bail!("a facet has {} vertices; expected 3", corners.len());
    }
    limits::CORNERS.check(corners.len())?;
    limits::VERTICES.check(mesh.positions.len())?;
    let add = |triangle: [usize; 3]| mesh.triangles.push(triangle.map(|i| (first + i) as u32));
    triangulate(corners.len(), |i| corners[i], add);
    Ok(())
}
