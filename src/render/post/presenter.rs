//! From the film on the device to the screen, with what the denoiser remembers between frames.

use super::chain::{Bench, Inputs, Kernels};
use super::stages::STAGES;
use crate::device::{Buffer, Device, Image, Value};
use crate::pack::flags;
use crate::render::adaptive::{self, TileNoise};
use crate::render::records::*;
use crate::render::sums::Sums;
use crate::render::view::is_orthographic;
use crate::render::{Look, Result};
use crate::scene::Camera;
use bytemuck::Pod;
use glam::Vec4;

pub struct Presenter {
    kernels: Kernels,
    bench: Bench,
    /// The layers of a film with strands.
    merged: Buffer<Layers>,
    /// The last frame before the sum restarted, and the last since.
    past: Frame,
    now: Frame,
}

struct Frame {
    memory: Buffer<Vec4>,
    /// Its view and size, if it holds a picture.
    taken: Option<(View, [u32; 2])>,
}

impl Presenter {
    pub fn new(device: &Device) -> Result<Self> {
        let frame = || {
            device.zeroed(0).map(|memory| Frame {
                memory,
                taken: None,
            })
        };
        Ok(Self {
            kernels: Kernels::new(device)?,
            bench: Bench::new(device, [1, 1])?,
            merged: device.zeroed(0)?,
            past: frame()?,
            now: frame()?,
        })
    }

    pub fn made<'a>(place: &'a mut Option<Self>, device: &Device) -> Result<&'a mut Self> {
        match place {
            Some(presenter) => Ok(presenter),
            None => Ok(place.insert(Self::new(device)?)),
        }
    }

    /// Earlier frames are of use only if the surfaces still have the same light.
    pub fn restart(&mut self, same_light: bool) {
        if self.now.taken.is_some() {
            std::mem::swap(&mut self.past, &mut self.now);
        }
        self.now.taken = None;
        self.past.taken = self.past.taken.filter(|_| same_light);
    }

    pub fn forget(&mut self) {
        self.past.taken = None;
    }

    pub fn present(
        &mut self,
        film: &Sums,
        look: &Look,
        camera: &Camera,
        samples: u32,
        target: &Image,
    ) -> Result<()> {
        let look = Look {
            denoise: look.denoise && samples < DENOISE_UNTIL,
            ..look.clone()
        };
        let mut grade = Grade::of(&look, film.size, film.has_layers(), samples);
        grade.view = View::of(camera, film.size);
        (grade.past_view, grade.past_size) = self.past.taken.unwrap_or_default();
        grade.flags |= GRADE_SCREEN
            | flags(&[
                (self.past.taken.is_some(), GRADE_PAST),
                (is_orthographic(camera), GRADE_ORTHOGRAPHIC),
            ]);

        if self.bench.images[0].size() != film.size {
            self.bench = Bench::new(&self.kernels.device, film.size)?;
        }
        let (denoises, merges) = (
            grade.flags & GRADE_DENOISE != 0,
            film.has_layers() && film.strands > 1,
        );
        resize(
            &mut self.now.memory,
            if denoises {
                DENOISE_PLANES as usize * film.pixels()
            } else {
                0
            },
        )?;
        resize(&mut self.merged, if merges { film.pixels() } else { 0 })?;
        self.now.taken = denoises.then_some((grade.view, film.size));

        let means = &self.bench.scratch;
        self.kernels.launch(
            "resolve",
            &[
                means,
                &self.merged,
                &film.sums,
                &film.layers,
                &Value(film.strands),
                &Value(grade),
            ],
            film.size,
        )?;
        means.copy_to_image(&self.bench.images[0])?;
        let layers = if merges { &self.merged } else { &film.layers };
        let inputs = Inputs {
            grade,
            layers,
            past: &self.past.memory,
            now: &self.now.memory,
        };
        self.bench
            .run(&mut self.kernels, STAGES, &inputs, Some(target))
    }

    /// Waits, and measures each tile.
    pub fn tile_noise(&mut self, film: &Sums) -> Result<Vec<TileNoise>> {
        let grid = film.size.map(|side| side.div_ceil(TILE));
        let tiles = self.kernels.device.zeroed((grid[0] * grid[1]) as usize)?;
        let grade = Grade {
            size: film.size,
            ..Grade::default()
        };
        self.kernels.launch(
            "measure_tiles",
            &[&tiles, &film.sums, &Value(film.strands), &Value(grade)],
            grid,
        )?;
        Ok(adaptive::relative(&tiles.read()?))
    }
}

fn resize<T: Pod>(buffer: &mut Buffer<T>, len: usize) -> Result<()> {
    if buffer.len() != len {
        *buffer = buffer.device().zeroed(len)?;
    }
    Ok(())
}
