//! The photon map that caustics are gathered from. Each run of samples has a set of photons of its own, in
//! smaller cells than the last, so the picture converges (Knaus and Zwicker 2011, "Progressive photon mapping: a probabilistic approach").

use super::Result;
use super::records::{
    LAUNCH_EMITS_PHOTONS, LAUNCH_GATHERS_PHOTONS, LAUNCH_ORTHOGRAPHIC, PhotonParams,
};
use super::scratch::{ScratchPicture, ScratchTracer, Subject};
use crate::device::{self, Buffer, Device, Info, kernel_arguments};
use glam::{Mat3, Quat, Vec4};
use std::ops::Range;
use std::sync::Arc;

/// Photons are traced as the samples of a square of this side.
const SIDE: u32 = 128;
/// A set has up to this many for each compute unit, within a 16th of the device's memory.
const PHOTONS_A_UNIT: u64 = 32 * 1024;
/// The table has two slots for each: a key and four sums.
const BYTES_A_PHOTON: u64 = 2 * 36;
const PATHS_A_PHOTON: u64 = 2;
/// A set lasts up to this share of the samples before it, so that the last few do not show.
const SETS_AN_OCTAVE: u32 = 8;
/// The first cells' width in pixels. It shrinks as the fourth root of the samples.
const FIRST_WIDTH: f32 = 4.0;

kernel_arguments! {
    /// A photon map in a device's memory, which clones share.
    #[derive(Clone)]
    struct PhotonTables as "PHOTON" {
        photons: Arc<Buffer<PhotonParams>> = "global const PhotonParams *restrict",
        photon_keys: Arc<Buffer<u32>> = "global uint *restrict",
        photon_sums: Arc<Buffer<[u32; 8]>> = "global uint8 *restrict",
    }
}

impl PhotonTables {
    pub fn new(device: &Device, slots: usize) -> device::Result<Self> {
        Ok(Self {
            photons: device.zeroed(1)?.into(),
            photon_keys: device.zeroed(slots)?.into(),
            photon_sums: device.zeroed(slots)?.into(),
        })
    }
}

/// Some samples, and the photons that they share.
#[derive(Clone, Debug, PartialEq)]
struct PhotonSet {
    samples: Range<u32>,
    photons: u32,
}

impl PhotonSet {
    fn holding(sample: u32, pixels: u64, info: &Info) -> Self {
        let room = (info.memory / 16).min(info.max_alloc) / BYTES_A_PHOTON;
        let least = u64::from(SIDE * SIDE);
        let most = 1
            << (u64::from(info.gpu_units()) * PHOTONS_A_UNIT)
                .max(1 << 18)
                .min(room)
                .max(least)
                .ilog2();
        let longest = (most * PATHS_A_PHOTON / pixels).min((sample / SETS_AN_OCTAVE).into());
        let length = 1 << longest.max(1).ilog2();
        let first = sample / length * length;
        let photons = (u64::from(length) * pixels / PATHS_A_PHOTON).next_multiple_of(least);
        Self {
            samples: first..first.saturating_add(length),
            photons: photons.min(most) as u32,
        }
    }

    fn slots(&self) -> usize {
        (2 * self.photons as usize).next_power_of_two()
    }

