//! The fields of claro's structs, as keywords and attributes.

use crate::arrays::{Array, to_array};
use crate::errors::{about, type_error, value_error};
use claro::glam::{Affine2, Affine3A, Mat3, Mat4, Vec2, Vec3, Vec4};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub type Any<'py> = Bound<'py, PyAny>;
pub type Keywords<'py> = Bound<'py, PyDict>;

/// A value that Python can give and be given.
pub trait Convert: Sized {
    fn read(value: &Any) -> PyResult<Self>;
    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>>;
}

pub trait Field {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>>;
    fn set(&mut self, value: &Any) -> PyResult<()>;
}

impl<T: Convert> Field for T {
    fn get<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.write(py)
    }

    fn set(&mut self, value: &Any) -> PyResult<()> {
        T::read(value).map(|it| *self = it)
    }
}

/// Fields by their names.
pub struct Fields<'a>(pub Vec<(&'static str, &'a mut dyn Field)>);

impl Fields<'_> {
    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|it| it.0).collect()
    }

    pub fn get<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
        let found = self.0.iter().find(|it| it.0 == name);
        let missing = || PyAttributeError::new_err(unknown("attribute", name, self.names()));
        found.ok_or_else(missing)?.1.get(py)
    }

    pub fn set(&mut self, keywords: Option<&Keywords>) -> PyResult<()> {
        for (name, value) in keywords.into_iter().flatten() {
            let name: String = name.extract()?;
            let Some((_, field)) = self.0.iter_mut().find(|it| it.0 == name) else {
                return Err(type_error(unknown("setting", &name, self.names())));
            };
            field
                .set(&value)
                .map_err(|cause| about(value.py(), &name, cause))?;
        }
        Ok(())
    }
}

/// The fields of a struct that have the same names in Python.
macro_rules! fields {
    ($of:expr; $($name:ident),* $(; $($more:expr),*)?) => {
        $crate::fields::Fields(vec![$((stringify!($name), &mut $of.$name),)* $($($more),*)?])
    };
}
pub(crate) use fields;

pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    format!(
        "unknown {kind} {name:?}; expected one of: {}",
        known.join(", ")
    )
}

pub fn by_name<T: Clone>(kind: &str, name: &str, table: &[(&str, T)]) -> PyResult<T> {
    let found = table.iter().find(|it| it.0 == name).map(|it| it.1.clone());
    found.ok_or_else(|| value_error(unknown(kind, name, table.iter().map(|it| it.0))))
}

/// Makes an enum a string, by a table of names.
macro_rules! named {
    ($type:ty, $table:expr) => {
        impl $crate::fields::Convert for $type {
            fn read(value: &$crate::fields::Any) -> PyResult<Self> {
                $crate::fields::by_name("name", value.extract()?, $table)
            }

            fn write<'py>(&self, py: Python<'py>) -> PyResult<$crate::fields::Any<'py>> {
                let name = $table.iter().find(|it| it.1 == *self).map(|it| it.0);
                pyo3::IntoPyObjectExt::into_bound_py_any(name, py)
            }
        }
    };
}
pub(crate) use named;

/// Reads an argument, and names it in any error.
pub fn argument<T: Convert>(name: &str, value: &Any) -> PyResult<T> {
    T::read(value).map_err(|cause| about(value.py(), name, cause))
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Convert for $type {
            fn read(value: &Any) -> PyResult<Self> {
                let is_overflow = |it: &PyErr| it.is_instance_of::<pyo3::exceptions::PyOverflowError>(value.py());
                let read = value.extract().map_err(PyErr::from);
                read.map_err(|cause| if is_overflow(&cause) { value_error(format!("{value} is out of range")) } else { cause })
            }

            fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
                self.into_bound_py_any(py)
            }
        }
    )*};
}
plain!(f32, u8, u32, u64, bool, String);

impl<T: Convert> Convert for Option<T> {
    fn read(value: &Any) -> PyResult<Self> {
        (!value.is_none()).then(|| T::read(value)).transpose()
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.as_ref()
            .map_or_else(|| Ok(py.None().into_bound(py)), |it| it.write(py))
    }
}

impl<const N: usize> Convert for [u32; N] {
    fn read(value: &Any) -> PyResult<Self> {
        let values: Vec<u32> = Array::new(value, &[&[N]])?.indices()?;
        Ok(std::array::from_fn(|it| values[it]))
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        pyo3::types::PyTuple::new(py, self).map(Bound::into_any)
    }
}

/// It cannot be written to, because that would change only the copy.
fn constant<'py>(py: Python<'py>, values: &[f32], shape: &[usize]) -> PyResult<Any<'py>> {
    let array = to_array(py, values, "float32", shape)?;
    array
        .getattr("flags")?
        .setattr("writeable", false)
        .map(|()| array)
}

macro_rules! vectors {
    ($($type:ident $length:literal),*) => {$(
        /// One number stands for all.
        impl Convert for $type {
            fn read(value: &Any) -> PyResult<Self> {
                Ok(match Array::new(value, &[&[$length], &[]])?.floats()?[..] {
                    [one] => Self::splat(one),
                    ref all => Self::from_slice(all),
                })
            }

            fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
                constant(py, self.as_ref(), &[$length])
            }
        }
    )*};
}
vectors!(Vec2 2, Vec3 3);

/// Matrices act on columns, and may leave out their last row.
impl Convert for Affine3A {
    fn read(value: &Any) -> PyResult<Self> {
        let rows: Vec<Vec4> = Array::new(value, &[&[4, 4], &[3, 4]])?.floats()?;
        match rows[..].get(3).filter(|it| !it.abs_diff_eq(Vec4::W, 1e-5)) {
            Some(last) => Err(value_error(format!(
                "expected a last row of [0, 0, 0, 1], but got {last}; is it transposed?"
            ))),
            None => Ok(Self::from_mat4(
                Mat4::from_cols(rows[0], rows[1], rows[2], Vec4::W).transpose(),
            )),
        }
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        constant(py, Mat4::from(*self).transpose().as_ref(), &[4, 4])
    }
}

impl Convert for Affine2 {
    fn read(value: &Any) -> PyResult<Self> {
        let rows: Vec<Vec3> = Array::new(value, &[&[2, 3]])?.floats()?;
        Ok(Self::from_mat3(
            Mat3::from_cols(rows[0], rows[1], Vec3::Z).transpose(),
        ))
    }

    fn write<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        constant(py, &Mat3::from(*self).transpose().as_ref()[..6], &[2, 3])
    }
}
