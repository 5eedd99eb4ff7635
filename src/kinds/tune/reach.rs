//! Finds the cells of the LMR table that the search reaches at a run's limit.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::experiment::TableGrid;
use crate::control::Control;
use crate::engine::explain::Explainer;
use crate::engine::{LMR_SIZE, LMR_TABLE, Limits, bench_positions};
use crate::game::{EngineSpec, Limit, thread_pool};

/// Reduces nearly every late move. A table that reduces little shows few of the cells that it reads,
/// and the search gets deeper once it is mended.
const AMPLE_TABLE: &str = "table:1/1:3";
/// A move gets this share of the clock, beside its increment.
const MOVES_LEFT: u32 = 20;

pub fn grid(engine: &EngineSpec, control: &Control) -> Result<TableGrid> {
    let Some(own) = engine.params() else {
        bail!(
            "only the built-in engine has {LMR_TABLE}; for an external one, make the constants of \
             its formula UCI options, and tune those"
        )
    };
    let first = own.first_reduced_cell().context(
        "LMR is switched off, so its table does nothing; add lmr.enabled=true to the engine",
    )?;
    let mut ample = own.clone();
    ample.set(LMR_TABLE, AMPLE_TABLE)?;

    control.tell(format_args!("finding the cells of the LMR table that {} reaches", engine.limit));
    let limits = of_one_move(engine.limit);
    let mut reductions = BTreeMap::new();
    thread_pool(1)?.install(|| {
        for params in [own, ample] {
            let mut explainer = Explainer::new(&params, 0)?;
            for position in bench_positions() {
                control.cancel.check()?;
                for (cell, count) in explainer.examine(&position, &limits).reduced_cells {
                    *reductions.entry(cell.map(|n| n.min(LMR_SIZE))).or_default() += count;
                }
            }
        }
        ensure!(
            !reductions.is_empty(),
            "the search reduces no move at {}, so its table does nothing; give a higher limit",
            engine.limit
        );
        Ok(())
    })?;
    Ok(TableGrid::new(first, &reductions))
}

fn of_one_move(limit: Limit) -> Limits {
    let share = limit.tc.map(|tc| {
        let moves = tc.moves.unwrap_or(MOVES_LEFT).min(MOVES_LEFT);
        Duration::from_millis(tc.base_ms / u64::from(moves) + tc.increment_ms)
    });
    let limits = limit.per_move();
    Limits { move_time: limits.move_time.or(share), ..limits }
}
