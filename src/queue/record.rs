//! The one way by which a run becomes evidence. A run may be recorded again as it plays on.

use anyhow::Result;

use super::change::WhyAlone;
use super::evidence::Results;
use super::policy::{Entry, SharedRun, Step, StepKind, shared_run_fact};
use super::prepare::Finding;
use super::{ChangeId, Queue, Test};
use crate::kinds::shared_stage::experiment::{Share, SharedStage};
use crate::kinds::test::experiment::{SprtTest, Stop};
use crate::run::experiment::rung_above::{RungPlan, nodes_above};
use crate::run::{Run, State};
use crate::stats::Verdict;
use crate::store::Reader;

/// In a pretest, a score past this either way is over three deviations from an even one.
const LOPSIDED_SCORE: f64 = 0.2;
/// An edit that is never run can still move a program's speed by this, by where its code lies.
const SPEED_BY_CHANCE: f64 = 0.03;

impl Queue {
    /// Before the step's run is made, so that a queue which is killed finds it again.
    pub(super) fn begin(&mut self, step: &Step) -> Result<()> {
        let mut entries = step.entries.clone();
        self.transaction(|queue| {
            match step.kind {
                StepKind::Alone { .. } => {}
                StepKind::Pretest => return Ok(()),
                StepKind::Shared { .. } => {
                    for Entry { test, .. } in &mut entries {
                        test.run_dir.clone_from(&step.dir);
                        test.is_shared = true;
                    }
                    let tests = entries.iter().map(|it| (it.change.id, it.test.key.clone()));
                    let newest = queue.store.changes().next_back().map_or(0, |change| change.id);
                    let run = SharedRun { dir: step.dir.clone(), tests: tests.collect(), newest };
                    queue.store.set_fact(&shared_run_fact(queue.tried), &run)?;
                }
            }
            entries.iter().try_for_each(|entry| queue.put_entry(entry))
        })
    }

    pub(super) fn record(&mut self, step: &Step, run: &Run) -> Result<()> {
        let is_over = matches!(run.state(), State::Finished | State::OutOfTime);
        self.transaction(|queue| {
            let above = run.settings.rung_above.map_or(0, |rung| 2 * rung.pairs.pairs());
            queue.store.count_games(&step.dir, run.totals().games + above)?;
            queue.note_pace(&step.stage, run)?;
            if let Some(test) = run.experiment_as() {
                return queue.record_test(step, run, test);
            }
            match (run.experiment_as(), &step.kind) {
                (Some(stage), StepKind::Pretest) if is_over => queue.record_pretest(step, stage),
                (Some(stage), StepKind::Shared { .. }) => {
                    queue.record_shared(step, run, stage, is_over)
                }
                _ => Ok(()),
            }
        })
    }

    /// The test as it is stored, unless another run has taken it over.
    fn test_in(&self, step: &Step, entry: &Entry) -> Option<Test> {
        self.store.test(&entry.test.key).filter(|test| test.run_dir == step.dir).cloned()
    }

    fn record_test(&mut self, step: &Step, run: &Run, played: &SprtTest) -> Result<()> {
        let Some(mut test) = self.test_in(step, &step.entries[0]) else { return Ok(()) };
        let (score, stop) = (&played.score, played.stop());
        let is_paused =
            stop == Some(Stop::Cap) && step.stage.pair_cap().is_none_or(|cap| score.played() < cap);
        let is_out_of_time = run.state() == State::OutOfTime;
        let is_open = is_paused || matches!(stop, None | Some(Stop::RungAbove));
        test.verdict = run.verdict().filter(|_| is_out_of_time || !is_open);
        test.seed = run.settings.seed;
        let charge = run.settings.charges.first();
        let speed = charge.and_then(|charge| charge.measured.clone());
        let is_recheck = test.on_top_of.is_some();
        let plays_alike = stop == Some(Stop::Identical)
            && played.verdict_of_speed().is_none()
            && (is_recheck || !played.is_same_build);
        let lost_by_chance = !is_recheck
            && test.verdict == Some(Verdict::Reject)
            && speed.as_ref().is_some_and(|speed| speed.same_search)
            && charge.is_some_and(|it| (1.0 - SPEED_BY_CHANCE..1.0).contains(&it.factor.0.ratio));
        let may_share = run.totals().fault_count() == 0
            && score.played() == score.pairs()
            && stop != Some(Stop::RungAbove);
        let openings = run.settings.counting_rules().openings;
        test.results = Results {
            doubts: run.doubts(),
            speed,
            fresh_openings: if may_share { score.played()..openings } else { 0..0 },
            says_nothing: plays_alike || lost_by_chance,
            is_capped: is_out_of_time || stop == Some(Stop::Cap),
            ..Results::of(run, score, &played.sprt)
        };
        self.store.put_test(test)
    }

    fn record_pretest(&mut self, step: &Step, stage: &SharedStage) -> Result<()> {
        for (place, (entry, share)) in step.entries.iter().zip(&stage.shares).enumerate() {
            let has_faults = stage.blamed.contains(place).then_some(WhyAlone::Faults);
            self.update(entry.change.id, |change| {
                change.sharing.has_pretested = true;
                change.sharing.why_alone = has_faults.or_else(|| why_alone(share));
            })?;
        }
        Ok(())
    }

