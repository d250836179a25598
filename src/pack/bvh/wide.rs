//! The trees of nodes that kernels traverse.

use super::binary::{self, IsCancelled};
use super::{Reference, morton};
use crate::pack::records::{Node, Primitive};
use crate::scene::Bounds;
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use rayon::prelude::*;

/// Larger trees are cut more sparingly and left unrefined, to save memory and time.
const LARGE: usize = 2_000_000;
/// The share of the nodes that refining tries to move to a better place.
const REFINED: f32 = 0.02;

/// A BVH whose links count from its own first node, the root, and its own first primitive.
#[derive(Clone)]
pub struct Bvh {
    pub nodes: Vec<Node>,
    pub primitives: Vec<Primitive>,
    pub bounds: Aabb,
    /// A few boxes that hold everything between them.
    pub outline: Vec<Bounds>,
    /// The most entries that it puts on a ray's stack.
    pub depth: u32,
}

impl Bvh {
    /// The fastest to traverse.
    pub fn good(primitives: &[Primitive]) -> Self {
        Self::good_unless(primitives, &|| false).expect("nothing cancels it")
    }

    pub fn good_unless(primitives: &[Primitive], is_cancelled: IsCancelled) -> Option<Self> {
        if primitives.is_empty() {
            return Some(Self::empty());
        }
        let each = primitives.par_iter().enumerate();
        let references = each.map(|(index, p)| Reference {
            bounds: p.bounds(),
            index: index as u32,
        });
        let large = primitives.len() > LARGE;
        let growth = if large { 0.25 } else { 1.0 };
        let mut binary = binary::build(references.collect(), primitives, growth, is_cancelled)?;
        if !large {
            ReinsertionOptimizer::default().run(&mut binary, REFINED, None);
        }
        let wide = bvh2_to_cwbvh(&binary, 3, true, false);
        let nodes = wide.nodes.par_iter().map(Node::of).collect();
        Some(Self::new(
            nodes,
            wide.total_aabb,
            &wide.primitive_indices,
            primitives,
        ))
    }

    /// The fastest to build.
    pub fn quick(primitives: &[Primitive]) -> Self {
        if primitives.is_empty() {
            return Self::empty();
        }
        let (nodes, bounds, order) = morton::build(primitives);
        Self::new(nodes, bounds, &order, primitives)
    }

    fn empty() -> Self {
        let bounds = Aabb::from_point(glam::Vec3A::ZERO);
        Self {
            outline: vec![Bounds::around([glam::Vec3::ZERO])],
            ..Self::new(vec![Node::default()], bounds, &[], &[])
        }
    }

    fn new(nodes: Vec<Node>, bounds: Aabb, order: &[u32], primitives: &[Primitive]) -> Self {
        Self {
            depth: depth(&nodes, 0),
            outline: outline(&nodes, 0, 2),
            primitives: order.par_iter().map(|&i| primitives[i as usize]).collect(),
            nodes,
            bounds,
        }
    }
}

/// A tree whose leaves are the given nodes, and the most entries that it puts on a ray's stack.
/// It has fewer than twice as many nodes as there are leaves, of which there is at least one.
pub fn build_top(leaves: &[(Aabb, Node)]) -> (Vec<Node>, u32) {
    if let [(_, only)] = leaves {
        return (vec![*only], 0);
    }
    let references = (0..).zip(leaves).map(|(index, leaf)| Reference {
        bounds: leaf.0,
        index,
    });
    let binary = binary::build(references.collect(), &[], 0.0, &|| false);
    let wide = bvh2_to_cwbvh(&binary.expect("nothing cancels it"), 1, true, false);
    let mut nodes = vec![Node::default()];
    let mut waiting = vec![(0, 0, 1)];
    let mut deepest = 0;
    while let Some((from, to, depth)) = waiting.pop() {
        deepest = depth.max(deepest);
        let mut node = Node::of(&wide.nodes[from as usize]);
        let [mut child, mut leaf, contents, _] = node.links.to_array();
        (node.links.x, node.links.y, node.links.z) = (nodes.len() as u32, 0, 0);
        for slot in 0..8 {
            if contents & 1 << slot != 0 {
                waiting.push((child, nodes.len(), depth + 1));
                nodes.push(Node::default());
                child += 1;
            } else if contents & 1 << (8 + 3 * slot) != 0 {
                nodes.push(leaves[wide.primitive_indices[leaf as usize] as usize].1);
                leaf += 1;
            } else {
                continue;
            }
            node.links.z |= 1 << slot;
        }
        nodes[to] = node;
    }
    (nodes, deepest)
}

fn depth(nodes: &[Node], at: u32) -> u32 {
    let children = (0..8).filter_map(|slot| nodes[at as usize].child(slot));
    children.map(|it| 1 + depth(nodes, it)).max().unwrap_or(0)
}

/// The boxes this many levels below a node.
fn outline(nodes: &[Node], at: u32, levels: u32) -> Vec<Bounds> {
    let node = &nodes[at as usize];
    let boxes = |slot: usize| match node.child(slot) {
        Some(child) if levels > 1 => outline(nodes, child, levels - 1),
        None if !node.has_primitives(slot) => Vec::new(),
        _ => vec![node.bounds(slot)],
    };
    (0..8).flat_map(boxes).collect()
}
