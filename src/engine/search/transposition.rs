//! The transposition table (TT, or hash table): the results of earlier searches, by Zobrist key.

use std::hint::black_box;

use anyhow::{Result, anyhow};

use super::score::is_mate;
use crate::engine::Params;
use crate::engine::board::SearchMove;
use crate::engine::cpu::prefetch;

/// A table must leave as much memory again as it takes, within these bounds. Rust aborts when an
/// ordinary allocation fails, and the engine's other tables and its thread's stack are yet to come.
const MIN_SPARE_MB: usize = 8;
const MAX_SPARE_MB: usize = 160;

/// A fail high gives a lower bound on the true score, and a fail low an upper bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Lower = 1,
    Upper = 2,
    Exact = 3,
}

impl Bound {
    #[inline]
    pub fn of(score: i32, alpha: i32, beta: i32) -> Self {
        match score {
            _ if score >= beta => Self::Lower,
            _ if score > alpha => Self::Exact,
            _ => Self::Upper,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TtEntry {
    pub best: SearchMove,
    pub score: i32,
    pub bound: Bound,
    pub depth: i32,
    /// The static evaluation, which saves working it out again.
    pub eval: i32,
}

impl TtEntry {
    /// Whether the true score is known to lie outside the window, or known exactly.
    #[inline]
    pub fn cuts_off(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::Lower => self.score >= beta,
            Bound::Upper => self.score <= alpha,
            Bound::Exact => true,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct PackedEntry {
    key_bits: u16,
    best: SearchMove,
    score: i16,
    eval: i16,
    depth: u8,
    /// The bound in the two lowest bits, or zero when empty; above them, the table's age.
    age_and_bound: u8,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket([PackedEntry; 3]);

pub struct TranspositionTable {
    buckets: Vec<Bucket>,
    /// Rises by four with each search, which leaves the two bits of the bound free.
    age: u8,
    /// An entry of this search stays if it is deeper by more than this than a new one of its position.
    pub replace_margin: i32,
}

impl TranspositionTable {
    pub fn new(params: &Params) -> Result<Self> {
        let size_mb = params.hash_size_mb as usize;
        let count = size_mb * ((1 << 20) / size_of::<Bucket>());
        let (mut buckets, mut spare) = (Vec::new(), Vec::<u8>::new());
        buckets
            .try_reserve_exact(count)
            .and_then(|()| spare.try_reserve_exact(size_mb.clamp(MIN_SPARE_MB, MAX_SPARE_MB) << 20))
            .map_err(|_| {
                anyhow!(
                    "not enough memory for hash.size_mb={size_mb}, which every engine on every \
                     thread takes for itself; lower it, or use fewer threads"
                )
            })?;
        // An allocation that nothing reads may otherwise be optimised away.
        drop(black_box(spare));
        buckets.resize(count, Bucket::default());
        Ok(Self { buckets, age: 0, replace_margin: params.hash_replace_margin })
    }

    pub fn clear(&mut self) {
        self.buckets.fill(Bucket::default());
        self.age = 0;
    }

    pub fn start_search(&mut self) {
        self.age = self.age.wrapping_add(4);
    }

    #[inline]
    fn index(&self, key: u64) -> usize {
        ((u128::from(key) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.buckets[self.index(key)]);
    }

    #[inline]
    pub fn probe(&self, key: u64, ply: usize) -> Option<TtEntry> {
        let entry =
            self.buckets[self.index(key)].0.iter().find(|entry| entry.key_bits == key as u16)?;
        let bound = match entry.age_and_bound & 3 {
            0 => return None,
            1 => Bound::Lower,
            2 => Bound::Upper,
            _ => Bound::Exact,
        };
        let score = adjust_mate_score(entry.score.into(), -(ply as i32));
        Some(TtEntry {
            best: entry.best,
            score,
            bound,
            depth: entry.depth.into(),
            eval: entry.eval.into(),
        })
    }

    /// The replacement scheme: the position's own entry, or else the shallowest and oldest of its
    /// bucket.
    #[inline(always)]
    pub fn store(&mut self, key: u64, ply: usize, found: TtEntry) {
        let (index, key_bits, age) = (self.index(key), key as u16, self.age);
        let relative_age =
            |entry: &PackedEntry| i32::from(age.wrapping_sub(entry.age_and_bound & !3));
        let keep_priority = |entry: &PackedEntry| match entry.age_and_bound {
            _ if entry.key_bits == key_bits => i32::MIN,
            0 => i32::MIN + 1,
            _ => i32::from(entry.depth) - relative_age(entry),
        };
        let [first, second, third] = &mut self.buckets[index].0;
        let lesser = if keep_priority(second) < keep_priority(first) { second } else { first };
        let entry = if keep_priority(third) < keep_priority(lesser) { third } else { lesser };

        let same = entry.key_bits == key_bits;
        if !same || found.best != SearchMove::NONE {
            entry.best = found.best;
        }
        let much_deeper =
            i32::from(entry.depth) > found.depth + self.replace_margin && relative_age(entry) == 0;
        if !(same && much_deeper) || found.bound == Bound::Exact {
            *entry = PackedEntry {
                key_bits,
                best: entry.best,
                score: adjust_mate_score(found.score, ply as i32) as i16,
                eval: found.eval as i16,
                depth: found.depth as u8,
                age_and_bound: age | found.bound as u8,
            };
        }
    }
}

/// A stored mate counts from its own position, since another line may reach that at another ply.
#[inline]
fn adjust_mate_score(score: i32, plies: i32) -> i32 {
    if is_mate(score) { score + score.signum() * plies } else { score }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::engine::search::score::MATE;

    #[test]
    fn a_mate_is_as_far_from_its_position_at_whatever_ply_that_is_reached() {
        let mut table = TranspositionTable::new(&Params::default()).unwrap();
        let found = TtEntry {
            best: SearchMove(7),
            score: MATE - 9,
            bound: Bound::Exact,
            depth: 5,
            eval: -30,
        };
        table.store(99, 4, found);
        assert_eq!(table.probe(99, 6), Some(TtEntry { score: MATE - 11, ..found }));
        assert_eq!(table.probe(98, 6), None);
        table.clear();
        assert_eq!(table.probe(99, 6), None);
    }
}
