//! A gate's result: a document for people, JSON for scripts and JUnit XML for CI systems.

mod details;

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::GateCheckResult;
use crate::input::words;
use crate::render::{Block, Document, Table, Tone, printable};
use crate::run::report::repeat;

pub struct GateReport {
    /// The gate's file.
    name: String,
    checks: Vec<CheckReport>,
}

#[derive(serde::Serialize)]
struct CheckReport {
    name: String,
    passed: bool,
    /// What was found beside what was wanted.
    detail: String,
    warning: Option<String>,
    /// The warnings of its work, and the notes of its run.
    notes: Vec<String>,
    seconds: f64,
    /// The command that runs this check again.
    repeat: String,
    run_dir: Option<String>,
}

impl CheckReport {
    fn new(checked: GateCheckResult, file: &str) -> Self {
        let GateCheckResult { name, passed, finding, run, small_cap, mut warnings, seconds } =
            checked;
        let alone = || shell_words::join(["plylab", "gate", file, "--check", &name]);
        warnings.extend(run.iter().flat_map(crate::run::report::notes::of_run));
        Self {
            passed,
            detail: details::detail(&finding, run.as_ref()),
            warning: small_cap,
            notes: warnings,
            seconds,
            repeat: run.as_ref().map_or_else(alone, repeat),
            run_dir: run.map(|run| run.dir.display().to_string()),
            name,
        }
    }

    fn remarks(&self) -> impl Iterator<Item = &String> {
        self.warning.iter().chain(&self.notes)
    }
}

impl GateReport {
    pub fn new(name: String, checks: Vec<GateCheckResult>) -> Self {
        Self {
            checks: checks.into_iter().map(|checked| CheckReport::new(checked, &name)).collect(),
            name,
        }
    }

    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    fn failures(&self) -> impl Iterator<Item = &CheckReport> {
        self.checks.iter().filter(|check| !check.passed)
    }

    pub fn document(&self) -> Document {
        let mut table = Table::new(["Result", "Check", "Time", "Detail"]);
        for CheckReport { name, passed, detail, seconds, .. } in &self.checks {
            let result = if *passed { "passed" } else { "FAILED" };
            table.push([result, name, &words::duration(*seconds), detail]);
        }
        let mut summary = vec![Block::Table(table)];
        for check in &self.checks {
            summary
                .extend(check.remarks().map(|it| Block::Note(format!("\"{}\": {it}", check.name))));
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
            ..Document::default()
        }
    }

    pub fn json(&self) -> Value {
        json!({ "passed": self.passed(), "checks": self.checks })
    }

    pub fn junit(&self) -> String {
        let mut suite = TestSuite::new(xml_text(&self.name));
        let time = Duration::from_secs_f64(self.checks.iter().map(|check| check.seconds).sum());
        suite.set_time(time).add_test_cases(self.checks.iter().map(CheckReport::test_case));
        let mut report = Report::new("plylab gate");
        report.set_time(time).add_test_suite(suite);
        report.to_string().expect("writing to memory cannot fail")
    }
}

impl CheckReport {
    fn test_case(&self) -> TestCase {
        let detail = xml_text(&self.detail);
        let mut status = TestCaseStatus::success();
        if !self.passed {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_description(format!("{detail}\nTo repeat it: {}", xml_text(&self.repeat)));
            status.set_message(&detail);
        }
        let mut lines = vec![detail];
        lines.extend(self.remarks().map(|remark| xml_text(remark)));
        let mut case = TestCase::new(xml_text(&self.name), status);
        case.set_classname("plylab.gate").set_time(Duration::from_secs_f64(self.seconds));
        case.set_system_out(lines.join("\n"));
        case
    }
}

/// XML cannot hold control characters or these two, not even escaped.
fn xml_text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "")
}
