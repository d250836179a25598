//! Wavefront OBJ, with its MTL files. Each pair of a group and a material becomes a part.

mod census;
mod library;
mod material;
mod mesh;
mod opacity;
mod parse;

use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::input::Input;
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model, stem};
use crate::formats::common::names::{raw_text, shown};
use crate::scene::Mesh;
use crate::scene::error::{Result, bail};
use glam::{DVec3, Vec3};
use mesh::{Face, Vertices};
use parse::{Chunk, StateChange};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::Path;

/// Some exporters give each face a group. Past this many, only materials make parts.
const MOST_GROUPS: usize = 10_000;

fn read_chunks(
    input: Input,
    path: &Path,
    context: &ReadContext,
) -> Result<(Vec<Chunk>, Vertices, Flaws)> {
    census::check(path, input.size())?;
    let mut flaws = Flaws::default();
    let mut chunks = parse::parse(&raw_text(&input.whole()?), &mut flaws)?;
    let faces: usize = chunks.iter().map(|chunk| chunk.ends.len()).sum();
    let corners: usize = chunks.iter().map(|chunk| chunk.corners.len()).sum();
    if faces == 0 {
        flaws.report(path, context)?;
        bail!("it has no faces: it is not OBJ, is cut short, or holds only points or lines");
    }
    limits::TRIANGLES.check(corners - 2 * faces)?;
    let vertices = Vertices::take(&mut chunks, |what| context.warn(path, what));
    Ok((chunks, vertices, flaws))
}

/// All its faces as one mesh, with that mesh's offset; and whether it has materials. Smoothing groups do not count.
pub fn read_mesh(path: &Path, context: &ReadContext) -> Result<(Mesh, DVec3, bool)> {
    let (chunks, vertices, mut flaws) = read_chunks(context.open(path)?, path, context)?;
    let layout = Layout::new(&chunks, false);
    let has_materials = !layout.libraries.is_empty();
    let faces = layout.parts.into_iter().flat_map(|part| part.faces);
    let mut mesh = vertices.unsplit_mesh(
        &faces
            .map(|it| Face { smoothing: 0, ..it })
            .collect::<Vec<_>>(),
    );
    flaws.mend(&mut mesh);
    flaws.report(path, context)?;
    Ok((mesh, vertices.offset, has_materials))
}

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    let (chunks, vertices, mut flaws) = read_chunks(input, path, context)?;
    let mut layout = Layout::new(&chunks, true);
    if layout.parts.len() > MOST_GROUPS {
        layout = Layout::new(&chunks, false);
    }
    limits::INSTANCES.check(layout.parts.len())?;
    if let Some(what) = layout.skipped {
        context.warn(path, format!("{what} skipped"));
    }
    let (meshes, materials) = rayon::join(
        || {
            let meshes = layout
                .parts
                .par_iter()
                .map(|part| vertices.mesh(&part.faces));
            meshes.collect::<Result<Vec<_>>>()
        },
        || material::read(&layout.materials, &layout.libraries, path, context),
    );
    let (meshes, materials) = (meshes?, materials?);
    let (meshes, each): (Vec<_>, Vec<_>) = meshes.into_iter().unzip();
    each.into_iter().for_each(|it| flaws.add(it));
    flaws.report(path, context)?;
    let finish = |(material, name): (Option<_>, &&str)| {
        material.unwrap_or_else(|| {
            let mut neutral = crate::scene::InlineMaterial {
                name: shown(name),
                ..Default::default()
            };
            if !vertices.colors.is_empty() {
                neutral.base_color.factor = Vec3::ONE;
            }
            neutral
        })
    };
    let materials = materials.into_iter().zip(&layout.materials).map(finish);
    let parts = layout.parts.iter().zip(meshes).map(|(part, mesh)| {
        let names = [part.name, layout.materials[part.material]];
        let name = names.into_iter().find(|name| !name.is_empty());
        (
            name.map_or_else(|| stem(path), shown),
            mesh,
            part.material,
            glam::Affine3A::IDENTITY,
        )
    });
    Model::of_parts(parts, &materials.collect::<Vec<_>>(), vertices.offset)
}

struct FaceGroup<'a> {
    name: &'a str,
    material: usize,
    faces: Vec<Face<'a>>,
}

/// The file's faces, sorted into parts in the order in which those first appear.
#[derive(Default)]
struct Layout<'a> {
    parts: Vec<FaceGroup<'a>>,
    /// The names that faces use. An empty one stands for none.
    materials: Vec<&'a str>,
    libraries: Vec<&'a str>,
    /// The first thing that is not read.
    skipped: Option<&'a str>,
}

impl<'a> Layout<'a> {
    fn new(chunks: &'a [Chunk], by_group: bool) -> Self {
        let mut layout = Self::default();
        let (mut parts, mut materials) = (HashMap::new(), HashMap::new());
        let (mut object, mut group, mut material, mut smoothing) = ("", "", "", 0);
        for chunk in chunks {
            let changes = chunk.changes.iter().map(|(at, change)| (*at, Some(change)));
            let mut done = 0;
            for (at, change) in changes.chain([(chunk.ends.len(), None)]) {
                if at > done {
                    let material = *materials.entry(material).or_insert_with(|| {
                        layout.materials.push(material);
                        layout.materials.len() - 1
                    });
                    let part = *parts.entry((object, group, material)).or_insert_with(|| {
                        let name = if group.is_empty() { object } else { group };
                        layout.parts.push(FaceGroup {
                            name,
                            material,
                            faces: Vec::new(),
                        });
                        layout.parts.len() - 1
                    });
                    layout.parts[part].faces.extend((done..at).map(|face| {
                        let start = face.checked_sub(1).map_or(0, |last| chunk.ends[last]);
                        let corners = &chunk.corners[start..chunk.ends[face]];
                        Face { corners, smoothing }
                    }));
                    done = at;
                }
                match change {
                    Some(StateChange::Object(name)) if by_group => (object, group) = (name, ""),
                    Some(StateChange::Group(name)) if name == "default" => group = "",
                    Some(StateChange::Group(name)) if by_group => group = name,
                    Some(StateChange::Material(name)) => material = name,
                    Some(StateChange::Smoothing(number)) => smoothing = *number,
                    Some(StateChange::Library(names)) => layout.libraries.push(names),
                    Some(StateChange::Skipped(what)) => {
                        layout.skipped = layout.skipped.or(Some(what))
                    }
                    _ => {}
                }
            }
        }
        layout
    }
}
