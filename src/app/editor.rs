//! All that the user has chosen, and the commands that change it. It knows no window and no device.

use super::command::{Command, Leave};
use super::document::{Document, DocumentEvent};
use super::panels::{AOVS, Tool};
use super::{EditorOptions, motion, names};
use crate::output::Format;
use crate::post::{Aov, Look};
use crate::render::Settings;
use crate::scene::EnvironmentSource;
use crate::scene::{self, Camera, Instance, InstanceId, RenderDefaults, Scene};
use crate::session::Pick;
use crate::session::Request;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub struct Editor {
    pub document: Document,
    pub camera: Camera,
    /// Its size is the window's.
    pub settings: Settings,
    pub look: Look,
    pub selected: Option<InstanceId>,
    pub tool: Tool,
    pub paused: bool,
    pub shows_panels: bool,
    /// Whether the next click sets the focus.
    pub picks_focus: bool,
    pub prompt: Option<Prompt>,
    pub notice: Option<Notice>,
    /// A picture to save as soon as it is whole.
    pub wanted_picture: Option<Format>,
    /// Whether the next reload brings its own viewpoint.
    pub reframes: bool,
    pub quits: bool,
    /// The size that the first scene's file asks of the window.
    pub wanted_size: Option<[u32; 2]>,
    /// What the flags say, and what the scene's file last did.
    asked: RenderDefaults,
    file_defaults: RenderDefaults,
    /// The exposure that the scene's file last asked for.
    file_exposure: Option<f32>,
    look_for: Box<dyn Fn(Option<f32>) -> Look>,
    flags_for: fn(&Look, &Settings) -> String,
    /// The exposure, whether it was automatic, and the flags, when the scene was opened or saved.
    saved_exposure: (f32, bool),
    saved_flags: String,
}

/// A question that blocks the rest of the window.
pub enum Prompt {
    Open(String),
    Save(String, Option<Leave>),
    Unsaved(Leave),
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub since: Instant,
}

impl Editor {
    pub fn new(document: Document, options: EditorOptions) -> Self {
        let look = (options.look_for)(None);
        Self {
            document,
            camera: Camera::default(),
            flags_for: options.flags_for,
            saved_exposure: (look.exposure, look.auto_exposure),
            saved_flags: (options.flags_for)(&look, &options.settings),
            settings: options.settings,
            look,
            selected: None,
            tool: Tool::default(),
            paused: false,
            shows_panels: options.panels,
            picks_focus: false,
            prompt: None,
            notice: None,
            wanted_picture: None,
            reframes: false,
            quits: false,
            wanted_size: None,
            asked: options.asked,
            file_defaults: RenderDefaults::default(),
            file_exposure: None,
            look_for: options.look_for,
        }
    }

    /// The picture that is wanted now, once there is a scene.
    pub fn request(&mut self) -> Option<Request> {
        self.document.loaded.as_ref()?;
        let mut look = self.look.clone();
        let selected = self.selected.filter(|_| self.shows_panels);
        look.selected = selected.and_then(|id| self.document.scene().instances().position(id));
        // Neither is switched off again: that would throw the sum away.
        self.settings.editing |= self.shows_panels || look.denoise;
        self.settings.aovs |= look.outlines || look.view != Aov::Color;
        let (scene, settings) = (self.document.history.scene().clone(), self.settings.clone());
        Some(Request {
            scene,
            shutter: [self.camera; 2],
            settings,
            look,
        })
    }

    /// Takes in what has been loaded. Fails only if the first scene does.
    pub fn poll(&mut self) -> crate::scene::Result<()> {
        let selected = self.selection().map(|instance| instance.name.clone());
        let is_first = self.document.loaded.is_none();
        match self.document.poll() {
            None => {}
            Some(DocumentEvent::Failed(error)) if self.document.loaded.is_none() => {
                return Err(error);
            }
            Some(DocumentEvent::Failed(error)) => self.show_error(error),
            Some(DocumentEvent::Opened) => {
                (self.camera, self.selected, self.notice) =
                    (self.document.scene().camera(), None, None);
                self.take_render_defaults();
                self.wanted_size = self
                    .file_defaults
                    .size
                    .filter(|_| is_first && self.asked.size.is_none());
                self.saved_flags = self.flags();
                self.take_exposure();
            }
            Some(DocumentEvent::Reloaded) => {
                self.select_by_name(selected);
                self.settings.editing = true;
                let was_saved = self.saved_flags == self.flags();
                self.take_render_defaults();
                if was_saved {
                    self.saved_flags = self.flags();
                }
                if std::mem::take(&mut self.reframes) {
                    self.camera = self.document.scene().camera();
                }
                if self.file_exposure != self.document.scene().exposure() {
                    self.take_exposure();
                }
            }
        }
        Ok(())
    }

