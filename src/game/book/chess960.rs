//! The built-in book for Chess960: every start, followed by every pair of first pawn moves.

use shakmaty::{Board, CastlingMode, Chess, Color, File, Move, Rank, Role, Setup, Square};

use crate::chess::Opening;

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
    Opening { start: start(number), moves: vec![white, black] }
}

fn pawn_move(color: Color, choice: usize) -> Move {
    let square = |rank| Square::from_coords(File::ALL[choice / 2], color.relative_rank(rank));
    let (from, to) = (square(Rank::Second), square([Rank::Third, Rank::Fourth][choice % 2]));
    Move::Normal { role: Role::Pawn, from, capture: None, to, promotion: None }
}

/// The start with this number in Scharnagl's scheme, where 518 is that of standard chess.
pub fn start(number: usize) -> Chess {
    let mut board = Board::default();
    for (file, role) in File::ALL.into_iter().zip(back_rank(number)) {
        for color in Color::ALL {
            board.set_piece_at(Square::from_coords(file, color.backrank()), role.of(color));
        }
    }
    let setup = Setup { castling_rights: board.rooks(), board, ..Setup::initial() };
    setup.position(CastlingMode::Chess960).expect("every Chess960 start is legal")
}

/// Builds the rank from the inside out, inserting each piece at its place among those so far.
fn back_rank(number: usize) -> Vec<Role> {
    const KNIGHTS: [(usize, usize); 10] =
        [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4)];
    let (light, dark) = (number % 4 * 2 + 1, number / 4 % 4 * 2);
    let (queen, knights) = (number / 16 % 6, KNIGHTS[number / 96]);
    let mut rank = vec![Role::Rook, Role::King, Role::Rook];
    rank.insert(knights.0, Role::Knight);
    rank.insert(knights.1, Role::Knight);
    rank.insert(queen, Role::Queen);
    rank.insert(light.min(dark), Role::Bishop);
    rank.insert(light.max(dark), Role::Bishop);
    rank
}
