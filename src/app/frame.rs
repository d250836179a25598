//! The open window: it passes input to the editor, and draws each frame.

use super::command::{Command, Leave};
use super::controls::{Controls, InputContext};
use super::denoiser_choice::DenoiserChoice;
use super::editor::{ClickAction, Editor};
use super::exporter::Exporter;
use super::panels::{Panels, Status};
use super::stats::FrameStats;
use super::viewport::{FrameProgress, Viewport};
use super::waker::{BackgroundTask, Waker};
use super::{Error, ExitStats, Result, RunOptions, motion};
use crate::device::{self, Info};
use crate::display::{self, Link, Screen};
use glam::Vec2;
use std::time::{Duration, Instant};
use winit::event::WindowEvent;

/// After this long without input, frames may grow longer.
const ATTENTION: Duration = Duration::from_secs(1);
/// How often the title, and the note of what is being waited for, change.
const TICK: Duration = Duration::from_millis(200);
/// A key moves the camera for at most this long in one frame.
const LONGEST_STEP: f32 = 0.25;
/// Radians a second for `--orbit`.
const ORBIT_SPEED: f32 = 0.1;

pub struct App {
    // In the order in which they must be dropped: OpenCL before OpenGL.
    denoiser_choice: DenoiserChoice,
    viewport: Option<Viewport>,
    panels: Panels,
    pub screen: Screen,
    pub editor: Editor,
    drivers: Option<BackgroundTask<device::Result<Vec<Info>>>>,
    exporter: Exporter,
    controls: Controls,
    stats: FrameStats,
    options: RunOptions,
    waker: Waker,
    /// The window's size in pixels.
    size: [u32; 2],
    last_input: Option<Instant>,
    /// When the last frame began and ended, if this one follows it at once.
    last_frame: Option<[Instant; 2]>,
    title: (String, Instant, u32),
}

impl App {
    pub fn new(
        screen: Screen,
        editor: Editor,
        mut options: RunOptions,
        waker: &Waker,
    ) -> Result<Self> {
        Ok(Self {
            denoiser_choice: DenoiserChoice::default(),
            viewport: None,
            panels: Panels::new(&screen, waker)?,
            screen,
            editor,
            // A driver can take a second to start.
            drivers: Some(waker.spawn(device::list)),
            exporter: Exporter::new(options.oidn.take(), options.render.clone(), waker),
            controls: Controls::default(),
            stats: FrameStats::default(),
            options,
            waker: waker.clone(),
            size: [1, 1],
            last_input: None,
            last_frame: None,
            title: (String::new(), Instant::now(), 0),
        })
    }

    pub fn event(&mut self, event: &WindowEvent) {
        let Self {
            editor,
            controls,
            panels,
            screen,
            ..
        } = self;
        let at = InputContext {
            height: editor.settings.size[1] as f32,
            scene_radius: editor.document.radius,
            pointer_is_free: editor.prompt.is_none() && !panels.holds_pointer(controls.pointer),
            keyboard_is_free: editor.prompt.is_none() && !panels.holds_keyboard(),
        };
        let camera = editor.camera;
        if controls.event(event, &mut editor.camera, &at) && editor.document.loaded().is_some() {
            let action = match editor.next_click.clone() {
                Some(action) => action,
                None if controls.command() => ClickAction::Focus,
                None if controls.modifiers.shift_key() => ClickAction::SelectMore,
                None if controls.is_double_click() => ClickAction::SelectModel,
                None => ClickAction::Select,
            };
            editor
                .next_click
                .take_if(|it| !matches!(it, ClickAction::AimLight(_)));
            // The depth is in the film's AOVs, which it lacks until something needs them.
            editor.settings.editing |= action != ClickAction::Select;
            editor.click = Some((panels.share_of_picture(controls.pointer), action));
        }
        let command = match event {
            WindowEvent::CloseRequested => Some(Command::Leave(Leave::Quit)),
            WindowEvent::DroppedFile(path) => Some(Command::Drop(path.clone())),
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if event.state.is_pressed()
                && at.keyboard_is_free
                && !controls.modifiers.alt_key() =>
            {
                Command::of_key(event, controls.command(), controls.modifiers.shift_key())
                    .filter(|it| !(panels.has_popup() && *it == Command::Escape))
            }
            _ => None,
        };
        let mut changes = command.is_some() || camera != editor.camera || editor.click.is_some();
        match command {
            Some(command) => editor.perform(command),
            // The panels would scroll if the pointer reached them before the next frame.
            None if at.pointer_is_free && matches!(event, MouseWheel { .. }) => {}
            None => changes |= panels.event(&screen.window, event),
        }
        use WindowEvent::{CursorMoved, KeyboardInput, MouseInput, MouseWheel};
        if matches!(
            event,
            CursorMoved { .. } | MouseInput { .. } | MouseWheel { .. } | KeyboardInput { .. }
        ) {
            self.last_input = Some(Instant::now());
        }
        if changes {
            screen.window.request_redraw();
        }
    }

