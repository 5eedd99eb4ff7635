//! `plylab speed`, a run's charge for speed, and the bench of any engine.

mod charging;
mod cores;
mod doubts;
mod measuring;
mod meter;

use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub use doubts::Uncharged;

pub(super) use charging::{charges, check_measurable};
pub(super) use measuring::Measuring;

use super::engines;
use super::launch::{open_book, seed_or_drawn};
use crate::control::Control;
use crate::engine::{self, Bench};
use crate::experiment::speed::{DEFAULT_PRECISION, Speed};
use crate::experiment::speed_goal::SpeedGoal;
use crate::game::speed::Variant;
use crate::game::{EngineKind, Limit, Openings, Rules};
use crate::spec::speed::SpeedSpec;
use crate::spec::{Roster, Token};
use meter::{Comparison, SpeedMeter};

/// What `plylab speed` found.
pub struct SpeedResult {
    /// The candidate's and the baseline's.
    pub names: [String; 2],
    pub speed: Speed,
    pub precision: f64,
    pub min_ratio: Option<f64>,
    pub seed: u64,
}

impl SpeedResult {
    /// Whether the whole interval is below the least ratio that was asked for.
    pub fn is_too_slow(&self) -> bool {
        self.min_ratio.is_some_and(|least| self.speed.ratio.high < least)
    }
}

pub fn compare(spec: &SpeedSpec, control: &Control) -> Result<SpeedResult> {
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
    Ok(SpeedResult {
        names: pair.map(|side| side.engine.name.clone()),
        speed: speed.context("no round was timed")?,
        precision: goal.precision,
        min_ratio: spec.min_ratio.get(),
        seed,
    })
}

/// An external engine's time is that of its whole process, start included.
pub fn bench(tokens: &[String], control: &Control) -> Result<Bench> {
    let roster = Roster::read(&[], &[Token::list(tokens)], Limit::default())?;
    let (limit, is_external) = (roster.engines[0].limit, roster.engines[0].is_external);
    ensure!(!limit.is_set(), "{limit} has no effect on this command; drop it");
    if is_external
        && let EngineKind::External(external) =
            engines::prepare_one(&Token::list(tokens), control)?.kind
    {
        if Token::list(tokens).iter().any(|token| token.setting().0.starts_with("option.")) {
            control.warn("an engine's bench runs with its default options");
        }
        let began = Instant::now();
        let nodes = external.bench_nodes(Rules::default().timeout(), &control.cancel)?;
        return Ok(Bench { nodes, elapsed: began.elapsed() });
    }
    engine::bench(&engines::builtin_params(roster, control)?[0])
}
