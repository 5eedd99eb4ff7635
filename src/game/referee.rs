//! Plays one game between two players, by shakmaty's rules and not by either engine's.

mod mating;

use std::time::Duration;

use anyhow::Result;
use shakmaty::{ByColor, Chess, Color, Move, Position};

use super::adjudication::{Decision, Streaks, Syzygy};
use super::clock::Clock;
use super::record::game_hash;
use super::{Effort, Ending, FaultKind, Game, GameSummary, Limit, Override, Player, Ply};
use super::{IllegalPvs, PlayError, Rules, Start, Turn};
use crate::chess::{self, Opening, position_key};
use crate::engine::Iteration;

pub struct Referee {
    rules: Rules,
    syzygy: Option<Syzygy>,
}

pub struct Side<'a> {
    pub player: &'a mut dyn Player,
    pub limit: Limit,
    pub overrides: &'a [Override],
}

/// A game in progress.
#[derive(Default)]
struct GameState {
    position: Chess,
    moves: Vec<Move>,
    /// The positions since the last capture or pawn move, the present one last.
    seen: Vec<u64>,
    plies: Vec<Ply>,
    effort: ByColor<Effort>,
    search_output: Vec<String>,
    time_left: Vec<Duration>,
}

impl Referee {
    pub fn new(rules: Rules) -> Result<Self> {
        let syzygy = rules.syzygy.as_deref().map(Syzygy::open).transpose()?;
        Ok(Self { rules, syzygy })
    }

    /// An engine's fault ends the game and is scored; any other error is handed on.
    pub fn play(&self, start: &Start, mut sides: ByColor<&mut Side>) -> Result<Game, PlayError> {
        std::thread::sleep(self.rules.wait);
        let opening = start.opening()?;
        let mut game = GameState::new(&opening);
        let (mut fault, mut drawn_fault) = (None, None);
        let (ending, winner) = match self.play_out(&opening, &mut game, &mut sides) {
            Ok(decision) => decision,
            Err((side, PlayError::Fault(its_fault))) => {
                let kind = fault.insert(its_fault).kind;
                let loses = kind != FaultKind::TimeLoss || mating::can_mate(&game.position, !side);
                drawn_fault = (!loses).then_some(side.fold_wb(0, 1));
                (Ending::Fault(kind), loses.then_some(!side))
            }
            Err((_, error)) => return Err(error),
        };
        let white_half_points = winner.map_or(1, |winner| winner.fold_wb(2, 0));
        let keep_traffic = fault.is_some() || self.rules.engine_log;
        let [white, black] = [sides.white, sides.black].map(|side| {
            let IllegalPvs { count, example } = side.player.illegal_pvs();
            (count, if keep_traffic { example + &side.player.transcript() } else { example })
        });
        Ok(Game {
            summary: GameSummary {
                white_half_points,
                ending,
                effort: [game.effort.white, game.effort.black],
                hash: game_hash(start, &game.plies, white_half_points),
                drawn_fault,
                illegal_pvs: [white.0, black.0],
            },
            start: start.clone(),
            plies: game.plies,
            fault,
            transcripts: [white.1, black.1],
            search_output: game.search_output,
            time_left: game.time_left,
        })
    }

    fn play_out(
        &self,
        opening: &Opening,
        game: &mut GameState,
        sides: &mut ByColor<&mut Side>,
    ) -> Result<Decision, (Color, PlayError)> {
        for color in [Color::White, Color::Black] {
            let Side { player, overrides, .. } = &mut sides[color];
            player.new_game(&opening.start, overrides).map_err(|error| (color, error))?;
        }
        let mut clocks = ByColor::new_with(|color| Clock::new(sides[color].limit, &self.rules));
        let mut streaks = Streaks::default();
        let mut by_scores = None;
        loop {
            let color = game.position.turn();
            let blame = |error| (color, error);
            if let Some(decision) = self.judge(game).map_err(blame)?.or(by_scores) {
                return Ok(decision);
            }
            let turn = Turn {
                moves: &game.moves,
                limits: clocks[color].limits(color, &clocks[!color]),
                allowed: clocks[color].allowed(),
            };
            let reply = sides[color].player.think(&turn, None);
            if self.rules.search_output {
                game.search_output.push(sides[color].player.search_output());
            }
            let reply = reply.map_err(blame)?;
            let played = check_reply(&reply, &game.position, turn.allowed).map_err(blame)?;
            clocks[color].charge(reply.elapsed);
            clocks.white.cancel_common_debt(&mut clocks.black);
            game.time_left.extend(self.rules.search_output.then(|| clocks[color].remaining));
            game.effort[color] += Effort::from(&reply);
            game.plies.push(Ply::new(played, &reply));
            game.play(played);
            by_scores = streaks.judge(&self.rules, &game.position, reply.score);
        }
    }

    fn judge(&self, game: &GameState) -> Result<Option<Decision>, PlayError> {
        let is_allowed = |most| game.position.board().occupied().count() <= most;
        match (game.decision(), &self.syzygy) {
            (None, Some(syzygy)) if self.rules.syzygy_pieces.is_none_or(is_allowed) => {
                Ok(syzygy.judge(&game.position)?)
            }
            (decision, _) => Ok(decision),
        }
    }
}

/// The move of a reply that came in time and is legal.
pub(super) fn check_reply(
    reply: &Iteration,
    position: &Chess,
    allowed: Option<Duration>,
) -> Result<Move, PlayError> {
    if let Some(allowed) = allowed.filter(|&allowed| reply.elapsed > allowed) {
        let (took, had) = (reply.elapsed.as_millis(), allowed.as_millis());
        let detail = format!("took {took} ms and had {had} ms, margin included");
        return Err(PlayError::fault(FaultKind::TimeLoss, detail));
    }
    let detail = || format!("{} is illegal in {}", reply.best, chess::fen(position));
    reply.best.to_move(position).map_err(|_| PlayError::fault(FaultKind::IllegalMove, detail()))
}

impl GameState {
    fn new(opening: &Opening) -> Self {
        let seen = vec![position_key(&opening.start)];
        let mut game = Self { position: opening.start.clone(), seen, ..Self::default() };
        opening.moves.iter().for_each(|&book_move| game.play(book_move));
        game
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
