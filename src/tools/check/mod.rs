//! `plylab check`: what is wrong with an engine, each finding with the lines that show it.

mod finding;
mod info;
pub mod keys;
mod limits;
mod options;
mod positions;
pub mod prepare;
mod protocol;
mod repeats;
pub mod report;
mod tester;

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

pub use finding::{EngineFinding, FindingKind};
use tester::{EngineLost, Tester};

use crate::control::Control;
use crate::engine::Params;
use crate::game::Limit;
use crate::game::external::External;

/// An engine that has crashed or hung this often is not started again.
const MAX_LOST_PROCESSES: usize = 3;

pub enum CheckedEngine {
    /// It is checked through its UCI side, as a GUI would meet it.
    Builtin(Box<Params>),
    /// As its tokens gave it: the check finds or builds the program itself.
    External(Box<External>),
}

pub struct CheckRequest {
    pub engine: CheckedEngine,
    /// For the searches whose lines are judged. If it is not set, a small depth is chosen.
    pub limit: Limit,
    /// The bench signature that it must have.
    pub bench: Option<u64>,
    /// The longest silence before a reply.
    pub timeout: Duration,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckResult {
    /// Its faults, one for each kind, in the order found.
    #[serde(rename = "findings")]
    pub faults: Vec<EngineFinding>,
    /// The same for its warnings.
    pub warnings: Vec<EngineFinding>,
    /// False if the check ended early, because the engine never said `uciok`, or crashed or hung three times.
    pub complete: bool,
    /// The number of searches made, and its bench signature.
    pub searches: u64,
    pub bench: Option<u64>,
}

impl CheckResult {
    pub fn passed(&self) -> bool {
        self.faults.is_empty()
    }
}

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
pub fn check_engine(mut request: CheckRequest, control: &Control) -> Result<CheckResult> {
    if let CheckedEngine::External(external) = &mut request.engine {
        external.find_or_build(control)?;
    }
    let mut tester = Tester::new(request, &control.cancel);
    if !survives(protocol::greeting(&mut tester))? {
        return Ok(tester.into_result(false));
    }
    let mut lost = 0;
    for (subject, step) in STEPS {
        if lost == MAX_LOST_PROCESSES {
            return Ok(tester.into_result(false));
        }
        control.tell(format_args!("checking {subject}"));
        lost += usize::from(!survives(step(&mut tester))?);
    }
    Ok(tester.into_result(true))
}

fn survives(step: Result<()>) -> Result<bool> {
    match step {
        Err(error) if error.is::<EngineLost>() => Ok(false),
        other => other.map(|()| true),
    }
}
