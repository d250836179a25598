//! From a path and the user's options to a scene that is framed and lit.

mod objects;
mod options;
mod pose;
mod reload;
mod restructure;
mod samples;
mod view;
mod warnings;

pub use objects::{Node, ReadModel};
pub use options::LoadOptions;
pub use reload::reload;
pub use samples::SAMPLES;

use crate::defaults;
use crate::formats::Up;
use crate::formats::common::context::{ReadContext, guarded};
use crate::formats::common::input::text;
use crate::formats::common::locate::extension;
use crate::formats::common::model::Choices;
use crate::formats::common::offset::offset_of;
use crate::formats::ron::read::{Assembly, Origin, ReadCache};
use crate::formats::ron::write::{Original, describe_at, to_text};
use crate::formats::ron::{self, SourceText};
use crate::scene::error::{Result, bail};
use crate::scene::placement::{is_hidden, resolve_singular};
use crate::scene::{Animation, Environment, EnvironmentSource, Instance, Scene};
use glam::DVec3;
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A scene, and what else was learnt from its files.
#[derive(Clone)]
pub struct Loaded {
    pub scene: Scene,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Those that it names and has no use for.
    unread_files: Vec<PathBuf>,
    pub animation: Option<Arc<Animation>>,
    /// The names of the material variants of the scene's models.
    pub variants: Vec<String>,
    /// The names of the animations of the scene's models.
    pub animations: Vec<String>,
    /// The warnings of its files, without those of the scene as a whole.
    read_warnings: Vec<String>,
    pub origin: Arc<Origin>,
}

impl Loaded {
    /// The file that was opened; `None` for the built-in scene.
    pub fn path(&self) -> Option<&Path> {
        self.origin.path.as_deref()
    }

    /// The files that nothing may be written over.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.unread_files)
    }

    /// The text of a scene file that, stored at `path`, gives `edited`.
    pub fn to_ron(&self, path: &Path, edited: &Scene) -> Result<String> {
        let (scene, origin) = (&self.scene, &*self.origin);
        ron::write::to_ron(path, &Original { scene, origin }, edited)
    }
}

/// Reads a scene file or a model. Without a path, gives a built-in scene.
pub fn load(path: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    load_with(path, options, None)
}

/// The same files with other options. An editable scene's models are not read again.
pub fn reopen(before: &Loaded, options: &LoadOptions) -> Result<Loaded> {
    load_with(before.path(), options, Some(before))
}

fn load_with(
    path: Option<&Path>,
    options: &LoadOptions,
    before: Option<&Loaded>,
) -> Result<Loaded> {
    let named = path.unwrap_or(Path::new("the Cornell box"));
    let context = ReadContext::default();
    let cache = before.map(|it| it.origin.cache.clone()).unwrap_or_default();
    let bake = |light| defaults::environment_in(light, &context);
    let (assembly, environment) = rayon::join(
        || guarded(|| assemble(path, options, &context, cache)).map_err(|e| e.in_file(named)),
        || guarded(|| options.environment.as_ref().map(bake).transpose()),
    );
    finish(assembly?, environment?, options, before).map_err(|e| e.in_file(named))
}

fn assemble<'a>(
    path: Option<&Path>,
    options: &LoadOptions,
    context: &'a ReadContext,
    cache: Arc<ReadCache>,
) -> Result<Assembly<'a>> {
    let new = || Assembly::new(path, options.offset, context, cache.clone());
    let mut text = scene_text(path, options, context)?;
    if !options.overrides.is_empty() {
        let plain = text.map_or_else(|| model_text(centred(new(), None, options)?, options), Ok)?;
        ron::parse(&plain)?;
        let set = |text: String, (path, value): &(String, String)| {
            ron::overrides::set(&text, path, value)
        };
        text = Some(options.overrides.iter().try_fold(plain, set)?);
    }
    centred(new(), text.as_deref(), options)
}

/// `None` for a model.
fn scene_text(
    path: Option<&Path>,
    options: &LoadOptions,
    context: &ReadContext,
) -> Result<Option<String>> {
    let bytes = match path {
        None => SAMPLES[options.sample].text.into(),
        Some(path) if extension(path) == "ron" => context.read(path)?,
        Some(_) => return Ok(None),
    };
    if options.up != Up::Y
        || options.variant.is_some()
        || options.animation.is_some()
        || options.subdivision > 0
        || !options.defines.is_empty()
    {
        context.warn(
            path.unwrap_or(Path::new("cornell.ron")),
            "--up, --variant, --animation, --subdivision and --define are ignored; in a scene file, each Model has its own",
        );
    }
    // RON ends a comment only at a line feed.
    Ok(Some(text(&bytes).replace("\r\n", "\n").replace('\r', "\n")))
}

/// The scene file of a lone model, which lists the materials that are to be overridden.
fn model_text(assembly: Assembly, options: &LoadOptions) -> Result<String> {
    let plain = LoadOptions {
        is_editable: true,
        ..LoadOptions::default()
    };
    let loaded = finish(assembly, None, &plain, None)?;
    let paths = || options.overrides.iter().map(|it| format!("{}.", it.0));
    let is_listed = |name: &str| paths().any(|it| it.starts_with(&format!("materials.{name}.")));
    let (scene, origin) = (&loaded.scene, &*loaded.origin);
    let mut file = describe_at(
        loaded.base(),
        &Original { scene, origin },
        scene,
        &Default::default(),
        &is_listed,
    )?
    .file;
    file.camera = None;
    file.auto_exposure = file
        .auto_exposure
        .filter(|_| paths().all(|it| it != "exposure."));
    to_text(&file)
}

