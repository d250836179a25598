//! 3MF: the core specification, with its extensions for materials and for production.

mod parse;
mod properties;

use crate::formats::Up;
use crate::formats::common::archive::{Archive, normalized};
use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::input::{Input, text};
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model, stem};
use crate::formats::common::offset::recentred;
use crate::formats::common::snapshot::{Part, Snapshot};
use crate::geometry::{Face, Polygons};
use crate::scene::error::{Result, bail, fault};
use glam::{DAffine3, DVec3, Vec2, Vec4};
use parse::{Document, Object, Reference};
use properties::Materials;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    let archive = &Archive::open(input.whole()?)?;
    let mut package = Package {
        archive,
        path,
        context,
        documents: HashMap::new(),
        objects: HashMap::new(),
        materials: Materials::new(archive, path, context),
        flaws: Flaws::default(),
        triangles: 0,
    };
    let root = root_part(archive)?;
    let (_, document) = package.document(&root)?;
    let build = package.assembly(&root, &document.build, 0)?;
    package.flaws.report(path, context)?;
    let scale = DAffine3::from_scale(DVec3::splat(document.meters_per_unit));
    let mut snapshot = Snapshot::default();
    build.place(
        Up::Z.upright().as_daffine3() * scale,
        &stem(path),
        &mut snapshot.parts,
    );
    snapshot.into_model(&package.materials.all)
}

/// The name of the model that the package's relationships point to.
fn root_part(archive: &Archive) -> Result<String> {
    const RELATIONSHIPS: &str = "_rels/.rels";
    let mut root = None;
    let found = parse::for_each_element(&text(&archive.read(RELATIONSHIPS)?), |_, element| {
        if element
            .text("Type")
            .is_some_and(|it| it.ends_with("/3dmodel"))
        {
            root = root.take().or(element.text("Target").map(normalized));
        }
        Ok(())
    });
    found.map_err(|e| e.about(RELATIONSHIPS))?;
    root.ok_or_else(|| fault!("it is not 3MF: {RELATIONSHIPS} names no 3D model"))
}

/// An object, made once however often it is placed.
#[derive(Default)]
struct Assembly {
    name: String,
    parts: Vec<Part>,
    components: Vec<(Rc<Assembly>, DAffine3)>,
    /// What placing it makes. An empty object counts as one, since placing it takes time too.
    instances: usize,
    height: usize,
}

impl Assembly {
    /// An object without a name takes that of the one that it is in.
    fn place(&self, transform: DAffine3, outer_name: &str, parts: &mut Vec<Part>) {
        let name = if self.name.is_empty() {
            outer_name
        } else {
            &self.name
        };
        parts.extend(self.parts.iter().map(|part| Part {
            name: name.into(),
            transform: transform * part.transform,
            ..part.clone()
        }));
        for (component, inner) in &self.components {
            component.place(transform * *inner, name, parts);
        }
    }
}

struct Package<'a> {
    archive: &'a Archive,
    path: &'a Path,
    context: &'a ReadContext,
    /// By their parts' names, each with a number.
    documents: HashMap<String, (usize, Rc<Document>)>,
    /// By the number of their document and their id. `None` while one is being made.
    objects: HashMap<(usize, u32), Option<Rc<Assembly>>>,
    materials: Materials<'a>,
    flaws: Flaws,
    triangles: usize,
}

impl Package<'_> {
    fn document(&mut self, name: &str) -> Result<(usize, Rc<Document>)> {
        if !self.documents.contains_key(name) {
            let bytes = self.archive.read(name)?;
            self.context.spend(bytes.len(), 1)?;
            let document = parse::parse(&text(&bytes)).map_err(|e| e.about(name))?;
            document
                .skipped
                .iter()
                .for_each(|what| self.context.warn(self.path, what));
            self.documents
                .insert(name.into(), (self.documents.len(), Rc::new(document)));
        }
        Ok(self.documents[name].clone())
    }

    fn assembly(&mut self, part: &str, references: &[Reference], depth: usize) -> Result<Assembly> {
        let mut assembly = Assembly::default();
        for reference in references {
            let part = reference.path.as_deref().map_or(part.into(), normalized);
            let object = self.object(&part, reference.object, depth + 1)?;
            assembly.instances += object.instances.max(1);
            assembly.height = assembly.height.max(object.height + 1);
            limits::INSTANCES.check(assembly.instances)?;
            limits::COMPOSITION.check(assembly.height)?;
            assembly.components.push((object, reference.transform));
        }
        Ok(assembly)
    }

    fn object(&mut self, part: &str, id: u32, depth: usize) -> Result<Rc<Assembly>> {
        limits::COMPOSITION.check(depth)?;
        let (number, document) = self.document(part)?;
        if let Some(known) = self.objects.get(&(number, id)) {
            let cycle = || fault!("{part}: the object {id} is a component of itself");
            return known.clone().ok_or_else(cycle);
        }
        let Some(object) = document.objects.get(&id) else {
            bail!("{part}: the object {id} is missing");
        };
        self.objects.insert((number, id), None);
        let mut assembly = self.assembly(part, &object.components, depth)?;
        let parts = self.parts(&document, number, object);
        assembly.parts = parts.map_err(|e| e.about(format!("{part}: object {id}")))?;
        assembly.instances += assembly.parts.len();
        assembly.name = object.name.clone();
        let assembly = Rc::new(assembly);
        self.objects.insert((number, id), Some(assembly.clone()));
        Ok(assembly)
    }

    /// One for each material.
    fn parts(&mut self, document: &Document, number: usize, object: &Object) -> Result<Vec<Part>> {
        self.triangles += object.triangles.len();
        limits::TRIANGLES.check(self.triangles)?;
        let (offset, points) = recentred(object.vertices.len(), |i| object.vertices[i]);
        let corners = object.triangles.as_flattened().into();
        let mut polygons = Polygons {
            points,
            corners,
            ..Polygons::default()
        };
        let (mut materials, mut parts) = (Vec::new(), HashMap::new());
        for &property in &object.properties {
            let look = self.materials.appearance(document, number, property)?;
            let part = *parts.entry(look.material).or_insert_with(|| {
                materials.push(look.material);
                materials.len() as u32 - 1
            });
            let before = 3 * polygons.faces.len();
            extend_once_used(&mut polygons.colors, before, look.colors, Vec4::ONE);
            extend_once_used(&mut polygons.uvs[0], before, look.uvs, Vec2::ZERO);
            polygons.faces.push(Face { size: 3, part });
        }
        self.flaws.keep_sound(&mut polygons)?;
        let meshes = self.flaws.meshes(polygons, materials.len())?;
        let transform = DAffine3::from_translation(offset);
        let part = |(mesh, material)| Part {
            motion: None,
            name: String::new(),
            mesh: Some(mesh),
            material,
            transform,
        };
        Ok(meshes.into_iter().zip(materials).map(part).collect())
    }
}

/// An attribute takes no memory until a triangle has other values than `plain`.
fn extend_once_used<T: Copy + PartialEq>(all: &mut Vec<T>, before: usize, new: [T; 3], plain: T) {
    if !all.is_empty() || new != [plain; 3] {
        all.resize(before, plain);
        all.extend(new);
    }
}
