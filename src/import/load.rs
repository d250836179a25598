//! From a path and the user's options to a scene that is framed and lit.

use super::animation::Animation;
use super::assemble::Assembly;
use super::context::ReadContext;
use super::error::{Result, bail, fault};
use super::geometry::{Tangents, is_hidden, unflatten};
use super::input::text;
use super::limits::MAGNITUDE;
use super::locate::extension;
use super::scene_file::{self, SourceText};
use super::{EnvironmentSource, LoadOptions, Loaded, Up, check, lighting, view};
use crate::scene::{Environment, Image, Instance, Scene, Shape, extent};
use rayon::prelude::*;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

const CORNELL_BOX: &str = include_str!("../../scenes/cornell.ron");

/// Reads a scene file or a model. Without a path, gives the Cornell box.
pub fn load(path: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    let named = path.unwrap_or(Path::new("the Cornell box"));
    let context = ReadContext::default();
    let bake = |light| lighting::make(light, &context);
    let (assembly, environment) = rayon::join(
        || guarded(|| assemble(path, options, &context)).map_err(|e| e.in_file(named)),
        || guarded(|| options.environment.as_ref().map(bake).transpose()),
    );
    finish(assembly?, environment?, options).map_err(|e| e.in_file(named))
}

/// A decoder that panics on a damaged file must not take the window and its edits with it.
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    let gave_up = |_| Err(fault!("a decoder gave up; the file is probably damaged"));
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(gave_up)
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
        Some(path) => return assembly.add_lone_model(path, options).map(|()| assembly),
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
    assembly.add_file(scene_file::parse(source.text)?, &source)?;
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
    if !shown.is_empty() && !check::is_in_range(bytemuck::cast_slice(&[all.min, all.max])) {
        bail!("a transform is not finite, or puts an object beyond ±{MAGNITUDE:e}");
    }
    let catches = |i: &Instance| assembly.scene.materials[i.material].shadow_catcher;
    let (floors, subjects): (Vec<_>, Vec<_>) = shown.into_iter().partition(catches);
    let subjects = if subjects.is_empty() {
        &floors
    } else {
        &subjects
    };
    assembly.scene.lights.iter().try_for_each(check::light)?;
    let view = view::choose(&assembly, subjects, options)?;
    let lights_itself = lighting::lights_itself(subjects, &assembly.scene);
    if options.floor && floors.is_empty() && !subjects.is_empty() {
        assembly.add_floor(subjects);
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
        None => lighting::make(&fallback, context)?,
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
    super::model::make_unique(scene.instances.iter_mut().map(|i| &mut i.name), "object");
    super::model::make_unique(scene.materials.iter_mut().map(|m| &mut m.name), "material");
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

/// Reads the same file again. Meshes and images that did not change keep their allocation, so that
/// a renderer can tell at once.
pub fn reload(before: &Loaded, options: &LoadOptions) -> Result<Loaded> {
    let mut loaded = load(before.path(), options)?;
    let (old, new) = (&mut before.scene.clone(), &mut loaded.scene);
    let meshes = old
        .instances
        .iter()
        .filter_map(|i| Some((&i.name, i.shape.mesh()?)));
    let meshes: HashMap<_, _> = meshes.collect();
    let mut twins = HashMap::new();
    for instance in &mut new.instances {
        if let Shape::Mesh(mesh) = &mut instance.shape {
            *mesh = twin(&mut twins, mesh, meshes.get(&instance.name).copied());
        }
    }
    let old: Vec<_> = images(old).map(|image| image.clone()).collect();
    let mut twins = HashMap::new();
    images(new).for_each(|image| *image = twin(&mut twins, image, &old));
    Ok(loaded)
}

/// The candidate that equals `new`, or else `new`. Each allocation is compared once.
fn twin<'a, T: PartialEq + 'a>(
    known: &mut HashMap<*const T, Arc<T>>,
    new: &Arc<T>,
    candidates: impl IntoIterator<Item = &'a Arc<T>>,
) -> Arc<T> {
    let find = || {
        candidates
            .into_iter()
            .find(|&old| old == new)
            .unwrap_or(new)
            .clone()
    };
    known.entry(Arc::as_ptr(new)).or_insert_with(find).clone()
}

fn images(scene: &mut Scene) -> impl Iterator<Item = &mut Arc<Image>> {
    let textures = scene.materials.iter_mut().flat_map(scene_file::textures);
    textures
        .map(|texture| &mut texture.image)
        .chain(&mut scene.environment.map)
}
