//! Finds what each side of a run under `--charge-speed` is charged, before its first game.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::SpeedMeter;
use crate::control::Control;
use crate::experiment::charge::{Charge, Factor};
use crate::experiment::shared::{ChangeSet, stage::SharedPlan};
use crate::experiment::{Plan, Settings, sweep};
use crate::game::Openings;
use crate::game::speed::Variant;
use crate::runner::{Seat, cores};

/// Longer searches would leave too few rounds in the time that a comparison has.
const MOST_TIMED_NODES: u64 = 100_000;
/// Up to this limit a comparison has its usual time, and above it more in proportion.
const NODES_IN_USUAL_TIME: f64 = 20_000.0;
/// Each is a comparison of some seconds, and a ratio in the command that repeats the run.
const MAX_CHARGED: usize = 256;

/// Every side is charged against the baseline: by `given`, or else by measurement.
pub fn charges(
    settings: &Settings,
    given: &[Factor],
    openings: &Openings,
    control: &Control,
) -> Result<Vec<Charge>> {
    let seats = match &settings.plan {
        Plan::Test { .. } | Plan::Match { .. } | Plan::Bisect(_) => {
            (0..settings.engines().len() - 1).map(Seat::plain).collect()
        }
        Plan::Sweep(plan) => candidates(plan)?,
        Plan::Measure(design) | Plan::Shared(SharedPlan { design, .. }) => {
            design.all().iter().map(|change| design.seat(ChangeSet::only(change))).collect()
        }
        Plan::Tune(_) | Plan::Suite(_) => {
            control.warn(
                "tuned values are not charged for speed; test the result with --charge-speed",
            );
            return Ok(Vec::new());
        }
    };
    if !given.is_empty() {
        ensure!(
            given.len() == seats.len(),
            "--speed-ratio has {} ratios, and this run needs {}: one for each candidate, or for \
             each engine but the last",
            given.len(),
            seats.len()
        );
        let may_be_noise =
            |Factor(given): &Factor| given.ratio != 1.0 && given.low <= 1.0 && 1.0 <= given.high;
        if given.iter().any(may_be_noise) {
            control.warn(
                "an interval of --speed-ratio holds 1, and is charged all the same; between engines \
                 that play the same moves, its error alone can decide the test",
            );
        }
        let charge = |(seat, &factor)| Charge { seat, factor, measured: None };
        return Ok(seats.into_iter().zip(given).map(charge).collect());
    }
    let engines = settings.engines();
    let baseline = Variant { engine: &engines[settings.speed_baseline()], overrides: &[] };
    let nodes = baseline.engine.limit.nodes.context("--charge-speed needs --nodes")?;
    let (rules, threads) =
        (&settings.setup.rules, settings.machines.threads.map_or_else(cores, usize::from));
    let mut meter = SpeedMeter::new(nodes.min(MOST_TIMED_NODES), rules, openings, settings.seed);
    meter.time = meter.time.mul_f64((meter.nodes as f64 / NODES_IN_USUAL_TIME).max(1.0));
    // A short run must not spend all its time here.
    if let Some(seconds) = settings.seconds {
        let turns = seats.len().div_ceil(threads.max(1)).max(1);
        meter.time = meter.time.min(Duration::from_secs_f64(seconds / 4.0 / turns as f64));
    }
    let variant = |seat| {
        let &Seat { engine, ref overrides } = seat;
        [Variant { engine: &engines[engine], overrides }, baseline]
    };
    let known = |place: usize| settings.plan.design()?.changes[place].speed.clone();
    let unknown = seats.iter().enumerate().filter(|(place, _)| known(*place).is_none());
    let pairs: Vec<_> = unknown.map(|(_, seat)| variant(seat)).collect();
    if !pairs.is_empty() {
        control.tell(format_args!("measuring speed against {}", baseline.engine.name));
    }
    let mut measured = meter.compare(&pairs, threads, control)?.into_iter();
    let speeds = (0..seats.len()).flat_map(|place| known(place).or_else(|| measured.next()));
    Ok(seats.into_iter().zip(speeds).map(|(seat, speed)| Charge::of(seat, speed)).collect())
}

fn candidates(plan: &sweep::SweepPlan) -> Result<Vec<Seat>> {
    ensure!(
        plan.grid.cells() <= MAX_CHARGED,
        "--charge-speed measures each candidate, and takes at most {MAX_CHARGED}; this sweep has \
         {}. Sweep fewer values, or charge only the test of the winner",
        plan.grid.cells()
    );
    let seat = |cell| {
        let values = plan.grid.values(cell);
        let overrides = values.map(|(axis, value)| (axis.key.clone(), value.setting.clone()));
        Seat { engine: 0, overrides: overrides.collect() }
    };
    Ok((0..plan.grid.cells()).filter(|&cell| plan.baseline != Some(cell)).map(seat).collect())
}
