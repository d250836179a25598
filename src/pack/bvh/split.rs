//! Dividing a set of boxes in two by the surface area heuristic: by whole objects, or by a plane
//! that cuts triangles (Stich et al. 2009, "Spatial splits in bounding volume hierarchies").

use crate::pack::records::{CURVE_MARK, DEFORMING_MARK, Primitive};
use glam::{Vec3A, Vec4};
use obvhs::aabb::Aabb;
use rayon::prelude::*;

const BINS: usize = 16;
/// Sets are binned and divided on all cores in runs of this length.
const RUN: usize = 1 << 14;

/// A box around an object, or around a part of it.
#[derive(Clone, Copy)]
pub struct Reference {
    pub bounds: Aabb,
    pub index: u32,
}

/// Some references' box and number.
#[derive(Clone, Copy)]
pub struct Side {
    pub bounds: Aabb,
    pub count: usize,
}

impl Side {
    const EMPTY: Self = Self {
        bounds: Aabb::INVALID,
        count: 0,
    };

    fn with(self, bounds: &Aabb, count: usize) -> Self {
        Self {
            bounds: self.bounds.union(bounds),
            count: self.count + count,
        }
    }

    fn cost(&self) -> f32 {
        self.bounds.half_area() * self.count as f32
    }
}

/// Equal slices of a box, along each axis.
#[derive(Clone, Copy)]
struct Grid {
    start: Vec3A,
    scale: Vec3A,
    bins: usize,
}

impl Grid {
    fn over(bounds: &Aabb, bins: usize) -> Self {
        let scale = bins as f32 / (bounds.max - bounds.min);
        let scale = Vec3A::select(scale.is_finite_mask(), scale, Vec3A::ZERO);
        Self {
            start: bounds.min,
            scale,
            bins,
        }
    }

    fn bins_of(&self, point: Vec3A) -> [usize; 3] {
        let at = ((point - self.start) * self.scale)
            .clamp(Vec3A::ZERO, Vec3A::splat(self.bins as f32 - 1.0));
        // From 16 to 32, a float's leading digits are its whole part. A cast has branches for its range.
        let digits = |it: f32| (it.to_bits() >> (23 - BINS.ilog2())) as usize % BINS;
        (at + BINS as f32).to_array().map(digits)
    }

    /// The low side of a bin.
    fn plane(&self, axis: usize, bin: usize) -> f32 {
        self.start[axis] + bin as f32 / self.scale[axis]
    }
}

/// What lies in a slice, and how many references begin and end there.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    entries: u32,
    exits: u32,
}

type Bins = [[Bin; BINS]; 3];

fn fill_bins(references: &[Reference], add: impl Fn(&mut Bins, &Reference) + Sync) -> Bins {
    let fill = |run: &[Reference]| {
        let mut bins = [[Bin {
            bounds: Aabb::INVALID,
            entries: 0,
            exits: 0,
        }; BINS]; 3];
        run.iter().for_each(|reference| add(&mut bins, reference));
        bins
    };
    if references.len() <= RUN {
        return fill(references);
    }
    let merge = |mut sum: Bins, more: Bins| {
        for (sum, more) in sum.as_flattened_mut().iter_mut().zip(more.as_flattened()) {
            sum.bounds = sum.bounds.union(&more.bounds);
            sum.entries += more.entries;
            sum.exits += more.exits;
        }
        sum
    };
    references
        .par_chunks(RUN)
        .map(fill)
        .reduce(|| fill(&[]), merge)
}

/// A division before one bin of a grid.
pub struct Split {
    grid: Grid,
    axis: usize,
    bin: usize,
    cuts: bool,
    pub sides: [Side; 2],
    pub cost: f32,
}

impl Split {
    pub fn by_objects(references: &[Reference]) -> Option<Self> {
        let centers = references
            .iter()
            .map(|r| Aabb::from_point(r.bounds.center()));
        let centers = centers.fold(Aabb::INVALID, |all, one| all.union(&one));
        let grid = Grid::over(&centers, references.len().clamp(4, BINS));
        let bins = fill_bins(references, |bins, reference| {
            for (bins, at) in bins.iter_mut().zip(grid.bins_of(reference.bounds.center())) {
                let bin = &mut bins[at];
                bin.bounds = bin.bounds.union(&reference.bounds);
                bin.entries += 1;
                bin.exits += 1;
            }
        });
        Self::cheapest(grid, &bins, false)
    }

