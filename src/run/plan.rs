//! The games and the hours that a test will need.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::{Cause, Launch, Listener, Run};
use crate::control::{Cancel, Control};
use crate::experiment::{Experiment, Plan};
use crate::game::Limit;
use crate::runner::{Job, Outcome};
use crate::spec::{PlanSpec, TestSpec};
use crate::stats::{Forecast, Pentanomial, Sprt, USUAL_PAIRS};

const DEFAULT_TRIAL: Duration = Duration::from_secs(3);
/// Fewer pairs that are not level say too little about the spread.
const FEWEST_TELLING_PAIRS: u64 = 30;

pub struct Cost {
    pub sprt: Sprt,
    pub trial: Option<TrialMatch>,
    pub spread: Spread,
    pub forecasts: Vec<Forecast>,
    pub games_for_nearly_all: f64,
}

/// Whose pairs give the spread of results.
#[derive(Clone, Copy)]
pub enum Spread {
    Given,
    Trial,
    Assumed,
}

/// A short match, kept nowhere, that measures how fast the test would play.
pub struct TrialMatch {
    pub pairs: Pentanomial,
    pub games_per_second: f64,
    pub slots: usize,
    pub limits: Vec<Limit>,
}

pub fn cost(spec: &PlanSpec, control: &Control) -> Result<Cost> {
    let sprt = spec.test.sprt.resolve()?;
    let elo = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1000.0);
    let elos: Option<Vec<f64>> =
        spec.elos.iter().flat_map(|it| it.text.split(',')).map(elo).collect();
    let mut elos = elos.context("--elo takes numbers from -1000 to 1000")?;
    if elos.is_empty() {
        elos.extend(
            [-1.0, 0.0, 0.5, 1.0, 2.0, 4.0, 8.0].map(|x| sprt.elo0 + x * (sprt.elo1 - sprt.elo0)),
        );
    }
    let given = spec.pentanomial.get();
    ensure!(given.is_none_or(|pairs| pairs.pairs() > 0), "--pentanomial has no pairs");
    let length = spec.trial.get().unwrap_or(DEFAULT_TRIAL);
    let trial = (!spec.no_trial).then(|| play_trial(&spec.test, length, control)).transpose()?;
    let is_telling = |pairs: &Pentanomial| pairs.pairs() - pairs.0[2] >= FEWEST_TELLING_PAIRS;
    let (like, spread) = match (given, trial.as_ref().map(|trial| trial.pairs).filter(is_telling)) {
        (Some(given), _) => (given, Spread::Given),
        (None, Some(played)) => (played, Spread::Trial),
        (None, None) => (USUAL_PAIRS, Spread::Assumed),
    };
    Ok(Cost {
        forecasts: elos.iter().filter_map(|&elo| sprt.forecast(elo, &like)).collect(),
        games_for_nearly_all: sprt.games_for_nearly_all(&like).context("there are no pairs")?,
        sprt,
        trial,
        spread,
    })
}

fn play_trial(test: &TestSpec, length: Duration, control: &Control) -> Result<TrialMatch> {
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
    let mut timer = Timer {
        length,
        cancel: trial.cancel.clone(),
        slots: 1,
        began: Instant::now(),
        games_per_second: 0.0,
    };
    let ended = launch
        .with_plan(Plan::Match { gauntlet: false, each_opening_once: false })?
        .play(&trial, &mut timer)?;
    if let Cause::BrokeOff(error) | Cause::Faults(error) = ended.cause {
        return Err(error);
    }
    control.cancel.check()?;
    let (score, _) = ended.run.fold.experiment.main_score().context("a trial has two engines")?;
    let mut limits: Vec<_> =
        ended.run.settings.engines().iter().map(|engine| engine.limit).collect();
    limits.dedup();
    Ok(TrialMatch {
        pairs: score.tally.pentanomial,
        games_per_second: timer.games_per_second,
        slots: timer.slots,
        limits,
    })
}

/// Ends the trial once its time is up and each thread's first pair is counted: stopping at once
/// would leave out the long games.
struct Timer {
    length: Duration,
    cancel: Cancel,
    slots: usize,
    began: Instant,
    games_per_second: f64,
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
        self.slots = run.slots.max(1);
        let games = 2 * run.fold.received() + self.slots as u64 - 1;
        self.games_per_second = games as f64 / self.began.elapsed().as_secs_f64();
        if self.began.elapsed() >= self.length && run.totals().jobs >= self.slots as u64 {
            self.cancel.set();
        }
        Ok(())
    }
}
