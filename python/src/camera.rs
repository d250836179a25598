//! `claro.Camera`.

use crate::errors::{scene_error, value_error};
use crate::fields::{Any, Fields, Keywords, argument, by_name, fields};
use claro::Projection;
use claro::glam::{Affine3A, Mat3, Vec3};
use pyo3::prelude::*;

/// A viewpoint and a lens. It never changes: `replace` gives another.
///
/// Its settings are `up`, `projection` ("perspective", "orthographic", "panorama" or "fisheye"), `fov` (vertical, in degrees),
/// `height` (of an orthographic view), `aperture` (the lens's radius), `focus`, `blades`, `blade_rotation`, `near_clip`,
/// `far_clip`, `shift` (right and up, in heights of the picture) and `mirrored`.
#[pyclass(frozen, eq, module = "claro")]
#[derive(Clone, Copy, PartialEq)]
pub struct Camera(pub claro::Camera);

impl Camera {
    fn with_fields<T>(&mut self, work: impl FnOnce(Fields) -> PyResult<T>) -> PyResult<T> {
        let (name, mut fov, mut height) = match self.0.projection {
            Projection::Orthographic { height } => ("orthographic", 40.0, height),
            Projection::Fisheye { fov } => ("fisheye", fov, 2.0),
            Projection::Perspective { fov } => ("perspective", fov, 2.0),
            _ => ("panorama", 40.0, 2.0),
        };
        let mut name = name.to_owned();
        let done = work(fields!(
            self.0; eye, target, up, aperture, focus, blades, blade_rotation, near_clip, far_clip, shift, mirrored;
            ("projection", &mut name), ("fov", &mut fov), ("height", &mut height)
        ))?;
        let projections = [
            ("perspective", Projection::Perspective { fov }),
            ("orthographic", Projection::Orthographic { height }),
            ("panorama", Projection::Panorama),
            ("fisheye", Projection::Fisheye { fov }),
        ];
        self.0.projection = by_name("projection", &name, &projections)?;
        Ok(done)
    }
}

#[pymethods]
impl Camera {
    #[new]
    #[pyo3(signature = (eye, target, **settings))]
    fn new(eye: Any, target: Any, settings: Option<&Keywords>) -> PyResult<Self> {
        Self(claro::Camera::look_at(
            argument("eye", &eye)?,
            argument("target", &target)?,
        ))
        .replace(settings)
    }

    /// The same camera with other settings.
    #[pyo3(signature = (**settings))]
    fn replace(&self, settings: Option<&Keywords>) -> PyResult<Self> {
        let mut new = *self;
        new.with_fields(|mut it| it.set(settings))?;
        if new.0.aperture < 0.0 || new.0.focus.is_some_and(|it| !(it > 0.0 && it.is_finite())) {
            return Err(value_error(
                "expected an aperture from 0 up, and a finite focus above 0",
            ));
        }
        claro::scene::validate::camera(&new.0).map_err(scene_error)?;
        Ok(new)
    }

    /// The 4x4 transform from the camera's space, where it looks along -Z with Y up, to the world.
    #[getter(to_world)]
    fn transform<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let [right, up, ahead]: [Vec3; 3] = self.0.axes();
        let transform =
            Affine3A::from_mat3_translation(Mat3::from_cols(right, up, -ahead), self.0.eye);
        crate::fields::Convert::write(&transform, py)
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
        { *self }.with_fields(|it| it.get(py, name))
    }

    fn __repr__(&self) -> String {
        format!("claro.Camera(eye={}, target={})", self.0.eye, self.0.target)
    }
}
