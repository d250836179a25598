//! Turns the mouse and the held keys into camera moves and clicks.
//!
//! It reads the window's events one by one, so a drag or a tap that fits between two slow frames
//! still counts.

use super::motion;
use crate::scene::Camera;
use glam::{Vec2, Vec3};
use std::collections::HashSet;
use std::time::{Duration, Instant};
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};

/// Radians for a drag over the window's height.
const TURN: f32 = 3.0;
/// A press that strays less than this share of the window's height is a click.
const CLICK_SLACK: f32 = 0.005;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const ZOOM_PER_NOTCH: f32 = 1.15;

/// By place on the keyboard, so that they make the same cross on any layout.
const FLIGHT: [(KeyCode, Vec3); 6] = [
    (KeyCode::KeyW, Vec3::Z),
    (KeyCode::KeyS, Vec3::NEG_Z),
    (KeyCode::KeyA, Vec3::NEG_X),
    (KeyCode::KeyD, Vec3::X),
    (KeyCode::KeyQ, Vec3::NEG_Y),
    (KeyCode::KeyE, Vec3::Y),
];
const GLANCES: [(KeyCode, Vec3); 4] = [
    (KeyCode::ArrowLeft, Vec3::NEG_X),
    (KeyCode::ArrowRight, Vec3::X),
    (KeyCode::ArrowUp, Vec3::NEG_Y),
    (KeyCode::ArrowDown, Vec3::Y),
];

#[derive(Default)]
pub struct Controls {
    /// In pixels from the top left.
    pub pointer: Vec2,
    pub modifiers: ModifiersState,
    drag: Option<Drag>,
    /// When and where the last click was.
    clicked: Option<(Instant, Vec2)>,
    held: HashSet<KeyCode>,
    /// Pressed since the last step, and perhaps released again.
    tapped: HashSet<KeyCode>,
}

struct Drag {
    button: MouseButton,
    /// Where the camera last followed it.
    from: Vec2,
    moved: bool,
}

/// What the controls need to know of the window and the scene.
pub struct InputContext {
    /// The picture's height in pixels.
    pub height: f32,
    pub scene_radius: f32,
    pub pointer_is_free: bool,
    pub keyboard_is_free: bool,
}

impl Controls {
    /// Follows an event. Says whether it ends a click on the picture.
    pub fn event(&mut self, event: &WindowEvent, camera: &mut Camera, at: &InputContext) -> bool {
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => self.held.clear(),
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Vec2::new(position.x as f32, position.y as f32);
                self.follow(camera, at.height);
            }
            WindowEvent::MouseInput { state, button, .. } => match state {
                ElementState::Pressed if at.pointer_is_free => {
                    let (from, moved) = (self.pointer, false);
                    self.drag = Some(Drag {
                        button,
                        from,
                        moved,
                    });
                }
                ElementState::Pressed => {}
                ElementState::Released => {
                    let ended = self.drag.take_if(|drag| drag.button == button);
                    return button == MouseButton::Left && ended.is_some_and(|drag| !drag.moved);
                }
            },
            WindowEvent::MouseWheel { delta, .. } if at.pointer_is_free => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                motion::zoom(camera, ZOOM_PER_NOTCH.powf(notches), at.scene_radius);
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => {
                motion::zoom(camera, (delta as f32).exp(), at.scene_radius);
            }
            WindowEvent::KeyboardInput { ref event, .. } => {
                let PhysicalKey::Code(key) = event.physical_key else {
                    return false;
                };
                let steers = FLIGHT.iter().chain(&GLANCES).any(|(k, _)| *k == key);
                if !event.state.is_pressed() {
                    self.held.remove(&key);
                } else if steers && at.keyboard_is_free && !self.command() {
                    self.held.insert(key);
                    self.tapped.insert(key);
                }
            }
            _ => {}
        }
        false
    }

    /// Notes a click, and says whether it is the second of two.
    pub fn is_double_click(&mut self) -> bool {
        let last = self.clicked.replace((Instant::now(), self.pointer));
        last.is_some_and(|(when, at)| {
            when.elapsed() < DOUBLE_CLICK && at.distance(self.pointer) < 4.0
        })
    }

    /// Whether Ctrl is down, or Command on a Mac.
    pub fn command(&self) -> bool {
        self.modifiers.control_key() || self.modifiers.super_key()
    }

    /// Whether a key is moving the camera.
    pub fn is_steering(&self) -> bool {
        !self.held.is_empty()
    }

    fn follow(&mut self, camera: &mut Camera, height: f32) {
        let looks = self.command() || self.is_steering();
        let Some(drag) = &mut self.drag else { return };
        let by = (self.pointer - drag.from) / height;
        drag.moved |= by.length() > CLICK_SLACK;
        if !drag.moved {
            return;
        }
        drag.from = self.pointer;
        match drag.button {
            MouseButton::Left if looks => motion::look(camera, 0.5 * TURN * by),
            MouseButton::Left if !self.modifiers.shift_key() => motion::orbit(camera, TURN * by),
            _ => motion::pan(camera, by),
        }
    }

    /// Moves the camera by the keys that were down over these seconds.
    pub fn step(&mut self, camera: &mut Camera, seconds: f32, scene_radius: f32) {
        let sum = |keys: &[(KeyCode, Vec3)]| -> Vec3 {
            let down = |key| self.held.contains(key) || self.tapped.contains(key);
            keys.iter().filter(|(k, _)| down(k)).map(|(_, v)| v).sum()
        };
        let (flight, glance) = (sum(&FLIGHT), sum(&GLANCES));
        self.tapped.clear();
        let seconds = seconds * if self.modifiers.shift_key() { 4.0 } else { 1.0 };
        if flight != Vec3::ZERO {
            // A small model on a vast floor is crossed at its own pace, not the floor's.
            let distance = camera.eye.distance(camera.target);
            let speed = 0.6 * distance.clamp(0.01 * scene_radius, scene_radius);
            motion::fly(camera, speed * seconds * flight.normalize());
        }
        if glance != Vec3::ZERO {
            motion::look(camera, seconds * glance.truncate());
        }
    }
}
