//! The queue and its changes, as scripts read them.

use std::path::Path;

use serde::Serialize;

use super::change::{doubts, figures, headline_of, played_rechecks};
use crate::queue::{ChangeState, Overview, Row, Test};
use crate::run::report::doubts::StatedDoubt;
use crate::run::report::figures::Figures;

/// `plylab queue` and `queue run` print these.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct QueueFindings<'a> {
    /// The first line of its text.
    headline: String,
    /// Every change, in the order of the table.
    changes: Vec<ChangeFindings<'a>>,
    /// All the games that the queue has played, each counted once.
    games: u64,
    /// The tests of several changes together: rechecks, and the closing tests of a queue of format 1.
    together: Vec<Together<'a>>,
}

/// `try`, `queue add` and `queue drop` print one change. For several, `queue drop` lists them as `changes`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChangeFindings<'a> {
    /// Its name, and a sentence on how it stands.
    name: &'a str,
    headline: String,
    /// How it stands against today's baseline.
    state: ChangeState,
    /// Why it failed or waits, or what its verdict is worth.
    reason: Option<&'a str>,
    /// Its number in the order to merge in, from 1.
    order: Option<usize>,
    /// Whether the baseline has been seen to hold this accepted change. Its `state` stays `accepted`.
    merged: bool,
    /// In a shared queue, sentences on why it plays alone or what it conflicts with.
    remarks: Vec<String>,
    /// As they were given.
    simplify: bool,
    priority: i64,
    /// Its tokens, except for `git=`.
    tokens: &'a [String],
    /// The commit that its `git=` meant, before any merge.
    commit: Option<&'a str>,
    /// The baseline's commit, or `null` if the change has not begun or the baseline is no commit.
    base_commit: Option<&'a str>,
    /// The stages that it has begun. A shared queue may play a stage twice.
    stages: Vec<StageResult<'a>>,
    /// Its tests on top of the winners before it, or on a baseline that has moved.
    rechecks: Vec<StageResult<'a>>,
    /// A rough guess.
    seconds_left: Option<f64>,
}

/// One test of a queued change.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StageResult<'a> {
    /// The stage, and whether its games were shared with other changes.
    name: &'a str,
    shared: bool,
    #[serde(flatten)]
    figures: Figures,
    /// Whether the change played the baseline's moves at the same speed, so that the verdict says nothing of it.
    says_nothing: bool,
    /// What changes the meaning of the result.
    doubts: Vec<StatedDoubt>,
    /// The folder of its run.
    run_dir: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Together<'a> {
    #[serde(flatten)]
    test: StageResult<'a>,
    /// Their names.
    changes: &'a [&'a str],
}

#[derive(Serialize)]
pub struct Changes<'a> {
    pub changes: Vec<ChangeFindings<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CommitMessage<'a> {
    /// The change, the message for its commit, and its bench signature.
    pub name: &'a str,
    pub message: &'a str,
    pub bench: Option<u64>,
}

impl<'a> QueueFindings<'a> {
    pub fn new(overview: &'a Overview) -> Self {
        let together = overview.together.iter().map(|(changes, test)| Together {
            test: StageResult::new(test, overview.root),
            changes,
        });
        Self {
            headline: super::headline(overview),
            changes: overview
                .rows
                .iter()
                .map(|row| ChangeFindings::new(row, overview.root))
                .collect(),
            games: overview.games,
            together: together.collect(),
        }
    }
}

impl<'a> ChangeFindings<'a> {
    pub fn new(row: &'a Row, root: &Path) -> Self {
        let change = row.change;
        let alone =
            row.plays_alone.iter().map(|why| format!("{} plays alone: {why}.", change.name));
        Self {
            name: &change.name,
            headline: headline_of(row),
            state: row.state,
            reason: row.reason.as_deref(),
            order: row.order,
            merged: row.is_merged(),
            remarks: alone.chain(change.sharing.remarks.clone()).collect(),
            simplify: change.simplify,
            priority: change.priority,
            tokens: &change.tokens,
            commit: change.revision.as_ref().map(|revision| revision.commit.as_str()),
            base_commit: row
                .stages
                .first()
                .and_then(|test| test.matchup.baseline.commit.as_deref()),
            stages: row.stages.iter().map(|test| StageResult::new(test, root)).collect(),
            rechecks: played_rechecks(row).map(|(test, _)| StageResult::new(test, root)).collect(),
            seconds_left: row.seconds_left,
        }
    }
}

impl<'a> StageResult<'a> {
    fn new(test: &'a Test, root: &Path) -> Self {
        Self {
            name: &test.stage,
            shared: test.is_shared,
            figures: figures(test),
            says_nothing: test.results.says_nothing,
            doubts: doubts(test),
            run_dir: root.join(&test.run_dir).to_string_lossy().into(),
        }
    }
}
