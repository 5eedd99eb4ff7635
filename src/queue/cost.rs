//! About how long the queue's games take, and whether sharing them pays for its builds.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::stage::Stage;
use super::{Change, ChangeId, Queue, Test};
use crate::game::Limit;
use crate::input::words;
use crate::kinds::test::pace;
use crate::run::Run;
use crate::run::shared::Design;
use crate::stats::{Sprt, USUAL_PAIRS};

/// The name under which the store keeps a [`Pace`] for each limit.
const PACES: &str = "paces";
/// A run with so many games tells its pace as well as any.
const TELLING_GAMES: u64 = 100;
/// About one change in three passes a stage.
const PASS_RATE: f64 = 1.0 / 3.0;
/// A quicker build counts as free, so that the noise of timing it decides nothing.
const FREE_BUILD_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pace {
    limit: Limit,
    /// From one game to the next, with `slots` at once.
    seconds: f64,
    slots: usize,
    /// Those that it was measured on.
    games: u64,
}

impl Pace {
    pub fn seconds_for(&self, games: f64) -> f64 {
        self.seconds * games
    }

    pub fn core_seconds(&self) -> f64 {
        self.seconds * self.slots as f64
    }
}

impl Queue {
    pub(super) fn note_pace(&mut self, stage: &Stage, run: &Run) -> Result<()> {
        let games = run.totals().games;
        let slots = run.slots.min(games as usize / 2);
        let seconds = run.seconds / games as f64;
        let pace = Pace { limit: stage.terms(false).limit, seconds, slots, games };
        if slots > 0 { self.keep_pace(pace) } else { Ok(()) }
    }

    fn keep_pace(&mut self, pace: Pace) -> Result<()> {
        let mut paces: Vec<Pace> = self.store.fact(PACES)?;
        paces.retain(|it| it.limit != pace.limit || pace.games < it.games.min(TELLING_GAMES));
        if paces.iter().all(|known| known.limit != pace.limit) {
            paces.push(pace);
        }
        self.store.set_fact(PACES, &paces)
    }

    /// As this stage has played; before that, as another node limit or its clock suggests.
    pub(super) fn pace(&self, stage: &Stage) -> Result<Option<Pace>> {
        let (paces, limit) = (self.store.fact::<Vec<Pace>>(PACES)?, stage.terms(false).limit);
        let by_nodes = |other: &Pace| {
            let seconds = other.seconds * limit.nodes? as f64 / other.limit.nodes? as f64;
            Some(Pace { seconds, ..*other })
        };
        let by_clock = || {
            let pace::Pace { games_per_second, slots } = pace::pace_by_clock(&stage.spec.test)?;
            Some(Pace { limit, seconds: 1.0 / games_per_second, slots, games: 0 })
        };
        let measured = paces.iter().find(|pace| pace.limit == limit).copied();
        Ok(measured.or_else(|| paces.iter().rev().find_map(by_nodes)).or_else(by_clock))
    }

    /// Each stage that it has yet to pass, and the games that it is expected to play there.
    fn games_left<'a>(&self, change: &Change, stages: &'a [Stage]) -> Vec<(&'a Stage, f64)> {
        let passed = self.progress(change, stages).passes.len();
        let left = |stage: &'a Stage| {
            (stage, games_left(stage, change.simplify, self.begun(change, stage)))
        };
        stages[passed..].iter().map(left).collect()
    }

    /// `paces` are those of the project's stages.
    pub(super) fn seconds_left(&self, change: &Change, paces: &[Option<Pace>]) -> Option<f64> {
        let left = self.games_left(change, &self.project.list);
        let mut seconds = 0.0;
        for (later, (_, games)) in left.iter().enumerate() {
            let pace = paces[paces.len() - left.len() + later]?;
            seconds += PASS_RATE.powi(later as i32) * games * pace.seconds;
        }
        Some(seconds)
    }

    /// Says how long the change may take. If no game has been timed yet, a few are.
    pub(super) fn tell_cost(&mut self, id: ChangeId) -> Result<()> {
        let (change, stages) = (self.store.change(id)?.clone(), self.asked.list.clone());
        let mut parts = Vec::new();
        for (stage, games) in self.games_left(&change, &stages) {
            if self.pace(stage)?.is_none()
                && let Some(pace::Pace { games_per_second, slots }) =
                    pace::quick_pace(&stage.spec.test, &self.control)
            {
                let limit = stage.terms(false).limit;
                self.keep_pace(Pace { limit, seconds: 1.0 / games_per_second, slots, games: 0 })?;
            }
            let count = format!("{} games", words::roughly(games));
            parts.push(match self.pace(stage)? {
                Some(pace) => {
                    format!("{} at {} ({count})", words::about(games * pace.seconds), stage.name)
                }
                None => format!("{count} at {}", stage.name),
            });
        }
        if !parts.is_empty() {
            self.control.tell(format_args!(
                "This may take about {}. A large gain or loss ends much sooner.",
                parts.join(", and then ")
            ));
        }
        Ok(())
    }
}

