//! What a launch is told, and what it keeps for each pixel, as kernels read them.

use crate::pack::declare::{shared_constants, shared_structs};
use crate::pack::targets::MOST_TARGETS;
use crate::scene::ToneMap;
use glam::Vec4;

shared_constants! {
    /// Pixels are handed out, and stop being sampled, in squares of this side.
    BLOCK: u32 = 8;
    MISS_DEPTH: f32 = 1e30;

    LAUNCH_ORTHOGRAPHIC: u32 = 1;

    LAUNCH_CULL: u32 = 1 << 1;
    LAUNCH_TRANSPARENT: u32 = 1 << 2;
    LAUNCH_CATCHERS: u32 = 1 << 3;
    /// Only the listed blocks are traced.
    LAUNCH_ACTIVE_BLOCKS: u32 = 1 << 4;
    /// The launch writes the screen itself.
    LAUNCH_WRITES_SCREEN: u32 = 1 << 5;
    /// Paths record their vertices for a guide, and leave no picture.
    LAUNCH_TRAINS: u32 = 1 << 6;
    /// Its paths are photons, which leave none either.
    LAUNCH_EMITS_PHOTONS: u32 = 1 << 7;
    LAUNCH_GATHERS_PHOTONS: u32 = 1 << 8;
    /// The first samples reuse the last frame's light samples.
    LAUNCH_RESAMPLES: u32 = 1 << 9;
    LAUNCH_PANORAMA: u32 = 1 << 10;
    LAUNCH_FISHEYE: u32 = 1 << 11;
    /// The film has room for what `compositing.rs` lays out.
    LAUNCH_COMPOSITES: u32 = 1 << 12;

    /// A pixel's vectors after its light groups. The bits of the position's W are its triangle.
    PASS_DIFFUSE: u32 = 0;
    PASS_SPECULAR: u32 = 1;
    PASS_TRANSMISSION: u32 = 2;
    PASS_EMISSION: u32 = 3;
    PASS_POSITION: u32 = 4;
    PASS_MOTION: u32 = 5;
    PASS_MATTES: u32 = 6;
    /// The ids of one matte. Each vector holds two, and there are two mattes.
    MATTE_RANKS: u32 = 6;
    PASS_VECTORS: u32 = PASS_MATTES + MATTE_RANKS;

    /// Places of two-word counters.
    COUNT_RAYS: u32 = 0;
    COUNT_DROPPED: u32 = 2;
    /// Paths that met the limit on nested solids, and that on thin walls.
    COUNT_TOO_DEEP: u32 = 4;
    COUNT_TOO_MANY_PASSES: u32 = 6;
    /// Launches that left rays untraced.
    COUNT_UNFINISHED: u32 = 8;
    /// The wavefront's kernels that have run.
    COUNT_KERNELS: u32 = 10;
    /// Paths that took too many steps through grids.
    COUNT_TOO_DENSE: u32 = 12;
    COUNTER_WORDS: u32 = 14;

    /// Passes through clear thin walls and null surfaces are not bounces, so this bounds the time that a path takes.
    MOST_THIN_PASSES: u32 = 4096;

    /// Each counter of the wavefront has a cache line of this many words.
    COUNTER_STRIDE: u32 = 32;
    /// The rays that each lane hands to their stages.
    SORTED_A_LANE: u32 = 8;

    TONE_NONE: u32 = ToneMap::None as u32;
    TONE_AGX: u32 = ToneMap::Agx as u32;
    TONE_NEUTRAL: u32 = ToneMap::Neutral as u32;
    TONE_ACES: u32 = ToneMap::Aces as u32;
}

shared_structs! {
    /// A camera. The four Ws are the lens's radius, half the picture's width and height, and the focus.
    /// A picture of angles has those in turns.
    struct DeviceCamera {
        eye: Vec4,
        right: Vec4,
        up: Vec4,
        ahead: Vec4,
    }

    /// One launch of the path-tracing kernel.
    struct LaunchParams {
        /// As the shutter opens, and as it closes.
        views: [DeviceCamera; 2],
        /// As a share of the whole picture.
        pixel_size: [f32; 2],
        seed: [u32; 2],
        /// The region.
        origin: [u32; 2],
        size: [u32; 2],
        flags: u32,
        max_bounces: u32,
        clamp: f32,
        partials: u32,
        first_sample: u32,
        end_sample: u32,
        /// The items of each pixel.
        items_per_pixel: u32,
        first_item: u32,
        end_item: u32,
        gain: f32,
        tone_map: u32,
        /// The samples that each item has in a wave.
        samples_per_item: u32,
        /// The `MediumStack` that the camera is in, low word first.
        camera_media: [u32; 2],
        near_clip: f32,
        far_clip: f32,
        /// The samples of each pixel that the training's records have room for.
        training_samples: u32,
        /// The aperture's corners, or 0; and the turns from the right to the first.
        blades: f32,
        blade_rotation: f32,
        /// Of the picture, in halves of its width and height.
        shift: [f32; 2],
        /// The light groups of a pixel, and all its vectors for compositing.
        light_groups: u32,
        compositing_stride: u32,
        padding: u32,
    }

    /// One set of photons.
    struct PhotonParams {
        /// Its grid's axes, with the grid's offset in W.
        axes: [Vec4; 3],
        /// Cells' widths are powers of two, whose exponents are offset by W.
        eye: Vec4,
        /// Spheres, and how often each is aimed at.
        targets: [Vec4; MOST_TARGETS],
        target_pmf: [f32; MOST_TARGETS],
        /// A cell's width at the eye, and its growth with the distance.
        width: f32,
        spread: f32,
        count: f32,
        slot_mask: u32,
        target_count: u32,
        scene_size: f32,
        padding: [u32; 2],
    }

    /// The light sample that a pixel chose.
    struct Reservoir {
        /// Where it was chosen, with that normal in three bytes.
        point: [f32; 3],
        normal: u32,
        light: u32,
        pair: u32,
        /// It stands for one over the sample's pdf.
        weight: f32,
        /// The candidates that it was chosen from.
        count: f32,
    }

    /// The frame whose reservoirs are reused.
    struct LastFrame {
        view: DeviceCamera,
        size: [u32; 2],
        is_orthographic: u32,
        /// Differs from frame to frame.
        number: u32,
    }

    /// Radiance, summed in two parts. The bits of `high.w` count the samples, and `low.w` sums
    /// their squared luminance.
    struct Sum {
        high: Vec4,
        low: Vec4,
    }

    /// What a pixel shows besides its colour: means over its samples, unless it says otherwise.
    struct Aovs {
        /// Like the normal, of what is seen in mirrors and through clear glass.
        albedo: [f32; 3],
        alpha: f32,
        normal: [f32; 3],
        /// The nearest sample's, along the line of sight.
        depth: f32,
        /// Light that scattered once or never.
        direct: [f32; 3],
        /// Of the luminance.
        square: f32,
        /// One more than the nearest sample's instance, or 0 for the environment.
        id: u32,
        samples: u32,
        /// The light on shadow catchers, and what it would be with nothing in its way.
        lit: f32,
        unshadowed: f32,
        /// What they hide, and how much of the pixel they cover where that is transparent.
        behind: [f32; 3],
        coverage: f32,
    }
}
