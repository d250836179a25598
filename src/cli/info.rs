//! `claro info`: what a scene holds. It needs no device.

use super::Result;
use super::scene_args::SceneArgs;
use super::terminal::{print, print_json};
use crate::formats::ron::values::Position;
use crate::load::Loaded;
use crate::scene::{Projection, Scene};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A RON, Mitsuba or pbrt scene, or a glTF, GLB, USD, FBX, OBJ, PLY, STL, 3MF or VDB model [default: the built-in Cornell box]
    #[arg(value_name = "SCENE")]
    path: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let loaded = args.scene.load(args.path.as_deref(), None)?;
    let facts = facts(&loaded);
    if args.json {
        let warnings = ("warnings", json!(loaded.scene.warnings()));
        let all = facts
            .into_iter()
            .chain([warnings])
            .map(|(name, value)| (name.into(), value));
        return print_json(&Value::Object(all.collect()));
    }
    let said = facts
        .into_iter()
        .filter(|(_, value)| !value.is_null() && *value != json!([]));
    said.into_iter().try_for_each(|(name, value)| {
        print(format_args!(
            "{:20}{}",
            name.replace('_', " "),
            plain(&value)
        ))
    })
}

/// The triangles of each mesh, counted once however many instances it has.
pub fn distinct_triangles(scene: &Scene) -> Vec<u64> {
    let meshes = scene.instances().iter().filter_map(|it| scene.mesh_of(it));
    let meshes: HashSet<_> = meshes.collect();
    meshes.iter().map(|it| it.triangles.len() as u64).collect()
}

fn facts(loaded: &Loaded) -> Vec<(&'static str, Value)> {
    let Loaded {
        scene,
        files,
        animation,
        variants,
        animations,
        ..
    } = loaded;
    let (bounds, meshes, camera) = (scene.bounds(), distinct_triangles(scene), &scene.camera());
    let point = |point| Position::of(point, scene.offset()).0.to_array();
    let bounds = (!bounds.is_empty()).then(|| [bounds.min, bounds.max].map(point));
    let spheres = scene
        .instances()
        .iter()
        .filter(|it| scene.mesh_of(it).is_none());
    let glowing = scene
        .instances()
        .iter()
        .filter(|it| scene[it.material].emits());
    let instances = || scene.instances().iter();
    let segments: usize = instances()
        .filter_map(|it| Some(scene.mesh_of(it)?.curves.segments.len()))
        .sum();
    let volumes = instances().filter(|it| scene[it.material].has_volume());
    let fov = match camera.projection {
        Projection::Perspective { fov } | Projection::Fisheye { fov } => Some(short(fov)),
        Projection::Orthographic { .. } | Projection::Panorama => None,
    };
    vec![
        ("triangles", json!(scene.triangles())),
        ("distinct_triangles", json!(meshes.iter().sum::<u64>())),
        ("meshes", json!(meshes.len())),
        ("spheres", json!(spheres.count())),
        ("curve_segments", json!(segments)),
        (
            "volumes",
            json!(volumes.count() + scene.fog().iter().count()),
        ),
        ("instances", json!(scene.instances().len())),
        ("materials", json!(scene.materials().len())),
        ("emitters", json!(glowing.count())),
        ("lamps", json!(scene.lights().len())),
        ("bounds", json!(bounds)),
        ("eye", json!(point(camera.eye))),
        ("target", json!(point(camera.target))),
        ("fov", json!(fov)),
        (
            "cameras",
            scene.cameras().iter().map(|it| it.name.as_str()).collect(),
        ),
        ("size", json!(scene.render_defaults().size)),
        ("spp", json!(scene.render_defaults().samples)),
        ("max_bounces", json!(scene.render_defaults().max_bounces)),
        ("variants", json!(variants)),
        ("animations", json!(animations)),
        (
            "animation_seconds",
            json!(animation.as_ref().map(|it| short(it.duration()))),
        ),
        (
            "files",
            files.iter().map(|path| path.to_string_lossy()).collect(),
        ),
    ]
}

/// The number with no more digits than it has as an `f32`.
fn short(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::NAN)
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Array(items) => {
            let between = match items.first() {
                Some(Value::Array(_)) => " to ",
                Some(Value::Number(_)) => ",",
                _ => &format!("\n{:20}", ""),
            };
            items.iter().map(plain).collect::<Vec<_>>().join(between)
        }
        other => other.to_string(),
    }
}
