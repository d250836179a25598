//! `claro.Grid`.

use crate::arrays::{ANY, Array};
use crate::errors::{detached, scene_error, type_error};
use crate::fields::{Any, Convert};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use std::path::PathBuf;

/// Voxels, for a material's `density_grid`, `albedo_grid` or `emission_grid`.
///
/// An array of the shape (z, y, x) or (z, y, x, 3) fills the cube of side 1 about the origin. A VDB, NanoVDB or `.vol` file keeps its
/// own space, and `name` picks one of its grids. With `kelvin`, the file's values times that are temperatures, and the grid is their glow.
#[pyclass(frozen, module = "claro")]
pub struct Grid(claro::Grid);

#[pymethods]
impl Grid {
    #[new]
    #[pyo3(signature = (source, *, name=None, kelvin=None))]
    fn new(py: Python, source: Any, name: Option<&str>, kelvin: Option<f32>) -> PyResult<Self> {
        if let Ok(path) = source.extract::<PathBuf>() {
            return detached(py, || {
                claro::Grid::load(&path, name, kelvin)
                    .map(Self)
                    .map_err(scene_error)
            });
        } else if name.is_some() || kelvin.is_some() {
            return Err(type_error("`name` and `kelvin` are for a file"));
        }
        let array = Array::new(&source, &[&[ANY; 3], &[ANY, ANY, ANY, 3]])?;
        let size = [2, 1, 0].map(|it| array.shape[it].try_into().unwrap_or(u32::MAX));
        claro::scene::limits::check_grid(size.map(u64::from)).map_err(scene_error)?;
        let values = array.floats()?;
        detached(py, || {
            claro::Grid::dense(size, &values)
                .map(Self)
                .map_err(scene_error)
        })
    }

    /// The 4x4 transform from the cube of side 1 about the origin to the box that holds it, for `Scene.add_box`.
    #[getter]
    fn r#box<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.0.box_transform().write(py)
    }
}

impl Convert for claro::Grid {
    fn read(value: &Any) -> PyResult<Self> {
        Ok(value.cast::<Grid>()?.get().0.clone())
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        Grid(self.clone()).into_bound_py_any(py)
    }
}
