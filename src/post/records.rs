//! What the post chain's kernels are told.

use crate::pack::declare::{shared_constants, shared_structs};
use crate::render::records::DeviceCamera;
use glam::Vec4;

shared_constants! {
    AOV_COLOR: u32 = 0;
    AOV_ALPHA: u32 = 1;
    AOV_ALBEDO: u32 = 2;
    AOV_NORMAL: u32 = 3;
    AOV_DEPTH: u32 = 4;
    AOV_ID: u32 = 5;
    AOV_DIRECT: u32 = 6;
    AOV_INDIRECT: u32 = 7;
    AOV_SAMPLES: u32 = 8;

    POST_AOVS: u32 = 1;
    POST_METERED: u32 = 1 << 1;
    POST_DITHER: u32 = 1 << 2;
    POST_FALSE_COLOR: u32 = 1 << 3;
    POST_LINES: u32 = 1 << 4;
    /// There is an earlier frame to reuse.
    POST_PAST: u32 = 1 << 5;
    POST_ORTHOGRAPHIC: u32 = 1 << 6;
    /// The result is for a screen, where a chequerboard stands for what is transparent.
    POST_SCREEN: u32 = 1 << 7;
    /// The fast denoiser.
    POST_DENOISE: u32 = 1 << 8;
    /// The picture is the neural denoiser's, and is blended with the last.
    POST_HISTORY: u32 = 1 << 9;

    /// The longest side of a work-group of the post chain.
    POST_GROUP: u32 = 8;

    /// The meter reads this many cells a side, and in each this many pixels a side.
    METER_CELLS: u32 = 32;
    METER_POINTS: u32 = 8;
    /// Where it puts a picture's typical luminance.
    METER_KEY: f32 = 0.2;
    /// The samples at which the denoiser has faded out.
    DENOISE_UNTIL: u32 = 1024;
    /// The vectors that it keeps for each pixel, for its own passes and for the next frame.
    DENOISE_PLANES: u32 = 5;
    HISTORY_PLANES: u32 = 2;
    REUSE_PLANES: u32 = 2;
    /// The side of the cells that the neural denoiser takes the light's scale in.
    NEURAL_CELL: u32 = 16;
}

shared_structs! {
    /// The weights of a pass of the denoiser.
    struct DenoiseWeights {
        /// What a tap loses for its squared difference in normal, in albedo, and in place.
        normal: f32,
        albedo: f32,
        narrowness: f32,
        /// How much less than its square a large difference in light counts.
        lenience: f32,
        /// The squared difference in light that is expected, for the pixel's variance and for the tap's.
        tolerance: [f32; 2],
        /// What the pixel's own samples, and the spread of its neighbours, add to its first variance.
        own_variance: f32,
        spread: f32,
    }

    /// One launch of a kernel of the post chain.
    struct PostParams {
        view: DeviceCamera,
        past_view: DeviceCamera,
        weights: DenoiseWeights,
        /// Exposure and white balance.
        gain: Vec4,
        size: [u32; 2],
        past_size: [u32; 2],
        /// Where the image lies in the whole picture.
        origin: [u32; 2],
        flags: u32,
        tone_map: u32,
        aov: u32,
        /// The length of the selection, which has a bit for each id to outline.
        selection_words: u32,
        bloom: f32,
        bloom_levels: u32,
        most_samples: u32,
        /// Which of a stage's passes this is.
        step: u32,
        /// The light groups to mix, or 0; and all the vectors that a pixel has for compositing.
        light_groups: u32,
        compositing_stride: u32,
    }
}
