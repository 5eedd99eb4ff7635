//! The whole result of a run: what its kind found, and what all runs share.

use serde::Serialize;

use super::charge::Charges;
use super::doubts::{self, StatedDoubt};
use super::engines::{self, MoveMeans};
use super::faults::{self, FaultCount, IllegalPvs};
use super::{Findings, notes};
use crate::render::Document;
use crate::run::shards::report::ShardFigures;
use crate::run::{Run, State};

/// `test`, `match`, `sweep`, `tune`, `measure`, `bisect` and `suite` print these, and add their own.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunFindings<'a> {
    /// The first line of its report, with any doubts.
    pub headline: String,
    /// `stopped` means that it was interrupted or broke off.
    pub state: State,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    pub kind: Box<dyn Findings + 'a>,
    /// What changes the meaning of the result.
    pub doubts: Vec<StatedDoubt>,
    /// Lesser remarks, as sentences.
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub charges: Option<Charges>,
    /// The commits of the candidate and the baseline, if they are two commits of one repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_commit: Option<&'a str>,
    /// The faults of each engine, by kind.
    pub faults: Vec<FaultCount<'a>>,
    /// The searches whose last line of best play had an illegal move. Engines with none are left out.
    pub illegal_pvs: Vec<IllegalPvs<'a>>,
    /// How each engine searched.
    pub speeds: Vec<MoveMeans<'a>>,
    /// Those whose games it has taken in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shards: Vec<ShardFigures<'a>>,
    /// The playing time.
    pub seconds: f64,
    /// The seed, whether it was given or drawn.
    pub seed: u64,
    /// A hash of every counted game's moves and result, in order.
    pub digest: String,
    /// The run's folder.
    pub run_dir: String,
    /// The kind's part of the document.
    #[serde(skip)]
    pub document: Document,
}

impl<'a> RunFindings<'a> {
    /// It reads no game.
    pub fn new(run: &'a Run) -> Self {
        let kind = run.fold.experiment.findings(run);
        let document = kind.document(run);
        let sides = match run.settings.engines() {
            [first, second] if !run.settings.plan.has_candidate() => [&*first.name, &*second.name],
            _ => doubts::ROLES,
        };
        let doubts = doubts::stated(&run.doubts(), sides);
        let change = run.settings.change.as_ref();
        Self {
            headline: doubts::qualify(&document.headline, run.uncharged(), &doubts),
            state: run.state(),
            kind,
            doubts,
            notes: notes::of_run(run),
            charges: Charges::of(run),
            commit: change.map(|change| change.commit.as_str()),
            base_commit: change.map(|change| change.base.as_str()),
            faults: faults::counts(run),
            illegal_pvs: faults::illegal_pvs(run),
            speeds: engines::speeds(run),
            shards: run.shard_figures(),
            seconds: run.seconds,
            seed: run.settings.seed,
            digest: run.totals().digest(),
            run_dir: run.dir.to_string_lossy().into(),
            document,
        }
    }
}
