//! PLY: one mesh, with normals, colours and texture coordinates where it has them.

mod body;
mod header;

use crate::formats::common::census;
use crate::formats::common::context::ReadContext;
use crate::formats::common::input::{Input, text};
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model, stem};
use crate::formats::common::words::unpadded;
use crate::geometry::{triangulate, vertex_colors};
use crate::scene::error::{Result, bail};
use crate::scene::validate;
use crate::scene::{InlineMaterial, Mesh, SharedMesh, Texture};
use body::{Binary, Numbers, Row, Text, rows};
use glam::{Vec2, Vec3, Vec4};
use header::{Element, Encoding, Header, Kind};
use std::ops::Range;
use std::path::Path;

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    // A header that is longer than the start, or in UTF-16, is judged below.
    if let Ok((header, offset)) = header::read(input.start()) {
        check_counts(&header)?;
        let length = body_length(&header, path, offset as u64..input.size())?;
        limits::TRIANGLES.check(header.triangles_in(length).unwrap_or(0))?;
    }
    let bytes = &input.whole()?[..];
    let decoded = encoding_rs::Encoding::for_bom(bytes).map(|_| text(bytes));
    let bytes = match (bytes.strip_prefix("\u{feff}".as_bytes()), &decoded) {
        (Some(rest), _) => rest,
        (None, Some(text)) => text.as_bytes(),
        (None, None) => bytes,
    };
    let (header, offset) = header::read(bytes)?;
    check_counts(&header)?;
    let contents = match header.encoding {
        Encoding::LittleEndian => Contents::read(&header, &mut Binary::<false>(&bytes[offset..]))?,
        Encoding::BigEndian => Contents::read(&header, &mut Binary::<true>(&bytes[offset..]))?,
        Encoding::Text => {
            let file = &*String::from_utf8_lossy(bytes);
            let body = &file[String::from_utf8_lossy(&bytes[..offset]).len()..];
            let mut numbers = Text::new(file, unpadded(body));
            let contents = Contents::read(&header, &mut numbers)?;
            numbers.end()?;
            contents
        }
    };
    let mut mesh = contents.mesh()?;

    let mut material = InlineMaterial::default();
    match &header.textures[..] {
        [name] if !mesh.uvs[0].is_empty() => {
            let image = context.texture(path, name)?;
            material.base_color.texture = image.map(Texture::of_color);
        }
        [_, _, ..] => context.warn(path, "it has several textures, which are left out"),
        _ => {}
    }
    if material.base_color.texture.is_some() {
        // Scanners store the same colours in both.
        mesh.colors = Vec::new();
    }
    if material.base_color.texture.is_some() || !mesh.colors.is_empty() {
        material.base_color.factor = Vec3::ONE;
    }
    Model::of_parts(
        [(
            stem(path),
            SharedMesh::new(mesh)?,
            0,
            glam::Affine3A::IDENTITY,
        )],
        &[material],
    )
}

/// In bytes, or for text in words. Those may be too few: a small file and lines near a comment are not counted.
fn body_length(header: &Header, path: &Path, body: Range<u64>) -> Result<u64> {
    let bytes = body.end - body.start;
    let count = |lines: &[u8]| [usize::from(!lines.contains(&b'#')) * census::count_words(lines)];
    Ok(match header.encoding {
        Encoding::Text if census::could_pass_a_limit(bytes) => {
            census::sum(path, body, count)?[0] as u64
        }
        Encoding::Text => 0,
        _ => bytes,
    })
}

fn check_counts(header: &Header) -> Result<()> {
    let count = |name: &str| {
        let named = header.elements.iter().filter(|e| e.name == name);
        named.map(|e| e.count).fold(0, usize::saturating_add)
    };
    limits::VERTICES.check(count("vertex"))?;
    limits::TRIANGLES.check(count("face"))?;
    if count("face") == 0 && count("tristrips") == 0 {
        bail!("it has no faces; a point cloud has no surface to render, so mesh it first");
    } else if header
        .elements
        .iter()
        .filter(|e| e.name == "vertex")
        .count()
        != 1
    {
        bail!("expected its header to have one \"element vertex\"");
    }
    Ok(())
}

/// The elements as the file has them, which may be in any order.
#[derive(Default)]
struct Contents {
    vertices: Mesh,
    /// The vertices of all polygons, and how many each has.
    corners: Vec<u32>,
    sizes: Vec<u32>,
    corner_uvs: Vec<Vec2>,
    face_colors: Vec<Vec4>,
}

/// The places of the first set of properties that an element has in full.
fn find<const N: usize>(element: &Element, sets: &[[&str; N]], list: bool) -> Option<[usize; N]> {
    let place = |name: &str| {
        let mut properties = element.properties.iter();
        properties.position(|p| p.name == name && p.length.is_some() == list)
    };
    let whole = |set: &[&str; N]| {
        set.iter()
            .map(|name| place(name))
            .collect::<Option<Vec<_>>>()
    };
    sets.iter().find_map(whole)?.try_into().ok()
}

/// What reads a row's colour, if the element has one. Alpha is left out: most files hold nonsense.
fn color(element: &Element) -> Option<impl Fn(&Row) -> Vec4> {
    const NAMES: &[[&str; 3]] = &[
        ["red", "green", "blue"],
        ["r", "g", "b"],
        ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ];
    let places = find(element, NAMES, false)?;
    let white = match element.properties[places[0]].kind {
        Kind::F32 | Kind::F64 => 1.0,
        Kind::U16 => 65535.0,
        _ => 255.0,
    };
    Some(move |row: &Row| (Vec3::from(places.map(|i| row.number(i))) / white).extend(1.0))
}

