//! The counts of `explain` for scripts.

use serde_json::{Map, Value, json};

use super::{Explained, OUTCOMES, rate};
use crate::engine::explain::{DepthStats, NodeOutcome, SOURCES};

pub fn json(engines: &[Explained]) -> Value {
    json!({ "engines": engines.iter().map(engine).collect::<Vec<_>>() })
}

fn engine(Explained { name, census }: &Explained) -> Value {
    let outcomes =
        OUTCOMES.map(|(outcome, field, _)| (field.to_owned(), json!(census.with_outcome(outcome))));
    let stages =
        SOURCES.iter().zip(census.cuts_by_source).map(|(&name, cuts)| (name.into(), json!(cuts)));
    let cells = census.reductions_at.iter().map(|((depth, number), cell)| {
        json!({ "depth": depth, "move_number": number, "reduced": cell.all, "researched": cell.researched })
    });
    json!({
        "name": name,
        "positions": census.searches.len(),
        "moves": census.searches.iter().map(|search| search.best.to_string()).collect::<Vec<_>>(),
        "nodes": census.nodes(),
        "branching_factor": census.branching_factor(),
        "first_move_cutoff_rate": rate(census.cuts_by_move[0], census.with_outcome(NodeOutcome::BetaCutoff)),
        "depths": (1..).zip(&census.depths).map(level).collect::<Vec<_>>(),
        "inner_nodes": Map::from_iter(outcomes),
        "cutoffs_by_move": census.cuts_by_move,
        "cutoffs_by_stage": Map::from_iter(stages),
        "null_move": {
            "tried": census.null_moves,
            "cutoffs": census.with_outcome(NodeOutcome::NullMove),
            "audited": census.null_audit.audited,
            "wrong": census.null_audit.wrong,
            "examples": census.null_audit.examples,
        },
        "lmr": {
            "reduced": census.reductions.all,
            "researched": census.reductions.researched,
            "audited": census.reduction_audit.audited,
            "wrong": census.reduction_audit.wrong,
            "examples": census.reduction_audit.examples,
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
