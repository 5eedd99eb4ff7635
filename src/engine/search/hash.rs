//! The hash table: what earlier searches found out about a position, by its Zobrist key.

use super::score::is_mate;
use crate::engine::board::Move;
use crate::engine::cpu::prefetch;

/// What a stored score says about the true one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    AtLeast = 1,
    AtMost = 2,
    Exact = 3,
}

impl Bound {
    #[inline(always)]
    pub fn of(score: i32, alpha: i32, beta: i32) -> Self {
        match score {
            _ if score >= beta => Self::AtLeast,
            _ if score > alpha => Self::Exact,
            _ => Self::AtMost,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stored {
    pub best: Move,
    pub score: i32,
    pub bound: Bound,
    pub depth: i32,
    /// The static evaluation, which saves working it out again.
    pub eval: i32,
}

impl Stored {
    /// Whether the true score is known to lie outside the window, or known exactly.
    #[inline(always)]
    pub fn settles(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::AtLeast => self.score >= beta,
            Bound::AtMost => self.score <= alpha,
            Bound::Exact => true,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    check: u16,
    best: Move,
    score: i16,
    eval: i16,
    depth: u8,
    /// The bound in the two lowest bits, or zero when empty; above them, the search's number.
    stamp: u8,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket([Entry; 3]);

#[derive(Default)]
pub struct HashTable {
    buckets: Vec<Bucket>,
    /// Rises by four with each search, which leaves a stamp's bound bits free.
    age: u8,
}

impl HashTable {
    /// Keeps the contents if the size stays.
    pub fn resize(&mut self, size_mb: usize) {
        let buckets = (size_mb << 20) / size_of::<Bucket>();
        if buckets != self.buckets.len() {
            *self = Self { buckets: vec![Bucket::default(); buckets], age: 0 };
        }
    }

    pub fn clear(&mut self) {
        self.buckets.fill(Bucket::default());
        self.age = 0;
    }

    pub fn start_search(&mut self) {
        self.age = self.age.wrapping_add(4);
    }

    #[inline(always)]
    fn index(&self, key: u64) -> usize {
        ((u128::from(key) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.buckets[self.index(key)]);
    }

    #[inline(always)]
    pub fn probe(&self, key: u64, ply: usize) -> Option<Stored> {
        let entry =
            self.buckets[self.index(key)].0.iter().find(|entry| entry.check == key as u16)?;
        let bound = match entry.stamp & 3 {
            0 => return None,
            1 => Bound::AtLeast,
            2 => Bound::AtMost,
            _ => Bound::Exact,
        };
        let score = shift_mate(entry.score.into(), -(ply as i32));
        Some(Stored {
            best: entry.best,
            score,
            bound,
            depth: entry.depth.into(),
            eval: entry.eval.into(),
        })
    }

    /// Takes the position's own entry, or else the shallowest and oldest of its bucket.
    #[inline(always)]
    pub fn store(&mut self, key: u64, ply: usize, found: Stored) {
        let (index, check, age) = (self.index(key), key as u16, self.age);
        let staleness = |entry: &Entry| i32::from(age.wrapping_sub(entry.stamp & !3));
        let worth = |entry: &Entry| match entry.stamp {
            _ if entry.check == check => i32::MIN,
            0 => i32::MIN + 1,
            _ => i32::from(entry.depth) - staleness(entry),
        };
        let [first, second, third] = &mut self.buckets[index].0;
        let lesser = if worth(second) < worth(first) { second } else { first };
        let entry = if worth(third) < worth(lesser) { third } else { lesser };

        let same = entry.check == check;
        if !same || found.best != Move::NONE {
            entry.best = found.best;
        }
        let much_deeper = i32::from(entry.depth) > found.depth + 3 && staleness(entry) == 0;
        if !(same && much_deeper) || found.bound == Bound::Exact {
            *entry = Entry {
                check,
                best: entry.best,
                score: shift_mate(found.score, ply as i32) as i16,
                eval: found.eval as i16,
                depth: found.depth as u8,
                stamp: age | found.bound as u8,
            };
        }
    }
}

/// A stored mate counts from its own position, since another line may reach that at another ply.
#[inline(always)]
fn shift_mate(score: i32, plies: i32) -> i32 {
    if is_mate(score) { score + score.signum() * plies } else { score }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::engine::search::score::MATE;

    #[test]
    fn a_mate_is_as_far_from_its_position_at_whatever_ply_that_is_reached() {
        let mut table = HashTable::default();
        table.resize(1);
        let found =
            Stored { best: Move(7), score: MATE - 9, bound: Bound::Exact, depth: 5, eval: -30 };
        table.store(99, 4, found);
        assert_eq!(table.probe(99, 6), Some(Stored { score: MATE - 11, ..found }));
        assert_eq!(table.probe(98, 6), None);
        table.clear();
        assert_eq!(table.probe(99, 6), None);
    }
}
