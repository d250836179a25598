//! Collapsing a binary BVH into the nodes that kernels traverse.

use super::{Reference, binary};
use crate::pack::records::{Node, Primitive};
use crate::scene::Bounds;
use glam::{UVec4, Vec3};
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::{bvh2_to_cwbvh::bvh2_to_cwbvh, node::CwBvhNode};
use rayon::prelude::*;

/// Larger trees are cut more sparingly and left unrefined, to save memory and time.
const LARGE: usize = 2_000_000;
/// The share of the nodes that refining tries to move to a better place.
const REFINED: f32 = 0.02;

/// A BVH whose links count from its own first node, the root, and its own first primitive.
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
    pub fn build(primitives: &[Primitive]) -> Self {
        if primitives.is_empty() {
            return Self {
                nodes: vec![Node::default()],
                primitives: Vec::new(),
                bounds: Aabb::from_point(glam::Vec3A::ZERO),
                outline: vec![Bounds::around([Vec3::ZERO])],
                depth: 0,
            };
        }
        let each = primitives.par_iter().enumerate();
        let references = each.map(|(index, p)| Reference {
            bounds: p.bounds(),
            index: index as u32,
        });
        let large = primitives.len() > LARGE;
        let growth = if large { 0.25 } else { 1.0 };
        let mut binary = binary::build(references.collect(), primitives, growth);
        if !large {
            ReinsertionOptimizer::default().run(&mut binary, REFINED, None);
        }
        let wide = bvh2_to_cwbvh(&binary, 3, true, false);
        let nodes: Vec<Node> = wide.nodes.par_iter().map(convert).collect();
        let in_order = wide
            .primitive_indices
            .par_iter()
            .map(|&i| primitives[i as usize]);
        Self {
            depth: depth(&nodes, 0),
            nodes,
            primitives: in_order.collect(),
            bounds: wide.total_aabb,
            outline: outline(&wide.nodes, 0, 2),
        }
    }
}

impl Node {
    /// This node of a tree that begins at these places in the tables.
    pub fn moved(mut self, [first_node, first_primitive]: [u32; 2]) -> Self {
        self.links += UVec4::new(first_node, first_primitive, 0, 0);
        self
    }

    fn children(&self) -> std::ops::Range<u32> {
        self.links.x..self.links.x + (self.links.z & 255).count_ones()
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
    let wide = bvh2_to_cwbvh(
        &binary::build(references.collect(), &[], 0.0),
        1,
        true,
        false,
    );
    let mut nodes = vec![Node::default()];
    let mut waiting = vec![(0, 0, 1)];
    let mut deepest = 0;
    while let Some((from, to, depth)) = waiting.pop() {
        deepest = depth.max(deepest);
        let mut node = convert(&wide.nodes[from as usize]);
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

fn convert(node: &CwBvhNode) -> Node {
    let [x, y, z] = node.e.map(|exponent| u32::from(exponent) << 23);
    let leaves = (0..8).filter(|slot| node.imask & 1 << slot == 0);
    let primitives: u32 = leaves
        .map(|slot| u32::from(node.child_meta[slot] >> 5) << (3 * slot))
        .sum();
    let planes = [
        [node.child_min_x, node.child_max_x],
        [node.child_min_y, node.child_max_y],
        [node.child_min_z, node.child_max_z],
    ];
    Node {
        corner: node.p.extend(f32::from_bits(x >> 16 | y)),
        links: UVec4::new(
            node.child_base_idx,
            node.primitive_base_idx,
            u32::from(node.imask) | primitives << 8,
            z,
        ),
        planes: bytemuck::cast(planes),
    }
}

fn depth(nodes: &[Node], at: u32) -> u32 {
    let below = nodes[at as usize]
        .children()
        .map(|child| 1 + depth(nodes, child));
    below.max().unwrap_or(0)
}

/// The boxes this many levels below a node.
fn outline(nodes: &[CwBvhNode], at: u32, levels: u32) -> Vec<Bounds> {
    let node = &nodes[at as usize];
    let slots = (0..8).filter(|&slot| !node.is_child_empty(slot));
    let boxes = |slot: usize| {
        if levels > 1 && !node.is_leaf(slot) {
            return outline(nodes, node.child_node_index(slot), levels - 1);
        }
        let aabb = node.child_aabb(slot);
        vec![Bounds {
            min: aabb.min.into(),
            max: aabb.max.into(),
        }]
    };
    slots.flat_map(boxes).collect()
}
