//! Jobs and their results.
//!
//! Runs store `Outcome` and `Played` by variant order: add variants at the end.

use serde::{Deserialize, Serialize};

use crate::game::why::Question;
use crate::game::{EngineSpec, Game, GameSummary, Override, Rules, Solution, Start};

/// The key of an override that sets a seat's node limit for one pair.
pub(super) const NODES: &str = "nodes";

/// A run that an executor has opened. An earlier run has a lower number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(pub(super) u64);

/// What all the jobs of a run share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub engines: Vec<EngineSpec>,
    pub rules: Rules,
}

impl Setup {
    /// The cores that one job takes: only one engine thinks at a time.
    pub fn cores_per_job(&self) -> usize {
        let most = self.engines.iter().map(EngineSpec::threads).max().unwrap_or(1);
        most.max(self.rules.varied_threads)
    }

    /// Whether any engine plays under a clock.
    pub fn is_timed(&self) -> bool {
        self.engines.iter().any(|engine| engine.limit.is_timed())
    }
}

/// An engine of the setup, with the values that this job changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub engine: usize,
    pub overrides: Vec<Override>,
}

impl Seat {
    pub fn plain(engine: usize) -> Self {
        Self { engine, overrides: Vec::new() }
    }

    /// The node limit that it has in place of its engine's.
    pub fn nodes(&self) -> Option<u64> {
        self.overrides.iter().find(|(key, _)| key == NODES)?.1.parse().ok()
    }

    pub fn set_nodes(&mut self, nodes: u64) {
        *self = self.without_nodes();
        self.overrides.push((NODES.to_owned(), nodes.to_string()));
    }

    /// A node limit that varies from pair to pair makes no other engine.
    pub fn without_nodes(&self) -> Self {
        let others = self.overrides.iter().filter(|(key, _)| key != NODES);
        Self { engine: self.engine, overrides: others.cloned().collect() }
    }
}

/// An experiment names an opening by its number in the run; a ticket carries the opening itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job<Opening = u64> {
    /// Two games from one opening; the first seat is White in the first.
    Pair {
        seats: [Seat; 2],
        opening: Opening,
    },
    Solve {
        engine: usize,
        position: Start,
        why: Option<Box<Question>>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub index: u64,
    pub job: Job<Start>,
    /// Where a pair's second game starts, if not where its first does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_opening: Option<Start>,
}

impl Ticket {
    pub fn new(index: u64, job: Job<Start>) -> Self {
        Self { index, job, second_opening: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Done {
    pub index: u64,
    pub played: Played,
}

/// All that a job produced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Played {
    Pair { seats: [Seat; 2], games: Box<[Game; 2]> },
    Solved { engine: usize, solution: Box<Solution> },
}

/// As much of a result as an experiment needs: no moves and no transcripts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Pair(PairSummary),
    Solved(Solution),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PairSummary(pub [GameSummary; 2]);

impl Played {
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Pair { games, .. } => {
                Outcome::Pair(PairSummary(games.each_ref().map(|game| game.summary)))
            }
            Self::Solved { solution, .. } => {
                Outcome::Solved(Solution { transcript: String::new(), ..(**solution).clone() })
            }
        }
    }
}

impl PairSummary {
    /// The first seat's half points in each game.
    pub fn half_points(&self) -> [u8; 2] {
        [self.0[0].white_half_points, 2 - self.0[1].white_half_points]
    }

    pub fn is_same_game_twice(&self) -> bool {
        self.0[0].hash == self.0[1].hash && self.0[0].fault().is_none()
    }

    /// Two games that differ, with these half points for the first seat.
    #[cfg(test)]
    pub fn drawn_up(half_points: [u8; 2]) -> Self {
        let game = |white_half_points, hash| GameSummary {
            white_half_points,
            hash,
            ..GameSummary::default()
        };
        Self([game(half_points[0], 0), game(2 - half_points[1], 1)])
    }
}
