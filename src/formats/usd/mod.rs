//! USD, as text, binary or a package. openusd composes the stage. It becomes Y-up and metric.

mod assets;
mod binding;
mod class_arcs;
mod crate_file;
mod curves;
mod graph;
mod light;
mod materials;
mod mesh;
mod preview_surface;
mod shapes;
mod skin;
mod text_file;
mod transform;
mod traverse;
mod values;
mod variants;

use crate::formats::common::context::{ReadContext, guarded};
use crate::formats::common::input::Input;
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model};
use crate::formats::common::snapshot::Animated;
use crate::formats::{Up, images};
use crate::scene::error::{Error, Result};
use crate::scene::placement::rotation_of;
use crate::scene::{Environment, EnvironmentSource};
use assets::{Assets, SharedAssets, identifier};
use glam::{DAffine3, DVec3};
use graph::Graph;
use materials::Materials;
use openusd::pcp;
use openusd::sdf;
use openusd::usd::Stage;
use std::path::Path;
use std::rc::Rc;
use traverse::{Found, Inherited, Traversal};
use values::{Values, failed, numbers, word};

/// Parsing and composing recurse once for each level of nesting.
const STACK_BYTES: usize = 64 << 20;

pub fn read(_: Input, path: &Path, choices: &Choices, context: &ReadContext) -> Result<Model> {
    let read = || {
        let assets = Rc::new(Assets::default());
        let model = guarded(|| read_stage(&assets, path, choices, context));
        let is_root = |file: &Path| identifier(file) == identifier(path);
        for file in assets.files().iter().filter(|it| !is_root(it)) {
            context.open(file).map_err(|e| e.in_file(file))?;
        }
        model.map_err(|error| match assets.fault().unwrap_or(error) {
            own if own.file.as_deref().is_some_and(is_root) => Error { file: None, ..own },
            other => other,
        })
    };
    stacker::grow(STACK_BYTES, read)
}

fn read_stage(
    assets: &Rc<Assets>,
    path: &Path,
    choices: &Choices,
    context: &ReadContext,
) -> Result<Model> {
    let builder = Stage::builder().resolver(SharedAssets(assets.clone()));
    let stage = &builder.open(&identifier(path)).map_err(failed)?;
    let metadata = |name| stage.stage_metadata(name).map_err(failed);
    let number = |name| metadata(name).map(|it| it.and_then(|it| numbers(&it).pop()));
    let meters_per_unit = number("metersPerUnit")?
        .filter(|it| *it > 0.0)
        .unwrap_or(0.01);
    let up = match metadata("upAxis")?.and_then(word).as_deref() {
        Some("Z") => Up::Z,
        _ => Up::Y,
    };
    let root = Values {
        prim: stage.prim(sdf::Path::abs_root()),
        start: stage.start_time_code(),
    };
    let traverse = |context, subdivision| {
        let materials = Materials::new(assets, path, context);
        let mut traversal = Traversal {
            assets,
            path,
            context,
            meters_per_unit,
            subdivision,
            materials,
            found: Found::default(),
        };
        let roots = traversal.children(&root, &Inherited::default());
        check_composition(stage, path, context)?;
        roots.map(|roots| (roots, traversal))
    };
    // One choice can bring further variants. What is not chosen must leave no warning.
    let unheard = &ReadContext::default();
    for wanted in choices.variant.iter().flat_map(|it| it.split(',')) {
        variants::select(stage, &traverse(unheard, 0)?.1.found.variants, wanted)?;
    }
    let (roots, mut traversal) = traverse(context, choices.subdivision)?;
    let to_world = up.upright().as_daffine3() * DAffine3::from_scale(DVec3::splat(meters_per_unit));
    let environment = environment(&traversal, up)?;
    let mut keys = std::mem::take(&mut traversal.found.keys);
    keys.sort_unstable_by(f64::total_cmp);
    keys.dedup();
    let graph = Graph {
        roots,
        to_world,
        meters_per_unit,
        start: root.start,
        end: number("endTimeCode")?.unwrap_or(f64::INFINITY),
        codes_per_second: stage.time_codes_per_second(),
        keys,
    };
    limits::PRIMS.check(graph.roots.iter().map(|it| it.count).sum::<usize>())?;
    traversal.found.flaws.report(path, context)?;
    let model = graph.at(0.0, true)?.into_model(&traversal.materials.all)?;
    let variants = traversal.found.variants.into_keys().collect();
    Ok(Model {
        variants,
        environment,
        ..model
    }
    .animated_by(graph))
}

/// What is missing costs a warning. A damaged layer or a cycle refuses the stage.
fn check_composition(stage: &Stage, path: &Path, context: &ReadContext) -> Result<()> {
    use pcp::Error::{
        ArcCycle, MalformedLayer, MalformedSublayer, SublayerCycle, UnresolvedLayer,
        UnresolvedSublayer,
    };
    for error in stage.composition_errors() {
        match error {
            ArcCycle(_)
            | SublayerCycle { .. }
            | MalformedLayer { .. }
            | MalformedSublayer { .. } => return Err(failed(error)),
            UnresolvedLayer { asset_path, .. } | UnresolvedSublayer { asset_path, .. } => {
                context.warn(
                    path,
                    format!("the layer {asset_path:?} is missing, and is left out"),
                );
            }
            other => context.warn(path, format!("left out: {other}")),
        }
    }
    Ok(())
}

/// The first dome light.
fn environment(traversal: &Traversal, up: Up) -> Result<Option<Environment>> {
    let Traversal {
        assets,
        path,
        context,
        found,
        ..
    } = traversal;
    let Some((color, file, transform, pole)) = found.domes.first() else {
        return Ok(None);
    };
    if found.domes.len() > 1 {
        context.warn(path, "only the first dome light shines");
    }
    let image = file
        .as_ref()
        .map(|it| assets.image(it, path, context))
        .transpose()?;
    let Some((image, file)) = image.flatten() else {
        return Ok(Some(Environment::constant(*color)));
    };
    let mut turn = up.upright().as_daffine3() * *transform;
    if pole == "Z" || pole == "scene" && up == Up::Z {
        turn *= Up::Z.upright().as_daffine3().inverse();
    }
    // The middle of USD's map faces its +Z, and that of claro's faces +X.
    let orientation =
        rotation_of(&turn) * glam::Quat::from_rotation_y(-std::f32::consts::FRAC_PI_2);
    let upright = Environment {
        color: *color,
        map: Some(images::to_radiance(image, context)?),
        source: Some(EnvironmentSource::File(if Assets::is_packaged(&file) {
            path.into()
        } else {
            file
        })),
        ..Environment::default()
    };
    Ok(Some(upright.with_orientation(orientation)))
}
