//! Turns the prims of a composed stage into a graph. A prototype is visited once for all its instances.

use super::assets::Assets;
use super::binding::Bindings;
use super::graph::{Content, Instancer, Lens, Node, Surface};
use super::light::{self, Emitter};
use super::materials::{Materials, constant_color};
use super::mesh::{MeshSource, Primvars, interpolation};
use super::transform::Transform;
use super::values::{Track, Values, failed, word};
use super::variants::{self, Variants};
use super::{curves, shapes};
use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::formats::grids::{GridFile, boxed};
use crate::formats::ies;
use crate::scene::error::{Error, Result, bail};
use crate::scene::{InlineMaterial, Mesh, SharedMesh};
use glam::{DAffine3, Vec3};
use openusd::sdf::{self, AssetPath, Value};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// A stage may have so many prims outside its instances, and one more for each `BYTES_PER_PRIM` of its layers.
const PRIMS: usize = 50_000;
const BYTES_PER_PRIM: usize = 8;

/// What a prim takes from those above it.
#[derive(Clone, Default)]
pub struct Inherited {
    bindings: Bindings,
    display_color: Option<Vec3>,
    /// At all times.
    is_invisible: bool,
    /// Whether its purpose is `guide` or `proxy`.
    is_stand_in: bool,
    depth: usize,
}

/// A prototype, and all of `Inherited` that changes how it looks.
type PrototypeKey = (
    sdf::Path,
    Option<(sdf::Path, bool)>,
    Option<[u32; 3]>,
    [bool; 2],
);

pub struct Traversal<'a> {
    pub assets: &'a Assets,
    pub path: &'a Path,
    pub context: &'a ReadContext,
    pub meters_per_unit: f64,
    pub subdivision: u32,
    pub materials: Materials<'a>,
    pub found: Found,
}

#[derive(Default)]
pub struct Found {
    pub flaws: Flaws,
    pub variants: Variants,
    pub keys: Vec<f64>,
    pub domes: Vec<(Vec3, Option<AssetPath>, DAffine3, String)>,
    prototypes: HashMap<PrototypeKey, Arc<[Node]>>,
    surfaces: HashMap<(sdf::Path, Vec<Primvars>), Arc<Surface>>,
    /// Those whose prototypes are being visited.
    instancers: Vec<sdf::Path>,
    prims: usize,
    triangles: u64,
}

