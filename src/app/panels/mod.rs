//! The panels, which float over the picture, and their link to winit and OpenGL.

mod camera;
mod form;
mod gizmo;
mod lights;
mod material;
mod model;
mod notices;
mod objects;
mod picture;
mod prompt;

pub use gizmo::Tool;
pub use picture::AOVS;

use super::Result;
use super::command::{Command, KEYS};
use super::editor::Editor;
use super::stats::FrameStats;
use super::waker::Waker;
use crate::display::{self, Screen};
use egui::{Align2, Button, Color32, Context, Event, Pos2, Ui, ViewportId, vec2};
use egui_glow::{Painter, egui_winit};
use winit::event::WindowEvent;
use winit::window::Window;

/// A panel's width, in points.
const WIDTH: f32 = 256.0;
/// In a narrower window the panels start folded, and leave the picture free.
const ROOMY: f32 = 900.0;

pub struct Panels {
    input: egui_winit::State,
    painter: Painter,
    /// Input that waits for the next frame.
    later: Vec<Event>,
    /// What the last run left to paint.
    output: Option<egui::FullOutput>,
    parts: PanelState,
}

/// What the panels remember between frames.
struct PanelState {
    objects: objects::Objects,
    gizmo: gizmo::Gizmo,
    lights: lights::LightPanels,
    prompter: prompt::Prompter,
    notices: notices::Notices,
    plots_noise: bool,
}

/// What the panels tell of the work behind them.
#[derive(PartialEq)]
pub struct Status {
    pub waiting_for: Option<&'static str>,
    pub is_dark: bool,
    /// Why the device cannot show the scene.
    pub refusal: Option<String>,
    pub link: Option<String>,
}

impl Panels {
    pub fn new(screen: &Screen, waker: &Waker) -> Result<Self> {
        let painter = Painter::new(screen.gl.clone(), "", None, false);
        let painter = painter.map_err(|error| display::Error::Gl(error.to_string()))?;
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(restyle);
        let waker_copy = waker.clone();
        context.set_request_repaint_callback(move |request| waker_copy.wake_in(request.delay));
        let (window, side) = (&screen.window, Some(painter.max_texture_side()));
        let scale = Some(window.scale_factor() as f32);
        Ok(Self {
            input: egui_winit::State::new(context, ViewportId::ROOT, window, scale, None, side),
            painter,
            later: Vec::new(),
            output: None,
            parts: PanelState {
                objects: Default::default(),
                gizmo: Default::default(),
                lights: Default::default(),
                prompter: prompt::Prompter::new(waker),
                notices: Default::default(),
                plots_noise: false,
            },
        })
    }

    /// Says whether the event calls for a frame.
    pub fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.input.on_window_event(window, event).repaint
    }

    /// Whether a press at this pixel is meant for a panel or the gizmo.
    pub fn holds_pointer(&self, pixel: glam::Vec2) -> bool {
        let context = self.input.egui_ctx();
        let point = Pos2::new(pixel.x, pixel.y) / context.pixels_per_point();
        self.has_popup() || covers(context, point) || self.parts.gizmo.handle_at(point).is_some()
    }

    pub fn holds_keyboard(&self) -> bool {
        self.input.egui_ctx().text_edit_focused()
    }

    /// Whether a list or a colour picker is open, which Esc or a click elsewhere only closes.
    pub fn has_popup(&self) -> bool {
        self.input.egui_ctx().any_popup_open()
    }

    pub fn plots_noise(&self) -> bool {
        self.parts.plots_noise
    }

    /// Lays the panels out, and applies what the user did in them.
    pub fn run(
        &mut self,
        window: &Window,
        editor: &mut Editor,
        stats: &FrameStats,
        status: &Status,
    ) {
        let mut input = self.input.take_egui_input(window);
        input.events.splice(..0, std::mem::take(&mut self.later));
        self.later = after_a_press(&mut input.events);
        let context = self.input.egui_ctx();
        if !self.later.is_empty() {
            context.request_repaint();
        }
        let mut output = context.run_ui(input, |ui| self.parts.show(ui, editor, stats, status));
        if !context.input(|input| input.pointer.any_down()) {
            editor.document.history.end_gesture();
        }
        let for_winit = std::mem::take(&mut output.platform_output);
        self.input.handle_platform_output(window, for_winit);
        self.output = Some(output);
    }

    pub fn paint(&mut self, window: &Window) {
        let Some(mut output) = self.output.take() else {
            return;
        };
        let (size, scale) = (window.inner_size().into(), output.pixels_per_point);
        let meshes = self.input.egui_ctx().tessellate(output.shapes, scale);
        self.painter
            .paint_and_update_textures(size, scale, &meshes, &mut output.textures_delta);
    }
}

