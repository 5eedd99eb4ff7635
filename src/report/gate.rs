//! A gate's result: a document for people, JSON for scripts and JUnit XML for CI systems.

use maud::{PreEscaped, html};
use serde_json::{Value, json};

use super::render::printable;
use super::{Block, Document, Table, Tone, words};
use crate::experiment::gate::Finding;

pub struct Gate {
    /// The gate's file.
    pub name: String,
    pub checks: Vec<Checked>,
}

pub struct Checked {
    pub name: String,
    pub finding: Finding,
    /// What was known to be amiss before the check ran.
    pub warning: Option<String>,
    pub seconds: f64,
    /// The command that runs this check again.
    pub repeat: String,
    pub run_dir: Option<String>,
}

impl Gate {
    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    fn failures(&self) -> impl Iterator<Item = &Checked> {
        self.checks.iter().filter(|check| !check.finding.passed)
    }

    pub fn document(&self) -> Document {
        let mut table = Table::new(["Result", "Check", "Time", "Detail"]);
        for Checked { name, finding, seconds, .. } in &self.checks {
            let result = if finding.passed { "passed" } else { "FAILED" };
            table.push([result, name, &words::duration(*seconds), &finding.detail]);
        }
        let mut summary = vec![Block::Table(table)];
        for check in &self.checks {
            summary.extend(
                check.warning.iter().map(|it| Block::Note(format!("\"{}\": {it}", check.name))),
            );
        }
        for check in self.failures() {
            let kept = check.run_dir.as_ref().map(|dir| format!(", whose run is in {dir}"));
            summary.push(Block::Paragraph(format!(
                "To repeat \"{}\"{}:",
                check.name,
                kept.unwrap_or_default()
            )));
            summary.push(Block::Code(check.repeat.clone()));
        }
        let all = words::many(self.checks.len() as u64, "check");
        let (headline, tone) = match self.failures().count() {
            0 => (format!("The gate passed: {all}, none failed."), Tone::Good),
            failed => (format!("The gate failed: {failed} of {all}."), Tone::Bad),
        };
        Document {
            title: format!("plylab gate {}", self.name),
            headline,
            tone,
            summary,
            sections: Vec::new(),
        }
    }

    pub fn json(&self) -> Value {
        let check = |check: &Checked| {
            json!({
                "name": check.name,
                "passed": check.finding.passed,
                "detail": check.finding.detail,
                "warning": check.warning,
                "seconds": check.seconds,
                "repeat": check.repeat,
                "run_dir": check.run_dir,
            })
        };
        json!({ "passed": self.passed(), "checks": self.checks.iter().map(check).collect::<Vec<_>>() })
    }

    pub fn junit(&self) -> String {
        let (tests, failures) = (self.checks.len(), self.failures().count());
        let time = format!("{:.3}", self.checks.iter().map(|check| check.seconds).sum::<f64>());
        let xml = html! {
            (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
            testsuites tests=(tests) failures=(failures) errors="0" time=(time) {
                testsuite name=(xml_text(&self.name)) tests=(tests) failures=(failures) errors="0" time=(time) {
                    @for check in &self.checks {
                        @let detail = xml_text(&check.finding.detail);
                        "\n"
                        testcase classname="plylab.gate" name=(xml_text(&check.name)) time=(format!("{:.3}", check.seconds)) {
                            @if !check.finding.passed {
                                failure message=(detail) { (detail) "\nTo repeat it: " (xml_text(&check.repeat)) }
                            }
                            system-out { (detail) @if let Some(warning) = &check.warning { "\n" (xml_text(warning)) } }
                        }
                    }
                    "\n"
                }
            }
        };
        xml.into_string()
    }
}

/// XML cannot hold control characters or these two, not even escaped.
fn xml_text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "")
}
