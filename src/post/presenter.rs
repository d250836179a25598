//! From the film on the device to the screen, with what the denoiser remembers between frames.

use super::chain::{self, Inputs, ResolveArguments, ReuseArguments, Workspace};
use super::effects::EFFECTS;
use super::kernels::PostProgram;
use super::neural::NeuralDenoiser;
use super::records::*;
use super::{Denoiser, Look};
use crate::device::{Buffer, Device, Image, Value};
use crate::pack::flags;
use crate::render::Result;
use crate::render::camera::is_orthographic;
use crate::render::device_film::DeviceFilm;
use crate::render::records::{Aovs, DeviceCamera};
use crate::scene::Camera;
use bytemuck::Pod;
use glam::Vec4;

pub struct Presenter {
    kernels: PostProgram,
    neural: Option<NeuralDenoiser>,
    workspace: Workspace,
    /// The AOVs of a film with partial sums.
    merged: Buffer<Aovs>,
    selection: Uploaded<u32>,
    gains: Uploaded<Vec4>,
    /// The last frame before the sum restarted, and the last since.
    past: DenoiserFrame,
    now: DenoiserFrame,
    /// What those were shown with.
    look: Look,
}

/// Values that go to the device only when they change.
struct Uploaded<T: Pod>(Vec<T>, Buffer<T>);

impl<T: Pod + PartialEq> Uploaded<T> {
    /// Says whether they did.
    fn set(&mut self, values: &[T]) -> Result<bool> {
        let differs = self.0 != values;
        if differs {
            *self = Self(values.to_vec(), self.1.device().upload(values)?);
        }
        Ok(differs)
    }
}

struct DenoiserFrame {
    memory: Buffer<Vec4>,
    /// Its view and size, if it holds a picture.
    taken: Option<(DeviceCamera, [u32; 2])>,
    /// What the neural denoiser was given, if that was a picture of `input_size`.
    input: Buffer<Vec4>,
    input_aovs: Buffer<Aovs>,
    input_size: Option<[u32; 2]>,
}

impl Presenter {
    pub fn new(device: &Device) -> Result<Self> {
        let frame = || -> Result<_> {
            Ok(DenoiserFrame {
                memory: device.zeroed(0)?,
                taken: None,
                input: device.zeroed(0)?,
                input_aovs: device.zeroed(0)?,
                input_size: None,
            })
        };
        Ok(Self {
            kernels: PostProgram::new(device, &chain::source())?,
            neural: None,
            workspace: Workspace::new(device, [1, 1])?,
            merged: device.zeroed(0)?,
            selection: Uploaded(Vec::new(), device.zeroed(0)?),
            gains: Uploaded(Vec::new(), device.zeroed(0)?),
            past: frame()?,
            now: frame()?,
            look: Look::default(),
        })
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

    /// Compiles the neural denoiser if the look has it, and else frees its tensors, which are many times the picture's size.
    pub fn prepare(&mut self, look: &Look) -> Result<()> {
        if !look.denoises_with(Denoiser::Neural) {
            self.neural = None;
        } else if self.neural.is_none() {
            self.neural = Some(NeuralDenoiser::new(&self.kernels.device)?);
        }
        Ok(())
    }

    pub fn present(
        &mut self,
        film: &DeviceFilm,
        look: &Look,
        camera: &Camera,
        samples: u32,
        target: &Image,
    ) -> Result<()> {
        let denoiser = look.denoiser.unwrap_or_default();
        let look = Look {
            denoise: look.denoise && (denoiser == Denoiser::Neural || samples < DENOISE_UNTIL),
            ..look.clone()
        };
        let mut params = PostParams::of(&look, film.size, film.has_aovs(), samples);
        let gains = if look.mix.is_empty() {
            Vec::new()
        } else {
            film.layout.gains(&look.mix)
        };
        (params.light_groups, params.compositing_stride) =
            (gains.len() as u32, film.layout.stride() as u32);
        self.selection.set(&look.selected.0)?;
        let is_neural = film.has_aovs() && look.denoises_with(Denoiser::Neural);
        // The neural denoiser's history holds the screen's colours, and the fast one's holds light.
        let was_neural = self.look.denoises_with(Denoiser::Neural);
        if self.gains.set(&gains)? || (is_neural || was_neural) && self.look != look {
            self.forget();
        }
        self.look.clone_from(&look);
        params.view = DeviceCamera::of(camera, film.size);
        (params.past_view, params.past_size) = self.past.taken.unwrap_or_default();
        params.flags |= POST_SCREEN
            | flags(&[
                // It finds a point in the last frame as in a plane picture.
                (
                    self.past.taken.is_some() && !camera.projection.is_angular(),
                    POST_PAST,
                ),
                (is_orthographic(camera), POST_ORTHOGRAPHIC),
                (is_neural, POST_HISTORY),
            ]);

        if self.workspace.images[0].size() != film.size {
            self.workspace = Workspace::new(&self.kernels.device, film.size)?;
        }
        let merges = film.has_aovs() && (film.partials > 1 || !gains.is_empty());
        let (planes, size) = match params.flags & POST_DENOISE {
            0 => (u32::from(is_neural) * HISTORY_PLANES, target.size()),
            _ => (DENOISE_PLANES, film.size),
        };
        resize(
            &mut self.now.memory,
            planes as usize * size[0] as usize * size[1] as usize,
        )?;
        resize(&mut self.merged, if merges { film.pixels() } else { 0 })?;
        self.now.taken = (planes > 0).then_some((params.view, size));

        let given = ResolveArguments {
            means: &self.workspace.scratch,
            merged: &self.merged,
            sums: &film.sums,
            aovs: &film.aovs,
            gains: &self.gains.1,
            partials: Value(film.partials),
            params: Value(params),
        };
        self.kernels
            .launch("resolve", &given.arguments(), film.size)?;
        self.prepare(&look)?;
        let aovs = if merges { &self.merged } else { &film.aovs };
        let means = &self.workspace.scratch;
        let inputs = if is_neural { film.pixels() } else { 0 };
        resize(&mut self.now.input, REUSE_PLANES as usize * inputs)?;
        resize(&mut self.now.input_aovs, inputs)?;
        self.now.input_size = is_neural.then_some(film.size);
        if is_neural {
            let is_unlike = self.past.input_size != self.now.input_size;
            let given = ReuseArguments {
                means,
                aovs,
                past: &self.past.input,
                past_aovs: &self.past.input_aovs,
                now: &self.now.input,
                now_aovs: &self.now.input_aovs,
                params: Value(PostParams {
                    past_size: film.size,
                    flags: params.flags & !flags(&[(is_unlike, POST_PAST)]),
                    ..params
                }),
            };
            self.kernels
                .launch("reuse_samples", &given.arguments(), film.size)?;
        }
        means.copy_to_image(&self.workspace.images[0])?;
        if let Some(neural) = self.neural.as_mut().filter(|_| is_neural) {
            let [noisy, clean] = &self.workspace.images;
            neural.run(noisy, &self.now.input_aovs, clean)?;
            self.workspace.images.swap(0, 1);
        }
        let inputs = Inputs {
            params,
            weights: look.denoise_weights,
            aovs,
            past: &self.past.memory,
            now: &self.now.memory,
            selection: &self.selection.1,
        };
        self.workspace
            .run(&mut self.kernels, EFFECTS, &inputs, Some(target))
    }
}

fn resize<T: Pod>(buffer: &mut Buffer<T>, len: usize) -> Result<()> {
    if buffer.len() != len {
        *buffer = buffer.device().zeroed(len)?;
    }
    Ok(())
}
