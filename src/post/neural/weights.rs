//! The trained network, which `scripts/train-denoiser` writes, in the order that the kernels read it.

use crate::device::{Buffer, Device, Result};
use half::f16;
use safetensors::SafeTensors;

const FILE: &[u8] = include_bytes!("weights.safetensors");

/// The outputs that one work-item makes.
pub const GROUP: usize = 16;

pub struct Convolution {
    pub weights: Buffer<u32>,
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

/// The weight for one of a group's outputs, an input, and a column and a row of the window.
type Weight<'a> = &'a dyn Fn(usize, usize, [usize; 2]) -> f32;
/// Lists a group's weights, for so many inputs and a window of this side.
type Order = fn(Weight, usize, usize) -> Vec<u32>;

/// The finest level is the first.
pub fn upload(device: &Device, order: Order) -> Result<Vec<LevelWeights>> {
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
                weights: device.upload(&arranged(&matrix, &bias, side, children, order))?,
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
fn arranged(matrix: &[f32], bias: &[f32], side: usize, children: usize, order: Order) -> Vec<u32> {
    let (channels, length) = (bias.len() / children, matrix.len() / bias.len());
    let rows: Vec<_> = (0..bias.len())
        .map(|it| it % channels * children + it / channels)
        .collect();
    let mut all = Vec::with_capacity(matrix.len() + bias.len());
    for group in rows.chunks(GROUP) {
        let weight = |output: usize, input: usize, [x, y]: [usize; 2]| {
            matrix[group[output] * length + (input * side + y) * side + x]
        };
        all.extend(group.iter().map(|row| bias[*row].to_bits()));
        all.extend(order(&weight, length / (side * side), side));
    }
    all
}

/// Each run of inputs by its first, with each column and row of the window.
fn taps(inputs: usize, run: usize, side: usize) -> impl Iterator<Item = (usize, [usize; 2])> {
    let window = move |first| (0..side * side).map(move |it| (first, [it / side, it % side]));
    (0..inputs).step_by(run).flat_map(window)
}

pub fn in_floats(weight: Weight, inputs: usize, side: usize) -> Vec<u32> {
    let block = |(first, tap): (usize, _)| {
        (0..4 * GROUP).map(move |it| weight(it % GROUP, first + it / GROUP, tap).to_bits())
    };
    taps(inputs, 4, side).flat_map(block).collect()
}

/// A lane has four inputs of one column of each of two matrices. Their columns take the outputs in pairs, by turns, so
/// that the four sums which a lane gets are one plane.
pub fn in_fragments(weight: Weight, inputs: usize, side: usize) -> Vec<u32> {
    let block = |(first, tap): (usize, _)| {
        (0..128).map(move |word| {
            let (lane, matrix, pair) = (word / 4, word / 2 % 2, word % 2);
            let output = lane / 8 * 4 + 2 * matrix + lane / 4 % 2;
            let input = first + lane % 4 * 4 + 2 * pair;
            let half = |it| u32::from(f16::from_f32(weight(output, input + it, tap)).to_bits());
            half(0) | half(1) << 16
        })
    };
    taps(inputs, 16, side).flat_map(block).collect()
}
