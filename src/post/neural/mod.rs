//! The neural denoiser: a U-Net that steers a filter over a pyramid. Its kernels are a program of their own.

mod weights;

use super::records::{self, NEURAL_CELL};
use crate::device::{Buffer, Device, Image, Info, PixelFormat, Result, Value, kernel_arguments};
use crate::post::kernels::PostProgram;
use crate::render::Dialect;
use crate::render::records::Aovs;
use crate::render::source::{self, kernel_files};
use glam::Vec4;
use std::time::Instant;
use weights::{Convolution, GROUP, LevelWeights};

const LEVELS: usize = 5;

/// How far a pixel's value can come from, at most; and the grid that the pieces of a picture must begin on.
pub const RADIUS: u32 = 272;
pub const GRID: u32 = 1 << (LEVELS - 1);

kernel_arguments! {
    struct PictureArguments<'a> as "PICTURE" {
        out: &'a Image = "write_only image2d_t",
        /// W is the variance of one sample.
        source: &'a Image = "read_only image2d_t",
        aovs: &'a Buffer<Aovs> = "global const Aovs *restrict",
        cells: &'a Buffer<[f32; 2]> = "global float2 *restrict",
        tensor: &'a Buffer<Vec4> = "global float4 *restrict",
        logits: &'a Buffer<Vec4> = "global const float4 *restrict",
        size: Value<[u32; 2]> = "int2",
    }
}

kernel_arguments! {
    struct LayerArguments<'a> as "LAYER" {
        output: &'a Buffer<Vec4> = "global float4 *restrict",
        output_size: Value<[u32; 2]> = "int2",
        input: &'a Buffer<Vec4> = "global const float4 *restrict",
        input_size: Value<[u32; 2]> = "int2",
        planes: Value<u32> = "int",
        weights: &'a Buffer<u32> = "global const float16 *restrict",
    }
}

kernel_arguments! {
    struct LevelArguments<'a> as "LEVEL" {
        tensor: &'a Buffer<Vec4> = "global float4 *restrict",
        logits: &'a Buffer<Vec4> = "global const float4 *restrict",
        size: Value<[u32; 2]> = "int2",
        /// Of no size under the coarsest level.
        coarse: &'a Buffer<Vec4> = "global float4 *restrict",
        coarse_size: Value<[u32; 2]> = "int2",
    }
}

/// The pixels that a work-item convolves: as many as a processor's vectors, or a GPU's registers, have room for.
fn rows(dialect: Dialect) -> u32 {
    if dialect == Dialect::Cpu { 8 } else { 4 }
}

/// How the layers are computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Floats,
    /// NVIDIA's matrix instructions on half floats, for Ampere and later.
    Matrices,
}

impl Arithmetic {
    pub fn of(info: &Info) -> Self {
        match Dialect::of(info) {
            Dialect::Nvidia if info.nvidia_capability >= [8, 0] => Self::Matrices,
            _ => Self::Floats,
        }
    }
}

pub fn source(dialect: Dialect, arithmetic: Arithmetic) -> String {
    let has_matrices = u8::from(arithmetic == Arithmetic::Matrices);
    [
        source::prelude().as_str(),
        &records::defines(),
        &format!(
            "#define ROWS {}\n#define MATRICES {has_matrices}\n",
            rows(dialect)
        ),
        &PictureArguments::macros(),
        &LayerArguments::macros(),
        &LevelArguments::macros(),
        kernel_files!(
            "post/common",
            "neural/tensor",
            "neural/features",
            "neural/filter",
            "neural/reconstruct"
        ),
        match arithmetic {
            Arithmetic::Floats => kernel_files!("neural/convolution"),
            Arithmetic::Matrices => kernel_files!("neural/matrix_convolution"),
        },
    ]
    .concat()
}

/// A level's memory. Its layers go back and forth between two tensors.
struct Level {
    size: [u32; 2],
    /// The features or the halved input; then what is decoded; and last the filter's signals.
    first: Buffer<Vec4>,
    /// What is encoded, and then the logits.
    second: Buffer<Vec4>,
}

pub struct NeuralDenoiser {
    kernels: PostProgram,
    rows: u32,
    arithmetic: Arithmetic,
    weights: Vec<LevelWeights>,
    /// They are for one size of picture. The last is empty.
    levels: Vec<Level>,
    cells: Buffer<[f32; 2]>,
}

impl NeuralDenoiser {
    pub fn new(device: &Device) -> Result<Self> {
        Self::computing_in(Arithmetic::of(device.info()), device)
    }

    pub(super) fn computing_in(arithmetic: Arithmetic, device: &Device) -> Result<Self> {
        let dialect = Dialect::of(device.info());
        Ok(Self {
            kernels: PostProgram::new(device, &source(dialect, arithmetic))?,
            rows: rows(dialect),
            arithmetic,
            weights: match arithmetic {
                Arithmetic::Floats => weights::upload(device, weights::in_floats)?,
                Arithmetic::Matrices => weights::upload(device, weights::in_fragments)?,
            },
            levels: Vec::new(),
            cells: device.zeroed(0)?,
        })
    }

    /// The planes that each of a level's tensors needs.
    fn planes(&self, level: usize) -> usize {
        let LevelWeights { encode, head, .. } = &self.weights[level];
        encode.outputs.max(head.outputs) / 4
    }

