//! What a denoiser of saved pictures does about transparency.

use crate::render::{Aovs, Picture, Result};
use std::collections::{BTreeMap, BTreeSet};

/// Denoises a picture with a function that knows only colours.
pub fn denoise_with_alpha(
    picture: &mut Picture,
    mut denoise: impl FnMut(&mut Picture) -> Result<()>,
) -> Result<()> {
    let catchers = catchers(&picture.pixels, picture.aovs.as_deref().unwrap_or_default());
    denoise(picture)?;
    let Some(aovs) = &mut picture.aovs else {
        return Ok(());
    };
    // On a transparent background a caught shadow is black, and its noise is in the alpha.
    if !catchers.is_empty() {
        // Its samples are taken to be 0 or 1.
        let as_light = |it: &Aovs| Aovs {
            direct: [it.alpha; 3],
            square: it.alpha,
            ..*it
        };
        let mut alphas = Picture {
            size: picture.size,
            pixels: aovs.iter().map(|it| [it.alpha; 3]).collect(),
            aovs: Some(aovs.iter().map(as_light).collect()),
            ..Picture::default()
        };
        denoise(&mut alphas)?;
        let pixels = picture.pixels.iter_mut().zip(&mut *aovs);
        for ((pixel, aovs), [_, alpha, _]) in pixels.zip(alphas.pixels) {
            if catchers.contains(&aovs.id) {
                (*pixel, aovs.alpha) = ([0.0; 3], alpha.clamp(0.0, 1.0));
            }
        }
    }
    // Light must not spread into a transparent background.
    for (pixel, aovs) in picture.pixels.iter_mut().zip(aovs) {
        if aovs.alpha == 0.0 {
            *pixel = [0.0; 3];
        }
    }
    Ok(())
}

/// The ids of the shadow catchers on a transparent background: objects that are mostly black and
/// seen through. A saved picture has no other mark of them.
fn catchers(pixels: &[[f32; 3]], aovs: &[Aovs]) -> BTreeSet<u32> {
    let mut votes = BTreeMap::<u32, i64>::new();
    for (pixel, it) in pixels.iter().zip(aovs).filter(|(_, it)| it.id != 0) {
        let is_shadow = *pixel == [0.0; 3] && it.alpha < 1.0;
        *votes.entry(it.id).or_default() += if is_shadow { 1 } else { -1 };
    }
    votes.retain(|_, votes| *votes > 0);
    votes.into_keys().collect()
}
