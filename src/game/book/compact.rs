//! A book as the binary holds it: a byte for each move, read without any loading.

use shakmaty::{Chess, Move, Position};

use crate::chess::Opening;

/// The length of every line, each from the standard start.
pub const PLIES: usize = 10;
pub const DEFAULT_BOOK: &[u8] = include_bytes!("default.bin");
pub const UNBALANCED_BOOK: &[u8] = include_bytes!("unbalanced.bin");

pub fn opening(book: &[u8], index: usize) -> Opening {
    let mut position = Chess::default();
    let moves = book[index * PLIES..][..PLIES].iter().map(|&place| {
        let mut legal = position.legal_moves();
        let played = *legal.select_nth_unstable_by_key(usize::from(place), rank).1;
        position.play_unchecked(played);
        played
    });
    Opening { start: Chess::default(), moves: moves.collect() }
}

/// Each move's place among the legal ones.
pub fn encode(moves: &[Move]) -> Vec<u8> {
    let mut position = Chess::default();
    let places = moves.iter().map(|&played| {
        let place =
            position.legal_moves().iter().filter(|legal| rank(legal) < rank(&played)).count();
        position.play_unchecked(played);
        place as u8
    });
    places.collect()
}

/// An order of our own, which no update of the move generator can change.
fn rank(legal: &Move) -> u32 {
    let (from, promotion) =
        (legal.from().map_or(0, u32::from), legal.promotion().map_or(0, u32::from));
    from << 16 | u32::from(legal.to()) << 8 | promotion
}
