//! The names under which a picture's AOVs are saved, in EXR files and in checkpoints.
//!
//! Files hold names and plain numbers, so they outlive any change to the renderer's own structs.

use crate::render::Aovs;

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
