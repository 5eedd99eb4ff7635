//! The experiment that a run's settings describe, of whichever kind.

use anyhow::{Result, ensure};

use super::charge::Charge;
use super::{Doubt, Experiment, Plan, Score, Settings};
use crate::kinds::bisect::experiment::Bisect;
use crate::kinds::r#match::experiment::Tournament;
use crate::kinds::measure::experiment::Measure;
use crate::kinds::shared_stage::experiment::SharedStage;
use crate::kinds::suite::experiment::SuiteRun;
use crate::kinds::sweep::experiment::Sweep;
use crate::kinds::test::closing::ClosingTest;
use crate::kinds::test::experiment::SprtTest;
use crate::kinds::tune::experiment::Tune;
use crate::runner::{Job, Outcome, Seat};
use crate::stats::{Sprt, Verdict};

pub enum AnyExperiment {
    Test(Box<SprtTest>),
    Match(Box<Tournament>),
    Sweep(Box<Sweep>),
    Tune(Box<Tune>),
    Bisect(Box<Bisect>),
    Suite(Box<SuiteRun>),
    Measure(Box<Measure>),
    Shared(Box<SharedStage>),
}

/// `$body`, with `$experiment` as the one inside `$any`. The only list of kinds besides `new`.
macro_rules! with_experiment {
    ($any:expr, $experiment:ident => $body:expr) => {
        match $any {
            AnyExperiment::Test($experiment) => $body,
            AnyExperiment::Match($experiment) => $body,
            AnyExperiment::Sweep($experiment) => $body,
            AnyExperiment::Tune($experiment) => $body,
            AnyExperiment::Bisect($experiment) => $body,
            AnyExperiment::Suite($experiment) => $body,
            AnyExperiment::Measure($experiment) => $body,
            AnyExperiment::Shared($experiment) => $body,
        }
    };
}
pub(crate) use with_experiment;

impl AnyExperiment {
    pub fn new(settings: &Settings) -> Result<Self> {
        let (cap, rules, engines) =
            (settings.pair_cap(), settings.counting_rules(), settings.engines().len());
        ensure!(engines > 0, "a run needs an engine");
        // A ratio that the user gives may be meant as odds, and so may unequal limits.
        let is_measured = |charge: &Charge| charge.measured.is_some() || !charge.is_known();
        let expects_equal_time = settings.charges.last().is_some_and(is_measured)
            && settings.engines().windows(2).all(|two| two[0].limit == two[1].limit);
        Ok(match &settings.plan {
            Plan::Test { sprt, is_same_build } => {
                let mut test = SprtTest::new(*sprt, cap, rules);
                test.is_same_build = *is_same_build;
                test.charge = settings.charges.first().map(|charge| charge.factor);
                test.expects_equal_time = expects_equal_time;
                Self::Test(test.into())
            }
            Plan::Match { gauntlet, .. } => {
                let mut tournament = Tournament::new(engines, *gauntlet, cap, rules);
                tournament.book_openings = settings.book.as_ref().map_or(0, |book| book.len);
                tournament.openings_per_pair = settings.openings_per_pair();
                Self::Match(tournament.into())
            }
            Plan::Sweep(plan) => {
                let mut sweep = Sweep::new(plan.clone(), cap, rules);
                if let Some(closing) = &mut sweep.closing {
                    closing.test.expects_equal_time = expects_equal_time;
                }
                Self::Sweep(sweep.into())
            }
            Plan::Tune(plan) => {
                let mut tune = Tune::new(plan.clone(), settings.seed, cap, rules);
                tune.closing.test.expects_equal_time = expects_equal_time;
                Self::Tune(tune.into())
            }
            Plan::Bisect(plan) => Self::Bisect(Bisect::new(plan.clone(), cap, rules).into()),
            Plan::Suite(plan) => Self::Suite(SuiteRun::new(plan.clone(), engines).into()),
            Plan::Measure(design) => Self::Measure(
                Measure::new(design.clone(), settings.seed, cap, rules.openings).into(),
            ),
            Plan::Shared(plan) => {
                Self::Shared(SharedStage::new(plan.clone(), settings.seed).into())
            }
        })
    }

    /// Once a sweep or a tune has come to its closing test: that test, and who plays it.
    pub fn closing_test(&self) -> Option<(&ClosingTest, [Seat; 2])> {
        match self {
            Self::Sweep(sweep) => Some((sweep.closing_test()?, sweep.seats(sweep.winner()?))),
            Self::Tune(tune) => (!tune.is_tuning()).then(|| (&tune.closing, tune.closing_seats())),
            _ => None,
        }
    }
}

impl Experiment for AnyExperiment {
    fn next_job(&mut self) -> Option<Job> {
        with_experiment!(self, it => it.next_job())
    }

    fn record(&mut self, outcome: &Outcome) {
        with_experiment!(self, it => it.record(outcome));
    }

    fn is_finished(&self) -> bool {
        with_experiment!(self, it => it.is_finished())
    }

    fn verdict(&self) -> Option<Verdict> {
        with_experiment!(self, it => it.verdict())
    }

    fn main_score(&self) -> Option<(&Score, Option<&Sprt>)> {
        with_experiment!(self, it => it.main_score())
    }

    fn doubts(&self) -> Vec<Doubt> {
        with_experiment!(self, it => it.doubts())
    }
}
