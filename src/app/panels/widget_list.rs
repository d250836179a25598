//! `CLARO_WIDGETS=FILE`: the window keeps a list of its controls there, for scripts that work it with a mouse.

use crate::render::Region;
use egui::accesskit::TreeUpdate;
use serde_json::{Value, json};
use std::path::PathBuf;

pub struct WidgetList {
    path: PathBuf,
    written: Value,
}

impl WidgetList {
    pub fn if_wanted(context: &egui::Context) -> Option<Self> {
        let path = std::env::var_os("CLARO_WIDGETS")?.into();
        context.enable_accesskit();
        Some(Self {
            path,
            written: Value::Null,
        })
    }

    /// Each has its role, its name, whether it has the focus, and its left, top, right and bottom in pixels.
    pub fn write(
        &mut self,
        tree: &TreeUpdate,
        scale: f32,
        Region {
            origin: [x, y],
            size: [width, height],
        }: Region,
    ) {
        let each = tree.nodes.iter().filter(|it| !it.1.is_disabled()).filter_map(|(id, node)| {
            let edges = node.bounds().map(|it| [it.x0, it.y0, it.x1, it.y1].map(|it| (it * f64::from(scale)).round() as i32))?;
            Some(json!({"role": format!("{:?}", node.role()), "name": node.label().or(node.value()), "edges": edges, "has_focus": *id == tree.focus}))
        });
        let picture = json!({"role": "Canvas", "name": "The picture", "edges": [x, y, x + width, y + height]});
        let list = each.chain([picture]).collect();
        if self.written != list {
            _ = crate::output::write_json(&self.path, &list)
                .inspect_err(|error| log::warn!("{error}"));
            self.written = list;
        }
    }
}
