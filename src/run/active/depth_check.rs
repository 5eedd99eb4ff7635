//! Plays a test's rung above in the test's place, and tells the test how that stands.

use anyhow::{Context, Result};

use super::{ActiveRun, Cause};
use crate::control::Control;
use crate::run::Listener;
use crate::run::experiment::rung_above::RungAbove;
use crate::runner::Executor;

/// The test's own listener follows the rung through the test's status.
struct NoListener;

impl Listener for NoListener {}

impl ActiveRun {
    /// If the experiment wants one. The test's own pairs that are still in play are dropped.
    pub(super) fn start_rung_above(&mut self, executor: &mut Executor) -> Result<()> {
        let wanted = self.run.fold.experiment.wanted_rung();
        let Some(plan) = wanted.filter(|_| self.rung_above.is_none()) else { return Ok(()) };
        let store = self.store.as_mut().context("a test with a rung above must be stored")?;
        store.save(self.run.standing())?;
        let (run, store) = plan.open(&self.run)?;
        let setup = plan.setup(self.setup_here.as_ref().unwrap_or(&self.run.settings.setup));
        executor.close(self.id);
        self.id = executor.open(&setup, &self.run.dir)?;
        let rung = Self::new(run, Some(store), None, self.id);
        self.rung_above = Some(Box::new(Self { openings: self.openings.clone(), ..rung }));
        Ok(())
    }

    /// Gives the cause if the rung above has broken off.
    pub(super) fn advance_rung_above(&mut self, control: &Control) -> Result<Option<Cause>> {
        let Some(rung) = &mut self.rung_above else { return Ok(None) };
        let cause = rung.advance(control, &mut NoListener)?;
        let place = || format!("in the depth check, whose run is in {}", rung.run.dir.display());
        let cause = match cause {
            Some(Cause::Faults(error)) => Some(Cause::Faults(error.context(place()))),
            Some(Cause::BrokeOff(error)) => Some(Cause::BrokeOff(error.context(place()))),
            _ => None,
        };
        let result = rung.run.experiment_as().map(RungAbove::result);
        if result != self.run.settings.rung_above {
            self.run.settings.rung_above = result;
            result.into_iter().for_each(|result| self.run.fold.experiment.take_rung(result));
            self.keep_settings()?;
        }
        Ok(cause)
    }
}
