//! A wide BVH straight from the primitives' order on a Morton curve (after Lauterbach et al. 2009, "Fast BVH
//! construction on GPUs"). A node's children are the octants of its cell, which is the order that rays expect.

use crate::pack::records::{Node, Primitive};
use glam::Vec3A;
use obvhs::aabb::Aabb;
use rayon::prelude::*;

/// The bits of each coordinate in a code.
const LEVELS: u32 = 21;
const MOST_IN_LEAF: usize = 3;
/// A subtree of fewer primitives is left to one core.
const SMALL: usize = 1 << 14;

/// A primitive's code, and its index.
type Key = (u64, u32);

/// The nodes, the root's box, and the primitives' indices in the order of the leaves. There is at least one.
pub fn build(primitives: &[Primitive]) -> (Vec<Node>, Aabb, Vec<u32>) {
    let centers = || primitives.par_iter().map(|it| it.bounds().center());
    let around = centers()
        .map(Aabb::from_point)
        .reduce(|| Aabb::INVALID, |a, b| a.union(&b));
    let side = around.diagonal().max_element().max(f32::MIN_POSITIVE);
    let key = |(index, center)| (code((center - around.min) / side), index as u32);
    let mut keys: Vec<Key> = centers().enumerate().map(key).collect();
    keys.par_sort_unstable();
    let mut nodes = vec![Node::default()];
    let (bounds, root) = subtree(primitives, &mut keys, 0, &mut nodes);
    nodes[0] = root;
    (nodes, bounds, keys.par_iter().map(|it| it.1).collect())
}

/// For a point in the unit cube.
fn code(point: Vec3A) -> u64 {
    let spread = |coordinate: f32| {
        let step = ((coordinate * (1 << LEVELS) as f32) as u64).min((1 << LEVELS) - 1);
        let step = (step | step << 32) & 0x001f_0000_0000_ffff;
        let step = (step | step << 16) & 0x001f_0000_ff00_00ff;
        let step = (step | step << 8) & 0x100f_00f0_0f00_f00f;
        let step = (step | step << 4) & 0x10c3_0c30_c30c_30c3;
        (step | step << 2) & 0x1249_2492_4924_9249
    };
    spread(point.x) << 2 | spread(point.y) << 1 | spread(point.z)
}

/// How many of these sorted keys each child gets. What the codes cannot part, or need not, is shared evenly.
fn shares(keys: &[Key]) -> [usize; 8] {
    let differing = keys[0].0 ^ keys[keys.len() - 1].0;
    let end = |slot: usize| match differing != 0 && keys.len() > 8 * MOST_IN_LEAF {
        true => keys.partition_point(|it| it.0 >> (differing.ilog2() / 3 * 3) & 7 <= slot as u64),
        false => (slot + 1) * keys.len() / 8,
    };
    let mut start = 0;
    std::array::from_fn(|slot| {
        let end = end(slot);
        end - std::mem::replace(&mut start, end)
    })
}

/// Gives a node for these keys, whose primitives begin at `first`, and appends the nodes below it.
fn subtree(
    primitives: &[Primitive],
    keys: &mut [Key],
    first: usize,
    nodes: &mut Vec<Node>,
) -> (Aabb, Node) {
    let shares = shares(keys);
    let mut boxes = [Aabb::INVALID; 8];
    // A node's own primitives lie together, before those of its children.
    let (mut own, mut start) = (0, 0);
    for (slot, &share) in shares.iter().enumerate() {
        if (1..=MOST_IN_LEAF).contains(&share) {
            keys[own..start + share].rotate_right(share);
            for key in &keys[own..own + share] {
                boxes[slot] = boxes[slot].union(&primitives[key.1 as usize].bounds());
            }
            own += share;
        }
        start += share;
    }

    let (is_small, end) = (keys.len() <= SMALL, first + keys.len());
    let mut rest = &mut keys[own..];
    let children: Vec<_> = (0..8)
        .filter(|&slot| shares[slot] > MOST_IN_LEAF)
        .filter_map(|slot| Some((slot, end - rest.len(), rest.split_off_mut(..shares[slot])?)))
        .collect();
    let first_child = nodes.len();
    nodes.resize(first_child + children.len(), Node::default());
    if is_small {
        for (child, (slot, first, keys)) in (first_child..).zip(children) {
            (boxes[slot], nodes[child]) = subtree(primitives, keys, first, nodes);
        }
    } else {
        let apart = |(slot, first, keys)| {
            let mut below = Vec::new();
            (slot, subtree(primitives, keys, first, &mut below), below)
        };
        let built: Vec<_> = children.into_par_iter().map(apart).collect();
        for (child, (slot, (bounds, node), below)) in (first_child..).zip(built) {
            let start = [nodes.len() as u32, 0];
            (boxes[slot], nodes[child]) = (bounds, node.moved(start));
            nodes.par_extend(below.par_iter().map(|it| it.moved(start)));
        }
    }

    let contents = (0..8).map(|slot| match shares[slot] {
        share @ ..=MOST_IN_LEAF => ((1 << share) - 1) << (8 + 3 * slot),
        _ => 1 << slot,
    });
    Node::around(&boxes, [first_child as u32, first as u32, contents.sum()])
}
