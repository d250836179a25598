//! What the integrator tells a launch of its camera and its settings.

use super::{DirectOutput, Integrator};
use crate::pack::flags;
use crate::render::camera::{self, is_orthographic};
use crate::render::path_state::MOST_COUNTED_BOUNCES;
use crate::render::records::*;
use crate::scene::{Features, Projection};

impl Integrator {
    /// All of the camera's rays start in the same media: those that hold all of its lens.
    pub(super) fn find_camera_media(&mut self) {
        let solids = &self.prepared.solids;
        let origins = camera::outermost_origins(&self.shutter, self.settings.size);
        let each: Vec<_> = origins.into_iter().map(|it| solids.around(it)).collect();
        let mut common = each[0].clone();
        common.retain(|medium| each.iter().all(|media| media.contains(medium)));
        let stack = solids.stack(&common);
        self.camera_media = stack.unwrap_or(solids.fog.into());
        if stack.is_none() || each.iter().any(|media| media.len() != common.len()) {
            self.warnings.camera_media();
        }
    }

    /// All but a launch's share of the work.
    pub(super) fn params(&self, output: Option<DirectOutput>) -> LaunchParams {
        let (settings, [open, _]) = (&self.settings, &self.shutter);
        let seed = blake3::hash(bytemuck::bytes_of(
            &[settings.seed, self.variation].map(u64::to_le_bytes),
        ));
        let has_volumes = self.prepared.needs.features.contains(Features::VOLUMES);
        if settings.caustics && has_volumes {
            self.warnings.caustics_in_volumes();
        }
        let has_caustics = settings.caustics
            && !has_volumes
            && settings.max_bounces > 1
            && !self.prepared.targets.spheres.is_empty();
        LaunchParams {
            views: self
                .shutter
                .map(|camera| DeviceCamera::of(&camera, settings.size)),
            pixel_size: settings.size.map(|side| (side as f32).recip()),
            seed: bytemuck::pod_read_unaligned(&seed.as_bytes()[..8]),
            origin: settings.area().origin,
            size: self.film.size,
            flags: flags(&[
                (is_orthographic(open), LAUNCH_ORTHOGRAPHIC),
                (open.projection == Projection::Panorama, LAUNCH_PANORAMA),
                (
                    matches!(open.projection, Projection::Fisheye { .. }),
                    LAUNCH_FISHEYE,
                ),
                (settings.cull, LAUNCH_CULL),
                (settings.transparent, LAUNCH_TRANSPARENT),
                (self.prepared.needs.catches_shadows, LAUNCH_CATCHERS),
                (self.blocks.are_chosen(), LAUNCH_ACTIVE_BLOCKS),
                (output.is_some(), LAUNCH_WRITES_SCREEN),
                (has_caustics, LAUNCH_GATHERS_PHOTONS),
                (self.film.layout.stride() > 0, LAUNCH_COMPOSITES),
                (self.resamples, LAUNCH_RESAMPLES),
            ]),
            max_bounces: settings.max_bounces.min(MOST_COUNTED_BOUNCES),
            clamp: settings.clamp.unwrap_or(f32::INFINITY),
            near_clip: self.shutter[0].near_clip,
            far_clip: self.shutter[0].far_clip,
            blades: open.blades as f32,
            blade_rotation: (0.25 + open.blade_rotation / 360.0).rem_euclid(1.0),
            shift: (2.0 * camera::shift(open, settings.size[0] as f32 / settings.size[1] as f32))
                .into(),
            light_groups: self.film.layout.groups.len() as u32,
            compositing_stride: self.film.layout.stride() as u32,
            gain: output.map_or(0.0, |it| it.gain),
            tone_map: output.map_or(0, |it| it.tone_map),
            camera_media: [self.camera_media as u32, (self.camera_media >> 32) as u32],
            ..LaunchParams::default()
        }
    }
}
