//! The built-in book for Chess960: every start, followed by every pair of first pawn moves.

use std::sync::LazyLock;

use shakmaty::{Chess, Color, File, Move, Rank, Role, Square};

use crate::chess::{Opening, parse_fen};

pub const STARTS: usize = 960;
const PAWN_MOVES: usize = 16;
pub const LEN: usize = STARTS * PAWN_MOVES * PAWN_MOVES;
/// Stands for the book in its hash; other openings would need another name.
pub const NAME: &str = "960 starts, 16 by 16 pawn moves";

/// The pawn moves are always legal: only a king in a corner could be checked or have its pawn
/// pinned this early, and a king starts between its rooks.
pub fn opening(index: usize) -> Opening {
    // Adding the start's number varies the moves within each lap of the 960 starts.
    let (number, lap) = (index % STARTS, index / STARTS);
    let pair = (lap + 37 * number) % (PAWN_MOVES * PAWN_MOVES);
    let white = pawn_move(Color::White, pair % PAWN_MOVES);
    let black = pawn_move(Color::Black, pair / PAWN_MOVES);
    Opening { start: POSITIONS[number].clone(), moves: vec![white, black] }
}

fn pawn_move(color: Color, choice: usize) -> Move {
    let square = |rank| Square::from_coords(File::ALL[choice / 2], color.relative_rank(rank));
    let (from, to) = (square(Rank::Second), square([Rank::Third, Rank::Fourth][choice % 2]));
    Move::Normal { role: Role::Pawn, from, capture: None, to, promotion: None }
}

/// The starts in Scharnagl's order, where 518 is that of standard chess.
pub static POSITIONS: LazyLock<[Chess; STARTS]> = LazyLock::new(|| {
    std::array::from_fn(|number| {
        let fen = format!("{:#}", cozy_chess::Board::chess960_startpos(number as u32));
        parse_fen(&fen, true).expect("every Chess960 start is legal")
    })
});
