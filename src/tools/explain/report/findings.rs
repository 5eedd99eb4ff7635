//! The counts that `explain` takes inside built-in engines.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{OUTCOMES, rate};
use crate::engine::explain::{Audit, NodeOutcome, SOURCES, SearchStats};
use crate::tools::explain::deepening::Searched;

/// If all the engines are built in. A rate is from 0 to 1, and `null` with nothing to divide by.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Trees<'a> {
    /// In the order given.
    pub engines: Vec<Tree<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tree<'a> {
    #[serde(flatten)]
    pub searched: Searched<'a>,
    /// Of the beta cuts, those that the first move made.
    pub first_move_cutoff_rate: Option<f64>,
    /// A count for each of `hash`, `reverse_futility`, `razoring`, `null_move`, `probcut`,
    /// `multi_cut`, `beta_cut`, `reduced`, `pruned` and `untouched`.
    inner_nodes: Map<String, Value>,
    /// 16 counts, the last of which is for all later moves.
    pub cutoffs_by_move: &'a [u64],
    /// A count for each stage of the move ordering.
    cutoffs_by_stage: Map<String, Value>,
    /// The null moves.
    pub null_move: NullMoves<'a>,
    /// The late move reductions.
    pub lmr: Reductions<'a>,
    #[serde(skip)]
    pub stats: &'a SearchStats,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NullMoves<'a> {
    pub tried: u64,
    pub cutoffs: u64,
    #[serde(flatten)]
    pub audit: &'a Audit,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reductions<'a> {
    pub reduced: u64,
    pub researched: u64,
    #[serde(flatten)]
    pub audit: &'a Audit,
    /// The same counts for each depth and move number.
    cells: Vec<Cell>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Cell {
    depth: i32,
    move_number: usize,
    reduced: u64,
    researched: u64,
}

impl<'a> Trees<'a> {
    pub fn new(names: &'a [String], stats: &'a [SearchStats]) -> Self {
        Self { engines: names.iter().zip(stats).map(tree).collect() }
    }
}

fn tree<'a>((name, stats): (&'a String, &'a SearchStats)) -> Tree<'a> {
    let outcomes = OUTCOMES.map(|(it, field, _)| (field.into(), stats.with_outcome(it).into()));
    let stages = SOURCES.iter().zip(stats.cuts_by_source);
    let cells = stats.reductions_at.iter().map(|(&(depth, move_number), cell)| Cell {
        depth,
        move_number,
        reduced: cell.all,
        researched: cell.researched,
    });
    let beta_cuts = stats.with_outcome(NodeOutcome::BetaCutoff);
    Tree {
        searched: Searched::new(name, &stats.deepening, Some(&stats.minimal_nodes)),
        first_move_cutoff_rate: rate(stats.cuts_by_move[0], beta_cuts),
        inner_nodes: Map::from_iter(outcomes),
        cutoffs_by_move: &stats.cuts_by_move,
        cutoffs_by_stage: stages.map(|(&name, cuts)| (name.into(), cuts.into())).collect(),
        null_move: NullMoves {
            tried: stats.null_moves,
            cutoffs: stats.with_outcome(NodeOutcome::NullMove),
            audit: &stats.null_audit,
        },
        lmr: Reductions {
            reduced: stats.reductions.all,
            researched: stats.reductions.researched,
            audit: &stats.reduction_audit,
            cells: cells.collect(),
        },
        stats,
    }
}
