//! Meshes and curves from arrays.

use crate::arrays::{ANY, Array, to_array};
use crate::errors::value_error;
use crate::fields::{Any, Convert, Fields, fields};
use claro::Mesh;
use claro::glam::{Vec2, Vec3, Vec4};
use pyo3::prelude::*;

macro_rules! rows {
    ($($type:ty, $read:ident, $dtype:literal, [$($width:literal)?];)*) => {$(
        /// `None` is no rows.
        impl Convert for Vec<$type> {
            fn read(value: &Any) -> PyResult<Self> {
                match value.is_none() {
                    true => Ok(Self::new()),
                    false => Array::new(value, &[&[ANY $(, $width)?]])?.$read(),
                }
            }

            fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
                to_array(py, self, $dtype, &[self.len() $(, $width)?])
            }
        }
    )*};
}
rows! {
    f32, floats, "float32", [];
    Vec2, floats, "float32", [2];
    Vec3, floats, "float32", [3];
    [u32; 3], indices, "uint32", [3];
}

/// A colour's alpha, or a tangent's sign, is 1 where it is left out.
impl Convert for Vec<Vec4> {
    fn read(value: &Any) -> PyResult<Self> {
        if value.is_none() {
            return Ok(Self::new());
        }
        let array = Array::new(value, &[&[ANY, 3], &[ANY, 4]])?;
        match array.shape[1] {
            3 => Ok(array
                .floats::<Vec3>()?
                .iter()
                .map(|it| it.extend(1.0))
                .collect()),
            _ => array.floats(),
        }
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        to_array(py, self, "float32", &[self.len(), 4])
    }
}

pub fn fields(mesh: &mut Mesh) -> Fields<'_> {
    let [first, second] = &mut mesh.uvs;
    fields!(
        mesh; positions, triangles, normals, tangents, colors, end_positions;
        ("uvs", first), ("second_uvs", second), ("radii", &mut mesh.curves.radii), ("flat", &mut mesh.curves.flat)
    )
}

/// The first point of each segment, for strands of these numbers of points.
pub fn segments(counts: &[u32], points: usize) -> PyResult<Vec<u32>> {
    let sum: u64 = counts.iter().copied().map(u64::from).sum();
    if sum != points as u64 {
        return Err(value_error(format!(
            "counts: they add up to {sum}, but there are {points} points"
        )));
    }
    let mut end = 0;
    let strand = |count: &u32| {
        end += count;
        end - count..end.saturating_sub(1)
    };
    Ok(counts.iter().flat_map(strand).collect())
}