    /// Only what the file changed, so that the user's own settings stay.
    fn take_render_defaults(&mut self) {
        let now = self.document.scene().render_defaults();
        let before = std::mem::replace(&mut self.file_defaults, now);
        let (wanted, usual) = (self.asked.or(now), Settings::default());
        if now.max_bounces != before.max_bounces {
            self.settings.max_bounces = wanted.max_bounces.unwrap_or(usual.max_bounces);
        }
        if now.filter != before.filter {
            self.settings.filter = wanted.filter.unwrap_or(usual.filter);
        }
    }

    fn take_exposure(&mut self) {
        self.file_exposure = self.document.scene().exposure();
        let look = (self.look_for)(self.file_exposure);
        self.saved_exposure = (look.exposure, look.auto_exposure);
        (self.look.exposure, self.look.auto_exposure) = self.saved_exposure;
    }

    /// The part of the look and the sampling that a scene file has no place for.
    pub fn flags(&self) -> String {
        (self.flags_for)(&self.look, &self.settings)
    }

    /// Whether leaving would drop anything. The viewpoint, the layer on show and the denoiser only help to see.
    pub fn is_unsaved(&self) -> bool {
        let exposure = (self.look.exposure, self.look.auto_exposure);
        let differs = exposure != self.saved_exposure || self.flags() != self.saved_flags;
        self.document.loaded.is_some() && (differs || self.document.is_edited())
    }

    pub fn selection(&self) -> Option<&Instance> {
        self.document.scene().get(self.selected?).ok()
    }

    /// A reloaded scene has handles of its own.
    fn select_by_name(&mut self, name: Option<String>) {
        let scene = self.document.scene();
        let mut ids = scene.instances().ids().iter().copied();
        self.selected = name.and_then(|name| ids.find(|id| scene[*id].name == name));
    }

    /// Changes the scene as a step that can be undone, or shows why it cannot.
    pub fn edit(&mut self, change: impl FnOnce(&mut Scene) -> scene::Result<()>) {
        if let Err(error) = self.document.history.edit(change) {
            self.show_error(error);
        }
    }

    pub fn show_notice(&mut self, text: String) {
        log::info!("{text}");
        self.notice = Some(Notice {
            text,
            is_error: false,
            since: Instant::now(),
        });
    }

    pub fn show_error(&mut self, error: impl std::fmt::Display) {
        log::error!("{error}");
        self.notice = Some(Notice {
            text: error.to_string(),
            is_error: true,
            since: Instant::now(),
        });
    }

    /// A click on the picture selects what is there, or focuses on it.
    pub fn click(&mut self, hit: Option<Pick>, focuses: bool) {
        if !(std::mem::take(&mut self.picks_focus) || focuses) {
            self.selected = hit.filter(|_| self.shows_panels).map(|hit| hit.instance);
        } else if let Some(hit) = hit {
            let depth = motion::depth(&self.camera, hit.point);
            self.camera.target = self.camera.eye + depth * self.camera.axes()[2];
            self.camera.focus = Some(depth);
        }
    }

