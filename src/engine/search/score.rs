//! Scores inside the search: centipawns, and mates counted in plies from the root.

use crate::chess::SearchScore;

/// No line is searched further than this.
pub const MAX_PLY: usize = 127;
pub const DRAW: i32 = 0;
pub const MATE: i32 = 32_000;
pub const INFINITE: i32 = MATE + 1;
/// Any score from here up is a mate.
pub const MATE_BOUND: i32 = MATE - 2 * MAX_PLY as i32;

#[inline]
pub fn mated_at(ply: usize) -> i32 {
    ply as i32 - MATE
}

#[inline]
pub fn is_mate(score: i32) -> bool {
    score.abs() >= MATE_BOUND
}

pub fn reported(score: i32) -> SearchScore {
    if is_mate(score) {
        SearchScore::Mate(score.signum() * ((MATE - score.abs() + 1) / 2))
    } else {
        SearchScore::Centipawns(score)
    }
}
