//! Mitsuba's own file of meshes: each is a zlib stream, and a table at the end says where they start.

use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::formats::common::offset::recentred;
use crate::scene::Mesh;
use crate::scene::error::{Result, bail, fault};
use glam::{DVec2, DVec3};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

const MAGIC: [u8; 2] = [0x1c, 0x04];
const NORMALS: u64 = 1;
const UVS: u64 = 2;
const COLORS: u64 = 8;
const FACE_NORMALS: u64 = 0x10;
const DOUBLES: u64 = 0x2000;

fn integer(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rev()
        .fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

/// The stream of one mesh, and whether it has a name.
fn stream(bytes: &[u8], index: usize) -> Result<(&[u8], bool)> {
    let (Some([_, _, version @ (3 | 4), 0]), true) =
        (bytes.first_chunk(), bytes.starts_with(&MAGIC))
    else {
        bail!("it is not a serialized mesh of version 3 or 4");
    };
    let (table, count) = bytes.split_at(bytes.len() - 4);
    let (count, width) = (integer(count) as usize, if *version == 4 { 8 } else { 4 });
    let start = match index {
        0 => 0,
        _ if index >= count => bail!("it has {count} meshes, and none with the index {index}"),
        _ => table
            .rchunks_exact(width)
            .nth(count - 1 - index)
            .map_or(u64::MAX, integer),
    };
    let mesh = bytes
        .get(start as usize..)
        .filter(|it| it.starts_with(&MAGIC))
        .and_then(|it| it.get(4..));
    Ok((
        mesh.ok_or_else(|| fault!("its table of meshes is damaged"))?,
        *version == 4,
    ))
}

/// With its offset.
pub fn read(
    bytes: &[u8],
    index: usize,
    path: &Path,
    context: &ReadContext,
) -> Result<(Mesh, DVec3)> {
    let (stream, is_named) = stream(bytes, index)?;
    let mut stream = BufReader::new(flate2::read::ZlibDecoder::new(stream));
    let damaged = |cause| fault!("its mesh {index} is damaged: {cause}");
    let take = |stream: &mut dyn Read, count: u64| {
        let mut taken = Vec::new();
        match stream
            .take(count)
            .read_to_end(&mut taken)
            .map_err(damaged)? as u64
            == count
        {
            true => Ok(taken),
            false => Err(fault!("its mesh {index} is cut short")),
        }
    };
    let flags = integer(&take(&mut stream, 4)?);
    if is_named {
        stream
            .by_ref()
            .take(1 << 16)
            .skip_until(0)
            .map_err(damaged)?;
    }
    let (vertices, triangles) = (
        integer(&take(&mut stream, 8)?),
        integer(&take(&mut stream, 8)?),
    );
    limits::VERTICES.check(vertices)?;
    limits::TRIANGLES.check(triangles)?;
    let mut floats = |is_there: bool, each: u64| -> Result<Vec<f64>> {
        let count = u64::from(is_there) * each * vertices;
        Ok(match flags & DOUBLES {
            0 => take(&mut stream, 4 * count)?
                .as_chunks()
                .0
                .iter()
                .map(|it| f32::from_le_bytes(*it).into())
                .collect(),
            _ => take(&mut stream, 8 * count)?
                .as_chunks()
                .0
                .iter()
                .map(|it| f64::from_le_bytes(*it))
                .collect(),
        })
    };
    let positions = floats(true, 3)?;
    let (offset, positions) = recentred(vertices as usize, |i| {
        DVec3::from_slice(&positions[3 * i..])
    });
    let mut mesh = Mesh::new(positions, Vec::new());
    let triple = |it: &[f64]| DVec3::from_slice(it).as_vec3();
    mesh.normals = floats(flags & NORMALS != 0, 3)?
        .chunks(3)
        .map(triple)
        .collect();
    mesh.uvs[0] = floats(flags & UVS != 0, 2)?
        .chunks(2)
        .map(|it| DVec2::from_slice(it).as_vec2())
        .collect();
    mesh.colors = floats(flags & COLORS != 0, 3)?
        .chunks(3)
        .map(|it| triple(it).extend(1.0))
        .collect();
    let indices = take(&mut stream, 12 * triangles)?;
    mesh.triangles = indices
        .chunks(12)
        .map(|it| [0, 4, 8].map(|at| integer(&it[at..at + 4]) as u32))
        .collect();
    let mut flaws = Flaws::default();
    flaws.keep_within(&mut mesh.triangles, vertices as usize);
    flaws.mend(&mut mesh);
    flaws.report(path, context)?;
    if flags & FACE_NORMALS != 0 {
        // No two faces share a vertex then, so none is smoothed.
        let triangles = (0..mesh.triangles.len() as u32)
            .map(|i| [3 * i, 3 * i + 1, 3 * i + 2])
            .collect();
        mesh = Mesh {
            triangles,
            normals: Vec::new(),
            ..mesh.gather(mesh.triangles.as_flattened())
        };
    }
    Ok((mesh, offset))
}
