//! A glTF primitive becomes a mesh, with what it needs to be morphed and skinned.

use super::accessor::{Component, width};
use super::compression;
use super::container::File;
use super::deform::{Deformable, Influence, Target};
use super::schema::{Attributes, Primitive, Root, get};
use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::geometry::renumber;
use crate::scene::error::{Result, bail, fault};
use crate::scene::{Mesh, SharedMesh};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub fn is_points_or_lines(primitive: &Primitive) -> bool {
    primitive.mode.unwrap_or(TRIANGLES) < TRIANGLES
}

pub fn is_surface(primitive: &Primitive) -> bool {
    !is_points_or_lines(primitive) && primitive.attributes.contains_key("POSITION")
}

/// Primitives with the same key have the same geometry, and share one mesh.
pub fn key(primitive: &Primitive) -> impl std::hash::Hash + Eq {
    let p = primitive;
    let draco = p.extensions.draco.as_ref().map(|draco| draco.buffer_view);
    (&p.attributes, &p.targets, p.indices, p.mode, draco)
}

/// The triangles that the accessors promise.
pub fn promised_triangles(root: &Root, primitive: &Primitive) -> Result<usize> {
    let index = primitive
        .indices
        .unwrap_or(primitive.attributes["POSITION"]);
    let count = get(&root.accessors, index, "accessor")?.count;
    Ok(match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => count / 3,
        _ => count.saturating_sub(2),
    })
}

/// The least that its indices, attributes and morph targets take once they are decoded.
pub fn promised_bytes(root: &Root, primitive: &Primitive) -> Result<usize> {
    const SIZES: [(&str, usize); 8] = [
        ("POSITION", 12),
        ("NORMAL", 12),
        ("TANGENT", 12),
        ("TEXCOORD_0", 8),
        ("TEXCOORD_1", 8),
        ("COLOR_0", 16),
        ("JOINTS_0", 16),
        ("WEIGHTS_0", 16),
    ];
    let count = |index| get(&root.accessors, index, "accessor").map(|accessor| accessor.count);
    let vertices = count(primitive.attributes["POSITION"])?;
    limits::VERTICES.check(vertices)?;
    let indices = primitive.indices.map(count).transpose()?;
    let size = |of: &Attributes, among: &[(&str, usize)]| -> usize {
        among
            .iter()
            .filter(|(name, _)| of.contains_key(*name))
            .map(|(_, size)| size)
            .sum()
    };
    let targets: usize = primitive
        .targets
        .iter()
        .map(|target| size(target, &SIZES[..3]))
        .sum();
    let is_sparing = indices.is_some_and(|indices| uses_few(indices, vertices));
    let each = if is_sparing {
        0
    } else {
        size(&primitive.attributes, &SIZES) + targets
    };
    Ok(vertices
        .saturating_mul(each)
        .saturating_add(4 * indices.unwrap_or(0)))
}

/// Whether to read only the vertices that the indices name, of an array that others share.
fn uses_few(indices: usize, vertices: usize) -> bool {
    indices < vertices / 2
}

/// Where a primitive's attributes come from.
struct Vertices<'a> {
    file: &'a File<'a>,
    primitive: &'a Primitive,
    draco: Option<draco_core::Mesh>,
    /// The vertices that are read, where the primitive uses few of an array that others share.
    only: Option<Vec<u32>>,
}

