//! The name, the icon and the key of each command that has a place in the menus.

use super::command::{Command, FileUse, Leave, Prop, Side, Switch, Tool};
use lucide_icons::Icon;
use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

pub struct Action {
    pub command: Command,
    pub icon: Icon,
    pub label: &'static str,
    /// As [`Command::of_key`] spells it; empty for none.
    pub key: &'static str,
}

macro_rules! menus {
    ($($title:literal: $([$($icon:ident $label:literal $key:literal => $command:expr,)*])*)*) => {
        &[$(($title, &[$(&[$(Action { command: $command, icon: Icon::$icon, label: $label, key: $key }),*]),*])),*]
    };
}

/// Each menu has groups of actions. A test holds `docs/window.md` to their keys.
pub const MENUS: &[(&str, &[&[Action]])] = menus! {
    "File": [
        FolderOpen "Open…" "Ctrl+O" => Command::AskForFile(FileUse::Open),
        House "Start page" "" => Command::ShowStartPage,
    ] [
        Save "Save" "Ctrl+S" => Command::Save,
        SaveAll "Save as…" "Ctrl+Shift+S" => Command::AskToSave,
    ] [
        Clapperboard "Render…" "F12" => Command::AskToRender,
        ImageDown "Quick PNG" "P" => Command::SavePng,
        ImageDown "Quick EXR" "Shift+P" => Command::SaveExr,
    ] [
        LogOut "Quit" "Esc" => Command::Leave(Leave::Quit),
    ]
    "Edit": [
        Undo2 "Undo" "Ctrl+Z" => Command::Undo,
        Redo2 "Redo" "Ctrl+Y" => Command::Redo,
    ] [
        SquareDashed "Select all" "Ctrl+A" => Command::SelectAll,
        Boxes "Select the whole model" "Ctrl+L" => Command::SelectModel,
    ] [
        Move3d "Move" "1" => Command::UseTool(Tool::Move),
        Rotate3d "Turn" "2" => Command::UseTool(Tool::Turn),
        Scale3d "Scale" "3" => Command::UseTool(Tool::Scale),
        Magnet "Snap" "M" => Command::Toggle(Switch::Snap),
    ] [
        Copy "Duplicate" "Ctrl+D" => Command::Duplicate,
        ArrowDownToLine "Drop to the floor" "End" => Command::DropToFloor,
        Pencil "Rename" "F2" => Command::Rename,
        EyeOff "Hide" "H" => Command::Hide,
        Eye "Show all" "Shift+H" => Command::ShowAll,
        Trash2 "Remove" "Delete" => Command::Remove,
    ]
    "Add": [
        PackagePlus "Add a model…" "Ctrl+I" => Command::AskForFile(FileUse::AddModel),
    ] [
        Wallpaper "Backdrop" "" => Command::Add(Prop::Backdrop),
        Square "Plane" "" => Command::Add(Prop::Plane),
        SquareDashedBottom "Floor for shadows only" "" => Command::Add(Prop::ShadowFloor),
    ] [
        Box "Box" "" => Command::Add(Prop::Box),
        Circle "Sphere" "" => Command::Add(Prop::Sphere),
        Cylinder "Cylinder" "" => Command::Add(Prop::Cylinder),
        Cone "Cone" "" => Command::Add(Prop::Cone),
        Torus "Torus" "" => Command::Add(Prop::Torus),
    ] [
        Lightbulb "Soft light" "Shift+L" => Command::AddSoftLight,
        Sticker "Decal…" "" => Command::AskForFile(FileUse::Decal),
    ]
    "View": [
        Scan "Frame all" "F" => Command::FrameAll,
        Focus "Frame the selection" "Shift+F" => Command::FrameSelected,
        DoorOpen "Step inside" "I" => Command::StepInside,
        Video "The scene's camera" "Home" => Command::ResetCamera,
    ] [
        Box "From the front" "Numpad 1" => Command::LookFrom(Side::Front),
        Box "From the back" "Ctrl+Numpad 1" => Command::LookFrom(Side::Back),
        Box "From the right" "Numpad 3" => Command::LookFrom(Side::Right),
        Box "From the left" "Ctrl+Numpad 3" => Command::LookFrom(Side::Left),
        Box "From the top" "Numpad 7" => Command::LookFrom(Side::Top),
        Box "From the bottom" "Ctrl+Numpad 7" => Command::LookFrom(Side::Bottom),
    ] [
        Grid3x3 "Grid" "G" => Command::Toggle(Switch::Grid),
        Frame "Frame guide" "B" => Command::Toggle(Switch::FrameGuide),
        LampDesk "Light handles" "" => Command::Toggle(Switch::Lights),
        Film "Timeline" "T" => Command::Toggle(Switch::Timeline),
        PanelsTopLeft "Panels" "Tab" => Command::Toggle(Switch::Panels),
    ]
    "Picture": [
        Pause "Pause" "Space" => Command::Pause,
        Sparkles "Denoiser" "N" => Command::Toggle(Switch::Denoiser),
        Layers "Next layer" "L" => Command::NextAov,
        Sun "Brighter" "+" => Command::Brighten(0.5),
        SunDim "Darker" "-" => Command::Brighten(-0.5),
    ] [
        Play "Play" "Shift+Space" => Command::Play,
        Diamond "Set a camera key" "K" => Command::SetKey,
    ]
    "Help": [
        Keyboard "Mouse and keys" "F1" => Command::ShowKeys,
    ]
};

