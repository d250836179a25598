//! The panels around the picture, and their link to winit and OpenGL.

mod bars;
mod camera;
mod docks;
mod environment;
mod form;
mod gizmo;
mod images;
mod library;
mod lights;
mod maps;
mod material;
mod notices;
mod objects;
mod overlay;
mod picture;
mod prompt;
mod render_dialog;
mod start_page;
mod theme;
mod timeline;
mod tree;
mod view_cube;
mod widget_list;

use super::Result;
use super::editor::Editor;
use super::preferences::Tab;
use super::stats::FrameStats;
use super::waker::Waker;
use crate::display::{self, Screen};
use crate::render::Region;
use egui::{Context, Event, Pos2, Rect, Ui, ViewportId};
use egui_glow::{Painter, egui_winit};
use glam::{UVec2, Vec2};
use winit::event::WindowEvent;
use winit::window::Window;

pub struct Panels {
    input: egui_winit::State,
    painter: Painter,
    /// Input that waits for the next frame.
    later: Vec<Event>,
    /// What the last run left to paint.
    output: Option<egui::FullOutput>,
    widget_list: Option<widget_list::WidgetList>,
    parts: PanelState,
}

/// What the panels remember between frames.
struct PanelState {
    tree: tree::Tree,
    overlay: overlay::Overlay,
    images: images::Images,
    prompter: prompt::Prompter,
    notices: notices::Notices,
    view_name: String,
    plots_noise: bool,
    /// What the panels leave free, in points, and the picture within that, in pixels.
    area: Rect,
    picture: Region,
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
        let context = new_context();
        let waker_copy = waker.clone();
        context.set_request_repaint_callback(move |request| waker_copy.wake_in(request.delay));
        let (window, side) = (&screen.window, Some(painter.max_texture_side()));
        let scale = Some(window.scale_factor() as f32);
        Ok(Self {
            widget_list: widget_list::WidgetList::if_wanted(&context),
            input: egui_winit::State::new(context, ViewportId::ROOT, window, scale, None, side),
            painter,
            later: Vec::new(),
            output: None,
            parts: PanelState {
                tree: Default::default(),
                overlay: Default::default(),
                images: Default::default(),
                prompter: prompt::Prompter::new(waker),
                notices: Default::default(),
                view_name: String::new(),
                plots_noise: false,
                area: Rect::EVERYTHING,
                picture: Region {
                    origin: [0; 2],
                    size: [1; 2],
                },
            },
        })
    }

    /// Says whether the event calls for a frame.
    pub fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.input.on_window_event(window, event).repaint
    }

    /// Whether a press at this pixel is meant for a panel or a handle.
    pub fn holds_pointer(&self, pixel: Vec2) -> bool {
        let context = self.input.egui_ctx();
        let point = Pos2::new(pixel.x, pixel.y) / context.pixels_per_point();
        self.has_popup()
            || !overlay::is_free(context, self.parts.area, point)
            || self.parts.overlay.holds(point)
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

    /// Where the last run left room for the picture.
    pub fn picture(&self) -> Region {
        self.parts.picture
    }

    /// A pixel of the window, in shares of the picture's width and height.
    pub fn share_of_picture(&self, pixel: Vec2) -> Vec2 {
        let Region { origin, size } = self.picture();
        (pixel - UVec2::from(origin).as_vec2()) / UVec2::from(size).as_vec2()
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
        let size = window.inner_size().into();
        let mut output =
            context.run_ui(input, |ui| self.parts.show(ui, size, editor, stats, status));
        if !context.input(|input| input.pointer.any_down()) {
            editor.document.history.end_gesture();
        }
        let mut for_winit = std::mem::take(&mut output.platform_output);
        if let Some((list, tree)) = self
            .widget_list
            .as_mut()
            .zip(for_winit.accesskit_update.take())
        {
            list.write(&tree, output.pixels_per_point, self.parts.picture);
        }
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

fn new_context() -> Context {
    let context = Context::default();
    theme::apply(&context);
    // A press and its release come in two frames, which may be seconds apart while a kernel compiles.
    context.options_mut(|it| it.input_options.max_click_duration = f64::INFINITY);
    context
}

/// Takes what follows the first press, or a move with the button down. In one slow frame, a slider
/// would miss a press and a release, and a swatch a whole drag.
fn after_a_press(events: &mut Vec<Event>) -> Vec<Event> {
    let is_button = |event: &Event| matches!(event, Event::PointerButton { .. });
    let end = events
        .iter()
        .position(is_button)
        .map(|at| match events[at] {
            Event::PointerButton { pressed: false, .. } if at > 0 => at,
            _ => at + 1,
        });
    events.split_off(end.unwrap_or(events.len()))
}

/// The largest picture of an aspect that fits a region, in its middle.
fn fitted(Region { origin, size }: Region, aspect: [u32; 2]) -> Region {
    let (room, aspect) = (UVec2::from(size), UVec2::from(aspect).as_vec2());
    let size = (aspect * (room.as_vec2() / aspect).min_element())
        .round()
        .as_uvec2()
        .clamp(UVec2::ONE, room);
    Region {
        origin: (UVec2::from(origin) + (room - size) / 2).into(),
        size: size.into(),
    }
}

impl PanelState {
    /// `window` is in pixels.
    fn show(
        &mut self,
        ui: &mut Ui,
        window: [u32; 2],
        editor: &mut Editor,
        stats: &FrameStats,
        status: &Status,
    ) {
        self.plots_noise = false;
        self.notices.follow(editor, status);
        (self.area, self.picture) = (
            Rect::EVERYTHING,
            Region {
                origin: [0; 2],
                size: window,
            },
        );
        if editor.shows_panels {
            bars::top(ui, editor);
            bars::status(ui, editor, stats, status, self.notices.line(editor));
            docks::show(ui, editor, |ui, editor, tab| {
                self.tab(ui, editor, stats, tab)
            });
            timeline::show(ui, editor);
            self.area = ui.available_rect_before_wrap();
            let pixel = |at: Pos2| {
                (Vec2::new(at.x, at.y) * ui.pixels_per_point())
                    .round()
                    .as_uvec2()
                    .min(window.into())
            };
            let [min, max] = [self.area.min, self.area.max].map(pixel);
            self.picture = Region {
                origin: min.into(),
                size: max.saturating_sub(min).max(UVec2::ONE).into(),
            };
            if editor.preferences.frame_guide {
                self.picture = fitted(self.picture, editor.output_size());
            }
        }
        match editor.shows_panels && editor.document.loaded().is_some() && editor.prompt.is_none() {
            true => self.overlay.show(ui, self.area, self.picture, editor),
            false => self.overlay = Default::default(),
        }
        self.notices.show(
            ui.ctx(),
            self.area.intersect(ui.ctx().viewport_rect()),
            editor,
            status,
        );
        self.prompter.show(ui.ctx(), editor, &mut self.images);
    }

    fn tab(&mut self, ui: &mut Ui, editor: &mut Editor, stats: &FrameStats, tab: Tab) {
        if tab == Tab::Scene {
            return self.tree.show(ui, editor);
        }
        let area = egui::ScrollArea::vertical().id_salt(tab).auto_shrink(false);
        area.show(ui, |ui| match tab {
            Tab::Scene => {}
            Tab::Library => library::show(ui, editor, &mut self.images),
            Tab::Object => objects::show(ui, editor),
            Tab::Material => material::show(ui, editor, &mut self.images),
            Tab::Light => {
                lights::show(ui, editor);
                environment::show(ui, editor);
            }
            Tab::Camera => camera::show(ui, editor, &mut self.view_name),
            Tab::Look => picture::look(ui, editor),
            Tab::Output => self.plots_noise = picture::output(ui, editor, &stats.noise),
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_click_counts_however_slow_the_frames_are() {
        let (context, pos) = (super::new_context(), egui::pos2(12.0, 12.0));
        let button = |pressed| egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        let (mut time, mut clicks) = (0.0, 0);
        for event in [egui::Event::PointerMoved(pos), button(true), button(false)] {
            time += 5.0;
            let input = egui::RawInput {
                time: Some(time),
                events: vec![event],
                ..Default::default()
            };
            let mut output =
                context.run_ui(input, |ui| clicks += u32::from(ui.button("Here").clicked()));
            output.textures_delta.clear();
        }
        assert_eq!(clicks, 1);
    }
}
