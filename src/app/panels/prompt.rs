//! The questions that block the window: which file, and what to do with unsaved edits.
//!
//! A path can always be typed, because not every desktop has a file dialog to offer.

use crate::app::command::{Command, Leave};
use crate::app::editor::{Editor, Prompt};
use crate::app::waker::{BackgroundTask, Waker};
use crate::formats::images::ENVIRONMENT_EXTENSIONS;
use crate::formats::model_extensions;
use egui::{Context, Key, Modal, Ui};
use rfd::FileDialog;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub struct Prompter {
    /// The desktop's own dialog, while it is open.
    browsing: Option<BackgroundTask<Browsed>>,
    /// Whether the last try found that there is none.
    has_no_dialog: bool,
    waker: Waker,
}

const NO_DIALOG: &str = "This desktop has no file dialog: that takes xdg-desktop-portal or zenity. Type the path instead.";
/// Nobody cancels a dialog in less time than this.
const SEEN: Duration = Duration::from_millis(500);

enum Browsed {
    Chosen(PathBuf),
    Cancelled,
    NoDialog,
}

/// rfd gives `None` both for Cancel and where there is neither a portal nor zenity. Only the time tells them apart.
fn browse(dialog: impl FnOnce() -> Option<PathBuf>) -> Browsed {
    let began = Instant::now();
    match dialog() {
        Some(path) => Browsed::Chosen(path),
        None if began.elapsed() < SEEN => Browsed::NoDialog,
        None => Browsed::Cancelled,
    }
}

enum Answer {
    Cancel,
    Do(Command),
    SaveFirst(Leave),
}

impl Prompter {
    pub fn new(waker: &Waker) -> Self {
        Self {
            browsing: None,
            has_no_dialog: false,
            waker: waker.clone(),
        }
    }

    pub fn show(&mut self, context: &Context, editor: &mut Editor) {
        let flags = editor
            .prompt
            .as_ref()
            .map(|_| editor.flags())
            .unwrap_or_default();
        let Some(prompt) = &mut editor.prompt else {
            self.browsing = None;
            return;
        };
        let scene = std::path::absolute(editor.document.path()).unwrap_or_default();
        let dialog = FileDialog::new().set_directory(scene.parent().unwrap_or(&scene));
        let modal = Modal::new(egui::Id::unique("prompt")).show(context, |ui| {
            ui.set_width(context.viewport_rect().width().min(460.0) - 40.0);
            match prompt {
                Prompt::Open(text) => {
                    ui.heading("Open a scene, a model or an environment map");
                    let known = ["ron"].into_iter().chain(model_extensions());
                    let known: Vec<_> = known
                        .chain(ENVIRONMENT_EXTENSIONS.iter().copied())
                        .collect();
                    let dialog = dialog
                        .add_filter("Scenes and maps", &known)
                        .add_filter("All files", &["*"]);
                    self.file(ui, text, "Open", || dialog.pick_file(), Command::Open)
                }
                Prompt::Save(text, then) => {
                    ui.heading("Save the scene as RON");
                    let target = as_ron(typed(text));
                    let verb = if target.exists() { "Replace" } else { "Save" };
                    let name = target.file_name().unwrap_or_default().to_string_lossy();
                    let dialog = dialog
                        .add_filter("claro scenes", &["ron"])
                        .set_file_name(name);
                    let save = |path| Command::SaveAs(as_ron(path), then.clone());
                    self.file(ui, text, verb, || dialog.save_file(), save)
                }
                Prompt::Unsaved(leave) => unsaved(ui, leave, &flags),
            }
        });
        let cancelled = modal.should_close().then_some(Answer::Cancel);
        if let Some(answer) = modal.inner.or(cancelled) {
            editor.prompt = None;
            context.request_repaint();
            match answer {
                Answer::Cancel => {}
                Answer::Do(command) => editor.perform(command),
                Answer::SaveFirst(leave) => editor.save_then(Some(leave)),
            }
        }
    }

    fn file(
        &mut self,
        ui: &mut Ui,
        text: &mut String,
        verb: &str,
        dialog: impl FnOnce() -> Option<PathBuf> + Send + 'static,
        command: impl FnOnce(PathBuf) -> Command,
    ) -> Option<Answer> {
        let field = egui::TextEdit::singleline(text)
            .id_salt("path")
            .hint_text("The file's path");
        let field = ui.add(field.desired_width(f32::INFINITY));
        if !field.has_focus() && !field.lost_focus() {
            field.request_focus();
        }
        let mut chosen = None;
        match BackgroundTask::take(&mut self.browsing, Duration::ZERO) {
            Some(Browsed::Chosen(path)) => chosen = Some(path),
            Some(Browsed::NoDialog) => {
                log::warn!("{NO_DIALOG}");
                self.has_no_dialog = true;
            }
            Some(Browsed::Cancelled) | None => {}
        }
        if self.has_no_dialog {
            ui.colored_label(ui.visuals().warn_fg_color, NO_DIALOG);
        }
        let cancelled = ui.horizontal(|ui| {
            if (ui.button(verb).clicked() || pressed(ui, Key::Enter)) && !text.trim().is_empty() {
                chosen = Some(typed(text));
            }
            if ui
                .add_enabled(self.browsing.is_none(), egui::Button::new("Browse"))
                .clicked()
            {
                self.has_no_dialog = false;
                self.browsing = Some(self.waker.spawn(|| browse(dialog)));
            }
            ui.button("Cancel").clicked().then_some(Answer::Cancel)
        });
        chosen.map(command).map(Answer::Do).or(cancelled.inner)
    }
}

fn unsaved(ui: &mut Ui, leave: &Leave, flags: &str) -> Option<Answer> {
    ui.heading("The scene has unsaved edits");
    if !flags.is_empty() {
        ui.label(format!(
            "A scene file keeps these settings as a comment, for you to give again: {flags}"
        ));
    }
    let row = ui.horizontal(|ui| {
        let answers = [
            ("Save (Enter)", Key::Enter, Answer::SaveFirst(leave.clone())),
            (
                "Discard them (D)",
                Key::D,
                Answer::Do(Command::Discard(leave.clone())),
            ),
            ("Cancel (Esc)", Key::Escape, Answer::Cancel),
        ];
        let given = answers.map(|(label, key, answer)| {
            (ui.button(label).clicked() || pressed(ui, key)).then_some(answer)
        });
        given.into_iter().flatten().next()
    });
    row.inner
}

/// A key that was already down when the question came is no answer to it.
fn pressed(ui: &Ui, wanted: Key) -> bool {
    let is_it = |event: &egui::Event| matches!(event, egui::Event::Key { key, pressed: true, repeat: false, .. } if *key == wanted);
    ui.input(|input| input.events.iter().any(is_it))
}

/// A path as people type it, in quotes or from their home.
fn typed(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches('"'));
    match path.strip_prefix("~").ok().zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => path.to_owned(),
    }
}

/// Adds the extension, so that no model is ever written over.
fn as_ron(path: PathBuf) -> PathBuf {
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("ron") => path,
        _ => path.with_added_extension("ron"),
    }
}
