//! What a film keeps for a compositor beside its AOVs: light groups, light passes, positions, motion and mattes.

use super::records::*;
use super::{Picture, Settings};
use crate::scene::color::luminance;
use crate::scene::{LightGroups, LightMix};
use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

/// The vectors of a pixel: one for each light group, and then those that `PASS_DIFFUSE` and the rest number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompositingLayout {
    pub groups: Vec<String>,
    pub has_passes: bool,
}

impl CompositingLayout {
    pub fn of(settings: &Settings, groups: &LightGroups) -> Self {
        Self {
            groups: groups
                .names()
                .iter()
                .filter(|_| settings.light_groups)
                .cloned()
                .collect(),
            has_passes: settings.passes,
        }
    }

    pub fn stride(&self) -> usize {
        self.groups.len() + usize::from(self.has_passes) * PASS_VECTORS as usize
    }

    /// The place of a pass's vector.
    pub fn pass(&self, pass: u32) -> usize {
        self.groups.len() + pass as usize
    }

    /// The groups, and the passes of light. Each of the two adds up to the picture.
    pub fn light(&self) -> [Range<usize>; 2] {
        [
            0..self.groups.len(),
            self.pass(0)..self.pass(u32::from(self.has_passes) * PASS_POSITION),
        ]
    }

    /// The factor on each group.
    pub fn gains(&self, mix: &LightMix) -> Vec<Vec4> {
        let gain = |name| mix.get(name).unwrap_or(&Vec3::ONE).extend(0.0);
        self.groups.iter().map(gain).collect()
    }
}

/// Names by the bits of their ids.
pub type Manifest = BTreeMap<String, u32>;

/// Means, pixel by pixel. It is empty where its layout is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compositing {
    pub layout: CompositingLayout,
    pub values: Vec<Vec4>,
    /// Those of objects and of materials. With them a pixel has two lists of ranks, each of an id and its
    /// coverage. Until then it has one twice as long, whose ids count the instances from 1.
    pub manifests: Option<[Manifest; 2]>,
}

impl Compositing {
    pub fn zeroed(layout: CompositingLayout, pixels: usize) -> Self {
        Self {
            values: vec![Vec4::ZERO; pixels * layout.stride()],
            layout,
            manifests: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.layout.stride() == 0
    }

    pub fn pixels_mut(&mut self) -> std::slice::ChunksMut<'_, Vec4> {
        self.values.chunks_mut(self.layout.stride().max(1))
    }

    pub fn part(&self, pixels: Range<usize>) -> Self {
        let stride = self.layout.stride();
        Self {
            layout: self.layout.clone(),
            values: self.values[pixels.start * stride..pixels.end * stride].to_vec(),
            manifests: self.manifests.clone(),
        }
    }

    /// Takes in other samples of the same pixels. The AOVs are those of each before they are merged.
    pub fn merge(&mut self, other: &Self, ours: &[Aovs], theirs: &[Aovs]) {
        if self.layout != other.layout {
            return *self = Self::default();
        }
        let (layout, is_named) = (&other.layout, self.manifests.is_some());
        let pixels = self
            .pixels_mut()
            .zip(other.values.chunks(layout.stride().max(1)));
        for ((own, more), (ours, theirs)) in pixels.zip(ours.iter().zip(theirs)) {
            let weight =
                theirs.samples as f32 / (ours.samples as f32 + theirs.samples as f32).max(1.0);
            for at in layout.light().into_iter().flatten() {
                own[at] = own[at].lerp(more[at], weight);
            }
            if !layout.has_passes || theirs.samples == 0 {
                continue;
            }
            let (nearest, mattes) = (
                layout.pass(PASS_POSITION)..layout.pass(PASS_MATTES),
                layout.pass(PASS_MATTES),
            );
            if ours.samples == 0 || theirs.depth < ours.depth {
                own[nearest.clone()].copy_from_slice(&more[nearest]);
            }
            let length = MATTE_RANKS as usize * if is_named { 1 } else { 2 };
            let lists = bytemuck::cast_slice_mut::<_, Vec2>(&mut own[mattes..]).chunks_mut(length);
            for (own, more) in
                lists.zip(bytemuck::cast_slice::<_, Vec2>(&more[mattes..]).chunks(length))
            {
                let weighted = |ranks: &[Vec2], weight| {
                    ranks
                        .iter()
                        .map(move |it| it.with_y(it.y * weight))
                        .collect::<Vec<_>>()
                };
                rank(
                    [weighted(own, 1.0 - weight), weighted(more, weight)].concat(),
                    own,
                );
            }
        }
    }

