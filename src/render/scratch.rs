//! Tracing paths that are not the picture's own, in launches of bounded time: photons, and those that train and try a guide.

use super::device_film::DeviceFilm;
use super::launch::LaunchArguments;
use super::prepared::PreparedScene;
use super::records::*;
use super::sizer::{LaunchSizer, WorkCursor};
use super::{Filter, Result, Settings};
use crate::device::{Buffer, Image, Value};
use std::ops::Range;

/// With AOVs, a wave has one sample of each partial sum.
const MOST_PARTIALS: usize = 32;

/// The picture that such paths serve.
pub struct Subject<'a> {
    pub settings: &'a Settings,
    pub prepared: &'a mut PreparedScene,
    /// Those of its own launches.
    pub params: LaunchParams,
    pub no_screen: &'a Image,
    pub sizer: &'a mut LaunchSizer,
}

/// The subject's whole view in a small square.
#[derive(Clone, Debug, PartialEq)]
pub struct ScratchPicture {
    pub side: u32,
    /// Whether all of a pixel's samples go through its centre.
    pub has_point_pixels: bool,
    pub samples: Range<u32>,
    /// Pictures of one number share a seed.
    pub number: u64,
    pub flags: u32,
    pub max_bounces: u32,
}

impl ScratchPicture {
    /// Random bits that depend on the subject's seed and on the number.
    pub fn seed(&self, subject: &Subject) -> [u32; 8] {
        let mut hasher = blake3::Hasher::new();
        hasher.update(bytemuck::bytes_of(&subject.params.seed));
        bytemuck::cast(
            *hasher
                .update(&self.number.to_le_bytes())
                .finalize()
                .as_bytes(),
        )
    }
}

pub struct ScratchTracer {
    pub film: DeviceFilm,
    picture: ScratchPicture,
    filter: Buffer<f32>,
    no_blocks: Buffer<u32>,
    cursor: WorkCursor,
}

impl ScratchTracer {
    /// It takes the memory of the `last` one, if that will do.
    pub fn new(subject: &Subject, picture: ScratchPicture, last: Option<Self>) -> Result<Self> {
        let (device, with_aovs) = (
            subject.prepared.tables.device(),
            subject.prepared.compiled.variant.has_aovs(),
        );
        let kind = |it: &ScratchPicture| (it.side, it.has_point_pixels);
        let cursor = WorkCursor::default();
        if let Some(last) =
            last.filter(|it| kind(&it.picture) == kind(&picture) && it.film.has_aovs() == with_aovs)
        {
            return last.film.clear().map(|()| Self {
                picture,
                cursor,
                ..last
            });
        }
        let mut offsets = Filter::Box.offsets();
        if picture.has_point_pixels {
            offsets.fill(0.0);
        }
        let partials = if with_aovs { MOST_PARTIALS } else { 1 };
        Ok(Self {
            film: DeviceFilm::with_few_partials(
                device,
                [picture.side; 2],
                with_aovs,
                Default::default(),
                partials,
            )?,
            filter: device.upload(&offsets)?,
            no_blocks: device.zeroed(0)?,
            picture,
            cursor,
        })
    }

    pub fn is_done(&self) -> bool {
        self.cursor.passes as usize == self.picture.samples.len()
    }

    /// Enqueues about `seconds` of the picture, and gives the time that it should take.
    pub fn launch(&mut self, subject: &mut Subject, seconds: f64) -> Result<f64> {
        let (picture, whole, size) = (&self.picture, subject.params, self.film.size);
        let samples = picture.samples.len() as u32;
        let batch = self.cursor.take(
            subject.sizer.allowance(seconds)?,
            size[0] * size[1],
            samples,
        );
        let [seed @ .., _, _, _, _, _, _] = picture.seed(subject);
        let is_from_camera = picture.flags & LAUNCH_EMITS_PHOTONS == 0;
        let inherited = LAUNCH_ORTHOGRAPHIC | LAUNCH_CULL | LAUNCH_GATHERS_PHOTONS;
        let params = LaunchParams {
            pixel_size: size.map(|side| (side as f32).recip()),
            seed,
            origin: [0; 2],
            size,
            flags: picture.flags
                | if is_from_camera {
                    whole.flags & inherited
                } else {
                    0
                },
            far_clip: if is_from_camera {
                whole.far_clip
            } else {
                f32::INFINITY
            },
            max_bounces: whole.max_bounces.min(picture.max_bounces),
            training_samples: samples,
            ..whole
        };
        let launch = LaunchArguments {
            screen: subject.no_screen,
            sums: &self.film.sums,
            aovs: &self.film.aovs,
            counters: &self.film.counters,
            blocks: &self.no_blocks,
            filter: &self.filter,
            params: Value(batch.given_to(params, picture.samples.start, self.film.partials)),
        };
        let prepared = &mut *subject.prepared;
        let enqueue = || prepared.compiled.launch(&launch, &prepared.tables);
        subject
            .sizer
            .launch(self.film.sums.device(), &batch, enqueue)
    }
}
