//! Which changes play on which side of each pair.
//!
//! A change that only sets parameters or options takes a fresh random side in every pair. One that
//! needs an engine of its own, such as a branch, takes its side from a random row of a Hadamard
//! matrix, so that 8 branches need 16 builds and not 256. Either way, any two changes are on the
//! same side half of the time, and pairs are independent, so a test may stop after any pair.

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::ChangeSet;
use crate::game::Override;
use crate::run::experiment::speed::Speed;
use crate::runner::{Job, Seat};

/// The changes of the first seat and of the second.
pub type Sides = [ChangeSet; 2];

/// One change, as a design sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SharedChange {
    pub name: String,
    /// The tokens that make it again, with a commit in place of a branch.
    pub tokens: Vec<String>,
    /// What a seat sets to have the change; nothing if it needs an engine.
    pub overrides: Vec<Override>,
    pub needs_engine: bool,
    /// The changes with which it takes turns, since no engine can have both.
    pub clashes: ChangeSet,
    /// As an earlier run measured it, so that a charged run need not do that again.
    #[serde(skip)]
    pub speed: Option<Speed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    pub changes: Vec<SharedChange>,
    /// For each engine of the run, the changes that are built into it. The first is the baseline.
    pub engines: Vec<ChangeSet>,
    /// The sides of the changes that need an engine, and of those that clash with them.
    rows: Vec<Sides>,
    in_rows: ChangeSet,
    built_in: ChangeSet,
}

impl SharedChange {
    /// From now on these two of `changes` take turns.
    pub fn separate(changes: &mut [Self], [a, b]: [usize; 2]) {
        changes[a].clashes.insert(b);
        changes[b].clashes.insert(a);
    }
}

impl Design {
    /// Clashes must be given both ways.
    pub fn new(changes: Vec<SharedChange>) -> Self {
        let built_in = those(&changes, |it| it.needs_engine);
        let mut in_rows = built_in;
        for _ in &changes {
            in_rows = in_rows | those(&changes, |it| it.clashes.overlaps(in_rows));
        }
        let mut rows = Vec::new();
        let mut without_turn = in_rows;
        while !without_turn.is_empty() {
            let turn = compatible(&changes, without_turn.iter().chain(in_rows.iter()));
            rows.extend(hadamard_rows(turn));
            without_turn = without_turn - turn;
        }
        let mut engines = vec![ChangeSet::EMPTY];
        engines.extend(rows.iter().flatten().map(|&side| side & built_in));
        engines.sort_by_key(|&set| (set.len(), set));
        engines.dedup();
        Self { changes, engines, rows, in_rows, built_in }
    }

    pub fn all(&self) -> ChangeSet {
        (0..self.changes.len()).collect()
    }

    /// The pairs that it takes for each change that needs an engine to play one.
    pub fn turns(&self) -> f64 {
        let rows_with =
            |change| self.rows.iter().filter(|&&[a, b]| (a | b).contains(change)).count();
        let fewest = self.built_in.iter().map(rows_with).min();
        fewest.map_or(1.0, |fewest| self.rows.len() as f64 / fewest as f64)
    }

    /// The sides of pair `index`. A change that is built in may be there though it is not `wanted`.
    pub fn sides(&self, seed: u64, index: u64, wanted: ChangeSet) -> Sides {
        // Stored runs depend on these draws, so they take nothing from `rand` but the generator.
        let mut random = Pcg64Mcg::new(xxh3_128_with_seed(&index.to_le_bytes(), seed));
        let (signs, swapped) = (ChangeSet(random.next_u64()), random.next_u64() & 1 == 1);
        let mut below =
            |count: usize| ((u128::from(random.next_u64()) * count as u128) >> 64) as usize;

        let mut rows = self.rows.iter().filter(|&&[plus, minus]| wanted.overlaps(plus | minus));
        let row = rows.nth(below(rows.clone().count())).copied().unwrap_or_default();
        let [plus, minus] = row.map(|side| side & (wanted | self.built_in));

        let free = wanted - self.in_rows;
        let mut clashing: Vec<usize> =
            free.iter().filter(|&change| self.changes[change].clashes.overlaps(free)).collect();
        for count in (2..=clashing.len()).rev() {
            clashing.swap(count - 1, below(count));
        }
        let always = free - clashing.iter().copied().collect();
        let playing = always | compatible(&self.changes, clashing.into_iter());

        let sides = [plus | (playing & signs), minus | (playing - signs)];
        if swapped { [sides[1], sides[0]] } else { sides }
    }

    pub fn job(&self, sides: Sides, opening: u64) -> Job {
        Job::Pair { seats: sides.map(|side| self.seat(side)), opening }
    }

    /// For a side of a pair, or for one change after [`Self::add_engines_of_one_change`].
    pub fn seat(&self, side: ChangeSet) -> Seat {
        let engine = self.engines.iter().position(|&set| set == side & self.built_in);
        let overrides = side.iter().flat_map(|change| &self.changes[change].overrides);
        Seat {
            engine: engine.expect("each side of each row has its engine"),
            overrides: overrides.cloned().collect(),
        }
    }

    /// The changes that make this seat.
    pub fn side(&self, seat: &Seat) -> ChangeSet {
        let overrides = |change: usize| &self.changes[change].overrides;
        let is_set = |&change: &usize| {
            let own = overrides(change);
            !own.is_empty() && own.iter().all(|it| seat.overrides.contains(it))
        };
        // One change may set all that another does, and more.
        let mut set: Vec<usize> = self.all().iter().filter(is_set).collect();
        set.sort_by_key(|&change| std::cmp::Reverse(overrides(change).len()));
        self.engines[seat.engine] | compatible(&self.changes, set.into_iter())
    }

    /// A change's speed is measured on an engine that has no other.
    pub fn add_engines_of_one_change(&mut self) {
        let missing =
            self.built_in.iter().map(ChangeSet::only).filter(|it| !self.engines.contains(it));
        self.engines.extend(missing.collect::<Vec<_>>());
    }

    /// The names of these changes, in the order given.
    pub fn names(&self, changes: ChangeSet) -> Vec<&str> {
        changes.iter().map(|change| self.changes[change].name.as_str()).collect()
    }
}

fn those(changes: &[SharedChange], holds: impl Fn(&SharedChange) -> bool) -> ChangeSet {
    (0..changes.len()).filter(|&change| holds(&changes[change])).collect()
}

/// Each change of `order` that clashes with none taken before it.
fn compatible(changes: &[SharedChange], order: impl Iterator<Item = usize>) -> ChangeSet {
    order.fold(ChangeSet::EMPTY, |taken, change| {
        let clashes = changes[change].clashes.overlaps(taken);
        if clashes { taken } else { taken | ChangeSet::only(change) }
    })
}

/// Sylvester's construction. The column of all pluses serves too, as neither seat has an advantage.
fn hadamard_rows(changes: ChangeSet) -> impl Iterator<Item = Sides> {
    (0..changes.len().next_power_of_two()).map(move |row| {
        let is_plus = |column: usize| (row & column).count_ones().is_multiple_of(2);
        let columns = changes.iter().enumerate();
        let plus = columns.filter_map(|(column, change)| is_plus(column).then_some(change));
        let plus: ChangeSet = plus.collect();
        [plus, changes - plus]
    })
}

#[cfg(test)]
pub mod tests;