/// Fills an assembly, and once more if that proves to lie far from its offset.
fn centred<'a>(
    assembly: Assembly<'a>,
    text: Option<&str>,
    options: &LoadOptions,
) -> Result<Assembly<'a>> {
    let first = fill(assembly, text, options)?;
    let shown = first
        .scene
        .instances()
        .iter()
        .filter(|it| !is_hidden(&first.scene, it));
    match offset_of(first.scene.extent(shown.collect::<Vec<_>>())) {
        DVec3::ZERO => Ok(first),
        more => fill(first.with_offset(options.offset + more), text, options),
    }
}

fn fill<'a>(
    mut assembly: Assembly<'a>,
    text: Option<&str>,
    options: &LoadOptions,
) -> Result<Assembly<'a>> {
    let context = assembly.context;
    let path = &assembly.origin.path.clone().unwrap_or("cornell.ron".into());
    let Some(text) = text else {
        let choices = Choices {
            variant: options.variant.clone(),
            animation: options.animation.clone(),
            subdivision: options.subdivision,
            defines: options.defines.clone(),
        };
        return assembly
            .add_lone_model(path, options.up, choices)
            .map(|()| assembly);
    };
    let environment = |it: &_| defaults::environment_in(it, context);
    assembly.add_file(ron::parse(text)?, &SourceText { text, path }, &environment)?;
    Ok(assembly)
}

/// `before` is the scene whose cache it was assembled from.
fn finish(
    mut assembly: Assembly,
    environment: Option<Environment>,
    options: &LoadOptions,
    before: Option<&Loaded>,
) -> Result<Loaded> {
    let shown = assembly
        .scene
        .instances()
        .iter()
        .filter(|i| !is_hidden(&assembly.scene, i));
    let shown: Vec<Instance> = shown.cloned().collect();
    if shown.is_empty() && assembly.rigs.is_empty() || assembly.scene.instances().is_empty() {
        let what = "it has nothing to show: no triangles or spheres are visible";
        // A file of cameras alone is sound, and `info` has things to say of it.
        match &assembly.origin.path {
            Some(path) if !assembly.scene.cameras().is_empty() => assembly.context.warn(path, what),
            // The user has hidden or removed it all, and can bring it back.
            _ if before.is_some()
                || assembly
                    .origin
                    .placements
                    .iter()
                    .any(|it| it.inherited.hidden) => {}
            _ => bail!("{what}"),
        }
    }
    let catches = |i: &Instance| assembly.scene[i.material].shadow_catcher;
    let (floors, subjects): (Vec<_>, Vec<_>) = shown.into_iter().partition(catches);
    let subjects = if subjects.is_empty() {
        &floors
    } else {
        &subjects
    };
    let aspect = options
        .aspect
        .or(assembly.scene.render_defaults().aspect())
        .unwrap_or(16.0 / 9.0);
    for id in assembly.scene.cameras().ids().to_vec() {
        assembly.scene.edit(id, |it| it.fit(aspect))?;
    }
    let track = view::choose(&assembly, subjects, options, aspect)?;
    let lights_itself = assembly.environment.is_some()
        || assembly.scene.fog().is_some()
        || defaults::lights_itself(subjects, &assembly.scene);
    if options.floor && floors.is_empty() && !subjects.is_empty() {
        assembly.add_floor(defaults::floor(&assembly.scene, subjects))?;
    }

    let Assembly {
        mut scene,
        mut origin,
        context,
        ..
    } = assembly;
    let fallback = if lights_itself {
        EnvironmentSource::None
    } else {
        EnvironmentSource::Studio
    };
    let mut environment = match environment.or(assembly.environment) {
        Some(environment) => environment,
        None => defaults::environment_in(&fallback, context)?,
    };
    environment.color *= options.environment_strength.unwrap_or(1.0);
    environment.rotation = options.environment_rotation.unwrap_or(environment.rotation);
    scene.set_environment(environment)?;
    scene.set_exposure(match &origin.file {
        Some(file) if file.auto_exposure == Some(true) => None,
        Some(file) => Some(file.exposure.map_or(0.0, f32::from)),
        None => scene.exposure().or((!lights_itself).then_some(0.0)),
    })?;
    scene.set_camera(track.still)?;
    scene.make_names_unique("object");
    let named = origin
        .path
        .as_deref()
        .unwrap_or(Path::new("the Cornell box"));
    let read_warnings = union(context.warnings(), before.map(|it| &it.read_warnings));
    warnings::of(&scene).for_each(|what| context.warn(named, what));
    scene.warnings = union(context.warnings(), Some(&read_warnings));
    origin.camera_name = track.name.clone();
    scene.camera_keys = track.keys.clone();
    origin.keep_shown(&scene);
    let rigs = assembly.rigs;
    let is_animated = !rigs.is_empty() || !track.keys.is_empty();
    let animation = is_animated.then(|| Animation {
        rest: scene.clone(),
        rigs,
        track,
    });
    // Packing would supply them too, but only once the device has started.
    if let Cow::Owned(supplied) = origin.cache.with_tangents(&scene)? {
        scene = supplied;
    }
    resolve_singular(&mut scene)?;
    if !options.is_editable {
        origin.cache.forget_geometry();
    }
    Ok(Loaded {
        scene,
        files: union(
            [context.files(), origin.cache.image_files()].concat(),
            before.map(|it| &it.files),
        ),
        unread_files: union(context.unread_files(), before.map(|it| &it.unread_files)),
        read_warnings,
        animation: animation.map(Arc::new),
        variants: assembly.variants,
        animations: assembly.animations,
        origin: Arc::new(origin),
    })
}

/// In order, and each once.
fn union<T: Clone + Ord>(mut all: Vec<T>, more: Option<&Vec<T>>) -> Vec<T> {
    all.extend(more.into_iter().flatten().cloned());
    all.sort();
    all.dedup();
    all
}
