//! Survey coordinates need more digits than a float has. They are read as doubles, and an offset is taken off.

use crate::scene::Bounds;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// What lies more than this many times its radius from the origin gets an offset.
const FAR: f64 = 64.0;

/// A round point near something that is far from the origin, or else zero.
pub fn offset_for(center: DVec3, radius: f64) -> DVec3 {
    let distance = center.abs().max_element();
    if !(distance > FAR * radius && distance.is_finite()) {
        return DVec3::ZERO;
    }
    // A radius that floats measured may have been rounded to nothing.
    let step = radius
        .max(distance * f64::from(f32::EPSILON))
        .log2()
        .ceil()
        .exp2();
    (center / step).round() * step + 0.0
}

pub fn offset_of(bounds: Bounds) -> DVec3 {
    match bounds.is_empty() {
        true => DVec3::ZERO,
        false => offset_for(bounds.center().into(), bounds.radius().into()),
    }
}

/// The offset of these points, and each without it. It goes by medians, so a stray vertex at the origin does no harm.
pub fn recentred(count: usize, point: impl Fn(usize) -> DVec3 + Sync) -> (DVec3, Vec<Vec3>) {
    // A prime step does not fall into one column of a grid.
    let some =
        (0..count.min(1024) as u64).map(|i| point((i * 2_654_435_761 % count as u64) as usize));
    let some: Vec<_> = some.filter(|it| it.is_finite()).collect();
    let quantile = |tenths: usize, of: &dyn Fn(&DVec3) -> f64| {
        let mut values: Vec<_> = some.iter().map(of).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
            .get(values.len() * tenths / 10)
            .copied()
            .unwrap_or(0.0)
    };
    let center = DVec3::from([0, 1, 2].map(|axis| quantile(5, &|it| it[axis])));
    let offset = match quantile(9, &|it| it.distance(center)) {
        0.0 => DVec3::ZERO,
        radius => offset_for(center, radius),
    };
    let all = (0..count).into_par_iter().with_min_len(1 << 14);
    (offset, all.map(|i| (point(i) - offset).as_vec3()).collect())
}