    /// Draws a frame. Gives the report if it was the last.
    pub fn frame(&mut self) -> Result<Option<ExitStats>> {
        let began = Instant::now();
        let [previous, since] = self.last_frame.take().unwrap_or([began; 2]);
        self.waker.answer();
        self.connect()?;
        self.editor.poll()?;
        if let Some(size) = self.editor.wanted_size.take() {
            self.screen.resize(size);
        }
        let Some(size) = self.screen.fit() else {
            return Ok(self.editor.quits.then(|| self.report()));
        };
        self.size = size;
        self.steer((began - previous).as_secs_f32());
        let (status, shown_spp) = (self.status(), self.stats.spp);
        self.panels
            .run(&self.screen.window, &mut self.editor, &self.stats, &status);
        let picture = self.panels.picture();
        self.editor.settings.size = picture.size;
        self.exporter.tend_job(&mut self.editor, Duration::ZERO);
        // An edit's input may have come just after the last frame began.
        self.stats
            .follow(self.editor.document.history.scene(), previous);

        let progress = self.trace()?;
        let canvas = self.viewport.as_ref().and_then(|v| v.canvas.as_ref());
        self.screen.draw(canvas, picture);
        self.panels.paint(&self.screen.window);
        let counts = progress.is_some_and(|p| p.whole || (self.options.orbit && p.current));
        let enough = |frames| self.stats.total.frames + u64::from(counts) >= frames;
        let is_chosen = !self.denoiser_choice.is_pending()
            && self.editor.usual_denoiser == self.denoiser_choice.at_size(picture.size);
        let settled = counts
            && is_chosen
            && !self.exporter.is_denoising()
            && !self.editor.document.is_loading();
        let ends = self.editor.quits || (settled && self.options.frames.is_some_and(enough));
        let screenshot = (ends && self.options.screenshot).then(|| self.screen.pixels());
        self.screen.swap()?;

        if let Some((progress, viewport)) = progress.zip(self.viewport.as_mut()) {
            if progress.current && self.stats.awaits_edit() {
                self.screen.finish();
                self.stats.edit_shown();
            }
            let seconds = since.elapsed().as_secs_f64();
            viewport.record(&progress, seconds);
            self.stats
                .frame(&progress, seconds, counts && !self.exporter.is_denoising());
        }
        let wants_frames = self.options.frames.is_some() && !self.exporter.is_denoising();
        let goes_on = progress.is_some_and(|p| !p.done || wants_frames || self.options.orbit);
        if goes_on || self.controls.is_steering() || self.editor.playback.is_playing() {
            self.last_frame = Some([began, Instant::now()]);
            self.screen.window.request_redraw();
        } else if self.status().waiting_for.is_some()
            || self.status() != status
            || self.editor.shows_panels && self.stats.spp != shown_spp
            || self.editor.job.is_some()
        {
            self.waker.wake_in(TICK);
        }
        self.retitle(goes_on);
        Ok(ends.then(|| ExitStats {
            screenshot,
            ..self.report()
        }))
    }

    /// Opens the device once the drivers have started. Sharing needs this thread, where OpenGL is current.
    fn connect(&mut self) -> Result<()> {
        if BackgroundTask::take(&mut self.drivers, Duration::ZERO).is_some() {
            let info = display::choose_device(&self.screen, self.options.device.as_deref())?;
            let link = Link::open(&self.screen, &info, self.options.interop)?;
            log::info!("{link}");
            self.viewport = Some(Viewport::new(link, &self.waker));
        }
        Ok(())
    }

    fn steer(&mut self, seconds: f32) {
        // The first frame after a rest has no length of its own.
        let seconds = if seconds > 0.0 {
            seconds.min(LONGEST_STEP)
        } else {
            1.0 / 60.0
        };
        let Editor {
            camera, document, ..
        } = &mut self.editor;
        self.controls.step(camera, seconds, document.radius);
        if self.options.orbit && self.stats.first_image.is_some() {
            // To and fro, so that a camera indoors stays there.
            let swing = (2.0 * self.stats.total.seconds as f32).cos().signum();
            motion::orbit(camera, Vec2::X * swing * ORBIT_SPEED * seconds);
        }
    }

