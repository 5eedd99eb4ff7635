//! Iterative deepening with aspiration windows: the root is searched one ply deeper each time,
//! until the budget is spent.

use std::time::Duration;

use super::ordering::{Killers, MovePicker, NO_MOVES, PickerHints};
use super::score::{INFINITE, MAX_PLY, is_mate};
use super::{Node, Search, SearchObserver};
use crate::engine::board::{SearchMove, SearchPosition};

const MAX_DEPTH: u32 = MAX_PLY as u32 - 27;

/// The best that a search has found so far.
#[derive(Clone, Copy)]
pub struct RootResult {
    pub best: SearchMove,
    /// `None` until the first move has been searched.
    pub score: Option<i32>,
    /// The last depth that was searched to its end.
    pub depth: u32,
    pub nodes: u64,
    pub elapsed: Duration,
}

impl<O: SearchObserver> Search<'_, O> {
    /// `watch` sees each iteration with its principal variation. `None` if there is no legal move.
    pub fn iterative_deepening(
        &mut self,
        root: &SearchPosition,
        max_depth: Option<u32>,
        watch: &mut dyn FnMut(&RootResult, &[SearchMove]),
    ) -> Option<RootResult> {
        let best = self.first_move(root)?;
        let mut progress =
            RootResult { best, score: None, depth: 0, nodes: 0, elapsed: Duration::ZERO };
        for depth in 1..=max_depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) {
            self.aspiration_search(root, depth as i32, &mut progress);
            (progress.nodes, progress.elapsed) = (self.budget.nodes, self.budget.elapsed());
            if self.budget.spent {
                break;
            }
            progress.depth = depth;
            watch(&progress, self.state.pv.best());
            let counted = self.root_move_nodes.iter().find(|counted| counted.0 == progress.best);
            if !self.budget.allows_iteration(counted.map_or(0, |counted| counted.1)) {
                break;
            }
        }
        Some(progress)
    }

    /// Searches one node of some other search's tree, by itself.
    pub fn search_subtree(&mut self, position: &SearchPosition, node: Node) -> i32 {
        self.root_depth = node.ply as i32 + node.depth;
        self.search(position, node)
    }

    /// Searches one depth in an aspiration window around the last score, and widens it after each
    /// fail low or fail high.
    fn aspiration_search(&mut self, root: &SearchPosition, depth: i32, progress: &mut RootResult) {
        let params = &self.state.params;
        let mut width = params.aspiration_window;
        let aspirates = params.alpha_beta && width > 0 && depth >= params.aspiration_min_depth;
        let (alpha, beta) = match progress.score {
            Some(last) if aspirates && !is_mate(last) => (last - width, last + width),
            _ => (-INFINITE, INFINITE),
        };
        let follows_pv = params.pv_first;
        let mut node = Node {
            alpha,
            beta,
            depth,
            ply: 0,
            follows_pv,
            cut_node: false,
            allows_null_move: false,
        };
        self.root_depth = depth;
        loop {
            let score = self.search(root, node);
            // A move that beat alpha is better than the last best, even if the iteration broke off.
            if let Some(&best) = self.state.pv.best().first() {
                (progress.best, progress.score) = (best, Some(self.root_best.1));
                self.state.pv.keep();
            }
            if self.budget.spent || (node.alpha < score && score < node.beta) {
                return;
            }
            let wider = width * self.state.params.aspiration_growth_percent / 100;
            width = wider.max(width + 1).min(INFINITE);
            if score <= node.alpha {
                node.alpha = (score - width).max(-INFINITE);
            } else {
                node.beta = (score + width).min(INFINITE);
            }
        }
    }

    /// The move to play if there is no time to search any.
    fn first_move(&self, root: &SearchPosition) -> Option<SearchMove> {
        let tt_move =
            self.state.tt.probe(root.key, 0).map_or(SearchMove::NONE, |tt_entry| tt_entry.best);
        let hints = PickerHints {
            pv_move: SearchMove::NONE,
            tt_move,
            killers: Killers::default(),
            previous_moves: NO_MOVES,
        };
        let mut picker = MovePicker::new(hints);
        std::iter::from_fn(|| picker.next(root, &self.state.params, &self.state.history))
            .find(|&first| self.is_root_move(first))
    }

    pub(super) fn is_root_move(&self, root_move: SearchMove) -> bool {
        self.state.root_moves.is_empty() || self.state.root_moves.contains(&root_move)
    }

    /// A root move that failed high in its null window is the best so far, even if the limit
    /// falls before its exact score is known.
    pub(super) fn keep_fail_high(&mut self, played: SearchMove, lower_bound: i32) {
        if self.state.params.keep_fail_high && self.budget.spent {
            self.state.pv.clear(1);
            self.state.pv.extend(0, played);
            self.set_root_best(played, lower_bound);
        }
    }

    fn set_root_best(&mut self, played: SearchMove, score: i32) {
        let answer = |(best, score): (SearchMove, i32)| (best, is_mate(score).then_some(score));
        if answer(self.root_best) != answer((played, score)) {
            self.state.nodes_to_answer = self.budget.nodes;
        }
        self.root_best = (played, score);
    }

    pub(super) fn record_root_move(
        &mut self,
        played: SearchMove,
        is_best: bool,
        score: i32,
        nodes_before: u64,
    ) {
        if is_best {
            self.set_root_best(played, score);
        }
        let nodes = self.budget.nodes - nodes_before;
        match self.root_move_nodes.iter_mut().find(|counted| counted.0 == played) {
            Some(counted) => counted.1 += nodes,
            None => self.root_move_nodes.push((played, nodes)),
        }
    }
}
