//! What is kept of a game.
//!
//! Runs store these types by field and variant order: add variants at the end, and change nothing
//! else without a new store format. A summary is stored as `stored.rs` says.

mod stored;

use std::ops::AddAssign;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color, Move};
use xxhash_rust::xxh3::xxh3_64;

use super::openings::{PackedMove, Start, unpack_line};
use super::{Fault, FaultKind};
use crate::chess::SearchScore;
use crate::engine::Iteration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Game {
    pub summary: GameSummary,
    pub start: Start,
    /// The moves that the engines chose.
    pub plies: Vec<Ply>,
    /// The fault, if one ended the game.
    pub fault: Option<Fault>,
    /// White's and Black's UCI traffic, if there was a fault or all of it is kept, after the first
    /// illegal principal variation of each.
    pub transcripts: [String; 2],
    /// What the engine printed in each search, a failed last one too, if the rules ask for it. It
    /// is neither stored nor sent from a worker.
    #[serde(skip)]
    pub search_output: Vec<String>,
    /// What each move left on its side's clock, likewise.
    #[serde(skip)]
    pub time_left: Vec<std::time::Duration>,
}

/// As much of a game as statistics need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "stored::StoredSummary", into = "stored::StoredSummary")]
pub struct GameSummary {
    /// 2 for a win, 1 for a draw, 0 for a loss.
    pub white_half_points: u8,
    pub ending: Ending,
    /// White's, then Black's.
    pub effort: [Effort; 2],
    /// Of the start, the moves and the result.
    pub hash: u64,
    /// The side whose fault did not lose, as the other could not have mated. See [`Self::fault`].
    pub drawn_fault: Option<u8>,
    /// How many of White's and of Black's searches ended with an illegal principal variation.
    pub illegal_pvs: [u32; 2],
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    #[default]
    Checkmate,
    Stalemate,
    Repetition,
    FiftyMoves,
    InsufficientMaterial,
    #[strum(serialize = "resign_rule")]
    Resignation,
    #[strum(serialize = "draw_rule")]
    DrawnScores,
    MaxMoves,
    Tablebase,
    Fault(FaultKind),
}

/// Sums over the moves of one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub moves: u64,
    pub depth: u64,
    pub nodes: u64,
    pub micros: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ply {
    played: PackedMove,
    /// Centipawns, or one of the codes below: a third of the bytes of an `Option<SearchScore>`.
    score: i16,
    pub depth: u8,
    pub millis: u32,
}

const NO_SCORE: i16 = i16::MIN;
const MAX_CENTIPAWNS: i32 = 30_000;
/// Mate in n is `MATE - n`; mated in n is `n - MATE`.
const MATE: i32 = 32_000;

impl Ply {
    pub fn new(played: Move, reply: &Iteration) -> Self {
        let longest = MATE - MAX_CENTIPAWNS - 1;
        let score = match reply.score {
            None => NO_SCORE.into(),
            Some(SearchScore::Centipawns(cp)) => cp.clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS),
            Some(SearchScore::Mate(moves)) if moves > 0 => MATE - moves.min(longest),
            Some(SearchScore::Mate(moves)) => -MATE - moves.max(-longest),
        };
        Self {
            played: PackedMove::new(played),
            score: score as i16,
            depth: reply.depth.try_into().unwrap_or(u8::MAX),
            millis: (reply.elapsed.as_secs_f64() * 1000.0).round() as u32,
        }
    }

    pub fn score(&self) -> Option<SearchScore> {
        let code = i32::from(self.score);
        (self.score != NO_SCORE).then(|| match code.abs() {
            0..=MAX_CENTIPAWNS => SearchScore::Centipawns(code),
            _ => SearchScore::Mate(code.signum() * MATE - code),
        })
    }
}

impl Game {
    /// The first position, and every move from it: the book's, then the engines'.
    pub fn line(&self) -> Result<(Chess, Vec<Move>)> {
        let start = crate::chess::parse_fen(&self.start.fen, self.start.chess960)?;
        let moves = unpack_line(&start, packed_line(&self.start, &self.plies))?;
        Ok((start, moves))
    }
}

fn packed_line<'a>(start: &'a Start, plies: &'a [Ply]) -> impl Iterator<Item = PackedMove> + 'a {
    start.book_moves.iter().copied().chain(plies.iter().map(|ply| ply.played))
}

pub(super) fn game_hash(start: &Start, plies: &[Ply], white_half_points: u8) -> u64 {
    let mut bytes = start.fen.as_bytes().to_vec();
    bytes.extend(packed_line(start, plies).flat_map(|played| played.0));
    bytes.push(white_half_points);
    xxh3_64(&bytes)
}

impl GameSummary {
    pub fn winner(&self) -> Option<Color> {
        (self.white_half_points != 1).then(|| Color::from_white(self.white_half_points == 2))
    }

    /// As PGN has it.
    pub fn result(&self) -> &'static str {
        self.winner().map_or("1/2-1/2", |winner| winner.fold_wb("1-0", "0-1"))
    }

    /// The side at fault, 0 for White and 1 for Black, and its fault.
    pub fn fault(&self) -> Option<(usize, FaultKind)> {
        let Ending::Fault(kind) = self.ending else { return None };
        Some((self.drawn_fault.unwrap_or((self.white_half_points == 2).into()).into(), kind))
    }
}

impl Ending {
    pub fn name(self) -> &'static str {
        if let Self::Fault(kind) = self { kind.name() } else { self.into() }
    }

    /// The value of the `Termination` tag, from section 9.8.1 of the PGN standard.
    pub fn termination(self) -> &'static str {
        match self {
            Self::Resignation | Self::DrawnScores | Self::MaxMoves | Self::Tablebase => {
                "adjudication"
            }
            Self::Fault(FaultKind::TimeLoss) => "time forfeit",
            Self::Fault(FaultKind::IllegalMove) => "rules infraction",
            Self::Fault(FaultKind::Crash | FaultKind::Timeout) => "abandoned",
            _ => "normal",
        }
    }
}

impl From<&Iteration> for Effort {
    fn from(reply: &Iteration) -> Self {
        let micros = reply.elapsed.as_micros() as u64;
        Self { moves: 1, depth: reply.depth.into(), nodes: reply.nodes, micros }
    }
}

/// Saturates, since an engine may claim any number of nodes.
impl AddAssign for Effort {
    fn add_assign(&mut self, more: Self) {
        self.moves = self.moves.saturating_add(more.moves);
        self.depth = self.depth.saturating_add(more.depth);
        self.nodes = self.nodes.saturating_add(more.nodes);
        self.micros = self.micros.saturating_add(more.micros);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use shakmaty::Position;

    use super::*;

    #[test]
    fn a_ply_gives_back_its_score_and_a_missing_one_is_not_zero() {
        let played = Chess::default().legal_moves()[0];
        let best = played.to_uci(shakmaty::CastlingMode::Standard);
        let scores = [0, -31, 30_000].map(SearchScore::Centipawns).into_iter();
        for score in scores.chain([1, 9, 0, -4].map(SearchScore::Mate)).map(Some).chain([None]) {
            let reply = Iteration { best, score, depth: 1, nodes: 1, elapsed: Duration::ZERO };
            assert_eq!(Ply::new(played, &reply).score(), score);
        }
    }
}