impl Traversal<'_> {
    fn warn(&self, what: &str) {
        self.context.warn(self.path, what);
    }

    fn keep<'t>(&mut self, tracks: impl IntoIterator<Item = &'t Track>) -> Result<()> {
        tracks.into_iter().try_for_each(|track| {
            self.found.keys.extend(track.times());
            self.context.spend(track.bytes(), 1)
        })
    }

    pub fn children(&mut self, prim: &Values, inherited: &Inherited) -> Result<Arc<[Node]>> {
        let shared = prim
            .prim
            .prototype()
            .map_err(failed)?
            .zip(inherited.bindings.summary());
        let Some((prototype, binding)) = shared else {
            return self.nodes(&prim.children()?, inherited);
        };
        let color = inherited
            .display_color
            .map(|it| it.to_array().map(f32::to_bits));
        let key = (
            prototype,
            binding,
            color,
            [inherited.is_invisible, inherited.is_stand_in],
        );
        if !self.found.prototypes.contains_key(&key) {
            let nodes = self.nodes(&prim.at(&key.0).children()?, inherited)?;
            self.found.prototypes.insert(key.clone(), nodes);
        }
        Ok(self.found.prototypes[&key].clone())
    }

    fn nodes(&mut self, prims: &[Values], inherited: &Inherited) -> Result<Arc<[Node]>> {
        prims.iter().map(|it| self.node(it, inherited)).collect()
    }

    fn node(&mut self, prim: &Values, above: &Inherited) -> Result<Node> {
        self.found.prims += 1;
        let most = PRIMS + self.assets.bytes.get() / BYTES_PER_PRIM;
        if self.found.prims > most {
            bail!(
                "its references make over {most} prims, the limit for layers of its size; make them instanceable"
            );
        }
        limits::NESTING.check(above.depth)?;
        let about = |e: Error| e.about(prim.prim.path());
        let kind = &prim.kind().map_err(about)?;
        let (mut node, inherited) = self.own(prim, kind, above).map_err(about)?;
        node.children = match (&node.content, kind.as_str()) {
            (Content::Instancer(_), _) => self.prototypes(prim, &inherited)?,
            (_, "Material" | "PointInstancer") => node.children,
            _ => self.children(prim, &inherited)?,
        };
        node.count += match &node.content {
            Content::Instancer(it) => it
                .instances
                .iter()
                .map(|it| node.children.get(it.0).map_or(1, |it| it.count))
                .sum::<usize>(),
            _ => node.children.iter().map(|it| it.count).sum(),
        };
        limits::PRIMS.check(node.count)?;
        Ok(node)
    }

    /// The node without its children, and what those inherit.
    fn own(&mut self, prim: &Values, kind: &str, above: &Inherited) -> Result<(Node, Inherited)> {
        variants::gather(prim, &mut self.found.variants)?;
        let hides = |it: &Value| vec![f64::from(word(it.clone()).as_deref() == Some("invisible"))];
        let (is_hidden, transform) = (prim.track_of("visibility", hides)?, Transform::read(prim)?);
        self.keep(transform.tracks().chain([&is_hidden]))?;
        let inherited = Inherited {
            bindings: above.bindings.with(prim)?,
            display_color: constant_color(prim, "displayColor")?.or(above.display_color),
            is_invisible: above.is_invisible
                || !is_hidden.changes() && is_hidden.held(prim.start) == [1.0],
            is_stand_in: prim
                .word("purpose")?
                .map_or(above.is_stand_in, |it| it == "guide" || it == "proxy"),
            depth: above.depth + 1,
        };
        let content = match kind {
            "Camera" => self.camera(prim)?,
            _ if inherited.is_invisible || inherited.is_stand_in => Content::Nothing,
            "Mesh" => self.mesh(prim, &inherited)?,
            "PointInstancer" => self.instancer(prim)?,
            "Volume" => self.volume(prim)?,
            "Points" | "HermiteCurves" | "NurbsCurves" | "NurbsPatch" | "TetMesh" => {
                self.warn(&format!("prims of the type {kind} are left out"));
                Content::Nothing
            }
            _ => self.shape_or_light(prim, kind, &inherited)?,
        };
        let count = match &content {
            Content::Surface(_, materials) => materials.len(),
            _ => 1,
        };
        let node = Node {
            name: prim.name(),
            transform,
            is_hidden,
            content,
            children: Arc::default(),
            count,
        };
        Ok((node, inherited))
    }

    fn mesh(&mut self, prim: &Values, inherited: &Inherited) -> Result<Content> {
        let bound = inherited.bindings.material(prim.prim.path());
        let mut parts = vec![self.materials.of(prim, bound, inherited.display_color)?];
        let mut subsets = Vec::new();
        for child in prim.children()? {
            let bindings = inherited.bindings.with(&child)?;
            let own = bindings.material(child.prim.path());
            let has_faces = child.word("elementType")?.is_none_or(|it| it == "face");
            if child.kind()? == "GeomSubset" && has_faces && own != bound {
                parts.push(self.materials.of(prim, own, inherited.display_color)?);
                subsets.push(child);
            }
        }
        if bound.is_none()
            && prim
                .numbers("primvars:displayOpacity")?
                .iter()
                .any(|&it| it < 1.0)
        {
            self.warn("display opacity is left out");
        }
        let (materials, primvars): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let key = (prim.prim.path().clone(), primvars);
        if !self.found.surfaces.contains_key(&key) {
            let source = MeshSource::read(prim, &subsets, &key.1, self.subdivision, &|it| {
                self.warn(it)
            })?;
            self.found.triangles = self.found.triangles.saturating_add(source.triangles());
            limits::TRIANGLES.check(self.found.triangles)?;
            self.keep(source.tracks())?;
            let solids = source.at(prim.start, &mut self.found.flaws)?;
            let deforms = source.tracks().any(Track::changes);
            let surface = Surface {
                solids,
                source: deforms.then_some(source),
            };
            self.found.surfaces.insert(key.clone(), Arc::new(surface));
        }
        let surface = self.found.surfaces[&key].clone();
        let has_faces =
            |it: &shapes::Solid| it.0.as_ref().is_some_and(|it| !it.triangles.is_empty());
        let materials = surface
            .solids
            .iter()
            .zip(materials)
            .map(|(solid, it)| has_faces(solid).then_some(it));
        Ok(Content::Surface(surface.clone(), materials.collect()))
    }

    fn shape_or_light(
        &mut self,
        prim: &Values,
        kind: &str,
        inherited: &Inherited,
    ) -> Result<Content> {
        let solid = match kind {
            "BasisCurves" => Some((
                Some(SharedMesh::new(curves::read(prim, &|it| self.warn(it))?)?),
                DAffine3::IDENTITY,
            )),
            _ => shapes::read(prim, kind)?,
        };
        let read_profile = |asset: &AssetPath| {
            let file = self.assets.plain_file(asset, self.path, self.context);
            file.map(|it| ies::read(&it, self.context)).transpose()
        };
        let (solid, material) = if let Some(solid) = solid {
            let bound = inherited.bindings.material(prim.prim.path());
            (
                solid,
                self.materials.of(prim, bound, inherited.display_color)?.0,
            )
        } else {
            match light::read(prim, kind, self.meters_per_unit, &read_profile, &|it| {
                self.warn(it)
            })? {
                None => return Ok(Content::Nothing),
                Some(Emitter::Punctual(light)) => return Ok(Content::Light(light)),
                Some(Emitter::Dome(color, map, transform)) => {
                    let pole = prim
                        .word("poleAxis")?
                        .unwrap_or(if kind == "DomeLight" { "Y" } else { "scene" }.into());
                    self.found.domes.push((color, map, transform, pole));
                    return Ok(Content::Nothing);
                }
                Some(Emitter::Area(solid, radiance)) => {
                    let material = InlineMaterial {
                        name: prim.name(),
                        ..InlineMaterial::emissive(radiance)
                    };
                    (solid, self.materials.add(material))
                }
            }
        };
        let surface = Surface {
            solids: vec![solid],
            source: None,
        };
        Ok(Content::Surface(Arc::new(surface), vec![Some(material)]))
    }

    /// Grey smoke of its field `density`, or of its first.
    fn volume(&mut self, prim: &Values) -> Result<Content> {
        let named = prim.targets("field:density")?.first().map(|it| prim.at(it));
        let Some(field) = named.or(prim.children()?.into_iter().next()) else {
            return Ok(Content::Nothing);
        };
        let file = match field.value("filePath")? {
            Some(Value::AssetPath(asset)) => {
                self.assets.plain_file(&asset, self.path, self.context)
            }
            _ => None,
        };
        let Some(file) = file else {
            return Ok(Content::Nothing);
        };
        self.warn("a volume is grey smoke of its density, whatever its material");
        let name = field.word("fieldName")?.filter(|it| !it.is_empty());
        let mut material =
            InlineMaterial::volume(self.meters_per_unit.recip() as f32, Vec3::splat(0.8));
        material.grids.density =
            Some(GridFile::open(&file, self.context)?.grid(name.as_deref(), None)?);
        material.name = prim.name();
        let (material, size) = boxed(material);
        let transform = Transform::read(&field)?.at(prim.start) * size.as_daffine3();
        let surface = Surface {
            solids: vec![(Some(SharedMesh::new(Mesh::cube())?), transform)],
            source: None,
        };
        Ok(Content::Surface(
            Arc::new(surface),
            vec![Some(self.materials.add(material))],
        ))
    }

    fn camera(&mut self, prim: &Values) -> Result<Content> {
        if prim.number("horizontalApertureOffset", 0.0)? != 0.0
            || prim.number("verticalApertureOffset", 0.0)? != 0.0
        {
            self.warn("a camera's aperture offset is left out");
        }
        let lens = Lens {
            is_orthographic: prim.word("projection")?.as_deref() == Some("orthographic"),
            focal_length: prim.track("focalLength")?,
            height: prim.number("verticalAperture", 15.2908)?,
            f_stop: prim.number("fStop", 0.0)?,
            focus: prim.track("focusDistance")?,
        };
        self.keep([&lens.focal_length, &lens.focus])?;
        Ok(Content::Camera(lens.into()))
    }

    fn instancer(&mut self, prim: &Values) -> Result<Content> {
        let prototypes = prim.track("protoIndices")?;
        if prototypes.changes() {
            self.warn("a point instancer keeps the instances that it has at the start");
        }
        if interpolation(prim, "primvars:displayColor")? != "constant" {
            self.warn("the colours of a point instancer's instances are left out");
        }
        let (prototypes, ids) = (prototypes.indices(prim.start), prim.numbers("ids")?);
        limits::INSTANCES.check(prototypes.len())?;
        let instance = |(i, prototype): (usize, u32)| {
            (
                prototype as usize,
                ids.get(i).map_or(i as i64, |&it| it as i64),
            )
        };
        let precise = prim.has("orientationsf")?;
        let instancer = Instancer {
            instances: prototypes.into_iter().enumerate().map(instance).collect(),
            positions: prim.track("positions")?,
            orientations: prim.track(if precise {
                "orientationsf"
            } else {
                "orientations"
            })?,
            scales: prim.track("scales")?,
            hidden_ids: prim.track("invisibleIds")?,
        };
        self.keep([
            &instancer.positions,
            &instancer.orientations,
            &instancer.scales,
            &instancer.hidden_ids,
        ])?;
        Ok(Content::Instancer(instancer.into()))
    }

    fn prototypes(&mut self, instancer: &Values, inherited: &Inherited) -> Result<Arc<[Node]>> {
        let path = instancer.prim.path();
        if self.found.instancers.contains(path) {
            bail!("the point instancer {path} is among its own prototypes");
        }
        self.found.instancers.push(path.clone());
        let prims: Vec<_> = instancer
            .targets("prototypes")?
            .iter()
            .map(|it| instancer.at(it))
            .collect();
        let nodes = self.nodes(&prims, inherited);
        self.found.instancers.pop();
        nodes
    }
}
