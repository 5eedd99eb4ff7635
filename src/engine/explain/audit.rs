//! Searches a node again without its null move or reduction, to see whether that was wrong.

use std::sync::atomic::AtomicBool;

use serde::Serialize;
use shakmaty::{CastlingMode, fen::Fen};

use super::SearchStats;
use crate::engine::Limits;
use crate::engine::board::{SearchMove, SearchPosition};
use crate::engine::search::{Node, NodeSnapshot, ReducedSearch, Search, SearchBudget, SearchState};

const EXAMPLES: usize = 6;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Audit {
    /// The shortcuts that were searched again in full, and those that proved wrong.
    pub audited: u64,
    pub wrong: u64,
    /// The deepest mistakes, which cost most.
    pub examples: Vec<Mistake>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mistake {
    pub fen: String,
    /// The reduced move, in UCI form; none for a null move.
    #[serde(rename = "move")]
    pub reduced: Option<String>,
    /// The depth left at the node.
    pub depth: i32,
    /// For the side to move: beta for a null move, alpha for a reduction.
    pub bound: i32,
    /// What the second search found, in centipawns, on the other side of the bound.
    pub score: i32,
}

impl Audit {
    pub(super) fn merge(&mut self, other: Self) {
        self.audited += other.audited;
        self.wrong += other.wrong;
        self.examples.extend(other.examples);
        self.examples
            .sort_by(|a, b| (b.depth, &a.fen, &a.reduced).cmp(&(a.depth, &b.fen, &b.reduced)));
        self.examples.dedup_by(|a, b| a.fen == b.fen && a.reduced == b.reduced);
        self.examples.truncate(EXAMPLES);
    }
}

/// A null move cutoff or a reduction, kept until its search is over.
pub struct AuditSample {
    position: SearchPosition,
    keys: Vec<u64>,
    node: Node,
    /// Whether the shortcut took the node for a fail high.
    failed_high: bool,
    /// Of a reduction: the position, the move and the depth that lead to the node.
    reduced: Option<(SearchPosition, SearchMove, i32)>,
}

impl AuditSample {
    /// A shortcut depends only on which side of the node's beta the score lies, so a null window
    /// there is enough.
    pub fn new(place: NodeSnapshot, reduction: Option<ReducedSearch>) -> Self {
        let allows_null_move = reduction.is_some() && place.node.allows_null_move;
        Self {
            position: place.position.clone(),
            keys: place.keys.to_vec(),
            node: Node {
                alpha: place.node.beta - 1,
                follows_pv: false,
                allows_null_move,
                ..place.node
            },
            failed_high: reduction.is_none_or(|it| !it.beat_alpha),
            reduced: reduction.map(|it| (it.parent.clone(), it.played, it.depth)),
        }
    }

    pub fn audit(self, state: &mut SearchState, mode: CastlingMode, stats: &mut SearchStats) {
        let stop = AtomicBool::new(false);
        let budget =
            SearchBudget::new(&Limits::default(), shakmaty::Color::White, &state.params, &stop);
        state.keys = self.keys;
        let score = Search::new(state, budget, &mut ()).search_subtree(&self.position, self.node);
        let Node { beta, depth, .. } = self.node;
        let (audit, position, played, depth, sign) = match &self.reduced {
            None => (&mut stats.null_audit, &self.position, None, depth, 1),
            Some((parent, played, depth)) => {
                (&mut stats.reduction_audit, parent, Some(played), *depth, -1)
            }
        };
        let is_wrong = (score >= beta) != self.failed_high;
        let mistake = is_wrong.then(|| Mistake {
            fen: fen(position),
            reduced: played.map(|played| played.to_uci(mode).to_string()),
            depth,
            bound: sign * beta,
            score: sign * score,
        });
        audit.merge(Audit {
            audited: 1,
            wrong: is_wrong.into(),
            examples: Vec::from_iter(mistake),
        });
    }
}

fn fen(position: &SearchPosition) -> String {
    Fen::try_from_setup(position.to_setup()).unwrap_or_else(|lossy| lossy.ignore()).to_string()
}
