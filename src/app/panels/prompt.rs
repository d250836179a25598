//! The questions that block the window: which file, what to render, and what to do with unsaved edits.
//!
//! A path can always be typed, because not every desktop has a file dialog to offer.

use super::images::Images;
use super::render_dialog::RenderDialog;
use super::start_page;
use crate::app::command::{Command, FileUse, Leave};
use crate::app::editor::{Editor, Prompt};
use crate::app::waker::{BackgroundTask, Waker};
use crate::formats::images::{ENVIRONMENT_EXTENSIONS, IMAGE_EXTENSIONS};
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
    render: RenderDialog,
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
    Render(PathBuf),
}

impl Prompter {
    pub fn new(waker: &Waker) -> Self {
        Self {
            browsing: None,
            has_no_dialog: false,
            render: RenderDialog::default(),
            waker: waker.clone(),
        }
    }

    pub fn show(&mut self, context: &Context, editor: &mut Editor, images: &mut Images) {
        let Some(mut prompt) = editor.prompt.take() else {
            self.browsing = None;
            return;
        };
        // What the prompt itself does may close it, or put another in its place.
        editor.prompt = Some(Prompt::StartPage);
        let modal =
            Modal::new(egui::Id::unique(std::mem::discriminant(&prompt))).show(context, |ui| {
                let width = match prompt {
                    Prompt::Keys => 780.0,
                    Prompt::StartPage => 640.0,
                    _ => 460.0,
                };
                ui.set_width(context.viewport_rect().width().min(width) - 40.0);
                self.ask(ui, &mut prompt, editor, images)
            });
        let cancelled = modal.should_close().then_some(Answer::Cancel);
        let Some(answer) = modal.inner.or(cancelled) else {
            if let Some(open @ Prompt::StartPage) = &mut editor.prompt {
                *open = prompt;
            }
            return;
        };
        editor.prompt = None;
        context.request_repaint();
        match answer {
            Answer::Cancel => {}
            Answer::Do(command) => editor.perform(command),
            Answer::SaveFirst(leave) => editor.save_then(Some(leave)),
            Answer::Render(path) => match self.render.job(editor, path) {
                Ok(job) => editor.wanted_job = Some(job),
                Err(error) => editor.show_error(error),
            },
        }
    }

    fn ask(
        &mut self,
        ui: &mut Ui,
        prompt: &mut Prompt,
        editor: &mut Editor,
        images: &mut Images,
    ) -> Option<Answer> {
        let scene = std::path::absolute(editor.document.path()).unwrap_or_default();
        let dialog = FileDialog::new().set_directory(scene.parent().unwrap_or(&scene));
        let named = |dialog: FileDialog, path: &Path| {
            dialog.set_file_name(path.file_name().unwrap_or_default().to_string_lossy())
        };
        match prompt {
            Prompt::StartPage => start_page::show(ui, editor, images).map(Answer::Do),
            Prompt::Keys => {
                start_page::keys(ui);
                ui.button("Close").clicked().then_some(Answer::Cancel)
            }
            Prompt::File(purpose, text) => {
                let (title, verb, known) = about(*purpose);
                ui.heading(title);
                let dialog = dialog
                    .add_filter("Files that claro reads", &known)
                    .add_filter("All files", &["*"]);
                self.file(
                    ui,
                    text,
                    verb,
                    || dialog.pick_file(),
                    |path| Answer::Do(Command::UseFile(*purpose, path)),
                )
            }
            Prompt::Save(text, then) => {
                ui.heading("Save the scene as RON");
                let target = as_ron(typed(text));
                let verb = if target.exists() { "Replace" } else { "Save" };
                let dialog = named(dialog.add_filter("claro scenes", &["ron"]), &target);
                self.file(
                    ui,
                    text,
                    verb,
                    || dialog.save_file(),
                    |path| Answer::Do(Command::SaveAs(as_ron(path), then.clone())),
                )
            }
            Prompt::Render => {
                self.render.options(ui, editor);
                let mut text = std::mem::take(&mut self.render.path);
                let verb = if self.render.replaces(editor, &typed(&text)) {
                    "Render and replace"
                } else {
                    "Render"
                };
                let dialog = named(dialog, &typed(&text));
                let answer = self.file(ui, &mut text, verb, || dialog.save_file(), Answer::Render);
                self.render.path = text;
                answer
            }
            Prompt::Unsaved(leave) => unsaved(ui, leave, editor),
        }
    }

    fn file(
        &mut self,
        ui: &mut Ui,
        text: &mut String,
        verb: &str,
        dialog: impl FnOnce() -> Option<PathBuf> + Send + 'static,
        answer: impl FnOnce(PathBuf) -> Answer,
    ) -> Option<Answer> {
        let field = egui::TextEdit::singleline(text)
            .id_salt("path")
            .hint_text("The file's path");
        let field = ui.add(field.desired_width(f32::INFINITY));
        // An Enter that ends a number above it is no answer.
        let is_entered = field.lost_focus() && pressed(ui, Key::Enter);
        if ui.memory(|it| it.focused()).is_none() && !field.lost_focus() {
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
            if (ui.button(verb).clicked() || is_entered) && !text.trim().is_empty() {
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
        chosen.map(answer).or(cancelled.inner)
    }
}

/// A title, a verb, and the extensions to offer.
fn about(purpose: FileUse) -> (&'static str, &'static str, Vec<&'static str>) {
    let (models, pictures) = (
        model_extensions().collect::<Vec<_>>(),
        IMAGE_EXTENSIONS.to_vec(),
    );
    match purpose {
        FileUse::Open => (
            "Open a scene, a model or an environment map",
            "Open",
            [&["ron"], &models[..], ENVIRONMENT_EXTENSIONS].concat(),
        ),
        FileUse::AddModel => ("Add a model to the scene", "Add it", models),
        FileUse::Environment => ("Light the scene with a map", "Open", pictures),
        FileUse::Background => ("Show a picture behind the scene", "Open", pictures),
        FileUse::Decal => ("Choose the decal's picture", "Open", pictures),
        FileUse::Map(..) => ("Choose a texture", "Open", pictures),
    }
}

fn unsaved(ui: &mut Ui, leave: &Leave, editor: &Editor) -> Option<Answer> {
    let is_unsaved = editor.is_unsaved();
    ui.heading(if is_unsaved {
        "The scene has unsaved edits"
    } else {
        "A render is under way"
    });
    if editor.job.is_some() && *leave == Leave::Quit {
        ui.label("Quitting stops the render, and saves what there is of it.");
    }
    let row = ui.horizontal(|ui| {
        let answers = [
            ("Save (Enter)", Key::Enter, Answer::SaveFirst(leave.clone())),
            (
                if is_unsaved {
                    "Discard them (D)"
                } else {
                    "Quit (D)"
                },
                Key::D,
                Answer::Do(Command::Discard(leave.clone())),
            ),
            ("Cancel (Esc)", Key::Escape, Answer::Cancel),
        ];
        let offered = answers.into_iter().skip(usize::from(!is_unsaved));
        let given: Vec<_> = offered
            .filter(|(label, key, _)| ui.button(*label).clicked() || pressed(ui, *key))
            .collect();
        given.into_iter().next().map(|it| it.2)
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
