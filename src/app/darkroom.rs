//! Work on a finished picture that is too slow for a frame: saving it, and the final denoiser.

use super::alarm::{Alarm, Job};
use super::session::Session;
use super::tracer::Shot;
use super::viewport::{Progress, Viewport};
use super::{Result, names};
use crate::device::Device;
use crate::output::{self, Format};
use crate::render::{self, Look, Oidn, Picture};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Darkroom {
    denoiser: Option<Arc<Oidn>>,
    saving: Option<Job<Outcome<String>>>,
    denoising: Option<Job<Outcome<Vec<[u8; 4]>>>>,
    /// What was last sent to the denoiser, with its samples.
    sent: Option<(Shot, u32)>,
    alarm: Alarm,
}

impl Darkroom {
    pub fn new(oidn: Option<Oidn>, alarm: &Alarm) -> Self {
        let denoiser = oidn.map(Arc::new);
        Self {
            denoiser,
            saving: None,
            denoising: None,
            sent: None,
            alarm: alarm.clone(),
        }
    }

    pub fn is_denoising(&self) -> bool {
        self.denoising.is_some()
    }

    /// Waits until a picture that is being saved is on disk.
    pub fn finish(&mut self, session: &mut Session, patience: Duration) {
        match Job::take(&mut self.saving, patience) {
            Some(Ok(news)) => session.tell(news),
            Some(Err(error)) => session.complain(error),
            None => {}
        }
    }

    /// Starts what this frame calls for, and takes in what has ended.
    pub fn frame(
        &mut self,
        session: &mut Session,
        viewport: &mut Viewport,
        shot: &Shot,
        progress: &Progress,
    ) -> Result<()> {
        self.finish(session, Duration::ZERO);
        let is_sent = |(sent, spp): &(Shot, u32)| sent.same_picture(shot) && *spp == progress.spp;
        self.sent.take_if(|sent| !(progress.done && is_sent(sent)));
        match (
            Job::take(&mut self.denoising, Duration::ZERO),
            &mut viewport.canvas,
        ) {
            (Some(Ok(pixels)), Some(canvas)) if self.sent.is_some() => canvas.show(&pixels),
            (Some(Err(error)), _) => session.complain(error),
            _ => {}
        }
        let device = viewport.link.device.clone();
        let Some(renderer) = viewport.renderer().filter(|_| progress.whole) else {
            return Ok(());
        };
        let denoiser = self.denoiser.clone().filter(|_| shot.look.denoise);
        let print = Print {
            device,
            look: shot.look.clone(),
            denoiser,
        };
        if let Some(format) = session.wanted_picture.take_if(|_| self.saving.is_none()) {
            let extension = if format == Format::Exr { "exr" } else { "png" };
            let path = names::unused(Path::new(""), session.document.path(), "picture", extension);
            let (film, spp, print) = (renderer.film()?, progress.spp, print.clone());
            self.saving = Some(self.alarm.spawn(move || {
                print.save(film.picture(), &path)?;
                Ok(format!("saved {} with {spp} samples", path.display()))
            }));
        }
        if print.denoiser.is_some()
            && progress.done
            && self.sent.is_none()
            && self.denoising.is_none()
        {
            let film = renderer.film()?;
            self.sent = Some((shot.clone(), progress.spp));
            self.denoising = Some(self.alarm.spawn(move || print.develop(film.picture())));
        }
        Ok(())
    }
}

/// How a picture is to be finished.
#[derive(Clone)]
struct Print {
    device: Device,
    look: Look,
    denoiser: Option<Arc<Oidn>>,
}

impl Print {
    fn develop(mut self, mut picture: Picture) -> Outcome<Vec<[u8; 4]>> {
        if let Some(oidn) = &self.denoiser {
            oidn.denoise(&mut picture)?;
            self.look.denoise = false;
        }
        Ok(render::develop(&self.device, &picture, &self.look)?)
    }

    /// An EXR holds the light as it was traced.
    fn save(mut self, picture: Picture, path: &Path) -> Outcome<()> {
        if Format::of(path)?.holds_radiance() {
            return Ok(output::write_radiance(path, &picture.into())?);
        }
        self.look.selected = None;
        Ok(output::write_pixels(
            path,
            picture.size,
            &self.develop(picture)?,
        )?)
    }
}
