//! The search of one node: the five steps of the classic recipe, in negamax form.
//!
//! What is marked as an addition is off in `textbook`.

use arrayvec::ArrayVec;

use super::hash::{Bound, Stored};
use super::ordering::{Hints, Picker, Source, Trail};
use super::outlook::Outlook;
use super::pruning::Pruned;
use super::reductions::Late;
use super::score::{DRAW, INFINITE, MAX_PLY, is_mate, mated_at};
use super::{Ending, Observer, Search};
use crate::engine::board::{Move, Position};

/// What is asked of a position.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub alpha: i32,
    pub beta: i32,
    pub depth: i32,
    pub ply: usize,
    /// Every move so far follows the best line of the previous iteration.
    pub on_principal_line: bool,
    pub expects_cut: bool,
    pub may_pass: bool,
}

/// What the moves of a node have shown so far.
struct Tally {
    score: i32,
    best: Move,
    moves: i32,
    /// The first moves that did not cut, for history to blame.
    failed: ArrayVec<Move, 32>,
    reduced: bool,
    pruned: bool,
}

impl<O: Observer> Search<'_, O> {
    /// The score for the side to move; a bound if outside the window. Void once the budget is spent.
    #[inline(always)]
    pub(super) fn search(&mut self, position: &Position, node: Node) -> i32 {
        self.memory.lines.clear(node.ply);
        if node.ply > 0 && self.is_draw(position, node.ply) {
            DRAW
        } else if node.depth <= 0 || node.ply >= MAX_PLY {
            self.leaf(position, node)
        } else {
            self.memory.cpu.run(
                #[inline(always)]
                move || self.inner_node(position, node),
            )
        }
    }

    #[inline(always)]
    fn inner_node(&mut self, position: &Position, mut node: Node) -> i32 {
        let stored = self.memory.hash.probe(position.key, node.ply);
        if let Some(score) = self.hash_cut(position, node, stored) {
            self.observer.node(Ending::HashCut, false);
            return score;
        }
        let outlook = self.outlook(position, node, stored);

        // 1. Principal variation first: on the previous best line, its move comes before all else.
        let principal =
            if node.on_principal_line { self.memory.lines.previous(node.ply) } else { Move::NONE };

        if principal == Move::NONE && outlook.allows_shortcuts {
            // An addition: far above beta, cut at once.
            if let Some(score) = self.reverse_futility(node, &outlook) {
                self.observer.node(Ending::ReverseFutility, false);
                return score;
            }

            // 2. Null move: if even passing holds beta, cut.
            if let Some(score) = self.null_move(position, node, &outlook) {
                self.observer.node(Ending::NullMove, false);
                return score;
            }
        }

        // 3. Ordering: the hash move, good captures, killers, history, bad captures.
        let (frame, hash) =
            (self.frames[node.ply], stored.map_or(Move::NONE, |stored| stored.best));
        let mut picker =
            Picker::new(Hints { principal, hash, killers: frame.killers, before: frame.before });

        // An addition: a node with no hash move is searched shallower.
        node.depth -= self.unhashed_reduction(node, hash);

        let (alpha, mut tally) = (node.alpha, Tally::new());
        while let Some(played) = picker.next(position, &self.memory.params, &self.memory.history) {
            if node.ply == 0 && !self.considers(played) {
                continue;
            }
            tally.moves += 1;
            let late = Late { played, number: tally.moves, source: picker.source };

            // An addition: near the leaves, a hopeless move is skipped.
            if let Some(pruned) = self.prune(position, node, &outlook, late, tally.score) {
                if pruned == Pruned::AllQuiet {
                    picker.skip_quiet(position);
                }
                tally.pruned = true;
                continue;
            }
            let (child, nodes_before) = (position.after(played), self.budget.nodes);
            if !self.descend(
                &child,
                node.ply,
                Trail::of(position.turn, position.mover(played.from()), played),
            ) {
                return DRAW;
            }

            // 4. Alpha-beta: the reply is searched only as far as it can change this node's score.
            let reply = self.reply(&child, node, played == principal);

            // 5. Late move reductions: the later the move, the shallower its first search.
            let reduction = self.reduction(position, &child, node, &outlook, late);
            let score = self.search_move(position, &child, reply, late, reduction, node.depth);
            self.ascend();
            if self.budget.spent {
                return DRAW;
            }
            tally.reduced |= reduction > 0;
            tally.score = tally.score.max(score);
            if node.ply == 0 {
                self.note_root_move(played, score > node.alpha, score, nodes_before);
            }
            if score > node.alpha {
                (node.alpha, tally.best) = (score, played);
                if score < node.beta || node.ply == 0 {
                    self.memory.lines.extend(node.ply, played);
                }
                // The beta cut of step 4: the opponent will not allow this line.
                if score >= node.beta {
                    break;
                }
            }
            let _ = tally.failed.try_push(played);
        }
        self.conclude(position, Node { alpha, ..node }, &outlook, &tally, picker.source)
    }

    /// Under PVS, an open window marks a node whose exact score matters.
    #[inline(always)]
    pub(super) fn is_open(&self, node: Node) -> bool {
        self.memory.params.pvs && node.beta - node.alpha > 1
    }

    /// A stored score knows nothing of the fifty-move rule, so none is trusted close to it.
    #[inline(always)]
    fn hash_cut(&self, position: &Position, node: Node, stored: Option<Stored>) -> Option<i32> {
        let stored = stored.filter(|stored| stored.depth >= node.depth)?;
        let trusted = self.memory.params.hash_cutoffs && position.halfmove_clock < 90;
        let cuts =
            trusted && node.ply > 0 && !self.is_open(node) && stored.settles(node.alpha, node.beta);
        cuts.then_some(stored.score)
    }

    /// What is asked of the position after a move, with the full window and any extension.
    #[inline(always)]
    fn reply(&self, child: &Position, node: Node, on_principal_line: bool) -> Node {
        Node {
            alpha: -node.beta,
            beta: if self.memory.params.alpha_beta { -node.alpha } else { INFINITE },
            depth: node.depth - 1 + self.extension(child, node),
            ply: node.ply + 1,
            on_principal_line,
            expects_cut: !node.expects_cut && !self.is_open(node),
            may_pass: true,
        }
    }

    /// Learns from a node whose moves are done, and returns its score.
    #[inline(always)]
    fn conclude(
        &mut self,
        position: &Position,
        node: Node,
        outlook: &Outlook,
        tally: &Tally,
        source: Source,
    ) -> i32 {
        let (score, best, depth) = (tally.score, tally.best, node.depth);
        let bound = Bound::of(score, node.alpha, node.beta);
        let mut ending = Ending::AllMoves { pruned: tally.pruned };
        if bound == Bound::AtLeast {
            ending = Ending::BetaCut { move_number: tally.moves, source };
            let frame = &mut self.frames[node.ply];
            if !best.is_noisy() {
                frame.killers.remember(best);
            }
            self.memory.history.learn(position, frame.before, depth, best, &tally.failed);
        }
        self.observer.node(ending, tally.reduced);
        if tally.moves == 0 {
            return if position.in_check() { mated_at(node.ply) } else { DRAW };
        }
        let found = Stored { best, score, bound, depth, eval: outlook.raw_eval };
        let eval = self.frames[node.ply].eval;
        let is_quiet = !position.in_check() && !best.is_noisy() && !is_mate(score);
        if self.memory.params.correction && is_quiet && found.settles(eval, eval) {
            self.memory.correction.learn(position, depth, score - outlook.raw_eval);
        }
        self.memory.hash.store(position.key, node.ply, found);
        score
    }
}

impl Tally {
    #[inline(always)]
    fn new() -> Self {
        let failed = ArrayVec::new();
        Self { score: -INFINITE, best: Move::NONE, moves: 0, failed, reduced: false, pruned: false }
    }
}
