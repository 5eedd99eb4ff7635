//! Where each change stands, by its evidence and today's baseline.
//!
//! A change that has passed every stage is a winner. The line begins at the baseline, and a winner
//! is next in it if it has passed a test of its own games on top of all that are before it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::change::ChangeFailed;
use super::stage::Stage;
use super::{Change, ChangeId, Queue, Test};
use crate::stats::Verdict;

#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    /// It has a stage of the project to pass.
    InStages,
    /// The same, and its games so far were under settings that do not count.
    FirstLook,
    NeedsRecheck,
    /// A winner that cannot be rechecked as things are, and why.
    Blocked(String),
    Accepted,
    Merged,
    Ended(Verdict),
    Failed(String),
    Dropped,
    /// By a later version, under the same name.
    Replaced,
}

#[derive(Default)]
pub struct Line {
    pub standings: BTreeMap<ChangeId, Standing>,
    /// In the order to merge in.
    pub accepted: Vec<ChangeId>,
    /// Why git could not tell how some winner stands.
    pub trouble: Option<String>,
}

/// How far a change has come through some stages.
pub struct Progress<'a> {
    /// One for each of the first stages.
    pub passes: Vec<&'a Test>,
    /// That of the test which has ended it.
    pub end: Option<Verdict>,
    pub has_passed: bool,
}

