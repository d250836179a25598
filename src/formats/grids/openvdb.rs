//! OpenVDB's files, from version 222 (OpenVDB 2.0) on.

use super::cursor::{Cursor, bit};
use super::tree::{self, LOWER, Level, ROOT_TILE_SIDE, TreeBuilder, UPPER};
use super::{Entry, blosc};
use crate::formats::common::context::ReadContext;
use crate::formats::common::input::Input;
use crate::scene::Grid;
use crate::scene::error::{Result, bail, fault};
use crate::scene::grid::LEAF_VOXELS;
use glam::{DAffine3, DMat4, DVec3, IVec3};
use half::f16;
use std::collections::HashMap;

const MAGIC: u64 = 0x5644_4220;
const OLDEST_VERSION: u32 = 222;
/// The header of a file or of a grid is looked for within so many bytes.
const HEADER_BYTES: usize = 16 << 20;

const ZIP: u32 = 1;
const ACTIVE_ONLY: u32 = 2;
const BLOSC: u32 = 4;

/// How a grid's values are stored.
#[derive(Clone, Copy)]
struct Encoding {
    channels: usize,
    /// The bytes of a single number, and of one in a node's list.
    width: usize,
    listed_width: usize,
    compression: u32,
}

pub fn list(input: &mut Input) -> Result<Vec<Entry>> {
    let mut header = Cursor::new(input.up_to(HEADER_BYTES)?, 0);
    if header.next::<u64>()? != MAGIC {
        bail!("it is not an OpenVDB file");
    }
    let [version, _, _] = header.next::<[u32; 3]>()?;
    if version < OLDEST_VERSION {
        bail!(
            "it is of version {version}, and the oldest that is read is {OLDEST_VERSION}; save it again"
        );
    } else if header.next::<u8>()? == 0 {
        bail!("it was written as a stream, with no list of its grids; save it again as a file");
    }
    // Its UUID.
    header.take(36)?;
    metadata(&mut header)?;
    let (count, mut at) = (header.next::<u32>()?, header.at);
    let (mut entries, mut trees) = (Vec::new(), HashMap::new());
    for _ in 0..count {
        let mut cursor = Cursor::new(input.up_to(at.saturating_add(HEADER_BYTES))?, at);
        let (unique_name, kind, parent) = (cursor.string()?, cursor.string()?, cursor.string()?);
        let [start, _, end] = cursor.next::<[u64; 3]>()?.map(|it| it as usize);
        if start < cursor.at || end < start {
            bail!("its list of grids is damaged");
        }
        (cursor.at, at) = (start, end);
        let compression = cursor.next()?;
        let about = metadata(&mut cursor)?;
        let (encoding, transform) = (encoding(&kind, compression), transform(&mut cursor));
        let value = |name: &str| Cursor::new(about.get(name).copied().unwrap_or_default(), 0);
        let corners =
            ["file_bbox_min", "file_bbox_max"].map(|it| value(it).next().unwrap_or_default());
        if encoding.is_some() {
            tree::check(value("file_voxel_count").next().unwrap_or(0), corners)?;
        }
        let is_level_set = about.get("class") == Some(&&b"level set"[..])
            && encoding.is_some_and(|it| it.channels == 1);
        trees.insert(unique_name.clone(), (cursor.at, encoding));
        // One grid may share another's tree.
        let shared = trees.get(if parent.is_empty() {
            &unique_name
        } else {
            &parent
        });
        let (first_byte, encoding) =
            *shared.ok_or_else(|| fault!("a grid shares the tree of one that is missing"))?;
        let channels = encoding.map(|it| it.channels).ok_or(format!("{kind:?}"));
        let decode = move |bytes: &[u8], context: &ReadContext| {
            let encoding = encoding.ok_or_else(|| fault!("its values are of an unknown kind"))?;
            let builder =
                TreeBuilder::new(encoding.channels, transform.clone()?, is_level_set, context);
            read_tree(Cursor::new(bytes, first_byte), encoding, builder)
        };
        entries.push(Entry {
            name: unique_name.split('\x1e').next().unwrap_or_default().into(),
            channels,
            is_level_set,
            decode: Box::new(decode),
        });
    }
    Ok(entries)
}

fn metadata<'a>(cursor: &mut Cursor<'a>) -> Result<HashMap<String, &'a [u8]>> {
    let count = cursor.next::<u32>()?;
    let entry = |_| Ok((cursor.string()?, cursor.counted().and(cursor.counted())?));
    (0..count).map(entry).collect()
}

fn encoding(kind: &str, compression: u32) -> Option<Encoding> {
    let plain = kind.strip_suffix("_HalfFloat");
    let (channels, width) = match plain
        .unwrap_or(kind)
        .strip_prefix("Tree_")?
        .strip_suffix("_5_4_3")?
    {
        "float" => (1, 4),
        "double" => (1, 8),
        "vec3s" => (3, 4),
        "vec3d" => (3, 8),
        _ => return None,
    };
    Some(Encoding {
        channels,
        width,
        listed_width: plain.map_or(width, |_| 2),
        compression,
    })
}

