//! The choices of how a model is read, which the command line makes with flags.

use super::form::form;
use crate::app::editor::Editor;
use crate::formats::Up;
use egui::Ui;

/// A scene file makes these choices itself, for each of its models.
pub fn options(ui: &mut Ui, editor: &mut Editor) {
    let document = &mut editor.document;
    let is_scene_file = document
        .path()
        .extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("ron"));
    let Some(loaded) = document.loaded.as_ref().filter(|_| !is_scene_file) else {
        return;
    };
    let mut options = document.options().clone();
    let names = loaded
        .variants
        .iter()
        .map(|name| (Some(name.as_str()), name.as_str()));
    let variants: Vec<_> = [(None, "Default")].into_iter().chain(names).collect();
    super::section(ui, "Model", true, |ui| {
        form(ui, "model", |form| {
            editor.reframes |= form.choice(
                "Up",
                &mut options.up,
                &[(Up::X, "X"), (Up::Y, "Y"), (Up::Z, "Z")],
            );
            form.toggle("Floor", &mut options.floor);
            let mut variant = document.options().variant.as_deref();
            if variants.len() > 1 && form.choice("Variant", &mut variant, &variants) {
                options.variant = variant.map(str::to_owned);
            }
        });
    });
    if options != *document.options() {
        document.reread(options);
    }
}
