//! The shape `curve`. A file has one for each strand, or each part of one.

use super::parameters::Parameters;
use crate::geometry::splines::Basis;
use crate::scene::error::{Result, bail};
use glam::{DVec3, Vec3, Vec4};

/// Whether it faces each ray.
pub fn is_flat(it: Parameters) -> bool {
    let kind = it.string("type").unwrap_or("flat");
    if kind == "ribbon" {
        it.get("N");
        it.file
            .warn("ribbons face each ray, whatever their normals");
    }
    kind != "cylinder"
}

pub fn strand(it: Parameters) -> Result<Vec<(Vec3, f32)>> {
    let points = it
        .numbers("P", 3)?
        .chunks(3)
        .map(|it| DVec3::from_slice(it).as_vec3().extend(0.0));
    let points: Vec<_> = points.collect();
    let (degree, basis) = (
        it.integer("degree", 2..=3, 3)?,
        it.string("basis").unwrap_or("bezier"),
    );
    let raised = |[a, b, c]: [Vec4; 3]| [a, b.lerp(a, 1.0 / 3.0), b.lerp(c, 1.0 / 3.0), c];
    let joined = |spans: &mut dyn Iterator<Item = [Vec4; 3]>| {
        spans
            .map(raised)
            .enumerate()
            .flat_map(|(i, it)| it.into_iter().skip(i.min(1)))
            .collect()
    };
    let mut bezier: Vec<Vec4> = match (basis, degree, points.len()) {
        ("bezier", 3, count) if Basis::Bezier.takes(count) => points,
        ("bspline", 3, 4..) => Basis::BSpline.to_bezier(&points),
        ("bezier", 2, count @ 3..) if count % 2 == 1 => {
            joined(&mut points.windows(3).step_by(2).map(|it| [it[0], it[1], it[2]]))
        }
        ("bspline", 2, 3..) => joined(
            &mut points
                .windows(3)
                .map(|it| [it[0].midpoint(it[1]), it[1], it[1].midpoint(it[2])]),
        ),
        (_, _, count) => bail!(
            "a curve of the basis {basis:?} and degree {degree} cannot have {count} control points"
        ),
    };
    let width = it.float("width", 1.0)?;
    let (root, tip, last) = (
        it.float("width0", width)?,
        it.float("width1", width)?,
        bezier.len() - 1,
    );
    if root.min(tip) < 0.0 {
        bail!("a curve's width is below 0");
    }
    for (index, point) in bezier.iter_mut().enumerate() {
        point.w = 0.5 * (root + (tip - root) * index as f32 / last as f32);
    }
    it.get("splitdepth");
    Ok(Basis::Bezier.flatten(&bezier))
}