    /// Of a picture whose tensors take no more than half of the memory that scenes and films leave free.
    pub fn most_pixels(&self) -> u64 {
        let device = &self.kernels.device;
        let bytes = |level| (self.planes(level) * size_of::<Vec4>()) as u64;
        let all = (0..LEVELS).map(|level| (2 * bytes(level)).div_ceil(1 << (2 * level)));
        let free = device.info().memory.saturating_sub(device.memory_in_use());
        (device.info().max_alloc / bytes(0)).min(free / (2 * all.sum::<u64>()))
    }

    /// Times a picture of this size, after a run that takes the memory and lets the driver finish compiling.
    pub fn seconds_for(&mut self, size: [u32; 2]) -> Result<f64> {
        let device = self.kernels.device.clone();
        let image = || device.image(size, PixelFormat::Rgba32F);
        let (source, out, pixels) = (image()?, image()?, size[0] as usize * size[1] as usize);
        device.zeroed::<Vec4>(pixels)?.copy_to_image(&source)?;
        let aovs = device.zeroed(pixels)?;
        let mut timed = || {
            let began = Instant::now();
            self.run(&source, &aovs, &out)?;
            device.finish().map(|()| began.elapsed().as_secs_f64())
        };
        Ok(timed()?.min(timed()?))
    }

    fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if self.levels.first().is_some_and(|it| it.size == size) {
            return Ok(());
        }
        // The old ones go first, so that both need not fit.
        self.levels.clear();
        let device = &self.kernels.device;
        let level = |size: [u32; 2], planes: usize| {
            let tensor = || device.zeroed(planes * size[0] as usize * size[1] as usize);
            Ok(Level {
                size,
                first: tensor()?,
                second: tensor()?,
            })
        };
        let [columns, rows] = size.map(|side| side.div_ceil(NEURAL_CELL) as usize);
        self.cells = device.zeroed(columns * rows)?;
        let halved = |it: usize| level(size.map(|side| side.div_ceil(1 << it)), self.planes(it));
        self.levels = (0..LEVELS)
            .map(halved)
            .chain([level([0; 2], 0)])
            .collect::<Result<_>>()?;
        Ok(())
    }

    /// Enqueues denoising `source` into `out`, which has its size.
    pub fn run(&mut self, source: &Image, aovs: &Buffer<Aovs>, out: &Image) -> Result<()> {
        let size = source.size();
        self.resize(size)?;
        let on_picture = |own: &mut Self, kernel, items| {
            let given = PictureArguments {
                out,
                source,
                aovs,
                cells: &own.cells,
                tensor: &own.levels[0].first,
                logits: &own.levels[0].second,
                size: Value(size),
            };
            own.kernels.launch(kernel, &given.arguments(), items)
        };
        let cells = size.map(|side| side.div_ceil(NEURAL_CELL));
        on_picture(self, "sum_cells", cells)?;
        on_picture(self, "write_log_luminance", size)?;
        on_picture(self, "write_features", size)?;
        self.predict()?;
        on_picture(self, "modulate", size)?;
        self.filter()?;
        on_picture(self, "demodulate", size)?;
        on_picture(self, "sum_filtered_cells", cells)?;
        on_picture(self, "write_factors", cells)?;
        on_picture(self, "reconstruct", size)
    }

    /// From the features to every level's logits.
    fn predict(&mut self) -> Result<()> {
        type Tensor<'a> = (&'a Buffer<Vec4>, [u32; 2]);
        let first = |level: usize| (&self.levels[level].first, self.levels[level].size);
        let second = |level: usize| (&self.levels[level].second, self.levels[level].size);
        let mut convolve = |kernel, layer: &Convolution, from: Tensor, to: Tensor| {
            let given = LayerArguments {
                output: to.0,
                output_size: Value(to.1),
                input: from.0,
                input_size: Value(from.1),
                planes: Value(layer.inputs as u32 / 4),
                weights: &layer.weights,
            };
            let [width, height] = from.1.min(to.1);
            // A warp's 32 lanes take 16 pixels of a row.
            let (lanes, group) = match self.arithmetic {
                Arithmetic::Floats => (width, None),
                Arithmetic::Matrices => (2 * width, Some([32, 4])),
            };
            let (items, depth) = ([lanes, height.div_ceil(self.rows)], layer.outputs / GROUP);
            self.kernels
                .launch_deep(kernel, &given.arguments(), items, depth, group)
        };
        for (level, weights) in self.weights.iter().enumerate() {
            if let Some([down, _]) = &weights.down_and_up {
                convolve("convolve_down", down, second(level - 1), first(level))?;
            }
            convolve("convolve_3x3", &weights.encode, first(level), second(level))?;
        }
        for (level, weights) in self.weights.iter().enumerate().rev() {
            convolve("convolve_3x3", &weights.decode, second(level), first(level))?;
            convolve("convolve_head", &weights.head, first(level), second(level))?;
            if let Some([_, up]) = &weights.down_and_up {
                convolve("convolve_up", up, first(level), second(level - 1))?;
            }
        }
        Ok(())
    }

    /// Down the pyramid and up again, to all but the finest level's last pass.
    fn filter(&mut self) -> Result<()> {
        let mut launch = |kernel, level: usize, items: usize| {
            let (own, coarse) = (&self.levels[level], &self.levels[level + 1]);
            let given = LevelArguments {
                tensor: &own.first,
                logits: &own.second,
                size: Value(own.size),
                coarse: &coarse.first,
                coarse_size: Value(coarse.size),
            };
            self.kernels
                .launch(kernel, &given.arguments(), self.levels[items].size)
        };
        for level in 1..LEVELS {
            launch("pool", level - 1, level)?;
        }
        for level in (1..LEVELS).rev() {
            launch("gather", level, level)?;
            launch("smooth", level, level)?;
        }
        launch("gather", 0, 0)
    }
}
