//! What to play next. That follows from the evidence alone, never from which run was quicker.
//!
//! The changes are put in an order of play, and the first one's step is the next. Playing alone is
//! a group of one.

mod group;
mod order;

use std::path::PathBuf;

use anyhow::{Result, bail};

pub use group::{SharedRun, shared_run_fact};

use super::baseline::Engine;
use super::change::ChangeFailed;
use super::evidence::{Matchup, Results, Version};
use super::line::{Line, Standing, unless_failed};
use super::stage::Stage;
use super::{Change, Queue, Test};
use crate::request::Tokens;
use crate::run::shared::ChangeSet;
use crate::stats::Verdict;
use order::{Need, Pause, Turn};

/// A recheck's seed is this far from its stage's, so that it has openings of its own.
const RECHECK_SEED: u64 = 100;
/// So many of the first changes are looked at for a group, whatever the machine.
const LOOKED_AT: usize = 128;

/// One run to play.
#[derive(Clone)]
pub struct Step {
    pub kind: StepKind,
    pub stage: Stage,
    pub entries: Vec<Entry>,
    /// From the project's folder. A run that is stored there goes on.
    pub dir: PathBuf,
    /// Its tests give way to others once they have so many pairs.
    pub pause_at: Option<u64>,
    /// Whether it may play while the steps before it are built.
    pub may_overtake: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    /// An ordinary test. A recheck needs no games if it builds to the engines of these tokens.
    Alone { passed_before: Option<[Tokens; 2]> },
    /// Each change plays the baseline for a few pairs, which shows whether it is fit to share.
    Pretest,
    Shared {
        /// The others only take part while these play.
        awaited: ChangeSet,
        is_last_stage: bool,
        has_places_to_fill: bool,
    },
}

/// A change in a step.
#[derive(Clone)]
pub struct Entry {
    /// With the test among its own.
    pub change: Change,
    pub test: Test,
    /// What follows the stage's tokens: for the candidate, and for the baseline.
    pub tokens: [Tokens; 2],
}

impl Step {
    pub fn is_same_run(&self, other: &Self) -> bool {
        let keys = |step: &Self| step.entries.iter().map(|it| it.test.key.clone()).collect();
        let [own, others]: [Vec<String>; 2] = [self, other].map(keys);
        self.dir == other.dir && own == others
    }
}

impl Queue {
    /// The first `most` steps, in their order of play. None means that nothing is left.
    pub(super) fn steps(&mut self, most: usize) -> Result<Vec<Step>> {
        if let Some(step) = self.shared_run_in_progress()? {
            return Ok(vec![step]);
        }
        self.note_merged()?;
        loop {
            if let Some(steps) = self.choose(most)? {
                return Ok(steps);
            }
        }
    }

    /// `None` if it has found out something that needs no games, and must be asked again.
    fn choose(&mut self, most: usize) -> Result<Option<Vec<Step>>> {
        let line = self.line();
        if let Some(trouble) = &line.trouble {
            bail!("{trouble}");
        }
        let (turns, mut entries) = (self.turns(&line), Vec::new());
        let looked_at = if self.shares_games() { LOOKED_AT } else { most };
        for (position, turn) in turns.into_iter().take(looked_at).enumerate() {
            let change = self.store.change(turn.change)?;
            let entry = match turn.need {
                Need::Stage(index) => self.stage_entry(change, index),
                // Winners come to the line in their turn, however early they were played.
                Need::Line if position > 0 => continue,
                Need::Line if change.place.is_none() => {
                    let last = self.store.changes().filter_map(|it| it.place).max();
                    let place = last.map_or(1, |last| last + 1);
                    self.update(turn.change, |change| change.place = Some(place))?;
                    return Ok(None);
                }
                Need::Line => self.recheck_entry(change, &line),
            };
            let named = |error: anyhow::Error| error.context(format!("change \"{}\"", change.name));
            match unless_failed(entry).map_err(named)? {
                Ok(entry) if entry.test.verdict.is_none() => entries.push((turn, entry)),
                Ok(entry) => return self.take_up_earlier_test(entry).map(|()| None),
                Err(why) => return self.fail(turn.change, &[], why).map(|()| None),
            }
        }
        let mut steps: Vec<Step> = Vec::from_iter(self.first_group(&entries));
        for (turn, entry) in &entries {
            let is_taken =
                |step: &Step| step.entries.iter().any(|it| it.test.key == entry.test.key);
            if steps.len() < most && !entry.test.is_shared && !steps.iter().any(is_taken) {
                steps.push(self.step_alone(turn, entry, &line));
            }
        }
        Ok(Some(steps))
    }

