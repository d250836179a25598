//! A binary BVH with one reference in each leaf, built from the top down on all cores.

use super::split::{Reference, Split};
use crate::pack::records::Primitive;
use obvhs::aabb::Aabb;
use obvhs::bvh2::{Bvh2, node::Bvh2Node};

/// A subtree of fewer references is left to one core.
const SMALL: usize = 2048;
/// Beyond this depth sets are simply halved, which bounds the stack that a ray needs.
const DEEPEST: usize = 64;
/// Planes are tried where two sides overlap by this share of the root's area.
const WORTH_CUTTING: f32 = 1e-5;
/// Sets of up to this many are not worth the time that trying planes takes.
const FEWEST_CUT: usize = 8;

/// References, and how many more cutting may make of them.
struct Set {
    references: Vec<Reference>,
    bounds: Aabb,
    allowance: f32,
    depth: usize,
}

impl Set {
    fn new(references: Vec<Reference>, allowance: f32, depth: usize) -> Self {
        let bounds = references
            .iter()
            .fold(Aabb::INVALID, |all, r| all.union(&r.bounds));
        Self {
            references,
            bounds,
            allowance,
            depth,
        }
    }
}

enum Subtree {
    /// Its root is first, and a leaf holds its reference's index.
    Built(Vec<Bvh2Node>),
    Fork(Aabb, Box<[Subtree; 2]>),
}

/// Asked now and then, on any thread.
pub type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

struct Builder<'a> {
    primitives: &'a [Primitive],
    is_cancelled: IsCancelled<'a>,
    least_overlap: f32,
}

/// `growth` is the share by which cutting `primitives` may add to the references. There is at least one.
pub fn build(
    references: Vec<Reference>,
    primitives: &[Primitive],
    growth: f32,
    is_cancelled: IsCancelled,
) -> Option<Bvh2> {
    let count = references.len();
    let set = Set::new(references, growth * count as f32, 0);
    let least_overlap = WORTH_CUTTING * set.bounds.half_area();
    let subtree = Builder {
        primitives,
        is_cancelled,
        least_overlap,
    }
    .subtree(set)?;
    let mut bvh = Bvh2 {
        uses_spatial_splits: true,
        children_are_ordered_after_parents: true,
        max_depth: 4 * DEEPEST,
        ..Bvh2::default()
    };
    bvh.nodes.reserve(2 * count);
    bvh.nodes.push(Bvh2Node::default());
    graft(&mut bvh, 0, subtree);
    Some(bvh)
}

impl Builder<'_> {
    fn subtree(&self, set: Set) -> Option<Subtree> {
        if (self.is_cancelled)() {
            return None;
        }
        if set.references.len() <= SMALL {
            let mut nodes = Vec::with_capacity(2 * set.references.len());
            nodes.push(Bvh2Node::default());
            self.grow(&mut nodes, 0, set);
            return Some(Subtree::Built(nodes));
        }
        let bounds = set.bounds;
        let [low, high] = self.divide(set);
        let (low, high) = rayon::join(|| self.subtree(low), || self.subtree(high));
        Some(Subtree::Fork(bounds, Box::new([low?, high?])))
    }

    fn grow(&self, nodes: &mut Vec<Bvh2Node>, at: usize, set: Set) {
        let leaf = |only: &Reference| Bvh2Node::new(only.bounds, 1, only.index);
        let first = nodes.len();
        nodes[at] = Bvh2Node::new(set.bounds, 0, first as u32);
        match &set.references[..] {
            [only] => nodes[at] = leaf(only),
            [one, other] => nodes.extend([leaf(one), leaf(other)]),
            _ => {
                nodes.extend([Bvh2Node::default(); 2]);
                for (child, half) in (first..).zip(self.divide(set)) {
                    self.grow(nodes, child, half);
                }
            }
        }
    }

    fn divide(&self, mut set: Set) -> [Set; 2] {
        let count = set.references.len();
        let halves = self
            .choose(&set)
            .map(|split| split.apply(&set.references, self.primitives));
        let halves = halves.filter(|halves| halves.iter().all(|half| !half.is_empty()));
        let halves =
            halves.unwrap_or_else(|| [set.references.split_off(count / 2), set.references]);
        let now = (halves[0].len() + halves[1].len()) as f32;
        let left = (set.allowance + count as f32 - now).max(0.0);
        halves.map(|half| {
            let share = half.len() as f32 / now;
            Set::new(half, left * share, set.depth + 1)
        })
    }

    fn choose(&self, set: &Set) -> Option<Split> {
        if set.depth >= DEEPEST {
            return None;
        }
        let whole = Split::by_objects(&set.references)?;
        let overlap = whole.sides[0].bounds.intersection(&whole.sides[1].bounds);
        let overlaps =
            overlap.min.cmple(overlap.max).all() && overlap.half_area() > self.least_overlap;
        if !overlaps || set.allowance < 1.0 || set.references.len() <= FEWEST_CUT {
            return Some(whole);
        }
        let cut = Split::by_plane(&set.references, &set.bounds, self.primitives).filter(|cut| {
            let added = cut.sides[0].count + cut.sides[1].count - set.references.len();
            cut.cost < whole.cost && added as f32 <= set.allowance
        });
        cut.or(Some(whole))
    }
}

/// Moves a subtree into the BVH, with its root at a node that is already there.
fn graft(bvh: &mut Bvh2, at: usize, subtree: Subtree) {
    let first = bvh.nodes.len();
    match subtree {
        Subtree::Fork(bounds, children) => {
            bvh.nodes[at] = Bvh2Node::new(bounds, 0, first as u32);
            bvh.nodes.extend([Bvh2Node::default(); 2]);
            for (child, subtree) in (first..).zip(*children) {
                graft(bvh, child, subtree);
            }
        }
        Subtree::Built(mut nodes) => {
            for node in &mut nodes {
                if node.is_leaf() {
                    bvh.primitive_indices.push(node.first_index);
                    node.first_index = bvh.primitive_indices.len() as u32 - 1;
                } else {
                    node.first_index += first as u32 - 1;
                }
            }
            bvh.nodes[at] = nodes[0];
            bvh.nodes.extend(&nodes[1..]);
        }
    }
}
