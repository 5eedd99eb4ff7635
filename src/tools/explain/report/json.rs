//! The counts of `explain` for scripts.

use serde_json::{Map, Value, json};

use super::{Explained, OUTCOMES, rate};
use crate::engine::explain::{DepthStats, NodeOutcome, SOURCES};

pub fn json(engines: &[Explained]) -> Value {
    json!({ "engines": engines.iter().map(engine).collect::<Vec<_>>() })
}

fn engine(Explained { name, stats }: &Explained) -> Value {
    let outcomes =
        OUTCOMES.map(|(outcome, field, _)| (field.to_owned(), json!(stats.with_outcome(outcome))));
    let stages =
        SOURCES.iter().zip(stats.cuts_by_source).map(|(&name, cuts)| (name.into(), json!(cuts)));
    let cells = stats.reductions_at.iter().map(|((depth, number), cell)| {
        json!({ "depth": depth, "move_number": number, "reduced": cell.all, "researched": cell.researched })
    });
    json!({
        "name": name,
        "positions": stats.searches.len(),
        "moves": stats.searches.iter().map(|search| search.best.to_string()).collect::<Vec<_>>(),
        "nodes": stats.nodes(),
        "branching_factor": stats.branching_factor(),
        "first_move_cutoff_rate": rate(stats.cuts_by_move[0], stats.with_outcome(NodeOutcome::BetaCutoff)),
        "depths": (1..).zip(&stats.depths).map(level).collect::<Vec<_>>(),
        "inner_nodes": Map::from_iter(outcomes),
        "cutoffs_by_move": stats.cuts_by_move,
        "cutoffs_by_stage": Map::from_iter(stages),
        "null_move": {
            "tried": stats.null_moves,
            "cutoffs": stats.with_outcome(NodeOutcome::NullMove),
            "audited": stats.null_audit.audited,
            "wrong": stats.null_audit.wrong,
            "examples": stats.null_audit.examples,
        },
        "lmr": {
            "reduced": stats.reductions.all,
            "researched": stats.reductions.researched,
            "audited": stats.reduction_audit.audited,
            "wrong": stats.reduction_audit.wrong,
            "examples": stats.reduction_audit.examples,
            "cells": cells.collect::<Vec<_>>(),
        },
    })
}

fn level((depth, level): (u32, &DepthStats)) -> Value {
    json!({
        "depth": depth,
        "positions": level.positions,
        "nodes": level.nodes,
        "minimal_nodes": level.minimal_nodes.round(),
        "branching_factor": level.branching_factor(),
    })
}
