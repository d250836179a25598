//! The scene and the camera at each frame of a video. Frames count from 1.

use super::Request;
use crate::defaults;
use crate::load::Loaded;
use crate::render::Settings;
use crate::scene::{Animation, Bounds, Camera, Projection, Scene};
use glam::Quat;
use std::f32::consts::TAU;
use std::sync::Arc;

const TURNTABLE_SECONDS: f32 = 5.0;

pub struct Timeline {
    at_rest: Arc<Scene>,
    animation: Option<Arc<Animation>>,
    fps: f32,
    /// The share of a frame for which the shutter is open.
    shutter: f32,
    length: Option<u32>,
    /// The camera that a turntable starts from.
    turning: Option<Camera>,
    /// The camera that shows all of the animation, and the box around that, where the one at rest does not.
    widened: Option<(Camera, Bounds)>,
}

impl Timeline {
    /// `length` is in frames, and replaces the animation's own.
    pub fn new(loaded: Loaded, fps: f32, shutter: f32, length: Option<u32>) -> Self {
        let Loaded {
            scene, animation, ..
        } = loaded;
        let own = animation.as_ref().map(|it| frames_in(it.duration(), fps));
        Self {
            at_rest: Arc::new(scene),
            animation,
            fps,
            shutter,
            length: length.or(own),
            turning: None,
            widened: None,
        }
    }

    /// Backs a camera that frames the model at rest off until it shows all of the animation.
    pub fn frame_motion(&mut self, aspect: f32) {
        let is_free = |it: &&Arc<Animation>| it.track.is_framed && it.track.keys.is_empty();
        if let Some(animation) = self.animation.as_ref().filter(is_free) {
            self.widened = defaults::frame_motion(animation, aspect);
        }
    }

    /// Whether it had to.
    pub fn frames_motion(&self) -> bool {
        self.widened.is_some()
    }

    /// Makes the camera circle its target once, in a picture of this width over height.
    pub fn turn(&mut self, aspect: f32) {
        const VIEWS: u32 = 72;
        self.length
            .get_or_insert(frames_in(TURNTABLE_SECONDS, self.fps));
        let (start, bounds) = self
            .widened
            .unwrap_or_else(|| (self.at_rest.camera(), self.at_rest.bounds()));
        let distance = |camera: &Camera| camera.eye.distance(camera.target);
        let distance = |camera: &Camera| match camera.projection {
            Projection::Orthographic { height } => height,
            _ => distance(camera),
        };
        // A camera that frames the model backs off until it does so from every side.
        let frames_it = self.widened.is_some()
            || start.target.distance(bounds.center()) < 1e-3 * bounds.radius()
                && distance(&start) > 0.99 * distance(&start.framing(&bounds, aspect));
        let views = (0..VIEWS).filter(|_| frames_it).map(|view| {
            let turns = view as f32 / VIEWS as f32;
            turned(&turned(&start, turns).framing(&bounds, aspect), -turns)
        });
        let widest = views.fold(
            start,
            |a, b| if distance(&b) > distance(&a) { b } else { a },
        );
        self.turning = Some(widest);
    }

    /// The number of frames, unless nothing moves.
    pub fn length(&self) -> Option<u32> {
        self.length
    }

    /// All that places a frame in time: seconds and turns, as the shutter opens and as it closes.
    pub fn moment(&self, frame: u32) -> [(f32, Option<f32>); 2] {
        let turn = self.turning.and(self.length).map(|length| length as f32);
        [0.0, self.shutter].map(|open| {
            let frames = frame as f32 - 1.0 + open;
            (frames / self.fps, turn.map(|turn| frames / turn))
        })
    }

    /// The frames before one and after it.
    pub fn around(&self, frame: u32, settings: &Settings) -> [Request; 2] {
        [frame - 1, frame + 1].map(|it| self.request(Some(it), settings.clone()))
    }

    /// A frame, or with `None` the scene at rest.
    pub fn request(&self, frame: Option<u32>, settings: Settings) -> Request {
        let Some(moment) = frame.map(|frame| self.moment(frame)) else {
            return Request::new(self.at_rest.clone(), settings);
        };
        let shutter =
            moment.map(
                |(seconds, turns)| match (self.turning.zip(turns), &self.animation) {
                    (Some((start, turns)), _) => turned(&start, turns),
                    (None, Some(animation)) => self
                        .widened
                        .map_or_else(|| animation.camera_at(seconds), |it| it.0),
                    (None, None) => self.at_rest.camera(),
                },
            );
        let scene = match &self.animation {
            Some(animation) => Arc::new(animation.scene_during(moment[0].0, moment[1].0)),
            None => self.at_rest.clone(),
        };
        let motion_blur = shutter[0] != shutter[1];
        Request {
            shutter,
            ..Request::new(
                scene,
                Settings {
                    motion_blur,
                    ..settings
                },
            )
        }
    }
}

/// The end is left out, so that a loop repeats without a stutter.
fn frames_in(seconds: f32, fps: f32) -> u32 {
    ((seconds * fps).round() as u32).max(1)
}

/// The camera, carried about the upright line through its target.
fn turned(camera: &Camera, turns: f32) -> Camera {
    let rotation = Quat::from_rotation_y(TAU * turns);
    let eye = camera.target + rotation * (camera.eye - camera.target);
    Camera {
        eye,
        up: rotation * camera.up,
        ..*camera
    }
}
