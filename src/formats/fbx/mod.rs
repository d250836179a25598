//! FBX, binary and text, through ufbx. It becomes Y-up and metric.

mod conventions;
mod light;
mod material;
mod mesh;

use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::input::Input;
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model};
use crate::formats::common::snapshot::{Animated, Part, Snapshot};
use crate::scene::error::{Error, Result, fault, pick};
use crate::scene::{Camera, NamedCamera, Projection};
use conventions::affine;
use glam::{DAffine3, DVec3};
use mesh::Pieces;
use std::collections::HashMap;
use std::path::Path;
use ufbx::{CoordinateAxes, ErrorType, Node, WarningType};

pub fn read(input: Input, path: &Path, choices: &Choices, context: &ReadContext) -> Result<Model> {
    let scene = parse(&input.whole()?)?;
    context.spend(scene.metadata.result_memory_used, 1)?;
    limits::TRIANGLES.check(
        scene
            .meshes
            .iter()
            .map(|it| it.num_triangles)
            .sum::<usize>(),
    )?;
    let pieces = |it: &ufbx::Ref<Node>| {
        it.mesh
            .as_ref()
            .map_or(0, |it| it.material_parts.len().max(1))
    };
    limits::INSTANCES.check(scene.nodes.iter().map(pieces).sum::<usize>())?;
    warnings(&scene).for_each(|what| context.warn(path, what));

    let animations: Vec<&str> = scene
        .anim_stacks
        .iter()
        .map(|it| &*it.element.name)
        .collect();
    let chosen = choices
        .animation
        .as_deref()
        .map(|it| pick("animation", it, &animations));
    let stack = chosen.transpose()?.unwrap_or(0);
    let animations = animations.into_iter().map(Into::into).collect();
    let (mut flaws, mut meshes) = (Flaws::default(), HashMap::new());
    for mesh in &scene.meshes {
        let pieces = Pieces::new(mesh, &mut flaws);
        let about = |e: Error| e.about(format!("mesh {:?}", mesh.element.name));
        meshes.insert(mesh.element.typed_id, pieces.map_err(about)?);
    }
    flaws.report(path, context)?;
    let materials = material::read(&scene, path, context)?;
    let mut file = File {
        scene,
        stack,
        meshes,
        middle: DVec3::ZERO,
    };
    let parts = file.snapshot(&file.scene, true).parts;
    file.middle = light::middle(&parts);
    let model = file.snapshot(&file.scene, true).into_model(&materials)?;
    Ok(Model {
        animations,
        ..model
    }
    .animated_by(file))
}

fn parse(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    // The best that deflate does is about a thousand to one.
    let memory_limit = (bytes.len() as u64 * 1024 + (256 << 20)).min(limits::DECODED.most) as usize;
    let allocator = || ufbx::AllocatorOpts {
        memory_limit,
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: limits::NESTING.most as u32,
        evaluate_skinning: true,
        use_blender_pbr_material: true,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ..Default::default()
    };
    ufbx::load_memory(bytes, options).map_err(failed)
}

fn failed(error: ufbx::Error) -> Error {
    let (description, info) = (&error.description, error.info());
    match error.type_ {
        ErrorType::TruncatedFile => fault!("it is cut short"),
        ErrorType::NodeDepthLimit => fault!(
            "it has over {} levels of nested nodes",
            limits::NESTING.most
        ),
        ErrorType::MemoryLimit => fault!("it is damaged, or unpacks to too much for its size"),
        ErrorType::UnsupportedVersion => fault!("its version of FBX, {info}, is not read"),
        _ => fault!(
            "it is cut short, damaged or not FBX: {}",
            format!("{description} {info}").trim()
        ),
    }
}

fn warnings(scene: &ufbx::Scene) -> impl Iterator<Item = String> {
    use WarningType::{BadUnicode, DuplicateConnection};
    let mended = scene.metadata.warnings.iter();
    let mended = mended.filter(|it| !matches!(it.type_, BadUnicode | DuplicateConnection));
    let has_lines = scene
        .meshes
        .iter()
        .any(|it| it.num_point_faces + it.num_line_faces > 0);
    let has_curves = !scene.line_curves.is_empty() || !scene.nurbs_curves.is_empty();
    let left_out = [
        (
            has_lines || has_curves,
            "points and lines have no surface, and are skipped",
        ),
        (
            !scene.nurbs_surfaces.is_empty(),
            "NURBS surfaces are left out; export them as meshes",
        ),
        (
            !scene.cache_deformers.is_empty(),
            "geometry caches are left out",
        ),
        (
            !scene.constraints.is_empty(),
            "constraints are not applied; bake them into the animation",
        ),
    ];
    let left_out = left_out.into_iter().filter(|it| it.0).map(|it| it.1.into());
    mended
        .map(|it| format!("it may be damaged: {}", it.description))
        .chain(left_out)
        .chain(light::warnings(scene).map(Into::into))
}

