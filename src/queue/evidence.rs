//! The tests that the queue has played. Each belongs to two engines and its settings, and so to
//! every change that comes to ask for the same.
//!
//! They are stored as JSON, so no field may be renamed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::ChangeId;
use super::stage::Terms;
use crate::build::hash_of_facts;
use crate::game::{EngineKind, EngineSpec};
use crate::run::Run;
use crate::run::experiment::speed::Speed;
use crate::run::experiment::{Doubt, Score};
use crate::run::speed::Uncharged;
use crate::stats::{Margins, Sprt, Strength, Tally, Verdict};

/// Points of a run's LLR that are kept for the page.
const LLR_POINTS: usize = 60;

pub type TestKey = String;

/// An engine, by what it is made of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// A hash of its sources, its files and its settings. Empty if those are not known.
    pub key: String,
    pub commit: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matchup {
    pub candidate: Version,
    pub baseline: Version,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub key: TestKey,
    pub matchup: Matchup,
    pub stage: String,
    pub terms: Terms,
    /// Of a recheck: the winners that both sides have.
    pub on_top_of: Option<Vec<ChangeId>>,
    /// Its latest run, from the project's folder.
    pub run_dir: PathBuf,
    pub seed: u64,
    pub is_shared: bool,
    /// `None` while it has more to play.
    pub verdict: Option<Verdict>,
    pub results: Results,
}

/// A test's latest figures, so that showing a thousand changes replays none of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Results {
    pub tally: Tally,
    /// Before any allowance for the stop.
    pub margins: Option<Margins>,
    /// The one that decides.
    pub llr: Option<f64>,
    /// Games so far, and the LLR there.
    pub llrs: Vec<(u64, f32)>,
    pub doubts: Vec<Doubt>,
    pub uncharged: Option<Uncharged>,
    pub speed: Option<Speed>,
    /// The limit, Threads and Hash.
    pub conditions: String,
    pub seconds: f64,
    /// Pairs, repeats included.
    pub played: u64,
    /// The openings on which it may go on in shared games.
    pub fresh_openings: std::ops::Range<u64>,
    /// Whether each pair was the same game twice.
    pub identical: bool,
    /// The change played the same moves at the same speed, so its verdict says nothing of it.
    pub says_nothing: bool,
    /// It is undecided only for its cap on games or time.
    pub is_capped: bool,
    /// A recheck that needed no games, as both engines build to the bytes that passed before.
    pub builds_as_before: bool,
}

impl Matchup {
    pub(super) fn key(&self, stage: &str, terms: &Terms, is_recheck: bool) -> TestKey {
        let Self { candidate, baseline } = self;
        let facts = serde_json::json!([candidate.key, baseline.key, stage, terms, is_recheck]);
        hash_of_facts(&facts.to_string())
    }
}

impl Test {
    pub(super) fn ahead(&self) -> &[ChangeId] {
        self.on_top_of.as_deref().unwrap_or_default()
    }

    pub fn llr(&self) -> f64 {
        let of_tally = || self.terms.sprt.deciding_llr(&self.results.tally.pentanomial, 1.0);
        self.results.llr.unwrap_or_else(of_tally)
    }

    pub fn strength(&self) -> Option<Strength> {
        let stop = (&self.terms.sprt, self.verdict.unwrap_or(Verdict::Undecided));
        self.results.tally.pentanomial.strength(self.results.margins, Some(stop))
    }

    /// Whether it accepted its change in games against the baseline alone.
    pub(super) fn is_own_pass(&self) -> bool {
        !self.is_shared && self.verdict == Some(Verdict::Accept)
    }
}

impl Results {
    /// Those of a depth check that has withheld its verdict.
    pub fn nodes_of_doubt(&self) -> Option<u64> {
        self.doubts.iter().find_map(|doubt| match doubt {
            Doubt::DepthCouldOverturn { nodes, .. } => Some(*nodes),
            _ => None,
        })
    }

    pub fn depends_on_depth(&self) -> bool {
        self.nodes_of_doubt().is_some()
    }

    /// Whether its stage cannot judge the change, and so leaves that to the next.
    pub fn defers(&self) -> bool {
        self.says_nothing || self.depends_on_depth()
    }

    /// `score` is one change's own in `run`.
    pub(super) fn of(run: &Run, score: &Score, sprt: &Sprt) -> Self {
        Self {
            tally: score.tally,
            margins: score.margins(),
            llr: Some(score.llr(sprt)),
            llrs: thinned(score.llr_history(sprt).map(|(games, llr)| (games, llr as f32))),
            uncharged: run.uncharged(),
            conditions: conditions(run),
            seconds: run.seconds,
            played: score.played(),
            identical: score.identical_pairs().is_some() || !run.settings.plan.plays_games(),
            ..Self::default()
        }
    }

    /// Puts the course of the test's earlier runs before this one's.
    pub(super) fn go_on_from(&mut self, earlier: &Self) {
        let first = self.llrs.first().map_or(u64::MAX, |point| point.0);
        let before = earlier.llrs.iter().copied().filter(|point| point.0 < first);
        self.llrs.splice(..0, thinned(before));
    }
}

/// Evenly spaced points, with the last.
fn thinned(points: impl Iterator<Item = (u64, f32)>) -> Vec<(u64, f32)> {
    let points: Vec<_> = points.collect();
    let step = points.len().div_ceil(LLR_POINTS).max(1);
    points.into_iter().rev().step_by(step).rev().collect()
}

/// A setting in which the two sides differ is given for both, the candidate's first.
fn conditions(run: &Run) -> String {
    let engines = run.settings.engines();
    let sides = if run.settings.plan.design().is_some() { &engines[..1] } else { engines };
    let both = |setting: fn(&EngineSpec) -> Option<String>| {
        let mut values: Vec<_> = sides.iter().filter_map(setting).collect();
        values.dedup();
        Some(values.join(" against ")).filter(|text| !text.is_empty())
    };
    let settings = [
        both(|engine| Some(engine.limit.to_string())),
        both(|engine| Some(format!("Threads={}", engine.threads()))),
        both(|engine| Some(format!("Hash={}MB", hash_megabytes(engine)?))),
    ];
    let settings: Vec<String> = settings.into_iter().flatten().collect();
    let differ = settings.iter().any(|setting| setting.contains(" against "));
    let charged = if run.settings.charges.is_empty() { "" } else { ", charged for speed" };
    settings.join(if differ { ", " } else { " " }) + charged
}

fn hash_megabytes(engine: &EngineSpec) -> Option<String> {
    match &engine.kind {
        EngineKind::Builtin(builtin) => builtin.params().and_then(|it| it.get("hash.size_mb")).ok(),
        EngineKind::External(external) => {
            external.option("Hash").ok().map(|(_, value)| value.into())
        }
    }
}
