//! MTL's many ways to say opacity. Where exporters disagree on one, a warning says what was assumed.

use super::library::Entry;
use super::material::Phong;
use crate::scene::{Scalar, Texture};

const ALPHA: u8 = 3;
const MAPS: [&str; 3] = ["map_d", "map_opacity", "map_tr"];

/// Whether it says `d 0`, with no map to go by.
pub fn is_invisible(entry: &Entry) -> bool {
    entry.numbers.get("d").is_some_and(|d| d.x <= 0.0)
        && !MAPS.iter().any(|it| entry.maps.contains_key(it))
}

/// `all_invisible` says that every material of the model is.
pub fn read(material: &Phong, all_invisible: bool) -> Scalar<Texture> {
    Scalar {
        factor: factor(material, all_invisible).min(1.0),
        texture: own_map(material).unwrap_or_else(|| alpha_of_color(material)),
    }
}

fn factor(material: &Phong, all_invisible: bool) -> f32 {
    let assuming = |opacity: f32, what: &str| {
        material.assume(what);
        opacity
    };
    let filter = material
        .color("tf")
        .filter(|_| material.number("illum") == Some(4.0));
    let filter = filter
        .filter(|_| !material.entry.is_from_blender)
        .map(|it| it.max_element());
    match (material.number("d"), material.number("tr")) {
        _ if all_invisible => assuming(
            1.0,
            "every material has `d 0`, which would make it invisible; it is taken as opaque",
        ),
        _ if is_invisible(material.entry) => {
            assuming(0.0, "a material has `d 0`, and is invisible")
        }
        // A map replaces it.
        (Some(0.0), _) => 1.0,
        (Some(1.0), Some(clear)) if clear > 0.0 && clear < 1.0 => assuming(
            1.0,
            "a material's `d 1` and its `Tr` disagree; it is taken as opaque",
        ),
        (Some(opacity), _) => opacity,
        (None, Some(1.0..)) => assuming(
            1.0,
            "`Tr 1` would make a material invisible; it is taken as opaque",
        ),
        (None, Some(clear)) => 1.0 - clear,
        (None, None) => match filter.filter(|it| *it > 0.0 && *it < 1.0) {
            Some(opacity) => assuming(
                opacity,
                "with `illum 4` and no `d`, `Tf` is taken for opacity, as Maya writes it",
            ),
            None => 1.0,
        },
    }
}

/// `None` if it names no map of opacity.
fn own_map(material: &Phong) -> Option<Option<Texture>> {
    let keyword = MAPS
        .into_iter()
        .find(|it| material.entry.maps.contains_key(it))?;
    let Some((map, texture)) = material.map(keyword) else {
        return Some(None);
    };
    if keyword == "map_tr" {
        material.assume("`map_Tr` is taken for opacity, as `map_d` is: white is opaque");
    }
    let is_color_too = || {
        material
            .map("map_kd")
            .is_some_and(|(_, it)| std::sync::Arc::ptr_eq(&it.image, &texture.image))
    };
    Some(if map.channel.is_some() {
        Some(texture)
    } else if texture.image.has_alpha() {
        Some(Texture {
            channel: ALPHA,
            ..texture
        })
    } else if is_color_too() {
        // Exporters name the colour's image for its alpha, whether or not that hides anything.
        None
    } else {
        if texture
            .image
            .spread()
            .any(|it| (it.x - it.y).abs().max((it.x - it.z).abs()) > 0.25)
        {
            material.assume(&format!(
                "`{keyword}` names a colour image without alpha; its red is taken for opacity"
            ));
        }
        Some(texture)
    })
}

/// The alpha of the colour's image is an outline in some models, and gloss or nothing in others.
fn alpha_of_color(material: &Phong) -> Option<Texture> {
    // Blender writes `map_d` wherever it uses the alpha.
    let (_, texture) = material
        .map("map_kd")
        .filter(|_| !material.entry.is_from_blender)?;
    let has = |test: fn(f32) -> bool| texture.image.spread().any(|it| test(it.w));
    if has(|alpha| alpha == 0.0) && has(|alpha| alpha == 1.0) {
        material.assume(
            "`map_Kd` has an alpha, and there is no `map_d`; the alpha is taken for opacity",
        );
        return Some(Texture {
            channel: ALPHA,
            ..texture
        });
    } else if has(|alpha| alpha < 0.9) {
        material.assume(
            "the alpha of `map_Kd` is not used, since no `map_d` names it and it is no outline",
        );
    }
    None
}
