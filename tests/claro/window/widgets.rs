//! Working the panels by the names of their controls, which the window lists where `CLARO_WIDGETS` says.

use super::desktop::Window;

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub struct Widget {
    pub role: String,
    pub name: Option<String>,
    /// Left, top, right and bottom.
    pub edges: [i32; 4],
    #[serde(default)]
    pub has_focus: bool,
}

impl Widget {
    /// At these shares of its width and height.
    pub fn at(&self, [x, y]: [f32; 2]) -> [u32; 2] {
        let [left, top, right, bottom] = self.edges.map(|it| it as f32);
        [left + x * (right - left), top + y * (bottom - top)].map(|it| it.round() as u32)
    }

    pub fn middle(&self) -> [u32; 2] {
        self.at([0.5; 2])
    }

    pub fn is_control(&self) -> bool {
        ![
            "Label",
            "TextRun",
            "GenericContainer",
            "Unknown",
            "Window",
            "Canvas",
            "Pane",
            "Image",
        ]
        .contains(&self.role.as_str())
    }

    pub fn is(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }
}

impl Window<'_> {
    pub fn widgets(&self) -> Vec<Widget> {
        std::fs::read(self.desktop.widget_list())
            .map_or(Vec::new(), |it| serde_json::from_slice(&it).unwrap())
    }

    pub fn has(&self, name: &str) -> bool {
        self.widgets().iter().any(|it| it.is(name))
    }

    /// Waits until it is there, and in the same place twice.
    #[track_caller]
    fn wait_for(&self, what: &str, find: impl Fn(Vec<Widget>) -> Option<Widget>) -> Widget {
        let mut found = None;
        self.until(&format!("{what:?} shows"), |window| {
            let before = std::mem::replace(&mut found, find(window.widgets()));
            found.is_some() && found == before
        });
        found.unwrap()
    }

    /// Of several, the one furthest to the right.
    #[track_caller]
    pub fn control(&self, name: &str) -> Widget {
        self.wait_for(name, |all| {
            all.into_iter()
                .filter(|it| it.is(name) && it.is_control())
                .max_by_key(|it| it.edges)
        })
    }

    /// The first control of a form's row.
    #[track_caller]
    pub fn beside(&self, label: &str) -> Widget {
        self.wait_for(label, |all| {
            let label = all.iter().find(|it| it.is(label) && it.role == "Label")?;
            let is_in_row = |it: &&Widget| {
                it.edges[0] >= label.edges[2]
                    && (it.edges[1]..it.edges[3]).contains(&(label.middle()[1] as i32))
            };
            all.iter()
                .filter(is_in_row)
                .filter(|it| it.is_control())
                .min_by_key(|it| it.edges[0])
                .cloned()
        })
    }

    /// The strip of hues at the foot of an open colour picker, which has no name.
    pub fn hues(&self) -> Widget {
        self.wait_for("the hues", |all| {
            let is_wide = |it: &Widget| it.edges[2] - it.edges[0] > 100;
            let square = all.iter().filter(|it| is_wide(it)).find(|it| {
                it.name.is_none()
                    && (it.edges[2] - it.edges[0]).abs_diff(it.edges[3] - it.edges[1]) < 2
            })?;
            let is_under = |it: &&Widget| {
                it.edges[0] == square.edges[0] && it.edges[1] >= square.edges[3] && is_wide(it)
            };
            all.iter().find(is_under).cloned()
        })
    }

    pub fn picture(&self) -> Widget {
        self.wait_for("the picture", |all| {
            all.into_iter().find(|it| it.role == "Canvas")
        })
    }

    #[track_caller]
    pub fn press(&self, name: &str) {
        self.click(self.control(name).middle());
    }

    /// Types over what a number's field has.
    #[track_caller]
    pub fn enter(&self, label: &str, text: &str) {
        self.click(self.beside(label).middle());
        self.until("the number can be typed", |it| it.beside(label).has_focus);
        self.answer(text);
        self.until("the number is taken", |it| !it.beside(label).has_focus);
    }

    pub fn until_typing(&self) {
        self.until("a field has the keyboard", |it| {
            it.widgets()
                .iter()
                .any(|it| it.has_focus && it.role == "TextInput")
        });
    }

    /// Presses keys that bring up a question, and waits for it.
    pub fn ask(&self, keys: &str) {
        self.act(&format!("key {keys}"));
        self.until("it asks", |it| {
            it.has("Cancel (Esc)") || it.has("Cancel") && it.widgets().iter().any(|it| it.has_focus)
        });
    }

    pub fn answer(&self, text: &str) {
        self.act("key ctrl+a");
        self.act(&format!("type {text}"));
        self.act("key Return");
    }

    pub fn is_edited(&self) -> bool {
        self.title().trim_end().ends_with('*')
    }
}
