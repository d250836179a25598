//! The tree that parts a scene into cells: complete, binary, and over both position and normal.

use glam::{DVec3, Vec3};

/// A vertex's position, and its normal.
pub type Vertex = [Vec3; 2];

/// Normals part a node if they vary by more than this, for each level that is left.
const NORMAL_VARIANCE: f64 = 0.03;
/// Fewer vertices are not worth another thread.
const MANY: usize = 4096;

/// The splits of `guide_cell` in `kernels/guide/guide.cl`. The root is at 1, and node `i` has the children `2i` and `2i + 1`.
pub fn build(vertices: &mut [Vertex], depth: u32) -> Vec<f32> {
    let mut splits = vec![0.0; 1 << depth];
    for (node, split) in split_node(vertices, 1, depth) {
        splits[node] = split;
    }
    splits
}

fn split_node(vertices: &mut [Vertex], node: usize, levels: u32) -> Vec<(usize, f32)> {
    if levels == 0 || vertices.is_empty() {
        return Vec::new();
    }
    let [points, normals] = [0, 1].map(|part| mean_and_variance(vertices, part));
    let threshold = NORMAL_VARIANCE * f64::from(levels + 1);
    let part = usize::from(normals.1.max_element() > threshold);
    let (mean, variance) = [points, normals][part];
    let axis = variance.max_position();
    let split = f32::from_bits((mean[axis] as f32).to_bits() & !7 | (4 * part + axis) as u32);
    let mut below = 0;
    for i in 0..vertices.len() {
        let is_below = vertices[i][part][axis] <= split;
        vertices.swap(i, below);
        below += usize::from(is_below);
    }
    let is_many = vertices.len() > MANY;
    let (low, high) = vertices.split_at_mut(below);
    let mut low = || split_node(low, 2 * node, levels - 1);
    let mut high = || split_node(high, 2 * node + 1, levels - 1);
    let (mut all, rest) = if is_many {
        rayon::join(low, high)
    } else {
        (low(), high())
    };
    all.extend(rest);
    all.push((node, split));
    all
}

fn mean_and_variance(vertices: &[Vertex], part: usize) -> (DVec3, DVec3) {
    let (first, count) = (vertices[0][part].as_dvec3(), vertices.len() as f64);
    let offsets = vertices.iter().map(|it| it[part].as_dvec3() - first);
    let (sum, squares) = offsets.fold((DVec3::ZERO, DVec3::ZERO), |(sum, squares), it| {
        (sum + it, squares + it * it)
    });
    let mean = sum / count;
    (first + mean, squares / count - mean * mean)
}
