//! What `init` says of the project that it has set up.

use serde::Serialize;

use super::NewProject;
use crate::input::printable;
use crate::run::report::command::shell_line;
use crate::stats::{Sprt, USUAL_PAIRS};
use crate::tools::plan::report::{ProjectPlan, StageFindings, stages_table};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct InitFindings<'a> {
    #[serde(flatten)]
    project: &'a NewProject,
    /// The project's stages, or none if the engine does not play.
    stages: Vec<StageFindings<'a>>,
}

impl<'a> InitFindings<'a> {
    pub fn new(project: &'a NewProject) -> Self {
        Self { project, stages: ProjectPlan::new(&project.stages).stages }
    }

    pub fn text(&self) -> String {
        let NewProject { file, baseline, each, files, engine, advice, .. } = self.project;
        let engine = printable(engine.as_deref().unwrap_or("your engine"));
        let mut lines = vec![
            format!("Wrote {} for {engine}:", file.display()),
            format!("  baseline  {baseline}"),
            format!("  each      {}", shell_line(each)),
        ];
        lines.extend((!files.is_empty()).then(|| format!("  files     {}", shell_line(files))));
        lines.extend(advice.clone());
        lines.push("Commit it, edit the engine, and run `plylab try`.".into());
        if let Some(first) = self.project.stages.first() {
            let widened = self.project.wider_bounds.map(|_| wider_bounds(&first.cost.sprt));
            lines.push(format!("\n{}{}", widened.unwrap_or_default(), stages_table(&self.stages)));
        }
        lines.join("\n")
    }
}

/// What bounds that `init` has widened can still see, as a paragraph.
fn wider_bounds(sprt: &Sprt) -> String {
    let nelo = sprt.elo1;
    let elo = sprt.forecast(nelo, &USUAL_PAIRS).map_or(0.0, |forecast| forecast.elo);
    format!(
        "The usual bounds would take more than a night here, so it has [0, {nelo}]. They accept a gain \
         of {nelo} nElo, about {elo:.0} Elo, 19 times in 20, and one of half that only every second time.\n\n"
    )
}
