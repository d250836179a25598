//! A material's grids in a scene file.

use super::read::Assembly;
use super::schema::records;
use super::transform::Matrix;
use super::values::{Length, Position};
use super::{SourceText, Text};
use crate::formats::grids::{GridFile, box_around};
use crate::scene::{Grid, Grids, Result};
use glam::{Affine3A, DAffine3, DVec3};

/// In the order of [`Grids::each`].
pub const KEYS: [&str; 3] = ["density_grid", "albedo_grid", "emission_grid"];

records! {
    GridReference [file: Text] { name: String, kelvin: Length, matrix: Matrix }
}

impl GridReference {
    /// Of a grid in this file, whose lattice has this transform.
    pub fn placed(file: Text, transform: &Affine3A) -> Self {
        let column = |it: [f32; 3]| Position::of(it.into(), DVec3::ZERO);
        Self {
            file,
            matrix: Some(transform.to_cols_array_2d().map(column)),
            ..Self::default()
        }
    }

    /// Of a grid that was read from the file which is now to be named `file`.
    pub fn of(grid: &Grid, file: Text) -> Option<Self> {
        let source = grid.source.as_ref()?;
        Some(Self {
            name: source.name.clone(),
            kelvin: source.kelvin.map(Length),
            ..Self::placed(file, &grid.transform)
        })
    }
}

/// Replaces those that are given. The ones without a matrix keep their places beside each other, and fill a `Box`.
pub fn apply(
    given: &[Option<GridReference>; 3],
    grids: &mut Grids,
    source: &SourceText,
    assembly: &Assembly,
) -> Result<()> {
    let mut fitted = Grids::default();
    for ((written, grid), fitted) in given.iter().zip(grids.each_mut()).zip(fitted.each_mut()) {
        let Some(written) = written else { continue };
        *grid = None;
        if written.file.text.is_empty() {
            continue;
        }
        let path = source.resolve(&written.file);
        let read = GridFile::open(&path, assembly.context)
            .and_then(|it| it.grid(written.name.as_deref(), written.kelvin.map(f32::from)))
            .map_err(|e| source.at(&written.file, e))?;
        match written.matrix {
            Some(matrix) => {
                let transform =
                    DAffine3::from_cols_array_2d(&matrix.map(|it| it.0.to_array())).as_affine3a();
                *grid = Some(Grid { transform, ..read });
            }
            None => *fitted = Some(read),
        }
    }
    let to_cube = box_around(&fitted).unwrap_or_default().inverse();
    for (grid, fitted) in grids
        .each_mut()
        .into_iter()
        .zip(fitted.transformed(to_cube).each_mut())
    {
        *grid = fitted.take().or(grid.take());
    }
    Ok(())
}
