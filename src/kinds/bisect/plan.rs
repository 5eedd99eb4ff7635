//! A bisection as a kind of run.

use std::path::Path;

use anyhow::Result;

use super::experiment::{Bisect, BisectPlan};
use super::keys::BisectSpec;
use super::prepare::with_commit;
use crate::control::Control;
use crate::request::Keyed;
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, ChargedTest, Plan};

/// About how many commits a bisection builds, for as many games as one test.
const BISECTED_COMMITS: usize = 8;

#[typetag::serde(name = "bisect")]
impl Plan for BisectPlan {
    fn command(&self) -> &'static str {
        "bisect"
    }

    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let engine = settings.tokens_of(0).without(|it| it.is_git() || it.is_name());
        let spec = BisectSpec {
            good: self.commits.first().map(|commit| commit.hash.clone()).into(),
            bad: self.commits.last().map(|commit| commit.hash.clone()).into(),
            run: settings.run_spec(engine),
            sprt: self.sprt.into(),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        Box::new(Bisect::new(self.clone(), settings.pair_cap(), settings.counting_rules()))
    }

    /// The bad end; further commits are added after it.
    fn speed_baseline(&self, _: usize) -> usize {
        1
    }

    fn charged_test(&self, place: usize, pair_cap: Option<u64>) -> ChargedTest {
        let ratios = if place == 0 { 1 } else { BISECTED_COMMITS };
        ChargedTest { sprt: Some(self.sprt), pair_cap, ratios }
    }

    fn adds_engines(&self) -> bool {
        true
    }

    fn build(
        &self,
        commit: usize,
        settings: Settings,
        dir: &Path,
        control: &Control,
    ) -> Result<Settings> {
        with_commit(self.clone(), settings, commit, dir, control)
    }
}
