//! The two levels of the BVH, and keeping them up to date as instances move.
//!
//! The nodes' table holds the top level, then the world's tree, then one tree for each geometry behind an instance node.

use super::bvh::{Bvh, StagedBvh, build_top};
use super::by_address::distinct;
use super::layout::{GeometryKey, InstanceLayout, Placed, Space, inverse};
use super::primitives::{self, RUN};
use super::records::{CURVE_MARK, INSTANCE_NODE, NONE, Node, Primitive};
use super::{Error, rows};
use crate::scene::{Bounds, Instance, Scene};
use glam::{Affine3A, UVec4, Vec3, Vec3A};
use obvhs::aabb::Aabb;
use rayon::prelude::*;
use std::collections::HashMap;

/// Beyond this, the squares and products of lengths overflow a float.
pub const FARTHEST: f32 = 1e15;
/// The entries that the world's ray takes on the stack while it is in an instance.
const INSTANCE_ENTRIES: u32 = 4;
/// So many primitives stay in the processor's cache on their way to the device.
const WRITTEN_AT_ONCE: usize = 1 << 16;

/// Clones share their trees.
#[derive(Clone, Default)]
pub struct Geometry {
    world: Option<StagedBvh>,
    /// Those of the layout, for the instances that the world's tree was built of.
    numbers: Vec<u32>,
    trees: Vec<(GeometryKey, StagedBvh)>,
    /// The nodes set aside for the top level.
    top_room: usize,
    pub top: Vec<Node>,
    /// The entries that a ray's stack needs.
    pub depth: u32,
}

impl Geometry {
    /// Follows a new layout, with quick trees if more than `most_awaited` primitives need new ones.
    /// True if more changed than the top level.
    pub fn update(
        &mut self,
        layout: &InstanceLayout,
        scene: &Scene,
        most_awaited: usize,
    ) -> Result<bool, Error> {
        let instances = &scene.instances()[..];
        let instanced = || {
            layout
                .placed
                .iter()
                .zip(instances)
                .filter(|(p, _)| p.place == Space::Instanced)
        };
        let top_room = 2 * instanced().count() + 1;
        let keys = distinct(instanced().map(|(placed, _)| placed.key));
        let changed = !layout.keeps_world
            || layout.numbers != self.numbers
            || top_room > self.top_room
            || !self.trees.iter().map(|t| &t.0).eq(&keys);
        if changed {
            let shapes: HashMap<GeometryKey, &Instance> =
                instanced().map(|(p, instance)| (p.key, instance)).collect();
            let mut old: HashMap<GeometryKey, StagedBvh> = self.trees.drain(..).collect();
            let wanted: Vec<_> = keys
                .into_iter()
                .map(|key| (key, old.remove(&key)))
                .collect();
            let kept = self.world.take().filter(|_| layout.keeps_world);
            let new = wanted.iter().filter(|(_, old)| old.is_none());
            let quick = new.map(|(key, _)| key.primitives()).sum::<usize>()
                + kept.as_ref().map_or(layout.world_primitives(), |_| 0)
                > most_awaited;
            let tree = |(key, old): (GeometryKey, Option<StagedBvh>)| {
                let build = || {
                    let shape = shapes[&key];
                    let all = primitives::of(scene.mesh_of(shape), &Affine3A::IDENTITY, 0);
                    checked_tree(&all, |_| shape, quick)
                };
                Ok((key, old.map_or_else(build, Ok)?))
            };
            let world = || kept.map_or_else(|| build_world(scene, layout, quick), Ok);
            let (world, trees) = rayon::join(world, || {
                wanted
                    .into_par_iter()
                    .map(tree)
                    .collect::<Result<_, Error>>()
            });
            (self.world, self.trees) = (Some(world?), trees?);
            (self.numbers, self.top_room) = (layout.numbers.clone(), top_room);
        }
        let leaves = self.instance_leaves(layout);
        for (bounds, node) in &leaves {
            let instance = &instances[node.links.y as usize];
            check(&[bounds.min.into(), bounds.max.into()], instance)?;
        }
        self.build_top(leaves);
        Ok(changed)
    }

    fn staged(&mut self) -> impl Iterator<Item = &mut StagedBvh> {
        let instanced = self.trees.iter_mut().map(|(_, tree)| tree);
        self.world.iter_mut().chain(instanced)
    }

