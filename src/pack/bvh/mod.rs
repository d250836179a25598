//! Eight-wide BVHs with quantised boxes (Ylitie et al. 2017).
//!
//! A binary tree with spatial splits is built here; obvhs refines it and collapses it.

mod binary;
mod split;
mod wide;

pub use split::Reference;
pub use wide::{Bvh, build_top};
