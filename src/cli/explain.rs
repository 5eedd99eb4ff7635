//! `plylab explain`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Exit, output};
use crate::report::{self, deepening, render};
use crate::spec::Format;
use crate::spec::explain::ExplainSpec;
use crate::tools::explain::{Explanation, explain};

pub fn run(spec: ExplainSpec) -> Result<Exit> {
    let file = spec.output.get();
    let target = file.as_ref().and_then(|file| file.canonicalize().ok());
    let is_target = |file: &PathBuf| target.is_some() && file.canonicalize().ok() == target;
    ensure!(!spec.files.iter().any(is_target), "--output would overwrite a suite");
    ensure!(!(spec.json && spec.format.is_set()), "give --json or --format, not both");
    let asked = spec.format.get().or(spec.json.then_some(Format::Json));
    let (engines, conditions) = explain(&spec, &output::control(spec.quiet))?;
    let (document, json) = match &engines {
        Explanation::Inside(it) => {
            (report::explain::document(it, &conditions), report::explain::json(it))
        }
        Explanation::Uci(it) => (deepening::document(it, &conditions), deepening::json(it)),
    };
    let text = match Format::choose(asked, file.as_deref(), Format::DOCUMENTS) {
        Format::Text => render::text_in_full(&document),
        Format::Json => serde_json::to_string_pretty(&json)?,
        format => render::document(&document, format),
    };
    output::stream(file.as_deref(), |out| Ok(writeln!(out, "{}", text.trim_end())?))?;
    Ok(Exit::Done)
}
