//! `plylab plan`.

use anyhow::Result;

use super::flags::Configured;
use super::{Exit, output, signals};
use crate::request;
use crate::tools::plan::keys::PlanSpec;
use crate::tools::plan::report::{PlanFindings, ProjectPlan};
use crate::tools::plan::{cost, stage_costs};

pub fn run(args: &Configured<PlanSpec>) -> Result<Exit> {
    let given = args.assignments("plan")?;
    let spec: PlanSpec = request::read(&given)?;
    let session = &spec.test.run.session;
    let control = signals::control(session.quiet)?;
    let names_engines = given.has("candidate") || given.has("baseline");

    if let Some(project) = request::project_of::<PlanSpec>(&given)?.filter(|_| !names_engines) {
        let stages = stage_costs(&project, &given, &control)?;
        let found = ProjectPlan::new(&stages);
        output::show(session.json, &found, found.text())?;
    } else {
        let cost = cost(&spec, &control)?;
        let found = PlanFindings::new(&cost);
        output::show(session.json, &found, found.text())?;
    }
    Ok(Exit::Done)
}
