//! A large picture goes to the device in pieces. They overlap by as far as the work on them reaches, so that no seam shows.

use crate::device::{Buffer, Device};
use crate::render::formulas::sample_variance;
use crate::render::records::Aovs;
use crate::render::{Picture, Result};
use crate::scene::color::luminance;
use bytemuck::Pod;
use glam::Vec3;
use std::ops::Range;

pub struct Interval {
    read: Range<u32>,
    kept: Range<u32>,
}

/// Cuts one side. Each piece begins on the grid.
pub fn intervals(side: u32, longest: u32, radius: u32, grid: u32) -> Vec<Interval> {
    let margin = radius.next_multiple_of(grid);
    let stride = if side <= longest {
        side.max(1)
    } else {
        (longest.saturating_sub(2 * margin) / grid).max(1) * grid
    };
    let interval = |start: u32| Interval {
        read: start.saturating_sub(margin)..(start + stride + margin).min(side),
        kept: start..(start + stride).min(side),
    };
    (0..side).step_by(stride as usize).map(interval).collect()
}

pub struct Piece {
    pub origin: [u32; 2],
    pub size: [u32; 2],
    /// With the variance of one sample.
    pub colors: Vec<[f32; 4]>,
    pub aovs: Buffer<Aovs>,
}

/// Joins the pixels that `work` gives for each piece.
pub fn for_each_piece<T: Pod>(
    device: &Device,
    picture: &Picture,
    [columns, rows]: &[Vec<Interval>; 2],
    mut work: impl FnMut(Piece) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let width = picture.size[0] as usize;
    let mut result: Vec<T> = bytemuck::zeroed_vec(picture.pixels.len());
    for (rows, columns) in rows
        .iter()
        .flat_map(|rows| columns.iter().map(move |columns| (rows, columns)))
    {
        let (origin, size) = (
            [columns.read.start, rows.read.start],
            [columns.read.len() as u32, rows.read.len() as u32],
        );
        let indices = || {
            rows.read.clone().flat_map(|y| {
                columns
                    .read
                    .clone()
                    .map(move |x| y as usize * width + x as usize)
            })
        };
        let aovs: Vec<Aovs> = picture
            .aovs
            .iter()
            .flat_map(|all| indices().map(|i| all[i]))
            .collect();
        let piece = work(Piece {
            origin,
            size,
            colors: indices().map(|i| with_variance(picture, i)).collect(),
            aovs: device.upload(&aovs)?,
        })?;
        for y in rows.kept.clone() {
            let from = ((y - origin[1]) * size[0] + columns.kept.start - origin[0]) as usize;
            let count = columns.kept.len();
            result[y as usize * width + columns.kept.start as usize..][..count]
                .copy_from_slice(&piece[from..][..count]);
        }
    }
    Ok(result)
}

/// A pixel as the `resolve` kernel would give it. What is not finite would spread, and counts as black.
fn with_variance(picture: &Picture, index: usize) -> [f32; 4] {
    let color = Vec3::from(picture.pixels[index]);
    let color = if color.is_finite() { color } else { Vec3::ZERO };
    let variance = picture.aovs.as_ref().map_or(0.0, |aovs| {
        let Aovs {
            square, samples, ..
        } = aovs[index];
        sample_variance(luminance(color), square, samples as f32)
    });
    color.extend(variance).into()
}