    /// Begins building a good tree for each quick one. That has threads of its own, so that an edit
    /// does not wait for it, and leaves a core to the one that feeds the device.
    pub fn begin_good_trees(&mut self) -> Result<(), Error> {
        let mut quick = self.staged().filter(|it| it.needs_building()).peekable();
        if quick.peek().is_some() {
            let threads = (rayon::current_num_threads() - 1).max(1);
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?;
            quick.for_each(|it| it.begin_building(&pool));
        }
        Ok(())
    }

    /// The same geometry with the good trees, if any were begun and all of those are built.
    pub(super) fn with_good_trees(&mut self, layout: &InstanceLayout, wait: bool) -> Option<Self> {
        if !self.staged().any(|it| it.is_building()) {
            return None;
        }
        let built: Vec<_> = self
            .staged()
            .map(|it| it.built(wait))
            .collect::<Option<_>>()?;
        let mut next = self.clone();
        next.staged().zip(built).for_each(|(it, built)| *it = built);
        // From here on this one stays as it is, whether or not the other takes its place.
        self.staged().for_each(StagedBvh::settle);
        next.build_top(next.instance_leaves(layout));
        Some(next)
    }

    /// Each tree, with its first node and first primitive in the tables.
    pub fn trees(&self) -> impl Iterator<Item = (&Bvh, [u32; 2])> {
        let all = self
            .world
            .iter()
            .chain(self.trees.iter().map(|(_, tree)| tree));
        all.scan([self.top_room as u32, 0], |next, tree| {
            let (tree, start) = (&*tree.bvh, *next);
            *next = [
                start[0] + tree.nodes.len() as u32,
                start[1] + tree.primitives.len() as u32,
            ];
            Some((tree, start))
        })
    }

    /// Hands over the table of primitives in runs, each with its start.
    pub fn write_primitives<E>(
        &self,
        mut write: impl FnMut(usize, &[Primitive]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut run, mut start) = (Vec::new(), 0);
        for (index, (tree, _)) in self.trees().enumerate() {
            for part in tree.primitives.chunks(WRITTEN_AT_ONCE) {
                let part = part.par_iter().with_min_len(RUN / 2);
                run.par_extend(part.map(|p| if index == 0 { self.renumbered(p) } else { *p }));
                if run.len() >= WRITTEN_AT_ONCE {
                    write(start, &run)?;
                    start += run.len();
                    run.clear();
                }
            }
        }
        write(start, &run)
    }

    /// A primitive of the world. One whose instance has left shrinks to a point, which spares building the tree again.
    fn renumbered(&self, p: &Primitive) -> Primitive {
        match self.numbers[p.a.w.to_bits() as usize] {
            NONE => {
                let [a, b, c] = [p.a.with_w(0.0); 3];
                Primitive { a, b, c }
            }
            number => Primitive {
                a: p.a.with_w(f32::from_bits(number)),
                ..*p
            },
        }
    }

    /// The lengths of the tables of nodes and primitives.
    pub fn lengths(&self) -> [usize; 2] {
        let add = |[nodes, primitives]: [usize; 2], (tree, _): (&Bvh, _)| {
            [nodes + tree.nodes.len(), primitives + tree.primitives.len()]
        };
        self.trees().fold([self.top_room, 0], add)
    }

    /// The box and the node of each instance that has one.
    fn instance_leaves(&self, layout: &InstanceLayout) -> Vec<(Aabb, Node)> {
        let keys = self.trees.iter().map(|(key, _)| *key);
        let by_key: HashMap<GeometryKey, _> = keys.zip(self.trees().skip(1)).collect();
        let leaf = |(index, placed): (usize, &Placed)| {
            let (tree, [root, _]) = by_key[&placed.key];
            let keys = placed.motion.iter().flat_map(|it| &it.keys()[1..]);
            let later = keys.map(|key| moved_bounds(tree, &placed.transform, key));
            let bounds = later.fold(placed_bounds(tree, &placed.transform), |all, it| {
                all.union(&it)
            });
            (bounds, instance_node(&placed.transform, root, index as u32))
        };
        let placed = layout.placed.par_iter().enumerate();
        let instanced = placed.filter(|(_, p)| p.place == Space::Instanced);
        instanced.map(leaf).collect()
    }

