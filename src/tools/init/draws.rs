//! Whether an engine draws so often from level openings that it should play unbalanced ones.

use std::time::Duration;

use anyhow::Result;

use super::trial::TRIAL_CLOCK;
use crate::control::{Cancel, Control};
use crate::kinds::r#match::keys::MatchSpec;
use crate::request::{Assignments, GamesSpec, Project, TestSpec, Tokens};
use crate::run::experiment::rung_above::DEEP_NODES;
use crate::run::{Listener, NewRun, Run, Spec};
use crate::runner::{Job, Outcome};
use crate::stats::Tally;

/// The first stage's own nodes would leave time for too few games. Draws grow with depth, so three in
/// eight here become about half there.
const NODES: u64 = DEEP_NODES / 4;
const DRAWN_SHARE: f64 = 0.375;
const MOST_GAMES: u64 = 32;
const LONGEST: Duration = Duration::from_secs(120);
/// The trial ends once the draws are so many more or fewer than that share.
const CLEAR_SURPLUS: f64 = 3.0;
const FEWEST_DRAWS: u64 = 5;
const RESIGN: &str = "3,400";

/// The baseline plays itself. A trial that cannot be played says no.
pub fn draws_often(project: &Project, takes_nodes: bool, control: &Control) -> Result<bool> {
    let TestSpec { mut run, .. } = project.stage(0, &Assignments::default())?.test;
    run.limit = Default::default();
    match takes_nodes {
        true => run.limit.nodes = Some(NODES).into(),
        false => run.limit.tc = Some(TRIAL_CLOCK.parse()?).into(),
    }
    run.session.time = Some(LONGEST).into();
    let games = GamesSpec {
        games: Some(MOST_GAMES).into(),
        seed: Some(1).into(),
        resign: Some(RESIGN.parse()?).into(),
        ..GamesSpec::default()
    };
    let engines = vec![Tokens::default()];
    let spec = MatchSpec { engines, each_opening_once: true, run, games, ..MatchSpec::default() };

    control.tell("Playing a few games to see how often it draws…");
    let trial = Control::new(control.part(None).cancel, drop);
    let mut count = DrawCount { tally: Tally::default(), cancel: trial.cancel.clone() };
    let play = |new| NewRun { is_stored: false, ..new }.play(&trial, &mut count);
    let is_played = spec.prepare(&trial).and_then(play).is_ok();
    control.cancel.check()?;
    Ok(is_played && count.tally.draws >= FEWEST_DRAWS && count.surplus() >= 0.0)
}

struct DrawCount {
    tally: Tally,
    cancel: Cancel,
}

impl DrawCount {
    fn surplus(&self) -> f64 {
        self.tally.draws as f64 - DRAWN_SHARE * self.tally.games() as f64
    }

    fn is_clear(&self) -> bool {
        self.surplus().abs() >= CLEAR_SURPLUS
    }
}

impl Listener for DrawCount {
    fn counted(&mut self, _: &Run, _: &Job, outcome: &Outcome) -> Result<()> {
        if let (Outcome::Pair(pair), false) = (outcome, self.is_clear()) {
            self.tally.add_pair(pair.half_points());
        }
        if self.is_clear() {
            self.cancel.set();
        }
        Ok(())
    }
}