    fn step_alone(&self, turn: &Turn, entry: &Entry, line: &Line) -> Step {
        let (index, passed_before) = match turn.need {
            Need::Stage(index) => (index, None),
            Need::Line => (self.recheck_of(&entry.change, line).0, self.passed_before(entry)),
        };
        let stage = &self.asked.list[index];
        let mut played = stage.clone();
        // A winner needs the rung only if nothing but shared games at few nodes have judged it.
        let has_been_deeper = || {
            !self.own_passes(&entry.change).is_empty()
                || self.asked.list.last().is_some_and(|last| !last.has_few_nodes())
        };
        played.spec.test.no_depth_check |= entry.test.on_top_of.is_some() && has_been_deeper();
        Step {
            kind: StepKind::Alone { passed_before },
            stage: played,
            dir: entry.test.run_dir.clone(),
            entries: vec![entry.clone()],
            pause_at: turn.pause.map(|_| Pause::alone(stage, entry.test.results.played).at),
            may_overtake: !self.shares_games(),
        }
    }

    /// A change keeps one baseline commit through all its stages.
    fn stage_entry(&self, change: &Change, index: usize) -> Result<Entry> {
        let (stage, baseline) = (&self.asked.list[index], &self.asked.baseline);
        let passes = self.progress(change, &self.asked.list).passes;
        let begun = self.begun(change, stage).or(passes.last().copied());
        let base = begun.and_then(|test| test.matchup.baseline.commit.clone());
        let base = base.map_or_else(|| baseline.commit(), |base| Ok(Some(base)))?;
        let sides = baseline.sides(base.as_deref(), &[], change)?;
        if change.tokens.is_empty() && sides[0].is_same_as(&sides[1]) {
            let name = baseline.name().unwrap_or("the baseline");
            bail!(ChangeFailed(format!("it changes nothing, as {name} already holds it")));
        }
        let mut entry = self.entry(change, index, change.simplify, sides, None)?;
        let keys = passes.iter().map(|test| test.key.clone());
        entry.change.tests = keys.chain([entry.test.key.clone()]).collect();
        Ok(entry)
    }

    /// Its test of this stage, if it has begun one.
    pub(super) fn begun(&self, change: &Change, stage: &Stage) -> Option<&Test> {
        let is_of_stage =
            |test: &&Test| test.stage == stage.name && test.terms == *stage.terms(change.simplify);
        self.store.tests_of(&change.tests).into_iter().rfind(is_of_stage)
    }

    /// The stage of a winner's recheck, which is the first at which it acts, and whether that has
    /// the bounds of a simplification.
    ///
    /// Shared games alone offer nothing. So a winner that has no others must show its gain again if
    /// it would be the first in line, or has passed only once.
    pub(super) fn recheck_of(&self, change: &Change, line: &Line) -> (usize, bool) {
        let passes = self.progress(change, &self.project.list).passes;
        let stage = passes.iter().position(|test| !test.results.defers()).unwrap_or(0);
        let accepts = passes.iter().filter(|test| !test.results.defers()).count();
        let must_gain =
            self.own_passes(change).is_empty() && (line.accepted.is_empty() || accepts <= 1);
        (stage, change.simplify || !(must_gain || self.has_passed_with_anothers_gain(change, line)))
    }

    /// Whether its stages judged more than it now adds: a branch that holds an earlier winner, or
    /// a value that replaces one. It must then show a gain of its own, once.
    fn has_passed_with_anothers_gain(&self, change: &Change, line: &Line) -> bool {
        let (baseline, passes) = (&self.project.baseline, self.own_passes(change));
        let Some((last, base)) =
            self.store.tests_of(&change.tests).pop().zip(baseline.commit().ok())
        else {
            return false;
        };
        let is_own_gain =
            |test: &&Test| test.on_top_of.is_some() && !self.is_first_look(test, change);
        let key =
            |changes: &[&Change]| Some(baseline.with(base.as_deref(), changes).ok()?.version.key);
        let alone = key(&[change]);
        let mut ahead = self.store.changes_of(&line.accepted).into_iter();
        let holds_the_baselines_gain = alone.as_ref() == Some(&last.matchup.candidate.key)
            && key(&[]).as_ref() != Some(&last.matchup.baseline.key);
        !passes.iter().any(is_own_gain)
            && (holds_the_baselines_gain || ahead.any(|winner| key(&[winner, change]) == alone))
    }

