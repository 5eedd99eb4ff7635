//! `explain` with an external engine among its engines, of which only what UCI tells is known.

use anyhow::{Result, ensure};
use shakmaty::Chess;

use super::keys::ExplainSpec;
use crate::control::Control;
use crate::game::{Deepening, EngineSpec, Rules, Start};
use crate::request::Roster;
use crate::run::engines::prepare;
use crate::runner::cores;

/// Each engine's name and searches.
pub fn deepening(
    spec: &ExplainSpec,
    roster: Roster,
    positions: &[Chess],
    control: &Control,
) -> Result<Vec<(String, Deepening)>> {
    ensure!(
        !spec.audit.is_set(),
        "--audit looks inside the built-in engine; drop it for cmd= or git="
    );
    let engines = prepare(roster, &Start::new(&positions[0], &[]), &Rules::default(), control)?;
    let cores_each = engines.iter().map(EngineSpec::threads).max().unwrap_or(1);
    let threads = spec.threads.get().map_or(cores() / cores_each, usize::from);
    let steps = control.steps(positions.len() as u64, "positions");
    let threads = threads.clamp(1, positions.len());
    let found = Deepening::of_each(&engines, positions, threads, &control.cancel, || steps.add(1))?;
    Ok(engines.into_iter().map(|engine| engine.name).zip(found).collect())
}
