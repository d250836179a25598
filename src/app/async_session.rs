//! Keeps a session in step with what the user wants, without ever holding up the window.
//!
//! A change may build a BVH or compile a program, so the session goes to another thread for it.
//! Most changes are back within the same frame.

use super::waker::{BackgroundTask, Waker};
use crate::device::{Device, PixelFormat};
use crate::render;
use crate::session::{Request, Session};
use std::time::Duration;

/// How long a frame waits for a change.
const PATIENCE: Duration = Duration::from_millis(30);

pub struct AsyncSession {
    device: Device,
    ///  `None` while it is away, or after a failure.
    ready: Option<Session>,
    job: Option<BackgroundTask<render::Result<Session>>>,
    waker: Waker,
}

impl AsyncSession {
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

    pub fn ready(&mut self) -> Option<&mut Session> {
        self.ready.as_mut()
    }

    /// Moves towards a request. A session that comes back late is left as it is for one frame, so
    /// that a stream of slow changes still gives pictures.
    pub fn follow(&mut self, request: &Request) -> render::Result<()> {
        let mut patience = Duration::ZERO;
        if self.job.is_none() {
            if let Some(ready) = &mut self.ready
                && ready.request().same_resources(request)
                && ready.request().look == request.look
            {
                return ready.update(request.clone());
            }
            let (ready, device, request) =
                (self.ready.take(), self.device.clone(), request.clone());
            self.job = Some(self.waker.spawn(move || match ready {
                Some(mut ready) => ready.update(request).map(|()| ready),
                None => start(&device, request),
            }));
            patience = PATIENCE;
        }
        self.ready = BackgroundTask::take(&mut self.job, patience).transpose()?;
        Ok(())
    }
}

fn start(device: &Device, request: Request) -> render::Result<Session> {
    let scratch = device.image(request.settings.size, PixelFormat::Rgba8)?;
    let mut session = Session::new(device, request)?;
    // Some drivers finish compiling at a kernel's first launch. This also gives a first timing.
    session.advance(Duration::ZERO, 1, Some(&scratch))?;
    device.finish()?;
    Ok(session)
}
