//! The moment of the animation that the window shows, and the camera's keys.

use super::Editor;
use crate::scene::{Camera, Scene};
use std::sync::Arc;
use std::time::Instant;

/// The timeline counts in these frames a second.
pub const FPS: f32 = 24.0;
/// The frames that a scene without keys has room for.
const USUAL_FRAMES: u32 = 120;

#[derive(Default)]
pub struct Playback {
    pub is_shown: bool,
    /// From 0. `None` is the scene at rest.
    pub frame: Option<u32>,
    /// The frames that the user asked for.
    pub length: Option<u32>,
    /// When it began to play, and at which frame.
    playing: Option<(Instant, u32)>,
    /// The viewpoint before the animation took the camera, and where that has left it.
    taken: Option<[Camera; 2]>,
    /// An edited scene, a frame, and that scene there.
    posed: Option<(Arc<Scene>, u32, Arc<Scene>)>,
}

impl Playback {
    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }
}

impl Editor {
    /// The time of the last key of a model or of the camera, in frames; 0 if nothing moves.
    pub fn animated_frames(&self) -> u32 {
        let last_key = self.scene().camera_keys.last().map_or(0.0, |it| it.0);
        (FPS * self
            .document
            .loaded()
            .map_or(0.0, |it| it.duration())
            .max(last_key))
        .round() as u32
    }

    /// The last frame that the timeline has room for.
    pub fn last_frame(&self) -> u32 {
        let own = self
            .document
            .loaded()
            .map(|it| (FPS * it.duration()).round() as u32)
            .filter(|it| *it > 0);
        self.playback
            .length
            .or(own)
            .unwrap_or(USUAL_FRAMES)
            .max(self.animated_frames())
    }

    /// The camera of a still picture, wherever the animation has taken the one on show.
    pub fn viewpoint(&self) -> Camera {
        self.playback
            .taken
            .filter(|it| it[1] == self.camera)
            .map_or(self.camera, |it| it[0])
    }

    pub fn go_to_frame(&mut self, frame: Option<u32>) {
        self.playback.playing = None;
        self.show_frame(frame);
    }

    fn show_frame(&mut self, frame: Option<u32>) {
        let viewpoint = self.viewpoint();
        let both = self.document.loaded().zip(frame);
        let moved = both.and_then(|(loaded, frame)| {
            loaded.camera_at(self.scene(), &viewpoint, frame as f32 / FPS)
        });
        let moved = moved.filter(|it| crate::scene::validate::camera(it).is_ok());
        self.camera = moved.unwrap_or(viewpoint);
        (self.playback.frame, self.playback.taken) = (frame, moved.map(|it| [viewpoint, it]));
    }

    pub(super) fn toggle_playing(&mut self) {
        let start = (Instant::now(), self.playback.frame.unwrap_or(0));
        self.playback.playing = self.playback.playing.xor(Some(start));
        self.playback.is_shown = true;
    }

    /// It keeps to the clock, and skips the frames that the device has no time for.
    pub(super) fn advance_playback(&mut self) {
        let Some((since, first)) = self.playback.playing else {
            return;
        };
        let end = Some(self.animated_frames())
            .filter(|it| *it > 0)
            .unwrap_or(self.last_frame());
        self.show_frame(Some(
            first.wrapping_add((FPS * since.elapsed().as_secs_f32()) as u32)
                % end.saturating_add(1),
        ));
    }

    /// The scene at the frame on show, with the handles of the edited one.
    pub fn shown_scene(&mut self) -> Arc<Scene> {
        let edited = self.document.history.scene();
        let Some((loaded, frame)) = self.document.loaded().zip(self.playback.frame) else {
            return edited.clone();
        };
        self.playback
            .posed
            .take_if(|it| !Arc::ptr_eq(&it.0, edited) || it.1 != frame);
        let pose = || {
            loaded
                .posed(edited, frame as f32 / FPS)
                .map_or_else(|| edited.clone(), Arc::new)
        };
        self.playback
            .posed
            .get_or_insert_with(|| (edited.clone(), frame, pose()))
            .2
            .clone()
    }

    pub fn key_frames(&self) -> Vec<u32> {
        self.scene()
            .camera_keys
            .iter()
            .map(|it| (FPS * it.0).round() as u32)
            .collect()
    }

    pub(super) fn set_key(&mut self) {
        self.playback.is_shown = true;
        self.replace_key(Some(self.camera));
    }

    /// That of the frame on show.
    pub fn replace_key(&mut self, camera: Option<Camera>) {
        let frame = *self.playback.frame.get_or_insert(0);
        self.step(|scene| {
            scene
                .camera_keys
                .retain(|it| (FPS * it.0).round() as u32 != frame);
            scene
                .camera_keys
                .extend(camera.map(|it| (frame as f32 / FPS, it)));
            scene.camera_keys.sort_by(|a, b| a.0.total_cmp(&b.0));
            Ok(())
        });
    }
}
