//! `plylab plan`.

use anyhow::Result;

use super::{Exit, output, signals};
use crate::run::plan::cost;
use crate::spec::PlanSpec;

pub fn run(spec: PlanSpec) -> Result<Exit> {
    let session = &spec.test.run.session;
    let cost = cost(&spec, &signals::control(session.quiet)?)?;
    if session.json { output::print_json(&cost.json()) } else { output::print(cost.text()) }?;
    Ok(Exit::Done)
}
