//! Wakes the event loop, from any thread, and runs slow work off it.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use winit::event_loop::EventLoopProxy;

/// The time at which an idle window next draws.
#[derive(Clone)]
pub struct Waker {
    due: Arc<Mutex<Option<Instant>>>,
    events: EventLoopProxy<()>,
}

impl Waker {
    pub fn new(events: EventLoopProxy<()>) -> Self {
        let due = Arc::default();
        Self { due, events }
    }

    /// Asks for a frame after this delay, or sooner.
    pub fn wake_in(&self, delay: Duration) {
        let Some(at) = Instant::now().checked_add(delay) else {
            return;
        };
        let mut due = self.due.lock().unwrap();
        if due.is_none_or(|due| at < due) {
            *due = Some(at);
            // The loop has ended if this fails, and then nobody is waiting.
            let _ = self.events.send_event(());
        }
    }

    pub fn due(&self) -> Option<Instant> {
        *self.due.lock().unwrap()
    }

    /// Forgets a time that has come: the frame for it is being drawn.
    pub fn answer(&self) {
        self.due.lock().unwrap().take_if(|at| *at <= Instant::now());
    }

    /// Runs `work` on a thread of its own, and rings when it ends.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> BackgroundTask<T> {
        let (sender, result) = mpsc::channel();
        let waker = self.clone();
        std::thread::spawn(move || {
            // A job that was dropped is one whose result is no longer wanted.
            let _ = sender.send(work());
            waker.wake_in(Duration::ZERO);
        });
        BackgroundTask(result)
    }
}

pub struct BackgroundTask<T>(Receiver<T>);

impl<T> BackgroundTask<T> {
    /// Takes the result out of a slot, if its job ends within this time.
    pub fn take(slot: &mut Option<Self>, patience: Duration) -> Option<T> {
        match slot.as_ref()?.0.recv_timeout(patience) {
            Ok(result) => slot.take().map(|_| result),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => panic!("a background job panicked"),
        }
    }
}
