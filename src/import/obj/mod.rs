//! Wavefront OBJ, with its MTL files. Each pair of a group and a material becomes a part.

mod census;
mod library;
mod material;
mod mesh;
mod parse;

use super::error::{Result, bail};
use super::input::{Input, text};
use super::limits;
use super::model::{Model, stem};
use super::session::Session;
use glam::Vec3;
use mesh::{Face, Vertices};
use parse::{Change, Piece};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::Path;

/// Some exporters give each face a group. Past this many, only materials make parts.
const MOST_GROUPS: usize = 10_000;

pub fn read(input: Input, path: &Path, session: &Session) -> Result<Model> {
    census::check(path, input.size())?;
    let mut pieces = parse::parse(&text(&input.whole()?))?;
    let faces: usize = pieces.iter().map(|piece| piece.ends.len()).sum();
    let corners: usize = pieces.iter().map(|piece| piece.corners.len()).sum();
    if faces == 0 {
        bail!("it has no faces: it is not OBJ, is cut short, or holds only points or lines");
    }
    limits::TRIANGLES.check(corners - 2 * faces)?;
    let vertices = Vertices::take(&mut pieces);
    let mut layout = Layout::new(&pieces, true);
    if layout.parts.len() > MOST_GROUPS {
        layout = Layout::new(&pieces, false);
    }
    limits::INSTANCES.check(layout.parts.len())?;
    if let Some(what) = layout.skipped {
        session.warn(path, format!("{what} skipped"));
    }
    let (meshes, materials) = rayon::join(
        || {
            let meshes = layout
                .parts
                .par_iter()
                .map(|part| vertices.mesh(&part.faces));
            meshes.collect::<Result<Vec<_>>>()
        },
        || material::read(&layout.materials, &layout.libraries, path, session),
    );
    let (meshes, materials) = (meshes?, materials?);
    let finish = |(material, name): (Option<_>, &&str)| {
        material.unwrap_or_else(|| {
            let mut neutral = crate::scene::Material {
                name: (*name).into(),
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
            name.map_or_else(|| stem(path), Into::into),
            mesh,
            part.material,
        )
    });
    Ok(Model::of_parts(parts, materials.collect()))
}

struct Part<'a> {
    name: &'a str,
    material: usize,
    faces: Vec<Face<'a>>,
}

/// The file's faces, sorted into parts in the order in which those first appear.
#[derive(Default)]
struct Layout<'a> {
    parts: Vec<Part<'a>>,
    /// The names that faces use. An empty one stands for none.
    materials: Vec<&'a str>,
    libraries: Vec<&'a str>,
    /// The first thing that is not read.
    skipped: Option<&'a str>,
}

impl<'a> Layout<'a> {
    fn new(pieces: &'a [Piece], by_group: bool) -> Self {
        let mut layout = Self::default();
        let (mut parts, mut materials) = (HashMap::new(), HashMap::new());
        let (mut object, mut group, mut material, mut smoothing) = ("", "", "", 0);
        for piece in pieces {
            let changes = piece.changes.iter().map(|(at, change)| (*at, Some(change)));
            let mut done = 0;
            for (at, change) in changes.chain([(piece.ends.len(), None)]) {
                if at > done {
                    let material = *materials.entry(material).or_insert_with(|| {
                        layout.materials.push(material);
                        layout.materials.len() - 1
                    });
                    let part = *parts.entry((object, group, material)).or_insert_with(|| {
                        let name = if group.is_empty() { object } else { group };
                        layout.parts.push(Part {
                            name,
                            material,
                            faces: Vec::new(),
                        });
                        layout.parts.len() - 1
                    });
                    layout.parts[part].faces.extend((done..at).map(|face| {
                        let start = face.checked_sub(1).map_or(0, |last| piece.ends[last]);
                        let corners = &piece.corners[start..piece.ends[face]];
                        Face { corners, smoothing }
                    }));
                    done = at;
                }
                match change {
                    Some(Change::Object(name)) if by_group => (object, group) = (name, ""),
                    Some(Change::Group(name)) if name == "default" => group = "",
                    Some(Change::Group(name)) if by_group => group = name,
                    Some(Change::Material(name)) => material = name,
                    Some(Change::Smoothing(number)) => smoothing = *number,
                    Some(Change::Library(names)) => layout.libraries.push(names),
                    Some(Change::Skipped(what)) => layout.skipped = layout.skipped.or(Some(what)),
                    _ => {}
                }
            }
        }
        layout
    }
}
