//! NumPy's arrays, in and out. Any order, stride and type of number is taken, and all are copied.

use crate::errors::{type_error, value_error};
use bytemuck::Pod;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// In a shape, stands for any length.
pub const ANY: usize = usize::MAX;

/// The most values of one array: those of the largest grid.
const MOST_VALUES: usize = 3 << 30;

pub struct Array<'py> {
    array: Bound<'py, PyAny>,
    pub shape: Vec<usize>,
}

fn shown(shape: &[usize]) -> String {
    let side = |it: &usize| match *it {
        ANY => "n".into(),
        length => length.to_string(),
    };
    let comma = if shape.len() == 1 { "," } else { "" };
    format!(
        "({}{comma})",
        shape.iter().map(side).collect::<Vec<_>>().join(", ")
    )
}

impl<'py> Array<'py> {
    /// Anything that NumPy makes an array of, in one of these shapes.
    pub fn new(value: &Bound<'py, PyAny>, shapes: &[&[usize]]) -> PyResult<Self> {
        let array = value
            .py()
            .import("numpy")?
            .call_method1("asarray", (value,))?;
        let (dtype, shape): (_, Vec<usize>) =
            (array.getattr("dtype")?, array.getattr("shape")?.extract()?);
        let fits = |wanted: &&[usize]| {
            let mut sides = wanted.iter().zip(&shape);
            wanted.len() == shape.len() && sides.all(|(wanted, got)| [ANY, *got].contains(wanted))
        };
        if !"fiu".contains(dtype.getattr("kind")?.extract::<char>()?) {
            let kind = value.get_type().name()?;
            return Err(type_error(format!(
                "expected numbers, but got {kind} of the dtype {dtype}"
            )));
        } else if !shapes.iter().any(fits) {
            let wanted: Vec<_> = shapes.iter().map(|it| shown(it)).collect();
            let (wanted, got) = (wanted.join(" or "), shown(&shape));
            return Err(value_error(format!(
                "expected the shape {wanted}, but got {got}"
            )));
        } else if shape.iter().product::<usize>() > MOST_VALUES {
            let got = shown(&shape);
            return Err(value_error(format!(
                "the shape {got} is past the limit of {MOST_VALUES} values"
            )));
        }
        Ok(Self { array, shape })
    }

    /// Such as `float32`.
    pub fn dtype(&self) -> PyResult<String> {
        self.array.getattr("dtype")?.getattr("name")?.extract()
    }

    /// `dtype` is NumPy's name for `T`.
    pub fn values<T: Element>(&self, dtype: &str) -> PyResult<Vec<T>> {
        let py = self.array.py();
        let plain = py
            .import("numpy")?
            .call_method1("require", (&self.array, dtype, "CA"))?;
        PyBuffer::get(&plain.call_method0("ravel")?)?.to_vec(py)
    }

    /// `T` is a float, or a vector of as many as a row has.
    pub fn floats<T: Pod>(&self) -> PyResult<Vec<T>> {
        Ok(regrouped(self.values::<f32>("float32")?))
    }

    pub fn indices<T: Pod>(&self) -> PyResult<Vec<T>> {
        if self.shape.contains(&0) {
            return Ok(Vec::new());
        } else if !self.dtype()?.contains("int") {
            return Err(type_error(format!(
                "expected integers, but got the dtype {}",
                self.dtype()?
            )));
        }
        for end in ["min", "max"] {
            let index = self.array.call_method0(end)?;
            if index.extract::<u32>().is_err() {
                return Err(value_error(format!("{index} is out of range")));
            }
        }
        Ok(regrouped(self.values::<u32>("uint32")?))
    }
}

fn regrouped<A: Pod, B: Pod>(values: Vec<A>) -> Vec<B> {
    bytemuck::try_cast_vec(values)
        .unwrap_or_else(|(_, values)| bytemuck::pod_collect_to_vec(&values))
}

/// `dtype` is NumPy's name for the numbers in `T`.
pub fn to_array<'py, T: Pod>(
    py: Python<'py>,
    values: &[T],
    dtype: &str,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new(py, bytemuck::cast_slice(values));
    let flat = py
        .import("numpy")?
        .call_method1("frombuffer", (bytes, dtype))?;
    flat.call_method1("reshape", (shape.to_vec(),))
}
