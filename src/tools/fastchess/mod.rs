//! `plylab fastchess`: a pasted line as a test or a match, which is not always stored.
//!
//! A testing framework's worker calls for a fixed number of games, many times a day, and judges
//! them itself. So such a line has no folder and no verdict, and a book that runs out begins again.

pub mod keys;
pub mod report;

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::kinds::r#match::experiment::Tournament;
use crate::kinds::r#match::plan::MatchPlan;
use crate::run::experiment::{CountingRules, Fold};
use crate::run::{NewRun, Run, State};

/// With `single_games`, each game has an opening of its own.
pub fn leave_unstored(new: &mut NewRun, single_games: bool) -> Result<()> {
    let settings = &mut new.run.settings;
    let &MatchPlan { gauntlet, .. } = settings.plan_as().context("only a match can go unstored")?;
    let engines = settings.engines().len();
    let rules = CountingRules { games_repeat: false, ..settings.counting_rules() };
    let mut tournament = Tournament::new(engines, gauntlet, settings.pair_cap(), rules);
    tournament.pairs_have_own_openings = single_games;
    settings.plan =
        Arc::new(MatchPlan { gauntlet, each_opening_once: single_games, commits: Vec::new() });
    new.run.fold = Fold::new(Box::new(tournament), engines);
    new.is_stored = false;
    Ok(())
}

/// A script may play thousands of lines, and only `resume` needs the copies.
pub fn remove_engine_copies_if_finished(run: &Run) -> Result<()> {
    let copies = run.dir.join("engines");
    if run.state() == State::Finished && copies.is_dir() {
        std::fs::remove_dir_all(&copies)
            .with_context(|| format!("cannot remove {}", copies.display()))?;
    }
    Ok(())
}
