//! Mitsuba's dense grids: a header of 48 bytes, and then the values, X fastest.

use super::Entry;
use super::cursor::Cursor;
use crate::formats::common::context::ReadContext;
use crate::formats::common::input::Input;
use crate::formats::common::limits;
use crate::scene::Grid;
use crate::scene::error::{Result, bail};
use crate::scene::grid::lattice;
use glam::{Affine3A, Vec3};

const MAGIC: &[u8] = b"VOL\x03";
const FLOATS: u32 = 1;
const BYTES: u32 = 3;

pub(super) fn list(input: &Input) -> Result<Vec<Entry>> {
    let mut header = Cursor::new(input.start(), 0);
    if header.take(4)? != MAGIC {
        bail!("it is not a Mitsuba grid of version 3");
    }
    let [encoding, x, y, z, channels] = header.next::<[u32; 5]>()?;
    let ([low, high], start) = (header.next::<[Vec3; 2]>()?, header.at);
    let count = limits::check_grid([x, y, z].map(u64::from))? * channels as usize;
    if ![FLOATS, BYTES].contains(&encoding) {
        bail!("its values have the encoding {encoding}; expected floats (1) or bytes (3)");
    }
    let decode = move |bytes: &[u8], context: &ReadContext| {
        let stored =
            Cursor::new(bytes, start).take(count * if encoding == FLOATS { 4 } else { 1 })?;
        context.spend(count, 8)?;
        let values: Vec<f32> = match encoding {
            FLOATS => bytemuck::pod_collect_to_vec(stored),
            _ => stored.iter().map(|it| f32::from(*it) / 255.0).collect(),
        };
        let mut grid = Grid::dense([x, y, z], &values)?;
        // Writers that have no use for the box leave it empty.
        let has_box = (high - low).is_finite() && high.cmpgt(low).all();
        let (low, high) = if has_box {
            (low, high)
        } else {
            (Vec3::ZERO, Vec3::ONE)
        };
        grid.transform = Affine3A::from_translation(low.midpoint(high))
            * Affine3A::from_scale(high - low)
            * grid.transform;
        Ok(grid)
    };
    Ok(vec![Entry {
        name: String::new(),
        channels: match channels {
            1 | 3 => Ok(channels as usize),
            _ => Err(format!("in {channels} channels")),
        },
        is_level_set: false,
        decode: Box::new(decode),
    }])
}

/// A file of the voxels within a grid's box, and the transform from that file's lattice to the grid's shape.
pub fn encode(grid: &Grid) -> Result<(Vec<u8>, Affine3A)> {
    let voxels = &grid.voxels;
    let first = voxels.bounds.min.ceil();
    let size = (voxels.bounds.max.floor() - first + 1.0).as_uvec3();
    limits::check_grid(size.to_array().map(u64::from))?;
    let mut bytes = MAGIC.to_vec();
    bytes.extend_from_slice(bytemuck::cast_slice(&[
        FLOATS,
        size.x,
        size.y,
        size.z,
        voxels.channels as u32,
    ]));
    bytes.extend_from_slice(bytemuck::cast_slice(&[Vec3::ZERO, size.as_vec3()]));
    for voxel in lattice(size.as_ivec3()) {
        bytes.extend_from_slice(bytemuck::cast_slice(
            &voxels.at(first.as_ivec3() + voxel).as_ref()[..voxels.channels],
        ));
    }
    Ok((bytes, grid.transform * Affine3A::from_translation(first)))
}
