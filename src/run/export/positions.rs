//! A run's positions as `FEN | score | result` lines, for training an evaluation.

use std::io::Write;

use anyhow::Result;
use shakmaty::{Chess, Move, Position};

use super::ChosenGames;
use crate::chess::{SearchScore, fen};
use crate::control::Control;
use crate::game::Ply;
use crate::input::words::many;

/// The score of giving mate; each ply until then takes one off.
const MATE: i32 = 32_000;

/// The positions that are left out unless they are asked for.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum PositionKind {
    /// A book move follows, so no engine gave a score. It is written as 0.
    Book,
    /// The side to move is in check.
    Checks,
    /// A capture follows.
    Captures,
    Mates,
    /// A fault decided the game, so its result says nothing of its positions.
    Faults,
}

/// Scores and results are from White's side.
pub fn positions(
    games: &ChosenGames,
    kept: &[PositionKind],
    out: &mut impl Write,
    control: &Control,
) -> Result<()> {
    let (mut unscored, mut doubled_games, mut last_hash) = (0, 0, None);
    games.each(|listed| {
        let game = listed.game;
        let is_doubled = last_hash.replace(game.summary.hash) == Some(game.summary.hash);
        doubled_games += u64::from(is_doubled && listed.game_in_pair == 2);
        if game.fault.is_some() && !kept.contains(&PositionKind::Faults) {
            return Ok(());
        }
        let result = ["0.0", "0.5", "1.0"][usize::from(game.summary.white_half_points.min(2))];
        let (mut position, moves) = game.line()?;
        let book = game.start.book_moves.iter().map(|_| None);
        for (played, ply) in moves.into_iter().zip(book.chain(game.plies.iter().map(Some))) {
            match ply.map_or(Some(SearchScore::Centipawns(0)), Ply::score) {
                None => unscored += 1,
                Some(score) if kinds(&position, played, ply).all(|kind| kept.contains(&kind)) => {
                    let score = position.turn().fold_wb(1, -1) * number(score);
                    writeln!(out, "{} | {score} | {result}", fen(&position))?;
                }
                Some(_) => {}
            }
            position.play_unchecked(played);
        }
        Ok(())
    })?;
    if unscored > 0 {
        let positions = many(unscored, "position");
        control.warn(format_args!("left out {positions} for which the engine gave no score"));
    }
    if doubled_games > 0 {
        control.warn(format_args!(
            "{} played the same game twice, so its positions come twice; play a match of one \
             engine against itself with --each-opening-once",
            many(doubled_games, "pair")
        ));
    }
    Ok(())
}

fn kinds(position: &Chess, played: Move, ply: Option<&Ply>) -> impl Iterator<Item = PositionKind> {
    let kinds = [
        (PositionKind::Book, ply.is_none()),
        (PositionKind::Checks, position.is_check()),
        (PositionKind::Captures, played.is_capture()),
        (PositionKind::Mates, matches!(ply.and_then(Ply::score), Some(SearchScore::Mate(_)))),
    ];
    kinds.into_iter().filter_map(|(kind, applies)| applies.then_some(kind))
}

fn number(score: SearchScore) -> i32 {
    match score {
        SearchScore::Centipawns(centipawns) => centipawns,
        SearchScore::Mate(moves) if moves > 0 => MATE - (2 * moves - 1),
        SearchScore::Mate(moves) => -MATE - 2 * moves,
    }
}
