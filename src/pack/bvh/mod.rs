//! Eight-wide BVHs with quantised boxes (Ylitie et al. 2017).
//!
//! For a good one, a binary tree with spatial splits is built here; obvhs refines it and collapses it.
//! A quick one follows a Morton curve.

mod binary;
mod morton;
mod node;
mod split;
mod staged;
mod wide;

pub use split::Reference;
pub use staged::StagedBvh;
pub use wide::{Bvh, build_top};
