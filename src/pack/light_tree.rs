//! A four-way tree over the lights, which keeps those together that are near and face alike.

use super::records::{LIGHT_LEAF, LIGHT_SOFTENING, Light, LightNode, NONE};
use crate::scene::Bounds;
use glam::Vec3;
use rayon::prelude::*;

const BINS: usize = 12;
/// Beyond this depth sets are simply halved.
const DEEPEST: u32 = 24;

/// One light or many.
#[derive(Clone, Copy)]
pub struct LightBounds {
    pub bounds: Bounds,
    /// A box around the lights' normals. Those that shine all ways count as the whole cube.
    normals: Bounds,
    /// Luminous intensity, head on.
    pub power: f32,
}

impl LightBounds {
    const EMPTY: Self = Self {
        bounds: Bounds::EMPTY,
        normals: Bounds::EMPTY,
        power: 0.0,
    };

    pub fn of_one(bounds: Bounds, normal: Option<Vec3>, power: f32) -> Self {
        let normals =
            Bounds::around(normal.map_or([Vec3::NEG_ONE, Vec3::ONE], |normal| [normal; 2]));
        Self {
            bounds,
            normals,
            power,
        }
    }

    fn with(self, other: &Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            normals: self.normals.union(other.normals),
            power: self.power + other.power,
        }
    }

    /// About how badly one importance stands for all its lights.
    fn cost(&self) -> f32 {
        self.power * self.bounds.size().length_squared() * (1.0 + self.normals.radius().min(1.0))
    }

    /// Where it lies, and which way it faces.
    fn keys(&self) -> [f32; 6] {
        bytemuck::cast([self.bounds.center(), self.normals.center()])
    }
}

type IndexedLight = (LightBounds, u32);

enum Branch {
    Light(u32),
    Node(Vec<(LightBounds, Branch)>),
}

/// Builds the nodes, the root first, and tells each light its parent.
pub fn build(clusters: &[LightBounds], lights: &mut [Light]) -> Vec<LightNode> {
    let mut nodes = Vec::new();
    let mut members: Vec<IndexedLight> = clusters.iter().copied().zip(0..).collect();
    if !members.is_empty() {
        flatten(children(&mut members, 0), NONE, &mut nodes, lights);
    }
    nodes
}

fn gathered(members: &[IndexedLight]) -> LightBounds {
    members
        .iter()
        .fold(LightBounds::EMPTY, |all, member| all.with(&member.0))
}

/// Up to four, by dividing the costliest part again and again.
fn children(members: &mut [IndexedLight], depth: u32) -> Vec<(LightBounds, Branch)> {
    let one_core = if members.len() < 1024 { 4 } else { 1 };
    let mut parts = vec![(gathered(members), members)];
    while parts.len() < 4 {
        let divisible = (0..parts.len()).filter(|&i| parts[i].1.len() > 1);
        let cost = |i: usize| {
            if depth < DEEPEST {
                parts[i].0.cost()
            } else {
                parts[i].1.len() as f32
            }
        };
        let Some(costliest) = divisible.max_by(|&a, &b| cost(a).total_cmp(&cost(b))) else {
            break;
        };
        let (_, part) = parts.remove(costliest);
        let middle = (depth < DEEPEST)
            .then(|| divide(part))
            .flatten()
            .unwrap_or(part.len() / 2);
        let (low, high) = part.split_at_mut(middle);
        parts.splice(
            costliest..costliest,
            [(gathered(low), low), (gathered(high), high)],
        );
    }
    let branch = |(cluster, part): (LightBounds, &mut [IndexedLight])| match part {
        [(_, only)] => (cluster, Branch::Light(*only)),
        _ => (cluster, Branch::Node(children(part, depth + 1))),
    };
    parts
        .into_par_iter()
        .with_min_len(one_core)
        .map(branch)
        .collect()
}

/// Sorts the members into the cheapest two sides, and gives the size of the first.
fn divide(members: &mut [IndexedLight]) -> Option<usize> {
    let mut ranges = [(f32::MAX, f32::MIN); 6];
    for (cluster, _) in members.iter() {
        for ((low, high), key) in ranges.iter_mut().zip(cluster.keys()) {
            (*low, *high) = (low.min(key), high.max(key));
        }
    }
    let bin = |cluster: &LightBounds, key: usize| {
        let (low, high) = ranges[key];
        (((cluster.keys()[key] - low) / (high - low) * BINS as f32) as usize).min(BINS - 1)
    };
    let cuts = (0..6)
        .filter(|&key| ranges[key].0 < ranges[key].1)
        .flat_map(|key| {
            let mut below = [LightBounds::EMPTY; BINS];
            for (cluster, _) in members.iter() {
                let bin = &mut below[bin(cluster, key)];
                *bin = bin.with(cluster);
            }
            let mut above = below;
            for i in 1..BINS {
                below[i] = below[i].with(&below[i - 1]);
                above[BINS - 1 - i] = above[BINS - 1 - i].with(&above[BINS - i]);
            }
            (1..BINS).map(move |cut| (below[cut - 1].cost() + above[cut].cost(), key, cut))
        });
    let (_, key, cut) = cuts.min_by(|a, b| a.0.total_cmp(&b.0))?;
    members.sort_by_key(|(cluster, _)| bin(cluster, key) >= cut);
    let middle = members.partition_point(|(cluster, _)| bin(cluster, key) < cut);
    (1..members.len()).contains(&middle).then_some(middle)
}

fn flatten(
    children: Vec<(LightBounds, Branch)>,
    parent: u32,
    nodes: &mut Vec<LightNode>,
    lights: &mut [Light],
) -> u32 {
    // Kernels divide by a softened distance, which can fall short of the farthest light's by this factor.
    let shortfall = (1.0 + LIGHT_SOFTENING.recip()).sqrt();
    let index = nodes.len();
    let mut node = LightNode {
        parent,
        ..LightNode::default()
    };
    nodes.push(node);
    for (lane, (cluster, branch)) in children.into_iter().enumerate() {
        let link = (4 * index + lane) as u32;
        let (center, size, axis) = (
            cluster.bounds.center(),
            cluster.bounds.size(),
            cluster.normals.center(),
        );
        for i in 0..3 {
            node.center[i][lane] = center[i];
            node.half_size[i][lane] = 0.5 * size[i] + f32::EPSILON * center[i].abs();
            node.axis[i][lane] = axis[i];
        }
        node.spread[lane] = shortfall * cluster.normals.radius();
        node.power[lane] = cluster.power;
        node.children[lane] = match branch {
            Branch::Node(children) => flatten(children, link, nodes, lights),
            Branch::Light(light) => {
                lights[light as usize].parent = link;
                light | LIGHT_LEAF
            }
        };
    }
    nodes[index] = node;
    index as u32
}
