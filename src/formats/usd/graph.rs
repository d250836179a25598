//! What is kept of a stage: a tree that gives a snapshot at any time, and needs no layer.

use super::mesh::MeshSource;
use super::shapes::Solid;
use super::transform::Transform;
use super::values::{Track, vectors};
use crate::formats::common::flaws::Flaws;
use crate::formats::common::snapshot::{Animated, Part, Snapshot};
use crate::scene::{Camera, Light, NamedCamera, Projection, Result};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub struct Graph {
    pub roots: Arc<[Node]>,
    /// From the stage's units and axes to metres with Y up.
    pub to_world: DAffine3,
    pub meters_per_unit: f64,
    /// In time codes, like the keys.
    pub start: f64,
    pub end: f64,
    pub codes_per_second: f64,
    pub keys: Vec<f64>,
}

pub struct Node {
    pub name: String,
    pub transform: Transform,
    /// 1 while it is invisible.
    pub is_hidden: Track,
    pub content: Content,
    /// Instances share them.
    pub children: Arc<[Node]>,
    /// How many nodes it stands for, once its instances are expanded.
    pub count: usize,
}

pub enum Content {
    Nothing,
    /// With a material for each solid, or `None` to leave it out.
    Surface(Arc<Surface>, Vec<Option<usize>>),
    Light(Light),
    Camera(Box<Lens>),
    /// Its children are its prototypes.
    Instancer(Box<Instancer>),
}

pub struct Surface {
    /// At the start.
    pub solids: Vec<Solid>,
    /// If it deforms.
    pub source: Option<MeshSource>,
}

/// Its lengths are tenths of the stage's unit, but for the distance of the focus.
pub struct Lens {
    pub is_orthographic: bool,
    pub focal_length: Track,
    pub height: f64,
    pub f_stop: f64,
    pub focus: Track,
}

pub struct Instancer {
    /// Each instance's prototype and id.
    pub instances: Vec<(usize, i64)>,
    pub positions: Track,
    pub orientations: Track,
    pub scales: Track,
    pub hidden_ids: Track,
}

impl Lens {
    fn at(&self, time: f64, meters_per_unit: f64) -> Camera {
        let (focal_length, focus) = (
            self.focal_length.number(time, 50.0),
            self.focus.number(time, 0.0),
        );
        let meters = |units: f64| (units * meters_per_unit) as f32;
        let has_depth_of_field = self.f_stop > 0.0 && focus > 0.0;
        Camera {
            projection: match self.is_orthographic {
                true => Projection::Orthographic {
                    height: meters(0.1 * self.height),
                },
                false => Projection::Perspective {
                    fov: (2.0 * (0.5 * self.height).atan2(focal_length)).to_degrees() as f32,
                },
            },
            aperture: if has_depth_of_field {
                meters(0.05 * focal_length / self.f_stop)
            } else {
                0.0
            },
            focus: has_depth_of_field.then(|| meters(focus)),
            ..Camera::default()
        }
    }
}

impl Instancer {
    /// Each instance's prototype, its transform, and whether it shows.
    fn at(&self, time: f64) -> impl Iterator<Item = (usize, DAffine3, bool)> {
        let [positions, scales] =
            [&self.positions, &self.scales].map(|it| vectors(&it.at(time)).collect::<Vec<_>>());
        let rotations = self.orientations.rotations(time);
        let hidden: HashSet<_> = self
            .hidden_ids
            .held(time)
            .iter()
            .map(|&it| it as i64)
            .collect();
        self.instances
            .iter()
            .enumerate()
            .map(move |(i, &(prototype, id))| {
                let transform = DAffine3::from_scale_rotation_translation(
                    scales.get(i).copied().unwrap_or(DVec3::ONE),
                    rotations.get(i).copied().unwrap_or(DQuat::IDENTITY),
                    positions.get(i).copied().unwrap_or_default(),
                );
                (
                    prototype,
                    transform,
                    i < positions.len() && !hidden.contains(&id),
                )
            })
    }
}

struct Evaluation<'a> {
    graph: &'a Graph,
    time: f64,
    with_parts: bool,
    /// A surface is deformed once for all its instances.
    deformed: HashMap<*const Surface, Vec<Solid>>,
    snapshot: Snapshot,
}

impl Evaluation<'_> {
    fn visit(&mut self, node: &Node, parent: DAffine3, is_shown: bool) {
        let (graph, time) = (self.graph, self.time);
        let transform = if node.transform.resets {
            graph.to_world
        } else {
            parent
        } * node.transform.at(time);
        let is_shown = is_shown && node.is_hidden.held(time) != [1.0];
        let placed = |inner| {
            if is_shown {
                transform * inner
            } else {
                DAffine3::ZERO
            }
        };
        match &node.content {
            Content::Surface(surface, materials) if self.with_parts => {
                let deform = |source: &MeshSource| source.at(time, &mut Flaws::default()).ok();
                let solids = match surface.source.as_ref().filter(|_| time != graph.start) {
                    None => &surface.solids,
                    Some(source) => {
                        &*self
                            .deformed
                            .entry(Arc::as_ptr(surface))
                            .or_insert_with(|| {
                                deform(source).unwrap_or_else(|| surface.solids.clone())
                            })
                    }
                };
                let part = |((mesh, inner), material): (&Solid, &Option<usize>)| {
                    Some(Part {
                        name: node.name.clone(),
                        mesh: mesh.clone(),
                        material: (*material)?,
                        transform: placed(*inner),
                        motion: None,
                    })
                };
                self.snapshot
                    .parts
                    .extend(solids.iter().zip(materials).filter_map(part));
            }
            Content::Light(light) => self
                .snapshot
                .lights
                .push((light.clone(), placed(DAffine3::IDENTITY))),
            Content::Camera(lens) => {
                let camera = NamedCamera::new(&node.name, lens.at(time, graph.meters_per_unit));
                self.snapshot.cameras.push((camera, transform));
            }
            Content::Instancer(instancer) => {
                for (prototype, inner, shows) in instancer.at(time) {
                    if let Some(prototype) = node.children.get(prototype) {
                        self.visit(prototype, transform * inner, is_shown && shows);
                    }
                }
                return;
            }
            Content::Nothing | Content::Surface(..) => {}
        }
        node.children
            .iter()
            .for_each(|child| self.visit(child, transform, is_shown));
    }
}

impl Animated for Graph {
    fn key_times(&self) -> Vec<f32> {
        let seconds = |code: &f64| (code.min(self.end) - self.start) / self.codes_per_second;
        self.keys.iter().map(|it| seconds(it) as f32).collect()
    }

    fn at(&self, seconds: f32, with_parts: bool) -> Result<Snapshot> {
        let exact = self.start + f64::from(seconds) * self.codes_per_second;
        // A frame's seconds are rounded, and must not fall just before a step in visibility.
        let time = if seconds > 0.0 && (exact - exact.round()).abs() < 1e-3 {
            exact.round()
        } else {
            exact
        };
        let (deformed, snapshot) = Default::default();
        let mut evaluation = Evaluation {
            graph: self,
            time,
            with_parts,
            deformed,
            snapshot,
        };
        self.roots
            .iter()
            .for_each(|node| evaluation.visit(node, self.to_world, true));
        Ok(evaluation.snapshot)
    }
}
