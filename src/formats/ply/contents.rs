//! A PLY file's vertices and faces, and the meshes that they make.

use super::body::{Numbers, Row, rows};
use super::header::{Element, Header, Kind};
use crate::formats::common::flaws::Flaws;
use crate::formats::common::limits;
use crate::formats::common::offset::recentred;
use crate::geometry::{renumber, triangulate, vertex_colors};
use crate::scene::Mesh;
use crate::scene::error::{Result, bail, fault};
use glam::{DVec3, Vec2, Vec3, Vec4};
use std::collections::BTreeMap;

/// The elements as the file has them, which may be in any order.
#[derive(Default)]
pub struct Contents {
    positions: Vec<DVec3>,
    /// Their other attributes.
    vertices: Mesh,
    /// The vertices of all polygons, and how many each has.
    corners: Vec<u32>,
    sizes: Vec<u32>,
    corner_uvs: Vec<Vec2>,
    face_colors: Vec<Vec4>,
    face_textures: Vec<f32>,
    /// As the header counts them.
    vertex_count: usize,
    flaws: Flaws,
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

impl Contents {
    pub fn read(header: &Header, numbers: &mut impl Numbers) -> Result<Self> {
        let vertices = header.elements.iter().find(|it| it.name == "vertex");
        let mut contents = Self {
            vertex_count: vertices.map_or(0, |it| it.count),
            ..Self::default()
        };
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
            self.positions.push(position.map(|i| row.double(i)).into());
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
        let texture = find(element, &[["texnumber"]], false);
        rows(element, numbers, |row| {
            let corners = row.list(indices);
            if !self.add_polygon(corners)? {
                return Ok(());
            }
            self.face_textures
                .extend(texture.map(|[it]| row.number(it)));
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

    /// False for one that is left out.
    fn add_polygon(&mut self, corners: &[f64]) -> Result<bool> {
        limits::CORNERS.check(corners.len())?;
        let count = self.vertex_count;
        let is_stray = |it: &&f64| f64::from(**it as u32) != **it || **it as usize >= count;
        if let Some(stray) = corners.iter().find(is_stray) {
            let cause =
                || fault!("a face uses vertex {stray}, but there are only {count}, counted from 0");
            self.flaws.bad_faces(1, cause);
            return Ok(false);
        } else if corners.len() < 3 {
            self.flaws.bad_faces(1, || {
                fault!("a face has {} corners; expected 3 or more", corners.len())
            });
            return Ok(false);
        }
        self.sizes.push(corners.len() as u32);
        self.corners.extend(corners.iter().map(|it| *it as u32));
        Ok(true)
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

    pub fn numbers_its_textures(&self) -> bool {
        self.face_textures.len() == self.sizes.len()
    }

    /// The offset, and the mesh of each of so many textures, by its number. The number after those is for no texture.
    /// Where faces have colours or texture coordinates of their own, each corner gets a vertex.
    pub fn meshes(
        mut self,
        textures: usize,
        flaws: &mut Flaws,
    ) -> Result<(DVec3, Vec<(usize, Mesh)>)> {
        let is_split = textures > 0 && self.numbers_its_textures();
        let (offset, positions) = recentred(self.positions.len(), |i| self.positions[i]);
        let mut mesh = Mesh {
            positions,
            ..self.vertices
        };
        flaws.add(self.flaws);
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
        let triangles = self
            .sizes
            .iter()
            .map(|&size| u64::from(size.saturating_sub(2)));
        limits::TRIANGLES.check(triangles.sum::<u64>())?;
        let (mut rest, mut groups) = (&self.corners[..], BTreeMap::<usize, Vec<[u32; 3]>>::new());
        for (face, size) in self.sizes.into_iter().enumerate() {
            let corners;
            (corners, rest) = rest.split_at(size as usize);
            let number = self.face_textures.get(face).filter(|_| is_split);
            let number = number.map_or(0, |it| {
                if *it < 0.0 {
                    textures
                } else {
                    textures.min(*it as usize)
                }
            });
            let triangles = groups.entry(number).or_default();
            let add = |triangle: [usize; 3]| triangles.push(triangle.map(|i| corners[i]));
            triangulate(corners.len(), |i| mesh.positions[corners[i] as usize], add);
        }
        let is_whole = groups.len() == 1;
        let part = |(number, mut triangles): (usize, Vec<[u32; 3]>)| {
            let vertices = match is_whole {
                true => std::mem::take(&mut mesh),
                false => mesh.gather(&renumber(triangles.as_flattened_mut())),
            };
            let mut part = Mesh {
                triangles,
                ..vertices
            };
            flaws.mend(&mut part);
            (number, part)
        };
        Ok((offset, groups.into_iter().map(part).collect()))
    }
}
