//! Cubic curves become runs of straight segments. A point has its radius in W.

use glam::{Vec3, Vec4};

/// A segment strays from its curve by up to this share of the radius, and turns by about a tenth of a radian at most.
const STRAY: f32 = 0.25;
const STRAY_OF_LENGTH: f32 = 0.004;
const MOST_SEGMENTS: f32 = 16.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Linear,
    Bezier,
    BSpline,
    CatmullRom,
}

impl Basis {
    /// Whether a curve can have so many control points.
    pub fn takes(self, points: usize) -> bool {
        match self {
            Self::Linear => points >= 2,
            Self::Bezier => points >= 4 && points % 3 == 1,
            Self::BSpline | Self::CatmullRom => points >= 4,
        }
    }

    /// Of a number of control points that it takes.
    pub fn spans(self, points: usize) -> usize {
        match self {
            Self::Linear => points - 1,
            Self::Bezier => points / 3,
            Self::BSpline | Self::CatmullRom => points - 3,
        }
    }

    /// The control points of a Bézier curve of the same shape.
    pub fn to_bezier(self, points: &[Vec4]) -> Vec<Vec4> {
        let span = |it: &[Vec4]| match (self, it) {
            (Self::BSpline, &[a, b, c, d]) => [
                (a + 4.0 * b + c) / 6.0,
                b.lerp(c, 1.0 / 3.0),
                c.lerp(b, 1.0 / 3.0),
                (b + 4.0 * c + d) / 6.0,
            ],
            (_, &[a, b, c, d]) => [b, b + (c - a) / 6.0, c - (d - b) / 6.0, c],
            _ => [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(|share| it[0].lerp(it[1], share)),
        };
        let spans = points
            .windows(if self == Self::Linear { 2 } else { 4 })
            .map(span);
        match self {
            Self::Bezier => points.to_vec(),
            _ => spans
                .enumerate()
                .flat_map(|(i, it)| it.into_iter().skip(i.min(1)))
                .collect(),
        }
    }

    /// The points of a strand, each with its radius.
    pub fn flatten(self, points: &[Vec4]) -> Vec<(Vec3, f32)> {
        let split = |it: Vec4| (it.truncate(), it.w.max(0.0));
        if self == Self::Linear {
            return points.iter().copied().map(split).collect();
        }
        let bezier = self.to_bezier(points);
        let span = |it: &[Vec4]| {
            let [a, b, c, d] = [it[0], it[1], it[2], it[3]];
            // Wang's bound on how far a chord strays.
            let bend = 0.75 * (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
            let allowed = (STRAY * a.w.max(d.w)).min(STRAY_OF_LENGTH * a.distance(d));
            let count = (bend / allowed)
                .sqrt()
                .ceil()
                .clamp(1.0, MOST_SEGMENTS)
                .max(1.0) as u32;
            (1..=count).map(move |step| {
                let t = step as f32 / count as f32;
                a.lerp(b, t)
                    .lerp(b.lerp(c, t), t)
                    .lerp(b.lerp(c, t).lerp(c.lerp(d, t), t), t)
            })
        };
        let later = bezier.windows(4).step_by(3).flat_map(span);
        bezier
            .first()
            .copied()
            .into_iter()
            .chain(later)
            .map(split)
            .collect()
    }
}

/// With one more point at each end, so that a B-spline or a Catmull-Rom curve reaches its ends.
pub fn pinned(points: &[Vec4]) -> Vec<Vec4> {
    let (&[first, second, ..], &[.., before_last, last]) = (points, points) else {
        return Vec::new();
    };
    [&[2.0 * first - second], points, &[2.0 * last - before_last]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_basis_passes_through_the_points_that_it_should() {
        let points =
            [[0., 0.], [1., 2.], [3., 2.], [4., 0.]].map(|[x, y]| Vec4::new(x, y, 0.0, 0.01));
        for (basis, first, middle) in [
            (Basis::Bezier, Vec3::ZERO, 1.5),
            (Basis::CatmullRom, Vec3::new(1.0, 2.0, 0.0), 2.25),
            (Basis::BSpline, Vec3::new(7.0, 10.0, 0.0) / 6.0, 23.0 / 12.0),
        ] {
            let strand = basis.flatten(&points);
            let top = strand.iter().map(|it| it.0.y).fold(0.0, f32::max);
            assert!(
                strand[0].0.abs_diff_eq(first, 1e-6) && (top - middle).abs() < 0.01,
                "{strand:?}"
            );
        }
        let strand = Basis::BSpline.flatten(&pinned(&points));
        assert!(strand[strand.len() - 1].0.abs_diff_eq(4.0 * Vec3::X, 1e-5));
    }
}
