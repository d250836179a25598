//! NanoVDB's files, of major version 32. A grid is stored as it lies in memory, so the numbers here are its structs' offsets.

use super::cursor::{Cursor, bit};
use super::tree::{self, LOWER, Level, ROOT_TILE_SIDE, TreeBuilder, UPPER};
use super::{Entry, blosc};
use crate::formats::common::context::ReadContext;
use crate::formats::common::input::Input;
use crate::scene::Grid;
use crate::scene::error::{Result, bail};
use crate::scene::grid::LEAF_VOXELS;
use glam::{DAffine3, DMat3, IVec3};
use std::borrow::Cow;

const MAJOR_VERSION: u32 = 32;
const HEADER_BYTES: usize = 1 << 20;
const GRID_BYTES: usize = 672;

const FLOAT: u32 = 1;
const VEC3: u32 = 6;
/// Floats whose leaves have 4, 8 or 16 bits for each, or any of those.
const FP4: u32 = 13;
const FPN: u32 = 16;
const LEVEL_SET: u32 = 1;

/// Where a grid is in its file.
#[derive(Clone, Copy)]
struct Stored {
    start: usize,
    size: usize,
    codec: u16,
}

pub fn list(input: &mut Input) -> Result<Vec<Entry>> {
    let (mut entries, mut at, file_size) = (Vec::new(), 0, input.size() as usize);
    // A file is a run of segments: a header, one for each grid, and then the grids.
    while at < file_size {
        let mut cursor = Cursor::new(input.up_to(at + HEADER_BYTES)?, at);
        if !cursor.take(8)?.starts_with(b"NanoVDB") {
            bail!("it is not a NanoVDB file, or is damaged");
        }
        let (major, [count, codec]) = (cursor.next::<u32>()? >> 21, cursor.next::<[u16; 2]>()?);
        if major != MAJOR_VERSION {
            bail!("it is of version {major}, and only {MAJOR_VERSION} is read; convert it again");
        }
        let mut headers = Vec::new();
        for _ in 0..count {
            let header = Cursor::new(cursor.take(176)?, 0);
            let name = String::from_utf8_lossy(cursor.take(header.get::<u32>(136)? as usize)?);
            tree::check(header.get(24)?, header.get(88)?)?;
            headers.push((name.trim_end_matches('\0').to_owned(), header));
        }
        at = cursor.at;
        for (name, header) in headers {
            let ([size, stored_size], [kind, class]) =
                (header.get::<[u64; 2]>(0)?, header.get::<[u32; 2]>(32)?);
            let stored = Stored {
                start: at,
                size: size as usize,
                codec,
            };
            at = at.saturating_add(stored_size as usize);
            if at > file_size {
                bail!("it ends too soon: it is cut short, or damaged");
            }
            let is_level_set = class == LEVEL_SET && kind != VEC3;
            entries.push(Entry {
                name,
                channels: match kind {
                    FLOAT | FP4..=FPN => Ok(1),
                    VEC3 => Ok(3),
                    _ => Err(format!("of NanoVDB's type {kind}")),
                },
                is_level_set,
                decode: Box::new(move |bytes, context| {
                    decode(&stored.unpack(bytes, context)?, kind, is_level_set, context)
                }),
            });
        }
    }
    Ok(entries)
}

impl Stored {
    fn unpack<'a>(self, file: &'a [u8], context: &ReadContext) -> Result<Cow<'a, [u8]>> {
        let mut cursor = Cursor::new(file, self.start);
        if self.codec == 0 {
            return Ok(cursor.take(self.size)?.into());
        }
        context.spend(self.size, 1)?;
        let mut whole = Vec::new();
        while whole.len() < self.size {
            let (length, rest) = (cursor.next::<u64>()?, self.size - whole.len());
            let packed = cursor.take(length as usize)?;
            whole.extend(match self.codec {
                1 => blosc::inflate(packed, rest)?,
                2 => blosc::decompress(packed, rest)?,
                other => bail!("its compression, number {other}, is unknown"),
            });
        }
        Ok(whole.into())
    }
}

fn decode(bytes: &[u8], kind: u32, is_level_set: bool, context: &ReadContext) -> Result<Grid> {
    let (grid, channels) = (Cursor::new(bytes, 0), if kind == VEC3 { 3 } else { 1 });
    let matrix = DMat3::from_cols_array(&grid.get(384)?).transpose();
    let transform = DAffine3::from_mat3_translation(matrix, grid.get(528)?);
    let mut builder = TreeBuilder::new(channels, transform, is_level_set, context);
    let tree = grid.moved(GRID_BYTES as i64);
    let root = tree.moved(tree.get(24)?);
    let first_tile = (36 + 12 * channels).next_multiple_of(32);
    for index in 0..root.get::<u32>(24)? as usize {
        let tile = root.moved((first_tile + 32 * index) as i64);
        let (key, child) = (tile.get::<u64>(0)?, tile.get::<i64>(8)?);
        let origin = IVec3::from([42, 21, 0].map(|shift| ((key >> shift) as i32) << 12));
        match child {
            0 => builder.add_tile(
                origin,
                ROOT_TILE_SIDE,
                &value(tile, 20, channels)?,
                tile.get::<u32>(16)? != 0,
            )?,
            _ => node(root.moved(child), origin, UPPER, kind, &mut builder)?,
        }
    }
    builder.finish()
}

fn value(cursor: Cursor, offset: usize, numbers: usize) -> Result<Vec<f32>> {
    Ok(bytemuck::pod_collect_to_vec(
        cursor.moved(offset as i64).take(4 * numbers)?,
    ))
}

fn node(
    at: Cursor,
    origin: IVec3,
    level: Level,
    kind: u32,
    builder: &mut TreeBuilder,
) -> Result<()> {
    builder.count(level.children())?;
    let (mask_bytes, entry_bytes) = (
        level.children() / 8,
        (4 * builder.channels).next_multiple_of(8),
    );
    let (active, children) = at.moved(32).take(2 * mask_bytes)?.split_at(mask_bytes);
    for index in 0..level.children() {
        let (entry, origin) = (
            64 + 2 * mask_bytes + index * entry_bytes,
            level.child_origin(origin, index),
        );
        if !bit(children, index) {
            let value = value(at, entry, builder.channels)?;
            builder.add_tile(origin, level.child_side, &value, bit(active, index))?;
        } else if level == UPPER {
            node(at.moved(at.get(entry)?), origin, LOWER, kind, builder)?;
        } else {
            let at = at.moved(at.get(entry)?);
            builder.add_leaf(origin, leaf(at, kind)?, at.moved(16).take(LEAF_VOXELS / 8)?)?;
        }
    }
    Ok(())
}

fn leaf(at: Cursor, kind: u32) -> Result<Vec<f32>> {
    let bits = match kind {
        FLOAT => return value(at, 96, LEAF_VOXELS),
        VEC3 => return value(at, 128, 3 * LEAF_VOXELS),
        FPN => 1 << (at.get::<u8>(15)? >> 5).min(4),
        _ => 4 << (kind - FP4),
    };
    let [least, step] = at.get::<[f32; 2]>(80)?;
    let codes: Vec<u16> = bytemuck::pod_collect_to_vec(at.moved(96).take(LEAF_VOXELS * bits / 8)?);
    let code = |i: usize| u32::from(codes[i * bits / 16]) >> (i * bits % 16) & ((1 << bits) - 1);
    Ok((0..LEAF_VOXELS)
        .map(|it| least + step * code(it) as f32)
        .collect())
}
