//! The stages of the post chain, in order. A new one takes a file in `kernels/post` and an entry here.

use super::smoothing;
use crate::pack::records::NONE;
use crate::render::records::*;
use crate::render::source::kernel_files;
use std::iter::once;

/// The denoiser's taps reach twice two to the power of one less than this.
const DENOISE_LEVELS: u32 = 4;

pub struct Stage {
    pub source: &'static str,
    /// Its launches; none where it is switched off.
    pub passes: fn(&Grade) -> Vec<Pass>,
}

pub struct Pass {
    pub kernel: &'static str,
    pub step: u32,
    pub smoothing: Smoothing,
    /// The work-items of a pass that writes no image. Otherwise there is one for each pixel.
    pub aside: Option<[u32; 2]>,
}

pub const DENOISE: Stage = Stage {
    source: kernel_files!("post/denoise"),
    passes: |grade| {
        let part = |part: usize| {
            let at = move |kernel, level| Pass {
                step: 2 * level + part as u32,
                smoothing: smoothing::at(part, level),
                ..pass(kernel)
            };
            let levels = (0..DENOISE_LEVELS).map(move |level| at("denoise_level", level));
            once(at("denoise_variance", 0))
                .chain(levels)
                .chain([at("denoise_end", 0)])
        };
        when(
            grade.flags & GRADE_DENOISE != 0,
            once(aside("denoise_begin", 0, grade.size))
                .chain(part(0))
                .chain(part(1)),
        )
    },
};

pub const STAGES: &[Stage] = &[
    DENOISE,
    Stage {
        source: kernel_files!("post/meter"),
        passes: |grade| {
            when(
                grade.flags & GRADE_METERED != 0,
                [
                    aside("meter_cells", 0, [METER_CELLS; 2]),
                    aside("meter_read", 0, [1; 2]),
                ],
            )
        },
    },
    Stage {
        source: kernel_files!("post/bloom"),
        passes: |grade| {
            let level = |kernel| {
                move |step| {
                    aside(
                        kernel,
                        step,
                        grade.size.map(|side| side.div_ceil(1 << step)),
                    )
                }
            };
            let (down, up) = (
                (1..=grade.bloom_levels).map(level("bloom_down")),
                (1..grade.bloom_levels).map(level("bloom_up")),
            );
            when(
                grade.bloom > 0.0,
                down.chain(up.rev()).chain([pass("bloom_mix")]),
            )
        },
    },
    Stage {
        source: kernel_files!("post/grade"),
        passes: |grade| when(is_light(grade), [pass("grade_color")]),
    },
    Stage {
        source: kernel_files!("post/layer"),
        passes: |grade| when(!is_light(grade), [pass("show_layer")]),
    },
    Stage {
        source: kernel_files!("post/outline"),
        passes: |grade| {
            when(
                grade.flags & GRADE_LINES != 0 || grade.selected != NONE,
                [pass("outline")],
            )
        },
    },
    Stage {
        source: kernel_files!("post/show"),
        passes: |_| vec![pass("show")],
    },
];

/// How far a pixel's value can come from, at most.
pub fn reach(grade: &Grade) -> u32 {
    let denoiser = u32::from(grade.flags & GRADE_DENOISE != 0) * ((2 << DENOISE_LEVELS) + 2);
    denoiser + u32::from(grade.bloom > 0.0) * (3 << grade.bloom_levels) + 1
}

fn is_light(grade: &Grade) -> bool {
    matches!(grade.layer, VIEW_COLOR | VIEW_DIRECT | VIEW_INDIRECT)
}

fn pass(kernel: &'static str) -> Pass {
    Pass {
        kernel,
        step: 0,
        smoothing: Smoothing::default(),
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
