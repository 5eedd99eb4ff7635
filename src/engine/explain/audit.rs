//! Searches a node again without the shortcut that settled it, to see whether that was wrong.

use std::sync::atomic::AtomicBool;

use serde::Serialize;
use shakmaty::{CastlingMode, fen::Fen};

use super::Census;
use crate::engine::Limits;
use crate::engine::board::{Move, Position};
use crate::engine::search::{Budget, Memory, Node, Place, Reduction, Search};

const EXAMPLES: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Audit {
    pub audited: u64,
    pub wrong: u64,
    /// The deepest mistakes, which cost most.
    pub examples: Vec<Mistake>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mistake {
    pub fen: String,
    /// The reduced move, in UCI form; none for a null move.
    #[serde(rename = "move")]
    pub reduced: Option<String>,
    pub depth: i32,
    /// For the side to move: beta for a null move, alpha for a reduction.
    pub bound: i32,
    /// What the search without the shortcut found, on the other side of the bound.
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

/// A shortcut, kept until the search that took it is over.
pub struct Sample {
    position: Position,
    keys: Vec<u64>,
    node: Node,
    shortcut: Shortcut,
}

enum Shortcut {
    NullMove,
    Reduction { parent: Box<Position>, late: Move, depth: i32, beat_alpha: bool },
}

impl Sample {
    pub fn of_null_move(place: Place) -> Self {
        Self::new(
            Place { node: Node { may_pass: false, ..place.node }, ..place },
            Shortcut::NullMove,
        )
    }

    pub fn of_reduction(place: Place, reduction: Reduction) -> Self {
        let Reduction { late, depth, beat_alpha, .. } = reduction;
        let parent = Box::new(reduction.parent.clone());
        Self::new(place, Shortcut::Reduction { parent, late, depth, beat_alpha })
    }

    /// Either shortcut rests on which side of the node's beta the score lies, so a null window
    /// there is enough.
    fn new(place: Place, shortcut: Shortcut) -> Self {
        let node = Node { alpha: place.node.beta - 1, on_principal_line: false, ..place.node };
        Self { position: place.position.clone(), keys: place.keys.to_vec(), node, shortcut }
    }

    pub fn audit(self, memory: &mut Memory, mode: CastlingMode, census: &mut Census) {
        let stop = AtomicBool::new(false);
        let budget = Budget::new(&Limits::default(), shakmaty::Color::White, &memory.params, &stop);
        memory.keys = self.keys;
        let score = Search::new(memory, budget, &mut ()).probe(&self.position, self.node);
        let beta = self.node.beta;
        match self.shortcut {
            Shortcut::NullMove => census.null_audit.record((score < beta).then(|| Mistake {
                fen: fen(&self.position),
                reduced: None,
                depth: self.node.depth,
                bound: beta,
                score,
            })),
            Shortcut::Reduction { parent, late, depth, beat_alpha } => {
                census.reduction_audit.record((beat_alpha != (score < beta)).then(|| Mistake {
                    fen: fen(&parent),
                    reduced: Some(late.to_uci(mode).to_string()),
                    depth,
                    bound: -beta,
                    score: -score,
                }));
            }
        }
    }
}

fn fen(position: &Position) -> String {
    Fen::try_from_setup(position.to_setup()).unwrap_or_else(|lossy| lossy.ignore()).to_string()
}
