//! An environment map, with the distribution that it is sampled by. `kernels/light/environment.cl` reads both.

use super::records::CdfEntry;
use crate::scene::Image;
use crate::scene::color::luminance;
use glam::Vec4;
use rayon::prelude::*;
use std::f32::consts::PI;

/// The share of its luminance that a texel keeps, however dim it is.
const LEAST_KEPT: f32 = 0.05;

#[derive(Default)]
pub struct EnvironmentMap {
    pub texels: Vec<Vec4>,
    /// The distribution of the rows of patches, then that within each row.
    pub cdf: Vec<CdfEntry>,
    /// The mean luminance of what is sampled.
    pub luminance: f32,
}

pub fn pack(map: &Image) -> EnvironmentMap {
    let (width, height) = (map.width as usize, map.height as usize);
    let sine = |row: usize| (PI * (row as f32 + 0.5) / height as f32).sin();
    let mut texels: Vec<Vec4> = (0..width * height)
        .into_par_iter()
        .map(|i| map.texel(i))
        .collect();
    let row_sum = |(row, texels): (usize, &[Vec4])| {
        f64::from(sine(row))
            * texels
                .iter()
                .map(|t| f64::from(luminance(t.truncate())))
                .sum::<f64>()
    };
    let row_sums: Vec<f64> = texels.par_chunks(width).enumerate().map(row_sum).collect();
    let sphere = (0..height).map(|row| f64::from(sine(row))).sum::<f64>() * width as f64;
    let mean = (row_sums.iter().sum::<f64>() / sphere) as f32;

    // Scattered rays find the even part of the environment well, so light samples go to what stands out
    // (Karlík et al. 2019, "MIS compensation").
    texels
        .par_chunks_mut(width)
        .enumerate()
        .for_each(|(row, texels)| {
            for texel in texels {
                let relative = luminance(texel.truncate()) / mean.max(f32::MIN_POSITIVE);
                texel.w = sine(row) * (relative - 1.0).max(LEAST_KEPT * relative);
            }
        });
    let row_of_patches = |row: usize| {
        let [top, bottom] =
            [row.max(1) - 1, row.min(height - 1)].map(|row| &texels[row * width..][..width]);
        let side = |column: usize| f64::from(top[column].w + bottom[column].w);
        let patches =
            (0..width).map(|column| 0.25 * (side((column + width - 1) % width) + side(column)));
        distribution(&patches.collect::<Vec<_>>())
    };
    let (rows, sums): (Vec<_>, Vec<_>) = (0..=height).into_par_iter().map(row_of_patches).unzip();
    let (mut cdf, sum) = distribution(&sums);
    cdf.extend(rows.concat());
    let scale = if sum > 0.0 {
        ((width * height) as f64 / sum) as f32
    } else {
        0.0
    };
    texels.par_iter_mut().for_each(|texel| texel.w *= scale);
    EnvironmentMap {
        texels,
        cdf,
        luminance: mean * (sum / sphere) as f32,
    }
}

/// One more entry than there are weights, and their sum.
fn distribution(weights: &[f64]) -> (Vec<CdfEntry>, f64) {
    let (count, sum) = (weights.len(), weights.iter().sum::<f64>());
    let running = weights.iter().scan(0.0, |below, weight| {
        *below += weight;
        Some((*below / sum.max(f64::MIN_POSITIVE)) as f32)
    });
    let below: Vec<f32> = std::iter::once(0.0).chain(running).collect();
    let mut guide = 0;
    let entry = |i: usize| {
        while guide + 1 < count && below[guide + 1] <= i as f32 / count as f32 {
            guide += 1;
        }
        CdfEntry {
            below: below[i],
            guide: guide as u32,
        }
    };
    ((0..=count).map(entry).collect(), sum)
}
