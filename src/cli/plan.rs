//! `plylab plan`.

use anyhow::Result;

use super::flags::Configured;
use super::{Exit, output, signals};
use crate::request::Project;
use crate::tools::plan::keys::PlanSpec;
use crate::tools::plan::report::{stages_json, stages_text};
use crate::tools::plan::{cost, stage_costs};

pub fn run(args: &Configured<PlanSpec>) -> Result<Exit> {
    let given = args.assignments("plan")?;
    let spec: PlanSpec = given.read()?;
    let session = &spec.test.run.session;
    let control = signals::control(session.quiet)?;
    let names_engines = given.has("candidate") || given.has("baseline");
    let project = (!names_engines).then(|| Project::find(spec.project.get())).transpose()?;
    let (json, text) = match project.filter(|project| project.file.is_some()) {
        Some(project) => {
            let stages = stage_costs(&project, &given, &control)?;
            (stages_json(&stages), stages_text(&stages))
        }
        None => cost(&spec, &control).map(|cost| (cost.json(), cost.text()))?,
    };
    if session.json { output::print_json(&json) } else { output::print(text) }?;
    Ok(Exit::Done)
}
