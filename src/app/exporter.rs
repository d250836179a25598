//! Work on a finished picture that is too slow for a frame: saving it, and the final denoiser.

use super::editor::Editor;
use super::viewport::{FrameProgress, Viewport};
use super::waker::{BackgroundTask, Waker};
use super::{Result, names};
use crate::output::{Format, PictureWriter};
use crate::post::Oidn;
use crate::session::Request;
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
    pub fn new(oidn: Option<Arc<Oidn>>, waker: &Waker) -> Self {
        Self {
            denoiser: oidn,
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
        let Some(session) = viewport.session().filter(|_| progress.whole) else {
            return Ok(());
        };
        let oidn = self.denoiser.clone().filter(|_| request.look.denoise);
        let writer = PictureWriter {
            look: request.look.clone(),
            oidn,
        };
        if let Some(format) = editor.wanted_picture.take_if(|_| self.saving.is_none()) {
            let extension = if format == Format::Exr { "exr" } else { "png" };
            let path = names::unused(Path::new(""), editor.document.path(), "picture", extension);
            let (film, spp, device) = (session.integrator.film()?, progress.spp, device.clone());
            // An EXR holds the light as it was traced, and neither file has the selection's outline.
            let mut writer = if format == Format::Exr {
                PictureWriter::default()
            } else {
                writer.clone()
            };
            writer.look.selected = None;
            self.saving = Some(self.waker.spawn(move || {
                writer.save(&path, film.picture().into(), || Ok(device))?;
                Ok(format!("saved {} with {spp} samples", path.display()))
            }));
        }
        if writer.oidn.is_some() && progress.done && self.sent.is_none() && self.denoising.is_none()
        {
            let film = session.integrator.film()?;
            self.sent = Some((request.clone(), progress.spp));
            self.denoising = Some(
                self.waker
                    .spawn(move || writer.pixels(&device, film.picture())),
            );
        }
        Ok(())
    }
}
