//! Which instances are copied into one BVH of the world, and which keep a tree behind an instance node.
//!
//! One tree is faster to traverse. An instance node saves memory, and lets its instance move cheaply.

use super::by_address::distinct;
use super::records::NONE;
use crate::scene::{Instance, Mesh, Motion, Scene, SharedMesh};
use glam::{Affine3A, Mat3A};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// The triangles that copies of repeated meshes may add to the world's tree.
const MOST_COPIED: usize = 500_000;
/// A world of up to this many primitives is built again for an instance that comes or goes, which keeps it in one tree.
const SOON_BUILT: usize = 20_000;

/// A shape's geometry, by content: files repeat a mesh for each of its materials, and a reloaded
/// file repeats all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum GeometryKey {
    Sphere,
    Mesh {
        primitives: usize,
        has_curves: bool,
        deforms: bool,
        hash: [u8; 32],
    },
}

impl GeometryKey {
    fn of(mesh: &Mesh) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(bytemuck::cast_slice(&mesh.positions));
        hasher.update(bytemuck::cast_slice(&mesh.triangles));
        hasher.update(bytemuck::cast_slice(&mesh.end_positions));
        hasher.update(bytemuck::cast_slice(&mesh.curves.segments));
        hasher.update(bytemuck::cast_slice(&mesh.curves.radii));
        hasher.update(&[u8::from(mesh.curves.flat)]);
        Self::Mesh {
            primitives: mesh.primitives(),
            has_curves: mesh.has_curves(),
            deforms: !mesh.end_positions.is_empty(),
            hash: hasher.finalize().into(),
        }
    }

    pub fn primitives(self) -> usize {
        match self {
            Self::Sphere => 1,
            Self::Mesh { primitives, .. } => primitives,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    World,
    Instanced,
    /// It has nothing that a ray could meet.
    Nowhere,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    pub key: GeometryKey,
    pub transform: Affine3A,
    pub motion: Option<Motion>,
    pub place: Space,
}

/// What a layout may do to keep the world's tree, when the number of instances has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Allowance {
    Nothing,
    /// Leave out those that have gone.
    Removals,
    /// And give the new ones instance nodes.
    Additions,
}

#[derive(Default)]
pub struct InstanceLayout {
    /// One for each instance.
    pub placed: Vec<Placed>,
    /// Whether the last layout's world holds all that this one's needs.
    pub keeps_world: bool,
    /// The instances as they were when the world's tree was built. Its primitives are numbered by these.
    built: Arc<[Placed]>,
    /// The index that each of those has now, or `NONE` if it has left that tree.
    pub numbers: Vec<u32>,
    keys: HashMap<SharedMesh, GeometryKey>,
}

impl InstanceLayout {
    /// A layout for these instances that keeps what it can of this one.
    pub fn next(&self, scene: &Scene, allowance: Allowance) -> Self {
        let instances = scene.instances();
        let meshes = distinct(instances.iter().filter_map(|i| scene.mesh_of(i).cloned()));
        let with_key = |mesh: SharedMesh| {
            let key = self
                .keys
                .get(&mesh)
                .copied()
                .unwrap_or_else(|| GeometryKey::of(&mesh));
            (mesh, key)
        };
        let keys: HashMap<_, _> = meshes.into_par_iter().map(with_key).collect();
        let key = |instance: &Instance| {
            scene
                .mesh_of(instance)
                .map_or(GeometryKey::Sphere, |mesh| keys[mesh])
        };
        let each = instances.iter().map(|i| Placed {
            key: key(i),
            transform: i.transform,
            motion: i.motion.clone(),
            place: Space::World,
        });
        let mut placed: Vec<Placed> = each.collect();
        let (numbers, has_all) = self.find_members(&mut placed);

        let members = self.built.iter().filter(|it| it.place == Space::World);
        let held: usize = members.map(|it| it.key.primitives()).sum();
        let staying = self.built.iter().zip(&numbers).filter(|it| *it.1 != NONE);
        let staying: usize = staying.map(|it| it.0.key.primitives()).sum();
        let serves = has_all && 2 * staying >= held;
        let keeps_places = if placed.len() == self.placed.len() {
            let mut pairs = placed.iter().zip(&self.placed);
            has_all && pairs.any(|(now, before)| now.key == before.key)
        } else {
            let has_nodes = placed.iter().any(|it| it.place == Space::Instanced);
            let is_allowed = match allowance {
                Allowance::Nothing => false,
                Allowance::Removals => !has_nodes,
                Allowance::Additions => true,
            };
            is_allowed && serves && held > SOON_BUILT
        };
        if !keeps_places {
            place_afresh(&mut placed);
        }
        let keeps_world = keeps_places && serves;
        let (built, numbers) = if keeps_world {
            (self.built.clone(), numbers)
        } else {
            let number = |(index, it): (u32, &Placed)| match it.place {
                Space::World => index,
                _ => NONE,
            };
            let numbers = (0..).zip(&placed).map(number).collect();
            (placed.as_slice().into(), numbers)
        };
        Self {
            placed,
            keeps_world,
            built,
            numbers,
            keys,
        }
    }

