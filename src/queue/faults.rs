//! Whose fault it is when a run of the queue ends for too many engine faults.

use crate::experiment::Plan;
use crate::input::words;
use crate::run::Run;

/// A baseline that crashes, or a machine so loaded that both sides lose on time, would fail every
/// change in turn.
pub fn is_baseline_at_fault(run: &Run) -> bool {
    let of_baseline = run.totals().faults.iter().filter(|((engine, _), _)| *engine == 1);
    let count: u64 = of_baseline.map(|(_, count)| count).sum();
    matches!(run.settings.plan, Plan::Test { .. }) && 4 * count >= run.totals().fault_count()
}

pub fn faults(run: &Run) -> String {
    let counts = run.totals().faults.iter().map(|(&(engine, kind), &count)| {
        format!(
            "{} of {} ({})",
            words::many(count, "fault"),
            run.settings.engines()[engine].name,
            kind.name()
        )
    });
    format!("too many engine faults: {}", counts.collect::<Vec<_>>().join(", "))
}
