//! Catmull-Clark subdivision (1978), with the semi-sharp creases of DeRose, Kass and Truong (1998).
//!
//! A boundary is an infinitely sharp crease. Texture coordinates and colours are interpolated within each face.

use super::{Face, Polygons};
use foldhash::fast::FixedState;
use glam::Vec3;
use std::collections::HashMap;
use std::ops::{Add, Div};

/// A sharpness is the number of levels for which something stays sharp.
#[derive(Clone, Debug, Default)]
pub struct Creases {
    pub edges: Vec<([u32; 2], f32)>,
    pub points: Vec<(u32, f32)>,
    /// Whether a boundary's point that has only one face stays where it is.
    pub pins_corners: bool,
}

struct Edge {
    ends: [u32; 2],
    faces: u32,
    /// The sum of its faces' centres.
    centers: Vec3,
    sharpness: f32,
}

/// Sums over what is around a point.
#[derive(Clone, Default)]
struct Ring {
    faces: u32,
    centers: Vec3,
    edges: u32,
    neighbours: Vec3,
    /// The sharpness of each sharp edge, and its other end.
    creases: Vec<(f32, Vec3)>,
    sharpness: f32,
}

impl Ring {
    /// The rule for the point, if only what is sharper than `least` counts as sharp.
    fn rule(&self, point: Vec3, least: f32) -> Vec3 {
        let sharp = self.creases.iter().filter(|it| it.0 > least);
        let (count, ends) = sharp.fold((0, Vec3::ZERO), |(n, sum), it| (n + 1, sum + it.1));
        let n = self.edges as f32;
        match count {
            _ if self.sharpness > least || self.faces == 0 => point,
            0 | 1 => {
                ((n - 2.0) * point + self.neighbours / n + self.centers / self.faces as f32) / n
            }
            2 => 0.75 * point + 0.125 * ends,
            _ => point,
        }
    }

    /// What turns smooth at this level blends the rule before with the rule after.
    fn moved(&self, point: Vec3) -> Vec3 {
        let all = self.creases.iter().map(|it| it.0).chain([self.sharpness]);
        let ending = all.filter(|&it| it > 0.0 && it <= 1.0);
        let (count, sum) = ending.fold((0.0, 0.0), |(n, sum), it| (n + 1.0, sum + it));
        match count > 0.0 {
            true => self
                .rule(point, 1.0)
                .lerp(self.rule(point, 0.0), sum / count),
            false => self.rule(point, 0.0),
        }
    }
}

/// One level: each corner becomes a quad. The result has no normals.
pub fn subdivide(old: &Polygons, creases: &Creases) -> (Polygons, Creases) {
    let point = |i: u32| old.points[i as usize];
    let key = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let mut numbers = HashMap::with_hasher(FixedState::default());
    let (mut edges, mut centers) = (Vec::<Edge>::new(), Vec::new());
    let mut rings = vec![Ring::default(); old.points.len()];
    // For each corner, the edge to the next.
    let mut leaving = Vec::with_capacity(old.corners.len());
    for (_, span) in old.spans() {
        let corners = &old.corners[span];
        let center = corners.iter().map(|&i| point(i)).sum::<Vec3>() / corners.len() as f32;
        centers.push(center);
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let number = *numbers.entry(key([from, to])).or_insert_with(|| {
                edges.push(Edge {
                    ends: [from, to],
                    faces: 0,
                    centers: Vec3::ZERO,
                    sharpness: 0.0,
                });
                edges.len() - 1
            });
            leaving.push(number);
            edges[number].faces += 1;
            edges[number].centers += center;
            rings[from as usize].faces += 1;
            rings[from as usize].centers += center;
        }
    }

    let (first_edge, first_center) = (old.points.len(), old.points.len() + edges.len());
    let mut next = Creases {
        pins_corners: creases.pins_corners,
        ..Creases::default()
    };
    for &(ends, sharpness) in &creases.edges {
        if let Some(&number) = numbers.get(&key(ends)) {
            edges[number].sharpness = sharpness.max(0.0);
            let halves = ends.map(|end| ([end, (first_edge + number) as u32], sharpness - 1.0));
            next.edges
                .extend(halves.into_iter().filter(|it| it.1 > 0.0));
        }
    }
    for &(at, sharpness) in &creases.points {
        if let Some(ring) = rings.get_mut(at as usize) {
            ring.sharpness = sharpness;
            next.points.push((at, sharpness - 1.0));
        }
    }
    for edge in &mut edges {
        if edge.faces != 2 {
            edge.sharpness = f32::INFINITY;
        }
        let [a, b] = edge.ends;
        for (from, to) in [(a, b), (b, a)] {
            let ring = &mut rings[from as usize];
            ring.edges += 1;
            ring.neighbours += point(to);
            if edge.sharpness > 0.0 {
                ring.creases.push((edge.sharpness, point(to)));
            }
        }
    }

    let moved = rings.iter().zip(&old.points).map(|(ring, &point)| {
        match creases.pins_corners && ring.faces == 1 {
            true => point,
            false => ring.moved(point),
        }
    });
    let on_edges = edges.iter().map(|edge| {
        let middle = point(edge.ends[0]).midpoint(point(edge.ends[1]));
        let smooth = 0.5 * middle + 0.25 * edge.centers;
        smooth.lerp(middle, edge.sharpness.min(1.0))
    });
    let mut new = Polygons {
        points: moved.chain(on_edges).chain(centers).collect(),
        uvs: old.uvs.each_ref().map(|uvs| interpolated(old, uvs)),
        colors: interpolated(old, &old.colors),
        ..Polygons::default()
    };
    for (number, (face, span)) in old.spans().enumerate() {
        let mut before = span.end - 1;
        for corner in span {
            let [out, back] = [corner, before].map(|i| (first_edge + leaving[i]) as u32);
            new.corners.extend([
                old.corners[corner],
                out,
                (first_center + number) as u32,
                back,
            ]);
            new.faces.push(Face { size: 4, ..face });
            before = corner;
        }
    }
    (new, next)
}

/// An attribute on the corners of the next level.
fn interpolated<T>(old: &Polygons, values: &[T]) -> Vec<T>
where
    T: Copy + Add<Output = T> + Div<f32, Output = T> + std::iter::Sum,
{
    let mut new = Vec::with_capacity(4 * values.len());
    for face in old.spans().filter_map(|(_, span)| values.get(span)) {
        let (size, center) = (
            face.len(),
            face.iter().copied().sum::<T>() / face.len() as f32,
        );
        for (i, &value) in face.iter().enumerate() {
            let [out, back] = [i + 1, i + size - 1].map(|k| (value + face[k % size]) / 2.0);
            new.extend([value, out, center, back]);
        }
    }
    new
}
