//! `plylab plan`.

use anyhow::Result;

use super::flags::Configured;
use super::{Exit, output, signals};
use crate::request;
use crate::tools::plan::keys::PlanSpec;
use crate::tools::plan::report::{stages_json, stages_text};
use crate::tools::plan::{cost, stage_costs};

pub fn run(args: &Configured<PlanSpec>) -> Result<Exit> {
    let given = args.assignments("plan")?;
    let spec: PlanSpec = request::read(&given)?;
    let session = &spec.test.run.session;
    let control = signals::control(session.quiet)?;
    let names_engines = given.has("candidate") || given.has("baseline");

    let (json, text) = match request::project_of::<PlanSpec>(&given)?.filter(|_| !names_engines) {
        Some(project) => {
            let stages = stage_costs(&project, &given, &control)?;
            (stages_json(&stages), stages_text(&stages))
        }
        None => cost(&spec, &control).map(|cost| (cost.json(), cost.text()))?,
    };
    if session.json { output::print_json(&json) } else { output::print(text) }?;
    Ok(Exit::Done)
}