struct File {
    scene: ufbx::SceneRoot,
    stack: usize,
    /// At rest, by their number.
    meshes: HashMap<u32, Pieces>,
    /// Where lights that do not fall off as real ones do have the brightness that the file means.
    middle: DVec3,
}

/// Hiding a node hides all below it. A group of levels of detail shows its first.
fn is_shown(node: &Node) -> bool {
    std::iter::successors(Some(node), |it| it.parent.as_deref()).all(|node| {
        let group = node
            .parent
            .as_ref()
            .filter(|it| it.attrib_type == ufbx::ElementType::LodGroup);
        let first = group.and_then(|it| it.children.first());
        node.visible && first.is_none_or(|it| it.element.typed_id == node.element.typed_id)
    })
}

impl File {
    /// `scene` is the file's own, or that at some moment.
    fn snapshot(&self, scene: &ufbx::Scene, with_parts: bool) -> Snapshot {
        let mut snapshot = Snapshot::default();
        let is_at_rest = std::ptr::eq(scene, &*self.scene);
        for node in &scene.nodes {
            let name = || node.element.name.to_string();
            let placed = |transform| {
                if is_shown(node) {
                    transform
                } else {
                    DAffine3::ZERO
                }
            };
            if let Some(mesh) = node.mesh.as_ref().filter(|_| with_parts) {
                let rest = &self.meshes[&mesh.element.typed_id];
                let deforms = !is_at_rest && !mesh.all_deformers.is_empty();
                let posed = deforms
                    .then(|| Pieces::new(mesh, &mut Flaws::default()).ok())
                    .flatten();
                let pieces = posed.as_ref().unwrap_or(rest);
                let to_world = match mesh.skinned_is_local {
                    true => affine(&node.geometry_to_world),
                    false => DAffine3::IDENTITY,
                };
                let transform = placed(to_world * DAffine3::from_translation(pieces.offset));
                snapshot
                    .parts
                    .extend(pieces.meshes.iter().map(|(slot, mesh)| Part {
                        motion: None,
                        name: name(),
                        mesh: Some(mesh.clone()),
                        material: material::index(node.materials.get(*slot).map(|it| &**it), scene),
                        transform,
                    }));
            }
            if let Some(light) = &node.light {
                let (light, transform) = light::convert(light, node, scene, self.middle);
                snapshot.lights.push((light, placed(transform)));
            }
            if let Some(camera) = &node.camera {
                let transform = affine(&node.node_to_world);
                let projection = match camera.projection_mode {
                    ufbx::ProjectionMode::Perspective => Projection::Perspective {
                        fov: camera.field_of_view_deg.y as f32,
                    },
                    ufbx::ProjectionMode::Orthographic => Projection::Orthographic {
                        height: (camera.orthographic_size.y * scene.settings.unit_meters) as f32,
                    },
                };
                let lens = Camera {
                    projection,
                    ..Camera::default()
                };
                snapshot
                    .cameras
                    .push((NamedCamera::new(name(), lens), transform));
            }
        }
        snapshot
    }
}

impl Animated for File {
    fn key_times(&self) -> Vec<f32> {
        let Some(stack) = self.scene.anim_stacks.get(self.stack) else {
            return Vec::new();
        };
        let values = stack.layers.iter().flat_map(|it| &it.anim_values);
        let curves = values.flat_map(|it| it.curves.iter().flatten());
        let keys = curves
            .filter(|it| it.keyframes.len() > 1)
            .flat_map(|it| &it.keyframes);
        let (begin, end) = (stack.time_begin, stack.time_end);
        let end = if end > begin { end } else { f64::INFINITY };
        let mut times: Vec<_> = keys.map(|it| (it.time.min(end) - begin) as f32).collect();
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        times
    }

    fn at(&self, seconds: f32, with_parts: bool) -> Result<Snapshot> {
        let stack = &self.scene.anim_stacks[self.stack];
        let options = ufbx::EvaluateOpts {
            evaluate_skinning: with_parts,
            ..Default::default()
        };
        let time = stack.time_begin + f64::from(seconds);
        let scene =
            ufbx::evaluate_scene(&self.scene, &stack.anim, time, options).map_err(failed)?;
        Ok(self.snapshot(&scene, with_parts))
    }
}
