//! What `init` says of the project that it has set up.

use std::path::PathBuf;

use serde::Serialize;

use crate::input::printable;
use crate::run::report::command::shell_line;
use crate::stats::{Sprt, USUAL_PAIRS};
use crate::tools::plan::report::{StageFindings, stages_table};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct InitFindings {
    /// The project file that it wrote.
    pub file: PathBuf,
    /// The baseline's token, and the tokens that build and start the engine.
    pub baseline: String,
    pub each: Vec<String>,
    /// The files outside git that the engine needs.
    pub files: Vec<String>,
    /// The name that the engine gives itself.
    pub engine: Option<String>,
    /// A sentence on what ccache or sccache would save.
    pub advice: Option<String>,
    /// The line that it could not write, if the file is not finished.
    pub to_fill_in: Option<FillIn>,
    /// How far apart the bounds are, if it made them wider than usual.
    pub wider_bounds: Option<u32>,
    /// `unbalanced`, if it chose that book because many trial games were drawn.
    pub book: Option<String>,
    /// The project's stages, or none if the engine does not play.
    pub stages: Vec<StageFindings>,
}

/// The line that `init` could not write.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FillIn {
    pub line: usize,
    pub reason: String,
}

impl InitFindings {
    pub fn text(&self) -> String {
        let Self { file, baseline, each, files, engine, advice, .. } = self;
        let engine = printable(engine.as_deref().unwrap_or("your engine"));
        let mut lines = vec![
            format!("Wrote {} for {engine}:", file.display()),
            format!("  baseline  {baseline}"),
            format!("  each      {}", shell_line(each)),
        ];
        lines.extend((!files.is_empty()).then(|| format!("  files     {}", shell_line(files))));
        let book = |book| format!("  book      {book}, as many of its trial games were drawn");
        lines.extend(self.book.as_ref().map(book));
        lines.extend(advice.clone());
        lines.push("Commit it, edit the engine, and run `plylab try`.".into());
        if let Some(first) = self.stages.first() {
            let widened = self.wider_bounds.map(|_| wider_bounds(&first.plan.sprt));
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
