//! Sparse grids of voxels, for media whose density, colour or glow varies.

use super::error::{Result, bail};
use super::{Bounds, limits, validate};
use glam::{Affine3A, IVec3, Vec3};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// The voxels along the side of a leaf.
pub const LEAF_SIDE: i32 = 8;
pub const LEAF_VOXELS: usize = LEAF_SIDE.pow(3) as usize;

/// Values at the points of a lattice, blended linearly between them. Clones share the values, and it equals only its clones.
#[derive(Clone)]
#[non_exhaustive]
pub struct Grid {
    pub(crate) voxels: Arc<Voxels>,
    /// From the lattice, whose points are at whole numbers, to the space of the shape that holds it.
    pub transform: Affine3A,
    pub(crate) source: Option<GridSource>,
}

/// How a grid was read from a file.
#[derive(Clone, Debug, PartialEq)]
pub struct GridSource {
    pub file: PathBuf,
    pub name: Option<String>,
    /// Its values, times this, were temperatures.
    pub kelvin: Option<f32>,
}

/// Each multiplies the field of its name in a [`Material`](super::Material).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Grids {
    pub density: Option<Grid>,
    pub albedo: Option<Grid>,
    /// Without it, `medium_emission` follows the density's grid.
    pub emission: Option<Grid>,
}

impl Grids {
    pub(crate) fn each(&self) -> [&Option<Grid>; 3] {
        [&self.density, &self.albedo, &self.emission]
    }

    pub(crate) fn each_mut(&mut self) -> [&mut Option<Grid>; 3] {
        [&mut self.density, &mut self.albedo, &mut self.emission]
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The same, in another space.
    pub(crate) fn transformed(mut self, by: Affine3A) -> Self {
        let all = self.each_mut().into_iter().flatten();
        all.for_each(|it| it.transform = by * it.transform);
        self
    }
}

impl Grid {
    /// One number or three for each voxel, X fastest. It fills the cube of side 1 about the origin.
    pub fn dense(size: [u32; 3], values: &[f32]) -> Result<Self> {
        let count = limits::check_grid(size.map(u64::from))?;
        if count == 0 || ![count, 3 * count].contains(&values.len()) {
            bail!(
                "a grid of {count} voxels cannot have {} values",
                values.len()
            );
        }
        let (size, channels) = (glam::UVec3::from(size).as_ivec3(), values.len() / count);
        let at = |voxel: IVec3| {
            // The border is repeated, so that the values reach the walls.
            let [x, y, z] = voxel.clamp(IVec3::ZERO, size - 1).as_usizevec3().into();
            &values[channels * ((z * size.y as usize + y) * size.x as usize + x)..][..channels]
        };
        let leaf = |place: IVec3| {
            let voxels = lattice(IVec3::splat(LEAF_SIDE)).map(|it| at(LEAF_SIDE * place + it));
            (place, Leaf::new(voxels.flatten().copied().collect()))
        };
        let places: Vec<_> = lattice(size / LEAF_SIDE + 2).map(|it| it - 1).collect();
        let mut voxels = Voxels::new(channels, places.into_par_iter().map(leaf).collect())?;
        voxels.bounds = Bounds::around([Vec3::splat(-0.5), size.as_vec3() - 0.5]);
        let grid = Self::new(voxels, Affine3A::IDENTITY);
        Ok(Self {
            transform: grid.box_transform().inverse(),
            ..grid
        })
    }

    /// Its value at a point of the lattice. One number is given three times.
    pub fn at(&self, voxel: IVec3) -> Vec3 {
        self.voxels.at(voxel)
    }

    pub(crate) fn new(voxels: Voxels, transform: Affine3A) -> Self {
        Self {
            voxels: Arc::new(voxels),
            transform,
            source: None,
        }
    }

    /// From the cube of side 1 about the origin to the box outside which it is zero.
    #[doc(hidden)]
    pub fn box_transform(&self) -> Affine3A {
        let bounds = self.voxels.bounds;
        self.transform
            * Affine3A::from_translation(bounds.center())
            * Affine3A::from_scale(bounds.size())
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.voxels, &other.voxels) && self.transform == other.transform
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a grid of {} leaves", self.voxels.leaves.len())
    }
}

/// The points from zero up to `size`, X fastest.
pub fn lattice(size: IVec3) -> impl Iterator<Item = IVec3> {
    let rows = (0..size.z).flat_map(move |z| (0..size.y).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (0..size.x).map(move |x| IVec3::new(x, y, z)))
}