    /// Turns sums over so many samples of each pixel into means, or with `to_means` false, back.
    pub fn rescale(&mut self, samples: impl Iterator<Item = u32>, to_means: bool) {
        let layout = self.layout.clone();
        for (pixel, samples) in self.pixels_mut().zip(samples) {
            let factor = (samples.max(1) as f32).powi(if to_means { -1 } else { 1 });
            layout
                .light()
                .into_iter()
                .flatten()
                .for_each(|at| pixel[at] *= factor);
            for ranks in pixel.iter_mut().skip(layout.pass(PASS_MATTES)) {
                *ranks *= Vec4::new(1.0, factor, 1.0, factor);
            }
        }
    }

    /// Scales the groups, and the passes, so that each add up to these colours. Clamping, photons and denoisers need that.
    pub fn fit_to(&mut self, colors: &[[f32; 3]]) {
        let lists = self.layout.light();
        for (pixel, color) in self.pixels_mut().zip(colors) {
            for list in lists.iter().filter(|it| !it.is_empty()) {
                let (parts, color) = (&mut pixel[list.clone()], Vec3::from(*color).extend(0.0));
                let sum: Vec4 = parts.iter().sum();
                let has_light = sum.cmpgt(Vec4::splat(f32::MIN_POSITIVE));
                parts
                    .iter_mut()
                    .for_each(|it| *it = Vec4::select(has_light, *it / sum * color, Vec4::ZERO));
                parts[0] += Vec4::select(has_light, Vec4::ZERO, color);
            }
        }
    }

    /// Adds light that comes straight from the environment or the background.
    pub fn add_background(&mut self, pixel: usize, light: Vec3) {
        let layout = &self.layout;
        let places = [
            (!layout.groups.is_empty()).then_some(0),
            layout.has_passes.then(|| layout.pass(PASS_EMISSION)),
        ];
        for at in places.into_iter().flatten() {
            self.values[pixel * layout.stride() + at] += light.extend(0.0);
        }
    }
}

/// Fills `ranks` with the ids that cover most, each once.
pub fn rank(mut all: Vec<Vec2>, ranks: &mut [Vec2]) {
    all.retain(|it| it.y > 0.0);
    all.sort_by(|a, b| a.x.total_cmp(&b.x));
    all.dedup_by(|more, kept| {
        kept.y += if more.x == kept.x { more.y } else { 0.0 };
        more.x == kept.x
    });
    all.sort_by(|a, b| b.y.total_cmp(&a.y));
    all.resize(ranks.len(), Vec2::ZERO);
    ranks.copy_from_slice(&all);
}

impl Picture {
    /// Multiplies each light group by its factor. The `resolve` kernel does the same for the window.
    pub fn mix_lights(&mut self, mix: &LightMix) {
        let gains = self.compositing.layout.gains(mix);
        if gains.iter().all(|it| it.truncate() == Vec3::ONE) {
            return;
        }
        let each = self.compositing.pixels_mut().zip(&mut self.pixels);
        for ((groups, color), aovs) in each.zip(self.aovs.iter_mut().flatten()) {
            groups
                .iter_mut()
                .zip(&gains)
                .for_each(|(light, gain)| *light *= gain);
            let (before, after) = (
                Vec3::from(*color),
                groups[..gains.len()].iter().sum::<Vec4>().truncate(),
            );
            let least = f32::MIN_POSITIVE;
            aovs.direct = (Vec3::from(aovs.direct) / before.max(Vec3::splat(least)) * after).into();
            aovs.square *= (luminance(after) / luminance(before).max(least)).powi(2);
            *color = after.into();
        }
        self.compositing.fit_to(&self.pixels);
    }
}
