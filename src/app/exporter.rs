//! Work on a finished picture that is too slow for a frame: saving it, and the final denoiser.

use super::editor::Editor;
use super::tracer::Request;
use super::viewport::{FrameProgress, Viewport};
use super::waker::{BackgroundTask, Waker};
use super::{Result, names};
use crate::device::Device;
use crate::output::{self, Format};
use crate::render::{self, Look, Oidn, Picture};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Exporter {
    denoiser: Option<Arc<Oidn>>,
    saving: Option<BackgroundTask<Outcome<String>>>,
    denoising: Option<BackgroundTask<Outcome<Vec<[u8; 4]>>>>,
    /// What was last sent to the denoiser, with its samples.
    sent: Option<(Request, u32)>,
    waker: Waker,
}

impl Exporter {
    pub fn new(oidn: Option<Oidn>, waker: &Waker) -> Self {
        let denoiser = oidn.map(Arc::new);
        Self {
            denoiser,
            saving: None,
            denoising: None,
            sent: None,
            waker: waker.clone(),
        }
    }

    pub fn is_denoising(&self) -> bool {
        self.denoising.is_some()
    }

    /// Waits until a picture that is being saved is on disk.
    pub fn finish(&mut self, editor: &mut Editor, patience: Duration) {
        match BackgroundTask::take(&mut self.saving, patience) {
            Some(Ok(event)) => editor.show_notice(event),
            Some(Err(error)) => editor.show_error(error),
            None => {}
        }
    }

    /// Starts what this frame calls for, and takes in what has ended.
    pub fn frame(
        &mut self,
        editor: &mut Editor,
        viewport: &mut Viewport,
        request: &Request,
        progress: &FrameProgress,
    ) -> Result<()> {
        self.finish(editor, Duration::ZERO);
        let is_sent =
            |(sent, spp): &(Request, u32)| sent.same_picture(request) && *spp == progress.spp;
        self.sent.take_if(|sent| !(progress.done && is_sent(sent)));
        match (
            BackgroundTask::take(&mut self.denoising, Duration::ZERO),
            &mut viewport.canvas,
        ) {
            (Some(Ok(pixels)), Some(canvas)) if self.sent.is_some() => canvas.show(&pixels),
            (Some(Err(error)), _) => editor.show_error(error),
            _ => {}
        }
        let device = viewport.link.device.clone();
        let Some(renderer) = viewport.renderer().filter(|_| progress.whole) else {
            return Ok(());
        };
        let denoiser = self.denoiser.clone().filter(|_| request.look.denoise);
        let print = Print {
            device,
            look: request.look.clone(),
            denoiser,
        };
        if let Some(format) = editor.wanted_picture.take_if(|_| self.saving.is_none()) {
            let extension = if format == Format::Exr { "exr" } else { "png" };
            let path = names::unused(Path::new(""), editor.document.path(), "picture", extension);
            let (film, spp, print) = (renderer.film()?, progress.spp, print.clone());
            self.saving = Some(self.waker.spawn(move || {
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
            self.sent = Some((request.clone(), progress.spp));
            self.denoising = Some(self.waker.spawn(move || print.apply_look(film.picture())));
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
    fn apply_look(mut self, mut picture: Picture) -> Outcome<Vec<[u8; 4]>> {
        if let Some(oidn) = &self.denoiser {
            oidn.denoise(&mut picture)?;
            self.look.denoise = false;
        }
        Ok(render::apply_look(&self.device, &picture, &self.look)?)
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
            &self.apply_look(picture)?,
        )?)
    }
}
