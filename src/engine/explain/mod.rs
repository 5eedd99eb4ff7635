//! Counts what each heuristic did in a search, and audits a sample of its null moves and
//! reductions.

mod audit;
mod deepening;
mod line_watcher;
mod lost_line;
mod stats;

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use shakmaty::{Chess, Position as _};

use super::board::{SearchMove, SearchPosition};
pub use super::search::NodeOutcome;
use super::search::{MoveSource, Node, NodeSnapshot, ReducedSearch, SearchObserver, SearchState};
use super::{Engine, Limits, Params};
use audit::AuditSample;
pub use audit::{Audit, Mistake};
pub use deepening::{Deepening, DepthTotals, SearchTrace};
pub use lost_line::{LineTracer, Loss, LostLine};
pub use stats::{LATE_MOVES, SOURCES, SearchStats};
use stats::{Researches, minimal_nodes};

/// The engine that is counted, and a second search state, so that the audit disturbs nothing.
pub struct Explainer {
    engine: Engine,
    auditor: SearchState,
    audit_one_in: u64,
}

struct StatsCollector {
    stats: SearchStats,
    samples: Vec<AuditSample>,
    audit_one_in: u64,
}

impl Explainer {
    /// Audits one null move cutoff or reduction in so many; none for 0.
    pub fn new(params: &Params, audit_one_in: u64) -> Result<Self> {
        Ok(Self { engine: Engine::new(params)?, auditor: SearchState::new(params)?, audit_one_in })
    }

    /// The result does not depend on what was examined before.
    pub fn examine(&mut self, position: &Chess, limits: &Limits) -> SearchStats {
        self.engine.new_game(position);
        let (stats, samples) = (SearchStats::default(), Vec::new());
        let mut collector = StatsCollector { stats, samples, audit_one_in: self.audit_one_in };
        let mut iterations = Vec::new();
        let stop = AtomicBool::new(false);
        let budget = self.engine.budget(limits, &stop);
        let last =
            self.engine.observed_search(limits.depth, budget, &mut collector, &mut |done, _| {
                iterations.push(*done);
            });

        let StatsCollector { mut stats, samples, .. } = collector;
        stats.minimal_nodes = minimal_nodes(iterations.len(), width(&SearchPosition::of(position)));
        stats.deepening.searches.extend(last.map(|answer| SearchTrace { iterations, answer }));
        self.auditor.clear_tables();
        for sample in samples {
            sample.audit(&mut self.auditor, position.castles().mode(), &mut stats);
        }
        stats
    }
}

/// Legal moves in a typical position of this tree, judged by its first two plies.
fn width(root: &SearchPosition) -> f64 {
    (root.perft(2) as f64).sqrt().max(1.0)
}

impl StatsCollector {
    /// By a hash of the event's number, since a fixed stride could fall in step with the tree.
    fn samples(&self, event: u64, position: &SearchPosition) -> bool {
        let draw = xxhash_rust::xxh3::xxh3_64_with_seed(&event.to_le_bytes(), position.key);
        draw.checked_rem(self.audit_one_in) == Some(0)
    }
}

impl SearchObserver for StatsCollector {
    fn node(&mut self, _: &SearchPosition, _: Node, outcome: NodeOutcome, _: SearchMove) {
        self.stats.outcomes[outcome as usize] += 1;
    }

    fn beta_cutoff(&mut self, move_number: i32, source: MoveSource) {
        self.stats.cuts_by_move[(move_number as usize).min(LATE_MOVES) - 1] += 1;
        self.stats.cuts_by_source[match source {
            MoveSource::PrincipalVariation => 0,
            MoveSource::Stage(stage) => 1 + stage as usize,
            MoveSource::Rest => SOURCES.len() - 1,
        }] += 1;
    }

    fn null_move(&mut self, place: NodeSnapshot, cut: bool) {
        self.stats.null_moves += 1;
        if cut && self.samples(self.stats.null_moves, place.position) {
            self.samples.push(AuditSample::new(place, None));
        }
    }

    fn reduction(&mut self, place: NodeSnapshot, reduction: ReducedSearch) {
        let one = Researches { all: 1, researched: reduction.researched.into() };
        let cell = (reduction.depth, (reduction.move_number as usize).min(LATE_MOVES));
        self.stats.reductions += one;
        *self.stats.reductions_at.entry(cell).or_default() += one;
        let cell = [reduction.depth as u32, reduction.move_number as u32];
        *self.stats.reduced_cells.entry(cell).or_default() += 1;
        if !reduction.researched && self.samples(self.stats.reductions.all, place.position) {
            self.samples.push(AuditSample::new(place, Some(reduction)));
        }
    }
}