    pub fn perform(&mut self, command: Command) {
        let [width, height] = self.settings.size;
        let aspect = width as f32 / height as f32;
        match command {
            Command::Pause => self.paused ^= true,
            Command::TogglePanels => self.shows_panels ^= true,
            Command::ToggleDenoiser => self.look.denoise ^= true,
            Command::Brighten(stops) => self.look.exposure += stops,
            Command::UseTool(tool) => self.tool = tool,
            Command::NextAov => {
                let now = AOVS.iter().position(|(aov, _)| *aov == self.look.view);
                self.look.view = AOVS[now.map_or(0, |i| (i + 1) % AOVS.len())].0;
            }
            Command::FrameAll => self.camera = self.camera.framing(&self.document.bounds(), aspect),
            Command::FrameSelected => {
                if let Some(instance) = self.selection() {
                    self.camera = self
                        .camera
                        .framing(&self.document.scene().extent_of(instance), aspect);
                }
            }
            Command::ResetCamera => self.camera = self.document.scene().camera(),
            Command::Remove => {
                if let Some(id) = self.selected.take_if(|_| self.shows_panels) {
                    self.document.history.end_gesture();
                    self.edit(|scene| scene.remove(id));
                }
            }
            Command::Undo => self.travel(|document| document.history.undo()),
            Command::Redo => self.travel(|document| document.history.redo()),
            Command::SavePng => self.wanted_picture = Some(Format::Png),
            Command::SaveExr => self.wanted_picture = Some(Format::Exr),
            Command::Light(lighting) => self.document.set_environment(lighting),
            Command::AskToOpen => self.prompt = Some(Prompt::Open(String::new())),
            Command::Open(path) if crate::formats::images::is_environment(&path) => {
                self.document.set_environment(EnvironmentSource::File(path))
            }
            Command::Open(path) => self.perform(Command::Leave(Leave::For(path))),
            Command::Save => self.save_then(None),
            Command::AskToSave => self.ask_to_save(None),
            Command::SaveAs(path, then) => self.save_as(&path, then),
            Command::Leave(leave) if self.is_unsaved() => {
                self.prompt = Some(Prompt::Unsaved(leave))
            }
            Command::Leave(leave) | Command::Discard(leave) => match leave {
                Leave::Quit => self.quits = true,
                Leave::For(path) => self.document.open(path, aspect),
            },
        }
    }

    /// Goes to another version of the scene. The viewpoint is no edit and stays; the lens is one.
    fn travel(&mut self, go: impl FnOnce(&mut Document)) {
        let lens = |camera: &Camera| (camera.projection, camera.aperture, camera.focus);
        let before = lens(&self.document.scene().camera());
        let selected = self.selection().map(|instance| instance.name.clone());
        go(&mut self.document);
        self.select_by_name(selected);
        let after = lens(&self.document.scene().camera());
        if after != before {
            (
                self.camera.projection,
                self.camera.aperture,
                self.camera.focus,
            ) = after;
        }
    }

    /// Saves, asking for a name unless the user has chosen one.
    pub fn save_then(&mut self, then: Option<Leave>) {
        match self.document.own_path().map(Path::to_owned) {
            Some(path) => self.save_as(&path, then),
            None => self.ask_to_save(then),
        }
    }

    fn ask_to_save(&mut self, then: Option<Leave>) {
        let suggested = self.document.path().with_extension("ron");
        self.prompt = Some(Prompt::Save(suggested.display().to_string(), then));
    }

    fn save_as(&mut self, path: &Path, then: Option<Leave>) {
        match self.save(path) {
            Ok(()) => {
                self.show_notice(format!("saved {}", path.display()));
                then.into_iter()
                    .for_each(|leave| self.perform(Command::Discard(leave)));
            }
            Err(error) => self.show_error(error),
        }
    }

    fn save(&mut self, path: &Path) -> super::Result<()> {
        // A change of Up or Floor is in the scene only once that has been read again.
        self.document.finish_loading();
        let (scene, flags) = (self.scene_as_seen(), self.flags());
        let comment = match flags.as_str() {
            "" => String::new(),
            flags => format!(
                "// These flags give the look and the sampling that it was saved with: {flags}\n"
            ),
        };
        self.document.save(path, &scene, &comment)?;
        self.file_exposure = scene.exposure();
        (self.saved_exposure, self.saved_flags) =
            ((self.look.exposure, self.look.auto_exposure), flags);
        Ok(())
    }

    fn scene_as_seen(&self) -> Scene {
        let exposure = (!self.look.auto_exposure).then_some(self.look.exposure);
        let mut scene = self.document.scene().clone();
        if let Some(bounces) = &mut scene.render_defaults.max_bounces {
            *bounces = self.settings.max_bounces;
        }
        // The edits are worth saving even if the view is not.
        if let Err(error) = scene
            .set_camera(self.camera)
            .and(scene.set_exposure(exposure))
        {
            log::warn!("{error}");
        }
        scene
    }

    /// Saves unsaved edits under a new name, when the window must close without asking.
    pub fn rescue(&mut self) {
        if !self.is_unsaved() {
            return;
        }
        let path = self.document.path().to_owned();
        let beside = path.parent().unwrap_or(Path::new("")).to_owned();
        for folder in [beside, PathBuf::new(), std::env::temp_dir()] {
            let path = names::unused(&folder, &path, "unsaved", "ron");
            match self.save(&path) {
                Ok(()) => return log::warn!("your unsaved edits are in {}", path.display()),
                Err(error) => log::warn!("{error}"),
            }
        }
    }
}