    fn recheck_entry(&self, change: &Change, line: &Line) -> Result<Entry> {
        debug_assert_eq!(line.standings[&change.id], Standing::NeedsRecheck);
        let (ahead, baseline) = (self.store.changes_of(&line.accepted), &self.project.baseline);
        let sides = baseline.sides(baseline.commit()?.as_deref(), &ahead, change)?;
        let (stage, simplify) = self.recheck_of(change, line);
        let mut entry = self.entry(change, stage, simplify, sides, Some(line.accepted.clone()))?;
        let key = entry.test.key.clone();
        let has_ended = |key: &String| self.store.test(key).is_some_and(|it| it.verdict.is_some());
        entry.change.rechecks.retain(|earlier| *earlier != key && has_ended(earlier));
        entry.change.rechecks.push(key);
        Ok(entry)
    }

    /// The tokens of its last pass, if only the commits have changed since.
    fn passed_before(&self, entry: &Entry) -> Option<[Tokens; 2]> {
        let pass = self.own_passes(&entry.change).pop()?;
        let mut changes = self.store.changes_of(entry.test.ahead());
        let then = |version: &Version, changes: &[&Change]| {
            let engine = self.project.baseline.at(Some(version.commit.as_ref()?), changes).ok()?;
            (engine.version.key == version.key).then_some(engine.tokens)
        };
        let baseline = then(&pass.matchup.baseline, &changes)?;
        changes.push(&entry.change);
        Some([then(&pass.matchup.candidate, &changes)?, baseline])
    }

    /// With the test that the queue already has of these sides, or else a new one.
    fn entry(
        &self,
        change: &Change,
        index: usize,
        simplify: bool,
        sides: [Engine; 2],
        on_top_of: Option<Vec<u64>>,
    ) -> Result<Entry> {
        let (stage, matchup) = (&self.asked.list[index], Matchup::from(&sides));
        let (terms, is_recheck) = (stage.terms(simplify).clone(), on_top_of.is_some());
        let key = matchup.key(&stage.name, &terms, is_recheck);
        let must_start_alone = |test: &&Test| {
            test.is_shared && test.verdict.is_none() && change.sharing.why_alone.is_some()
        };
        let test = match self.store.test(&key).filter(|test| !must_start_alone(test)) {
            Some(test) => Test { on_top_of, ..test.clone() },
            None => {
                let seed = self.seed(stage, index)?;
                let label = match is_recheck {
                    true => "recheck".into(),
                    false => format!("{}-{:.40}", index + 1, stage.name),
                };
                Test {
                    key,
                    matchup,
                    stage: stage.name.clone(),
                    terms,
                    on_top_of,
                    run_dir: self.free_run_dir(change, &label),
                    seed: seed.wrapping_add(if is_recheck { RECHECK_SEED } else { 0 }),
                    is_shared: false,
                    verdict: None,
                    results: Results::default(),
                }
            }
        };
        Ok(Entry { change: change.clone(), test, tokens: sides.map(|side| side.tokens) })
    }

    fn free_run_dir(&self, change: &Change, label: &str) -> PathBuf {
        let numbers = (2..).map(|number| format!("-{number}"));
        let dir = |number| change.run_dir(&format!("change-{}-{label}{number}", change.id));
        let is_free = |dir: &PathBuf| {
            !self.root.join(dir).exists() && self.store.tests().all(|test| test.run_dir != *dir)
        };
        [String::new()].into_iter().chain(numbers).map(dir).find(is_free).unwrap_or_default()
    }

    /// One that only its cap has stopped goes on, as far as today's cap allows.
    fn take_up_earlier_test(&mut self, mut entry: Entry) -> Result<()> {
        if entry.test.verdict == Some(Verdict::Undecided) && entry.test.results.is_capped {
            entry.test.verdict = None;
        }
        self.put_entry(&entry)
    }
}
