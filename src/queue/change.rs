//! What the queue keeps of a change.
//!
//! It is stored as JSON: a new field needs `#[serde(default)]`, and none may be renamed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::share::Entrant;
use crate::experiment::{Doubt, Experiment, Plan, Score};
use crate::game::{EngineKind, EngineSpec};
use crate::run::speed::Uncharged;
use crate::run::{RUNS, Run};
use crate::stats::{Margins, Sprt, Strength, Tally, Verdict};

/// Points of a stage's LLR that are kept for the page.
const LLR_POINTS: usize = 60;

/// Changes are numbered as they are added.
pub type ChangeId = u64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub id: ChangeId,
    pub name: String,
    /// RFC 3339, in UTC.
    pub added: String,
    /// But for `git=`, with files spelled out and paths made absolute.
    pub tokens: Vec<String>,
    pub revision: Option<Revision>,
    pub simplify: bool,
    pub priority: i64,
    /// `try` plays it, and `queue run` leaves it alone for as long as that goes on.
    pub is_tried: bool,
    /// Each stage's limit and bounds when it was added. Under others, the same tokens are another change.
    pub asked: String,
    /// The baseline's commit when it began its first stage.
    pub base: Option<String>,
    pub state: ChangeState,
    /// Why it failed.
    pub reason: Option<String>,
    /// Those begun.
    pub stages: Vec<StageRecord>,
    pub bench: Option<u64>,
    /// It was accepted, and the baseline has been seen to hold it since.
    pub is_merged: bool,
    /// Its place in a shared queue. While it has one, `stages` may hold passes that accept nothing.
    pub sharing: Option<Entrant>,
    /// Sentences on why it does not share games, or with what it must not be merged.
    pub remarks: Vec<String>,
}

/// What `git=` meant when the change was added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub repo: PathBuf,
    pub commit: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeState {
    // In the order in which the table shows them.
    Accepted,
    Playing,
    #[default]
    Waiting,
    Undecided,
    Failed,
    Rejected,
    Dropped,
}

/// The latest figures of one stage of one change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageRecord {
    pub name: String,
    /// From the project's folder.
    pub run_dir: PathBuf,
    pub shared: bool,
    pub verdict: Verdict,
    pub tally: Tally,
    /// Before any allowance for the stop.
    pub margins: Option<Margins>,
    pub sprt: Sprt,
    /// The one that decides, where the record has it.
    #[serde(default)]
    pub llr: Option<f64>,
    pub doubts: Vec<Doubt>,
    #[serde(default)]
    pub uncharged: Option<Uncharged>,
    /// Whether each pair was the same game twice.
    pub identical: bool,
    /// The limit, Threads and Hash.
    pub conditions: String,
    pub seconds: f64,
    /// Games so far, and the LLR there.
    pub llrs: Vec<(u64, f32)>,
}

/// A test of several changes together against the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClosingTest {
    pub changes: Vec<ChangeId>,
    pub record: StageRecord,
}

impl Change {
    pub fn is_open(&self) -> bool {
        matches!(self.state, ChangeState::Waiting | ChangeState::Playing)
    }

    pub fn is_ready_to_merge(&self) -> bool {
        self.state == ChangeState::Accepted && !self.is_merged
    }

    /// The stages that it has passed, which is also the place of its next.
    pub fn passed(&self) -> usize {
        self.stages.iter().take_while(|stage| stage.verdict == Verdict::Accept).count()
    }

    /// Of its shared games, keeps only the passes of stages before the last of `stages`.
    pub fn leave_shared_games(&mut self, stages: usize) {
        let mut place = 0;
        self.stages.retain(|record| {
            place += 1;
            !record.shared || (record.verdict == Verdict::Accept && place < stages)
        });
        self.sharing = None;
    }

    /// Keeps the records that still lead through the stages of these names, so that a pass never
    /// counts for another stage after the project file is edited.
    pub fn fit_to_stages(&mut self, names: &[String]) {
        let mut records = std::mem::take(&mut self.stages);
        for name in names {
            let found = records.iter().rposition(|record| record.name == *name);
            let Some(place) = found.filter(|_| self.passed() == self.stages.len()) else { break };
            self.stages.push(records.remove(place));
        }
        self.base = self.base.take().filter(|_| !self.stages.is_empty());
    }

    /// In place of the record of the same run, if it has one.
    pub fn record(&mut self, record: StageRecord) {
        match self.stages.iter_mut().find(|known| known.run_dir == record.run_dir) {
            Some(known) => *known = record,
            None => self.stages.push(record),
        }
    }

    /// A change that was dropped meanwhile stays so.
    pub fn go_to(&mut self, state: ChangeState, reason: Option<String>) {
        if self.state != ChangeState::Dropped {
            (self.state, self.reason) = (state, reason);
        }
    }

    /// A folder that no other change has, also in an earlier queue, and that needs no quoting.
    pub fn run_dir(&self, stage: &str) -> PathBuf {
        let plain =
            |text: &str| format!("{:.40}", text.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        let added = self.added.replace([':', 'Z'], "").replace('T', "-");
        // A change may be renamed, so its name is no part of this.
        Path::new(RUNS).join(format!("{added}-change-{}-{}", self.id, plain(stage)))
    }
}

impl StageRecord {
    /// `score` is the change's own in `run`, which lies under `results/runs`.
    pub fn new(
        name: &str,
        run: &Run,
        score: &Score,
        sprt: &Sprt,
        verdict: Verdict,
        doubts: Vec<Doubt>,
    ) -> Self {
        let history: Vec<_> = score.llr_history(sprt).collect();
        let thinned = history.iter().rev().step_by(history.len().div_ceil(LLR_POINTS).max(1)).rev();
        Self {
            name: name.into(),
            run_dir: Path::new(RUNS).join(run.dir.file_name().unwrap_or_default()),
            shared: false,
            verdict,
            tally: score.tally,
            margins: score.margins(),
            sprt: *sprt,
            llr: Some(score.llr(sprt)),
            doubts,
            uncharged: run.uncharged(),
            identical: score.identical_pairs().is_some()
                || matches!(run.settings.plan, Plan::Test { is_same_build: true, .. }),
            conditions: conditions(run),
            seconds: run.seconds,
            llrs: thinned.map(|&(games, llr)| (games, llr as f32)).collect(),
        }
    }

    /// Of a run that is one test.
    pub fn of_test(name: &str, run: &Run) -> Option<Self> {
        let experiment = &run.fold.experiment;
        let (score, sprt) = experiment.main_score()?;
        Some(Self::new(name, run, score, sprt?, run.verdict()?, run.doubts()))
    }

    pub fn llr(&self) -> f64 {
        self.llr.unwrap_or_else(|| self.sprt.deciding_llr(&self.tally.pentanomial, 1.0))
    }

    pub fn strength(&self) -> Option<Strength> {
        self.tally.pentanomial.strength(self.margins, Some((&self.sprt, self.verdict)))
    }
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
