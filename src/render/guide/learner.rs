//! Works through the schedule's jobs, and keeps the guide of each stage.

use super::GuideTables;
use super::fit::Fit;
use super::records::{TRAINING_DEPTH, TRAINING_SIDE, TrainingVertex};
use super::schedule::{self, Job, Purpose};
use super::trial::Trial;
use crate::device::{self, Buffer, Device};
use crate::render::photons::PhotonMap;
use crate::render::scratch::{ScratchTracer, Subject};
use crate::render::{Error, Result};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

/// A guide that gains less than the first is given up, and one that gains more than the second is not tried again.
const HOPELESS: f64 = 0.75;
const PROVEN: f64 = 1.5;

pub struct Learner {
    device: Device,
    none: GuideTables,
    knowledge: Knowledge,
    work: Option<Work>,
}

#[derive(Default)]
struct Knowledge {
    /// What the samples of each stage follow.
    stages: Vec<GuideTables>,
    /// The last that was trained, whether it pays or not.
    latest: Option<GuideTables>,
    unguided: Trial,
    /// In the last trial.
    gain: Option<f64>,
    /// No later stage has a guide.
    is_given_up: bool,
}

impl Knowledge {
    fn pays(&self) -> bool {
        self.gain.is_none_or(|it| it > 1.0)
    }
}

/// A stage that is being learned.
#[derive(Default)]
struct Work {
    jobs: VecDeque<Job>,
    /// That of the first job, unless it is done.
    tracer: Option<ScratchTracer>,
    vertices: Option<Arc<Buffer<TrainingVertex>>>,
    fit: Option<Fit>,
    guided: Trial,
}

