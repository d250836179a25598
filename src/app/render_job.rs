//! A render that the window has started, which runs beside it as `claro render` would.

use super::waker::{BackgroundTask, Waker};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;
pub type RenderFn = Arc<dyn Fn(&RenderJob, &Arc<JobProgress>) -> Outcome + Send + Sync>;

#[derive(Clone)]
pub struct RenderJob {
    /// A scene file that holds the whole shot.
    pub scene: PathBuf,
    pub output: PathBuf,
    pub product: JobProduct,
    pub fps: f32,
    pub sixteen_bits: bool,
    /// With light groups too.
    pub passes: bool,
    pub video_alpha: bool,
    pub uses_oidn: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JobProduct {
    /// Of this frame, or of the scene at rest.
    Still(Option<u32>),
    EveryCamera,
    Turntable,
    /// Of so many frames.
    Animation(u32),
}

#[derive(Default)]
pub struct JobProgress {
    pub cancelled: Arc<AtomicBool>,
    state: Mutex<JobState>,
}

#[derive(Clone, Default)]
pub struct JobState {
    pub share: f64,
    pub what: String,
    /// When tracing began. Start-up says nothing of the pace.
    began: Option<Instant>,
}

impl JobProgress {
    pub fn report(&self, share: f64, what: String) {
        let mut state = self.state.lock().unwrap();
        let began = state.began.filter(|_| share > 0.0).or(Some(Instant::now()));
        *state = JobState { share, what, began };
    }
}

impl JobState {
    pub fn time_left(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(
            self.began?.elapsed().as_secs_f64() * (1.0 - self.share) / self.share,
        )
        .ok()
    }
}

pub struct RunningJob {
    pub job: RenderJob,
    progress: Arc<JobProgress>,
    task: Option<BackgroundTask<Outcome>>,
    /// It holds the scene file.
    _folder: tempfile::TempDir,
}

impl RunningJob {
    pub fn start(
        job: RenderJob,
        folder: tempfile::TempDir,
        render: RenderFn,
        waker: &Waker,
    ) -> Self {
        let progress = Arc::<JobProgress>::default();
        let (own, told) = (job.clone(), progress.clone());
        Self {
            job,
            progress,
            task: Some(waker.spawn(move || render(&own, &told))),
            _folder: folder,
        }
    }

    pub fn state(&self) -> JobState {
        self.progress.state.lock().unwrap().clone()
    }

    pub fn cancel(&self) {
        self.progress.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.progress.cancelled.load(Relaxed)
    }

    /// How it ended, if it does within this time.
    pub fn outcome(&mut self, patience: Duration) -> Option<Outcome> {
        BackgroundTask::take(&mut self.task, patience)
    }
}
