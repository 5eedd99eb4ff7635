//! The threads that a sweep, a tune or shared games give an engine from job to job.

use super::experiment::Plan;
use crate::game::{EngineKind, EngineSpec, Override};

/// The most of them, or 0 if the plan sets none.
pub fn most(plan: &Plan, engines: &[EngineSpec]) -> usize {
    let overrides = overrides(plan);
    let of_engine = |engine: &EngineSpec| match &engine.kind {
        EngineKind::External(external) => external.most_threads_among(&overrides),
        EngineKind::Builtin(_) => None,
    };
    engines.iter().filter_map(of_engine).max().unwrap_or(0)
}

/// Of a tuned parameter, only the greatest value.
fn overrides(plan: &Plan) -> Vec<Override> {
    match plan {
        Plan::Sweep(sweep) => (sweep.grid.0.iter())
            .flat_map(|axis| axis.values.iter().map(|it| (axis.key.clone(), it.setting.clone())))
            .collect(),
        Plan::Tune(tune) => {
            tune.parameters.iter().map(|it| (it.key.clone(), it.max.to_string())).collect()
        }
        _ => {
            let changes = plan.design().into_iter().flat_map(|design| &design.changes);
            changes.flat_map(|change| change.overrides.clone()).collect()
        }
    }
}
