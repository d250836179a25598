//! The open scene and its files: loading off the UI thread, reloading when they change, and saving.

use super::Result;
use super::history::History;
use super::waker::{BackgroundTask, Waker};
use super::watch::{FileChange, Watch};
use crate::formats::ron::{self, schema};
use crate::load::{LoadOptions, Loaded, ReadModel, SAMPLES};
use crate::output;
use crate::scene::{Bounds, Environment, EnvironmentSource, Instance, Scene};
use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// A file's time may lag the clock by a tick of the kernel's.
const TICK: Duration = Duration::from_millis(10);

pub struct Document {
    pub history: History,
    /// Around the subjects, as they were when the scene was last put together.
    pub bounds: Bounds,
    /// Their size, which sets the pace of controls.
    pub radius: f32,
    /// Why the files on disk are not the scene on screen.
    pub broken: Option<String>,
    source: SceneFile,
    /// What its file holds; `None` for a model.
    on_disk: Option<schema::Scene>,
    /// Whether the user chose `source.path` to save to.
    is_own: bool,
    loading: Option<BackgroundTask<LoadResult>>,
    lighting: Option<BackgroundTask<crate::scene::Result<Environment>>>,
    /// The models that are to be added, in their order.
    reading: VecDeque<Option<BackgroundTask<crate::scene::Result<ReadModel>>>>,
    watch: Option<Watch>,
    waker: Waker,
}

#[derive(Clone)]
struct SceneFile {
    /// `None` is a built-in scene.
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
    ModelRead(Box<ReadModel>),
    Failed(crate::scene::Error),
}

