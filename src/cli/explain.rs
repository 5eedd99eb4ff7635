//! `plylab explain`.

use anyhow::{Result, ensure};

use super::{Exit, output};
use crate::tools::explain::keys::ExplainSpec;
use crate::tools::explain::{Explanation, deepening, explain};

pub fn run(spec: ExplainSpec) -> Result<Exit> {
    let file = spec.document.output.get();
    let is_a_suite = file.as_ref().is_some_and(|file| output::is_among(file, &spec.files));
    ensure!(!is_a_suite, "--output would overwrite a suite");
    let format = spec.document.format()?;
    let (engines, conditions) = explain(&spec, &output::control(spec.document.quiet))?;
    let (document, json) = match &engines {
        Explanation::Inside(it) => (
            crate::tools::explain::report::document(it, &conditions),
            crate::tools::explain::report::json(it),
        ),
        Explanation::Uci(it) => (deepening::document(it, &conditions), deepening::json(it)),
    };
    output::write_document(file.as_deref(), format, &document, &json)?;
    Ok(Exit::Done)
}
