//! A ladder as a kind of run: another kind's plan, and the limits at which that is played.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::experiment::{Ladder, rung_of};
use super::keys::LadderSpec;
use crate::game::Limit;
use crate::request::{EngineSetting, Keyed, RunSpec, Tokens};
use crate::run::experiment::Settings;
use crate::run::shared::Design;
use crate::run::{AnyExperiment, ChargedTest, NewRun, Plan, Run};

/// The run's engines have the middle limit, at which they are checked and their speed is measured.
#[derive(Debug, Serialize, Deserialize)]
pub struct LadderPlan {
    /// The lowest first.
    nodes: Vec<u64>,
    each_rung: Arc<dyn Plan>,
}

#[typetag::serde(name = "ladder")]
impl Plan for LadderPlan {
    fn command(&self) -> &'static str {
        self.each_rung.command()
    }

    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let mut settings = settings.clone();
        settings.setup.engines.iter_mut().for_each(|engine| engine.limit = Limit::default());
        let ladder = LadderSpec { ladder: Some(self.nodes.clone()).into() };
        Some([self.each_rung.arguments(&settings)?, ladder.arguments()].concat())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(Ladder::new(&self.nodes, || self.each_rung.experiment(settings)))
    }

    fn design(&self) -> Option<&Design> {
        self.each_rung.design()
    }

    fn has_candidate(&self) -> bool {
        false
    }

    fn expects_different_engines(&self) -> bool {
        self.each_rung.expects_different_engines()
    }

    fn openings_per_pair(&self) -> u64 {
        self.each_rung.openings_per_pair()
    }

    fn ladder(&self) -> &[u64] {
        &self.nodes
    }

    fn nodes_of_job(&self, job: u64) -> Option<u64> {
        Some(self.nodes[rung_of(job, self.nodes.len())])
    }

    fn charged_test(&self, place: usize, pair_cap: Option<u64>) -> ChargedTest {
        self.each_rung.charged_test(place, pair_cap)
    }
}

impl LadderSpec {
    /// The run that `prepare` makes of `spec`, on a ladder if one was asked for. `engines` are the
    /// tokens of its engines or changes.
    pub fn prepare(
        &self,
        spec: &RunSpec,
        engines: &[Tokens],
        prepare: impl FnOnce(&RunSpec) -> Result<NewRun>,
    ) -> Result<NewRun> {
        let Some(nodes) = self.ladder.get() else { return prepare(spec) };
        let mut all_tokens = engines.iter().chain([&spec.each.tokens]);
        let has_limit =
            spec.limit.resolve().is_set() || all_tokens.any(|it| it.has(EngineSetting::is_limit));
        let refuse_other_limits = |has_limit: bool| {
            ensure!(
                !has_limit,
                "--ladder sets every engine's limit, so leave the other limits out"
            );
            Ok(())
        };
        self.ladder.locate(refuse_other_limits(has_limit))?;

        let middle = nodes[(nodes.len() - 1) / 2];
        let mut spec = spec.clone();
        spec.limit.nodes = Some(middle).into();
        let new = prepare(&spec)?;
        let mut settings = new.run.settings;
        // An engine's file of tokens may hold a limit too.
        refuse_other_limits(
            settings.engines().iter().any(|it| it.limit != Limit::of_nodes(middle)),
        )?;
        settings.plan = Arc::new(LadderPlan { nodes, each_rung: settings.plan });
        Ok(NewRun { run: Run::new(settings, new.run.dir)?, ..new })
    }
}
