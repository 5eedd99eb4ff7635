//! Which changes share the games of the first in the order of play, and the plan of their run.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::order::{Need, Turn};
use super::{Entry, Step, StepKind};
use crate::build::hash_of_facts;
use crate::kinds::shared_stage::experiment::{Purpose, SharedPlan, SharedTest};
use crate::queue::evidence::TestKey;
use crate::queue::{Change, ChangeId, Queue, Test};
use crate::run::shared::{Design, MAX_CHANGES, SharedChange};
use crate::store::DATABASE;

/// Of the changes that need engines of their own, so many share a run: they take 32 builds.
const MAX_BUILT_IN: usize = 16;
const PRETEST_PAIRS: u64 = 8;
/// Added to the stage's seed, so that the pairs which set a change apart never count for it too.
const PRETEST_SEED: u64 = 300;
/// Fewer faulty pairs than this would leave many changes under suspicion.
const FAULTY_PAIRS_TO_TELL: u64 = 10;

/// A run of shared games that has begun. Its changes are decided one by one as it plays, and it
/// goes on all the same.
#[derive(Clone, Serialize, Deserialize)]
pub struct SharedRun {
    pub dir: PathBuf,
    pub tests: Vec<(ChangeId, TestKey)>,
    /// The last change that had been added when it began.
    pub newest: ChangeId,
}

/// The name under which the store keeps the [`SharedRun`] of `queue run`, or that of a `try`.
pub fn shared_run_fact(tried: Option<ChangeId>) -> String {
    tried.map_or("shared_run".into(), |id| format!("shared_run_{id}"))
}

impl Queue {
    /// It ends early if a change has been added or dropped, or its stage has other settings.
    pub(super) fn shared_run_in_progress(&mut self) -> Result<Option<Step>> {
        let fact = shared_run_fact(self.tried);
        let Some(run) = self.store.fact::<Option<SharedRun>>(&fact)? else { return Ok(None) };
        let step = self.step_of(&run);
        if step.is_none() {
            self.store.set_fact(&fact, &None::<SharedRun>)?;
        }
        Ok(step)
    }

    fn step_of(&self, run: &SharedRun) -> Option<Step> {
        let entry = |(id, key): &(ChangeId, TestKey)| {
            let (change, test) =
                (self.store.change(*id).ok()?.clone(), self.store.test(key)?.clone());
            Some(Entry { change, test, tokens: Default::default() })
        };
        let entries: Vec<Entry> = run.tests.iter().map(entry).collect::<Option<_>>()?;
        let stage = self.asked.list.iter().find(|stage| stage.name == entries[0].test.stage)?;
        let plays_on = |Entry { change, test, .. }: &Entry| {
            let terms = stage.terms(change.simplify);
            (test.terms.limit, test.terms.sprt) == (terms.limit, terms.sprt)
                && test.run_dir == run.dir
                && !change.is_dropped
                && self.is_mine(change)
        };
        let is_new = |change: &Change| change.id > run.newest && self.is_mine(change);
        let goes_on = (stage.spec.share || entries.len() == 1)
            && entries.iter().all(plays_on)
            && !self.store.changes().any(is_new)
            && self.root.join(&run.dir).join(DATABASE).exists();
        // Its plan is in its own store.
        let (awaited, is_last_stage, has_places_to_fill) = Default::default();
        goes_on.then(|| Step {
            kind: StepKind::Shared { awaited, is_last_stage, has_places_to_fill },
            stage: stage.clone(),
            entries,
            dir: run.dir.clone(),
            pause_at: None,
            may_overtake: false,
        })
    }

    /// `None` if the first change plays an ordinary test.
    pub(super) fn first_group(&self, entries: &[(Turn, Entry)]) -> Option<Step> {
        let (first_turn, first) = entries.first()?;
        let Need::Stage(index) = first_turn.need else { return None };
        let stage = &self.asked.list[index];
        let may_join = |(turn, Entry { change, test, .. }): &&(Turn, Entry)| {
            stage.spec.share
                && turn.need == first_turn.need
                && (&test.matchup.baseline, test.seed)
                    == (&first.test.matchup.baseline, first.test.seed)
                && change.sharing.why_alone.is_none()
                && change.sharing.slow_builds_at.as_ref() != Some(&stage.name)
                && (test.results.played == 0 || !test.results.fresh_openings.is_empty())
        };
        let fit: Vec<_> = entries.iter().filter(may_join).collect();
        let mut group = with_company(within_limits(&fit));
        let has_places_to_fill = group.len() > 1 && fit.len() > within_limits(&fit).len();
        if group.first().is_none_or(|(turn, _)| turn.change != first_turn.change) {
            // It goes on from the shared games that it has.
            group = Vec::from_iter(entries.first().filter(|_| first.test.is_shared));
        }
        let is_new = |(_, entry): &&(Turn, Entry)| !entry.change.sharing.has_pretested;
        let is_pretest = group.len() > 1 && group.iter().any(is_new);
        group.retain(|member| !is_pretest || is_new(member));

        let is_awaited = |&place: &usize| {
            let turn = &group[place].0;
            (turn.priority, turn.pauses()) == (first_turn.priority, first_turn.pauses())
        };
        let awaited = (0..group.len()).filter(is_awaited).collect();
        let is_last_stage = index + 1 == self.asked.list.len();
        let (kind, label) = match is_pretest {
            true => (StepKind::Pretest, "pretest"),
            false => (StepKind::Shared { awaited, is_last_stage, has_places_to_fill }, "shared"),
        };
        let mut entries: Vec<Entry> = group.iter().map(|(_, entry)| entry.clone()).collect();
        for entry in entries.iter_mut().filter(|_| is_pretest) {
            entry.test.seed = entry.test.seed.wrapping_add(PRETEST_SEED);
        }
        let tests: Vec<_> =
            entries.iter().map(|it| (&it.test.key, it.test.seed, it.test.results.played)).collect();
        let plan = hash_of_facts(&(&kind, tests, stage.pair_cap(), stage.seconds_cap()));
        Some(Step {
            dir: entries.first()?.change.run_dir(&format!("queue-{label}-{plan:.8}")),
            kind,
            stage: stage.clone(),
            entries,
            pause_at: first_turn.pause.map(|pause| pause.at),
            may_overtake: false,
        })
    }
}

