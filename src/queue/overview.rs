//! The queue as it stands: what to merge first, and about how long the rest will take.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::Result;

use super::share::{Entrant, longest_of};
use super::{Change, ChangeState, ClosingTest, Queue, Stage};
use crate::runner::cores;
use crate::stats::USUAL_PAIRS;

/// The name under which the queue's store keeps its list of [`ClosingTest`]s.
pub const CLOSING_TESTS: &str = "closing_tests";
/// About one change in three passes a stage.
const PASS_RATE: f64 = 1.0 / 3.0;
/// The moves of each side in a game, for a clock at which nothing has been played yet.
const MOVES: f64 = 60.0;

pub struct Overview {
    /// The project's folder, from which the records' paths start.
    pub root: PathBuf,
    pub stage_names: Vec<String>,
    /// Each with the seconds that it still needs, if it is open and there is any telling.
    pub changes: Vec<(Change, Option<f64>)>,
    pub games: u64,
    pub together: Vec<ClosingTest>,
    pub is_playing: bool,
}

impl Overview {
    /// The other accepted changes that shared games have shown cannot be merged with this one.
    pub fn conflicts<'a>(&'a self, change: &'a Change) -> impl Iterator<Item = &'a Change> {
        let entrant = |change: &'a Change| Some(change.id).zip(change.sharing.as_ref());
        self.changes.iter().map(|(other, _)| other).filter(move |other| {
            other.id != change.id
                && other.is_ready_to_merge()
                && entrant(change).zip(entrant(other)).is_some_and(|(a, b)| Entrant::clash(a, b))
        })
    }

    pub fn names(&self, ids: &[u64]) -> Vec<&str> {
        let named = self.changes.iter().filter(|(change, _)| ids.contains(&change.id));
        named.map(|(change, _)| change.name.as_str()).collect()
    }

    /// For all the open changes, if there is any telling.
    pub fn seconds_left(&self) -> Option<f64> {
        let (mut alone, mut shared) = (0.0, Vec::new());
        for (change, seconds) in self.changes.iter().filter(|(change, _)| change.is_open()) {
            match change.sharing.as_ref().is_some_and(Entrant::may_share) {
                true => shared.push((*seconds)?),
                false => alone += (*seconds)?,
            }
        }
        Some(alone + until_the_last_ends(&shared))
    }
}

/// Of tests that share their games and are each expected to take so long. Their lengths vary by
/// chance, so the last of many ends later than any one is expected to.
fn until_the_last_ends(seconds: &[f64]) -> f64 {
    let mean = seconds.iter().sum::<f64>() / seconds.len().max(1) as f64;
    seconds.iter().copied().fold(mean * longest_of(seconds.len()), f64::max)
}

impl Queue {
    pub fn overview(&self) -> Result<Overview> {
        let is_playing = self.store.is_locked(None);
        let paces: Vec<_> = self.stages.iter().map(|stage| self.seconds_a_game(stage)).collect();
        let shown = |change: &Change| {
            let mut change = change.clone();
            // Whatever played it was killed.
            if change.state == ChangeState::Playing
                && !is_playing
                && !self.store.is_locked(Some(change.id))
            {
                change.state = ChangeState::Waiting;
            }
            let left = change.is_open().then(|| self.seconds_left(&change, &paces)).flatten();
            (change, left)
        };
        let mut changes: Vec<_> = self.store.changes().map(shown).collect();
        changes.sort_by_key(|(it, _)| {
            (
                it.is_merged,
                it.state,
                it.simplify && it.state == ChangeState::Accepted,
                Reverse(it.priority),
                it.id,
            )
        });
        Ok(Overview {
            root: self.root.clone(),
            stage_names: self.stages.iter().map(|stage| stage.name.clone()).collect(),
            changes,
            games: self.store.games()?,
            together: self.store.fact(CLOSING_TESTS)?,
            is_playing,
        })
    }

    /// As this stage has played so far; before that, as its clock or another stage's nodes suggest.
    fn seconds_a_game(&self, stage: &Stage) -> Option<f64> {
        let measured = |stage: &Stage| {
            let records = self.store.changes().flat_map(|change| &change.stages);
            let own = records.filter(|record| record.name == stage.name);
            let (seconds, games) =
                own.fold((0.0, 0), |sum, it| (sum.0 + it.seconds, sum.1 + it.tally.games()));
            (games > 0).then(|| seconds / games as f64)
        };
        let limit = |stage: &Stage| stage.spec.test.run.limit.resolve();
        let by_nodes = |other: &Stage| {
            Some(measured(other)? * limit(stage).nodes? as f64 / limit(other).nodes? as f64)
        };
        let threads =
            stage.spec.test.run.session.machines.threads.get().filter(|&threads| threads > 0);
        let by_clock = limit(stage).tc.map(|tc| {
            2.0 * (tc.base_ms as f64 + MOVES * tc.increment_ms as f64)
                / 1000.0
                / threads.map_or_else(cores, usize::from) as f64
        });
        measured(stage).or_else(|| self.stages.iter().find_map(by_nodes)).or(by_clock)
    }

    /// A stage that has not begun is taken to test a change that is worth nothing.
    fn seconds_left(&self, change: &Change, paces: &[Option<f64>]) -> Option<f64> {
        let (mut seconds, mut chance) = (0.0, 1.0);
        for (index, stage) in self.stages.iter().enumerate().skip(change.passed()) {
            let test = stage.spec.clone().into_test(change.simplify);
            let (sprt, record) = (test.sprt.resolve().ok()?, change.stages.get(index));
            let games =
                match record.and_then(|record| record.sprt.pairs_left(&record.tally.pentanomial)) {
                    Some(pairs) => 2.0 * pairs,
                    None => sprt.forecast(0.0, &USUAL_PAIRS)?.games,
                };
            let played = record.map_or(0, |record| record.tally.games());
            let allowed =
                test.games.games.get().map_or(f64::MAX, |cap| cap.saturating_sub(played) as f64);
            seconds += chance * games.min(allowed) * paces[index]?;
            chance *= PASS_RATE;
        }
        Some(seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_tests_take_less_than_their_sum_and_no_less_than_the_longest() {
        // The longer of two exponential lengths has one and a half times their mean.
        assert_eq!(until_the_last_ends(&[60.0, 60.0]), 90.0);
        assert_eq!(until_the_last_ends(&[1.0, 600.0, 1.0]), 600.0);
        assert_eq!(until_the_last_ends(&[]), 0.0);
    }
}