fn vertex_index(number: f64) -> Result<u32> {
    match f64::from(number as u32) == number {
        true => Ok(number as u32),
        false => bail!("a face uses vertex {number}; expected a whole number from 0"),
    }
}

impl Contents {
    fn read(header: &Header, numbers: &mut impl Numbers) -> Result<Self> {
        let mut contents = Self::default();
        for element in &header.elements {
            match element.name.as_str() {
                "vertex" => contents.read_vertices(element, numbers),
                "face" | "tristrips" if element.count > 0 => contents.read_faces(element, numbers),
                _ => rows(element, numbers, |_| Ok(())),
            }?;
        }
        Ok(contents)
    }

    fn read_vertices(&mut self, element: &Element, numbers: &mut impl Numbers) -> Result<()> {
        const UVS: &[[&str; 2]] = &[
            ["s", "t"],
            ["u", "v"],
            ["texture_u", "texture_v"],
            ["texture_s", "texture_t"],
        ];
        let Some(position) = find(element, &[["x", "y", "z"]], false) else {
            bail!("its vertices lack one of the properties x, y and z");
        };
        let normal = find(element, &[["nx", "ny", "nz"]], false);
        let (uv, color) = (find(element, UVS, false), color(element));
        let mesh = &mut self.vertices;
        rows(element, numbers, |row| {
            let vector = |places: [usize; 3]| Vec3::from(places.map(|i| row.number(i)));
            mesh.positions.push(vector(position));
            mesh.normals.extend(normal.map(vector));
            mesh.uvs[0].extend(uv.map(|[u, v]| Vec2::new(row.number(u), 1.0 - row.number(v))));
            mesh.colors.extend(color.as_ref().map(|color| color(row)));
            Ok(())
        })
    }

    fn read_faces(&mut self, element: &Element, numbers: &mut impl Numbers) -> Result<()> {
        let Some([indices]) = find(element, &[["vertex_indices"], ["vertex_index"]], true) else {
            bail!("its faces have no list named vertex_indices");
        };
        if element.name == "tristrips" {
            return rows(element, numbers, |row| self.add_strips(row.list(indices)));
        }
        let (uvs, color) = (find(element, &[["texcoord"]], true), color(element));
        rows(element, numbers, |row| {
            let corners = row.list(indices);
            self.add_polygon(corners)?;
            self.face_colors
                .extend(color.as_ref().map(|color| color(row)));
            if let Some([uvs]) = uvs {
                let pairs = row.list(uvs).as_chunks().0;
                let uv = |&[u, v]: &[f64; 2]| Vec2::new(u as f32, 1.0 - v as f32);
                let all = (0..corners.len()).map(|i| pairs.get(i).map_or(Vec2::ZERO, uv));
                self.corner_uvs.extend(all);
            }
            Ok(())
        })
    }

    fn add_polygon(&mut self, corners: &[f64]) -> Result<()> {
        limits::CORNERS.check(corners.len())?;
        self.sizes.push(corners.len() as u32);
        for &corner in corners {
            self.corners.push(vertex_index(corner)?);
        }
        Ok(())
    }

    /// An index of -1 starts a new strip.
    fn add_strips(&mut self, indices: &[f64]) -> Result<()> {
        for strip in indices.split(|&index| index == -1.0) {
            for (i, w) in strip.windows(3).enumerate() {
                self.add_polygon(&[w[0], w[1 + i % 2], w[2 - i % 2]])?;
            }
        }
        Ok(())
    }

    /// Where faces have colours or texture coordinates of their own, each corner gets a vertex.
    fn mesh(mut self) -> Result<Mesh> {
        let mut mesh = self.vertices;
        validate::indices(&self.corners, mesh.positions.len())?;
        let has_uvs = self.corner_uvs.len() == self.corners.len();
        let has_colors = self.face_colors.len() == self.sizes.len() && mesh.colors.is_empty();
        if has_uvs || has_colors {
            limits::VERTICES.check(self.corners.len())?;
            mesh = mesh.gather(&self.corners);
            self.corners = (0..self.corners.len() as u32).collect();
        }
        if has_uvs {
            mesh.uvs[0] = self.corner_uvs;
        }
        if has_colors {
            let faces = self.face_colors.into_iter().zip(&self.sizes);
            let each = faces.flat_map(|(color, &size)| std::iter::repeat_n(color, size as usize));
            mesh.colors = each.collect();
        }
        vertex_colors(&mut mesh.colors);
        validate::positions(&mesh.positions)?;
        let triangles = self
            .sizes
            .iter()
            .map(|&size| u64::from(size.saturating_sub(2)));
        limits::TRIANGLES.check(triangles.sum::<u64>())?;
        let mut rest = &self.corners[..];
        for size in self.sizes {
            let corners;
            (corners, rest) = rest.split_at(size as usize);
            let add = |triangle: [usize; 3]| mesh.triangles.push(triangle.map(|i| corners[i]));
            triangulate(corners.len(), |i| mesh.positions[corners[i] as usize], add);
        }
        Ok(mesh)
    }
}