    /// Leaves in the world those that its tree holds. Gives their `numbers`, and whether all the rest could be taken out of it.
    fn find_members(&self, placed: &mut [Placed]) -> (Vec<u32>, bool) {
        let mut numbers = vec![NONE; self.built.len()];
        let member = |index: usize| self.built.get(index).filter(|it| it.place == Space::World);
        // Most edits leave most instances at their indices.
        for (index, now) in placed.iter().enumerate() {
            if member(index).is_some_and(|it| it.identity() == now.identity()) {
                numbers[index] = index as u32;
            }
        }
        let mut unclaimed: HashMap<_, Vec<usize>> = HashMap::new();
        for index in (0..numbers.len()).rev().filter(|it| numbers[*it] == NONE) {
            if let Some(it) = member(index) {
                unclaimed.entry(it.identity()).or_default().push(index);
            }
        }
        let mut has_all = true;
        for (index, now) in placed.iter_mut().enumerate() {
            let own = (numbers.get(index) == Some(&(index as u32))).then_some(index);
            match own.or_else(|| unclaimed.get_mut(&now.identity())?.pop()) {
                Some(member) => numbers[member] = index as u32,
                None => {
                    now.place = now.nearest_to(Space::Instanced);
                    has_all &= now.place != Space::World;
                }
            }
        }
        (numbers, has_all)
    }

    fn keys_in(&self, space: Space) -> impl Iterator<Item = GeometryKey> {
        let placed = self.placed.iter().filter(move |it| it.place == space);
        placed.map(|it| it.key)
    }

    pub fn world_primitives(&self) -> usize {
        self.keys_in(Space::World)
            .map(GeometryKey::primitives)
            .sum()
    }

    /// Those of all the trees.
    pub fn primitives(&self) -> usize {
        let instanced = distinct(self.keys_in(Space::Instanced)).into_iter();
        self.world_primitives() + instanced.map(GeometryKey::primitives).sum::<usize>()
    }

    pub fn has_instance_nodes(&self) -> bool {
        self.keys_in(Space::Instanced).next().is_some()
    }
}

fn place_afresh(placed: &mut [Placed]) {
    let mut uses: HashMap<GeometryKey, usize> = HashMap::new();
    placed
        .iter()
        .for_each(|placed| *uses.entry(placed.key).or_default() += 1);
    let added = |(key, uses): (GeometryKey, usize)| match key {
        GeometryKey::Sphere => (0, key),
        GeometryKey::Mesh { primitives, .. } => (primitives.saturating_mul(uses - 1), key),
    };
    let mut cheapest_first: Vec<_> = uses.into_iter().map(added).collect();
    cheapest_first.sort();
    let mut copied = 0usize;
    let place = |(added, key): (usize, GeometryKey)| {
        copied = copied.saturating_add(added);
        (
            key,
            if copied <= MOST_COPIED {
                Space::World
            } else {
                Space::Instanced
            },
        )
    };
    let wanted: HashMap<GeometryKey, Space> = cheapest_first.into_iter().map(place).collect();
    placed
        .iter_mut()
        .for_each(|placed| placed.place = placed.nearest_to(wanted[&placed.key]));
}

impl Placed {
    /// Two that agree in this have the same primitives in the world.
    fn identity(&self) -> (GeometryKey, [u32; 12], bool) {
        let transform = self.transform.to_cols_array().map(f32::to_bits);
        (self.key, transform, self.motion.is_some())
    }

    /// A flattened mesh has no inside for a ray to enter. The world's spheres and curves are round, and nothing in it moves.
    fn nearest_to(&self, wanted: Space) -> Space {
        let matrix = self.transform.matrix3;
        let (is_round_shape, deforms) = match self.key {
            GeometryKey::Sphere => (true, false),
            GeometryKey::Mesh {
                has_curves,
                deforms,
                ..
            } => (has_curves, deforms),
        };
        match inverse(matrix) {
            _ if self.key.primitives() == 0 => Space::Nowhere,
            None if is_round_shape || deforms => Space::Nowhere,
            None => Space::World,
            _ if deforms || self.motion.is_some() => Space::Instanced,
            _ if is_round_shape && !is_round(matrix, self.key) => Space::Instanced,
            _ => wanted,
        }
    }
}

/// The inverse, unless the matrix flattens space or nearly does.
pub fn inverse(matrix: Mat3A) -> Option<Mat3A> {
    let exact = glam::Mat3::from(matrix).as_dmat3();
    let longest = [0, 1, 2]
        .map(|i| exact.col(i).length())
        .into_iter()
        .fold(0.0, f64::max);
    let inverse =
        (exact.determinant().abs() > 1e-12 * longest.powi(3)).then(|| exact.inverse().as_mat3());
    inverse.filter(glam::Mat3::is_finite).map(Mat3A::from)
}

fn is_round(matrix: Mat3A, key: GeometryKey) -> bool {
    // A curve's points are transformed exactly, and only its thickness is taken to be even.
    let tolerance = if key == GeometryKey::Sphere {
        4.0 * f32::EPSILON
    } else {
        2e-3
    };
    let unit = matrix * matrix.x_axis.length_recip();
    (unit.transpose() * unit).abs_diff_eq(Mat3A::IDENTITY, tolerance)
}