/// What no menu holds.
pub const GESTURES: [(&str, &str); 10] = [
    ("Drag", "Orbit"),
    ("Right drag", "Pan"),
    ("Ctrl+drag", "Look around"),
    ("Wheel", "Zoom"),
    ("W A S D", "Fly"),
    ("Q, E", "Down, up"),
    ("Click", "Select a part"),
    ("Double click", "Select its whole model"),
    ("Shift+click", "Select one more"),
    ("Ctrl+click", "Focus"),
];

/// For layouts whose keys give no Latin letter or no plain digit, and for the number pad.
fn name_by_place(key: PhysicalKey) -> Option<String> {
    let PhysicalKey::Code(code) = key else {
        return None;
    };
    match code {
        KeyCode::Numpad1 => Some("Numpad 1".into()),
        KeyCode::Numpad3 => Some("Numpad 3".into()),
        KeyCode::Numpad7 => Some("Numpad 7".into()),
        _ => ["Key", "Digit"]
            .iter()
            .find_map(|it| Some(format!("{code:?}").strip_prefix(it)?.to_owned())),
    }
}

fn actions() -> impl Iterator<Item = &'static Action> {
    MENUS.iter().flat_map(|it| it.1.iter().copied().flatten())
}

impl Command {
    pub fn action(&self) -> Option<&'static Action> {
        actions().find(|it| it.command == *self)
    }

    /// The command of a pressed key. `control` is Ctrl, or Command on a Mac.
    pub fn of_key(event: &KeyEvent, control: bool, shift: bool) -> Option<Self> {
        let typed = match &event.logical_key {
            Key::Named(NamedKey::Escape) => return (!event.repeat).then_some(Self::Escape),
            Key::Named(named) => format!("{named:?}"),
            Key::Character(text) => text.to_ascii_uppercase().replace('=', "+"),
            _ => return None,
        };
        let is_by_place =
            |place: &String| !typed.is_ascii() || place.ends_with(|it: char| it.is_ascii_digit());
        let name = name_by_place(event.physical_key)
            .filter(is_by_place)
            .unwrap_or(typed);
        let prefix = if control { "Ctrl+" } else { "" };
        let find = |key: String| {
            actions()
                .find(|it| it.key == key)
                .map(|it| it.command.clone())
        };
        let command = match shift {
            true if control && name == "Z" => Self::Redo,
            true => {
                find(format!("{prefix}Shift+{name}")).or_else(|| find(format!("{prefix}{name}")))?
            }
            false => find(format!("{prefix}{name}"))?,
        };
        let repeats = matches!(command, Self::Brighten(_) | Self::Undo | Self::Redo);
        (repeats || !event.repeat).then_some(command)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_key_and_no_two_commands_share_one() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/window.md");
        let manual = std::fs::read_to_string(path).unwrap();
        let cells = manual
            .lines()
            .filter_map(|line| line.strip_prefix("| ")?.split(" |").next());
        let listed: Vec<_> = cells
            .flat_map(|cell| cell.split(", ").chain([cell]))
            .collect();
        let mut seen = std::collections::HashSet::new();
        for key in super::actions()
            .map(|it| it.key)
            .chain(super::GESTURES.map(|it| it.0))
            .filter(|it| !it.is_empty())
        {
            assert!(listed.contains(&key) && seen.insert(key), "{key}");
        }
    }
}
