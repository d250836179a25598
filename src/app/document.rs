//! The open scene and its files: loading off the UI thread, reloading when they change, and saving.

use super::Result;
use super::history::History;
use super::waker::{BackgroundTask, Waker};
use super::watch::{FileChange, Watch};
use crate::load::LoadOptions;
use crate::load::Loaded;
use crate::output;
use crate::scene::EnvironmentSource;
use crate::scene::{Bounds, Environment, Instance, Scene};
use rayon::prelude::*;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A file's time may lag the clock by a tick of the kernel's.
const TICK: Duration = Duration::from_millis(10);

pub struct Document {
    pub history: History,
    /// The scene's size, which sets the pace of controls.
    pub radius: f32,
    /// As last read; `None` until the first scene is in.
    pub loaded: Option<Loaded>,
    /// Why the files on disk are not the scene on screen.
    pub broken: Option<String>,
    source: SceneFile,
    /// How it was read when it was opened or saved.
    saved_options: LoadOptions,
    /// Whether the user chose `source.path` to save to.
    is_own: bool,
    loading: Option<BackgroundTask<LoadResult>>,
    lighting: Option<BackgroundTask<crate::scene::Result<Environment>>>,
    watch: Option<Watch>,
    waker: Waker,
}

#[derive(Clone)]
struct SceneFile {
    /// `None` is the built-in scene.
    path: Option<PathBuf>,
    options: LoadOptions,
}

/// The end of a load.
struct LoadResult {
    /// `None` for a reload.
    source: Option<SceneFile>,
    began: SystemTime,
    result: crate::scene::Result<Loaded>,
}

pub enum DocumentEvent {
    Opened,
    Reloaded,
    Failed(crate::scene::Error),
}

impl Document {
    pub fn new(path: Option<PathBuf>, options: LoadOptions, waker: &Waker) -> Self {
        let source = SceneFile { path, options };
        let mut document = Self {
            history: History::new(Scene::default()),
            radius: 1.0,
            loaded: None,
            broken: None,
            saved_options: source.options.clone(),
            source: source.clone(),
            is_own: false,
            loading: None,
            lighting: None,
            watch: None,
            waker: waker.clone(),
        };
        document.read(Some(source));
        document
    }

    /// The command line's flags were meant for the first file, and do not apply to another.
    pub fn open(&mut self, path: PathBuf, aspect: f32) {
        let options = LoadOptions {
            aspect: Some(aspect),
            ..LoadOptions::default()
        };
        self.read(Some(SceneFile {
            path: Some(path),
            options,
        }));
    }

    /// How the file is read.
    pub fn options(&self) -> &LoadOptions {
        &self.source.options
    }

    /// Reads the file again in another way, and keeps the edits.
    pub fn reread(&mut self, options: LoadOptions) {
        self.source.options = options;
        self.read(None);
    }

    /// Replaces the environment, as an edit.
    pub fn set_environment(&mut self, lighting: EnvironmentSource) {
        self.lighting = Some(
            self.waker
                .spawn(move || crate::defaults::environment(&lighting)),
        );
    }

    fn read(&mut self, source: Option<SceneFile>) {
        let SceneFile { path, mut options } = source.clone().unwrap_or_else(|| self.source.clone());
        if source.is_none() {
            // The camera and the edits are in the coordinates of the scene as it is.
            options.offset = self.scene().offset();
        }
        let same_file = |old: &&Loaded| source.is_none() && old.path() == path.as_deref();
        let old = self.loaded.as_ref().filter(same_file).cloned();
        let began = SystemTime::now() - TICK;
        self.loading = Some(self.waker.spawn(move || {
            let result = match old {
                Some(old) => crate::load::reload(&old, &options),
                None => crate::load::load(path.as_deref(), &options),
            };
            LoadResult {
                source,
                began,
                result,
            }
        }));
    }

