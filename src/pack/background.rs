//! A scene's background, as a record among the textures. `kernels/integrator/background.cl` reads it.

use super::by_address::ByAddress;
use super::records::{self, NONE, TEXTURE_BY_DIRECTION, TEXTURE_GRADIENT};
use super::textures::Textures;
use crate::scene::{Background, Image, Scene, Texels, Texture, Wrap};
use glam::Vec4;
use rayon::prelude::*;
use std::f32::consts::PI;
use std::sync::Arc;

/// The deviation of the blur in texels, unless the map is too coarse for so many.
const DEVIATION: f32 = 2.0;
const WIDEST: u32 = 1024;

/// Remembers the last map that it blurred, by its degrees.
#[derive(Default)]
pub struct BackgroundPacker(Option<(ByAddress<Image>, f32, Arc<Image>)>);

impl BackgroundPacker {
    /// Gives the index of its record, or `NONE`.
    pub fn add(&mut self, scene: &Scene, textures: &mut Textures) -> u32 {
        let environment = scene.environment();
        let (image, wrap, strength, flags) = match (scene.background(), &environment.map) {
            (None, _) | (Some(Background::Blurred(_)), None) => return NONE,
            (Some(&Background::Color(it)), _) => return gradient(textures, [it; 2]),
            (Some(&Background::Gradient { top, bottom }), _) => {
                return gradient(textures, [top, bottom]);
            }
            (
                Some(Background::Picture {
                    image, strength, ..
                }),
                _,
            ) => (image.clone(), Wrap::Clamp, *strength, 0),
            (Some(&Background::Blurred(degrees)), Some(map)) => {
                self.0
                    .take_if(|it| (&it.0, it.1) != (&ByAddress::to(map), degrees));
                let made = self.0.get_or_insert_with(|| {
                    (ByAddress::to(map), degrees, Arc::new(blurred(map, degrees)))
                });
                (made.2.clone(), Wrap::Repeat, 1.0, TEXTURE_BY_DIRECTION)
            }
        };
        let index = textures.add(Some(&Texture {
            wrap: [wrap, Wrap::Clamp],
            ..Texture::of_color(image)
        }));
        let record = &mut textures.records[index as usize];
        (record.transform[0].w, record.flags) = (strength, record.flags | flags);
        index
    }
}

/// It needs no texels, so a change of colour uploads none.
fn gradient(textures: &mut Textures, colors: [glam::Vec3; 2]) -> u32 {
    let transform = colors.map(|it| it.extend(0.0));
    textures.records.push(records::Texture {
        transform,
        flags: TEXTURE_GRADIENT,
        ..Default::default()
    });
    textures.records.len() as u32 - 1
}

/// A smaller map, under a Gaussian whose deviation is half of these degrees.
fn blurred(map: &Image, degrees: f32) -> Image {
    let width = ((720.0 * DEVIATION / degrees) as u32).clamp(16, WIDEST);
    let (height, deviation) = (width / 2, 0.5 * degrees * width as f32 / 360.0);
    let image = |texel: &(dyn Fn(u32, u32) -> Vec4 + Sync)| Image {
        width,
        height,
        texels: Texels::Floats(
            (0..width * height)
                .into_par_iter()
                .map(|i| texel(i % width, i / width).into())
                .collect(),
        ),
    };
    let small = image(&|x, y| {
        let span = |at: u32, of: u32, whole: u32| {
            at * whole / of..((at + 1) * whole / of).max(at * whole / of + 1)
        };
        let (columns, rows) = (span(x, width, map.width), span(y, height, map.height));
        let texels = rows.clone().flat_map(|y| {
            columns
                .clone()
                .map(move |x| map.texel((y * map.width + x) as usize))
        });
        texels.sum::<Vec4>() / (columns.len() * rows.len()) as f32
    });
    let gaussian = |deviation: f32, texel: &dyn Fn(i32) -> Vec4| {
        let reach = (3.0 * deviation) as i32;
        let taps = (-reach..=reach)
            .map(|i| (-0.5 * (i as f32 / deviation.max(0.1)).powi(2)).exp() * texel(i).with_w(1.0));
        let sum: Vec4 = taps.sum();
        sum / sum.w
    };
    let across = image(&|x, y| {
        let stretch = (PI * (y as f32 + 0.5) / height as f32).sin().recip();
        let texel = |i: i32| {
            small.texel((y * width + (x as i32 + i).rem_euclid(width as i32) as u32) as usize)
        };
        gaussian((stretch * deviation).min(width as f32 / 6.0), &texel)
    });
    image(&|x, y| {
        gaussian(deviation, &|i| {
            across.texel((y.saturating_add_signed(i).min(height - 1) * width + x) as usize)
        })
    })
}
