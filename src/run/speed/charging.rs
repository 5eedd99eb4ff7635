//! Which sides of a new run are charged for speed, and whether their speed can be measured.

use anyhow::{Error, Result, anyhow, ensure};

use super::meter::SpeedMeter;
use crate::control::{Cancelled, Control};
use crate::game::speed::Variant;
use crate::game::{EngineSpec, Openings, Rules};
use crate::run::experiment::Settings;
use crate::run::experiment::charge::Charge;
use crate::runner::Seat;
use crate::stats::Factor;

/// Enough to see an engine at work.
const TRIAL_NODES: u64 = 20_000;

/// Every side is charged against the baseline: by `given`, or else by what the run will measure.
pub fn charges(settings: &Settings, given: &[Factor], control: &Control) -> Result<Vec<Charge>> {
    if !settings.plan.plays_games() {
        return Ok(Vec::new());
    }
    let seats = settings.plan.charged_seats(settings.engines().len());
    let has_closing_test = settings.plan.has_closing_test();
    let (count, most) = (seats.len(), seats.len() + usize::from(has_closing_test));
    ensure!(
        given.is_empty() || (count..=most).contains(&given.len()),
        "--speed-ratio has {} ratios, and this run needs {most}: one for each varied value or \
         for each engine but the last, and one for a closing test",
        given.len()
    );
    let charge = |(place, seat)| Charge::new(seat, given.get(place).copied());
    let mut charges: Vec<Charge> = seats.into_iter().enumerate().map(charge).collect();
    // The winner of a sweep may owe its place to a lucky ratio, so it is measured again.
    if has_closing_test && (given.is_empty() || given.len() == most) {
        charges.push(Charge { is_closing: true, ..charge((count, Seat::plain(0))) });
    }
    let may_be_noise = |Factor(given): &Factor| given.ratio != 1.0 && given.holds(1.0);
    if given.iter().any(may_be_noise) {
        control.warn(
            "an interval of --speed-ratio holds 1, and is charged all the same; between engines \
             that play the same moves, its error alone can decide the test",
        );
    }
    // A queue keeps what it has measured from one shared run to the next.
    let known = settings.plan.design().into_iter().flat_map(|design| &design.changes);
    for (place, change) in known.enumerate().filter(|_| given.is_empty()) {
        if let Some(speed) = change.speed.clone() {
            let goal = super::measuring::goal(settings, place, None, 1);
            charges[place].finish(speed, goal.precision);
        }
    }
    Ok(charges)
}

/// Refuses an engine whose speed cannot be measured from here, before any game.
pub fn check_measurable(
    engines: &[EngineSpec],
    rules: &Rules,
    openings: &Openings,
    control: &Control,
) -> Result<()> {
    warn_of_threads(engines, control);
    for two in engines.chunks(2) {
        let nodes = two[0].limit.nodes.unwrap_or(TRIAL_NODES).min(TRIAL_NODES);
        let meter =
            SpeedMeter { nodes, threads: 1, bears_faults: true, rules, openings, seed: 0, control };
        let pair = [&two[0], &two[two.len() - 1]].map(|engine| Variant { engine, overrides: &[] });
        meter.try_out(pair).map_err(with_ways_out)?;
    }
    Ok(())
}

pub fn with_ways_out(error: Error) -> Error {
    if error.is::<Cancelled>() {
        return error;
    }
    anyhow!(
        "{error:#}. A node limit must be charged for speed: play under a clock (--tc), or give \
         --no-charge-speed (charge_speed = false in a file) for a verdict at equal nodes"
    )
}

pub fn warn_of_threads(engines: &[EngineSpec], control: &Control) {
    for EngineSpec { name, .. } in engines.iter().filter(|engine| engine.threads() > 1) {
        control.warn(format_args!(
            "engine \"{name}\" has several threads, whose CPU times are added up; only a clock \
             shows how well they work together"
        ));
    }
}
