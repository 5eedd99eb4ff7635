//! What `check` found, as a document and as JSON.

use serde_json::{Value, json};

use super::{CheckResult, EngineFinding};
use crate::input::words::{count, many};
use crate::render::{Block, Document, Tone};

pub fn document(name: &str, result: &CheckResult) -> Document {
    let mut summary = Vec::new();
    for finding in result.faults().chain(result.warnings()) {
        let severity = if finding.kind.is_fault() { "Fault" } else { "Warning" };
        let cases = match finding.count {
            1 => String::new(),
            cases => format!(", the first of {}", count(cases)),
        };
        let title = format!("{severity} {}{cases}: {}", finding.kind.name(), finding.detail);
        summary.push(match finding.lines.is_empty() {
            true => Block::Paragraph(title),
            false => Block::Log { title, text: format!("  {}", finding.lines.join("\n  ")) },
        });
    }
    if !result.is_complete {
        summary.push(Block::Note(
            "The engine crashed or hung, so the later steps were left out.".into(),
        ));
    }
    summary.extend(result.bench.map(|nodes| Block::Paragraph(format!("Bench: {nodes}"))));
    Document {
        title: format!("The check of {name}"),
        headline: format!(
            "{name} {}: {}.",
            if result.passed() { "passes" } else { "fails" },
            tally(result)
        ),
        tone: if result.passed() { Tone::Good } else { Tone::Bad },
        summary,
        ..Document::default()
    }
}

/// On one line, for a gate.
pub fn detail(result: &CheckResult) -> String {
    let first = result.faults().next().map(|fault| format!(". {}", fault.detail));
    tally(result) + &first.unwrap_or_default()
}

fn tally(result: &CheckResult) -> String {
    let listed = |findings: Vec<&EngineFinding>, thing: &str| {
        let kinds: Vec<_> = findings.iter().map(|finding| finding.kind.name()).collect();
        match kinds.len() {
            0 => format!("no {thing}"),
            number => format!("{} ({})", many(number as u64, thing), kinds.join(", ")),
        }
    };
    format!(
        "{} and {} in {} searches",
        listed(result.faults().collect(), "fault"),
        listed(result.warnings().collect(), "warning"),
        count(result.searches),
    )
}

pub fn json(name: &str, result: &CheckResult) -> Value {
    let entry = |EngineFinding { kind, detail, lines, count }: &EngineFinding| json!({ "kind": kind.name(), "detail": detail, "count": count, "lines": lines });
    json!({
        "name": name,
        "passed": result.passed(),
        "findings": result.faults().map(entry).collect::<Value>(),
        "warnings": result.warnings().map(entry).collect::<Value>(),
        "complete": result.is_complete,
        "searches": result.searches,
        "bench": result.bench,
    })
}
