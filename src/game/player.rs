//! The interface between the referee and whatever chooses moves.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};
use strum::IntoStaticStr;

use crate::chess::fen;
use crate::engine::{BestLine, Iteration, Limits};
use crate::process::{CpuTime, thread_cpu_time};
use crate::uci::client::SearchReport;

/// A setting that differs from job to job, as in a sweep: (`null_move.r`, `3`) or
/// (`option.Hash`, `16`). The value needs no file.
pub type Override = (String, String);

/// The built-in engine or a UCI process. One player serves many games, on one thread.
pub trait Player {
    /// Forgets every earlier game and takes these overrides in place of the last ones.
    fn new_game(&mut self, start: &Chess, overrides: &[Override]) -> Result<(), PlayError>;

    /// Chooses a move, which the caller checks. `watch` sees each iteration on the way.
    fn think(
        &mut self,
        turn: &Turn,
        watch: Option<&mut dyn FnMut(&Iteration)>,
    ) -> Result<Iteration, PlayError>;

    /// What was said to and by the engine in this game, standard error included.
    fn transcript(&mut self) -> String {
        String::new()
    }

    /// The lines that the engine printed in its last search.
    fn search_output(&mut self) -> String {
        String::new()
    }

    /// That of its last search, if it has one without printing it.
    fn last_line(&self) -> Option<BestLine> {
        None
    }

    /// The finished iterations of that search, if `watch` sees unfinished ones too.
    fn iterations(&mut self) -> Option<Vec<Iteration>> {
        None
    }

    /// Those of this game, asked for once at its end.
    fn illegal_pvs(&mut self) -> IllegalPvs {
        IllegalPvs::default()
    }

    /// CPU time used so far, where the system tells. Only the difference between two readings in
    /// one game, on the thread that plays it, has a meaning.
    fn cpu_time(&self) -> Option<CpuTime> {
        thread_cpu_time()
    }
}

pub struct Turn<'a> {
    /// Every move since the start; each turn of a game extends the list of the one before.
    pub moves: &'a [Move],
    pub limits: Limits,
    /// How long the reply may take before the game is lost on time; `None` with no clock.
    pub allowed: Option<Duration>,
}

/// Why a player has no move.
#[derive(Debug, derive_more::From)]
pub enum PlayError {
    /// The engine's own doing: it loses the game.
    Fault(Fault),
    /// The run is stopping; the game is dropped.
    Cancelled,
    /// No fault of the engine's, so never scored: the run breaks off.
    Harness(anyhow::Error),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub detail: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum FaultKind {
    Crash,
    Timeout,
    TimeLoss,
    IllegalMove,
}

impl PlayError {
    pub fn fault(kind: FaultKind, detail: impl Into<String>) -> Self {
        Self::Fault(Fault { kind, detail: detail.into() })
    }

    /// For where no game is scored.
    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::Fault(Fault { kind, detail }) => anyhow::anyhow!("{}: {detail}", kind.name()),
            Self::Cancelled => crate::control::Cancelled.into(),
            Self::Harness(error) => error,
        }
    }
}

impl FaultKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The searches of a game whose principal variation has an illegal move. Only a search's last line
/// is replayed, which keeps the cost to a small share of the runner's.
#[derive(Debug, Default)]
pub struct IllegalPvs {
    pub count: u32,
    /// The first of them, as a line for the game's transcript.
    pub example: String,
}

impl IllegalPvs {
    /// Takes in a search of `position`.
    pub fn add(&mut self, position: &Chess, report: &SearchReport) {
        let mut reached = position.clone();
        let is_illegal = |(_, step): &(usize, UciMove)| {
            step.to_move(&reached).map(|legal| reached.play_unchecked(legal)).is_err()
        };
        let Some((ply, step)) = report.pv().enumerate().find(is_illegal) else { return };
        self.count += 1;
        if self.example.is_empty() {
            let line: String = report.pv().take(ply + 1).map(|step| format!(" {step}")).collect();
            self.example = format!("# {step} is illegal in pv{line}, from {}\n", fen(position));
        }
    }
}