fn transform(cursor: &mut Cursor) -> Result<DAffine3> {
    let kind = cursor.string()?;
    // A scale is followed by four vectors that follow from it.
    let scale = |cursor: &mut Cursor| Ok(DAffine3::from_scale(cursor.next::<[DVec3; 5]>()?[0]));
    match kind.trim_start_matches("Uniform") {
        "ScaleMap" => scale(cursor),
        "TranslationMap" => Ok(DAffine3::from_translation(cursor.next()?)),
        "ScaleTranslateMap" => Ok(DAffine3::from_translation(cursor.next()?) * scale(cursor)?),
        "AffineMap" | "UnitaryMap" => {
            Ok(DAffine3::from_mat4(DMat4::from_cols_array(&cursor.next()?)))
        }
        _ => bail!("its transform is a {kind:?}; expected a linear one. Resample it"),
    }
}

fn numbers(bytes: &[u8], width: usize) -> Vec<f32> {
    let number = |it: &[u8]| match width {
        2 => f16::from_bits(bytemuck::pod_read_unaligned(it)).to_f32(),
        4 => bytemuck::pod_read_unaligned(it),
        _ => bytemuck::pod_read_unaligned::<f64>(it) as f32,
    };
    bytes.chunks_exact(width).map(number).collect()
}

struct TreeReader<'a> {
    cursor: Cursor<'a>,
    encoding: Encoding,
    background: Vec<f32>,
    builder: TreeBuilder<'a>,
    /// In the order in which their values follow the tree.
    leaves: Vec<IVec3>,
}

fn read_tree<'a>(cursor: Cursor<'a>, encoding: Encoding, builder: TreeBuilder<'a>) -> Result<Grid> {
    let mut reader = TreeReader {
        // Past the number of buffers, which is always 1.
        cursor: cursor.moved(4),
        encoding,
        background: Vec::new(),
        builder,
        leaves: Vec::new(),
    };
    reader.background = reader.value()?;
    let [tiles, children] = reader.cursor.next::<[u32; 2]>()?;
    for _ in 0..tiles {
        let (origin, value) = (reader.cursor.next()?, reader.value()?);
        let is_active = reader.cursor.next::<u8>()? != 0;
        reader
            .builder
            .add_tile(origin, ROOT_TILE_SIDE, &value, is_active)?;
    }
    for _ in 0..children {
        let origin = reader.cursor.next()?;
        reader.node(origin, UPPER)?;
    }
    for origin in std::mem::take(&mut reader.leaves) {
        let active = reader.cursor.take(LEAF_VOXELS / 8)?;
        let values = reader.values(active)?;
        reader.builder.add_leaf(origin, values, active)?;
    }
    reader.builder.finish()
}

impl TreeReader<'_> {
    fn value(&mut self) -> Result<Vec<f32>> {
        let Encoding {
            channels, width, ..
        } = self.encoding;
        Ok(numbers(self.cursor.take(channels * width)?, width))
    }

    fn node(&mut self, origin: IVec3, level: Level) -> Result<()> {
        let children = self.cursor.take(level.children() / 8)?;
        let active = self.cursor.take(level.children() / 8)?;
        let values = self.values(active)?;
        for (index, value) in values.chunks(self.encoding.channels).enumerate() {
            let origin = level.child_origin(origin, index);
            match bit(children, index) {
                true if level == UPPER => self.node(origin, LOWER)?,
                true => self
                    .cursor
                    .take(LEAF_VOXELS / 8)
                    .map(|_| self.leaves.push(origin))?,
                false => {
                    self.builder
                        .add_tile(origin, level.child_side, value, bit(active, index))?
                }
            }
        }
        Ok(())
    }

    /// A node's values, from its mask of the active ones. Inactive ones may be left out if they are of two kinds at most.
    fn values(&mut self, active: &[u8]) -> Result<Vec<f32>> {
        let (count, layout) = (8 * active.len(), self.cursor.next::<u8>()?);
        let mut inactive = [self.background.clone(), self.background.clone()];
        match layout {
            0 | 6 => {}
            1 | 3 => inactive[0].iter_mut().for_each(|it| *it = -*it),
            2 | 4 => inactive[0] = self.value()?,
            5 => inactive = [self.value()?, self.value()?],
            _ => bail!("a node is damaged"),
        }
        let second = (3..=5)
            .contains(&layout)
            .then(|| self.cursor.take(count / 8))
            .transpose()?;
        if layout == 6 || self.encoding.compression & ACTIVE_ONLY == 0 {
            return self.listed(count);
        }
        let listed = self.listed(active.iter().map(|it| it.count_ones() as usize).sum())?;
        let mut listed = listed.chunks(self.encoding.channels);
        let value = |index| match bit(active, index) {
            true => listed.next().unwrap_or_default(),
            false => &inactive[usize::from(second.is_some_and(|it| bit(it, index)))],
        };
        Ok((0..count).flat_map(value).copied().collect())
    }

    fn listed(&mut self, count: usize) -> Result<Vec<f32>> {
        let Encoding {
            channels,
            listed_width,
            compression,
            ..
        } = self.encoding;
        let size = count * channels * listed_width;
        // An empty list of half floats has not even a length.
        let has_length = compression & (ZIP | BLOSC) != 0 && (size > 0 || listed_width != 2);
        let length = if has_length {
            self.cursor.next::<i64>()?
        } else {
            -(size as i64)
        };
        let stored = self.cursor.take(length.unsigned_abs() as usize)?;
        let bytes = match length {
            ..=0 => stored.to_vec(),
            _ if compression & BLOSC != 0 => blosc::decompress(stored, size)?,
            _ => blosc::inflate(stored, size)?,
        };
        if bytes.len() != size {
            bail!(
                "a node has {} bytes of values; expected {size}",
                bytes.len()
            );
        }
        Ok(numbers(&bytes, listed_width))
    }
}
