//! Work that is too slow for a frame: saving the picture, its final denoiser, and renders beside the window.

use super::editor::Editor;
use super::render_job::{RenderFn, RenderJob, RunningJob};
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
    render: RenderFn,
    saving: Option<BackgroundTask<Outcome<String>>>,
    denoising: Option<BackgroundTask<Outcome<Vec<[u8; 4]>>>>,
    /// What was last sent to the denoiser, with its samples.
    sent: Option<(Request, u32)>,
    waker: Waker,
}

impl Exporter {
    pub fn new(oidn: Option<Arc<Oidn>>, render: RenderFn, waker: &Waker) -> Self {
        Self {
            denoiser: oidn,
            render,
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

    /// Starts the render that the dialog has asked for, and tells how one has ended.
    pub fn tend_job(&self, editor: &mut Editor, patience: Duration) {
        if let Some(job) = editor.wanted_job.take() {
            match self.start_job(editor, job) {
                Ok(running) => editor.job = Some(running),
                Err(error) => editor.show_error(error),
            }
        }
        let outcome = editor.job.as_mut().and_then(|it| it.outcome(patience));
        match outcome.and_then(|it| editor.job.take().zip(Some(it))) {
            Some((ended, Ok(()))) => {
                editor.show_notice(format!("rendered {}", ended.job.output.display()))
            }
            Some((ended, Err(what))) if ended.is_cancelled() => {
                editor.show_notice(what.to_string())
            }
            Some((_, Err(error))) => editor.show_error(error),
            None => {}
        }
    }

    fn start_job(&self, editor: &Editor, job: RenderJob) -> Outcome<RunningJob> {
        let folder = tempfile::tempdir()?;
        let scene = folder.path().join(
            editor
                .document
                .path()
                .with_extension("ron")
                .file_name()
                .unwrap_or_default(),
        );
        std::fs::write(
            &scene,
            editor.document.text(&scene, &editor.scene_as_seen())?,
        )?;
        let job = RenderJob {
            scene,
            uses_oidn: self.denoiser.is_some() && editor.look.denoise,
            ..job
        };
        Ok(RunningJob::start(
            job,
            folder,
            self.render.clone(),
            &self.waker,
        ))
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
            ..PictureWriter::default()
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
            writer.look.selected = Default::default();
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
