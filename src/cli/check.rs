//! `plylab check`.

use std::io::Write;

use anyhow::{Result, ensure};

use super::{Exit, output, signals};
use crate::report::compliance::{document, json};
use crate::report::render;
use crate::run::check::check;
use crate::spec::Format;
use crate::spec::check::CheckSpec;

pub fn run(spec: CheckSpec) -> Result<Exit> {
    ensure!(!(spec.json && spec.format.is_set()), "give --json or --format, not both");
    let (asked, file) =
        (spec.format.get().or(spec.json.then_some(Format::Json)), spec.output.get());
    let (tokens, timeout) = spec.in_project()?;
    let (name, result) = check(&tokens, timeout, &signals::control(spec.quiet)?)?;
    let text = match Format::choose(asked, file.as_deref(), Format::DOCUMENTS) {
        Format::Json => serde_json::to_string_pretty(&json(&name, &result))?,
        format => render::document(&document(&name, &result), format),
    };
    output::stream(file.as_deref(), |out| Ok(writeln!(out, "{}", text.trim_end())?))?;
    Ok(if result.passed() { Exit::Done } else { Exit::Rejected })
}
