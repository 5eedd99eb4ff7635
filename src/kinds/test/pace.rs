//! How fast a test would play on this machine, by its clock or by a short trial.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::control::{Cancel, Control};
use crate::game::Limit;
use crate::kinds::r#match::plan::MatchPlan;
use crate::request::{EngineSetting, TestSpec, Tokens};
use crate::run::{Cause, Launch, Listener, NewRun, Run};
use crate::runner::{Job, Outcome, cores};
use crate::stats::Pentanomial;

/// A stage with more nodes is timed at so many, so that a trial of seconds has whole games.
const MOST_TRIAL_NODES: u64 = 5_000;
/// A trial that only serves a guess is given up after this long.
const LONGEST_QUICK_TRIAL: Duration = Duration::from_secs(5);
/// The moves of each side in a usual game.
const MOVES: u64 = 60;

/// How fast games are played on this machine.
#[derive(Clone, Copy)]
pub struct Pace {
    pub games_per_second: f64,
    /// The games at once.
    pub slots: usize,
}

/// A short match, kept nowhere, that measures how fast the test would play.
pub struct TrialMatch {
    pub pairs: Pentanomial,
    pub pace: Pace,
    pub limits: Vec<Limit>,
}

pub fn baseline_limit(test: &TestSpec) -> Result<Limit> {
    Ok(test.run.each.baseline(test.run.limit.resolve())?.limit)
}

/// For a baseline in `each` that only a clock limits. Engines use nearly all their time.
pub fn pace_by_clock(test: &TestSpec) -> Option<Pace> {
    let engine = test.run.each.baseline(test.run.limit.resolve()).ok()?;
    let limit =
        Some(engine.limit).filter(|limit| limit.nodes.is_none() && limit.depth.is_none())?;
    let of_clock = limit.tc.map(|tc| {
        let periods = tc.moves.map_or(1.0, |moves| (MOVES as f64 / f64::from(moves)).max(1.0));
        tc.base_ms as f64 * periods + (MOVES * tc.increment_ms) as f64
    });
    let ms_a_side = of_clock.or(limit.movetime_ms.map(|ms| (MOVES * ms) as f64))?;
    let threads =
        engine.external.options.iter().find(|(name, _)| name.eq_ignore_ascii_case("threads"));
    let threads = threads.and_then(|(_, value)| value.parse().ok()).unwrap_or(1_usize).max(1);
    let given = test.run.session.machines.threads.get().filter(|&threads| threads > 0);
    let slots = given.map_or((cores() / threads).max(1), usize::from);
    Some(Pace { games_per_second: slots as f64 * 500.0 / ms_a_side, slots })
}

/// For a baseline in `each`, which plays itself.
pub fn pace_by_trial(test: &TestSpec, length: Duration, control: &Control) -> Result<Pace> {
    let (mut test, limit) = (test.clone(), baseline_limit(test)?);
    let nodes = limit.nodes.filter(|&nodes| nodes > MOST_TRIAL_NODES && limit.is_of_nodes());
    if nodes.is_some() {
        test.run.limit = Default::default();
        test.run.each.tokens.set(EngineSetting::Nodes(MOST_TRIAL_NODES));
    }
    let Pace { games_per_second, slots } = play_trial(&test, length, control)?.pace;
    let share = nodes.map_or(1.0, |nodes| MOST_TRIAL_NODES as f64 / nodes as f64);
    Ok(Pace { games_per_second: games_per_second * share, slots })
}

/// From one pair on each thread. `None` where that is too slow, fails, or would start workers.
pub fn quick_pace(test: &TestSpec, control: &Control) -> Option<Pace> {
    let machines = test.run.session.machines.resolve();
    if !machines.workers.is_empty() || machines.slurm.is_some() {
        return None;
    }
    // The baseline's build is no part of the time allowed.
    let quiet = Control::new(control.cancel.clone(), drop);
    crate::run::engines::prepare_one(&test.run.each, &Tokens::default(), &quiet).ok()?;
    let limited = quiet.part(Some(Instant::now() + LONGEST_QUICK_TRIAL));
    pace_by_trial(test, Duration::ZERO, &limited).ok()
}

pub fn play_trial(test: &TestSpec, length: Duration, control: &Control) -> Result<TrialMatch> {
    // Workers take the engines from the copies in this folder.
    let (mut test, folder) = (test.clone(), tempfile::tempdir()?);
    (test.run.out, test.run.session.time, test.games.games) =
        (Some(folder.path().into()).into(), None.into(), None.into());
    test.games.no_charge_speed = true;
    let launch =
        Launch::of_games(&test.run, &test.games, &[test.candidate, test.baseline], control)?;
    control.tell(format_args!(
        "Playing for {} to measure the speed…",
        humantime::format_duration(length)
    ));
    // What would be worth a warning in a match of unlimited length is none here.
    let trial = Control::new(control.part(None).cancel, |_| {});
    let pace = Pace { games_per_second: 0.0, slots: 1 };
    let mut timer = Timer { length, cancel: trial.cancel.clone(), began: Instant::now(), pace };
    let new = NewRun { is_stored: false, ..launch.with_plan(MatchPlan::default())? };
    let ended = new.play(&trial, &mut timer)?;
    if let Cause::BrokeOff(error) | Cause::Faults(error) = ended.cause {
        return Err(error);
    }
    control.cancel.check()?;
    let (score, _) = ended.run.fold.experiment.main_score().context("a trial has two engines")?;
    let mut limits: Vec<_> =
        ended.run.settings.engines().iter().map(|engine| engine.limit).collect();
    limits.dedup();
    Ok(TrialMatch { pairs: score.tally.pentanomial, pace: timer.pace, limits })
}

/// Ends the trial once its time is up and each thread's first pair is counted: stopping at once
/// would leave out the long games.
struct Timer {
    length: Duration,
    cancel: Cancel,
    began: Instant,
    pace: Pace,
}

impl Listener for Timer {
    fn started(&mut self, _: &Run) {
        self.began = Instant::now();
    }

    fn counted(&mut self, run: &Run, _: &Job, _: &Outcome) -> Result<()> {
        if let Some((_, kind)) = run.totals().faults.keys().next() {
            bail!(
                "a game of the trial ended in a fault ({}); `plylab match` shows why",
                kind.name()
            );
        }
        // Each other thread is on average one game into a pair.
        let slots = run.slots.max(1);
        let games = 2 * run.fold.received() + slots as u64 - 1;
        self.pace =
            Pace { games_per_second: games as f64 / self.began.elapsed().as_secs_f64(), slots };
        if self.began.elapsed() >= self.length && run.totals().jobs >= slots as u64 {
            self.cancel.set();
        }
        Ok(())
    }
}
