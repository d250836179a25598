//! `claro.Renderer` and `claro.devices`.

use crate::errors::{detached, device_error, error, value_error};
use crate::fields::{Any, Keywords};
use crate::picture::Picture;
use crate::scene::Scene;
use claro::device::{self, Device};
use claro::session::{Request, Session, finish_passes};
use pyo3::prelude::*;
use pyo3::types::PyBool;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, TryLockError};

/// The names of the OpenCL devices that can render, in the order that `Renderer` counts them.
#[pyfunction]
pub fn devices(py: Python) -> PyResult<Vec<String>> {
    detached(py, || {
        Ok(device::list()
            .map_err(device_error)?
            .into_iter()
            .map(|it| it.name)
            .collect())
    })
}

/// One device, and what it holds of the last scene. Keep it for many renders: each redoes only what has changed.
///
/// `device` is an index or part of a name from `devices()`. The default is the fastest GPU.
#[pyclass(frozen, module = "claro")]
pub struct Renderer {
    device: Device,
    session: Mutex<Option<Session>>,
}

impl Renderer {
    fn session(&self) -> PyResult<MutexGuard<'_, Option<Session>>> {
        match self.session.try_lock() {
            Err(TryLockError::WouldBlock) => Err(error(
                "the renderer is busy; give each thread one of its own",
            )),
            Err(TryLockError::Poisoned(it)) => Ok(it.into_inner()),
            Ok(it) => Ok(it),
        }
    }

    /// `tell` is given the share that is done, and may stop the render.
    fn trace(
        &self,
        request: Request,
        spp: u32,
        mut tell: impl FnMut(f64) -> ControlFlow<()>,
    ) -> PyResult<claro::render::Picture> {
        let mut kept = self.session()?;
        // After an error, the next render starts afresh.
        let session = match kept.take() {
            Some(mut it) => it.update(request).map(|()| it),
            None => Session::new(&self.device, request),
        };
        let mut session = session.map_err(render_error)?;
        if session.integrator.traced() > f64::from(spp) {
            session.integrator.restart().map_err(render_error)?;
        }
        let flow = session.render_with(spp, |it| tell(it.fraction));
        let mut picture = flow
            .and_then(|_| session.integrator.film())
            .map_err(render_error)?
            .into_picture();
        finish_passes(&mut picture, session.request(), || None).map_err(error)?;
        *kept = Some(session);
        Ok(picture)
    }
}

pub fn render_error(cause: claro::render::Error) -> PyErr {
    match cause {
        claro::render::Error::Settings(why) => value_error(why),
        other => device_error(other),
    }
}

#[pymethods]
impl Renderer {
    #[new]
    #[pyo3(signature = (device=None))]
    fn new(py: Python, device: Option<Any>) -> PyResult<Self> {
        let wanted = device.map(|it| it.to_string());
        let open = || Device::open(&device::choose(wanted.as_deref(), None)?);
        Ok(Self {
            device: detached(py, || open().map_err(device_error))?,
            session: Mutex::default(),
        })
    }

    /// The name of its device.
    #[getter]
    fn device(&self) -> &str {
        &self.device.info().name
    }

    /// The bytes that it holds on its device.
    #[getter]
    fn memory(&self) -> u64 {
        self.device.memory_in_use()
    }

    /// Renders a scene until each pixel has `spp` samples. If nothing else has changed, it goes on from the last render's samples.
    ///
    /// The settings are the command line's, and default to the scene's: `size` (width, height), `spp`, `max_bounces`, `seed`,
    /// `filter`, `clamp`, `noise`, `cull`, `caustics`, `transparent`, `region` (left, top, width, height), `layers`, `passes` and
    /// `light_groups`. `guiding=False` saves learning about the light, which a render of a few samples does not earn back.
    /// `denoise` is "neural", "fast" or "oidn".
    ///
    /// `progress` is True or False for a bar, which by default only a terminal or a notebook gets; or a function of the share that is
    /// done, which may return False to stop with the picture so far. Other threads run meanwhile, and Ctrl-C stops it.
    #[pyo3(signature = (scene, *, denoise=None, progress=None, **settings))]
    fn render(
        &self,
        py: Python,
        scene: &Scene,
        denoise: Option<&str>,
        progress: Option<Any>,
        settings: Option<&Keywords>,
    ) -> PyResult<Picture> {
        let (camera, scene) = (scene.0.camera(), scene.0.scene());
        let (mut settings, spp) = crate::settings::of_render(py, &scene, settings)?;
        let denoiser = denoise.map(crate::picture::denoiser).transpose()?;
        let content = claro::output::Content::of(settings.aovs, settings.transparent);
        let look = claro::post::Look::of_scene(None, scene.look(), false);
        settings.aovs |= denoiser.is_some() || look.uses_aovs();
        settings.light_groups |= !look.mix.is_empty();
        let request = Request {
            shutter: [camera; 2],
            ..Request::new(scene, settings)
        };

        let bars = py.import("claro.progress")?;
        let has_bar = match &progress {
            Some(it) => it.is_instance_of::<PyBool>() && it.is_truthy()?,
            None => bars.call_method0("is_watched")?.is_truthy()?,
        };
        let bar = has_bar.then(|| bars.call_method0("Bar")).transpose()?;
        let watcher = bar
            .clone()
            .or(progress.filter(|it| !it.is_instance_of::<PyBool>()))
            .map(Bound::unbind);
        let mut raised = None;
        let goes_on = |py: Python, fraction: f64| {
            py.check_signals()?;
            let answer = watcher
                .as_ref()
                .map(|it| it.bind(py).call1((fraction,)))
                .transpose()?;
            answer
                .filter(|it| !it.is_none())
                .map_or(Ok(true), |it| it.is_truthy())
        };
        let tell = |fraction| match Python::attach(|py| goes_on(py, fraction)) {
            Ok(true) => ControlFlow::Continue(()),
            answer => {
                raised = answer.err();
                ControlFlow::Break(())
            }
        };
        let traced = detached(py, || self.trace(request.clone(), spp, tell));
        bar.map(|it| it.call_method0("close")).transpose()?;
        let picture = Picture::new(raised.map_or(traced, Err)?, content, &request, &self.device);
        match denoiser {
            Some(writer) => picture.denoised_by(py, &writer),
            None => Ok(picture),
        }
    }

    /// Frees what it holds of the last scene. Its compiled programs stay.
    fn clear(&self, py: Python) -> PyResult<()> {
        detached(py, || self.session().map(|mut it| *it = None))
    }

    fn __repr__(&self) -> String {
        format!("<claro.Renderer on {}>", self.device())
    }
}
