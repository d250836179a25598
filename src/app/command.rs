//! What the user can ask for with a key or a button, and the list of keys.

use super::panels::Tool;
use std::path::PathBuf;
use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Pause,
    FrameAll,
    FrameSelected,
    ResetCamera,
    TogglePanels,
    ToggleDenoiser,
    NextAov,
    /// By this many stops.
    Brighten(f32),
    UseTool(Tool),
    Remove,
    Undo,
    Redo,
    SavePng,
    SaveExr,
    AskToOpen,
    /// A model, a scene or an environment map.
    Open(PathBuf),
    Save,
    AskToSave,
    /// Saves, and then does what had to wait for that.
    SaveAs(PathBuf, Option<Leave>),
    /// Leaves the scene, after asking about unsaved edits.
    Leave(Leave),
    /// Leaves it without asking.
    Discard(Leave),
    Light(crate::scene::EnvironmentSource),
}

/// The ways of leaving a scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Leave {
    Quit,
    For(PathBuf),
}

/// What the panel lists. A test holds `docs/window.md` to it.
pub const KEYS: [(&str, &str); 22] = [
    ("Drag", "Orbit"),
    ("Right drag", "Pan"),
    ("Ctrl+drag", "Look around"),
    ("Wheel", "Zoom"),
    ("W A S D", "Fly"),
    ("Q, E", "Down, up"),
    ("F, Shift+F", "Frame all, or the selection"),
    ("Home", "The file's camera"),
    ("Click", "Select"),
    ("Ctrl+click", "Focus"),
    ("1, 2, 3", "Move, turn, scale"),
    ("Delete", "Remove the selection"),
    ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
    ("Ctrl+O", "Open"),
    ("Ctrl+S", "Save the scene"),
    ("P, Shift+P", "Save a PNG, an EXR"),
    ("Space", "Pause"),
    ("N", "Denoiser"),
    ("L", "Next layer"),
    ("+, -", "Exposure"),
    ("Tab", "Panels"),
    ("Esc", "Quit"),
];

/// For layouts whose keys give no Latin letter or no plain digit.
const PLACES: [(KeyCode, char); 11] = [
    (KeyCode::KeyF, 'f'),
    (KeyCode::KeyL, 'l'),
    (KeyCode::KeyN, 'n'),
    (KeyCode::KeyO, 'o'),
    (KeyCode::KeyP, 'p'),
    (KeyCode::KeyS, 's'),
    (KeyCode::KeyY, 'y'),
    (KeyCode::KeyZ, 'z'),
    (KeyCode::Digit1, '1'),
    (KeyCode::Digit2, '2'),
    (KeyCode::Digit3, '3'),
];

impl Command {
    /// The command of a pressed key. `control` is Ctrl, or Command on a Mac.
    pub fn of_key(event: &KeyEvent, control: bool, shift: bool) -> Option<Self> {
        let command = match &event.logical_key {
            Key::Named(NamedKey::Escape) => Self::Leave(Leave::Quit),
            Key::Named(NamedKey::Space) => Self::Pause,
            Key::Named(NamedKey::Tab) => Self::TogglePanels,
            Key::Named(NamedKey::Home) => Self::ResetCamera,
            Key::Named(NamedKey::Delete) => Self::Remove,
            Key::Character(text) => {
                let typed = text.chars().next()?.to_ascii_lowercase();
                let here = |(key, _): &&_| event.physical_key == PhysicalKey::Code(*key);
                let by_place = PLACES.iter().find(here).map(|&(_, letter)| letter);
                let letter = by_place.filter(|place| !typed.is_ascii() || place.is_ascii_digit());
                Self::of_letter(letter.unwrap_or(typed), control, shift)?
            }
            _ => return None,
        };
        let repeats = matches!(command, Self::Brighten(_) | Self::Undo | Self::Redo);
        (repeats || !event.repeat).then_some(command)
    }

    fn of_letter(letter: char, control: bool, shift: bool) -> Option<Self> {
        Some(match (control, letter, shift) {
            (false, 'f', false) => Self::FrameAll,
            (false, 'f', true) => Self::FrameSelected,
            (false, 'p', false) => Self::SavePng,
            (false, 'p', true) => Self::SaveExr,
            (false, 'n', _) => Self::ToggleDenoiser,
            (false, 'l', _) => Self::NextAov,
            (false, '+' | '=', _) => Self::Brighten(0.5),
            (false, '-', _) => Self::Brighten(-0.5),
            (false, '1', _) => Self::UseTool(Tool::Move),
            (false, '2', _) => Self::UseTool(Tool::Turn),
            (false, '3', _) => Self::UseTool(Tool::Scale),
            (true, 'z', false) => Self::Undo,
            (true, 'z', true) | (true, 'y', _) => Self::Redo,
            (true, 'o', _) => Self::AskToOpen,
            (true, 's', false) => Self::Save,
            (true, 's', true) => Self::AskToSave,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_key() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/window.md");
        let manual = std::fs::read_to_string(path).unwrap();
        for (keys, _) in super::KEYS {
            assert!(manual.contains(&format!("| {keys} |")), "{keys}");
        }
    }
}