/// A test that has not begun is taken to be of a change that is worth nothing.
pub fn games_left(stage: &Stage, simplify: bool, begun: Option<&Test>) -> f64 {
    let (sprt, tally) = (stage.terms(simplify).sprt, begun.map(|test| test.results.tally));
    let of_new = || sprt.forecast(0.0, &USUAL_PAIRS).map_or(0.0, |forecast| forecast.games / 2.0);
    let pairs = tally.and_then(|it| sprt.pairs_left(&it.pentanomial)).unwrap_or_else(of_new);
    let played = tally.map_or(0, |tally| tally.pentanomial.pairs());
    2.0 * pairs.min(stage.pair_cap().map_or(f64::MAX, |cap| cap.saturating_sub(played) as f64))
}

/// How many usual tests the longest of so many takes, if their lengths are exponential.
fn longest_of(tests: usize) -> f64 {
    (1..=tests).map(|n| 1.0 / n as f64).sum()
}

/// Of tests that share their games and are each expected to take so long. Their lengths vary by
/// chance, so the last of many ends later than any one is expected to.
pub fn until_the_last_ends(seconds: &[f64]) -> f64 {
    let mean = seconds.iter().sum::<f64>() / seconds.len().max(1) as f64;
    seconds.iter().copied().fold(mean * longest_of(seconds.len()), f64::max)
}

/// Whether the design saves more time in games than its builds of several changes take.
pub fn builds_pay(design: &Design, sprt: &Sprt, seconds_a_build: f64, seconds_a_pair: f64) -> bool {
    let builds = design.engines.iter().filter(|changes| changes.len() > 1).count();
    let usual_pairs = sprt.forecast(sprt.elo0, &USUAL_PAIRS).map_or(0.0, |usual| usual.games / 2.0);
    builds == 0
        || seconds_a_build < FREE_BUILD_SECONDS
        || builds as f64 * seconds_a_build <= tests_saved(design) * usual_pairs * seconds_a_pair
}

/// Over one test for each change that needs an engine.
fn tests_saved(design: &Design) -> f64 {
    let changes = design.changes.iter().filter(|change| change.needs_engine).count();
    changes as f64 - longest_of(changes).max(design.turns())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::shared::design::tests::of_kinds;

    #[test]
    fn seven_branches_save_about_four_tests_and_two_that_conflict_save_nothing() {
        let saved = |kinds, clashes| tests_saved(&Design::new(of_kinds(kinds, clashes)));
        assert!((4.0..5.0).contains(&saved("bbbbbbb", &[])));
        assert_eq!(saved("bb", &[(0, 1)]), 0.0);
    }

    #[test]
    fn shared_tests_take_less_than_their_sum_and_no_less_than_the_longest() {
        // The longer of two exponential lengths has one and a half times their mean.
        assert_eq!(until_the_last_ends(&[60.0, 60.0]), 90.0);
        assert_eq!(until_the_last_ends(&[1.0, 600.0, 1.0]), 600.0);
        assert_eq!(until_the_last_ends(&[]), 0.0);
    }
}
