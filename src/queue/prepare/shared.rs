//! The engines and the plan of a pretest or a run of shared games.

use anyhow::Result;

use super::{Finding, Prepared, Surroundings};
use crate::build::hash_of;
use crate::control::Control;
use crate::queue::cost::builds_pay;
use crate::queue::policy::{Entry, Step, StepKind};
use crate::request::{ChangeRequest, EngineSetting};
use crate::run::shared::combine::{Clash, Combiner, Obstacle};

impl Step {
    pub(super) fn prepare_shared(
        &self,
        around: &Surroundings,
        control: &Control,
    ) -> Result<Prepared> {
        let is_pretest = self.kind == StepKind::Pretest;
        let mut spec = self.test_spec();
        spec.run.each.tokens = spec.run.each.tokens.then(&self.entries[0].tokens[1]);
        spec.baseline = EngineSetting::Name("baseline".into()).into();
        // A pretest looks for pairs that are the same game twice, which unequal limits would hide.
        spec.games.no_charge_speed |= is_pretest;
        let mut launch = self.launch_baseline(&spec, control)?;
        let mut combiner = Combiner::new(&spec.run, &launch, control)?;
        for (place, Entry { change, tokens, .. }) in self.entries.iter().enumerate() {
            let checked = change.check_files(|file| hash_of(file).ok());
            let request = checked.and_then(|()| ChangeRequest::read(&spec.run, &tokens[0]));
            if let Err(error) = request.and_then(|it| combiner.add(change.name.clone(), it)) {
                return self.found(Obstacle::of_change(place, error));
            }
        }
        let mut clashes = if is_pretest { Vec::new() } else { combiner.clashing_branches()? };
        clashes.retain(|Clash { changes: [a, b], .. }| {
            !self.entries[*a].change.clashes_with(&self.entries[*b].change)
        });
        if !clashes.is_empty() {
            return Ok(Prepared::Found(self.clashes(clashes)));
        }

        let mut design = self.design(combiner.described.clone());
        let seconds_a_build = match combiner.slowest_build_of_one_change() {
            Ok(seconds) => seconds,
            Err(obstacle) => return self.found(obstacle),
        };
        let sprt = &self.entries[0].test.terms.sprt;
        if !builds_pay(&design, sprt, seconds_a_build, around.core_seconds_a_pair) {
            let built_in = self.entries.iter().zip(&design.changes).filter(|it| it.1.needs_engine);
            let ids = built_in.map(|(entry, _)| entry.change.id).collect();
            return Ok(Prepared::Found(Finding::SlowBuilds(ids)));
        }
        if launch.is_charged() {
            design.add_engines_of_one_change();
        }
        launch.setup.engines = match combiner.engines(&design) {
            Ok(engines) => engines,
            Err(obstacle) => return self.found(obstacle),
        };

        launch.games = None;
        let plan = self.plan(design, launch.openings());
        let mut new = launch.with_plan(plan)?;
        // The run finds the change that faults, and ends by itself.
        new.run.settings.max_faults = u64::MAX;
        let spent = self.entries[0].test.results.seconds;
        let cap = self.stage.seconds_cap().filter(|_| !is_pretest);
        new.run.settings.seconds = cap.map(|cap| (cap - spent).max(0.0));
        new.out = Some(around.dir.clone());
        Ok(Prepared::New(new.into()))
    }

    fn found(&self, obstacle: Obstacle) -> Result<Prepared> {
        Ok(Prepared::Found(match obstacle {
            Obstacle::Change(place, _) => Finding::Unprepared(self.entries[place].change.id),
            Obstacle::Clash(clash) => self.clashes(vec![clash]),
            Obstacle::Other(error) => return Err(error),
        }))
    }

    fn clashes(&self, clashes: Vec<Clash>) -> Finding {
        let ids = |places: [usize; 2]| places.map(|place| self.entries[place].change.id);
        Finding::Clashes(clashes.into_iter().map(|it| (ids(it.changes), it.why)).collect())
    }
}
