//! The menus, the toolbar and the status bar.

use super::Status;
use super::theme::{self, command_button, labelled, named};
use crate::app::command::{Command, FileUse, Leave, Prop, Switch, Tool};
use crate::app::editor::Editor;
use crate::app::keys::{Action, MENUS};
use crate::app::stats::FrameStats;
use egui::{Align, Button, Frame, Label, Layout, Panel, RichText, Ui};
use lucide_icons::Icon;

const TOOLBAR: &[&[Command]] = &[
    &[
        Command::AskForFile(FileUse::Open),
        Command::Save,
        Command::Undo,
        Command::Redo,
    ],
    &[
        Command::AskForFile(FileUse::AddModel),
        Command::Add(Prop::Backdrop),
        Command::AddSoftLight,
    ],
    &[
        Command::UseTool(Tool::Move),
        Command::UseTool(Tool::Turn),
        Command::UseTool(Tool::Scale),
        Command::Toggle(Switch::Snap),
    ],
    &[
        Command::FrameAll,
        Command::Toggle(Switch::Grid),
        Command::Toggle(Switch::FrameGuide),
        Command::Toggle(Switch::Timeline),
    ],
    &[Command::Pause],
];

fn frame(ui: &Ui) -> Frame {
    Frame::side_top_panel(ui.style()).fill(theme::BAR)
}

pub fn top(ui: &mut Ui, editor: &mut Editor) {
    Panel::top("bars").frame(frame(ui)).show(ui, |ui| {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            for (title, groups) in MENUS {
                ui.menu_button(*title, |ui| menu(ui, editor, groups));
            }
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for group in TOOLBAR {
                group
                    .iter()
                    .for_each(|it| command_button(ui, editor, it.clone(), false));
                ui.separator();
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                command_button(ui, editor, Command::AskToRender, true)
            });
        });
        ui.add_space(1.0);
    });
}

fn menu(ui: &mut Ui, editor: &mut Editor, groups: &[&[Action]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for Action {
            command,
            icon,
            label,
            key,
        } in *group
        {
            let button = Button::selectable(editor.is_on(command), labelled(*icon, label))
                .shortcut_text(*key);
            if named(ui.add_enabled(editor.can_perform(command), button), label).clicked() {
                editor.perform(command.clone());
            }
            if *command == Command::AskForFile(FileUse::Open) {
                ui.add_enabled_ui(!editor.preferences.recent.is_empty(), |ui| {
                    ui.menu_button(labelled(Icon::Clock, "Open recent"), |ui| {
                        recent_files(ui, editor)
                    });
                });
            }
        }
    }
}

pub fn recent_files(ui: &mut Ui, editor: &mut Editor) {
    for path in editor.preferences.recent.clone() {
        let button = ui.button(path.file_name().unwrap_or_default().to_string_lossy());
        if button.on_hover_text(path.display().to_string()).clicked() {
            editor.prompt = None;
            editor.perform(Command::Leave(Leave::For(path)));
        }
    }
}

/// `news` is what has just happened, or is being waited for.
pub fn status(
    ui: &mut Ui,
    editor: &Editor,
    stats: &FrameStats,
    status: &Status,
    news: Option<String>,
) {
    Panel::bottom("status")
        .frame(frame(ui))
        .exact_size(26.0)
        .show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                match &editor.job {
                    Some(job) => {
                        if ui
                            .add_enabled(!job.is_cancelled(), Button::new("Cancel"))
                            .clicked()
                        {
                            job.cancel();
                        }
                        let state = job.state();
                        ui.add(
                            egui::ProgressBar::new(state.share as f32)
                                .desired_width(160.0)
                                .show_percentage(),
                        );
                        let left = state.time_left().map(|it| {
                            format!(", {}:{:02} left", it.as_secs() / 60, it.as_secs() % 60)
                        });
                        ui.label(format!(
                            "Rendering: {}{}",
                            if state.what.is_empty() {
                                "loading"
                            } else {
                                &state.what
                            },
                            left.unwrap_or_default()
                        ));
                    }
                    None => {
                        _ = ui.label(format!(
                            "{stats} | {:.0} fps",
                            stats.recent.frames_per_second()
                        ))
                    }
                }
                let text = match (&editor.next_click, news) {
                    (Some(action), _) => RichText::new(action.hint()).color(theme::ACCENT),
                    (_, Some(news)) => RichText::new(news).color(theme::TEXT),
                    _ => RichText::new(status.link.as_deref().unwrap_or_default()).weak(),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(text).truncate())
                });
            });
        });
}
