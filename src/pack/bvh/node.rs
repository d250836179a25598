//! Writing and reading the quantised boxes of a node.

use crate::pack::records::Node;
use crate::scene::Bounds;
use glam::{UVec4, Vec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::cwbvh::node::CwBvhNode;

/// For each axis, the low sides and the high sides.
type Planes = [[[u8; 8]; 2]; 3];

impl Node {
    /// `links` is the first child, the first primitive and the contents. Each step is a power of two.
    fn new(corner: Vec3, steps: Vec3, links: [u32; 3], planes: Planes) -> Self {
        let [x, y, z] = steps.to_array().map(f32::to_bits);
        Self {
            corner: corner.extend(f32::from_bits(x >> 16 | y)),
            links: UVec4::new(links[0], links[1], links[2], z),
            planes: bytemuck::cast(planes),
        }
    }

    /// The node of these boxes, of which unused ones are invalid, and the box around them.
    pub(super) fn around(boxes: &[Aabb; 8], links: [u32; 3]) -> (Aabb, Self) {
        let all = boxes.iter().fold(Aabb::INVALID, |all, one| all.union(one));
        let next_power_of_two = |x: f32| f32::from_bits((x.to_bits() + 0x7f_ffff) & 0x7f80_0000);
        let steps = (all.diagonal().max(Vec3A::splat(1e-20)) / 255.0).map(next_power_of_two);
        let mut planes = Planes::default();
        for (slot, one) in boxes.iter().enumerate() {
            let low = ((one.min - all.min) / steps).floor();
            let high = ((one.max - all.min) / steps).ceil();
            for (axis, [lows, highs]) in planes.iter_mut().enumerate() {
                (lows[slot], highs[slot]) = (low[axis] as u8, high[axis] as u8);
            }
        }
        (all, Self::new(all.min.into(), steps.into(), links, planes))
    }

    pub(super) fn of(node: &CwBvhNode) -> Self {
        let leaves = (0..8).filter(|slot| node.imask & 1 << slot == 0);
        let primitives: u32 = leaves
            .map(|slot| u32::from(node.child_meta[slot] >> 5) << (3 * slot))
            .sum();
        let contents = u32::from(node.imask) | primitives << 8;
        Self::new(
            node.p,
            node.e.map(|it| f32::from_bits(u32::from(it) << 23)).into(),
            [node.child_base_idx, node.primitive_base_idx, contents],
            [
                [node.child_min_x, node.child_max_x],
                [node.child_min_y, node.child_max_y],
                [node.child_min_z, node.child_max_z],
            ],
        )
    }

    /// This node of a tree that begins at these places in the tables.
    pub fn moved(mut self, [first_node, first_primitive]: [u32; 2]) -> Self {
        self.links += UVec4::new(first_node, first_primitive, 0, 0);
        self
    }

    /// The index of the node in a slot, if there is one.
    pub fn child(&self, slot: usize) -> Option<u32> {
        let before = (self.links.z & ((1 << slot) - 1)).count_ones();
        (self.links.z & 1 << slot != 0).then_some(self.links.x + before)
    }

    pub(super) fn has_primitives(&self, slot: usize) -> bool {
        self.links.z & 1 << (8 + 3 * slot) != 0
    }

    pub fn bounds(&self, slot: usize) -> Bounds {
        let xy = self.corner.w.to_bits();
        let steps = Vec3::from([xy << 16, xy & 0xffff_0000, self.links.w].map(f32::from_bits));
        let planes: Planes = bytemuck::cast(self.planes);
        let [min, max] = [0, 1].map(|side| {
            self.corner.truncate() + steps * Vec3::from(planes.map(|it| f32::from(it[side][slot])))
        });
        Bounds { min, max }
    }
}
