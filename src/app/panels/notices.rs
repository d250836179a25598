//! Errors, news and progress at the foot of the window. They show even while the panels are hidden.

use super::Status;
use crate::app::editor::Editor;
use crate::post::Aov;
use egui::{Align2, Color32, Context, Frame, RichText, Ui};
use std::time::{Duration, Instant};

const NEWS_LASTS: Duration = Duration::from_secs(4);
/// A shorter wait is not worth a flash on the screen.
const NOTICEABLE: Duration = Duration::from_millis(150);
const ERROR: Color32 = Color32::from_rgb(140, 20, 60);
/// A compiler's log would fill the window. The terminal has all of it.
const LONGEST: usize = 600;
const IN_THE_DARK: &str =
    "It is dark here. Press L to see your way, then add a light under Lights or Environment.";

#[derive(Default)]
pub struct Notices {
    waiting_since: Option<Instant>,
}

impl Notices {
    pub fn show(&mut self, context: &Context, editor: &mut Editor, status: &Status) {
        self.waiting_since = status
            .waiting_for
            .and(self.waiting_since.or(Some(Instant::now())));
        let waited = self.waiting_since.map(|since| since.elapsed());
        let waiting = status
            .waiting_for
            .zip(waited.filter(|time| *time > NOTICEABLE));
        let is_lost = status.is_dark && editor.shows_panels && editor.look.view == Aov::Color;
        let Editor {
            notice,
            document,
            shows_panels,
            ..
        } = editor;
        notice.take_if(|n| !n.is_error && (n.since.elapsed() >= NEWS_LASTS || !*shows_panels));
        let lasting = [&document.broken, &status.refusal].map(Option::as_ref);
        if waiting.is_none() && notice.is_none() && lasting == [None; 2] && !is_lost {
            return;
        }
        let area =
            egui::Area::new(egui::Id::unique("notices")).anchor(Align2::CENTER_BOTTOM, [0.0, -8.0]);
        area.order(egui::Order::Foreground).show(context, |ui| {
            ui.set_max_width(context.viewport_rect().width().min(700.0) - 24.0);
            for error in lasting.into_iter().flatten() {
                banner(
                    ui,
                    &format!("{error}\nThis is the last good picture."),
                    true,
                );
            }
            if is_lost {
                banner(ui, IN_THE_DARK, false);
            }
            if let Some((what, time)) = waiting {
                banner(ui, &format!("{what}: {:.1} s", time.as_secs_f32()), false);
            }
            match notice {
                Some(error) if error.is_error => {
                    let clicked = banner(ui, &format!("{}\nClick to dismiss.", error.text), true);
                    notice.take_if(|_| clicked);
                }
                Some(event) => {
                    banner(ui, &event.text, false);
                    context.request_repaint_after(NEWS_LASTS.saturating_sub(event.since.elapsed()));
                }
                None => {}
            }
        });
    }
}

/// Says whether it was clicked.
fn banner(ui: &mut Ui, text: &str, is_error: bool) -> bool {
    let fill = if is_error {
        ERROR
    } else {
        ui.visuals().window_fill
    };
    let text = RichText::new(text.chars().take(LONGEST).collect::<String>()).color(Color32::WHITE);
    let frame = Frame::popup(ui.style())
        .fill(fill)
        .shadow(egui::Shadow::NONE);
    frame
        .show(ui, |ui| ui.label(text))
        .response
        .interact(egui::Sense::click())
        .clicked()
}

/// What the importer had to leave out or guess.
pub fn warnings(ui: &mut Ui, warnings: &[String]) {
    if !warnings.is_empty() {
        super::section(ui, &format!("Warnings ({})", warnings.len()), false, |ui| {
            for warning in warnings.iter().take(100) {
                ui.colored_label(ui.visuals().warn_fg_color, warning);
            }
        });
    }
}
