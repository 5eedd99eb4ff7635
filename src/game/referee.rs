//! Plays one game between two players, by shakmaty's rules and not by either engine's.

use std::time::Duration;

use anyhow::Result;
use shakmaty::{ByColor, Chess, Color, Move, Position};

use super::adjudication::{Decision, Streaks, Tables};
use super::clock::Clock;
use super::record::game_hash;
use super::{Effort, Ending, Fault, FaultKind, Game, GameSummary, Limit, Override, Player, Ply};
use super::{Rules, Start, Trouble, Turn};
use crate::chess::{self, Opening, position_key};
use crate::engine::Iteration;

pub struct Referee {
    rules: Rules,
    tables: Option<Tables>,
}

pub struct Side<'a> {
    pub player: &'a mut dyn Player,
    pub limit: Limit,
    pub overrides: &'a [Override],
}

/// A game in progress.
struct Table {
    position: Chess,
    moves: Vec<Move>,
    /// The positions since the last capture or pawn move, the present one last.
    seen: Vec<u64>,
    plies: Vec<Ply>,
    effort: ByColor<Effort>,
}

impl Referee {
    pub fn new(rules: Rules) -> Result<Self> {
        let tables = rules.syzygy.as_deref().map(Tables::open).transpose()?;
        Ok(Self { rules, tables })
    }

    /// An engine's fault loses it the game; any other trouble is handed on, and nothing is scored.
    pub fn play(&self, start: &Start, mut sides: ByColor<&mut Side>) -> Result<Game, Trouble> {
        let opening = start.opening().map_err(Trouble::Harness)?;
        let mut table = Table::new(&opening);
        let ((ending, winner), fault) = match self.play_out(&opening, &mut table, &mut sides) {
            Ok(decision) => (decision, None),
            Err((side, Trouble::Fault(fault))) => {
                ((Ending::Fault(fault.kind), Some(!side)), Some(fault))
            }
            Err((_, trouble)) => return Err(trouble),
        };
        let white_half_points = winner.map_or(1, |winner| winner.fold_wb(2, 0));
        let keep_traffic = fault.is_some() || self.rules.engine_log;
        Ok(Game {
            summary: GameSummary {
                white_half_points,
                ending,
                effort: [table.effort.white, table.effort.black],
                hash: game_hash(start, &table.plies, white_half_points),
            },
            start: start.clone(),
            plies: table.plies,
            fault,
            transcripts: [sides.white, sides.black]
                .map(|side| if keep_traffic { side.player.transcript() } else { String::new() }),
        })
    }

    fn play_out(
        &self,
        opening: &Opening,
        table: &mut Table,
        sides: &mut ByColor<&mut Side>,
    ) -> Result<Decision, (Color, Trouble)> {
        for color in [Color::White, Color::Black] {
            let Side { player, overrides, .. } = &mut sides[color];
            player.new_game(&opening.start, overrides).map_err(|trouble| (color, trouble))?;
        }
        let mut clocks = ByColor::new_with(|color| Clock::new(sides[color].limit));
        let margin = Duration::from_millis(self.rules.time_margin_ms);
        let mut streaks = Streaks::default();
        let mut by_scores = None;
        loop {
            let color = table.position.turn();
            let blame = |trouble| (color, trouble);
            if let Some(decision) = self.judge(table).map_err(blame)?.or(by_scores) {
                return Ok(decision);
            }
            let turn = Turn {
                moves: &table.moves,
                limits: clocks[color].limits(color, &clocks[!color]),
                allowed: clocks[color].allowed().map(|time| time + margin),
            };
            let reply = sides[color].player.think(&turn, None).map_err(blame)?;
            let played = check_reply(&reply, &table.position, turn.allowed)
                .map_err(|fault| blame(Trouble::Fault(fault)))?;
            clocks[color].charge(reply.elapsed);
            table.effort[color] += Effort::from(&reply);
            table.plies.push(Ply::new(played, &reply));
            table.play(played);
            by_scores = streaks.judge(&self.rules, &table.position, reply.score);
        }
    }

    fn judge(&self, table: &Table) -> Result<Option<Decision>, Trouble> {
        match (table.decision(), &self.tables) {
            (None, Some(tables)) => tables.judge(&table.position).map_err(Trouble::Harness),
            (decision, _) => Ok(decision),
        }
    }
}

/// The move of a reply that came in time and is legal.
pub(super) fn check_reply(
    reply: &Iteration,
    position: &Chess,
    allowed: Option<Duration>,
) -> Result<Move, Fault> {
    if let Some(allowed) = allowed.filter(|&allowed| reply.elapsed > allowed) {
        let (took, had) = (reply.elapsed.as_millis(), allowed.as_millis());
        let detail = format!("took {took} ms and had {had} ms, margin included");
        return Err(Fault { kind: FaultKind::TimeLoss, detail });
    }
    reply.best.to_move(position).map_err(|_| Fault {
        kind: FaultKind::IllegalMove,
        detail: format!("{} is illegal in {}", reply.best, chess::fen(position)),
    })
}

impl Table {
    fn new(opening: &Opening) -> Self {
        let mut table = Self {
            position: opening.start.clone(),
            moves: Vec::with_capacity(256),
            seen: vec![position_key(&opening.start)],
            plies: Vec::with_capacity(256),
            effort: ByColor::default(),
        };
        opening.moves.iter().for_each(|&book_move| table.play(book_move));
        table
    }

    fn play(&mut self, played: Move) {
        self.position.play_unchecked(played);
        self.moves.push(played);
        if played.is_zeroing() {
            self.seen.clear();
        }
        self.seen.push(position_key(&self.position));
    }

    /// Mate comes first: it stands even on the hundredth half-move.
    fn decision(&self) -> Option<Decision> {
        let position = &self.position;
        let no_moves = position.legal_moves().is_empty();
        let draw = if no_moves && position.is_check() {
            return Some((Ending::Checkmate, Some(!position.turn())));
        } else if no_moves {
            Ending::Stalemate
        } else if position.is_insufficient_material() {
            Ending::InsufficientMaterial
        } else if self.seen.iter().filter(|&seen| Some(seen) == self.seen.last()).count() >= 3 {
            Ending::Repetition
        } else if position.halfmoves() >= 100 {
            Ending::FiftyMoves
        } else {
            return None;
        };
        Some((draw, None))
    }
}

#[cfg(test)]
mod tests;