    fn trace(&mut self) -> Result<Option<FrameProgress>> {
        let editor = &mut self.editor;
        let Some(viewport) = &mut self.viewport else {
            return Ok(None);
        };
        editor.usual_denoiser = self.denoiser_choice.at_size(editor.settings.size);
        let Some(request) = editor.request() else {
            return Ok(None);
        };
        // A paused picture still follows the camera, with one sample. A render gets the device to itself.
        let goal = if editor.paused || editor.job.is_some() {
            1
        } else {
            self.options.spp.unwrap_or(u32::MAX)
        };
        let attentive = self.last_input.is_some_and(|at| at.elapsed() < ATTENTION);
        let progress = viewport.frame(&self.screen, &request, goal, attentive)?;
        if let Some((_, why)) = viewport
            .refused
            .as_ref()
            .filter(|_| self.options.frames.is_some())
        {
            return Err(Error::Refused(why.clone()));
        }
        // The first picture does not wait for it.
        let is_open = editor.look.denoise && editor.look.denoiser.is_none();
        self.denoiser_choice.poll(
            &viewport.link.device,
            is_open && viewport.canvas.is_some(),
            &self.waker,
        );
        if let Some((at, action)) = editor.click.take_if(|_| viewport.can_pick(&request)) {
            editor.clicked(viewport.pick(at)?, action);
            self.waker.wake_in(Duration::ZERO);
        }
        if let Some(progress) = &progress {
            self.exporter.frame(editor, viewport, &request, progress)?;
            if let Some(session) = viewport.session()
                && progress.whole
                && self.panels.plots_noise()
                && self.stats.wants_noise()
            {
                self.stats.add_noise(session.integrator.noise()?);
            }
        }
        Ok(progress)
    }

    fn status(&self) -> Status {
        let viewport = self.viewport.as_ref();
        let waits = [
            (self.editor.document.is_loading(), "Loading"),
            (viewport.is_none(), "Starting the device"),
            (
                viewport.is_some_and(Viewport::is_away),
                "Building the scene and its kernels",
            ),
            (self.exporter.is_denoising(), "Denoising"),
        ];
        Status {
            waiting_for: waits.into_iter().find_map(|(is, what)| is.then_some(what)),
            is_dark: viewport.is_some_and(|v| v.is_dark),
            refusal: viewport.and_then(|v| Some(v.refused.as_ref()?.1.clone())),
            link: viewport
                .map(|v| format!("{}, {}", v.link.device.info().name, v.link.route.name())),
        }
    }

    fn retitle(&mut self, goes_on: bool) {
        let (shown, since, spp) = &self.title;
        if goes_on && since.elapsed() < TICK && self.stats.spp >= *spp {
            return;
        }
        let Editor {
            document, paused, ..
        } = &self.editor;
        let name = document.path().file_name().unwrap_or_default().display();
        let edited = if self.editor.is_unsaved() { "*" } else { "" };
        let paused = if *paused { " | paused" } else { "" };
        let title = match self
            .viewport
            .as_ref()
            .filter(|_| self.stats.first_image.is_some())
        {
            Some(viewport) => {
                let device = &viewport.link.device.info().name;
                format!("claro | {}{paused} | {device} | {name}{edited}", self.stats)
            }
            None => format!("claro | loading {name}"),
        };
        if title != *shown {
            self.screen.window.set_title(&title);
            self.title = (title, Instant::now(), self.stats.spp);
        }
    }

    fn report(&self) -> ExitStats {
        let (stats, viewport) = (&self.stats, self.viewport.as_ref());
        let canvas = viewport.and_then(|viewport| viewport.canvas.as_ref());
        ExitStats {
            device: viewport.map(|v| v.link.device.info().name.clone()),
            interop: viewport.map(|v| v.link.route.name()),
            size: self.size,
            traced_size: viewport.and_then(Viewport::traced_size),
            spp: stats.spp,
            frames: stats.total.frames,
            frames_per_second: match stats.first_image.filter(|_| self.options.orbit) {
                // An orbit never idles, and its waits between frames count against it.
                Some(start) => stats.total.frames as f64 / start.elapsed().as_secs_f64(),
                None => stats.total.frames_per_second(),
            },
            samples_per_second: stats.total.samples_per_second(),
            first_image: stats.first_image,
            copy_time: canvas.map(|canvas| canvas.transfer_time()),
            edits: stats.edits.clone(),
            peak_memory: viewport.map(|v| v.link.device.peak_memory()),
            screenshot: None,
            inputs: self
                .editor
                .document
                .loaded()
                .iter()
                .flat_map(|it| it.inputs())
                .cloned()
                .collect(),
        }
    }

    /// Closes the window. `asked` says whether the user had the chance to save.
    pub fn close(mut self, asked: bool) {
        if !asked {
            self.editor.rescue();
        }
        self.editor.job.iter().for_each(|it| it.cancel());
        self.exporter.tend_job(&mut self.editor, Duration::MAX);
        self.exporter.finish(&mut self.editor, Duration::MAX);
        if self.options.frames.is_none() {
            self.editor.preferences.save();
        }
        // Another thread still uses the device, which must not outlive the GL context. Waiting for
        // a compiler could take many seconds, so both are left to the end of the process.
        if self.viewport.as_ref().is_some_and(Viewport::is_away)
            || self.exporter.is_denoising()
            || self.denoiser_choice.is_pending()
        {
            std::mem::forget(self);
        }
    }
}
