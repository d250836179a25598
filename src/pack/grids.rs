//! Grids, kept sparse on the device.
//!
//! A grid's root has an entry for each block of 64 cells a side: where its table of 8x8x8 bricks is, or `NONE`.
//! That gives each brick's majorant, and where its values are unless they are all the same. Those are the 9x9x9
//! corners of its cells, as 16-bit shares of the majorant, so a lookup never needs a second brick.

use super::by_address::ByAddress;
use super::layout::inverse;
use super::records::{self, BRICK, NONE, VOXEL_STEPS};
use super::rows;
use crate::scene::Grid;
use crate::scene::grid::{LEAF_SIDE, Voxels, lattice};
use glam::{Affine3A, IVec3, Vec3};
use rayon::prelude::*;
use std::collections::HashSet;

const SIDE: i32 = BRICK as i32;
const _: () = assert!(SIDE == LEAF_SIDE);

/// The voxel at the first block's corner, and the blocks along each axis.
fn blocks_of(voxels: &Voxels) -> (IVec3, IVec3) {
    let block = |point: Vec3| (point / (SIDE * SIDE) as f32).floor().as_ivec3();
    let first = block(voxels.bounds.min);
    (first * SIDE * SIDE, block(voxels.bounds.max) - first + 1)
}

/// The table of all their words, and where each one's root is.
pub fn pack(all: &[ByAddress<Voxels>]) -> (Vec<u32>, Vec<u32>) {
    let mut words = Vec::new();
    let roots = all.iter().map(|it| append(&it.0, &mut words)).collect();
    (words, roots)
}

fn append(voxels: &Voxels, words: &mut Vec<u32>) -> u32 {
    let (root, (first, blocks)) = (words.len(), blocks_of(voxels));
    words.resize(root + blocks.element_product() as usize, NONE);
    // A brick's far corners are in the leaves after its own.
    let touched = |leaf: &IVec3| {
        let leaf = *leaf;
        lattice(IVec3::splat(2)).map(move |it| leaf - it)
    };
    let is_within = |place: &IVec3| {
        let low = (*place * SIDE).as_vec3();
        low.cmple(voxels.bounds.max).all() && (low + SIDE as f32).cmpgt(voxels.bounds.min).all()
    };
    let places: HashSet<_> = voxels.leaves.keys().flat_map(touched).collect();
    let mut places: Vec<_> = places.into_iter().filter(is_within).collect();
    places.sort_by_key(|it| [it.z, it.y, it.x]);
    let bricks: Vec<_> = places.par_iter().map(|it| brick(voxels, *it)).collect();
    let index = |at: IVec3, size: IVec3| ((at.z * size.y + at.y) * size.x + at.x) as usize;
    for (place, (majorant, values)) in places.into_iter().zip(bricks) {
        let place = place - first / SIDE;
        let block = root + index(place / SIDE, blocks);
        if words[block] == NONE {
            words[block] = words.len() as u32;
            words.extend([0, NONE].repeat(BRICK.pow(3) as usize));
        }
        let entry = words[block] as usize + 2 * index(place % SIDE, IVec3::splat(SIDE));
        words[entry] = majorant.to_bits();
        if !values.is_empty() {
            words[entry + 1] = words.len() as u32;
            words.extend(values);
        }
    }
    root as u32
}

/// Its majorant, and its values.
fn brick(voxels: &Voxels, place: IVec3) -> (f32, Vec<u32>) {
    let leaves = lattice(IVec3::splat(2)).map(|it| voxels.leaves.get(&(place + it)));
    let leaves: Vec<_> = leaves.collect();
    let corner = |at: IVec3| {
        let leaf = leaves[(at / SIDE).dot(IVec3::new(1, 2, 4)) as usize];
        let value = leaf.map_or(Vec3::ZERO, |it| it.at(at, voxels.channels));
        value.to_array().into_iter().take(voxels.channels)
    };
    let values: Vec<f32> = lattice(IVec3::splat(SIDE + 1)).flat_map(corner).collect();
    let majorant = values.iter().copied().fold(0.0, f32::max);
    if values.iter().all(|it| *it == majorant) {
        return (majorant, Vec::new());
    }
    let steps = |value: &f32| (value / majorant * VOXEL_STEPS).round() as u32;
    let word = |pair: &[f32]| steps(&pair[0]) | pair.get(1).map_or(0, steps) << 16;
    (majorant, values.chunks(2).map(word).collect())
}

/// Of a grid in an instance that has this transform.
pub fn record(grid: &Grid, instance: &Affine3A, root: u32) -> records::Grid {
    let (voxels, (first, blocks)) = (&grid.voxels, blocks_of(&grid.voxels));
    let to_world = instance.as_daffine3() * grid.transform.as_daffine3();
    let origin = to_world.transform_point3(first.as_dvec3()).as_vec3a();
    let to_grid = inverse(to_world.as_affine3a().matrix3).unwrap_or_default();
    records::Grid {
        to_grid: rows(to_grid, origin),
        low: (voxels.bounds.min - first.as_vec3()).extend(0.0),
        high: (voxels.bounds.max - first.as_vec3()).extend(0.0),
        blocks: blocks.as_uvec3().into(),
        root,
        channels: voxels.channels as u32,
        ..Default::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::grid::{LEAF_VOXELS, Leaf};

    #[test]
    fn two_puffs_far_apart_take_little_more_than_their_own_voxels() {
        let puff = Leaf::new((0..LEAF_VOXELS).map(|it| it as f32).collect());
        let leaves = [3, 250].map(|it| (IVec3::splat(it), puff.clone()));
        let voxels = Voxels::new(1, leaves.into()).unwrap();
        assert!(voxels.bounds.size().element_product() > 7e9);
        let (words, _) = pack(&[ByAddress(voxels.into())]);
        assert!(words.len() < 50_000, "{}", words.len());
    }
}
