//! The look and the sampling on their way from a scene's file to the editor, and back when it is saved.

use super::{Editor, Prompt};
use crate::app::command::{Command, Leave};
use crate::app::names;
use crate::post::Look;
use crate::render::Settings;
use crate::scene::{RenderDefaults, Scene, SceneLook};
use std::path::{Path, PathBuf};

/// What a scene's file holds that the editor keeps outside the scene. The denoiser only helps to see, and is left out.
#[derive(Clone, Default, PartialEq)]
struct Shot(Option<f32>, SceneLook, RenderDefaults);

pub struct ShotState {
    /// What the flags say.
    pub asked: RenderDefaults,
    look_for: Box<dyn Fn(&Scene) -> Look>,
    /// As the scene's file last had it, and as the editor did when that was opened or saved.
    in_file: Shot,
    saved: Shot,
}

impl ShotState {
    pub fn new(asked: RenderDefaults, look_for: Box<dyn Fn(&Scene) -> Look>) -> Self {
        Self {
            asked,
            look_for,
            in_file: Shot::default(),
            saved: Shot::default(),
        }
    }
}

impl Shot {
    fn of(scene: &Scene) -> Self {
        Self(
            scene.exposure(),
            scene.look().clone(),
            scene.render_defaults(),
        )
    }
}

impl Editor {
    fn shot_now(&self) -> Shot {
        let ((exposure, look), settings) = (self.look.for_scene(), &self.settings);
        let usual = Settings::default();
        let sampling = RenderDefaults {
            max_bounces: Some(settings.max_bounces).filter(|it| *it != usual.max_bounces),
            filter: Some(settings.filter).filter(|it| *it != usual.filter),
            clamp: settings.clamp,
            noise: settings.noise,
            cull: settings.cull,
            caustics: settings.caustics,
            transparent: settings.transparent,
            ..RenderDefaults::default()
        };
        Shot(
            exposure,
            SceneLook {
                denoise: None,
                denoiser: None,
                ..look
            },
            sampling,
        )
    }

    /// The size that `claro render` would give it.
    pub fn output_size(&self) -> [u32; 2] {
        self.scene()
            .render_defaults()
            .size
            .or(self.shot.asked.size)
            .unwrap_or(Settings::default().size)
    }

    /// From a scene that has just been opened.
    pub(super) fn take_shot(&mut self, is_first: bool) {
        self.look = (self.shot.look_for)(self.scene());
        self.take_sampling(|_| true);
        self.settings.light_groups = false;
        let size = self.scene().render_defaults().size;
        self.wanted_size =
            size.filter(|_| is_first && self.shot.asked.size.is_none() && !self.shows_panels);
        (self.shot.in_file, self.shot.saved) = (Shot::of(self.scene()), self.shot_now());
    }

    /// Only what a reloaded file changed, so that the user's own settings stay.
    pub(super) fn take_changes_of_shot(&mut self) {
        let Some(now) = self.document.loaded().map(|it| Shot::of(&it.scene)) else {
            return;
        };
        let (was_saved, wanted) = (
            self.shot.saved == self.shot_now(),
            (self.shot.look_for)(self.scene()),
        );
        let before = std::mem::replace(&mut self.shot.in_file, now.clone());
        if (now.0, now.1.compensation) != (before.0, before.1.compensation) {
            (self.look.exposure, self.look.auto_exposure) = (wanted.exposure, wanted.auto_exposure);
        }
        macro_rules! take {
            ($($field:ident),*) => {$(
                if now.1.$field != before.1.$field {
                    self.look.$field = wanted.$field;
                }
            )*};
        }
        take!(
            tone_map,
            denoise,
            denoiser,
            bloom,
            white_balance,
            dither,
            false_color,
            outlines,
            mix
        );
        self.take_sampling(|differs| differs(&now.2, &before.2));
        if was_saved {
            self.shot.saved = self.shot_now();
        }
    }

    /// `takes` is given a test of whether two files differ in a setting.
    fn take_sampling(
        &mut self,
        takes: impl Fn(fn(&RenderDefaults, &RenderDefaults) -> bool) -> bool,
    ) {
        let (wanted, usual) = (
            self.shot.asked.or(self.scene().render_defaults()),
            Settings::default(),
        );
        macro_rules! take {
            ($($field:ident $(or $usual:expr)?),*) => {$(
                if takes(|a, b| a.$field != b.$field) {
                    self.settings.$field = wanted.$field$(.unwrap_or($usual))?;
                }
            )*};
        }
        take!(max_bounces or usual.max_bounces, filter or usual.filter, clamp, noise, cull, caustics, transparent);
    }

    /// Whether leaving would drop anything. The viewpoint, the layer on show and the denoiser only help to see.
    pub fn is_unsaved(&self) -> bool {
        self.document.loaded().is_some()
            && (self.shot_now() != self.shot.saved || self.document.history.is_edited())
    }

    /// The scene with all that the window shows of it.
    pub fn scene_as_seen(&self) -> Scene {
        let (mut scene, Shot(exposure, _, sampling)) = (self.scene().clone(), self.shot_now());
        let samples = scene.render_defaults.samples;
        scene.render_defaults = RenderDefaults {
            size: Some(self.output_size()),
            samples,
            ..sampling
        };
        scene.look = self.shown_look().for_scene().1;
        let groups = crate::scene::LightGroups::of(&scene);
        scene
            .look
            .mix
            .retain(|name, _| groups.names().contains(name));
        // The edits are worth saving even if the view is not.
        if let Err(error) = scene
            .set_camera(self.viewpoint())
            .and(scene.set_exposure(exposure))
        {
            log::warn!("{error}");
        }
        scene
    }

    /// Saves, asking for a name unless the user has chosen one.
    pub fn save_then(&mut self, then: Option<Leave>) {
        match self.document.own_path().map(Path::to_owned) {
            Some(path) => self.save_as(&path, then),
            None => self.ask_to_save(then),
        }
    }

    pub(super) fn ask_to_save(&mut self, then: Option<Leave>) {
        let suggested = self.document.path().with_extension("ron");
        self.prompt = Some(Prompt::Save(suggested.display().to_string(), then));
    }

    pub(super) fn save_as(&mut self, path: &Path, then: Option<Leave>) {
        match self.save(path) {
            Ok(()) => {
                self.show_notice(format!("saved {}", path.display()));
                then.into_iter()
                    .for_each(|leave| self.perform(Command::Discard(leave)));
            }
            Err(error) => self.show_error(error),
        }
    }

    fn save(&mut self, path: &Path) -> crate::app::Result<()> {
        let scene = self.scene_as_seen();
        self.document.save(path, &scene)?;
        (self.shot.in_file, self.shot.saved) = (Shot::of(&scene), self.shot_now());
        self.preferences.add_recent(path);
        Ok(())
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