impl Drop for Panels {
    fn drop(&mut self) {
        if let Some(output) = &mut self.output {
            output.textures_delta.clear();
        }
        self.painter.destroy();
    }
}

/// Takes what follows the first press. A slider misses a press and a release in one slow frame.
fn after_a_press(events: &mut Vec<Event>) -> Vec<Event> {
    let is_press = |event: &Event| matches!(event, Event::PointerButton { pressed: true, .. });
    let press = events.iter().position(is_press);
    events.split_off(press.map_or(events.len(), |at| at + 1))
}

fn restyle(style: &mut egui::Style) {
    // An animation would cost frames that the picture can use.
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.spacing.slider_width = 104.0;
    let visuals = &mut style.visuals;
    visuals.text_cursor.blink = false;
    visuals.window_shadow = egui::Shadow::NONE;
    visuals.slider_trailing_fill = true;
    // The usual greys are hard to read beside a bright picture.
    visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
    visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
    visuals.widgets.inactive.bg_fill = Color32::from_gray(76);
}

/// Whether a panel is at this point.
fn covers(context: &Context, point: Pos2) -> bool {
    context
        .layer_id_at(point)
        .is_some_and(|aov| aov.order != egui::Order::Background)
}

impl PanelState {
    fn show(&mut self, ui: &mut Ui, editor: &mut Editor, stats: &FrameStats, status: &Status) {
        self.plots_noise = false;
        let shows = editor.shows_panels && editor.document.loaded.is_some();
        match shows && editor.prompt.is_none() {
            true => objects::handles(ui, &mut self.gizmo, editor),
            false => self.gizmo.hide(),
        }
        if shows {
            panel(ui, "Scene", Align2::LEFT_TOP, |ui| {
                toolbar(ui, editor);
                section(ui, "Objects", true, |ui| self.objects.list(ui, editor));
                objects::selection(ui, editor);
                section(ui, "Environment", false, |ui| {
                    self.lights.environment(ui, editor)
                });
                section(ui, "Lights", false, |ui| self.lights.lights(ui, editor));
                model::options(ui, editor);
                notices::warnings(ui, editor.document.warnings());
            });
            panel(ui, "Picture", Align2::RIGHT_TOP, |ui| {
                picture::summary(ui, editor, stats, status);
                section(ui, "Look", true, |ui| picture::look(ui, &mut editor.look));
                section(ui, "Camera", false, |ui| camera::controls(ui, editor));
                section(ui, "Sampling", false, |ui| {
                    picture::sampling(ui, &mut editor.settings)
                });
                section(ui, "Noise", true, |ui| {
                    self.plots_noise = true;
                    picture::noise(ui, &stats.noise);
                });
                section(ui, "Keys", false, keys);
            });
        }
        self.notices.show(ui.ctx(), editor, status);
        self.prompter.show(ui.ctx(), editor);
    }
}

fn panel(ui: &Ui, title: &str, corner: Align2, fill: impl FnOnce(&mut Ui)) {
    let room = ui.ctx().viewport_rect().size();
    let is_roomy = room.x >= ROOMY;
    let window = egui::Window::new(title).anchor(corner, -4.0 * corner.to_sign());
    let window = window.resizable(false).default_open(is_roomy);
    window
        .default_size(vec2(WIDTH, room.y))
        .show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            let area = egui::ScrollArea::vertical().max_height(room.y - 56.0);
            area.min_scrolled_height(room.y - 56.0)
                .auto_shrink([false, true])
                .show(ui, fill);
        });
}

fn section(ui: &mut Ui, title: &str, open: bool, fill: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(egui::RichText::new(title).strong());
    header.default_open(open).show_unindented(ui, fill);
}

fn toolbar(ui: &mut Ui, editor: &mut Editor) {
    let history = &editor.document.history;
    let buttons = [
        ("Open", true, Command::AskToOpen),
        ("Save", true, Command::Save),
        ("Save as", true, Command::AskToSave),
        ("Undo", history.can_undo(), Command::Undo),
        ("Redo", history.can_redo(), Command::Redo),
    ];
    command_row(ui, editor, buttons);
}

/// Buttons, each with its label, whether it is enabled, and its command.
fn command_row<const N: usize>(
    ui: &mut Ui,
    editor: &mut Editor,
    buttons: [(&str, bool, Command); N],
) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (label, enabled, command) in buttons {
            if ui.add_enabled(enabled, Button::new(label)).clicked() {
                editor.perform(command);
            }
        }
    });
}

fn keys(ui: &mut Ui) {
    egui::Grid::new("keys").striped(true).show(ui, |ui| {
        for (keys, action) in KEYS {
            ui.strong(keys);
            ui.label(action);
            ui.end_row();
        }
    });
}
