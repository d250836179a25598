//! How hard the fast denoiser smooths each part of the light.
//!
//! The weights were fitted by CMA-ES, to the logarithm of the relative squared error at 1, 8 and 64 samples.
//! `docs/performance.md` names the pictures.

use super::records::DenoiseWeights;

/// For direct light, which has sharp shadows, and for indirect light.
const PARTS: [DenoiseWeights; 2] = [
    DenoiseWeights {
        normal: 0.36,
        albedo: 58.0,
        narrowness: 0.7,
        lenience: 0.044,
        tolerance: [4.3, 4.8],
        own_variance: 1.2,
        spread: 0.16,
    },
    DenoiseWeights {
        normal: 1.1,
        albedo: 1.75,
        narrowness: 0.29,
        lenience: 2.3,
        tolerance: [6.8, 3.1],
        own_variance: 1.0,
        spread: 1.4,
    },
];

/// The factor on each part's tolerance from one level to the next.
const TIGHTENING: [f32; 2] = [0.585, 0.25];

pub fn at(part: usize, level: u32) -> DenoiseWeights {
    let factor = TIGHTENING[part].powi(level as i32);
    DenoiseWeights {
        tolerance: PARTS[part].tolerance.map(|it| it * factor),
        ..PARTS[part]
    }
}
