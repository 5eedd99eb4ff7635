//! About how long the queue's games take, and whether sharing them pays for its builds.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::stage::Stage;
use super::{Change, ChangeId, Queue, Test};
use crate::game::Limit;
use crate::input::words;
use crate::kinds::test::pace::{Pace, pace_by_clock, quick_pace};
use crate::run::Run;
use crate::run::shared::Design;
use crate::stats::Sprt;

/// The name under which the store keeps a [`Timing`] for each limit.
const PACES: &str = "paces";
/// A run with so many games tells its pace as well as any.
const TELLING_GAMES: u64 = 100;
/// About one change in three passes a stage.
const PASS_RATE: f64 = 1.0 / 3.0;
/// A quicker build counts as free, so that the noise of timing it decides nothing.
const FREE_BUILD_SECONDS: f64 = 1.0;

/// A limit's [`Pace`] as it is stored.
#[derive(Serialize, Deserialize)]
struct Timing {
    limit: Limit,
    /// From one game to the next, with `slots` at once.
    seconds: f64,
    slots: usize,
    /// Those that it was measured on.
    games: u64,
}

impl Queue {
    pub(super) fn note_pace(&mut self, stage: &Stage, run: &Run) -> Result<()> {
        let games = run.totals().games;
        let slots = run.slots.min(games as usize / 2);
        let pace = Pace { games_per_second: games as f64 / run.seconds, slots };
        // The time of a rung above went to other games.
        let is_telling = slots > 0 && run.settings.rung_above.is_none();
        if is_telling { self.keep_pace(stage, pace, games) } else { Ok(()) }
    }

    fn keep_pace(&mut self, stage: &Stage, pace: Pace, games: u64) -> Result<()> {
        let (mut known, limit) = (self.store.fact::<Vec<Timing>>(PACES)?, stage.terms(false).limit);
        known.retain(|it| it.limit != limit || games < it.games.min(TELLING_GAMES));
        if known.iter().all(|it| it.limit != limit) {
            let seconds = 1.0 / pace.games_per_second;
            known.push(Timing { limit, seconds, slots: pace.slots, games });
        }
        self.store.set_fact(PACES, &known)
    }

    /// As this stage has played; before that, as another node limit or its clock suggests.
    pub(super) fn pace(&self, stage: &Stage) -> Result<Option<Pace>> {
        let (known, limit) = (self.store.fact::<Vec<Timing>>(PACES)?, stage.terms(false).limit);
        let scaled = |it: &Timing, factor: f64| Pace {
            games_per_second: factor / it.seconds,
            slots: it.slots,
        };
        let by_nodes = |it: &Timing| Some(scaled(it, it.limit.nodes? as f64 / limit.nodes? as f64));
        let measured = known.iter().find(|it| it.limit == limit).map(|it| scaled(it, 1.0));
        let timed = measured.or_else(|| known.iter().rev().find_map(by_nodes));
        Ok(timed.or_else(|| pace_by_clock(&stage.spec.test)))
    }

    /// For the project's stages from `first` on. `paces` are those of all its stages.
    pub(super) fn seconds_left(
        &self,
        change: &Change,
        first: usize,
        paces: &[Option<Pace>],
    ) -> Option<f64> {
        let mut seconds = 0.0;
        for (later, (stage, pace)) in self.project.list.iter().zip(paces).skip(first).enumerate() {
            let games = games_left(stage, change.simplify, self.begun(change, stage));
            seconds += PASS_RATE.powi(later as i32) * games / (*pace)?.games_per_second;
        }
        Some(seconds)
    }

    /// Says how long the change may take. If no game has been timed yet, a few are.
    pub(super) fn tell_cost(&mut self, id: ChangeId) -> Result<()> {
        let (change, stages) = (self.store.change(id)?.clone(), self.asked.list.clone());
        let mut parts = Vec::new();
        for stage in &stages[self.progress(&change, &stages).passes.len()..] {
            if self.pace(stage)?.is_none()
                && let Some(pace) = quick_pace(&stage.spec.test, &self.control)
            {
                self.keep_pace(stage, pace, 0)?;
            }
            let games = games_left(stage, change.simplify, self.begun(&change, stage));
            let (count, name) = (words::roughly(games), &stage.name);
            parts.push(
                match self.pace(stage)?.map(|it| words::about(games / it.games_per_second)) {
                    Some(time) => format!("{time} at {name} ({count} games)"),
                    None => format!("{count} games at {name}"),
                },
            );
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
    let of_new = || sprt.usual_games(0.0) / 2.0;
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
    let usual_pairs = sprt.usual_games(sprt.elo0) / 2.0;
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
