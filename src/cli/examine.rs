//! The commands that examine engines and store no run: `bench`, `check`, `explain`, `speed`, `plan`.

use anyhow::{Result, ensure};

use super::flags::CommandLine;
use super::{Exit, output, signals};
use crate::render;
use crate::request;
use crate::tools::bench::{self, BenchFindings, BenchSpec};
use crate::tools::check::{self, keys::CheckSpec};
use crate::tools::explain::{self, keys::ExplainSpec};
use crate::tools::plan::{self, keys::PlanSpec, report::ProjectPlan};
use crate::tools::speed::{compare, keys::SpeedSpec};

/// Other programs call `plylab bench` for the built-in engine's, from any folder.
pub fn bench(line: &CommandLine) -> Result<()> {
    let args: BenchSpec = request::read_with_build(&line.given::<BenchSpec>())?;
    let result = bench::bench(&args, &output::control(false))?;
    let found = BenchFindings { nodes: result.nodes, nps: result.nodes_per_second() };
    output::show(args.json, &found, result)
}

pub fn check(spec: CheckSpec) -> Result<Exit> {
    let (format, file) = (spec.document.format()?, spec.document.output.get());
    let found = check::check(&spec.check, &signals::control(spec.document.quiet)?)?;
    output::write_document(file.as_deref(), format, &found.document(), &found)?;
    Ok(if found.passed { Exit::Done } else { Exit::Rejected })
}

pub fn explain(spec: ExplainSpec) -> Result<Exit> {
    let file = spec.document.output.get();
    let is_a_suite = file.as_ref().is_some_and(|file| output::is_among(file, &spec.files));
    ensure!(!is_a_suite, "--output would overwrite a suite");
    let format = spec.document.format()?;
    let (document, found) = explain::explain(&spec, &output::control(spec.document.quiet))?;
    output::write_document(file.as_deref(), format, &document, &found)?;
    Ok(Exit::Done)
}

pub fn speed(line: &CommandLine) -> Result<Exit> {
    let spec = SpeedSpec::of_command(&line.over_config::<SpeedSpec>()?)?;
    let found = compare(&spec, &signals::control(spec.run.session.quiet)?)?;
    output::show(spec.run.session.json, &found, render::text(&found.document()))?;
    Ok(if found.passed == Some(false) { Exit::Rejected } else { Exit::Done })
}

pub fn plan(line: &CommandLine) -> Result<()> {
    let given = line.over_config::<PlanSpec>()?;
    let spec: PlanSpec = request::read(&given)?;
    let session = &spec.test.run.session;
    let control = signals::control(session.quiet)?;
    let names_engines = given.has("candidate") || given.has("baseline");

    if let Some(project) = request::project_of::<PlanSpec>(&given)?.filter(|_| !names_engines) {
        let stages = plan::plan_stages(&project, &given, &[], &control)?;
        let found = ProjectPlan::new(&stages);
        output::show(session.json, &found, found.text())
    } else {
        let found = plan::plan(&spec, &control)?;
        output::show(session.json, &found, found.text())
    }
}
