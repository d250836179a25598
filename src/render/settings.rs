//! What to render of a scene, and how.

use super::{Error, Filter, Result};

/// Kernels keep each coordinate of a pixel in 16 bits.
const LONGEST_SIDE: u32 = 0xffff;
/// They keep a pixel's number in 31, with room for the blocks that overhang.
const MOST_PIXELS: u64 = 1 << 30;

/// Everything but the scene and the camera that decides a render's samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The whole picture's width and height.
    pub size: [u32; 2],
    /// The part to render. Its pixels are those of the whole.
    pub region: Option<Region>,
    /// Scattering events: 0 shows only lights and environment, and 1 is direct light.
    pub max_bounces: u32,
    pub seed: u64,
    pub filter: Filter,
    /// No channel of a sample is brighter than this.
    pub clamp: Option<f32>,
    /// Camera rays pass through the backs of single-sided surfaces.
    pub cull: bool,
    /// Photons bring the light that smooth surfaces cast on diffuse ones.
    pub caustics: bool,
    /// The camera goes from the first of its two places to the second while the picture is taken.
    pub motion_blur: bool,
    pub first_sample: u32,
    /// Keep [`Aovs`](super::Aovs) too. Whatever else needs them switches them on.
    pub aovs: bool,
    /// Keep each light group's light apart.
    pub light_groups: bool,
    /// Keep the light passes, positions and mattes.
    pub passes: bool,
    /// The camera sees no environment.
    pub transparent: bool,
    /// Stop each part of the picture at this relative error.
    pub noise: Option<f32>,
    /// Someone is watching, and may pick, move and change things.
    pub editing: bool,
    /// `None` is the faster one for the device and the scene.
    pub design: Option<Design>,
    /// More primitives than this are traced through quick trees until the good ones are built.
    pub most_awaited: usize,
    /// Whether paths follow a learned guide. `None` is where that pays.
    pub guiding: Option<bool>,
    /// About this many paths of the whole picture come before any learning, which grows in proportion.
    pub unguided_paths: u32,
}

/// How the steps of a path are arranged in kernels. Both give the same picture, up to rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Design {
    /// One kernel takes each path from the camera to the film.
    Megakernel,
    /// Many paths take each step together, in a kernel of its own.
    Wavefront,
}

/// A rectangle of pixels, from the picture's top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            region: None,
            max_bounces: 16,
            seed: 0,
            filter: Filter::default(),
            clamp: None,
            cull: false,
            caustics: false,
            motion_blur: false,
            first_sample: 0,
            aovs: false,
            light_groups: false,
            passes: false,
            transparent: false,
            noise: None,
            editing: false,
            design: None,
            most_awaited: crate::pack::MOST_AWAITED,
            guiding: super::guide::forced(),
            unguided_paths: super::guide::UNGUIDED_PATHS,
        }
    }
}

impl Settings {
    /// Of a pixel, for a render that is told no number.
    pub const USUAL_SAMPLES: u32 = 256;
    /// Where one that is told a noise to stop at gives up on pixels that never settle.
    pub const MOST_ADAPTIVE_SAMPLES: u32 = 16_384;

    /// The region, or else the whole picture.
    pub fn area(&self) -> Region {
        self.region.unwrap_or(Region {
            origin: [0; 2],
            size: self.size,
        })
    }

    /// Whether both are of one picture, and differ at most in their part of it.
    pub(super) fn same_whole(&self, other: &Self) -> bool {
        *other
            == Self {
                region: other.region,
                first_sample: other.first_sample,
                ..self.clone()
            }
    }

    pub(super) fn wants_aovs(&self) -> bool {
        self.aovs || self.transparent || self.editing || self.composites()
    }

    pub(super) fn composites(&self) -> bool {
        self.light_groups || self.passes
    }

    pub(super) fn check(&self) -> Result<()> {
        let (
            Region {
                origin: [x, y],
                size: [width, height],
            },
            [whole_width, whole_height],
        ) = (self.area(), self.size);
        let within =
            |start: u32, length: u32, whole| length > 0 && start.saturating_add(length) <= whole;
        let why = if !self
            .size
            .iter()
            .all(|side| (1..=LONGEST_SIDE).contains(side))
        {
            format!(
                "a picture of {whole_width}x{whole_height} pixels is not possible: each side is from 1 to {LONGEST_SIDE}"
            )
        } else if !(within(x, width, whole_width) && within(y, height, whole_height)) {
            format!(
                "the region of {width}x{height} pixels at {x},{y} is empty or not within the picture"
            )
        } else if u64::from(width) * u64::from(height) > MOST_PIXELS {
            format!(
                "a region of {width}x{height} pixels is past the limit of {MOST_PIXELS} at once: render it in parts"
            )
        } else {
            return Ok(());
        };
        Err(Error::Settings(why))
    }
}