    fn params(&self, subject: &Subject, pixels: u64, random: [u32; 8]) -> PhotonParams {
        let (view, targets) = (subject.params.views[0], &subject.prepared.targets);
        let [_, _, u @ ..] = random.map(|bits| (bits >> 8) as f32 / (1 << 24) as f32);
        let turn = Vec4::from_array(std::array::from_fn(|i| {
            f32::from((random[2 + i] & 255) as u8) - 127.5
        }));
        let axes = Mat3::from_quat(Quat::from_vec4(turn).normalize());
        // A picture with more pixels than a set has photons for needs larger cells.
        let wanted = self.samples.len() as u64 * pixels / PATHS_A_PHOTON;
        let sparseness = (wanted as f32 / self.photons as f32).max(1.0).sqrt();
        let shrinking = (self.samples.end as f32).powf(-0.25);
        let width = FIRST_WIDTH * sparseness * shrinking * 2.0 * view.up.w
            / subject.settings.size[1] as f32;
        let is_orthographic = subject.params.flags & LAUNCH_ORTHOGRAPHIC != 0;
        let mut params = PhotonParams {
            axes: [0, 1, 2].map(|i| axes.col(i).extend(u[i])),
            eye: view.eye.with_w(u[3]),
            width: if is_orthographic { width } else { 0.0 },
            spread: if is_orthographic { 0.0 } else { width },
            count: self.photons as f32,
            slot_mask: self.slots() as u32 - 1,
            target_count: targets.spheres.len() as u32,
            scene_size: targets.scene_size,
            ..PhotonParams::default()
        };
        // What looks larger gets more photons.
        let seen = |sphere: &Vec4| sphere.w / (sphere.w + (*sphere - view.eye).truncate().length());
        let all: f32 = targets.spheres.iter().map(seen).sum();
        for (i, sphere) in targets.spheres.iter().enumerate() {
            (params.targets[i], params.target_pmf[i]) = (*sphere, seen(sphere) / all);
        }
        params
    }
}

/// Keeps one set in the scene's tables.
#[derive(Default)]
pub struct PhotonMap {
    set: Option<PhotonSet>,
    tracer: Option<ScratchTracer>,
}

impl PhotonMap {
    pub fn forget(&mut self) {
        self.set = None;
    }

    /// Enqueues a sample's set, as far as `seconds` allow, and takes its time off them.
    /// Once it is whole, gives the first sample that needs another.
    pub fn prepare(
        &mut self,
        subject: &mut Subject,
        sample: u32,
        seconds: &mut f64,
    ) -> Result<Option<u32>> {
        if subject.params.flags & LAUNCH_GATHERS_PHOTONS == 0 {
            return Ok(Some(u32::MAX));
        }
        let [width, height] = subject.settings.size.map(u64::from);
        let set = PhotonSet::holding(
            sample,
            width * height,
            subject.prepared.tables.device().info(),
        );
        let tracer = match &mut self.tracer {
            Some(tracer) if self.set.as_ref() == Some(&set) => tracer,
            last => {
                self.set = None;
                let tracer = begin(subject, &set, width * height, last.take())?;
                self.set = Some(set.clone());
                last.insert(tracer)
            }
        };
        while !tracer.is_done() {
            *seconds -= tracer.launch(subject, *seconds)?;
            if *seconds <= 0.0 {
                break;
            }
        }
        Ok(tracer.is_done().then_some(set.samples.end))
    }
}

/// Empties the table for a set.
fn begin(
    subject: &mut Subject,
    set: &PhotonSet,
    pixels: u64,
    last: Option<ScratchTracer>,
) -> Result<ScratchTracer> {
    let picture = ScratchPicture {
        side: SIDE,
        has_point_pixels: false,
        samples: 0..set.photons / (SIDE * SIDE),
        number: 1 << 32 | u64::from(set.samples.start),
        flags: LAUNCH_EMITS_PHOTONS,
        max_bounces: subject.params.max_bounces - 1,
    };
    let params = set.params(subject, pixels, picture.seed(subject));
    let device = &subject.prepared.tables.device().clone();
    let tables = &mut subject.prepared.tables.photons;
    if tables.photon_keys.len() < set.slots() {
        // The old one goes first, so that both need not fit.
        *tables = PhotonTables::new(device, 0)?;
        *tables = PhotonTables::new(device, set.slots())?;
    }
    tables.photons.write(0, &[params])?;
    tables.photon_keys.clear()?;
    tables.photon_sums.clear()?;
    ScratchTracer::new(subject, picture, last)
}
