//! Watches a search: counts what each heuristic did, and audits a sample of its shortcuts.

mod audit;
mod census;

use std::sync::atomic::AtomicBool;

use shakmaty::{Chess, Position as _};

use super::board::Position;
use super::search::{Ending, Memory, Observer, Place, Reduction};
use super::{Engine, Limits, Params};
use audit::Sample;
pub use audit::{Audit, Mistake};
pub use census::{Census, Fate, LATE_MOVES, Level, SOURCES};

/// One engine to watch, and a second memory for the audit, so that it disturbs nothing.
pub struct Explainer {
    engine: Engine,
    auditor: Memory,
    audit_one_in: u64,
}

struct Watcher {
    census: Census,
    samples: Vec<Sample>,
    audit_one_in: u64,
}

impl Explainer {
    /// Audits one shortcut in so many; none for 0.
    pub fn new(params: &Params, audit_one_in: u64) -> Self {
        Self { engine: Engine::new(params), auditor: Memory::new(params), audit_one_in }
    }

    /// The same census whatever was examined before.
    pub fn examine(&mut self, position: &Chess, limits: &Limits) -> Census {
        self.engine.new_game(position);
        let (census, samples) = (Census::default(), Vec::new());
        let mut watcher = Watcher { census, samples, audit_one_in: self.audit_one_in };
        let mut totals = Vec::new();
        let stop = AtomicBool::new(false);
        let last = self.engine.observed_search(limits, &stop, &mut watcher, &mut |done, _| {
            totals.push(done.nodes);
        });

        let Watcher { mut census, samples, .. } = watcher;
        census.searches.extend(last);
        census.levels = Level::of_search(&totals, width(&Position::of(position)));
        self.auditor.forget();
        for sample in samples {
            sample.audit(&mut self.auditor, position.castles().mode(), &mut census);
        }
        census
    }
}

/// Legal moves in a typical position of this tree, judged by its first two plies.
fn width(root: &Position) -> f64 {
    (root.perft(2) as f64).sqrt().max(1.0)
}

impl Watcher {
    /// By a hash of the event's number, since a fixed stride could fall in step with the tree.
    fn samples(&self, event: u64, position: &Position) -> bool {
        let draw = xxhash_rust::xxh3::xxh3_64_with_seed(&event.to_le_bytes(), position.key);
        draw.checked_rem(self.audit_one_in) == Some(0)
    }
}

impl Observer for Watcher {
    fn node(&mut self, ending: Ending, reduced: bool) {
        self.census.count_node(ending, reduced);
    }

    fn null_move(&mut self, place: Place, cut: bool) {
        self.census.null_moves += 1;
        if cut && self.samples(self.census.null_moves, place.position) {
            self.samples.push(Sample::of_null_move(place));
        }
    }

    fn reduction(&mut self, place: Place, reduction: Reduction) {
        self.census.count_reduction(&reduction);
        if !reduction.researched && self.samples(self.census.reductions.all, place.position) {
            self.samples.push(Sample::of_reduction(place, reduction));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{PRESETS, bench_positions};

    #[test]
    fn neither_counting_nor_auditing_disturbs_the_search() {
        let limits = Limits::nodes(4000);
        for params in PRESETS.iter().filter_map(|name| Params::preset(name)) {
            let (mut plain, mut explainer) = (Engine::new(&params), Explainer::new(&params, 5));
            for position in &bench_positions()[..4] {
                plain.new_game(position);
                let alone = plain.search(&limits, &AtomicBool::new(false), None).unwrap();
                let watched = explainer.examine(position, &limits).searches[0];
                assert_eq!(crate::engine::Iteration { elapsed: alone.elapsed, ..watched }, alone);
            }
        }
    }
}
