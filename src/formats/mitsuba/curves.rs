//! Files of curves: a point to a line, with its radius, and an empty line between strands.

use crate::formats::common::context::ReadContext;
use crate::formats::common::input::text;
use crate::formats::common::limits;
use crate::formats::description::spectrum::finite;
use crate::geometry::splines::Basis;
use crate::scene::Mesh;
use crate::scene::error::{Result, bail, fault};
use glam::Vec4;
use std::path::Path;

/// Mitsuba 0.x's `hair` has one `radius` for all points, and may be binary.
pub fn read(path: &Path, basis: Basis, radius: Option<f32>, context: &ReadContext) -> Result<Mesh> {
    let (bytes, mut mesh) = (context.read(path)?, Mesh::default());
    limits::SEGMENTS.check(bytes.len() / 64)?;
    let mut add = |strand: &mut Vec<Vec4>| {
        if !strand.is_empty() && radius.is_none() && !basis.takes(strand.len()) {
            bail!("a curve has only {} control points", strand.len());
        }
        let points = basis.flatten(&std::mem::take(strand));
        context
            .spend(points.len(), 20)
            .map(|()| mesh.add_strand(points))
    };
    let mut strand = Vec::new();
    if let Some((radius, numbers)) = radius.zip(bytes.strip_prefix(b"BINARY_HAIR")) {
        // After the count of points, an infinity comes before each strand but the first.
        let mut words = numbers.as_chunks().0.iter().copied();
        let count = words.next().map_or(1, u32::from_le_bytes);
        let mut next = || {
            words
                .next()
                .map(f32::from_le_bytes)
                .ok_or_else(|| fault!("it is cut short"))
        };
        for _ in 0..count {
            let mut x = next()?;
            if x.is_infinite() {
                add(&mut strand)?;
                x = next()?;
            }
            strand.push(Vec4::new(x, next()?, next()?, radius));
        }
    } else {
        for (line, number) in text(&bytes)
            .replace("\r\n", "\n")
            .split(['\n', '\r'])
            .zip(1..)
        {
            let words = line
                .split('#')
                .next()
                .unwrap_or_default()
                .split_whitespace();
            let numbers: Option<Vec<_>> = words.map(|it| Some(finite(it)? as f32)).collect();
            match (numbers.as_deref(), radius) {
                (Some([]), _) => add(&mut strand),
                (Some(&[x, y, z]), Some(radius)) | (Some(&[x, y, z, radius @ (0.0..)]), None) => {
                    strand.push(Vec4::new(x, y, z, radius));
                    Ok(())
                }
                (_, None) => Err(fault!(
                    "expected a point's three numbers, and a radius from 0 up"
                )),
                _ => Err(fault!("expected a point's three numbers")),
            }
            .map_err(|e| e.at(number, None))?;
        }
    }
    add(&mut strand)?;
    if !mesh.has_curves() {
        bail!("it holds no curve");
    }
    Ok(mesh)
}
