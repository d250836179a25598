//! What the trees of OpenVDB and NanoVDB share: nodes of 32, 16 and 8 children a side, counted with Z fastest.

use super::cursor::bit;
use crate::formats::common::context::ReadContext;
use crate::formats::common::limits;
use crate::scene::grid::{LEAF_SIDE, LEAF_VOXELS, Leaf, Voxels, lattice};
use crate::scene::{Grid, Result};
use glam::{DAffine3, IVec3};

/// An inner node: the children along its side, and the voxels along each child's.
#[derive(Clone, Copy, PartialEq)]
pub struct Level {
    side: i32,
    pub child_side: i32,
}

pub const UPPER: Level = Level {
    side: 32,
    child_side: 128,
};
pub const LOWER: Level = Level {
    side: 16,
    child_side: 8,
};
pub const ROOT_TILE_SIDE: i32 = 4096;

impl Level {
    pub fn children(self) -> usize {
        self.side.pow(3) as usize
    }

    pub fn child_origin(self, origin: IVec3, index: usize) -> IVec3 {
        let (index, side) = (index as i32, self.side);
        origin.wrapping_add(
            IVec3::new(index / side / side, index / side % side, index % side) * self.child_side,
        )
    }
}

/// What a header says of a grid's active voxels.
pub fn check(count: u64, [low, high]: [[i32; 3]; 2]) -> Result<()> {
    limits::VOXELS.check(count)?;
    let side = |axis: usize| (i64::from(high[axis]) - i64::from(low[axis]) + 1).max(0);
    (0..3).try_for_each(|axis| limits::GRID_SIDE.check(side(axis)))
}

pub struct TreeBuilder<'a> {
    pub channels: usize,
    transform: DAffine3,
    is_level_set: bool,
    leaves: Vec<(IVec3, Leaf)>,
    /// With those that are empty.
    voxels_seen: u64,
    context: &'a ReadContext,
}

impl<'a> TreeBuilder<'a> {
    pub fn new(
        channels: usize,
        transform: DAffine3,
        is_level_set: bool,
        context: &'a ReadContext,
    ) -> Self {
        Self {
            channels,
            transform,
            is_level_set,
            leaves: Vec::new(),
            voxels_seen: 0,
            context,
        }
    }

    /// A level set is 1 inside its surface, and fades across one voxel.
    fn densities(&self, values: &mut [f32]) {
        let voxel = self.transform.matrix3.x_axis.length() as f32;
        if self.is_level_set {
            values
                .iter_mut()
                .for_each(|it| *it = (0.5 - *it / voxel).clamp(0.0, 1.0));
        }
    }

    /// Counts voxels, or the children of a node, before any time goes into them.
    pub fn count(&mut self, more: usize) -> Result<()> {
        self.voxels_seen += more as u64;
        // Leaves are not full, so they may hold more than a header counts.
        limits::VOXELS.check(self.voxels_seen / 2)
    }

    /// Only a level set has a use for values that are not active.
    pub fn add_tile(
        &mut self,
        origin: IVec3,
        side: i32,
        value: &[f32],
        is_active: bool,
    ) -> Result<()> {
        let is_filled = match self.is_level_set {
            true => value[0] < 0.0,
            false => is_active && value.iter().any(|it| *it > 0.0),
        };
        if is_filled {
            let mut value = value.to_vec();
            self.densities(&mut value);
            self.count((side as usize).pow(3))?;
            let (first, leaf) = (origin.div_euclid(IVec3::splat(LEAF_SIDE)), Leaf::new(value));
            let places = lattice(IVec3::splat(side / LEAF_SIDE));
            self.leaves
                .extend(places.map(|it| (first + it, leaf.clone())));
        }
        Ok(())
    }

    pub fn add_leaf(&mut self, origin: IVec3, mut values: Vec<f32>, active: &[u8]) -> Result<()> {
        self.count(LEAF_VOXELS)?;
        self.context.spend(values.len(), size_of::<f32>())?;
        self.densities(&mut values);
        let each = values.chunks_mut(self.channels).enumerate();
        each.filter(|it| !self.is_level_set && !bit(active, it.0))
            .for_each(|it| it.1.fill(0.0));
        let voxel = |it: IVec3| {
            let index = ((it.x * LEAF_SIDE + it.y) * LEAF_SIDE + it.z) as usize;
            &values[index * self.channels..][..self.channels]
        };
        let values = lattice(IVec3::splat(LEAF_SIDE)).flat_map(voxel).copied();
        let place = origin.div_euclid(IVec3::splat(LEAF_SIDE));
        self.leaves.push((place, Leaf::new(values.collect())));
        Ok(())
    }

    pub fn finish(self) -> Result<Grid> {
        Ok(Grid::new(
            Voxels::new(self.channels, self.leaves)?,
            self.transform.as_affine3a(),
        ))
    }
}