impl Vertices<'_> {
    fn stored<T: From<[f32; N]> + Copy + Send, const N: usize>(
        &self,
        from: &Attributes,
        name: &str,
    ) -> Result<Vec<T>> {
        let read = |&index| self.file.floats(index, self.only.as_deref());
        from.get(name).map_or(Ok(Vec::new()), read)
    }

    fn attribute<T: From<[f32; N]> + Copy + Send, const N: usize>(
        &self,
        name: &str,
    ) -> Result<Vec<T>> {
        let attributes = &self.primitive.attributes;
        let id = self
            .primitive
            .extensions
            .draco
            .as_ref()
            .and_then(|d| d.attributes.get(name));
        let (Some(mesh), Some(&id), Some(&index)) = (&self.draco, id, attributes.get(name)) else {
            return self.stored(attributes, name);
        };
        let accessor = get(&self.file.root.accessors, index, "accessor")?;
        let (component, width) = (
            Component::new(accessor.component_type)?,
            width::<N>(accessor)?,
        );
        let values = mesh
            .attribute_by_unique_id(id)
            .ok_or_else(|| fault!("its Draco data has no {name}"))?;
        self.file.context.spend(mesh.num_points(), size_of::<T>())?;
        let number = |x: &f32| {
            if accessor.normalized {
                component.normalize(*x)
            } else {
                *x
            }
        };
        let element = |e: &[f32]| T::from(std::array::from_fn(|i| e.get(i).map_or(1.0, number)));
        Ok(values
            .read_f32s(mesh.num_points(), width)
            .chunks_exact(width)
            .map(element)
            .collect())
    }

    fn triangles(&mut self, flaws: &mut Flaws) -> Result<Vec<[u32; 3]>> {
        let (file, primitive) = (self.file, self.primitive);
        let count = get(
            &file.root.accessors,
            primitive.attributes["POSITION"],
            "accessor",
        )?
        .count;

        if let Some(draco) = &primitive.extensions.draco {
            let declared = count.max(3 * promised_triangles(file.root, primitive)?);
            let mesh = self
                .draco
                .insert(compression::draco(file.view(draco.buffer_view)?, declared)?);
            return Ok(mesh.faces().iter().map(|face| face.map(|i| i.0)).collect());
        }
        let indices = match primitive.indices {
            Some(index) => file.indices(index)?,
            // The positions are read first, to prove that the count is real.
            None => (0..self.attribute::<[f32; 3], 3>("POSITION")?.len() as u32).collect(),
        };
        let mut triangles = match primitive.mode.unwrap_or(TRIANGLES) {
            TRIANGLES => indices.as_chunks().0.to_vec(),
            STRIP => (indices.windows(3).enumerate())
                .map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]])
                .collect(),
            FAN => indices
                .windows(3)
                .map(|w| [w[1], w[2], indices[0]])
                .collect(),
            mode => bail!("unknown primitive mode {mode}"),
        };
        flaws.keep_within(&mut triangles, count);
        if uses_few(indices.len(), count) {
            self.only = Some(renumber(triangles.as_flattened_mut()));
        }
        Ok(triangles)
    }
}

pub fn read(file: &File, primitive: &Primitive) -> Result<(Deformable, Flaws)> {
    let mut flaws = Flaws::default();
    let mut vertices = Vertices {
        file,
        primitive,
        draco: None,
        only: None,
    };
    let mut mesh = Mesh {
        triangles: vertices.triangles(&mut flaws)?,
        positions: vertices.attribute("POSITION")?,
        normals: vertices.attribute("NORMAL")?,
        tangents: vertices.attribute("TANGENT")?,
        uvs: [
            vertices.attribute("TEXCOORD_0")?,
            vertices.attribute("TEXCOORD_1")?,
        ],
        colors: vertices.attribute("COLOR_0")?,
        ..Mesh::default()
    };
    // Draco's data need not agree with its accessors.
    flaws.keep_within(&mut mesh.triangles, mesh.positions.len());
    flaws.mend(&mut mesh);
    let mesh = SharedMesh::new(mesh)?;
    let target = |target: &Attributes| {
        let mut offsets = |name| -> Result<_> {
            let mut offsets = vertices.stored(target, name)?;
            flaws.replace(&mut offsets, glam::Vec3::ZERO);
            Ok(offsets)
        };
        Ok(Target {
            positions: offsets("POSITION")?,
            normals: offsets("NORMAL")?,
            tangents: offsets("TANGENT")?,
        })
    };
    let sets = (0..).take_while(|set| primitive.attributes.contains_key(&format!("JOINTS_{set}")));
    let influence = |set| {
        let joints = vertices.attribute(&format!("JOINTS_{set}"))?;
        let weights = vertices.attribute(&format!("WEIGHTS_{set}"))?;
        if [joints.len(), weights.len()] != [mesh.positions.len(); 2] {
            bail!("it does not have joints and weights for every vertex");
        }
        Ok(Influence { joints, weights })
    };
    let deformable = Deformable {
        targets: primitive
            .targets
            .iter()
            .map(target)
            .collect::<Result<_>>()?,
        influences: sets.map(influence).collect::<Result<_>>()?,
        mesh,
    };
    Ok((deformable, flaws))
}
