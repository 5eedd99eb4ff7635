//! The default book as the binary holds it: a byte for each move, read without any loading.

use shakmaty::{Chess, Move, MoveList, Position};

use crate::chess::Opening;

/// The length of every line, each from the standard start.
pub const PLIES: usize = 10;
pub const DEFAULT_BOOK: &[u8] = include_bytes!("default.bin");
pub const LEN: usize = DEFAULT_BOOK.len() / PLIES;

pub fn opening(index: usize) -> Opening {
    let mut position = Chess::default();
    let moves = DEFAULT_BOOK[index * PLIES..][..PLIES].iter().map(|&place| {
        let played = sorted_moves(&position)[usize::from(place)];
        position.play_unchecked(played);
        played
    });
    Opening { start: Chess::default(), moves: moves.collect() }
}

/// Each move's place among the legal ones.
pub fn encode(moves: &[Move]) -> Vec<u8> {
    let mut position = Chess::default();
    let places = moves.iter().map(|&played| {
        let place = sorted_moves(&position).iter().take_while(|&&legal| legal != played).count();
        position.play_unchecked(played);
        place as u8
    });
    places.collect()
}

/// In an order of our own, which no update of the move generator can change.
fn sorted_moves(position: &Chess) -> MoveList {
    let mut moves = position.legal_moves();
    moves.sort_unstable_by_key(|legal| (legal.from(), legal.to(), legal.promotion()));
    moves
}
