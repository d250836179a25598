//! Making a guide from training paths, with the kernels of `kernels/guide/fit.cl`.

use super::records::*;
use super::{GuideTables, tree};
use crate::device::{Buffer, Device, Program, Result, Value, kernel_arguments};
use crate::render::launch::SizedKernel;
use std::sync::Arc;

/// A guide has a cell for this many of its training's paths, up to a depth.
const PATHS_A_CELL: u32 = 512;
const MOST_DEPTH: u32 = 13;
/// The tree is built from this many paths for each cell.
const TREE_PATHS_A_CELL: u32 = 4;

kernel_arguments! {
    struct FitArguments as "FIT" {
        vertices: Arc<Buffer<TrainingVertex>> = "global TrainingVertex *restrict",
        /// The paths that those have room for.
        paths: Value<u32> = "uint",
        splits: Arc<Buffer<f32>> = "global const float *restrict",
        depth: Value<u32> = "uint",
        sums: Buffer<u32> = "global uint *restrict",
        cells: Arc<Buffer<GuideCell>> = "global GuideCell *restrict",
        histograms: Buffer<[u32; 2]> = "global uint2 *restrict",
        weights: Buffer<f32> = "global float *restrict",
        quadtrees: Arc<Buffer<[u16; 4]>> = "global ushort4 *restrict",
    }
}

/// A guide in the making.
pub struct Fit(FitArguments);

fn depth_for(paths: u32) -> u32 {
    (paths / PATHS_A_CELL).max(2).ilog2().min(MOST_DEPTH)
}

impl Fit {
    /// For a training of `paths` in all, whose first batch is in `vertices`.
    pub fn new(
        device: &Device,
        vertices: &Arc<Buffer<TrainingVertex>>,
        paths: u32,
    ) -> Result<Self> {
        let (depth, batch) = (depth_for(paths), vertices.len() / TRAINING_DEPTH as usize);
        let cells = 1 << depth;
        let wanted = (TREE_PATHS_A_CELL << depth).next_multiple_of(TRAINING_SIDE * TRAINING_SIDE);
        let (mut run, mut seen) = (bytemuck::zeroed_vec(batch.min(wanted as usize)), Vec::new());
        for vertex in 0..TRAINING_DEPTH as usize {
            vertices.read_into(vertex * batch, &mut run)?;
            let scattering = run.iter().filter(|it| it.found & VERTEX_SCATTERS != 0);
            let places = scattering.map(|it| [it.point.truncate(), it.normal.truncate()]);
            seen.extend(places.filter(|it| it.iter().all(|part| part.is_finite())));
        }
        Ok(Self(FitArguments {
            vertices: vertices.clone(),
            paths: Value(batch as u32),
            splits: device.upload(&tree::build(&mut seen, depth))?.into(),
            depth: Value(depth),
            sums: device.zeroed(cells * 2 * EXPONENT_WORDS as usize)?,
            cells: device.zeroed(cells)?.into(),
            histograms: device.zeroed(cells * CELL_BINS as usize)?,
            weights: device.zeroed(cells * CELL_BINS as usize)?,
            quadtrees: device.zeroed(cells * CELL_NODES as usize)?.into(),
        }))
    }

    fn run(&self, program: &Program, kernel: &str, tasks: usize) -> Result<()> {
        let mut kernel = SizedKernel::new(self.0.sums.device(), program, kernel)?;
        kernel.for_each(&self.0.arguments(), tasks as u32).map(drop)
    }

    /// Enqueues taking in the batch that has been recorded.
    pub fn add_batch(&self, program: &Program) -> Result<()> {
        self.run(program, "sum_cells", self.0.paths.0 as usize)?;
        self.run(program, "resolve_cells", self.0.cells.len())?;
        self.run(program, "sum_bins", self.0.paths.0 as usize)
    }

    /// `none` lends what a guide has no use for.
    pub fn finish(self, program: &Program, none: &GuideTables) -> Result<GuideTables> {
        self.run(program, "smooth_bins", self.0.weights.len())?;
        self.run(program, "build_quadtrees", 3 * self.0.cells.len())?;
        Ok(GuideTables {
            guide_splits: self.0.splits,
            guide_depth: self.0.depth,
            guide_cells: self.0.cells,
            guide_quadtrees: self.0.quadtrees,
            ..none.clone()
        })
    }
}