/// As many of the first as one run takes, each test once.
fn within_limits<'a>(fit: &[&'a (Turn, Entry)]) -> Vec<&'a (Turn, Entry)> {
    let mut group: Vec<&(Turn, Entry)> = Vec::new();
    for member @ (_, entry) in fit {
        let built_in = group.iter().filter(|(_, it)| it.change.scope.needs_engine).count();
        let has_room = group.len() < MAX_CHANGES
            && (built_in < MAX_BUILT_IN || !entry.change.scope.needs_engine);
        if has_room && group.iter().all(|(_, other)| other.test.key != entry.test.key) {
            group.push(member);
        }
    }
    group
}

/// A change that would take turns with all the others gains nothing by sharing.
fn with_company(group: Vec<&(Turn, Entry)>) -> Vec<&(Turn, Entry)> {
    let has_company = |(_, one): &&(Turn, Entry)| {
        let mut others = group.iter().map(|(_, other)| &other.change);
        others.any(|other| other.id != one.change.id && !other.clashes_with(&one.change))
    };
    group.iter().copied().filter(has_company).collect()
}

impl Step {
    /// `changes` describe the entries.
    pub fn design(&self, mut changes: Vec<SharedChange>) -> Design {
        for (b, entry) in self.entries.iter().enumerate() {
            let takes_turns = |&a: &usize| {
                self.kind == StepKind::Pretest || self.entries[a].change.clashes_with(&entry.change)
            };
            (0..b).filter(takes_turns).for_each(|a| SharedChange::separate(&mut changes, [a, b]));
            changes[b].speed.clone_from(&entry.test.results.speed);
        }
        Design::new(changes)
    }

    /// For a book of so many openings.
    pub fn plan(&self, design: Design, openings: u64) -> SharedPlan {
        let max_faults = self.stage.spec.test.run.session.max_faults.get().unwrap_or(0);
        let (sprt, changes) = (self.entries[0].test.terms.sprt, self.entries.len());
        let is_pretest = self.kind == StepKind::Pretest;
        let starts = self.entries.iter().map(|it| it.test.results.fresh_openings.start);
        let first_opening = starts.max().filter(|_| !is_pretest).unwrap_or(0);
        let shared_test = |Entry { test: Test { terms, results, .. }, .. }: &Entry| {
            let (carried, pair_cap, end_of_book) = match results.played {
                _ if is_pretest => (Default::default(), Some(PRETEST_PAIRS), u64::MAX),
                0 => (results.tally, self.stage.pair_cap(), first_opening + openings),
                _ => (results.tally, self.stage.pair_cap(), results.fresh_openings.end),
            };
            SharedTest { sprt: terms.sprt, carried, pair_cap, end_of_book }
        };
        let (purpose, awaited, ends_at_undecided) = match self.kind {
            StepKind::Shared { awaited, is_last_stage, has_places_to_fill } => (
                if is_last_stage { Purpose::LastStage } else { Purpose::Screen },
                awaited,
                if has_places_to_fill { changes / 2 } else { usize::from(changes > 1) },
            ),
            _ => (Purpose::Pretest, design.all(), 0),
        };
        SharedPlan {
            entries: self.entries.iter().map(shared_test).collect(),
            purpose,
            first_opening,
            // A sixteenth of a usual test's pairs, so that little is played beside decided changes.
            look_ahead: ((sprt.usual_games(sprt.elo0) / 32.0) as u64).clamp(64, 1024),
            ends_at_undecided,
            awaited,
            pause_at: self.pause_at.filter(|_| !is_pretest),
            max_faulty_pairs: max_faults.max(FAULTY_PAIRS_TO_TELL),
            design,
        }
    }
}
