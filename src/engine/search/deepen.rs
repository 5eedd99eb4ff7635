//! Iterative deepening: the root is searched one ply deeper each time, until the budget ends.

use std::time::Duration;

use super::ordering::{Hints, Killers, Picker, Trail};
use super::score::{INFINITE, MAX_PLY, is_mate};
use super::{Node, Observer, Search};
use crate::engine::board::{Move, Position};

const MAX_DEPTH: u32 = MAX_PLY as u32 - 27;
/// Shallower scores swing too much to aim a window at.
const MIN_ASPIRATION_DEPTH: i32 = 4;

/// The best that a search has found so far.
#[derive(Clone, Copy)]
pub struct Progress {
    pub best: Move,
    /// `None` until the first move has been searched.
    pub score: Option<i32>,
    /// The last depth that was searched to its end.
    pub depth: u32,
    pub nodes: u64,
    pub elapsed: Duration,
}

impl<O: Observer> Search<'_, O> {
    /// `watch` sees each iteration with its best line. `None` if there is no legal move.
    pub fn deepen(
        &mut self,
        root: &Position,
        max_depth: Option<u32>,
        watch: &mut dyn FnMut(&Progress, &[Move]),
    ) -> Option<Progress> {
        let best = self.first_move(root)?;
        let mut progress =
            Progress { best, score: None, depth: 0, nodes: 0, elapsed: Duration::ZERO };
        for depth in 1..=max_depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) {
            self.iterate(root, depth as i32, &mut progress);
            (progress.nodes, progress.elapsed) = (self.budget.nodes, self.budget.elapsed());
            if self.budget.spent {
                break;
            }
            progress.depth = depth;
            watch(&progress, self.memory.lines.best());
            let effort = self.root_effort.iter().find(|effort| effort.0 == progress.best);
            if !self.budget.allows_iteration(effort.map_or(0, |effort| effort.1)) {
                break;
            }
        }
        Some(progress)
    }

    /// Searches one node of some other search's tree, by itself.
    pub fn probe(&mut self, position: &Position, node: Node) -> i32 {
        self.root_depth = node.ply as i32 + node.depth;
        self.search(position, node)
    }

    /// Searches one depth, in a window around the last score that widens until the score fits.
    fn iterate(&mut self, root: &Position, depth: i32, progress: &mut Progress) {
        let params = &self.memory.params;
        let mut width = params.aspiration;
        let aims = params.alpha_beta && width > 0 && depth >= MIN_ASPIRATION_DEPTH;
        let (alpha, beta) = match progress.score {
            Some(last) if aims && !is_mate(last) => (last - width, last + width),
            _ => (-INFINITE, INFINITE),
        };
        let on_principal_line = params.pv_first;
        let mut node = Node {
            alpha,
            beta,
            depth,
            ply: 0,
            on_principal_line,
            expects_cut: false,
            may_pass: false,
        };
        self.root_depth = depth;
        loop {
            let score = self.search(root, node);
            // A move that beat alpha is better than the last best, even if the iteration broke off.
            if let Some(&best) = self.memory.lines.best().first() {
                (progress.best, progress.score) = (best, Some(self.root_score));
                self.memory.lines.keep();
            }
            if self.budget.spent || (node.alpha < score && score < node.beta) {
                return;
            }
            width = (2 * width).min(INFINITE);
            if score <= node.alpha {
                node.alpha = (score - width).max(-INFINITE);
            } else {
                node.beta = (score + width).min(INFINITE);
            }
        }
    }

    /// The move to play if there is no time to search any.
    fn first_move(&self, root: &Position) -> Option<Move> {
        let hash = self.memory.hash.probe(root.key, 0).map_or(Move::NONE, |stored| stored.best);
        let hints = Hints {
            principal: Move::NONE,
            hash,
            killers: Killers::default(),
            before: [Trail::NONE; 2],
        };
        let mut picker = Picker::new(hints);
        std::iter::from_fn(|| picker.next(root, &self.memory.params, &self.memory.history))
            .find(|&first| self.considers(first))
    }

    pub(super) fn considers(&self, root_move: Move) -> bool {
        self.memory.root_moves.is_empty() || self.memory.root_moves.contains(&root_move)
    }

    pub(super) fn note_root_move(
        &mut self,
        played: Move,
        is_best: bool,
        score: i32,
        nodes_before: u64,
    ) {
        if is_best {
            self.root_score = score;
        }
        let nodes = self.budget.nodes - nodes_before;
        match self.root_effort.iter_mut().find(|effort| effort.0 == played) {
            Some(effort) => effort.1 += nodes,
            None => self.root_effort.push((played, nodes)),
        }
    }
}
