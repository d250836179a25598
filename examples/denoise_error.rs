//! The measure that `scripts/fit-denoiser` minimises. It uses modules that are no part of the public API.
//!
//!     denoise_error NOISY.exr REFERENCE.exr [NOISY.exr REFERENCE.exr ...]
//!
//! For each line of weights on its input, it prints the mean over the pairs of the logarithm of the
//! denoised picture's relative squared error.

use claro::device::{self, Device};
use claro::post::{FittedWeights, denoise};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let read = |path: std::ffi::OsString| claro::output::read_radiance(path.as_ref());
    let files: Vec<_> = std::env::args_os()
        .skip(1)
        .map(read)
        .collect::<Result<_, _>>()?;
    let (pairs, device) = (
        files.as_chunks().0,
        Device::open(&device::choose(None, None)?)?,
    );
    for line in std::io::stdin().lines() {
        let (weights, mut sum) = (FittedWeights(serde_json::from_str(&line?)?), 0.0);
        for [noisy, reference] in pairs {
            let (ours, right) = (
                denoise(&device, &noisy.picture, weights)?.pixels,
                &reference.picture.pixels,
            );
            let values = ours.as_flattened().iter().zip(right.as_flattened());
            let errors = values.map(|(x, r)| f64::from((x - r).powi(2) / (r * r + 0.01)));
            sum += (errors.sum::<f64>() / (3 * right.len()) as f64).ln();
        }
        println!("{}", sum / pairs.len() as f64);
    }
    Ok(())
}