impl Document {
    pub fn new(path: Option<PathBuf>, options: LoadOptions, waker: &Waker) -> Self {
        let source = SceneFile {
            path,
            options: LoadOptions {
                is_editable: true,
                ..options
            },
        };
        let mut document = Self {
            history: History::default(),
            bounds: Bounds::EMPTY,
            radius: 1.0,
            broken: None,
            on_disk: None,
            reading: VecDeque::new(),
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
    pub fn open(&mut self, path: Option<PathBuf>, sample: usize, aspect: Option<f32>) {
        let options = LoadOptions {
            aspect,
            sample,
            is_editable: true,
            ..LoadOptions::default()
        };
        self.read(Some(SceneFile { path, options }));
    }

    /// Reads a model that is then to be added.
    pub fn read_model(&mut self, path: PathBuf) {
        if let Some(loaded) = self.loaded().cloned() {
            self.reading
                .push_back(Some(self.waker.spawn(move || loaded.read_model(&path))));
        }
    }

    /// Goes on with a scene that is made of other things.
    pub fn replace(&mut self, loaded: Loaded) {
        let has_new_files = self.loaded().is_some_and(|old| old.files != loaded.files);
        self.history.replace(loaded);
        self.measure();
        if has_new_files {
            self.watch_images();
        }
    }

    /// Watches the images that edits have read too.
    pub fn watch_images(&mut self) {
        self.watch_since(SystemTime::now());
    }

    fn watch_since(&mut self, time: SystemTime) {
        if let Some(loaded) = self.loaded() {
            let files = [
                loaded.files.clone(),
                loaded.cache().image_files(),
                Vec::from_iter(self.source.path.clone()),
            ];
            self.watch = Some(Watch::new(&files.concat(), time, &self.waker));
        }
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
        let old = self.loaded().filter(|_| source.is_none()).cloned();
        let began = SystemTime::now() - TICK;
        self.loading = Some(self.waker.spawn(move || {
            let result = match old {
                Some(old) => crate::load::reload(&old, path.as_deref(), &options),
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
        if let Some(read) = self
            .reading
            .front_mut()
            .and_then(|it| BackgroundTask::take(it, Duration::ZERO))
        {
            self.reading.pop_front();
            self.waker.wake_in(Duration::ZERO);
            return Some(read.map_or_else(DocumentEvent::Failed, |it| {
                DocumentEvent::ModelRead(it.into())
            }));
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
        let was_on_disk = std::mem::replace(&mut self.on_disk, loaded.file().cloned());
        let event = match source {
            Some(source) => {
                (self.source, self.is_own) = (source, false);
                self.reading.clear();
                self.history = History::new(loaded);
                DocumentEvent::Opened
            }
            None => {
                self.history.reload(loaded, was_on_disk == self.on_disk);
                DocumentEvent::Reloaded
            }
        };
        self.watch_since(began);
        self.broken = None;
        self.measure();
        Some(event)
    }

    pub fn measure(&mut self) {
        self.bounds = self.scene().extent(self.subjects());
        let radius = Some(self.bounds.radius()).filter(|it| !self.bounds.is_empty() && *it > 0.0);
        self.radius = radius.unwrap_or(1.0);
    }

    /// The text of a file at `path` for `scene`, which is the edited one with the window's camera and look.
    pub fn text(&self, path: &Path, scene: &Scene) -> crate::scene::Result<String> {
        self.loaded()
            .ok_or_else(|| crate::scene::Error::new("no scene is open"))?
            .to_ron(path, scene)
    }

    /// Saves such a scene, and follows that file.
    pub fn save(&mut self, path: &Path, scene: &Scene) -> Result<()> {
        let text = self.text(path, scene)?;
        output::replace(path, |file| file.write_all(text.as_bytes()))?;
        // The file now holds what the flags said, and a reload that is under way is of an older one.
        let options = LoadOptions {
            aspect: self.source.options.aspect,
            is_editable: true,
            ..LoadOptions::default()
        };
        self.source = SceneFile {
            path: Some(path.to_owned()),
            options,
        };
        (self.is_own, self.broken, self.loading) = (true, None, None);
        self.on_disk = ron::parse(&text).ok();
        self.watch_since(SystemTime::now());
        self.history.mark_saved();
        Ok(())
    }

    pub fn scene(&self) -> &Scene {
        self.history.scene()
    }

    /// `None` until the first scene is in.
    pub fn loaded(&self) -> Option<&Arc<Loaded>> {
        self.history.loaded()
    }

    pub fn is_untouched_sample(&self) -> bool {
        self.loaded().is_none() || self.source.path.is_none() && !self.history.is_edited()
    }

    /// All but backdrops, shadow catchers and floors, unless there is nothing else.
    pub fn subjects(&self) -> Vec<&Instance> {
        let scene = self.scene();
        let shape = |id| {
            self.loaded()
                .and_then(|it| Some(&*it.objects()[it.node_of(id)?.object].shape))
        };
        let is_setting = |id: &&crate::scene::InstanceId| match shape(**id) {
            Some(schema::Shape::Backdrop(_)) => true,
            Some(schema::Shape::Quad(_)) if scene.extent_of(&scene[**id]).size().y == 0.0 => true,
            _ => scene[scene[**id].material].shadow_catcher,
        };
        let subjects: Vec<_> = scene
            .instances()
            .ids()
            .iter()
            .filter(|it| !is_setting(it))
            .map(|id| &scene[*id])
            .collect();
        if subjects.is_empty() {
            scene.instances().iter().collect()
        } else {
            subjects
        }
    }

    pub fn warnings(&self) -> &[String] {
        self.scene().warnings()
    }

    pub fn is_loading(&self) -> bool {
        self.loading.is_some() || self.lighting.is_some() || !self.reading.is_empty()
    }

    /// The scene's file, or the one that the built-in scene would have.
    pub fn path(&self) -> &Path {
        self.source
            .path
            .as_deref()
            .unwrap_or(Path::new(SAMPLES[self.source.options.sample].file))
    }

    /// The file that may be saved to without asking.
    pub fn own_path(&self) -> Option<&Path> {
        self.is_own.then(|| self.path())
    }
}
