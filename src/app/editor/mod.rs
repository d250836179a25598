//! All that the user has chosen, and the commands that change it. It knows no window and no device.

mod compose;
mod lighting;
mod picking;
mod placing;
mod playback;
mod props;
mod shot;
mod surfaces;

pub use lighting::SETUPS;
pub use picking::ClickAction;
pub use playback::FPS;
pub use surfaces::{join_decals, split_decals};

use super::command::{Command, FileUse, Leave, Switch, Tool};
use super::document::{Document, DocumentEvent};
use super::preferences::{Preferences, Tab};
use super::render_job::{RenderJob, RunningJob};
use super::selection::Selection;
use super::{EditorOptions, motion};
use crate::formats::common::locate::extension;
use crate::formats::images::{IMAGE_EXTENSIONS, is_environment};
use crate::load::Node;
use crate::output::Format;
use crate::post::{Aov, Denoiser, Look};
use crate::render::Settings;
use crate::scene::{self, Camera, EnvironmentSource, Scene};
use crate::session::Request;
use glam::Vec2;
use std::path::PathBuf;
use std::time::Instant;

pub const AOVS: [(Aov, &str); 9] = [
    (Aov::Color, "Colour"),
    (Aov::Albedo, "Albedo"),
    (Aov::Normal, "Normal"),
    (Aov::Depth, "Depth"),
    (Aov::Id, "Object"),
    (Aov::Direct, "Direct light"),
    (Aov::Indirect, "Indirect light"),
    (Aov::Alpha, "Alpha"),
    (Aov::Samples, "Samples"),
];

pub struct Editor {
    pub document: Document,
    pub camera: Camera,
    /// Its size is that of the picture in the window.
    pub settings: Settings,
    pub look: Look,
    /// For a look that names none.
    pub usual_denoiser: Denoiser,
    pub selection: Selection,
    pub tool: Tool,
    pub preferences: Preferences,
    pub playback: playback::Playback,
    pub paused: bool,
    pub shows_panels: bool,
    /// What the next click on the picture does, if not select.
    pub next_click: Option<ClickAction>,
    /// A click that waits for the picture, in shares of its width and height.
    pub click: Option<(Vec2, ClickAction)>,
    /// The row of the tree whose name is being typed.
    pub renaming: Option<(Node, String)>,
    pub prompt: Option<Prompt>,
    pub notice: Option<Notice>,
    /// A picture to save as soon as it is whole.
    pub wanted_picture: Option<Format>,
    pub wanted_job: Option<RenderJob>,
    pub job: Option<RunningJob>,
    pub quits: bool,
    /// The size that the first scene's file asks of a window without panels.
    pub wanted_size: Option<[u32; 2]>,
    shot: shot::ShotState,
}

