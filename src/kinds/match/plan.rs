//! A match as a kind of run: how it starts, and what it stores.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::experiment::Tournament;
use super::history;
use super::keys::MatchSpec;
use crate::build::DatedCommit;
use crate::control::Control;
use crate::request::{Keyed, RunSpec, SessionSpec, Tokens};
use crate::run::experiment::Settings;
use crate::run::{AnyExperiment, Launch, NewRun, Plan, Spec};

const DEFAULT_MATCH_GAMES: u64 = 100;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MatchPlan {
    /// The first engine plays the others; otherwise all play all.
    pub gauntlet: bool,
    /// The games of pair n begin from openings 2n and 2n + 1.
    #[serde(default)]
    pub each_opening_once: bool,
    /// By engine, if all are different commits of one repository.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<DatedCommit>,
}

#[typetag::serde(name = "match")]
impl Plan for MatchPlan {
    fn arguments(&self, settings: &Settings) -> Option<Vec<String>> {
        let spec = MatchSpec {
            engines: settings.tokens_of_all(),
            gauntlet: self.gauntlet,
            each_opening_once: self.each_opening_once,
            run: settings.run_spec(Tokens::default()),
            ladder: Default::default(),
            games: settings.games_spec(),
        };
        Some(spec.arguments())
    }

    fn experiment(&self, settings: &Settings) -> Box<dyn AnyExperiment> {
        let (engines, rules) = (settings.engines().len(), settings.counting_rules());
        let mut tournament = Tournament::new(engines, self.gauntlet, settings.pair_cap(), rules);
        tournament.book_openings = settings.book.as_ref().map_or(0, |book| book.len);
        tournament.openings_per_pair = self.openings_per_pair();
        Box::new(tournament)
    }

    fn has_candidate(&self) -> bool {
        false
    }

    fn expects_different_engines(&self) -> bool {
        !self.each_opening_once
    }

    fn openings_per_pair(&self) -> u64 {
        if self.each_opening_once { 2 } else { 1 }
    }
}

impl Spec for MatchSpec {
    fn session(&self) -> &SessionSpec {
        &self.run.session
    }

    fn prepare(&self, control: &Control) -> Result<NewRun> {
        self.ladder.prepare(&self.run, &self.engines, |run| self.prepare_under(run, control))
    }
}

impl MatchSpec {
    fn prepare_under(&self, run: &RunSpec, control: &Control) -> Result<NewRun> {
        let MatchSpec { gauntlet, each_opening_once, .. } = *self;
        let engines = match &self.engines[..] {
            [only] if each_opening_once => vec![only.clone(); 2],
            engines => engines.to_vec(),
        };
        ensure!(
            engines.len() >= 2,
            "a match needs two engines or more: --engine default --engine textbook, or in a config, \
         engine = [[\"default\"], [\"textbook\"]]"
        );
        let mut launch = Launch::of_games(run, &self.games.for_no_verdict(), &engines, control)?;
        ensure!(
            !each_opening_once || launch.openings() >= 2,
            "--each-opening-once needs a book of two openings or more"
        );
        launch.games =
            launch.games.or((!self.run.session.time.is_set()).then_some(DEFAULT_MATCH_GAMES));
        let commits = history::commits(&launch.setup.engines, control)?;
        launch.with_plan(MatchPlan { gauntlet, each_opening_once, commits })
    }
}
