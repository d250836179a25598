//! The Look and Output tabs: the post chain, the light mix, the size and the sampler, and the plot of noise against time.

use super::form::form;
use super::theme::{command_button, section};
use crate::app::command::Command;
use crate::app::editor::{AOVS, Editor};
use crate::post::{Denoiser, Look, ToneMap};
use crate::render::Settings;
use crate::scene::LightGroups;
use egui::Ui;
use egui_plot::{Line, Plot};
use glam::Vec3;

const SIZES: &[([u32; 2], &str)] = &[
    ([1280, 720], "HD"),
    ([1920, 1080], "Full HD"),
    ([3840, 2160], "4K"),
    ([2048, 2048], "Square"),
    ([1600, 1200], "4 by 3"),
    ([3000, 2000], "3 by 2"),
    ([1080, 1350], "Portrait"),
    ([1080, 1920], "Phone"),
];

const TONE_MAPS: [(ToneMap, &str); 4] = [
    (ToneMap::Agx, "AgX"),
    (ToneMap::Neutral, "PBR Neutral"),
    (ToneMap::Aces, "ACES"),
    (ToneMap::None, "None"),
];

const DENOISERS: [(Option<Denoiser>, &str); 3] = [
    (None, "Best that fits"),
    (Some(Denoiser::Fast), "Fast"),
    (Some(Denoiser::Neural), "Neural"),
];

pub fn look(ui: &mut Ui, editor: &mut Editor) {
    section(ui, "Post chain", true, |ui| chain(ui, &mut editor.look));
    section(ui, "Light mix", true, |ui| mix(ui, editor));
}

/// Keeping the groups apart takes memory, so it waits to be asked for.
fn mix(ui: &mut Ui, editor: &mut Editor) {
    let groups = editor
        .settings
        .light_groups
        .then(|| LightGroups::of(editor.scene()));
    form(ui, "mix", |form| {
        if form.toggle("Mix lights", &mut editor.settings.light_groups) {
            return editor.look.mix.clear();
        }
        for name in groups.iter().flat_map(LightGroups::names) {
            let mut factor = editor.look.mix.get(name).copied().unwrap_or(Vec3::ONE);
            if form.radiance(&name.chars().take(18).collect::<String>(), &mut factor) {
                editor.look.mix.insert(name.clone(), factor);
            }
        }
    });
    ui.weak("It changes each light without starting the picture again.");
}

/// Says whether the plot of noise is in sight.
pub fn output(ui: &mut Ui, editor: &mut Editor, points: &[[f64; 2]]) -> bool {
    let mut plots = false;
    section(ui, "Picture", true, |ui| {
        size_and_samples(ui, editor);
        ui.horizontal_wrapped(|ui| {
            [Command::SavePng, Command::SaveExr].map(|it| command_button(ui, editor, it, true))
        });
    });
    section(ui, "Sampling", true, |ui| {
        sampling(ui, &mut editor.settings)
    });
    section(ui, "Noise", true, |ui| {
        plots = true;
        noise(ui, points);
    });
    plots
}

pub fn size_and_samples(ui: &mut Ui, editor: &mut Editor) {
    let (mut size, own) = (
        editor.output_size(),
        editor.scene().render_defaults().samples,
    );
    let (mut samples, mut is_edited) = (own.unwrap_or(Settings::USUAL_SAMPLES), [false; 2]);
    form(ui, "output", |form| {
        let own = (!SIZES.iter().any(|it| it.0 == size)).then_some((size, "Custom"));
        let sizes: Vec<_> = SIZES.iter().copied().chain(own).collect();
        is_edited[0] = form.choice("Size", &mut size, &sizes)
            | form.count("Width", &mut size[0], 1..=0xffff)
            | form.count("Height", &mut size[1], 1..=0xffff);
        is_edited[1] = form.count("Samples", &mut samples, 1..=u32::MAX - 1);
        form.toggle("Transparent", &mut editor.settings.transparent);
    });
    if is_edited != [false; 2] {
        editor.edit(|scene| {
            crate::output::check_size(size.map(u64::from)).map_err(crate::scene::Error::new)?;
            (scene.render_defaults.size, scene.render_defaults.samples) =
                (Some(size), is_edited[1].then_some(samples).or(own));
            Ok(())
        });
    }
}

/// In its order.
fn chain(ui: &mut Ui, look: &mut Look) {
    form(ui, "look", |form| {
        form.choice("Layer", &mut look.view, &AOVS);
        form.toggle("Denoise", &mut look.denoise);
        if look.denoise {
            form.choice("Denoiser", &mut look.denoiser, &DENOISERS);
        }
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

fn sampling(ui: &mut Ui, settings: &mut Settings) {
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
    });
}

/// On logarithmic axes, where steady convergence is a straight line.
fn noise(ui: &mut Ui, points: &[[f64; 2]]) {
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
