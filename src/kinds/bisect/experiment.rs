//! `plylab bisect`: tests two commits against each other, and then finds those between them that
//! lost the strength. It looks for one at a time, and then tests the stretches on either side of it.
//!
//! Pairs are played in rounds, each between two commits. A round is chosen when the last but one
//! has ended, so threads never wait and their number changes nothing.

mod posterior;
mod search;
mod stretches;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use crate::kinds::test::experiment::{SprtTest, Stop};
use crate::run::experiment::{Counting, CountingRules, Doubt, Experiment, LookAhead, Score};
use crate::runner::{Job, Outcome, PairSummary, Seat};
use crate::stats::{Factor, Pentanomial, Sprt, Verdict};
pub use search::CommitSearch;
pub use stretches::Culprit;
use stretches::{Stretch, StretchState};

const MIN_ROUND_PAIRS: u64 = 16;
const MAX_ROUND_PAIRS: u64 = 512;
/// A commit is left out once it has faulted in so many pairs, and in most of its pairs.
const MANY_FAULTS: u64 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BisectPlan {
    /// From the good end to the bad one. The run fills in each one's state as it needs it.
    pub commits: Vec<BisectCommit>,
    /// Of the good end against the bad one.
    pub sprt: Sprt,
    /// `--speed-ratio`: for the good end, and then for each commit in the order of building.
    #[serde(default)]
    pub speed_ratios: Vec<Factor>,
    /// Otherwise it ends at the first commit that it names, or at the first sign of a slide.
    pub finds_every_drop: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BisectCommit {
    pub hash: String,
    pub subject: String,
    pub state: CommitState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommitState {
    NotTried,
    Built {
        /// Its index among the run's engines.
        engine: usize,
    },
    /// It does not build or start.
    Unusable {
        reason: String,
    },
}

/// Why a bisection has ended. Commits are indices into the plan's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BisectStop {
    /// There is a culprit, and no more are to be found.
    Found,
    NoDrop,
    /// No commit holds enough of the drop to be found.
    Slide,
    Cap,
    OutOfOpenings,
    /// The drop would hang on the bad end's faults.
    Faults,
    /// It goes on once the plan has this commit's state.
    NeedsBuild(usize),
}

pub struct Bisect {
    pub plan: BisectPlan,
    pub ends: SprtTest,
    /// The older commit's pairs against the newer, without those whose faults do not count.
    pub pairings: BTreeMap<[usize; 2], Pentanomial>,
    /// By commit.
    pub records: Vec<CommitRecord>,
    pub stop: Option<BisectStop>,
    /// From the good end to the bad one, once these have shown a drop.
    stretches: Vec<Stretch>,
    pair_cap: Option<u64>,
    /// The two commits of each pair.
    jobs: LookAhead<[usize; 2]>,
    /// How many jobs there are up to the end of each round in play.
    round_ends: VecDeque<u64>,
}

/// What the games so far know of a commit. The plan may know more, from later in the run.
#[derive(Clone, Copy, Default)]
pub struct CommitRecord {
    pub is_built: bool,
    pub is_left_out: bool,
    pub pairs: u64,
    pub faulty_pairs: u64,
}

/// The start of a hash, by which a commit is named.
pub fn short_hash(hash: &str) -> &str {
    hash.get(..8).unwrap_or(hash)
}

impl Bisect {
    /// The plan has at least two commits, and both ends are built.
    pub fn new(plan: BisectPlan, pair_cap: Option<u64>, rules: CountingRules) -> Self {
        let mut records = vec![CommitRecord::default(); plan.commits.len()];
        [0, plan.commits.len() - 1].into_iter().for_each(|end| records[end].is_built = true);
        let mut bisect = Self {
            ends: SprtTest::new(plan.sprt, None, rules),
            plan,
            pairings: BTreeMap::new(),
            records,
            stop: None,
            stretches: Vec::new(),
            pair_cap,
            jobs: LookAhead::new(),
            round_ends: VecDeque::new(),
        };
        (0..2).for_each(|_| bisect.plan_round(bisect.both_ends(), MIN_ROUND_PAIRS));
        bisect
    }

    pub fn both_ends(&self) -> [usize; 2] {
        [0, self.records.len() - 1]
    }

    /// Whether the test of the ends has shown a drop.
    pub fn has_drop(&self) -> bool {
        self.ends.stop() == Some(Stop::Decided(Verdict::Accept))
    }

    /// Each pair has an opening of its own, since two pairings may well play the same games.
    fn most_pairs(&self) -> u64 {
        self.ends.score.rules.openings.min(self.pair_cap.unwrap_or(u64::MAX))
    }

    fn plan_round(&mut self, commits: [usize; 2], pairs: u64) {
        let pairs = pairs.clamp(MIN_ROUND_PAIRS, MAX_ROUND_PAIRS);
        self.jobs.plan((0..pairs).map(|_| commits));
        self.round_ends.push_back(self.jobs.planned());
    }

    fn add(&mut self, commits: [usize; 2], pair: &PairSummary) {
        let has_faulted = pair.faults();
        let faults_count = self.ends.score.rules.counting == Counting::CheckedWithFaults;
        if faults_count || has_faulted == [false; 2] {
            let half_points: u8 = pair.half_points().iter().sum();
            self.pairings.entry(commits).or_default().add(half_points.into());
        }
        for (commit, has_faulted) in commits.into_iter().zip(has_faulted) {
            let is_an_end = self.both_ends().contains(&commit)
                || self.stretches.iter().any(|stretch| stretch.ends.contains(&commit));
            let record = &mut self.records[commit];
            record.pairs += 1;
            record.faulty_pairs += u64::from(has_faulted);
            let is_faulty =
                record.faulty_pairs >= MANY_FAULTS && 2 * record.faulty_pairs > record.pairs;
            record.is_left_out |= is_faulty && !faults_count && !is_an_end;
        }
    }

    /// Plans one more round, or says why there is none.
    fn after_round(&mut self) -> Option<BisectStop> {
        if !self.has_drop() {
            self.plan_round(self.both_ends(), self.jobs.counted() / 8);
            return None;
        }
        if self.stretches.is_empty() {
            let state = StretchState::Searched { since: self.ends.score.played() };
            self.stretches.push(Stretch { ends: self.both_ends(), state });
        }
        loop {
            let (commits, pairs) = match self.next_round() {
                ControlFlow::Continue(round) => round,
                ControlFlow::Break(stop) => return Some(stop),
            };
            let Some(new) = commits.into_iter().find(|&commit| !self.records[commit].is_built)
            else {
                self.plan_round(commits, pairs);
                return None;
            };
            match self.plan.commits[new].state {
                CommitState::NotTried => return Some(BisectStop::NeedsBuild(new)),
                CommitState::Built { .. } => self.records[new].is_built = true,
                CommitState::Unusable { .. } => self.records[new].is_left_out = true,
            }
        }
    }

    fn seat(&self, commit: usize) -> Option<Seat> {
        let CommitState::Built { engine } = self.plan.commits[commit].state else { return None };
        Some(Seat::plain(engine))
    }
}

impl Experiment for Bisect {
    fn next_job(&mut self) -> Option<Job> {
        if self.jobs.issued() >= self.most_pairs() {
            return None;
        }
        let (opening, &[older, newer]) = self.jobs.issue()?;
        let seats = [self.seat(older)?, self.seat(newer)?];
        Some(Job::Pair { seats, opening })
    }

    fn record(&mut self, outcome: &Outcome) {
        let (Outcome::Pair(pair), Some(commits)) = (outcome, self.jobs.count()) else {
            return;
        };
        self.add(commits, pair);
        if !self.ends.is_finished() {
            self.ends.add(pair);
        }
        self.stop = match self.ends.stop() {
            Some(Stop::Decided(Verdict::Reject) | Stop::Identical) => Some(BisectStop::NoDrop),
            Some(Stop::Faults) => Some(BisectStop::Faults),
            Some(Stop::OutOfOpenings) => Some(BisectStop::OutOfOpenings),
            _ => self
                .round_ends
                .pop_front_if(|end| *end == self.jobs.counted())
                .and_then(|_| self.after_round()),
        };
        let goes_on = matches!(self.stop, None | Some(BisectStop::NeedsBuild(_)));
        if goes_on && self.jobs.counted() >= self.most_pairs() {
            let is_capped = self.pair_cap == Some(self.jobs.counted());
            self.stop = Some(if is_capped { BisectStop::Cap } else { BisectStop::OutOfOpenings });
        }
    }

    fn is_finished(&self) -> bool {
        self.stop.is_some()
    }

    fn verdict(&self) -> Option<Verdict> {
        let is_one_commit = |it: &Culprit| it.commits[1] == it.commits[0] + 1;
        Some(match self.stop {
            Some(BisectStop::Found) if self.culprits().iter().all(is_one_commit) => Verdict::Accept,
            Some(BisectStop::NoDrop) => Verdict::Reject,
            _ => Verdict::Undecided,
        })
    }

    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        Some((&self.ends.score, Some(&self.ends.sprt)))
    }

    fn doubts(&self) -> Vec<Doubt> {
        self.ends.score.doubts(self.stop == Some(BisectStop::OutOfOpenings))
    }

    fn wanted_build(&self) -> Option<usize> {
        if let Some(BisectStop::NeedsBuild(commit)) = self.stop { Some(commit) } else { None }
    }
}
