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

    fn record(&mut self, mistake: Option<Mistake>) {
        let wrong = mistake.is_some().into();
        self.merge(Self { audited: 1, wrong, examples: mistake.into_iter().collect() });
    }
}

/// A null move cutoff or a reduction, kept until its search is over.
pub struct AuditSample {
    position: SearchPosition,
    keys: Vec<u64>,
    node: Node,
    subject: AuditSubject,
}

enum AuditSubject {
    NullMove,
    Reduction { parent: Box<SearchPosition>, played: SearchMove, depth: i32, beat_alpha: bool },
}

impl AuditSample {
    pub fn of_null_move(place: NodeSnapshot) -> Self {
        Self::new(
            NodeSnapshot { node: Node { allows_null_move: false, ..place.node }, ..place },
            AuditSubject::NullMove,
        )
    }

    pub fn of_reduction(place: NodeSnapshot, reduction: ReducedSearch) -> Self {
        let ReducedSearch { played, depth, beat_alpha, .. } = reduction;
        let parent = Box::new(reduction.parent.clone());
        Self::new(place, AuditSubject::Reduction { parent, played, depth, beat_alpha })
    }

    /// Both depend only on which side of the node's beta the score lies, so a null window there is
    /// enough.
    fn new(place: NodeSnapshot, subject: AuditSubject) -> Self {
        let node = Node { alpha: place.node.beta - 1, follows_pv: false, ..place.node };
        Self { position: place.position.clone(), keys: place.keys.to_vec(), node, subject }
    }

    pub fn audit(self, state: &mut SearchState, mode: CastlingMode, stats: &mut SearchStats) {
        let stop = AtomicBool::new(false);
        let budget =
            SearchBudget::new(&Limits::default(), shakmaty::Color::White, &state.params, &stop);
        state.keys = self.keys;
        let score = Search::new(state, budget, &mut ()).search_subtree(&self.position, self.node);
        let beta = self.node.beta;
        match self.subject {
            AuditSubject::NullMove => stats.null_audit.record((score < beta).then(|| Mistake {
                fen: fen(&self.position),
                reduced: None,
                depth: self.node.depth,
                bound: beta,
                score,
            })),
            AuditSubject::Reduction { parent, played, depth, beat_alpha } => {
                stats.reduction_audit.record((beat_alpha != (score < beta)).then(|| Mistake {
                    fen: fen(&parent),
                    reduced: Some(played.to_uci(mode).to_string()),
                    depth,
                    bound: -beta,
                    score: -score,
                }));
            }
        }
    }
}

fn fen(position: &SearchPosition) -> String {
    Fen::try_from_setup(position.to_setup()).unwrap_or_else(|lossy| lossy.ignore()).to_string()
}