/// A question that blocks the rest of the window.
pub enum Prompt {
    StartPage,
    Keys,
    Render,
    File(FileUse, String),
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
        let greets = options.is_interactive && options.panels && options.scene.is_none();
        Self {
            document,
            camera: Camera::default(),
            look: (options.look_for)(&Scene::default()),
            usual_denoiser: Denoiser::Fast,
            settings: options.settings,
            selection: Selection::default(),
            tool: Tool::default(),
            preferences: if options.is_interactive {
                Preferences::load()
            } else {
                Preferences::default()
            },
            playback: Default::default(),
            paused: false,
            shows_panels: options.panels,
            next_click: None,
            click: None,
            renaming: None,
            prompt: greets.then_some(Prompt::StartPage),
            notice: None,
            wanted_picture: None,
            wanted_job: None,
            job: None,
            quits: false,
            wanted_size: None,
            shot: shot::ShotState::new(options.asked, options.look_for),
        }
    }

    pub fn scene(&self) -> &Scene {
        self.document.scene()
    }

    fn shown_look(&self) -> Look {
        let usual = Some(self.usual_denoiser).filter(|it| *it != Denoiser::default());
        Look {
            denoiser: self.look.denoiser.or(usual),
            ..self.look.clone()
        }
    }

    /// The picture that is wanted now, once there is a scene.
    pub fn request(&mut self) -> Option<Request> {
        self.document.loaded()?;
        let (mut look, scene) = (self.shown_look(), self.shown_scene());
        let selected = self.selection.ids().filter(|_| self.shows_panels);
        look.selected = selected
            .filter_map(|id| scene.instances().position(id))
            .collect();
        // None is switched off again: that would throw the sum away.
        self.settings.editing |= self.shows_panels || look.denoise;
        self.settings.aovs |= look.outlines || look.view != Aov::Color;
        self.settings.light_groups |= !look.mix.is_empty();
        Some(Request {
            scene,
            shutter: [self.camera; 2],
            settings: self.settings.clone(),
            look,
        })
    }

    /// Takes in what has been loaded. Fails only if the first scene does.
    pub fn poll(&mut self) -> crate::scene::Result<()> {
        let (before, is_first) = (
            self.document.history.scene().clone(),
            self.document.loaded().is_none(),
        );
        match self.document.poll() {
            None => {}
            Some(DocumentEvent::Failed(error)) if is_first => return Err(error),
            Some(DocumentEvent::Failed(error)) => self.show_error(error),
            Some(DocumentEvent::ModelRead(model)) => self.add_model(&model),
            Some(DocumentEvent::Opened) => {
                (self.camera, self.selection, self.notice) =
                    (self.scene().camera(), Selection::default(), None);
                (self.playback, self.next_click, self.renaming) = Default::default();
                self.playback.is_shown = self
                    .document
                    .loaded()
                    .is_some_and(|it| it.animation.is_some());
                self.take_shot(is_first);
                if let Some(path) = self.document.loaded().and_then(|it| it.path()) {
                    self.preferences.add_recent(path);
                }
            }
            Some(DocumentEvent::Reloaded) => {
                self.follow_handles(&before);
                self.settings.editing = true;
                self.take_changes_of_shot();
            }
        }
        self.advance_playback();
        Ok(())
    }

    /// After the scene has been replaced by one with handles of its own.
    fn follow_handles(&mut self, before: &Scene) {
        self.selection = self.selection.carried(before, self.scene());
        (self.renaming, self.next_click) = (None, None);
        self.prompt
            .take_if(|it| matches!(it, Prompt::File(FileUse::Map(..), _)));
    }

    /// Changes the scene, or shows why it cannot. All that is changed while a button is held is one step to undo.
    pub fn edit(&mut self, change: impl FnOnce(&mut Scene) -> scene::Result<()>) {
        if let Err(error) = self.document.history.edit(change) {
            self.show_error(error);
        }
    }

    /// The same, as a step of its own.
    fn step(&mut self, change: impl FnOnce(&mut Scene) -> scene::Result<()>) {
        self.document.history.end_gesture();
        self.edit(change);
        self.document.history.end_gesture();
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

    /// The picture's width over its height.
    pub fn aspect(&self) -> f32 {
        self.settings.size[0] as f32 / self.settings.size[1] as f32
    }

    fn switch(&mut self, switch: Switch) -> &mut bool {
        match switch {
            Switch::Panels => &mut self.shows_panels,
            Switch::Denoiser => &mut self.look.denoise,
            Switch::Snap => &mut self.preferences.snap,
            Switch::Grid => &mut self.preferences.grid,
            Switch::FrameGuide => &mut self.preferences.frame_guide,
            Switch::Lights => &mut self.preferences.lights,
            Switch::Timeline => &mut self.playback.is_shown,
        }
    }

    /// Whether what a command turns on is on.
    pub fn is_on(&mut self, command: &Command) -> bool {
        match *command {
            Command::Toggle(switch) => *self.switch(switch),
            Command::UseTool(tool) => self.tool == tool,
            Command::Pause => self.paused,
            Command::Play => self.playback.is_playing(),
            _ => false,
        }
    }

    /// What cannot be seen is not edited by a stray key.
    pub fn can_perform(&self, command: &Command) -> bool {
        use Command::*;
        let edits = self.shows_panels && self.document.loaded().is_some();
        match command {
            Undo => self.document.history.can_undo(),
            Redo => self.document.history.can_redo(),
            Duplicate | Remove => edits && !self.selection.is_empty(),
            DropToFloor | Hide | Rename | SelectModel => edits && self.selection.active.is_some(),
            FrameSelected => self.selection.active.is_some(),
            Add(_) | AddSoftLight | SelectAll | ShowAll | SetKey => edits,
            AskToRender => self.document.loaded().is_some() && self.job.is_none(),
            Play | Save | AskToSave => self.document.loaded().is_some(),
            _ => true,
        }
    }

    pub fn perform(&mut self, command: Command) {
        match command {
            _ if !self.can_perform(&command) => {}
            Command::Pause => self.paused ^= true,
            Command::Play => self.toggle_playing(),
            Command::SetKey => self.set_key(),
            Command::Toggle(switch) => *self.switch(switch) ^= true,
            Command::Brighten(stops) => {
                self.look.exposure = (self.look.exposure + stops).clamp(-64.0, 64.0)
            }
            Command::UseTool(tool) => self.tool = tool,
            Command::NextAov => {
                let now = AOVS.iter().position(|(aov, _)| *aov == self.look.view);
                self.look.view = AOVS[now.map_or(0, |i| (i + 1) % AOVS.len())].0;
            }
            Command::FrameAll => {
                self.camera = self.camera.framing(&self.document.bounds, self.aspect())
            }
            Command::FrameSelected => {
                let bounds = self.selection_bounds();
                self.camera = self.camera.framing(&bounds, self.aspect());
            }
            Command::StepInside => {
                let room = self.stage();
                motion::step_inside(&mut self.camera, &room);
            }
            Command::ResetCamera => self.camera = self.scene().camera(),
            Command::LookFrom(side) => motion::look_from(&mut self.camera, side.axes()),
            Command::SelectAll => {
                let scene = self.document.history.scene().clone();
                self.select(scene.instances().ids(), false);
            }
            Command::SelectModel => self.select_models(),
            Command::Add(prop) => self.add_prop(prop),
            Command::AddSoftLight => self.add_soft_light(),
            Command::Duplicate => self.duplicate(),
            Command::DropToFloor => self.drop_to_floor(),
            Command::Hide => self.set_hidden(&self.selected_nodes(), true),
            Command::ShowAll => self.show_all(),
            Command::Rename => self
                .selected_nodes()
                .into_iter()
                .take(1)
                .for_each(|it| self.begin_renaming(it)),
            Command::Remove => self.remove_selection(),
            Command::Undo => self.travel(|document| document.history.undo()),
            Command::Redo => self.travel(|document| document.history.redo()),
            Command::SavePng => self.wanted_picture = Some(Format::Png),
            Command::SaveExr => self.wanted_picture = Some(Format::Exr),
            Command::Light(lighting) => self.document.set_environment(lighting),
            Command::AskToRender => self.prompt = Some(Prompt::Render),
            Command::ShowStartPage => self.prompt = Some(Prompt::StartPage),
            Command::ShowKeys => self.prompt = Some(Prompt::Keys),
            Command::AskForFile(purpose) => {
                self.prompt = Some(Prompt::File(purpose, String::new()))
            }
            Command::UseFile(purpose, path) => self.use_file(purpose, path),
            Command::Drop(path) => {
                let is_picture = IMAGE_EXTENSIONS.contains(&extension(&path).as_str());
                let joins = extension(&path) != "ron" && !self.document.is_untouched_sample();
                self.prompt.take_if(|it| matches!(it, Prompt::StartPage));
                let purpose = match is_picture {
                    true if is_environment(&path) => FileUse::Environment,
                    true => FileUse::Decal,
                    false if joins => FileUse::AddModel,
                    false => FileUse::Open,
                };
                self.use_file(purpose, path);
            }
            Command::Save => self.save_then(None),
            Command::AskToSave => self.ask_to_save(None),
            Command::SaveAs(path, then) => self.save_as(&path, then),
            Command::Escape if self.next_click.take().is_some() => {}
            Command::Escape => self.perform(Command::Leave(Leave::Quit)),
            Command::Leave(leave)
                if self.is_unsaved() || leave == Leave::Quit && self.job.is_some() =>
            {
                self.prompt = Some(Prompt::Unsaved(leave))
            }
            Command::Leave(leave) | Command::Discard(leave) => match leave {
                Leave::Quit => self.quits = true,
                Leave::For(path) => self
                    .document
                    .open(Some(path), 0, self.aspect_of_new_scenes()),
                Leave::ForSample(sample) => {
                    self.document
                        .open(None, sample, self.aspect_of_new_scenes())
                }
            },
        }
    }

    /// `None` is each scene's own, which the frame guide shows.
    fn aspect_of_new_scenes(&self) -> Option<f32> {
        match self.shows_panels && self.preferences.frame_guide {
            true => self.shot.asked.aspect(),
            false => Some(self.aspect()),
        }
    }

    fn use_file(&mut self, purpose: FileUse, path: PathBuf) {
        match purpose {
            FileUse::Open if !is_environment(&path) => {
                self.perform(Command::Leave(Leave::For(path)))
            }
            FileUse::Open | FileUse::Environment => {
                self.document.set_environment(EnvironmentSource::File(path))
            }
            FileUse::AddModel => self.document.read_model(path),
            FileUse::Background => self.set_background_picture(path),
            FileUse::Map(material, key) => self.set_map(material, key, &path),
            FileUse::Decal => self.next_click = Some(ClickAction::PlaceDecal(path)),
        }
    }

    /// Goes to another version of the scene. The viewpoint is no edit and stays; the lens is one.
    fn travel(&mut self, go: impl FnOnce(&mut Document)) {
        let before = self.document.history.scene().clone();
        go(&mut self.document);
        self.document.measure();
        self.follow_handles(&before);
        let Camera {
            eye, target, up, ..
        } = self.camera;
        let [was, is] = [&*before, self.scene()].map(|it| Camera {
            eye,
            target,
            up,
            ..it.camera()
        });
        if is != was {
            self.camera = is;
        }
    }

    /// Brings a tab for what has just been selected to the front, unless one is there.
    fn show_selection(&mut self) {
        let preferences = &mut self.preferences;
        if self.selection.light.is_some() {
            preferences.bring_to_front(Tab::Light);
        } else if self.selection.active.is_some() && !preferences.is_in_front(Tab::Material) {
            preferences.bring_to_front(Tab::Object);
        }
    }
}
