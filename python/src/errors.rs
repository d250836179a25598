//! claro's errors, warnings and panics, as Python's exceptions and warnings.

use pyo3::prelude::*;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

pyo3::import_exception!(claro.errors, Error);
pyo3::import_exception!(claro.errors, SceneError);
pyo3::import_exception!(claro.errors, DeviceError);
pyo3::import_exception!(claro.errors, Warning);

pub fn error(cause: impl Display) -> PyErr {
    Error::new_err(cause.to_string())
}

pub fn scene_error(cause: impl Display) -> PyErr {
    SceneError::new_err(cause.to_string())
}

pub fn device_error(cause: impl Display) -> PyErr {
    DeviceError::new_err(cause.to_string())
}

pub fn value_error(cause: impl Display) -> PyErr {
    pyo3::exceptions::PyValueError::new_err(cause.to_string())
}

pub fn type_error(cause: impl Display) -> PyErr {
    pyo3::exceptions::PyTypeError::new_err(cause.to_string())
}

/// Names the argument that an error is about.
pub fn about(py: Python, name: &str, cause: PyErr) -> PyErr {
    PyErr::from_type(cause.get_type(py), format!("{name}: {}", cause.value(py)))
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// They wait here, because the threads that log them must not wait for the GIL.
struct Warnings(Mutex<Vec<String>>);

static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));

impl log::Log for Warnings {
    fn enabled(&self, about: &log::Metadata) -> bool {
        about.target().starts_with("claro")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            locked(&self.0).push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

pub fn gather_warnings() {
    if log::set_logger(&WARNINGS).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

pub fn warn(py: Python, text: &str) -> PyResult<()> {
    let warn = py.import("warnings")?.getattr("warn")?;
    warn.call1((text, py.get_type::<Warning>())).map(drop)
}

/// Does long work without the GIL, and then gives its warnings.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    let done = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    let warnings = std::mem::take(&mut *locked(&WARNINGS.0));
    let done = done.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        error(format!(
            "internal error: {}. Please report it",
            text.unwrap_or("a panic")
        ))
    })??;
    warnings
        .iter()
        .try_for_each(|it| warn(py, it))
        .map(|()| done)
}
