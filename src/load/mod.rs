//! From a path and the user's options to a scene that is framed and lit.

mod animation;
mod options;
mod reload;
mod view;

pub use animation::Animation;
pub use options::LoadOptions;
pub use reload::reload;

use crate::defaults;
use crate::formats::Up;
use crate::formats::common::context::{ReadContext, guarded};
use crate::formats::common::input::text;
use crate::formats::common::locate::extension;
use crate::formats::common::model::{Choices, make_unique};
use crate::formats::ron::read::{Assembly, Origin};
use crate::formats::ron::write::Original;
use crate::formats::ron::{self, SourceText};
use crate::geometry::Tangents;
use crate::scene::error::{Result, bail};
use crate::scene::limits::MAGNITUDE;
use crate::scene::placement::{is_hidden, unflatten};
use crate::scene::{Camera, Environment, EnvironmentSource, Instance, Scene, extent, validate};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const CORNELL_BOX: &str = include_str!("../../scenes/cornell.ron");

/// A scene, and what else was learnt from its files.
#[derive(Clone)]
pub struct Loaded {
    pub scene: Scene,
    /// What was skipped or replaced. Each names its file.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub animation: Option<Animation>,
    /// The cameras of the scene's models, by name.
    pub cameras: Vec<(String, Camera)>,
    /// The names of the material variants of the scene's models.
    pub variants: Vec<String>,
    /// The names of the animations of the scene's models.
    pub animations: Vec<String>,
    origin: Arc<Origin>,
}

impl Loaded {
    /// The file that was opened; `None` for the built-in scene.
    pub fn path(&self) -> Option<&Path> {
        self.origin.path.as_deref()
    }

    /// The text of a scene file that, stored at `path`, gives `edited`.
    pub fn to_ron(&self, path: &Path, edited: &Scene) -> Result<String> {
        let (scene, origin, has_cameras) = (&self.scene, &*self.origin, !self.cameras.is_empty());
        ron::write::to_ron(
            path,
            &Original {
                scene,
                origin,
                has_cameras,
            },
            edited,
        )
    }
}

/// Reads a scene file or a model. Without a path, gives the Cornell box.
pub fn load(path: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    let named = path.unwrap_or(Path::new("the Cornell box"));
    let context = ReadContext::default();
    let bake = |light| defaults::environment_in(light, &context);
    let (assembly, environment) = rayon::join(
        || guarded(|| assemble(path, options, &context)).map_err(|e| e.in_file(named)),
        || guarded(|| options.environment.as_ref().map(bake).transpose()),
    );
    finish(assembly?, environment?, options).map_err(|e| e.in_file(named))
}

fn assemble<'a>(
    path: Option<&Path>,
    options: &LoadOptions,
    context: &'a ReadContext,
) -> Result<Assembly<'a>> {
    let mut assembly = Assembly::new(path, context);
    let bytes = match path {
        None => CORNELL_BOX.into(),
        Some(path) if extension(path) == "ron" => context.read(path)?,
        Some(path) => {
            let choices = Choices {
                variant: options.variant.clone(),
                animation: options.animation.clone(),
            };
            return assembly
                .add_lone_model(path, options.up, choices)
                .map(|()| assembly);
        }
    };
    let source = SourceText {
        // RON ends a comment only at a line feed.
        text: &text(&bytes).replace("\r\n", "\n").replace('\r', "\n"),
        path: path.unwrap_or(Path::new("cornell.ron")),
    };
    if options.up != Up::Y || options.variant.is_some() || options.animation.is_some() {
        context.warn(
            source.path,
            "--up, --variant and --animation are ignored; in a scene file, each Model has its own",
        );
    }
    let environment = |it: &_| defaults::environment_in(it, context);
    assembly.add_file(ron::parse(source.text)?, &source, &environment)?;
    Ok(assembly)
}

fn finish(
    mut assembly: Assembly,
    environment: Option<Environment>,
    options: &LoadOptions,
) -> Result<Loaded> {
    let shown = assembly.scene.instances.iter().filter(|i| !is_hidden(i));
    let shown: Vec<Instance> = shown.cloned().collect();
    if shown.is_empty() && assembly.rigs.is_empty() || assembly.scene.instances.is_empty() {
        bail!("it has nothing to show: no triangles or spheres are visible");
    }
    let all = extent(&shown);
    if !shown.is_empty() && !validate::is_in_range(bytemuck::cast_slice(&[all.min, all.max])) {
        bail!("a transform is not finite, or puts an object beyond ±{MAGNITUDE:e}");
    }
    let catches = |i: &Instance| assembly.scene.materials[i.material].shadow_catcher;
    let (floors, subjects): (Vec<_>, Vec<_>) = shown.into_iter().partition(catches);
    let subjects = if subjects.is_empty() {
        &floors
    } else {
        &subjects
    };
    assembly.scene.lights.iter().try_for_each(validate::light)?;
    let view = view::choose(&assembly, subjects, options)?;
    let lights_itself = defaults::lights_itself(subjects, &assembly.scene);
    if options.floor && floors.is_empty() && !subjects.is_empty() {
        assembly.add_floor(defaults::floor(subjects));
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
    scene.environment = match environment.or(assembly.environment) {
        Some(environment) => environment,
        None => defaults::environment_in(&fallback, context)?,
    };
    scene.environment.color *= options.environment_strength.unwrap_or(1.0);
    scene.environment.rotation = options
        .environment_rotation
        .unwrap_or(scene.environment.rotation);
    scene.exposure = match &origin.file {
        Some(file) if file.auto_exposure == Some(true) => None,
        Some(file) => Some(file.exposure.map_or(0.0, f32::from)),
        None => (!lights_itself).then_some(0.0),
    };
    scene.camera = view.still;
    origin.camera_name = view.name.clone();
    origin.keys = view.keys.clone();
    make_unique(scene.instances.iter_mut().map(|i| &mut i.name), "object");
    make_unique(scene.materials.iter_mut().map(|m| &mut m.name), "material");
    let is_animated = !assembly.rigs.is_empty() || !view.keys.is_empty();
    let rest = is_animated.then(|| scene.clone());
    let mut tangents = Tangents::default();
    origin.keep_shown(&scene);
    settle(&mut scene, &mut tangents);
    Ok(Loaded {
        scene,
        warnings: context.warnings(),
        files: context.files(),
        animation: rest.map(|rest| Animation::new(rest, assembly.rigs, view, tangents)),
        cameras: assembly.cameras,
        variants: assembly.variants,
        animations: assembly.animations,
        origin: Arc::new(origin),
    })
}

/// Leaves only instances that rays can enter, with the tangents that their materials need.
pub(super) fn settle(scene: &mut Scene, tangents: &mut Tangents) {
    scene.instances.retain(|instance| !is_hidden(instance));
    scene.instances.par_iter_mut().for_each(unflatten);
    tangents.supply(scene);
}
