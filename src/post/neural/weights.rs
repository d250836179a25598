//! The trained network, which `scripts/train-denoiser` writes, in the order that the kernels read it.

use crate::device::{Buffer, Device, Result};
use half::f16;
use safetensors::SafeTensors;

const FILE: &[u8] = include_bytes!("weights.safetensors");

/// The outputs that one work-item makes.
pub const GROUP: usize = 16;

pub struct Convolution {
    pub weights: Buffer<f32>,
    pub inputs: usize,
    pub outputs: usize,
}

/// One level of the U-Net.
pub struct LevelWeights {
    /// From the finer level, and back to it.
    pub down_and_up: Option<[Convolution; 2]>,
    pub encode: Convolution,
    pub decode: Convolution,
    pub head: Convolution,
}

/// The finest level is the first.
pub fn upload(device: &Device) -> Result<Vec<LevelWeights>> {
    let file = SafeTensors::deserialize(FILE).expect("the built-in weights are well formed");
    let read = |name: String| -> Vec<f32> {
        let tensor = file.tensor(&name).expect("each level has its layers");
        let (halves, _) = tensor.data().as_chunks();
        halves
            .iter()
            .map(|it| f16::from_le_bytes(*it).into())
            .collect()
    };
    let level = |level: usize| {
        let layer = |name: &str, side: usize, children: usize| -> Result<Convolution> {
            let [matrix, bias] = ["weight", "bias"].map(|it| read(format!("{name}{level}.{it}")));
            Ok(Convolution {
                weights: device.upload(&arranged(&matrix, &bias, side, children))?,
                inputs: matrix.len() / (bias.len() * side * side),
                outputs: bias.len(),
            })
        };
        Ok(LevelWeights {
            down_and_up: match level {
                0 => None,
                _ => Some([layer("down", 2, 1)?, layer("up", 1, 4)?]),
            },
            encode: layer("encode", 3, 1)?,
            decode: layer("decode", 3, 1)?,
            head: layer("head", 1, 1)?,
        })
    };
    (0..super::LEVELS).map(level).collect()
}

/// As `convolve` takes them. The matrix has a row for each channel of each of the `children` that a pixel writes,
/// by channel and then by child; and in it the weights by input, row and column.
fn arranged(matrix: &[f32], bias: &[f32], side: usize, children: usize) -> Vec<f32> {
    let (channels, length) = (bias.len() / children, matrix.len() / bias.len());
    let rows: Vec<_> = (0..bias.len())
        .map(|it| it % channels * children + it / channels)
        .collect();
    let mut all = Vec::with_capacity(matrix.len() + bias.len());
    for group in rows.chunks(GROUP) {
        all.extend(group.iter().map(|row| bias[*row]));
        for at in 0..length {
            let (plane, tap) = (at / (4 * side * side), at / 4 % (side * side));
            let column = ((4 * plane + at % 4) * side + tap % side) * side + tap / side;
            all.extend(group.iter().map(|row| matrix[row * length + column]));
        }
    }
    all
}
