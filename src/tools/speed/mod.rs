//! `plylab speed`: times two engines against each other.

pub mod keys;
pub mod report;

use anyhow::{Context, Result};

use crate::control::Control;
use crate::game::Openings;
use crate::game::speed::Variant;
use crate::run::experiment::speed::DEFAULT_PRECISION;
use crate::run::experiment::speed_goal::SpeedGoal;
use crate::run::launch::open_book;
use crate::run::speed::charging;
use crate::run::speed::meter::{Comparison, SpeedMeter};
use crate::run::{engines, seed_or_drawn};
use keys::SpeedSpec;
use report::SpeedFindings;

pub fn compare(spec: &SpeedSpec, control: &Control) -> Result<SpeedFindings> {
    let (roster, rules) = (spec.roster()?, spec.run.rules());
    let (seed, (book, stored)) =
        (seed_or_drawn(spec.games.seed.get())?, open_book(&spec.games, control)?);
    let openings = Openings::new(book, &stored, seed)?;
    let engines = engines::prepare(roster, &openings.get(0), &rules, control)?;
    let (nodes, rules, openings) = (spec.nodes(), &rules, &openings);
    let meter =
        SpeedMeter { nodes, threads: 1, bears_faults: false, rules, openings, seed, control };
    let goal = SpeedGoal {
        precision: spec.precision.get().unwrap_or(DEFAULT_PRECISION),
        time: spec.run.session.time.get().unwrap_or(SpeedGoal::USUAL_TIME),
        games: None,
    };
    let pair = [0, 1].map(|side| Variant { engine: &engines[side], overrides: &[] });
    charging::warn_of_threads(&engines, control);
    let (comparison, mut speed) = (Comparison { pair, goal, sample: Default::default() }, None);
    meter.compare(vec![comparison], |_, _, result| speed = result)?;
    let (names, speed) =
        (pair.map(|side| side.engine.name.clone()), speed.context("no round was timed")?);
    Ok(SpeedFindings::new(names, speed, goal.precision, spec.min_ratio.get(), seed))
}
