//! The names under which a picture's AOVs are saved, in EXR files and in checkpoints.
//!
//! Files hold names and plain numbers, so they outlive any change to the renderer's own structs.

use super::cryptomatte::LAYERS;
use crate::render::Aovs;
use crate::render::compositing::CompositingLayout;
use crate::render::records::{MATTE_RANKS, PASS_VECTORS};

/// One number of each pixel.
pub(super) struct Channel {
    pub name: &'static str,
    pub get: fn(&Aovs) -> f32,
    pub set: fn(&mut Aovs, f32),
}

macro_rules! channel {
    ($name:literal, $($field:tt)+) => {
        Channel {
            name: $name,
            get: |aovs| aovs.$($field)+ as _,
            set: |aovs, value| aovs.$($field)+ = value as _,
        }
    };
}

/// Whole numbers are saved as floats too, because compositors read little else.
pub(super) static CHANNELS: [Channel; 20] = [
    channel!("A", alpha),
    channel!("Z", depth),
    channel!("albedo.R", albedo[0]),
    channel!("albedo.G", albedo[1]),
    channel!("albedo.B", albedo[2]),
    channel!("normal.X", normal[0]),
    channel!("normal.Y", normal[1]),
    channel!("normal.Z", normal[2]),
    channel!("direct.R", direct[0]),
    channel!("direct.G", direct[1]),
    channel!("direct.B", direct[2]),
    channel!("id.V", id),
    channel!("samples.V", samples),
    channel!("claro.square", square),
    // The shadow catcher's sums, which only a film has.
    channel!("claro.lit", lit),
    channel!("claro.unshadowed", unshadowed),
    channel!("claro.behind.R", behind[0]),
    channel!("claro.behind.G", behind[1]),
    channel!("claro.behind.B", behind[2]),
    channel!("claro.coverage", coverage),
];

/// What a picture holds beside its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Color,
    Alpha,
    Aovs,
}

impl Content {
    pub fn of(aovs: bool, transparent: bool) -> Self {
        match (aovs, transparent) {
            (true, _) => Self::Aovs,
            (false, true) => Self::Alpha,
            (false, false) => Self::Color,
        }
    }

    pub(super) fn channels(self) -> &'static [Channel] {
        match self {
            Self::Color => &[],
            Self::Alpha => &CHANNELS[..1],
            Self::Aovs => &CHANNELS[..14],
        }
    }
}

/// The channel of this name, unless this release does not know it.
pub(super) fn named(name: &str) -> Option<&'static Channel> {
    CHANNELS.iter().find(|channel| channel.name == name)
}

const GROUP_PREFIX: &str = "light_";

/// Each channel of a layout, with the place of its number among those of a pixel's vectors.
pub(super) fn of_compositing(layout: &CompositingLayout) -> Vec<(String, usize)> {
    let lights =
        ["diffuse", "specular", "transmission", "emission"].map(|it| (it.to_owned(), "RGB"));
    let mattes = LAYERS
        .iter()
        .flat_map(|layer| (0..MATTE_RANKS / 2).map(move |it| (format!("{layer}{it:02}"), "RGBA")));
    let passes = lights
        .into_iter()
        .chain([("position".into(), "XYZ"), ("motion".into(), "XYZW")])
        .chain(mattes);
    let groups = layout
        .groups
        .iter()
        .map(|it| (format!("{GROUP_PREFIX}{it}"), "RGB"));
    let vectors = groups.chain(passes.take(usize::from(layout.has_passes) * PASS_VECTORS as usize));
    let each = vectors.enumerate().flat_map(|(at, (layer, letters))| {
        letters
            .char_indices()
            .map(move |(i, letter)| (format!("{layer}.{letter}"), 4 * at + i))
    });
    each.collect()
}

/// The layout of a file with these channels.
pub(super) fn compositing_in(names: &[String]) -> CompositingLayout {
    let is_whole = |layout: &CompositingLayout| {
        of_compositing(layout)
            .iter()
            .all(|it| names.contains(&it.0))
    };
    let groups = names
        .iter()
        .filter_map(|it| it.strip_prefix(GROUP_PREFIX)?.strip_suffix(".R"));
    let mut layout = CompositingLayout {
        groups: groups.map(Into::into).collect(),
        has_passes: false,
    };
    if !is_whole(&layout) {
        layout.groups.clear();
    }
    layout.has_passes = is_whole(&CompositingLayout {
        groups: Vec::new(),
        has_passes: true,
    });
    layout
}

/// Whether a channel is of use only with all the digits of a float.
pub(super) fn needs_floats(name: &str) -> bool {
    ["Z", "id.V", "samples.V"].contains(&name)
        || ["position.", "Crypto"]
            .iter()
            .any(|it| name.starts_with(it))
}
