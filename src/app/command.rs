//! What the user can ask for with a key, a menu or a button.

use crate::scene::{EnvironmentSource, MaterialId};
use glam::Vec3;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Pause,
    Play,
    SetKey,
    FrameAll,
    FrameSelected,
    StepInside,
    ResetCamera,
    LookFrom(Side),
    Toggle(Switch),
    NextAov,
    /// By this many stops.
    Brighten(f32),
    UseTool(Tool),
    SelectAll,
    SelectModel,
    Add(Prop),
    AddSoftLight,
    Duplicate,
    DropToFloor,
    Hide,
    ShowAll,
    Rename,
    Remove,
    Undo,
    Redo,
    SavePng,
    SaveExr,
    AskToRender,
    ShowStartPage,
    ShowKeys,
    AskForFile(FileUse),
    UseFile(FileUse, PathBuf),
    /// A file that was dropped on the window.
    Drop(PathBuf),
    Save,
    AskToSave,
    /// Saves, and then does what had to wait for that.
    SaveAs(PathBuf, Option<Leave>),
    /// Ends a wait for a click, or else quits.
    Escape,
    /// Leaves the scene, after asking about unsaved edits.
    Leave(Leave),
    /// Leaves it without asking.
    Discard(Leave),
    Light(EnvironmentSource),
}

/// The ways of leaving a scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Leave {
    Quit,
    For(PathBuf),
    ForSample(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileUse {
    /// A scene, a model or an environment map.
    Open,
    AddModel,
    Environment,
    Background,
    Decal,
    /// A material's texture, by its key in a scene file.
    Map(MaterialId, &'static str),
}

/// What is either on or off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Switch {
    Panels,
    Denoiser,
    Snap,
    Grid,
    FrameGuide,
    Lights,
    Timeline,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

/// What can be added without a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prop {
    Backdrop,
    Plane,
    ShadowFloor,
    Box,
    Sphere,
    Cylinder,
    Cone,
    Torus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Front,
    Back,
    Right,
    Left,
    Top,
    Bottom,
}

impl Side {
    pub const ALL: [Self; 6] = [
        Self::Front,
        Self::Back,
        Self::Right,
        Self::Left,
        Self::Top,
        Self::Bottom,
    ];

    /// The way from the scene to the camera, and the picture's up.
    pub fn axes(self) -> [Vec3; 2] {
        match self {
            Self::Front => [Vec3::Z, Vec3::Y],
            Self::Back => [Vec3::NEG_Z, Vec3::Y],
            Self::Right => [Vec3::X, Vec3::Y],
            Self::Left => [Vec3::NEG_X, Vec3::Y],
            Self::Top => [Vec3::Y, Vec3::NEG_Z],
            Self::Bottom => [Vec3::NEG_Y, Vec3::Z],
        }
    }
}
