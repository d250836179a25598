//! A guide and its training, as kernels read them.

use crate::pack::declare::{shared_constants, shared_structs};
use glam::Vec4;

const fn bins(levels: u32) -> u32 {
    1 << (2 * levels)
}

shared_constants! {
    QUADTREE_TOTAL: u32 = u16::MAX as u32;
    /// The levels of a cell's three quadtrees.
    DIRECTION_LEVELS: u32 = 5;
    ENVIRONMENT_LEVELS: u32 = 4;
    CHOICE_LEVELS: u32 = 3;
    /// Where each begins among the cell's nodes.
    DIRECTION_NODES: u32 = 0;
    ENVIRONMENT_NODES: u32 = DIRECTION_NODES + bins(DIRECTION_LEVELS) / 3;
    CHOICE_NODES: u32 = ENVIRONMENT_NODES + bins(ENVIRONMENT_LEVELS) / 3;
    CELL_NODES: u32 = CHOICE_NODES + bins(CHOICE_LEVELS) / 3;
    /// And among the bins of its histograms.
    DIRECTION_BINS: u32 = 0;
    ENVIRONMENT_BINS: u32 = DIRECTION_BINS + bins(DIRECTION_LEVELS);
    CHOICE_BINS: u32 = ENVIRONMENT_BINS + bins(ENVIRONMENT_LEVELS);
    CELL_BINS: u32 = CHOICE_BINS + bins(CHOICE_LEVELS);
    /// The words of a sum of floats.
    EXPONENT_WORDS: u32 = 128;

    /// Training sees the whole picture in a square of this many pixels a side.
    TRAINING_SIDE: u32 = 128;
    /// The most vertices of a training path.
    TRAINING_DEPTH: u32 = 8;

    /// In `TrainingVertex::found`, above the direction's bin: the other two bins, and flags.
    VERTEX_ENVIRONMENT_SHIFT: u32 = 2 * DIRECTION_LEVELS;
    VERTEX_CHOICE_SHIFT: u32 = VERTEX_ENVIRONMENT_SHIFT + 2 * ENVIRONMENT_LEVELS;
    VERTEX_IS_REACHED: u32 = 1 << 31;
    VERTEX_SCATTERS: u32 = 1 << 30;
    /// It looks much the same from all directions.
    VERTEX_IS_ROUGH: u32 = 1 << 29;
    VERTEX_SAMPLES_ENVIRONMENT: u32 = 1 << 28;
}

shared_structs! {
    /// The light that a cell's vertices reflect, over their albedo.
    struct GuideCell {
        mean: f32,
        /// Of one light sample, and of the rest of one path.
        direct_rms: f32,
        indirect_rms: f32,
        /// Of the directions that its quadtree gives.
        share: f32,
    }

    struct TrainingVertex {
        /// W is the throughput times the albedo.
        point: Vec4,
        /// W is the pdf of its direction in the octahedral square; 0 if a guide has no say in it.
        normal: Vec4,
        /// 0 if the path ended before.
        found: u32,
        emitted: f32,
        direct: f32,
        /// Of the light's choice and of the environment's sample, as two half floats.
        light_pdfs: u32,
    }
}
