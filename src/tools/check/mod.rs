//! `plylab check`: what is wrong with an engine, each finding with the lines that show it.

mod finding;
mod info;
pub mod keys;
mod limits;
mod options;
mod positions;
mod protocol;
mod repeats;
pub mod report;
mod tester;

use std::time::Duration;

use anyhow::Result;

pub use finding::{EngineFinding, FindingKind};
pub(super) use info::SearchRoot;
use keys::EngineCheckSpec;
use report::CheckFindings;
use tester::Tester;

use crate::control::Control;
use crate::game::Limit;
use crate::request::Roster;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// An engine that has crashed or hung this often is not started again.
const MAX_LOST_PROCESSES: usize = 3;

type CheckStep = fn(&mut Tester) -> Result<()>;

const STEPS: [(&str, CheckStep); 10] = [
    ("the UCI exchange", protocol::exchange),
    ("stop", protocol::stop),
    ("time limits", limits::time),
    ("depth and node limits", limits::depth_and_nodes),
    ("searches after ucinewgame", repeats::searches),
    ("principal variations", positions::standard),
    ("a long game", positions::long_game),
    ("quit", protocol::quit),
    ("Chess960", positions::chess960),
    ("the bench", repeats::bench),
];

/// An error means that there was nothing to check: a failed build, no such program, a wrong option.
pub fn check(spec: &EngineCheckSpec, control: &Control) -> Result<CheckFindings> {
    let mut roster = Roster::from(spec.each.engine(&spec.engine, Limit::default())?);
    roster.warnings.iter().for_each(|warning| control.warn(warning));
    let (name, mut engine) = (roster.names().remove(0), roster.engines.remove(0));
    if engine.is_external {
        engine.external.find_or_build(control)?;
    }
    let timeout = spec.timeout.get().unwrap_or(DEFAULT_TIMEOUT);
    let mut tester = Tester::new(engine, timeout, &control.cancel);
    let complete = is_taken_through(&mut tester, control)?;
    Ok(CheckFindings { name, passed: tester.found.faults.is_empty(), complete, ..tester.found })
}

/// False if the later steps were left out.
fn is_taken_through(tester: &mut Tester, control: &Control) -> Result<bool> {
    take_step(tester, protocol::greeting)?;
    if tester.lost_processes > 0 {
        return Ok(false);
    }
    for (subject, step) in STEPS {
        if tester.lost_processes == MAX_LOST_PROCESSES {
            return Ok(false);
        }
        control.tell(format_args!("checking {subject}"));
        take_step(tester, step)?;
    }
    Ok(true)
}

/// A crash or a hang is among the findings, and ends only its step.
fn take_step(tester: &mut Tester, step: CheckStep) -> Result<()> {
    let lost_before = tester.lost_processes;
    step(tester)
        .or_else(|error| if tester.lost_processes > lost_before { Ok(()) } else { Err(error) })
}
