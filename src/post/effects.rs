//! The effects of the post chain, in order. A new one takes a file in `kernels/post` and an entry here.

use super::records::*;
use crate::render::source::kernel_files;
use std::iter::once;

/// The denoiser's taps reach twice two to the power of one less than this.
const DENOISE_LEVELS: u32 = 4;

pub struct Effect {
    pub source: &'static str,
    /// Its launches; none where it is switched off.
    pub passes: fn(&PostParams) -> Vec<Pass>,
}

pub struct Pass {
    pub kernel: &'static str,
    pub step: u32,
    /// The work-items of a pass that writes no image. Otherwise there is one for each pixel.
    pub aside: Option<[u32; 2]>,
}

pub const DENOISE: Effect = Effect {
    source: kernel_files!("post/denoise"),
    passes: |params| {
        let part = |part: usize| {
            let at = move |kernel, level| Pass {
                step: 2 * level + part as u32,
                ..pass(kernel)
            };
            let levels = (0..DENOISE_LEVELS).map(move |level| at("denoise_level", level));
            once(at("denoise_variance", 0)).chain(levels)
        };
        when(
            params.flags & POST_DENOISE != 0,
            once(aside("denoise_begin", 0, params.size))
                .chain(part(0))
                .chain([aside("denoise_add", 0, params.size)])
                .chain(part(1))
                .chain([
                    Pass {
                        step: 1,
                        ..pass("denoise_add")
                    },
                    pass("denoise_end"),
                ]),
        )
    },
};

pub const METER: Effect = Effect {
    source: kernel_files!("post/meter"),
    passes: |params| {
        when(
            params.flags & POST_METERED != 0,
            [
                aside("meter_cells", 0, [METER_CELLS; 2]),
                aside("meter_read", 0, [1; 2]),
            ],
        )
    },
};

pub const EFFECTS: &[Effect] = &[
    DENOISE,
    METER,
    Effect {
        source: kernel_files!("post/bloom"),
        passes: |params| {
            let level = |kernel| {
                move |step| {
                    aside(
                        kernel,
                        step,
                        params.size.map(|side| side.div_ceil(1 << step)),
                    )
                }
            };
            let (down, up) = (
                (1..=params.bloom_levels).map(level("bloom_down")),
                (1..params.bloom_levels).map(level("bloom_up")),
            );
            when(
                params.bloom > 0.0,
                down.chain(up.rev()).chain([pass("bloom_mix")]),
            )
        },
    },
    Effect {
        source: kernel_files!("post/grade"),
        passes: |params| when(is_light(params), [pass("grade_color")]),
    },
    Effect {
        source: kernel_files!("post/aov"),
        passes: |params| when(!is_light(params), [pass("show_aov")]),
    },
    Effect {
        source: kernel_files!("post/outline"),
        passes: |params| {
            when(
                params.flags & POST_LINES != 0 || params.selection_words > 0,
                [pass("outline")],
            )
        },
    },
    Effect {
        source: kernel_files!("post/show"),
        passes: |params| when(params.flags & POST_HISTORY == 0, [pass("show")]),
    },
    Effect {
        source: kernel_files!("post/history"),
        passes: |params| {
            when(
                params.flags & POST_HISTORY != 0,
                [pass("show_with_history")],
            )
        },
    },
];

/// How far a pixel's value can come from, at most.
pub fn radius(params: &PostParams) -> u32 {
    let denoiser = u32::from(params.flags & POST_DENOISE != 0) * ((2 << DENOISE_LEVELS) + 2);
    denoiser + u32::from(params.bloom > 0.0) * (3 << params.bloom_levels) + 1
}

fn is_light(params: &PostParams) -> bool {
    matches!(params.aov, AOV_COLOR | AOV_DIRECT | AOV_INDIRECT)
}

fn pass(kernel: &'static str) -> Pass {
    Pass {
        kernel,
        step: 0,
        aside: None,
    }
}

fn aside(kernel: &'static str, step: u32, items: [u32; 2]) -> Pass {
    Pass {
        step,
        aside: Some(items),
        ..pass(kernel)
    }
}

fn when(wanted: bool, passes: impl IntoIterator<Item = Pass>) -> Vec<Pass> {
    passes.into_iter().filter(|_| wanted).collect()
}
