//! Which of a run's games a report gives.

use anyhow::{Result, ensure};

use super::ExportedGame;
use crate::input::words;
use crate::run::Run;
use crate::runner::{Played, Seat};
use crate::store::Reader;

pub struct ChosenGames<'a> {
    pub run: &'a Run,
    pub store: &'a Reader,
    pub choice: Option<GameChoice>,
}

#[derive(Clone, Copy, Debug)]
pub enum GameChoice {
    /// From 1.
    Number(u64),
    Only(GameKind),
}

/// A result is that of the first engine, and a fault is that of either side.
#[derive(Clone, Copy, Debug, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum GameKind {
    Wins,
    Losses,
    Draws,
    Faults,
}

impl<'a> ChosenGames<'a> {
    pub fn all(run: &'a Run, store: &'a Reader) -> Self {
        Self { run, store, choice: None }
    }

    /// One game is checked as it is read, which spares a large run the reading of all.
    pub fn check(&self) -> Result<()> {
        let totals = self.run.totals();
        let experiment = &self.run.fold.experiment;
        let has_sides = experiment.judged_score().is_some()
            || experiment.pairings().iter().any(|([a, b], _)| a != b);
        if let Some(GameChoice::Only(
            kind @ (GameKind::Wins | GameKind::Losses | GameKind::Draws),
        )) = self.choice
        {
            ensure!(
                has_sides,
                "no one engine has {kind} in this run; take games by --game, or by --only faults"
            );
        }
        let Some(GameChoice::Number(number)) = self.choice else {
            return self.store.verify(totals.jobs);
        };
        let games = words::many(totals.games, "game");
        ensure!(number <= totals.games, "there is no game {number}, as the run has {games}");
        Ok(())
    }

    /// Every job that may hold one of them.
    pub(super) fn each_job(&self, visit: impl FnMut(u64, Played) -> Result<()>) -> Result<()> {
        let jobs = match self.choice {
            Some(GameChoice::Number(number)) => (number - 1) / 2..number.div_ceil(2),
            _ => 0..self.run.totals().jobs,
        };
        self.store.played(jobs, visit)
    }

    pub fn each(&self, mut visit: impl FnMut(&ExportedGame) -> Result<()>) -> Result<()> {
        self.each_job(|job, played| {
            let games = ExportedGame::all(job, &played);
            games.iter().filter(|listed| self.has(listed)).try_for_each(&mut visit)
        })
    }

    pub(super) fn has(&self, listed: &ExportedGame) -> bool {
        match self.choice {
            None => true,
            Some(GameChoice::Number(number)) => listed.number() == number,
            Some(GameChoice::Only(GameKind::Wins)) => self.half_points_of_first(listed) == Some(2),
            Some(GameChoice::Only(GameKind::Draws)) => self.half_points_of_first(listed) == Some(1),
            Some(GameChoice::Only(GameKind::Losses)) => {
                self.half_points_of_first(listed) == Some(0)
            }
            Some(GameChoice::Only(GameKind::Faults)) => listed.game.fault.is_some(),
        }
    }

    /// Where variants of the first engine play each other, as in a sweep, only a closing test has a side.
    fn half_points_of_first(&self, listed: &ExportedGame) -> Option<u8> {
        let side = match self.run.fold.experiment.closing_phase() {
            Some(closing) => {
                let sides = listed.seats.map(Seat::without_nodes);
                let [tested, baseline] = closing.seats.each_ref().map(Seat::without_nodes);
                [[tested.clone(), baseline.clone()], [baseline, tested]]
                    .iter()
                    .position(|it| *it == sides)?
            }
            None if listed.seats[0].engine == listed.seats[1].engine => return None,
            None => listed.seats.iter().position(|seat| seat.engine == 0)?,
        };
        let white = listed.game.summary.white_half_points;
        Some(if side == 0 { white } else { 2 - white })
    }
}
