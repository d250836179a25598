//! What is made ready ahead of a sample: its guide, its photons and the last frame's reservoirs.

use super::Integrator;
use crate::render::Result;
use crate::render::scratch::Subject;
use crate::scene::Features;
use std::time::Duration;

impl Integrator {
    /// Lets the first samples reuse the light samples of the last frame that did so, which is slightly biased.
    pub fn follow_last_frame(&mut self) -> Result<()> {
        let is_whole = self.settings.region.is_none() && self.settings.first_sample == 0;
        if is_whole
            && self.settings.editing
            && !self.shutter[0].projection.is_angular()
            && self.prepared.needs.features.contains(Features::RESTIR)
        {
            let params = self.params(None);
            self.prepared.tables.reservoirs.next_frame(&params)?;
            self.resamples = true;
        }
        Ok(())
    }

    /// Drops all that was found out about the picture's light.
    pub(super) fn forget(&mut self) {
        self.learner.forget();
        self.photons.forget();
    }

    /// Spends up to about `budget` on learning. Once the next sample has its guide, gives the samples that can be traced with no more.
    pub fn learn(&mut self, budget: Duration) -> Result<Option<u32>> {
        let end = self.prepare_next_sample(&mut budget.as_secs_f64(), false)?;
        Ok(end.map(|end| end - self.settings.first_sample - self.cursor.passes))
    }

    /// Works on the next sample's guide, and its photons if asked, and takes the time off `seconds`.
    /// Once they are ready, gives the first sample that needs others.
    pub(super) fn prepare_next_sample(
        &mut self,
        seconds: &mut f64,
        with_photons: bool,
    ) -> Result<Option<u32>> {
        let subject = &mut Subject {
            params: self.params(None),
            settings: &self.settings,
            prepared: &mut self.prepared,
            no_screen: &self.no_screen,
            sizer: &mut self.scratch_sizer,
        };
        let sample = self.settings.first_sample + self.cursor.passes;
        let photons = &mut self.photons;
        let guided = self.learner.prepare(subject, photons, sample, seconds)?;
        let Some(end) = guided.filter(|_| with_photons) else {
            return Ok(guided);
        };
        Ok(photons
            .prepare(subject, sample, seconds)?
            .map(|it| it.min(end)))
    }
}