    pub fn by_plane(
        references: &[Reference],
        bounds: &Aabb,
        primitives: &[Primitive],
    ) -> Option<Self> {
        let grid = Grid::over(bounds, references.len().clamp(4, BINS));
        let bins = fill_bins(references, |bins, reference| {
            let (first, last) = (
                grid.bins_of(reference.bounds.min),
                grid.bins_of(reference.bounds.max),
            );
            for (axis, bins) in bins.iter_mut().enumerate() {
                let mut rest = reference.bounds;
                for (at, bin) in bins
                    .iter_mut()
                    .enumerate()
                    .take(last[axis])
                    .skip(first[axis])
                {
                    let primitive = &primitives[reference.index as usize];
                    let [part, beyond] = cut(primitive, &rest, axis, grid.plane(axis, at + 1));
                    bin.bounds = bin.bounds.union(&part);
                    rest = beyond;
                }
                bins[first[axis]].entries += 1;
                let bin = &mut bins[last[axis]];
                bin.bounds = bin.bounds.union(&rest);
                bin.exits += 1;
            }
        });
        Self::cheapest(grid, &bins, true)
    }

    fn cheapest(grid: Grid, bins: &Bins, cuts: bool) -> Option<Self> {
        let mut best: Option<Self> = None;
        let mut above = [Side::EMPTY; BINS + 1];
        for (axis, bins) in bins.iter().enumerate() {
            for bin in (1..grid.bins).rev() {
                above[bin] = above[bin + 1].with(&bins[bin].bounds, bins[bin].exits as usize);
            }
            let mut below = Side::EMPTY;
            for bin in 1..grid.bins {
                below = below.with(&bins[bin - 1].bounds, bins[bin - 1].entries as usize);
                let sides = [below, above[bin]];
                let cost = sides[0].cost() + sides[1].cost();
                let divides = sides[0].count > 0 && sides[1].count > 0;
                if divides && best.as_ref().is_none_or(|best| cost < best.cost) {
                    best = Some(Self {
                        grid,
                        axis,
                        bin,
                        cuts,
                        sides,
                        cost,
                    });
                }
            }
        }
        best
    }

    pub fn apply(&self, references: &[Reference], primitives: &[Primitive]) -> [Vec<Reference>; 2] {
        let divide = |run: &[Reference]| {
            let mut halves = self
                .sides
                .map(|side| Vec::with_capacity(side.count.min(run.len())));
            run.iter()
                .for_each(|reference| self.place(reference, primitives, &mut halves));
            halves
        };
        if references.len() <= RUN {
            return divide(references);
        }
        let runs: Vec<_> = references.par_chunks(RUN).map(divide).collect();
        let gather = |side: usize| {
            runs.iter()
                .map(|run| &run[side][..])
                .collect::<Vec<_>>()
                .concat()
        };
        rayon::join(|| gather(0), || gather(1)).into()
    }

    fn place(
        &self,
        reference: &Reference,
        primitives: &[Primitive],
        halves: &mut [Vec<Reference>; 2],
    ) {
        let side_of = |point| usize::from(self.grid.bins_of(point)[self.axis] >= self.bin);
        let Reference { bounds, index } = *reference;
        if !self.cuts || side_of(bounds.min) == side_of(bounds.max) {
            return halves[side_of(bounds.center())].push(*reference);
        }
        // Whole on one side, it may cost less than cut in two.
        let whole = [0, 1].map(|side| {
            let other = &self.sides[1 - side];
            self.sides[side].with(&bounds, 0).cost() + other.cost() - other.bounds.half_area()
        });
        if whole[0].min(whole[1]) < self.cost {
            return halves[usize::from(whole[1] < whole[0])].push(*reference);
        }
        let parts = cut(
            &primitives[index as usize],
            &bounds,
            self.axis,
            self.grid.plane(self.axis, self.bin),
        );
        for (half, bounds) in halves.iter_mut().zip(parts) {
            if bounds.min.cmple(bounds.max).all() {
                half.push(Reference { bounds, index });
            }
        }
    }
}