    fn build_top(&mut self, mut leaves: Vec<(Aabb, Node)>) {
        let world = self.trees().next();
        let world = world.filter(|(world, _)| !world.primitives.is_empty());
        leaves.extend(world.map(|(world, start)| (world.bounds, world.nodes[0].moved(start))));
        let (top, top_depth) = if leaves.is_empty() {
            (vec![Node::default()], 0)
        } else {
            build_top(&leaves)
        };
        let depths = self
            .trees
            .iter()
            .map(|(_, tree)| tree.bvh.depth + INSTANCE_ENTRIES);
        self.depth = top_depth
            + depths
                .chain(world.map(|(world, _)| world.depth))
                .max()
                .unwrap_or(0);
        self.top = top;
    }
}

fn build_world(scene: &Scene, layout: &InstanceLayout, quick: bool) -> Result<StagedBvh, Error> {
    let instances = &scene.instances()[..];
    let members = instances
        .par_iter()
        .enumerate()
        .filter(|(index, _)| layout.placed[*index].place == Space::World);
    let each: Vec<_> = members
        .map(|(index, i)| primitives::of(scene.mesh_of(i), &i.transform, index as u32))
        .collect();
    let mut all = Vec::with_capacity(each.iter().map(Vec::len).sum());
    for own in each {
        all.par_extend(own.par_iter().with_min_len(RUN));
    }
    let owner = |primitive: &Primitive| &instances[primitive.a.w.to_bits() as usize];
    checked_tree(&all, owner, quick)
}

fn checked_tree<'a>(
    primitives: &[Primitive],
    owner: impl Fn(&Primitive) -> &'a Instance + Sync,
    quick: bool,
) -> Result<StagedBvh, Error> {
    let corners = |p: &Primitive| match p.c.w {
        CURVE_MARK => [p.a.truncate(), p.b.truncate(), p.c.truncate().with_z(0.0)],
        0.0 => [p.a, p.b, p.c].map(|it| it.truncate()),
        radius => [p.a.truncate(), p.b.truncate(), Vec3::splat(radius)],
    };
    primitives
        .par_iter()
        .try_for_each(|p| check(&corners(p), owner(p)))?;
    Ok(StagedBvh::new(primitives, quick))
}

fn check(points: &[Vec3], instance: &Instance) -> Result<(), Error> {
    let near = |point: &Vec3| point.abs().cmple(Vec3::splat(FARTHEST)).all();
    points
        .iter()
        .all(near)
        .then_some(())
        .ok_or_else(|| Error::TooFar(instance.name.clone()))
}

/// A box around a placed tree. Once it is turned, its outline gives a tighter one than its own box does.
fn placed_bounds(tree: &Bvh, transform: &Affine3A) -> Aabb {
    let corners = tree.outline.iter().flat_map(Bounds::corners);
    let around = Bounds::around(corners.map(|corner| transform.transform_point3(corner)));
    let extent = transform.matrix3.abs() * tree.bounds.min.abs().max(tree.bounds.max.abs())
        + transform.translation.abs();
    let error = 8.0 * f32::EPSILON * extent;
    Aabb::new(
        Vec3A::from(around.min) - error,
        Vec3A::from(around.max) + error,
    )
}

/// The same at a key of its motion, with room for what undoing that rounds away.
fn moved_bounds(tree: &Bvh, transform: &Affine3A, key: &Affine3A) -> Aabb {
    let Aabb { min, max } = placed_bounds(tree, &(*transform * *key));
    let error = 1e-5 * (min.abs().max(max.abs()) + transform.translation.abs()).max_element();
    Aabb::new(min - error, max + error)
}

fn instance_node(transform: &Affine3A, root: u32, instance: u32) -> Node {
    let to_object = inverse(transform.matrix3).unwrap_or_default();
    let magnitude = (to_object.abs() * transform.translation.abs()).max_element();
    Node {
        corner: transform.translation.extend(magnitude),
        links: UVec4::new(root, instance, 0, INSTANCE_NODE),
        planes: bytemuck::cast(rows(to_object, Vec3A::ZERO)),
    }
}
