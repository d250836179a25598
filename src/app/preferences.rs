//! What the window remembers from one run to the next.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const RECENT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Tab {
    Scene,
    Library,
    Object,
    Material,
    Light,
    Camera,
    Look,
    Output,
}

/// A panel at one side of the window.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Dock {
    pub tabs: Vec<Tab>,
    pub front: Tab,
    /// In points.
    pub width: f32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// The left one and the right one.
    pub docks: [Dock; 2],
    pub snap: bool,
    pub grid: bool,
    pub frame_guide: bool,
    pub lights: bool,
    pub recent: Vec<PathBuf>,
}

impl Default for Preferences {
    fn default() -> Self {
        use Tab::*;
        let dock = |tabs: &[Tab], width| Dock {
            tabs: tabs.into(),
            front: tabs[0],
            width,
        };
        Self {
            docks: [
                dock(&[Scene, Library], 208.0),
                dock(&[Object, Material, Light, Camera, Look, Output], 304.0),
            ],
            snap: false,
            grid: false,
            frame_guide: true,
            lights: true,
            recent: Vec::new(),
        }
    }
}

fn path() -> Option<PathBuf> {
    let folder = std::env::var_os("CLARO_CONFIG_DIR").map(PathBuf::from);
    Some(
        folder
            .or_else(|| Some(dirs::config_dir()?.join("claro")))?
            .join("window.json"),
    )
}

impl Preferences {
    /// The defaults, where there is no file or it is damaged.
    pub fn load() -> Self {
        let Some((bytes, path)) = path().and_then(|it| Some((std::fs::read(&it).ok()?, it))) else {
            return Self::default();
        };
        let warn = |error: &_| {
            log::warn!(
                "{} is damaged, so the layout is the default: {error}",
                path.display()
            )
        };
        let mut read: Self = serde_json::from_slice(&bytes)
            .inspect_err(warn)
            .unwrap_or_default();
        // Each tab is in one dock, though the file may be another release's.
        let usual = Self::default().docks;
        let tabs = |docks: &[Dock; 2]| {
            docks
                .iter()
                .flat_map(|it| it.tabs.clone())
                .collect::<Vec<_>>()
        };
        let (has, needs) = (tabs(&read.docks), tabs(&usual));
        if has.len() != needs.len() || !needs.iter().all(|it| has.contains(it)) {
            read.docks = usual;
        }
        read
    }

    pub fn save(&self) {
        let Some(path) = path() else { return };
        _ = path.parent().map(std::fs::create_dir_all);
        if let Err(error) = crate::output::write_json(&path, &serde_json::json!(self)) {
            log::warn!("the layout is not remembered: {error}");
        }
    }

    pub fn add_recent(&mut self, file: &Path) {
        // JSON holds only Unicode.
        if let Some(file) = std::path::absolute(file)
            .ok()
            .filter(|it| it.to_str().is_some())
        {
            self.recent.retain(|it| *it != file);
            self.recent.insert(0, file);
            self.recent.truncate(RECENT);
        }
    }

    pub fn is_in_front(&self, tab: Tab) -> bool {
        self.docks
            .iter()
            .any(|it| it.front == tab && it.tabs.contains(&tab))
    }

    pub fn bring_to_front(&mut self, tab: Tab) {
        self.docks
            .iter_mut()
            .filter(|it| it.tabs.contains(&tab))
            .for_each(|it| it.front = tab);
    }

    /// Puts a tab in a dock, before another or else last.
    pub fn move_tab(&mut self, tab: Tab, side: usize, before: Option<Tab>) {
        self.docks
            .iter_mut()
            .for_each(|it| it.tabs.retain(|it| *it != tab));
        let dock = &mut self.docks[side];
        let place = dock.tabs.iter().position(|it| Some(*it) == before);
        dock.tabs.insert(place.unwrap_or(dock.tabs.len()), tab);
        dock.front = tab;
    }
}