/// A cube of voxels, X fastest; or one voxel that stands for all.
#[derive(Clone, PartialEq)]
pub struct Leaf(Box<[f32]>);

impl Leaf {
    pub fn new(values: Vec<f32>) -> Self {
        let channels = match values.len() / LEAF_VOXELS {
            0 => values.len(),
            channels => channels,
        };
        let first = &values[..channels];
        match values.chunks(channels).all(|it| it == first) {
            true => Self(first.into()),
            false => Self(values.into()),
        }
    }

    pub fn is_uniform(&self) -> bool {
        self.0.len() < LEAF_VOXELS
    }

    /// Of any voxel that lies in it.
    pub fn at(&self, voxel: IVec3, channels: usize) -> Vec3 {
        let IVec3 { x, y, z } = voxel & (LEAF_SIDE - 1);
        let index = ((z * LEAF_SIDE + y) * LEAF_SIDE + x) as usize;
        let values = &self.0[if self.is_uniform() {
            0
        } else {
            index * channels
        }..];
        match channels {
            1 => Vec3::splat(values[0]),
            _ => Vec3::from_slice(values),
        }
    }
}

pub struct Voxels {
    /// 1 or 3.
    pub channels: usize,
    /// Each at its first voxel over `LEAF_SIDE`. Where there is none, the grid is zero.
    pub leaves: HashMap<IVec3, Leaf>,
    /// In the lattice. Outside it the grid is zero.
    pub bounds: Bounds,
}

impl Voxels {
    /// Values below zero become zero.
    pub fn new(channels: usize, mut leaves: Vec<(IVec3, Leaf)>) -> Result<Self> {
        leaves.par_iter_mut().try_for_each(|(_, Leaf(values))| {
            validate::numbers("a grid", values)?;
            values.iter_mut().for_each(|it| *it = it.max(0.0));
            Ok::<_, super::Error>(())
        })?;
        leaves.retain(|(_, Leaf(values))| values.iter().any(|it| *it > 0.0));
        let filled = |(place, leaf): &(IVec3, Leaf)| {
            let first = place.as_vec3() * LEAF_SIDE as f32;
            let voxels = lattice(IVec3::splat(LEAF_SIDE));
            let voxels = voxels.filter(|it| leaf.at(*it, channels) != Vec3::ZERO);
            Bounds::around(voxels.map(|it| first + it.as_vec3()))
        };
        let each = leaves.par_iter().map(filled);
        let mut bounds = each.reduce(|| Bounds::EMPTY, Bounds::union);
        if bounds.is_empty() {
            bounds = Bounds::around([Vec3::ZERO]);
        }
        limits::GRID_SIDE.check((bounds.size().max_element() as u64).saturating_sub(2 * 8))?;
        limits::GRID_PLACE.check(bounds.min.abs().max(bounds.max.abs()).max_element() as u64)?;
        Ok(Self {
            channels,
            leaves: leaves.into_iter().collect(),
            bounds: Bounds::around([bounds.min - 1.0, bounds.max + 1.0]),
        })
    }

    pub fn at(&self, voxel: IVec3) -> Vec3 {
        let leaf = self.leaves.get(&voxel.div_euclid(IVec3::splat(LEAF_SIDE)));
        leaf.map_or(Vec3::ZERO, |it| it.at(voxel, self.channels))
    }

    pub fn largest(&self) -> f32 {
        let values = self.leaves.values().flat_map(|it| &it.0);
        values.copied().fold(0.0, f32::max)
    }

    /// In colour, from each voxel's place and value. Where there is no leaf, it stays zero.
    pub fn map(&self, change: impl Fn(IVec3, Vec3) -> Vec3 + Sync) -> Result<Self> {
        let leaf = |(place, leaf): (&IVec3, &Leaf)| {
            let voxels = lattice(IVec3::splat(LEAF_SIDE));
            let voxels =
                voxels.map(|it| change(LEAF_SIDE * place + it, leaf.at(it, self.channels)));
            (
                *place,
                Leaf::new(voxels.flat_map(<[f32; 3]>::from).collect()),
            )
        };
        Ok(Self {
            bounds: self.bounds,
            ..Self::new(3, self.leaves.par_iter().map(leaf).collect())?
        })
    }
}
