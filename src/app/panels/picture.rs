//! The controls of the post chain and the sampler, and the plot of noise against time.

use super::form::form;
use super::{Status, command_row};
use crate::app::command::Command;
use crate::app::editor::Editor;
use crate::app::stats::FrameStats;
use crate::post::{Aov, Look, ToneMap};
use crate::render::Settings;
use egui::Ui;
use egui_plot::{Line, Plot};

pub const AOVS: [(Aov, &str); 9] = [
    (Aov::Color, "Colour"),
    (Aov::Albedo, "Albedo"),
    (Aov::Normal, "Normal"),
    (Aov::Depth, "Depth"),
    (Aov::Id, "Object"),
    (Aov::Direct, "Direct light"),
    (Aov::Indirect, "Indirect light"),
    (Aov::Alpha, "Alpha"),
    (Aov::Samples, "Samples"),
];

const TONE_MAPS: [(ToneMap, &str); 4] = [
    (ToneMap::Agx, "AgX"),
    (ToneMap::Neutral, "PBR Neutral"),
    (ToneMap::Aces, "ACES"),
    (ToneMap::None, "None"),
];

pub fn summary(ui: &mut Ui, editor: &mut Editor, stats: &FrameStats, status: &Status) {
    ui.label(format!(
        "{stats} | {:.0} fps",
        stats.recent.frames_per_second()
    ));
    let device = egui::RichText::new(status.link.as_deref().unwrap_or_default());
    ui.add(egui::Label::new(device.weak()).truncate());
    let pause = if editor.paused { "Resume" } else { "Pause" };
    let buttons = [
        (pause, true, Command::Pause),
        ("Save PNG", true, Command::SavePng),
        ("Save EXR", true, Command::SaveExr),
    ];
    command_row(ui, editor, buttons);
}

/// In the order of the chain.
pub fn look(ui: &mut Ui, look: &mut Look) {
    form(ui, "look", |form| {
        form.choice("Layer", &mut look.view, &AOVS);
        form.toggle("Denoise", &mut look.denoise);
        form.slider("Bloom", &mut look.bloom, 0.0..=1.0);
        form.slider("Exposure", &mut look.exposure, -10.0..=10.0);
        form.toggle("Automatic", &mut look.auto_exposure);
        if let Some(kelvin) = form.option("White balance", &mut look.white_balance, 5000.0) {
            form.slider("Kelvin", kelvin, 2000.0..=12000.0);
        }
        form.choice("Tone map", &mut look.tone_map, &TONE_MAPS);
        form.toggle("Outlines", &mut look.outlines);
        form.toggle("False colour", &mut look.false_color);
        form.toggle("Dither", &mut look.dither);
    });
}

pub fn sampling(ui: &mut Ui, settings: &mut Settings) {
    form(ui, "sampling", |form| {
        form.slider("Bounces", &mut settings.max_bounces, 0..=32);
        if let Some(limit) = form.option("Clamp", &mut settings.clamp, 10.0) {
            form.slider("At", limit, 0.1..=100.0);
        }
        if let Some(error) = form.option("Adaptive", &mut settings.noise, 0.02) {
            form.slider("To error", error, 0.001..=0.1);
        }
        form.toggle("Caustics", &mut settings.caustics);
        form.toggle("Cull backs", &mut settings.cull);
        form.toggle("Transparent", &mut settings.transparent);
    });
}

/// On logarithmic axes, where steady convergence is a straight line.
pub fn noise(ui: &mut Ui, points: &[[f64; 2]]) {
    ui.label(match points.last() {
        Some([seconds, error]) => format!("{:.2}% after {seconds:.1} s", 100.0 * error),
        None => "Not measured yet".to_owned(),
    });
    let line: Vec<_> = points
        .iter()
        .map(|[seconds, error]| [seconds.log10(), (100.0 * error).max(1e-3).log10()])
        .collect();
    let label = |unit: &'static str| {
        move |mark: egui_plot::GridMark, _: &_| match mark.value.fract() {
            0.0 => format!("{}{unit}", 10f64.powf(mark.value) as f32),
            _ => String::new(),
        }
    };
    let decades = || egui_plot::uniform_grid_spacer(|_| [1.0; 3]);
    Plot::new("noise")
        .height(120.0)
        .x_axis_formatter(label(" s"))
        .y_axis_formatter(label("%"))
        .x_grid_spacer(decades())
        .y_grid_spacer(decades())
        .grid_spacing(4.0..=30.0)
        .include_x(-0.7)
        .include_x(1.2)
        .include_y(-0.2)
        .include_y(1.2)
        .show_x(false)
        .show_y(false)
        .allow_scroll(false)
        .allow_zoom(false)
        .sense(egui::Sense::hover())
        .show(ui, |plot| plot.line(Line::new("noise", line).width(2.0)));
}
