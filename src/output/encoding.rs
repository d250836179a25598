//! How many bits a file gives each value, and how it packs them.

pub use exr::prelude::Compression;

/// The default is each format's plainest: 8 bits in a PNG, and uncompressed floats in an EXR.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    /// Integers in a PNG, and half floats in an EXR.
    pub sixteen_bits: bool,
    /// `None` is none for floats, where noise barely compresses and trying takes longer than a GPU takes to render.
    pub compression: Option<Compression>,
}

impl Encoding {
    /// Whether an EXR holds the very floats that it was given.
    pub fn is_exact(self) -> bool {
        !self.sixteen_bits && !self.compression().may_loose_data()
    }

    /// Why it cannot hold the passes, if so.
    pub fn objection_to_passes(self) -> Option<&'static str> {
        let reason = "cannot hold passes with --compression dwaa, which would change Cryptomatte's ids. Use piz or zip";
        self.compression().may_loose_data().then_some(reason)
    }

    pub(super) fn compression(self) -> Compression {
        self.compression.unwrap_or(if self.sixteen_bits {
            Compression::PIZ
        } else {
            Compression::Uncompressed
        })
    }
}
