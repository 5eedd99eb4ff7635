//! `plylab explain`.

use anyhow::{Result, ensure};

use super::{Exit, output};
use crate::tools::explain::deepening::Deepenings;
use crate::tools::explain::keys::ExplainSpec;
use crate::tools::explain::report::Trees;
use crate::tools::explain::{Explanation, explain};

pub fn run(spec: ExplainSpec) -> Result<Exit> {
    let file = spec.document.output.get();
    let is_a_suite = file.as_ref().is_some_and(|file| output::is_among(file, &spec.files));
    ensure!(!is_a_suite, "--output would overwrite a suite");
    let format = spec.document.format()?;
    let (engines, conditions) = explain(&spec, &output::control(spec.document.quiet))?;
    match &engines {
        Explanation::Inside(engines) => {
            let found = Trees::new(engines);
            output::write_document(file.as_deref(), format, &found.document(&conditions), &found)?;
        }
        Explanation::Uci(engines) => {
            let found = Deepenings::new(engines);
            output::write_document(file.as_deref(), format, &found.document(&conditions), &found)?;
        }
    }
    Ok(Exit::Done)
}
