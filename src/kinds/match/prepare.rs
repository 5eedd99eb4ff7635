//! Prepares a run of `plylab match`.

use anyhow::{Result, ensure};

use super::keys::MatchSpec;
use super::plan::MatchPlan;
use crate::control::Control;
use crate::request::SessionSpec;
use crate::run::{Launch, NewRun, Spec};

const DEFAULT_MATCH_GAMES: u64 = 100;

impl Spec for MatchSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        prepare(self, control)
    }
}

fn prepare(spec: &MatchSpec, control: &Control) -> Result<NewRun> {
    let MatchSpec { gauntlet, each_opening_once, .. } = *spec;
    let engines = match &spec.engines[..] {
        [only] if each_opening_once => vec![only.clone(); 2],
        engines => engines.to_vec(),
    };
    ensure!(
        engines.len() >= 2,
        "a match needs two engines or more: --engine default --engine textbook, or in a config, \
         engine = [[\"default\"], [\"textbook\"]]"
    );
    let mut launch = Launch::of_games(&spec.run, &spec.games.for_no_verdict(), &engines, control)?;
    ensure!(
        !each_opening_once || launch.openings() >= 2,
        "--each-opening-once needs a book of two openings or more"
    );
    launch.games =
        launch.games.or((!spec.run.session.time.is_set()).then_some(DEFAULT_MATCH_GAMES));
    launch.with_plan(MatchPlan { gauntlet, each_opening_once })
}