impl Primitive {
    fn corners(&self) -> [Vec3A; 3] {
        // W may hold bits that are slow as a float.
        [self.a, self.b, self.c].map(|corner| {
            Vec3A::from_vec4(Vec4::select(
                glam::BVec4A::new(true, true, true, false),
                corner,
                Vec4::ZERO,
            ))
        })
    }

    pub fn bounds(&self) -> Aabb {
        let [a, b, c] = self.corners();
        if self.c.w > 0.0 {
            let extent = self.c.w + 4.0 * f32::EPSILON * (a.abs() + self.c.w);
            return Aabb::new(a - extent, a + extent);
        }
        if self.c.w == CURVE_MARK {
            return self.around_axis([a, b]);
        } else if self.c.w == DEFORMING_MARK {
            return Aabb::new(a, b);
        }
        Aabb::new(a.min(b).min(c), a.max(b).max(c))
    }

    /// The box around a segment of a curve, between two points of its axis.
    fn around_axis(&self, [from, to]: [Vec3A; 2]) -> Aabb {
        let radius = self.c.x.max(self.c.y);
        let extent = radius + 8.0 * f32::EPSILON * (from.abs().max(to.abs()) + radius);
        Aabb::new(from.min(to) - extent, from.max(to) + extent)
    }
}

/// The boxes around what a primitive has within `bounds` below a plane, and above it.
fn cut(primitive: &Primitive, bounds: &Aabb, axis: usize, plane: f32) -> [Aabb; 2] {
    let mut parts = [*bounds; 2];
    parts[0].max[axis] = plane.min(bounds.max[axis]);
    parts[1].min[axis] = plane.max(bounds.min[axis]);
    if primitive.c.w != 0.0 {
        return cut_unless_triangle(primitive, parts, axis, plane);
    }
    let [a, b, c] = primitive.corners();
    let mut sides = [Aabb::INVALID; 2];
    for (p, q) in [(a, b), (b, c), (c, a)] {
        let side = usize::from(p[axis] > plane);
        sides[side].extend(p);
        if side != usize::from(q[axis] > plane) {
            let crossing = p + (q - p) * ((plane - p[axis]) / (q[axis] - p[axis]));
            // No part of the triangle may be rounded out of both boxes.
            let error = 4.0 * f32::EPSILON * p.abs().max(q.abs());
            let around = Aabb::new(crossing - error, crossing + error);
            sides = sides.map(|side| side.union(&around));
        }
    }
    within(sides, parts)
}

/// Only a curve gets tighter boxes than `parts`. Inlined, this would slow the cutting of triangles.
#[inline(never)]
fn cut_unless_triangle(
    primitive: &Primitive,
    parts: [Aabb; 2],
    axis: usize,
    plane: f32,
) -> [Aabb; 2] {
    let [a, b, _] = primitive.corners();
    if primitive.c.w != CURVE_MARK || a[axis] == b[axis] {
        return parts;
    }
    let [low, high] = if a[axis] < b[axis] { [a, b] } else { [b, a] };
    let reach = 1.01 * primitive.c.x.max(primitive.c.y) + 4.0 * f32::EPSILON * plane.abs();
    let at = |x: f32| {
        low.lerp(
            high,
            ((x - low[axis]) / (high[axis] - low[axis])).clamp(0.0, 1.0),
        )
    };
    let sides = [[low, at(plane + reach)], [at(plane - reach), high]];
    within(sides.map(|it| primitive.around_axis(it)), parts)
}

#[inline(always)]
fn within(sides: [Aabb; 2], parts: [Aabb; 2]) -> [Aabb; 2] {
    [0, 1].map(|side| {
        let part = sides[side].intersection(&parts[side]);
        if part.min.cmple(part.max).all() {
            part
        } else {
            Aabb::INVALID
        }
    })
}
