//! What a sweep found: its winner, and how each candidate stands.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::kinds::sweep::earlier::{Candidate, CandidateState, Sweep};
use crate::kinds::test::closing_report as closing;
use crate::run::experiment::Experiment;
use crate::run::report::engine_file;
use crate::run::report::figures::Figures;
use crate::stats::Verdict;

#[derive(Serialize)]
pub struct SweepFindings<'a> {
    /// That of the winner's closing test, or with no winner `reject` or `undecided`. Under
    /// `--confirm 0` a winner is `accept`.
    pub verdict: Option<Verdict>,
    /// Those of the sweep and of the closing test.
    games: u64,
    /// The closing test.
    pub test: Option<Figures>,
    /// The winner's value for each key. It stays when the closing test rejects it.
    winner: Option<Map<String, Value>>,
    /// Best first.
    pub candidates: Vec<Ranked>,
    #[serde(skip)]
    pub sweep: &'a Sweep,
}

#[derive(Serialize)]
pub struct Ranked {
    /// Its value for each key.
    values: Map<String, Value>,
    /// A `rival` may be as strong as the winner.
    pub status: Standing,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(skip)]
    pub coordinates: Vec<usize>,
}

#[derive(Clone, Copy, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Winner,
    Rival,
    Behind,
    Rejected,
    Identical,
    Open,
    #[strum(to_string = "out of openings")]
    OutOfOpenings,
    Faults,
}

impl<'a> SweepFindings<'a> {
    pub fn new(sweep: &'a Sweep) -> Self {
        Self {
            verdict: sweep.verdict(),
            games: 2 * sweep.pairs() + sweep.closing_test().map_or(0, closing::games),
            test: sweep.closing_test().and_then(closing::figures),
            winner: sweep.winner().map(|winner| sweep.ranked(winner).values),
            candidates: sweep.leading(usize::MAX),
            sweep,
        }
    }
}

impl Sweep {
    pub(super) fn leading(&self, count: usize) -> Vec<Ranked> {
        self.ranking().into_iter().take(count).map(|candidate| self.ranked(candidate)).collect()
    }

    pub(super) fn ranked(&self, candidate: &Candidate) -> Ranked {
        let (status, verdict) = match candidate.state {
            CandidateState::Winner => (Standing::Winner, Verdict::Accept),
            CandidateState::Rejected => (Standing::Rejected, Verdict::Reject),
            CandidateState::Identical => (Standing::Identical, Verdict::Reject),
            _ if self.is_rival(candidate) => (Standing::Rival, Verdict::Undecided),
            _ if self.winner().is_some() => (Standing::Behind, Verdict::Undecided),
            CandidateState::Open => (Standing::Open, Verdict::Undecided),
            CandidateState::OutOfOpenings => (Standing::OutOfOpenings, Verdict::Undecided),
            CandidateState::Faults => (Standing::Faults, Verdict::Undecided),
        };
        let values = self.plan.grid.values(candidate.cell);
        Ranked {
            values: values
                .map(|(axis, it)| (axis.key.clone(), engine_file::json(&it.label)))
                .collect(),
            status,
            figures: Figures::of(&candidate.test.score, Some(&self.sprt), Some(verdict)),
            coordinates: self.plan.grid.coordinates(candidate.cell).collect(),
        }
    }
}
