//! Keeps a renderer in step with what the user wants, without ever holding up the window.
//!
//! A change may build a BVH or compile a program, so the renderer goes to another thread for it.
//! Most changes are back within the same frame.

use super::waker::{BackgroundTask, Waker};
use crate::device::{Device, PixelFormat};
use crate::render::{self, Look, Renderer, Settings};
use crate::scene::{Camera, Scene};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a frame waits for a change.
const PATIENCE: Duration = Duration::from_millis(30);

/// All that decides a picture.
#[derive(Clone)]
pub struct Request {
    pub scene: Arc<Scene>,
    pub camera: Camera,
    pub settings: Settings,
    pub look: Look,
}

impl Request {
    /// Whether both need the same memory and programs.
    pub fn same_resources(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scene, &other.scene) && self.settings == other.settings
    }

    /// Whether one's samples serve for the other.
    pub fn same_samples(&self, other: &Self) -> bool {
        self.same_resources(other) && self.camera == other.camera
    }

    pub fn same_picture(&self, other: &Self) -> bool {
        self.same_samples(other) && self.look == other.look
    }
}

pub struct Tracer {
    device: Device,
    /// With the shot that it has. `None` while it is away, or after a failure.
    ready: Option<Ready>,
    job: Option<BackgroundTask<render::Result<Ready>>>,
    waker: Waker,
}

pub struct Ready {
    pub renderer: Renderer,
    pub request: Request,
}

impl Tracer {
    pub fn new(device: &Device, waker: &Waker) -> Self {
        Self {
            device: device.clone(),
            ready: None,
            job: None,
            waker: waker.clone(),
        }
    }

    pub fn is_away(&self) -> bool {
        self.job.is_some()
    }

    pub fn ready(&mut self) -> Option<&mut Ready> {
        self.ready.as_mut()
    }

    /// Moves towards a shot. A renderer that comes back late is left as it is for one frame, so
    /// that a stream of slow changes still gives pictures.
    pub fn follow(&mut self, request: &Request) -> render::Result<()> {
        let mut patience = Duration::ZERO;
        if self.job.is_none() {
            if let Some(ready) = &mut self.ready
                && ready.request.same_resources(request)
                && ready.request.look == request.look
            {
                return ready.change(request.clone());
            }
            let (ready, device, request) =
                (self.ready.take(), self.device.clone(), request.clone());
            self.job = Some(self.waker.spawn(move || match ready {
                Some(mut ready) => ready.change(request).map(|()| ready),
                None => Ready::new(&device, request),
            }));
            patience = PATIENCE;
        }
        self.ready = BackgroundTask::take(&mut self.job, patience).transpose()?;
        Ok(())
    }
}

impl Ready {
    fn new(device: &Device, request: Request) -> render::Result<Self> {
        let mut renderer = Renderer::new(device, &request.scene, request.settings.clone())?;
        renderer.set_camera(&request.camera)?;
        renderer.set_look(request.look.clone())?;
        // Some drivers finish compiling at a kernel's first launch. This also gives a first timing.
        let scratch = device.image(request.settings.size, PixelFormat::Rgba8)?;
        renderer.advance(Duration::ZERO, 1, Some(&scratch))?;
        device.finish()?;
        Ok(Self { renderer, request })
    }

    fn change(&mut self, request: Request) -> render::Result<()> {
        let old = std::mem::replace(&mut self.request, request);
        let (renderer, new) = (&mut self.renderer, &self.request);
        if old.settings != new.settings {
            renderer.set_settings(new.settings.clone())?;
        }
        let new_scene = !Arc::ptr_eq(&old.scene, &new.scene);
        if new_scene {
            let began = Instant::now();
            renderer.set_scene(&new.scene)?;
            log::debug!("the new scene took {:?}", began.elapsed());
        }
        if new_scene || old.camera != new.camera {
            renderer.set_camera(&new.camera)?;
        }
        if old.look != new.look {
            renderer.set_look(new.look.clone())?;
        }
        Ok(())
    }
}