impl Queue {
    pub(super) fn progress<'a>(&'a self, change: &Change, stages: &[Stage]) -> Progress<'a> {
        let tests = self.store.tests_of(&change.tests);
        let telling = tests.iter().filter(|test| !test.results.defers());
        let end = telling.filter_map(|test| test.verdict).find(|&it| it != Verdict::Accept);
        let mut progress = Progress { passes: Vec::new(), end, has_passed: false };
        for (index, stage) in stages.iter().enumerate() {
            let counts = |test: &&&Test| self.counts_for(test, stage, change.simplify);
            let Some(&test) = tests.iter().rfind(counts) else { break };
            let can_tell = |later: &Stage| match test.results.nodes_of_doubt() {
                Some(nodes) => later.searches_at_least(nodes),
                None => true,
            };
            let is_passed_over = test.results.defers() && stages[index + 1..].iter().any(can_tell);
            if test.verdict != Some(Verdict::Accept) && !is_passed_over {
                progress.end = progress.end.or(test.verdict);
                break;
            }
            progress.passes.push(test);
        }
        Progress { has_passed: progress.passes.len() == stages.len(), ..progress }
    }

    /// A pass under other settings does not undo a reject under the stage's own.
    fn counts_for(&self, test: &Test, stage: &Stage, simplify: bool) -> bool {
        let is_undone = || {
            let own = self.store.test(&test.matchup.key(&stage.name, stage.terms(simplify), false));
            own.is_some_and(|own| {
                own.key != test.key
                    && own.verdict == Some(Verdict::Reject)
                    && !own.results.says_nothing
            })
        };
        test.stage == stage.name
            && stage.is_met_by(&test.terms, simplify)
            && (test.verdict == Some(Verdict::Reject) || !is_undone())
    }

    /// Whether it is under settings that the project's stage of that name does not take.
    pub(super) fn is_first_look(&self, test: &Test, change: &Change) -> bool {
        let stage = self.project.list.iter().find(|stage| stage.name == test.stage);
        stage.is_some_and(|stage| !stage.is_met_by(&test.terms, change.simplify))
    }

    /// The tests in which it has passed in its own games, the latest last.
    pub(super) fn own_passes<'a>(&'a self, change: &Change) -> Vec<&'a Test> {
        let mut passes = self.progress(change, &self.project.list).passes;
        let rechecks = self.store.tests_of(&change.rechecks).into_iter();
        let counts = |test: &&Test| {
            let mut stages = self.project.list.iter().filter(|stage| stage.name == test.stage);
            stages.any(|it| {
                it.is_met_by(&test.terms, true) || it.is_met_by(&test.terms, change.simplify)
            }) && self.recheck_verdict(change, test) == test.verdict
        };
        passes.extend(rechecks.filter(counts));
        passes.retain(|test| test.is_own_pass());
        passes
    }

    /// A change that no longer alters a move is judged by its own bounds, so a gain is rejected.
    pub(super) fn recheck_verdict(&self, change: &Change, recheck: &Test) -> Option<Verdict> {
        let own = self.store.tests_of(&change.tests).pop();
        let at_zero = own.map(|test| test.terms.sprt.verdict_at_zero());
        recheck.verdict.map(|it| at_zero.filter(|_| recheck.results.says_nothing).unwrap_or(it))
    }

    pub(super) fn line(&self) -> Line {
        let mut line = Line::default();
        let mut winners = Vec::new();
        // Whether there is a later version, and whether one has passed.
        let mut later: BTreeMap<ChangeId, bool> = BTreeMap::new();
        for change in self.store.changes().rev() {
            let later_has_passed = later.get(&change.first_version).copied();
            let standing = match self.standing_in_stages(change) {
                Some(Standing::FirstLook) if later_has_passed.is_some() => Standing::Replaced,
                Some(standing) => standing,
                None if later_has_passed == Some(true) => Standing::Replaced,
                None => {
                    winners.push(change);
                    self.standing_after_recheck(change)
                }
            };
            if standing != Standing::Dropped {
                *later.entry(change.first_version).or_default() |=
                    matches!(standing, Standing::NeedsRecheck | Standing::Merged);
            }
            line.standings.insert(change.id, standing);
        }
        for change in &winners {
            let has_left = |id: &ChangeId| {
                matches!(line.standings.get(id), Some(Standing::Dropped | Standing::Replaced))
            };
            if self.lost_on_top_of(change).iter().any(has_left) {
                line.standings.insert(change.id, Standing::NeedsRecheck);
            }
        }
        winners.sort_by_key(|change| (change.place.unwrap_or(u64::MAX), change.id));
        if let Err(error) = self.line_up(&mut line, winners) {
            let trouble = format!("{error:#}");
            let waiting = line.standings.values_mut().filter(|it| **it == Standing::NeedsRecheck);
            waiting.for_each(|it| *it = Standing::Blocked(format!("cannot tell: {trouble}")));
            line.trouble = Some(trouble);
        }
        line
    }

    /// `None` for a winner that is not merged.
    fn standing_in_stages(&self, change: &Change) -> Option<Standing> {
        let Progress { end, has_passed, .. } = self.progress(change, &self.project.list);
        let last = self.store.tests_of(&change.tests).pop();
        Some(if change.is_dropped {
            Standing::Dropped
        } else if change.merged_in.is_some() {
            Standing::Merged
        } else if let Some(failure) = change.failure.clone().filter(|_| !has_passed) {
            Standing::Failed(failure)
        } else if let Some(verdict) = end {
            Standing::Ended(verdict)
        } else if let Err(why) = change.check_files(|file| self.project.baseline.hash_of(file)) {
            Standing::Failed(why.to_string())
        } else if has_passed {
            return None;
        } else if last.is_some_and(|test| self.is_first_look(test, change)) {
            Standing::FirstLook
        } else {
            Standing::InStages
        })
    }

    /// The winners beside which it has failed, or has not passed its recheck.
    fn lost_on_top_of(&self, change: &Change) -> Vec<ChangeId> {
        let last = self.store.tests_of(&change.rechecks).pop();
        match self.standing_after_recheck(change) {
            Standing::Failed(_) => change.failed_on_top_of.clone(),
            Standing::Ended(_) => last.map(|test| test.ahead().to_vec()).unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// Of a winner that is not in the line.
    fn standing_after_recheck(&self, change: &Change) -> Standing {
        let last = self.store.tests_of(&change.rechecks).pop();
        match (&change.failure, last.and_then(|test| self.recheck_verdict(change, test))) {
            (Some(failure), _) => Standing::Failed(failure.clone()),
            (_, None | Some(Verdict::Accept)) => Standing::NeedsRecheck,
            (_, Some(verdict)) => Standing::Ended(verdict),
        }
    }

    fn line_up(&self, line: &mut Line, mut winners: Vec<&Change>) -> Result<()> {
        if winners.is_empty() {
            return Ok(());
        }
        let base = self.project.baseline.commit()?;
        let (baseline, base) = (&self.project.baseline, base.as_deref());
        while let Some(next) = self.next_in_line(base, line, &winners)? {
            let id = winners.remove(next).id;
            line.standings.insert(id, Standing::Accepted);
            line.accepted.push(id);
        }
        winners.retain(|change| line.standings[&change.id] == Standing::NeedsRecheck);
        let (ahead, names) = (self.store.changes_of(&line.accepted), self.names(&line.accepted));
        for change in winners {
            let alone = unless_failed(baseline.with(base, &[change]))?;
            let standing = match (alone, unless_failed(baseline.sides(base, &ahead, change))?) {
                (Err(why), _) => Standing::Failed(why),
                (_, Ok([with, without])) if with.is_same_as(&without) => {
                    Standing::Blocked(format!("it adds nothing to {names}"))
                }
                (_, Ok(_)) => Standing::NeedsRecheck,
                (_, Err(why)) => Standing::Blocked(format!(
                    "it has passed, but cannot be merged on top of {names}: {why}; drop the one \
                     that you do not want"
                )),
            };
            line.standings.insert(change.id, standing);
        }
        Ok(())
    }

    /// The place of the first of `winners` that has passed on top of the whole line.
    fn next_in_line(
        &self,
        base: Option<&str>,
        line: &Line,
        winners: &[&Change],
    ) -> Result<Option<usize>> {
        let (baseline, ahead) = (&self.project.baseline, &self.store.changes_of(&line.accepted));
        let below = baseline.with(base, ahead)?.version.key;
        for (place, change) in winners.iter().enumerate() {
            let mut passes = self.own_passes(change);
            passes.retain(|test| test.matchup.baseline.key == below);
            if !passes.is_empty()
                && let Ok([with, _]) = unless_failed(baseline.sides(base, ahead, change))?
                && passes.iter().any(|test| test.matchup.candidate.key == with.version.key)
            {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// Notes the winners that the baseline holds. Later commits may hide that it does.
    pub fn note_merged(&mut self) -> Result<()> {
        let has_passed = |change: &Change| self.progress(change, &self.project.list).has_passed;
        let is_winner = |it: &&Change| !it.is_dropped && (it.merged_in.is_some() || has_passed(it));
        let winners: Vec<&Change> = self.store.changes().filter(is_winner).collect();
        if winners.is_empty() {
            return Ok(());
        }
        let base = self.project.baseline.commit()?;
        let (today, repo) = (base.clone().unwrap_or_default(), self.project.baseline.repo()?);
        let mut is_in_history = BTreeMap::from([(String::new(), true), (today.clone(), true)]);
        let mut news = Vec::new();
        for change in winners {
            let was_merged = change.merged_in.clone().is_some_and(|commit| {
                let ask = |commit: &String| repo.iter().all(|it| it.is_ancestor(commit, &today));
                *is_in_history.entry(commit).or_insert_with_key(ask)
            });
            let is_merged = was_merged || self.holds(base.as_deref(), change)?;
            news.push((change.id, is_merged.then(|| today.clone())));
        }
        news.retain(|(id, now)| self.store.change(*id).is_ok_and(|it| it.merged_in != *now));
        news.into_iter().try_for_each(|(id, now)| self.update(id, |it| it.merged_in = now))
    }

    fn holds(&self, base: Option<&str>, change: &Change) -> Result<bool> {
        let baseline = &self.project.baseline;
        let today = baseline.with(base, &[])?.version.key;
        let became_baseline = |test: &&Test| {
            test.matchup.candidate.key == today && test.matchup.baseline.key != today
        };
        // A later winner may have replaced its value, and been merged in its place.
        let was_below = |test: &&Test| test.ahead().contains(&change.id);
        if self.own_passes(change).iter().any(became_baseline)
            || self.store.tests().filter(became_baseline).any(|test| was_below(&test))
        {
            return Ok(true);
        }
        let is_open = self.standing_after_recheck(change) == Standing::NeedsRecheck;
        Ok(is_open
            && unless_failed(baseline.sides(base, &[], change))?
                .is_ok_and(|[with, without]| with.is_same_as(&without)))
    }
}

/// Sets a change's own failure apart from any other error.
pub fn unless_failed<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) => Ok(Err(error.downcast::<ChangeFailed>()?.0)),
    }
}