    /// Takes in what has been loaded since the last call, and starts a reload if one is due.
    pub fn poll(&mut self) -> Option<DocumentEvent> {
        let made = BackgroundTask::take(&mut self.lighting, Duration::ZERO);
        if let Some(Err(error)) =
            made.map(|made| self.history.edit(|scene| scene.set_environment(made?)))
        {
            return Some(DocumentEvent::Failed(error));
        }
        let event = BackgroundTask::take(&mut self.loading, Duration::ZERO)
            .and_then(|read| self.take(read));
        if self.loading.is_none() {
            match self.watch.as_mut().map(Watch::poll) {
                Some(FileChange::Saved) => self.read(None),
                // The file that is missing may have come.
                Some(FileChange::Nearby) if self.broken.is_some() => self.read(None),
                _ => {}
            }
        }
        event
    }

    fn take(
        &mut self,
        LoadResult {
            source,
            began,
            result,
        }: LoadResult,
    ) -> Option<DocumentEvent> {
        let loaded = match result {
            Ok(loaded) => loaded,
            Err(error) if source.is_some() => return Some(DocumentEvent::Failed(error)),
            Err(error) => {
                let message = Some(error.to_string());
                if self.broken != message {
                    log::error!("{error}");
                }
                self.broken = message;
                return None;
            }
        };
        let is_new = |warning: &&String| !self.warnings().contains(warning);
        loaded
            .scene
            .warnings()
            .iter()
            .filter(is_new)
            .for_each(|warning| log::warn!("{warning}"));
        let event = match source {
            Some(source) => {
                self.saved_options = source.options.clone();
                (self.source, self.is_own) = (source, false);
                self.history = History::new(loaded.scene.clone());
                DocumentEvent::Opened
            }
            None => {
                self.history.reload(loaded.scene.clone());
                DocumentEvent::Reloaded
            }
        };
        self.watch = Some(Watch::new(&loaded.files, began, &self.waker));
        (self.loaded, self.broken) = (Some(loaded), None);
        let bounds = self.bounds();
        self.radius = if bounds.is_empty() || bounds.radius() == 0.0 {
            1.0
        } else {
            bounds.radius()
        };
        Some(event)
    }

    /// Saves `scene`, which is the edited one with the window's camera, and follows that file.
    /// `comment` goes before it.
    pub fn save(&mut self, path: &Path, scene: &Scene, comment: &str) -> Result<()> {
        let Some(loaded) = &self.loaded else {
            return Ok(());
        };
        let text = comment.to_owned() + &loaded.to_ron(path, scene)?;
        output::replace(path, |file| file.write_all(text.as_bytes()))?;
        let files = [&loaded.files[..], &[path.to_owned()]].concat();
        self.watch = Some(Watch::new(&files, SystemTime::now(), &self.waker));
        // The file now holds what the flags said.
        let options = LoadOptions {
            aspect: self.source.options.aspect,
            ..LoadOptions::default()
        };
        self.saved_options = options.clone();
        self.source = SceneFile {
            path: Some(path.to_owned()),
            options,
        };
        (self.is_own, self.broken) = (true, None);
        self.history.mark_saved();
        Ok(())
    }

    /// Whether the scene, or the way that it is read, differs from what is on disk.
    pub fn is_edited(&self) -> bool {
        self.history.is_edited() || self.source.options != self.saved_options
    }

    /// Waits for a load that is under way.
    pub fn finish_loading(&mut self) {
        if let Some(read) = BackgroundTask::take(&mut self.loading, Duration::MAX) {
            self.take(read);
        }
    }

    pub fn scene(&self) -> &Scene {
        self.history.scene()
    }

    /// Of all but a floor that only catches shadows.
    pub fn bounds(&self) -> Bounds {
        let scene = self.scene();
        let is_shown = |it: &&Instance| !scene[it.material].shadow_catcher;
        scene.extent(scene.instances().par_iter().filter(is_shown))
    }

    pub fn warnings(&self) -> &[String] {
        self.scene().warnings()
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some() || self.lighting.is_some()
    }

    /// The scene's file, or the one that the built-in scene would have.
    pub fn path(&self) -> &Path {
        self.source
            .path
            .as_deref()
            .unwrap_or(Path::new("cornell.ron"))
    }

    /// The file that may be saved to without asking.
    pub fn own_path(&self) -> Option<&Path> {
        self.is_own.then(|| self.path())
    }
}