    /// What a run plays after the queue has let it go counts for nothing: the next one has been
    /// planned from the counts before that.
    fn record_shared(
        &mut self,
        step: &Step,
        run: &Run,
        stage: &SharedStage,
        is_over: bool,
    ) -> Result<()> {
        let fact = shared_run_fact(self.tried);
        if self.store.fact::<Option<SharedRun>>(&fact)?.is_none_or(|it| it.dir != step.dir) {
            return Ok(());
        }
        for (place, (entry, share)) in step.entries.iter().zip(&stage.shares).enumerate() {
            let Some(mut test) = self.test_in(step, entry) else { continue };
            let score = &share.test.score;
            let mut results = Results::of(run, score, &share.test.sprt);
            results.go_on_from(&test.results);
            // As if all its games had been played at this run's pace.
            results.seconds *= score.pairs() as f64 / stage.played().max(1) as f64;
            results.identical = false;
            results.speed = run.settings.charges.get(place).and_then(|it| it.measured.clone());
            results.fresh_openings = stage.next_opening()..stage.plan.entries[place].end_of_book;
            let is_late = step.stage.seconds_cap().is_some_and(|cap| results.seconds >= cap);
            let is_out_of_time = run.state() == State::OutOfTime && (place == 0 || is_late);
            results.is_capped = is_out_of_time || share.stop == Some(Stop::Cap);

            let is_book_spent = share.stop == Some(Stop::OutOfOpenings);
            // A winner of shared games gets its rung in its recheck.
            let is_checked =
                share.verdict() == Some(Verdict::Reject) && !step.stage.spec.test.no_depth_check;
            let above = nodes_above(run.settings.engines()[0].limit).filter(|_| is_checked);
            let needs_rung =
                above.and_then(|it| RungPlan::new(it, share.test.sprt, score)).is_some();
            let why_alone = stage.blamed.contains(place).then_some(WhyAlone::Faults);
            let why_alone = why_alone.or(is_book_spent.then_some(WhyAlone::BookRanOut));
            let why_alone = why_alone.or(needs_rung.then_some(WhyAlone::LargeLoss));
            let verdict = share.verdict().or(is_out_of_time.then_some(Verdict::Undecided));
            test.verdict = verdict.filter(|_| !is_book_spent && !needs_rung);
            self.store.put_test(Test { results, ..test })?;
            if why_alone.is_some() {
                self.update(entry.change.id, |it| it.sharing.why_alone = why_alone)?;
            }
        }
        if is_over { self.store.set_fact(&fact, &None::<SharedRun>) } else { Ok(()) }
    }

    /// What a preparation has found in place of a run.
    pub(super) fn record_finding(&mut self, step: &Step, finding: Finding) -> Result<()> {
        let first = &step.entries[0];
        self.transaction(|queue| match finding {
            Finding::Failed(why) => queue.fail(first.change.id, first.test.ahead(), why),
            Finding::BuildsAsBefore => {
                let mut entry = first.clone();
                entry.test.verdict = Some(Verdict::Accept);
                entry.test.results.builds_as_before = true;
                queue.put_entry(&entry)
            }
            Finding::Unprepared(id) => {
                queue.update(id, |it| it.sharing.why_alone = Some(WhyAlone::Unprepared))
            }
            Finding::SlowBuilds(ids) => ids.into_iter().try_for_each(|id| {
                let stage = Some(step.stage.name.clone());
                queue.update(id, |change| change.sharing.slow_builds_at = stage)
            }),
            Finding::Clashes(clashes) => clashes.into_iter().try_for_each(|([a, b], why)| {
                let why = why.lines().next().unwrap_or_default().trim_end_matches([':', '.']);
                let remark = format!("{why}. They take turns.");
                queue.control.tell(&remark);
                queue.update(a.max(b), |change| {
                    change.sharing.clashes.insert(a.min(b));
                    change.sharing.remarks.push(remark);
                })
            }),
        })
    }

    /// `ahead` are the winners that it had beside it.
    pub(super) fn fail(&mut self, id: ChangeId, ahead: &[ChangeId], why: String) -> Result<()> {
        self.control.cancel.check()?;
        self.update(id, |change| {
            change.failure = Some(why);
            change.failed_on_top_of = ahead.into();
        })
    }

    /// An undecided test goes on if `plylab resume` has since played more of its run.
    pub(super) fn take_up_resumed(&mut self) -> Result<()> {
        let is_resumed = |test: &&Test| {
            // A run that the user has deleted is no reason to stop.
            let has_more = |run: Reader| {
                let seconds = run.header().map_or(0.0, |header| header.standing.seconds);
                !run.is_playing() && seconds > test.results.seconds + 1e-6
            };
            test.verdict == Some(Verdict::Undecided)
                && !test.is_shared
                && Reader::open(&self.root.join(&test.run_dir)).is_ok_and(has_more)
        };
        let resumed: Vec<Test> = self.store.tests().filter(is_resumed).cloned().collect();
        resumed.into_iter().try_for_each(|test| self.store.put_test(Test { verdict: None, ..test }))
    }
}

fn why_alone(pretest: &Share) -> Option<WhyAlone> {
    let tally = pretest.tally();
    let score = (tally.wins as f64 + tally.draws as f64 / 2.0) / tally.games() as f64;
    if 2 * pretest.same_game_pairs >= tally.pentanomial.pairs() {
        Some(WhyAlone::RarelyActs)
    } else {
        (score.min(1.0 - score) <= LOPSIDED_SCORE).then_some(WhyAlone::Lopsided)
    }
}
