//! The shapes that a scene file describes by itself.

use crate::formats::common::context::ReadContext;
use crate::formats::common::limits;
use crate::formats::common::offset::{offset_for, recentred};
use crate::formats::ron::schema::{Curves, Lathe, Mesh as Inline, Quad, Shape as Written};
use crate::formats::ron::values::Rules;
use crate::geometry::splines::{Basis, pinned};
use crate::geometry::{backdrop, lathe, rounded};
use crate::scene::Mesh;
use crate::scene::error::Result;
use glam::{DAffine3, DVec3, Vec2, Vec3};

/// A shape's mesh, which a sphere lacks, and the transform that gives it its size or its place.
pub fn make(written: &Written, context: &ReadContext) -> Result<(Option<Mesh>, DAffine3)> {
    let mut offset = DVec3::ZERO;
    let mesh = match written {
        Written::Sphere(sphere) => {
            let radius = sphere.radius.map_or(1.0, f32::from);
            return Ok((None, DAffine3::from_scale(DVec3::splat(radius.into()))));
        }
        Written::Box(cuboid) => {
            let size = cuboid.size.map_or(Vec3::ONE, Vec3::from);
            return Ok((Some(Mesh::cube()), DAffine3::from_scale(size.into())));
        }
        Written::Quad(quad) => {
            let [u, v] = sides(quad);
            offset = offset_for(
                quad.corner.unwrap_or_default().0,
                (u.length() + v.length()).into(),
            );
            Mesh::quad(
                quad.corner.map_or(-0.5 * (u + v), |it| it.less(offset)),
                u,
                v,
            )
        }
        Written::Backdrop(it) => {
            let [width, height, depth, radius] = [
                (it.width, 4.0),
                (it.height, 2.0),
                (it.depth, 3.0),
                (it.radius, 0.8),
            ]
            .map(|(given, usual)| given.map_or(usual, f32::from));
            backdrop(Vec3::new(width, height, depth), radius)
        }
        Written::Lathe(turned) => {
            let (segments, rounds) = (
                turned.segments.map_or(96, u32::from),
                turned.smooth.map_or(0, u32::from),
            );
            let triangles = 2 * segments as usize * (turned.profile.len() << rounds);
            limits::TRIANGLES.check(triangles)?;
            context.spend(triangles, 48)?;
            let profile: Vec<_> = turned
                .profile
                .iter()
                .map(|(radius, y)| Vec2::new(radius.0, y.0))
                .collect();
            lathe(
                &(0..rounds).fold(profile, |profile, _| rounded(&profile)),
                segments,
            )
        }
        Written::Mesh(inline) => Mesh {
            positions: {
                let positions;
                (offset, positions) = recentred(inline.positions.len(), |i| inline.positions[i].0);
                positions
            },
            triangles: inline.triangles.clone(),
            end_positions: inline
                .end_positions
                .iter()
                .flatten()
                .map(|it| it.less(offset))
                .collect(),
            normals: inline.normals.iter().flatten().map(|n| n.0).collect(),
            uvs: [
                inline
                    .uvs
                    .iter()
                    .flatten()
                    .map(|[u, v]| Vec2::new(u.0, v.0))
                    .collect(),
                Vec::new(),
            ],
            ..Mesh::default()
        },
        Written::Curves(written) => curves(written),
        Written::Model(_) | Written::Group(_) => Mesh::default(),
    };
    Ok((Some(mesh), DAffine3::from_translation(offset)))
}

fn curves(written: &Curves) -> Mesh {
    let (mut mesh, root) = (Mesh::default(), written.radius.map_or(0.01, f32::from));
    let tip = written.tip_radius.map_or(root, f32::from);
    for (index, strand) in written.strands.iter().enumerate() {
        let radius = |at: usize| match &written.radii {
            Some(radii) => radii[index][at].0,
            None => root + (tip - root) * at as f32 / (strand.len() - 1) as f32,
        };
        let points: Vec<_> = strand
            .iter()
            .enumerate()
            .map(|(at, it)| it.0.extend(radius(at)))
            .collect();
        mesh.add_strand(match written.smooth {
            Some(true) => Basis::CatmullRom.flatten(&pinned(&points)),
            _ => Basis::Linear.flatten(&points),
        });
    }
    mesh.curves.flat = written.flat == Some(true);
    mesh
}

impl Rules for Curves {
    fn broken(&self) -> Option<String> {
        let lengths = || self.strands.iter().map(Vec::len);
        if lengths().any(|it| it < 2) {
            return Some("expected at least two points in each strand".into());
        }
        let differs = !self.radii.as_ref()?.iter().map(Vec::len).eq(lengths());
        differs.then(|| "expected `radii` to have a radius for each point of each strand".into())
    }
}

/// By default a floor tile: of side 1, about the origin, facing up.
fn sides(quad: &Quad) -> [Vec3; 2] {
    [
        quad.u.map_or(Vec3::X, Vec3::from),
        quad.v.map_or(Vec3::NEG_Z, Vec3::from),
    ]
}

impl Rules for Quad {
    fn broken(&self) -> Option<String> {
        let [u, v] = sides(self).map(Vec3::normalize);
        (u.cross(v) == Vec3::ZERO)
            .then(|| "expected a quad's `u` and `v` not to be parallel".into())
    }
}

impl Rules for Lathe {
    fn broken(&self) -> Option<String> {
        let is_a_point = self.profile.windows(2).all(|pair| pair[0] == pair[1]);
        is_a_point.then(|| "expected at least two different points in the profile".into())
    }
}

impl Rules for Inline {
    fn broken(&self) -> Option<String> {
        let count = self.positions.len();
        let others = [
            self.normals.as_ref().map(Vec::len),
            self.uvs.as_ref().map(Vec::len),
            self.end_positions.as_ref().map(Vec::len),
        ];
        if let Some(other) = others.into_iter().flatten().find(|&other| other != count) {
            return Some(format!(
                "expected {count} normals or UVs or end positions, one for each position, but found {other}"
            ));
        }
        let stray = self
            .triangles
            .as_flattened()
            .iter()
            .find(|&&i| i as usize >= count)?;
        Some(format!(
            "expected indices below {count}, the number of positions, but found {stray}"
        ))
    }
}
