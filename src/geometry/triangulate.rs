//! Polygons become triangles.

use glam::{DVec3, Vec3};

/// Calls `triangle` with the corners of each of the `count - 2` triangles that cover a polygon,
/// which may be concave and need not be flat. They keep its winding.
pub fn triangulate(
    count: usize,
    position: impl Fn(usize) -> Vec3,
    mut triangle: impl FnMut([usize; 3]),
) {
    let fan = (2..count).map(|i| [0, i - 1, i]);
    if count <= 3 {
        return fan.for_each(triangle);
    }
    let point = |i: usize| position(i).as_dvec3() - position(0).as_dvec3();
    let area = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    let normal: DVec3 = fan.clone().map(area).sum();
    if !normal.is_finite() || fan.clone().all(|corners| area(corners).dot(normal) >= 0.0) {
        return fan.for_each(triangle);
    }
    let (right, up) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    let flat = (0..count).map(|i| [point(i).dot(right), point(i).dot(up)]);
    let mut ears = Vec::<usize>::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    // Corners on a straight line give no ear. The count stays what other programs report.
    ears.resize(3 * (count - 2), 0);
    for &[a, b, c] in ears.as_chunks().0 {
        let is_flipped = area([a, b, c]).dot(normal) < 0.0;
        triangle(if is_flipped { [a, c, b] } else { [a, b, c] });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::{Quat, Vec2};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::scene::random::seeded(256))]

        #[test]
        fn a_star_is_covered_once_and_keeps_its_winding(
            radii in prop::collection::vec(0.1f32..1.0, 4..40),
            turn in prop::array::uniform3(-3.0f32..3.0),
        ) {
            let (count, turn) = (radii.len(), Quat::from_scaled_axis(turn.into()));
            let step = std::f32::consts::TAU / count as f32;
            let point = |i: usize| turn * (radii[i] * Vec2::from_angle(step * i as f32)).extend(0.0);
            let mut areas = Vec::new();
            triangulate(count, point, |corners| {
                let [a, b, c] = corners.map(point);
                areas.push((b - a).cross(c - a).dot(turn * Vec3::Z));
            });
            let whole: f32 = (0..count).map(|i| radii[i] * radii[(i + 1) % count] * step.sin()).sum();
            prop_assert_eq!(areas.len(), count - 2);
            prop_assert!(areas.iter().all(|&area| area > -1e-5));
            prop_assert!((areas.iter().sum::<f32>() - whole).abs() < 1e-4);
        }
    }
}
