//! What a bisection found: its culprits, and how likely each commit is to be one.

use serde::Serialize;

use super::SLIDE_SHARE;
use crate::kinds::bisect::experiment::{Bisect, BisectStop, CommitSearch, CommitState, Culprit};
use crate::run::Run;
use crate::run::experiment::Experiment;
use crate::run::report::figures::Figures;
use crate::stats::Verdict;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct BisectFindings<'a> {
    /// `accept` once every drop has been traced to one commit, and `reject` if the two ends show no drop.
    pub verdict: Option<Verdict>,
    /// All the games of the run.
    games: u64,
    /// The full hash of the commit that lost the most.
    commit: Option<&'a str>,
    /// That of this commit, or of the likeliest so far.
    probability: f64,
    /// The hashes of the commits that hold that drop.
    range: Option<Vec<&'a str>>,
    /// One for each drop, oldest first. `commit` is `null` for a range that cannot be played.
    culprits: Vec<NamedCulprit<'a>>,
    /// Whether the drop is spread over several commits.
    slide: bool,
    /// From the good end to the bad one.
    pub commits: Vec<CommitFindings<'a>>,
    /// The test of the good end against the bad one.
    pub ends: Figures,
    #[serde(skip)]
    pub bisect: &'a Bisect,
    #[serde(skip)]
    pub search: CommitSearch<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct NamedCulprit<'a> {
    commit: Option<&'a str>,
    range: Vec<&'a str>,
    probability: f64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CommitFindings<'a> {
    commit: &'a str,
    pub subject: &'a str,
    pub probability: f64,
    pub games: u64,
    /// Whether it builds and plays.
    pub state: Condition,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Condition {
    NotBuilt,
    Built,
    Unusable,
    Faulty,
}

impl<'a> BisectFindings<'a> {
    pub fn new(bisect: &'a Bisect, run: &Run) -> Self {
        let hash = |commit: usize| bisect.plan.commits[commit].hash.as_str();
        let hashes = |[older, newer]: [usize; 2]| (older + 1..=newer).map(hash).collect();
        let search = bisect.search();
        let main = bisect.main_culprit();
        let range = match bisect.stop {
            Some(BisectStop::Found) => main.map(|culprit| culprit.commits),
            Some(BisectStop::Slide) => Some(search.span_holding(SLIDE_SHARE)),
            _ => None,
        };
        let named = main.filter(|_| bisect.verdict() == Some(Verdict::Accept));
        let likeliest = || search.probability(search.likeliest());
        let culprit = |Culprit { commits: commits @ [older, newer], probability }| NamedCulprit {
            commit: (newer == older + 1).then(|| hash(newer)),
            range: hashes(commits),
            probability,
        };
        let commit = |(index, probability): (usize, f64)| CommitFindings {
            commit: hash(index),
            subject: &bisect.plan.commits[index].subject,
            probability,
            games: 2 * bisect.records[index].pairs,
            state: match bisect.plan.commits[index].state {
                CommitState::NotTried => Condition::NotBuilt,
                CommitState::Unusable { .. } => Condition::Unusable,
                CommitState::Built { .. } if bisect.records[index].is_left_out => Condition::Faulty,
                CommitState::Built { .. } => Condition::Built,
            },
        };
        Self {
            verdict: bisect.verdict(),
            games: run.totals().games,
            commit: named.map(|culprit| hash(culprit.commits[1])),
            probability: main.map_or_else(likeliest, |culprit| culprit.probability),
            range: range.map(hashes),
            culprits: bisect.culprits().into_iter().map(culprit).collect(),
            slide: bisect.stop == Some(BisectStop::Slide),
            commits: bisect.probabilities().into_iter().enumerate().map(commit).collect(),
            ends: bisect.ends.figures(),
            bisect,
            search,
        }
    }
}
