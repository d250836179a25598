//! Curves, such as hair: runs of straight segments with a radius at each point.

use super::Mesh;
use glam::Vec3;

/// A mesh has these or triangles, and not both.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Curves {
    /// The first vertex of each segment, which runs to the next vertex. A strand's are in order from its root.
    pub segments: Vec<u32>,
    /// One for each vertex.
    pub radii: Vec<f32>,
    /// Whether they are ribbons that face each ray, and not round.
    pub flat: bool,
}

impl Mesh {
    /// Adds a strand through these points, each with its radius. A point that repeats the last is left out.
    pub fn add_strand(&mut self, points: impl IntoIterator<Item = (Vec3, f32)>) {
        let first = self.positions.len();
        for (point, radius) in points {
            match self.positions[first..].last() {
                Some(last) if *last == point => continue,
                Some(_) => self.curves.segments.push(self.positions.len() as u32 - 1),
                None => {}
            }
            self.positions.push(point);
            self.curves.radii.push(radius);
        }
    }

    pub(crate) fn has_curves(&self) -> bool {
        !self.curves.segments.is_empty()
    }

    /// Its triangles or its segments.
    pub(crate) fn primitives(&self) -> usize {
        self.triangles.len() + self.curves.segments.len()
    }
}
