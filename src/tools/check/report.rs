//! What `check` found, as a document and on one line.

use serde::Serialize;

use super::{EngineFinding, FindingKind};
use crate::input::words::{count, many};
use crate::render::{Block, Document, Tone};

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckFindings {
    /// The engine, and whether it has no fault.
    pub name: String,
    pub passed: bool,
    /// Its faults, one for each kind, in the order found.
    #[serde(rename = "findings")]
    pub faults: Vec<EngineFinding>,
    /// The same for its warnings.
    pub warnings: Vec<EngineFinding>,
    /// False if the check ended early, because the engine never said `uciok`, or crashed or hung three times.
    pub complete: bool,
    /// The number of searches made, and its bench signature.
    pub searches: u64,
    pub bench: Option<u64>,
}

impl CheckFindings {
    /// Keeps the first case of each kind, and counts the rest.
    pub(super) fn add(&mut self, kind: FindingKind, detail: String, lines: Vec<String>) {
        let list = if kind.is_fault() { &mut self.faults } else { &mut self.warnings };
        match list.iter_mut().find(|finding| finding.kind == kind) {
            Some(finding) => finding.count += 1,
            None => list.push(EngineFinding { kind, detail, lines, count: 1 }),
        }
    }

    pub fn document(&self) -> Document {
        let name = &self.name;
        let (verb, tone) = if self.passed { ("passes", Tone::Good) } else { ("fails", Tone::Bad) };
        let cut_short = "The engine crashed or hung, so the later steps were left out.";
        Document::new(format!("The check of {name}"), format!("{name} {verb}: {}.", self.tally()))
            .tone(tone)
            .blocks(self.faults.iter().map(|fault| block("Fault", fault)))
            .blocks(self.warnings.iter().map(|warning| block("Warning", warning)))
            .notes((!self.complete).then_some(cut_short))
            .blocks(self.bench.map(|nodes| format!("Bench: {nodes}")))
    }

    /// On one line, for a gate.
    pub fn detail(&self) -> String {
        let first = self.faults.first().map(|fault| format!(". {}", fault.detail));
        self.tally() + &first.unwrap_or_default()
    }

    fn tally(&self) -> String {
        let listed = |findings: &[EngineFinding], thing: &str| {
            let kinds: Vec<_> = findings.iter().map(|finding| finding.kind.to_string()).collect();
            match kinds.len() {
                0 => format!("no {thing}"),
                number => format!("{} ({})", many(number as u64, thing), kinds.join(", ")),
            }
        };
        let [faults, warnings] = [listed(&self.faults, "fault"), listed(&self.warnings, "warning")];
        format!("{faults} and {warnings} in {} searches", count(self.searches))
    }
}

fn block(severity: &str, finding: &EngineFinding) -> Block {
    let cases = match finding.count {
        1 => String::new(),
        cases => format!(", the first of {}", count(cases)),
    };
    let title = format!("{severity} {}{cases}: {}", finding.kind, finding.detail);
    match finding.lines.is_empty() {
        true => Block::Paragraph(title),
        false => Block::Log { title, text: format!("  {}", finding.lines.join("\n  ")) },
    }
}
