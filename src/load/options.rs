//! What the user asks of a scene, beyond what its file says.

use crate::formats::Up;
use crate::scene::EnvironmentSource;
use glam::DVec3;
use std::collections::BTreeMap;

/// Each field that is set wins over the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadOptions {
    pub environment: Option<EnvironmentSource>,
    /// Degrees about +Y.
    pub environment_rotation: Option<f32>,
    /// A factor on the environment's light.
    pub environment_strength: Option<f32>,
    pub up: Up,
    /// Whether to put a shadow catcher under the model.
    pub floor: bool,
    /// One of the file's cameras by name or number, or `auto` to frame everything.
    pub camera: Option<String>,
    /// Like the target, in the file's coordinates.
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    /// The vertical field of view, in degrees.
    pub fov: Option<f32>,
    pub aperture: Option<f32>,
    pub focus: Option<f32>,
    /// A model's variant, by name or number.
    pub variant: Option<String>,
    /// A model's animation, by name or number.
    pub animation: Option<String>,
    /// How often subdivision surfaces are subdivided.
    pub subdivision: u32,
    /// The values of a Mitsuba scene's `$name`s.
    pub defines: BTreeMap<String, String>,
    /// Paths into the scene's file, and the values that they are to have.
    pub overrides: Vec<(String, String)>,
    /// Which of the built-in scenes stands for no file.
    pub sample: usize,
    /// Keeps what [`Loaded::restructured`](super::Loaded::restructured) would else read again.
    pub is_editable: bool,
    /// The picture's width over its height, for the cameras. `None` is the scene's own, or else 16 to 9.
    pub aspect: Option<f32>,
    /// The offset that the scene keeps, unless it is far from that.
    pub offset: DVec3,
}