impl Learner {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            none: GuideTables::none(device)?,
            knowledge: Knowledge::default(),
            work: None,
        })
    }

    pub fn forget(&mut self) {
        (self.knowledge, self.work) = Default::default();
    }

    /// Learns the guide of a sample, as far as `seconds` allow, and takes its time off them.
    /// Once that guide is in the scene's tables, gives the first sample that needs another.
    pub fn prepare(
        &mut self,
        subject: &mut Subject,
        photons: &mut PhotonMap,
        sample: u32,
        seconds: &mut f64,
    ) -> Result<Option<u32>> {
        let starts: Vec<_> = (0..)
            .map_while(|stage| schedule::start(subject.settings, stage))
            .collect();
        let due = starts.partition_point(|start| *start <= sample);
        while self.knowledge.stages.len() < due && !self.knowledge.is_given_up {
            // The first guide that was tried did not pay. The next stage's training would seldom change that, so it is left out.
            if self.knowledge.stages.len() == 2 && !self.knowledge.pays() {
                self.knowledge.stages.push(self.none.clone());
                continue;
            }
            if photons
                .prepare(subject, starts[self.knowledge.stages.len()], seconds)?
                .is_none()
            {
                return Ok(None);
            }
            let began = Instant::now();
            match self.step(subject, *seconds) {
                // The end of a job waits for the device, and may build a tree.
                Ok(Some(due)) => *seconds -= due.max(began.elapsed().as_secs_f64()),
                // The window goes on without while its program compiles.
                Ok(None) => return self.follow(subject, None).map(|()| Some(u32::MAX)),
                Err(Error::Device(cause @ device::Error::TooBig { .. })) => {
                    log::debug!("no room for a guide: {cause}");
                    (self.work, self.knowledge.is_given_up) = (None, true);
                }
                Err(error) => return Err(error),
            }
            if *seconds <= 0.0 {
                return Ok(None);
            }
        }
        self.follow(
            subject,
            due.checked_sub(1)
                .and_then(|stage| self.knowledge.stages.get(stage)),
        )?;
        Ok(Some(starts.get(due).copied().unwrap_or(u32::MAX)))
    }

    fn follow(&self, subject: &mut Subject, guide: Option<&GuideTables>) -> Result<()> {
        let guide = guide.unwrap_or(&self.none);
        subject.prepared.tables.guide = guide.clone();
        subject
            .prepared
            .set_guiding(&self.device, subject.settings, !guide.is_none())
            .map(drop)
    }

    /// One launch of the next stage. Gives the time that it should take, unless its program is not ready.
    fn step(&mut self, subject: &mut Subject, seconds: f64) -> Result<Option<f64>> {
        let Self {
            device,
            none,
            knowledge,
            ..
        } = self;
        let stage = knowledge.stages.len();
        let work = self.work.get_or_insert_with(|| {
            let is_open =
                subject.settings.guiding.is_none() && knowledge.gain.is_none_or(|it| it < PROVEN);
            Work {
                jobs: schedule::jobs(device.info(), subject.settings, stage, stage > 0 && is_open)
                    .into(),
                ..Work::default()
            }
        });
        let job = work.jobs[0].clone();
        let is_guided = job.purpose != Purpose::UnguidedTrial;
        if !subject
            .prepared
            .set_guiding(device, subject.settings, is_guided)?
        {
            return Ok(None);
        }
        let mut guide = knowledge.latest.clone().unwrap_or_else(|| none.clone());
        if let Purpose::Training(_) = job.purpose {
            let records = job.picture.samples.len()
                * (TRAINING_SIDE * TRAINING_SIDE * TRAINING_DEPTH) as usize;
            work.vertices.take_if(|it| it.len() != records);
            guide.training_vertices = match &work.vertices {
                Some(vertices) => vertices.clone(),
                None => work.vertices.insert(device.zeroed(records)?.into()).clone(),
            };
        }
        subject.prepared.tables.guide = guide;
        let tracer = match &mut work.tracer {
            Some(tracer) if !tracer.is_done() => tracer,
            last => {
                let tracer = ScratchTracer::new(subject, job.picture.clone(), last.take())?;
                last.insert(tracer)
            }
        };
        let seconds = tracer.launch(subject, seconds)?;
        if tracer.is_done() {
            self.end_job(subject, &job)?;
        }
        Ok(Some(seconds))
    }

    /// Takes in what a job has traced.
    fn end_job(&mut self, subject: &Subject, job: &Job) -> Result<()> {
        let (Some(work), knowledge) = (&mut self.work, &mut self.knowledge) else {
            return Ok(());
        };
        let (compiled, tables) = (&subject.prepared.compiled, &subject.prepared.tables);
        let Some(tracer) = &work.tracer else {
            return Ok(());
        };
        match job.purpose {
            Purpose::Training(samples) => {
                let paths = samples * TRAINING_SIDE * TRAINING_SIDE;
                let begin = || Fit::new(&self.device, &tables.guide.training_vertices, paths);
                let fit = work.fit.take().map_or_else(begin, Ok)?;
                fit.add_batch(&compiled.program)?;
                if job.picture.samples.end == samples {
                    knowledge.latest = Some(fit.finish(&compiled.program, &self.none)?);
                    log::debug!("trained a guide on {paths} paths");
                } else {
                    work.fit = Some(fit);
                }
            }
            Purpose::UnguidedTrial => {
                knowledge.unguided.add(&tracer.film)?;
                knowledge.is_given_up =
                    knowledge.unguided.is_whole() && knowledge.unguided.is_easy();
            }
            Purpose::GuidedTrial => {
                work.guided.add(&tracer.film)?;
                if work.guided.is_whole() {
                    let gain = work.guided.gain_over(&knowledge.unguided);
                    (knowledge.gain, knowledge.is_given_up) = (Some(gain), gain < HOPELESS);
                }
            }
        }
        work.jobs.pop_front();
        if work.jobs.is_empty() || knowledge.is_given_up {
            let guide = knowledge.latest.as_ref().filter(|_| knowledge.pays());
            knowledge.stages.push(guide.unwrap_or(&self.none).clone());
            self.work = None;
        }
        Ok(())
    }
}
