//! The table from which each channel draws its wavelength, for `kernels/bsdf/dispersion.cl`.

use crate::formats::channel_responses;
use glam::Vec3;

const STEPS: usize = 128;
/// A step that spans more nanometres is a tail, or lies across the gap between red's two humps, and stands at its middle.
const WIDEST_STEP: f32 = 16.0;

/// `WAVELENGTHS` has, for each equal share of the responses, where it begins in each channel and where it ends.
pub fn table() -> String {
    let sum = |sum: &mut Vec3, (wavelength, response)| {
        *sum += response;
        Some((wavelength, *sum))
    };
    let sums: Vec<(f32, Vec3)> = channel_responses().scan(Vec3::ZERO, sum).collect();
    let quantile = |channel: usize, share: f32| {
        let wanted = share * sums[sums.len() - 1].1[channel];
        let next = sums.partition_point(|it| it.1[channel] < wanted);
        sums[next.min(sums.len() - 1)].0
    };
    let step = |step: usize| {
        let ends = [0, 1, 2].map(|channel| {
            let at = [0.0, 0.5, 1.0].map(|it| quantile(channel, (step as f32 + it) / STEPS as f32));
            match at[2] - at[0] > WIDEST_STEP {
                true => [at[1]; 2],
                false => [at[0], at[2]],
            }
        });
        [0, 1].map(|end| ends.map(|it| format!("{:?}f", it[end])).join(", "))
    };
    let numbers: Vec<_> = (0..STEPS).flat_map(step).collect();
    format!(
        "#if DISPERSION\n#define WAVELENGTH_STEPS {STEPS}\nconstant float WAVELENGTHS[] = {{{}}};\n#endif\n",
        numbers.join(", ")
    )
}
