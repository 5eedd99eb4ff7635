//! Openings packed end to end, at about 30 bytes for a position and 2 for a move.

use std::collections::HashSet;

use shakmaty::packed::PackedSetup;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position};

use crate::chess::{Opening, position_key};
use crate::game::openings::{PackedMove, unpack_line};

/// Each entry is a byte for the castling mode and the length of the packed start, that start, and
/// the moves.
#[derive(Default)]
pub struct OpeningList {
    pub bytes: Vec<u8>,
    starts: Vec<usize>,
}

const CHESS960: u8 = 0x80;

impl OpeningList {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn get(&self, index: usize) -> Opening {
        let end = self.starts.get(index + 1).copied().unwrap_or(self.bytes.len());
        unpack(&self.bytes[self.starts[index]..end]).expect("only legal openings are packed")
    }

    fn push(&mut self, opening: &Opening) {
        let setup = opening.start.to_setup(EnPassantMode::Legal);
        let start = PackedSetup::pack_standard(&setup).expect("every legal position packs");
        let mode = if opening.start.castles().mode().is_chess960() { CHESS960 } else { 0 };
        self.starts.push(self.bytes.len());
        self.bytes.push(mode | start.as_bytes().len() as u8);
        self.bytes.extend(start.as_bytes());
        self.bytes.extend(opening.moves.iter().flat_map(|&played| PackedMove::new(played).0));
    }
}

fn unpack(entry: &[u8]) -> Option<Opening> {
    let (head, rest) = entry.split_first()?;
    let (start, moves) = rest.split_at(usize::from(head & !CHESS960));
    let setup = PackedSetup::try_from_bytes(start).ok()?.unpack_standard().ok()?;
    let start: Chess = setup.position(CastlingMode::from_chess960(head & CHESS960 != 0)).ok()?;
    let moves = unpack_line(&start, moves.as_chunks().0.iter().copied().map(PackedMove)).ok()?;
    Some(Opening { start, moves })
}

#[derive(Default)]
pub struct ListBuilder {
    list: OpeningList,
    reached: HashSet<u64>,
}

impl ListBuilder {
    /// Fails with the warning for an opening that is of no use.
    pub fn add(&mut self, opening: &Opening) -> Result<(), &'static str> {
        let position = opening.position();
        if position.is_game_over() || position.halfmoves() >= 100 {
            return Err("dropped an opening whose game is already over");
        }
        if !self.reached.insert(position_key(&position)) {
            return Err("dropped an opening that reaches the same position as an earlier one");
        }
        self.list.push(opening);
        Ok(())
    }

    pub fn finish(mut self) -> OpeningList {
        self.list.bytes.shrink_to_fit();
        self.list.starts.shrink_to_fit();
        self.list
    }
}
