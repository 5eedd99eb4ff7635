//! A set of the changes of one run, by their places in its design.

use std::ops::{BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};

/// The most changes that share one set of games.
pub const MAX_CHANGES: usize = 63;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChangeSet(pub u64);

impl ChangeSet {
    pub const EMPTY: Self = Self(0);

    pub fn only(change: usize) -> Self {
        Self(1 << change)
    }

    pub fn contains(self, change: usize) -> bool {
        self.0 >> change & 1 == 1
    }

    pub fn insert(&mut self, change: usize) {
        self.0 |= 1 << change;
    }

    pub fn remove(&mut self, change: usize) {
        self.0 &= !(1 << change);
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// In rising order.
    pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let lowest = (!self.is_empty()).then(|| self.0.trailing_zeros() as usize)?;
            self.remove(lowest);
            Some(lowest)
        })
    }
}

impl FromIterator<usize> for ChangeSet {
    fn from_iter<I: IntoIterator<Item = usize>>(changes: I) -> Self {
        changes.into_iter().map(Self::only).fold(Self::EMPTY, BitOr::bitor)
    }
}

impl BitOr for ChangeSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for ChangeSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for ChangeSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
