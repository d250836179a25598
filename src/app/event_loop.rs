//! Opens the window, hands it its events, and sleeps while there is nothing to draw.

use super::document::Document;
use super::editor::Editor;
use super::frame::App;
use super::waker::Waker;
use super::{EditorOptions, Error, ExitStats, Result, RunOptions};
use crate::display::{self, Screen};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowAttributes, WindowId};

struct Handler {
    /// All that the app needs, until the window system is ready.
    pending: Option<(WindowAttributes, Editor, RunOptions)>,
    app: Option<App>,
    waker: Waker,
    /// Set by Ctrl-C or SIGTERM.
    interrupted: Arc<AtomicBool>,
    outcome: Option<Result<ExitStats>>,
}

/// Shows the window until it is closed. Other threads may still be at work afterwards, so the
/// process should end with [`crate::device::exit`].
pub fn run(options: EditorOptions, run_options: RunOptions) -> Result<ExitStats> {
    let events = display::event_loop()?;
    let waker = Waker::new(events.create_proxy());
    let interrupted = Arc::new(AtomicBool::new(false));
    let (flag, waker_copy) = (interrupted.clone(), waker.clone());
    let on_signal = move || match flag.swap(true, Relaxed) {
        false => waker_copy.wake_in(Duration::ZERO),
        true => crate::device::exit(crate::device::INTERRUPTED),
    };
    ctrlc::set_handler(on_signal).map_err(|error| Error::Events(error.to_string()))?;

    let size: Size = match options.size_in_pixels {
        true => PhysicalSize::<u32>::from(options.settings.size).into(),
        false => LogicalSize::<u32>::from(options.settings.size).into(),
    };
    let attributes = Window::default_attributes()
        .with_title("claro")
        .with_inner_size(size);
    // The name by which the desktop finds claro's entry. It serves X11 too.
    #[cfg(all(unix, not(target_os = "macos")))]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(
        attributes, "claro", "claro",
    );
    let document = Document::new(options.scene.clone(), options.import.clone(), &waker);
    let mut handler = Handler {
        pending: Some((attributes, Editor::new(document, options), run_options)),
        app: None,
        waker,
        interrupted,
        outcome: None,
    };
    let ended = events
        .run_app(&mut handler)
        .err()
        .map(|error| error.to_string());
    let unexplained = || {
        Err(Error::Events(
            ended.unwrap_or("the display went away".into()),
        ))
    };
    handler.outcome.unwrap_or_else(unexplained)
}

impl Handler {
    fn end(&mut self, events: &ActiveEventLoop, outcome: Result<ExitStats>) {
        self.outcome = Some(outcome);
        events.exit();
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((attributes, editor, options)) = self.pending.take() else {
            return;
        };
        let screen = Screen::open(events, attributes).map_err(Error::from);
        match screen.and_then(|screen| App::new(screen, editor, options, &self.waker)) {
            Ok(app) => self.app.insert(app).screen.window.request_redraw(),
            Err(error) => self.end(events, Err(error)),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = self.app.as_mut().filter(|_| self.outcome.is_none()) else {
            return;
        };
        app.editor.quits |= self.interrupted.load(Relaxed);
        let outcome = match event {
            WindowEvent::RedrawRequested => app.frame().transpose(),
            WindowEvent::Destroyed => Some(Err(Error::Events("the window was destroyed".into()))),
            event => return app.event(&event),
        };
        if let Some(outcome) = outcome {
            self.end(events, outcome);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let due = self.waker.due();
        if let Some(app) = &self.app
            && due.is_some_and(|due| due <= Instant::now())
        {
            self.waker.answer();
            app.screen.window.request_redraw();
        }
        events.set_control_flow(
            self.waker
                .due()
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        let asked = matches!(self.outcome, Some(Ok(_))) && !self.interrupted.load(Relaxed);
        if let Some(app) = self.app.take() {
            app.close(asked);
        }
    }
}
