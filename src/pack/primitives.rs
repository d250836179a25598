//! A shape's primitives, as the BVH holds them.

use super::attributes::octahedral_encode;
use super::records::{CURVE_FLAT, CURVE_LAST, CURVE_MARK, DEFORMING_MARK, Primitive};
use crate::scene::{Bounds, Mesh, SharedMesh};
use glam::{Affine3A, Vec3, Vec4};
use rayon::prelude::*;

/// Fewer primitives than this are left to one core.
pub const RUN: usize = 1 << 14;

fn tagged(point: Vec3, tag: u32) -> Vec4 {
    point.extend(f32::from_bits(tag))
}

/// The transform of a sphere or of curves must keep circles round.
pub fn of(mesh: Option<&SharedMesh>, transform: &Affine3A, instance: u32) -> Vec<Primitive> {
    match mesh {
        None => vec![Primitive {
            a: tagged(transform.translation.into(), instance),
            b: Vec4::ZERO,
            c: Vec4::W * transform.matrix3.x_axis.length(),
        }],
        Some(mesh) if mesh.has_curves() => segments(mesh, transform, instance),
        Some(mesh) if !mesh.end_positions.is_empty() => swept_boxes(mesh),
        Some(mesh) => triangles(mesh, transform, instance),
    }
}

fn triangles(mesh: &Mesh, transform: &Affine3A, instance: u32) -> Vec<Primitive> {
    let triangle = |index: usize| {
        let [a, b, c] = mesh.corners(index).map(|it| transform.transform_point3(it));
        Primitive {
            a: tagged(a, instance),
            b: tagged(b, index as u32),
            c: tagged(c, 0),
        }
    };
    let has_area = |p: &Primitive| {
        let [a, b, c] = [p.a, p.b, p.c].map(|corner| corner.truncate().as_dvec3());
        (b - a).cross(c - a) != glam::DVec3::ZERO
    };
    // A filter here would leave one core to join what the others made.
    let indices = (0..mesh.triangles.len()).into_par_iter();
    let mut all: Vec<_> = indices.with_min_len(RUN).map(triangle).collect();
    if !all.par_iter().with_min_len(RUN).all(has_area) {
        all.retain(has_area);
    }
    all
}

/// A mesh that deforms is always behind an instance node.
fn swept_boxes(mesh: &Mesh) -> Vec<Primitive> {
    let swept = |(index, corners): (usize, &[u32; 3])| {
        let ends =
            corners.map(|it| [&mesh.positions, &mesh.end_positions].map(|of| of[it as usize]));
        let Bounds { min, max } = Bounds::around(ends.into_iter().flatten());
        let error = 4.0 * f32::EPSILON * min.abs().max(max.abs());
        Primitive {
            a: tagged(min - error, 0),
            b: tagged(max + error, index as u32),
            c: Vec4::W * DEFORMING_MARK,
        }
    };
    mesh.triangles.par_iter().enumerate().map(swept).collect()
}

fn segments(mesh: &Mesh, transform: &Affine3A, instance: u32) -> Vec<Primitive> {
    let (curves, scale) = (&mesh.curves, transform.matrix3.x_axis.length());
    let point = |vertex: usize| transform.transform_point3(mesh.positions[vertex]);
    let segment = |(index, &first): (usize, &u32)| {
        let (vertex, follows) = (first as usize, |it: Option<&u32>, other| it == Some(&other));
        let (a, b) = (point(vertex), point(vertex + 1));
        let is_first = !follows(
            curves.segments.get(index.wrapping_sub(1)),
            first.wrapping_sub(1),
        );
        let is_last = !follows(curves.segments.get(index + 1), first + 1);
        // Before the first, the way back leaves a whole half of the ball open.
        let before = a - point(if is_first { vertex + 1 } else { vertex - 1 });
        let word = octahedral_encode(before) & !(CURVE_FLAT | CURVE_LAST)
            | super::flags(&[(curves.flat, CURVE_FLAT), (is_last, CURVE_LAST)]);
        let radii = [vertex, vertex + 1].map(|it| scale * curves.radii[it]);
        (a != b && radii != [0.0; 2]).then(|| Primitive {
            a: tagged(a, instance),
            b: tagged(b, index as u32),
            c: Vec4::new(radii[0], radii[1], f32::from_bits(word), CURVE_MARK),
        })
    };
    curves
        .segments
        .par_iter()
        .enumerate()
        .filter_map(segment)
        .collect()
}
