//! How hard the fast denoiser smooths each part of the light. `scripts/fit-denoiser` fits the numbers.

use super::records::DenoiseWeights;

/// For direct light, which has sharp shadows, and for indirect light: the fields of a pass's weights,
/// and then the factor on their tolerance from one level to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FittedWeights(pub [[f32; 9]; 2]);

impl Default for FittedWeights {
    fn default() -> Self {
        Self(include!("weights.json"))
    }
}

impl FittedWeights {
    pub fn at(&self, part: usize, level: u32) -> DenoiseWeights {
        let [
            normal,
            albedo,
            narrowness,
            lenience,
            own,
            other,
            own_variance,
            spread,
            tightening,
        ] = self.0[part];
        let tolerance = [own, other].map(|it| it * tightening.powi(level as i32));
        DenoiseWeights {
            normal,
            albedo,
            narrowness,
            lenience,
            tolerance,
            own_variance,
            spread,
        }
    }
}
