//! The connection to the window system.

use super::{Error, Screen};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// A process can connect once.
pub fn event_loop() -> Result<EventLoop<()>, Error> {
    EventLoop::new().map_err(|error| {
        // winit puts the place in its own source before the cause.
        let text = error.to_string();
        let cause = text
            .split_once(".rs:")
            .and_then(|(_, rest)| rest.split_once(": "));
        Error::NoDisplay(
            cause
                .map_or(&*text, |(_, cause)| cause)
                .trim_end_matches('.')
                .to_owned(),
        )
    })
}

/// Lends `work` a window that is never shown.
pub fn with_hidden_screen<T>(work: impl FnOnce(&Screen) -> T) -> Result<T, Error> {
    let outcome = Err(Error::Window("the window system never became ready".into()));
    let mut visit = Visit {
        work: Some(work),
        outcome,
    };
    event_loop()?
        .run_app(&mut visit)
        .map_err(|error| Error::Window(error.to_string()))?;
    visit.outcome
}

struct Visit<F, T> {
    work: Option<F>,
    outcome: Result<T, Error>,
}

impl<T, F: FnOnce(&Screen) -> T> ApplicationHandler for Visit<F, T> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(work) = self.work.take() {
            let screen = Screen::open(events, Window::default_attributes().with_visible(false));
            self.outcome = screen.map(|screen| work(&screen));
        }
        events.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}
