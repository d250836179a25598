//! USD as text and in packages. `blender.rs` has a binary layer, with a skeleton.

mod composition;
mod geometry;
mod shading;

pub use composition::INSTANCES;

use super::*;

const SQUARE: &str = "
    point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
";

/// A layer in metres, with one second to 24 time codes. `SQUARE` stands for a mesh's attributes.
pub fn stage(prims: &str) -> String {
    format!(
        "#usda 1.0\n(\nmetersPerUnit = 1\n)\n{}",
        prims.replace("SQUARE", SQUARE)
    )
}

#[track_caller]
fn load(prims: &str) -> Loaded {
    Folder::new().load("a.usda", stage(prims))
}
