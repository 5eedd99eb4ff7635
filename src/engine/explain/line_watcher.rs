//! Records what a search last did at each position of one line.

use shakmaty::{Chess, Move};

use crate::engine::Lossy;
use crate::engine::board::{SearchMove, SearchPosition};
use crate::engine::search::{
    Node, NodeOutcome, NodeSnapshot, Pruned, ReducedSearch, SearchObserver,
};

#[derive(Clone, Copy)]
pub enum Visit {
    Leaf,
    Node { depth: i32, outcome: NodeOutcome, best: SearchMove, treatment: Option<Treatment> },
}

/// What a node did with the line's next move.
#[derive(Clone, Copy)]
pub enum Treatment {
    Searched,
    Pruned(&'static Lossy),
    /// And not searched again.
    Reduced {
        number: i32,
        plies: i32,
    },
}

pub struct LineWatcher {
    /// These are all by ply.
    pub visits: Vec<Option<Visit>>,
    keys: Vec<u64>,
    moves: Vec<SearchMove>,
    /// In the visit that has not ended yet.
    treatments: Vec<Option<Treatment>>,
}

impl LineWatcher {
    pub fn new(start: &Chess, line: &[Move]) -> Self {
        let moves = Vec::from_iter(line.iter().copied().map(SearchMove::of));
        let mut position = SearchPosition::of(start);
        let mut keys = vec![position.key];
        for &played in &moves {
            position = position.after(played);
            keys.push(position.key);
        }
        Self { visits: vec![None; keys.len()], treatments: vec![None; keys.len()], keys, moves }
    }

    fn is_on_line(&self, position: &SearchPosition, ply: usize) -> bool {
        self.keys.get(ply) == Some(&position.key)
    }

    fn arrive(&mut self, ply: usize, visit: Option<Visit>) {
        self.visits[ply] = visit.or(self.visits[ply]);
        if let Some(parent) = ply.checked_sub(1) {
            self.treatments[parent] = Some(Treatment::Searched);
        }
    }
}

impl SearchObserver for LineWatcher {
    fn leaf(&mut self, position: &SearchPosition, node: Node) {
        if self.is_on_line(position, node.ply) {
            self.arrive(node.ply, Some(Visit::Leaf));
        }
    }

    fn node(
        &mut self,
        position: &SearchPosition,
        node: Node,
        outcome: NodeOutcome,
        best: SearchMove,
    ) {
        if self.is_on_line(position, node.ply) {
            let treatment = self.treatments[node.ply].take();
            let visit = Visit::Node { depth: node.depth, outcome, best, treatment };
            // A stored score is that of an earlier visit, which says how it came about.
            self.arrive(node.ply, (outcome != NodeOutcome::TtCutoff).then_some(visit));
        }
    }

    fn pruned(&mut self, position: &SearchPosition, node: Node, played: SearchMove, by: Pruned) {
        let next = self.moves.get(node.ply).filter(|_| self.is_on_line(position, node.ply));
        let Some(&next) = next else { return };
        let is_among_the_rest = by.takes_all_quiet()
            && self.treatments[node.ply].is_none()
            && !next.is_noisy()
            && !position.checks_directly(next);
        if played == next || is_among_the_rest {
            self.treatments[node.ply] = Some(Treatment::Pruned(match by {
                Pruned::LateMove => &Lossy::LATE_MOVES,
                Pruned::Futile => &Lossy::FUTILITY,
                Pruned::BadHistory => &Lossy::HISTORY,
                Pruned::LosesMaterial => &Lossy::SEE,
            }));
        }
    }

    fn reduction(&mut self, child: NodeSnapshot, reduced: ReducedSearch) {
        let ply = child.node.ply - 1;
        let is_next =
            self.is_on_line(reduced.parent, ply) && self.is_on_line(child.position, ply + 1);
        if is_next && !reduced.researched {
            let (number, plies) = (reduced.move_number, reduced.plies);
            self.treatments[ply] = Some(Treatment::Reduced { number, plies });
        }
    }
}
