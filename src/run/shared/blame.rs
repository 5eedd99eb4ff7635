//! Which change causes an engine's faults: the one that is always on the side that faults.

use super::{ChangeSet, Sides};
use crate::runner::PairSummary;
use crate::stats::sign_test;

/// The chance, at any one look, that some change is clearly to blame when none is.
const FALSE_BLAME: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Blame {
    pub faulty_pairs: u64,
    /// For each change, the pairs in which its side faulted, and those in which the other did.
    pub counts: Vec<[u64; 2]>,
}

impl Blame {
    pub fn new(changes: usize) -> Self {
        Self { faulty_pairs: 0, counts: vec![[0; 2]; changes] }
    }

    /// Whether the pair had a fault. Its two games have the same sides, so they are one observation.
    pub fn add(&mut self, sides: Sides, pair: &PairSummary) -> bool {
        let has_faulted = pair.faults();
        let mut is_faulty = false;
        for seat in (0..2).filter(|&seat| has_faulted[seat]) {
            sides[seat].iter().for_each(|change| self.counts[change][0] += 1);
            sides[1 - seat].iter().for_each(|change| self.counts[change][1] += 1);
            is_faulty = true;
        }
        self.faulty_pairs += u64::from(is_faulty);
        is_faulty
    }

    /// The changes that explain the faults best; none if no change's side faults more than the other.
    pub fn suspects(&self) -> ChangeSet {
        let lead = |&[own, other]: &[u64; 2]| own.saturating_sub(other);
        let most = self.counts.iter().map(lead).max().filter(|&most| most > 0);
        (0..self.counts.len()).filter(|&change| Some(lead(&self.counts[change])) == most).collect()
    }

    /// Whether there is one suspect, which chance could hardly have put on the faulty side so often.
    pub fn is_clear(&self) -> bool {
        let suspects = self.suspects();
        suspects.len() == 1
            && suspects.iter().all(|change| {
                let [own, other] = self.counts[change];
                sign_test(own, other) * self.counts.len() as f64 <= FALSE_BLAME
            })
    }
}
