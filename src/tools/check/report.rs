//! What `check` found, as a document and on one line.

use serde::Serialize;

use super::{CheckResult, EngineFinding};
use crate::input::words::{count, many};
use crate::render::{Block, Document, Tone};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckFindings {
    /// The engine, and whether it has no fault.
    name: String,
    pub passed: bool,
    #[serde(flatten)]
    result: CheckResult,
}

impl CheckFindings {
    pub fn new(name: String, result: CheckResult) -> Self {
        Self { name, passed: result.passed(), result }
    }

    pub fn document(&self) -> Document {
        let Self { name, passed, result } = self;
        let (verb, tone) = if *passed { ("passes", Tone::Good) } else { ("fails", Tone::Bad) };
        let cut_short = "The engine crashed or hung, so the later steps were left out.";
        Document::new(format!("The check of {name}"), format!("{name} {verb}: {}.", result.tally()))
            .tone(tone)
            .blocks(result.faults.iter().map(|fault| block("Fault", fault)))
            .blocks(result.warnings.iter().map(|warning| block("Warning", warning)))
            .notes((!result.complete).then_some(cut_short))
            .blocks(result.bench.map(|nodes| format!("Bench: {nodes}")))
    }
}

fn block(severity: &str, finding: &EngineFinding) -> Block {
    let cases = match finding.count {
        1 => String::new(),
        cases => format!(", the first of {}", count(cases)),
    };
    let title = format!("{severity} {}{cases}: {}", finding.kind.name(), finding.detail);
    match finding.lines.is_empty() {
        true => Block::Paragraph(title),
        false => Block::Log { title, text: format!("  {}", finding.lines.join("\n  ")) },
    }
}

impl CheckResult {
    /// On one line, for a gate.
    pub fn detail(&self) -> String {
        let first = self.faults.first().map(|fault| format!(". {}", fault.detail));
        self.tally() + &first.unwrap_or_default()
    }

    fn tally(&self) -> String {
        let listed = |findings: &[EngineFinding], thing: &str| {
            let kinds: Vec<_> = findings.iter().map(|finding| finding.kind.name()).collect();
            match kinds.len() {
                0 => format!("no {thing}"),
                number => format!("{} ({})", many(number as u64, thing), kinds.join(", ")),
            }
        };
        let [faults, warnings] = [listed(&self.faults, "fault"), listed(&self.warnings, "warning")];
        format!("{faults} and {warnings} in {} searches", count(self.searches))
    }
}
