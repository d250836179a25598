//! BasisCurves, as they are at the start.

use super::mesh::interpolation;
use super::values::{Values, vectors};
use crate::formats::common::limits;
use crate::geometry::splines::{Basis, pinned};
use crate::scene::Mesh;
use crate::scene::error::{Result, bail};
use glam::Vec4;

pub fn read(prim: &Values, warn: &dyn Fn(&str)) -> Result<Mesh> {
    let basis = match (
        prim.word("type")?.as_deref(),
        prim.word("basis")?.as_deref(),
    ) {
        (Some("linear"), _) => Basis::Linear,
        (_, Some("bspline")) => Basis::BSpline,
        (_, Some("catmullRom")) => Basis::CatmullRom,
        _ => Basis::Bezier,
    };
    let (wrap, counts) = (
        prim.word("wrap")?.unwrap_or_default(),
        prim.indices("curveVertexCounts")?,
    );
    let points: Vec<_> = vectors(&prim.numbers("points")?)
        .map(|it| it.as_vec3())
        .collect();
    limits::SEGMENTS.check(points.len())?;
    let counted: u64 = counts.iter().copied().map(u64::from).sum();
    if counted != points.len() as u64 {
        bail!(
            "its curves have {counted} vertices, but it has {} points",
            points.len()
        );
    }
    let name = if prim.has("primvars:widths")? {
        "primvars:widths"
    } else {
        "widths"
    };
    let widths = prim.numbers(name)?;
    let is_varying = interpolation(prim, name)? == "varying" && basis != Basis::Linear;
    let width = |index: usize| {
        widths
            .get(index)
            .or(widths.last())
            .map_or(1.0, |it| *it as f32)
    };
    if prim.changes("points")? {
        warn("curves keep the shape that they have at the start");
    }
    let (mut mesh, mut first, mut first_width) = (Mesh::default(), 0, 0);
    mesh.curves.flat = prim.has("normals")? || prim.has("primvars:normals")?;
    if mesh.curves.flat {
        warn("ribbons face each ray, whatever their normals");
    }
    for (curve, count) in counts.iter().map(|it| *it as usize).enumerate() {
        let is_uniform = widths.len() == counts.len();
        let point = |i: usize| points[i].extend(0.5 * width(if is_uniform { curve } else { i }));
        let mut own: Vec<Vec4> = (first..first + count).map(point).collect();
        first += count;
        let is_spline = matches!(basis, Basis::BSpline | Basis::CatmullRom);
        match wrap.as_str() {
            "periodic" => own.extend_from_within(..count.min(if is_spline { 3 } else { 1 })),
            "pinned" if is_spline => own = pinned(&own),
            _ => {}
        }
        if !basis.takes(own.len()) {
            bail!("its curve {curve} cannot have {count} vertices");
        } else if !is_varying || is_uniform {
            mesh.add_strand(basis.flatten(&own));
            continue;
        }
        // There is a width at each end of each span.
        let ends = basis.spans(own.len()) + usize::from(wrap != "periodic");
        let mut bezier = basis.to_bezier(&own);
        for (index, point) in bezier.iter_mut().enumerate() {
            let [from, to] = [index / 3, index / 3 + 1].map(|it| width(first_width + it % ends));
            point.w = 0.5 * (from + (to - from) * (index % 3) as f32 / 3.0);
        }
        first_width += ends;
        mesh.add_strand(Basis::Bezier.flatten(&bezier));
    }
    Ok(mesh)
}
