//! Errors, news and progress. What the status bar has no room for is at the foot of the picture.

use super::Status;
use crate::app::editor::Editor;
use crate::post::Aov;
use egui::{Align2, Color32, Context, Frame, Rect, RichText, Ui};
use std::time::{Duration, Instant};

const NEWS_LASTS: Duration = Duration::from_secs(4);
/// A shorter wait is not worth a flash on the screen.
const NOTICEABLE: Duration = Duration::from_millis(150);
const ERROR: Color32 = Color32::from_rgb(140, 20, 60);
/// A compiler's log would fill the window. The terminal has all of it.
const LONGEST: usize = 600;
const IN_THE_DARK: &str =
    "It is dark here. Shift+L adds a soft light, and L shows the colours without one.";

#[derive(Default)]
pub struct Notices {
    waiting: Option<(&'static str, Instant)>,
}

impl Notices {
    pub fn follow(&mut self, editor: &mut Editor, status: &Status) {
        self.waiting = status
            .waiting_for
            .map(|what| (what, self.waiting.map_or_else(Instant::now, |it| it.1)));
        editor.notice.take_if(|it| {
            !it.is_error && (it.since.elapsed() >= NEWS_LASTS || !editor.shows_panels)
        });
    }

    /// What is being waited for, or else what has just happened.
    pub fn line(&self, editor: &Editor) -> Option<String> {
        let waiting = self
            .waiting
            .map(|(what, since)| (what, since.elapsed()))
            .filter(|it| it.1 > NOTICEABLE);
        let news = editor.notice.as_ref().filter(|it| !it.is_error);
        waiting
            .map(|(what, time)| format!("{what}: {:.1} s", time.as_secs_f32()))
            .or(news.map(|it| it.text.clone()))
    }

    pub fn show(&self, context: &Context, area: Rect, editor: &mut Editor, status: &Status) {
        if let Some(news) = editor.notice.as_ref().filter(|it| !it.is_error) {
            context.request_repaint_after(NEWS_LASTS.saturating_sub(news.since.elapsed()));
        }
        let is_lost = status.is_dark && editor.shows_panels && editor.look.view == Aov::Color;
        let line = self
            .line(editor)
            .filter(|_| !editor.shows_panels)
            .or(is_lost.then(|| IN_THE_DARK.into()));
        let lasting = [&editor.document.broken, &status.refusal].map(Option::as_ref);
        let error = editor.notice.as_ref().filter(|it| it.is_error);
        if line.is_none() && error.is_none() && lasting == [None; 2] {
            return;
        }
        let banners = egui::Area::new(egui::Id::unique("notices")).pivot(Align2::CENTER_BOTTOM);
        let shown = banners
            .fixed_pos(area.center_bottom() - egui::vec2(0.0, 8.0))
            .order(egui::Order::Foreground)
            .show(context, |ui| {
                ui.set_max_width((area.width().min(700.0) - 24.0).max(100.0));
                for error in lasting.into_iter().flatten() {
                    banner(
                        ui,
                        &format!("{error}\nThis is the last good picture."),
                        true,
                    );
                }
                line.iter().for_each(|it| _ = banner(ui, it, false));
                error.is_some_and(|it| banner(ui, &format!("{}\nClick to dismiss.", it.text), true))
            });
        editor.notice.take_if(|_| shown.inner);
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
        super::theme::section(ui, &format!("Warnings ({})", warnings.len()), false, |ui| {
            for warning in warnings.iter().take(100) {
                ui.colored_label(ui.visuals().warn_fg_color, warning);
            }
        });
    }
}
