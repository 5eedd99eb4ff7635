//! A gate's result: a document for people, JSON for scripts and JUnit XML for CI systems.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::{Deserialize, Serialize};

use super::power::PowerFigures;
use crate::input::words;
use crate::render::{Block, Document, Table, Tone, printable};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GateReport {
    /// Whether every check passed.
    pub passed: bool,
    /// In the order of the file.
    checks: Vec<CheckReport>,
    /// The gate's file.
    #[serde(skip)]
    name: String,
}

/// A prepared gate stores these as JSON.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckReport {
    /// The check, its result and its time.
    pub name: String,
    pub passed: bool,
    pub seconds: f64,
    /// Whether it is a test of a prepared gate with games left to play.
    pub unfinished: bool,
    /// What was found beside what was wanted, with any doubts.
    pub detail: String,
    /// Of a test that plays games.
    pub power: Option<PowerFigures>,
    /// The warning that its `games` is too small.
    pub warning: Option<String>,
    /// Its other warnings and the notes of its run, as sentences.
    pub notes: Vec<String>,
    /// The command that runs it again.
    pub repeat: String,
    /// The folder of its run.
    pub run_dir: Option<String>,
}

impl GateReport {
    pub fn new(file: &str, checks: Vec<CheckReport>) -> Self {
        Self { passed: checks.iter().all(|check| check.passed), checks, name: file.into() }
    }

    fn failures(&self) -> impl Iterator<Item = &CheckReport> {
        self.checks.iter().filter(|check| !check.passed && !check.unfinished)
    }

    /// Whether it has neither passed nor failed yet.
    pub fn is_unfinished(&self) -> bool {
        !self.passed && self.failures().next().is_none()
    }

    pub fn document(&self) -> Document {
        let all = words::many(self.checks.len() as u64, "check");
        let headline = match self.failures().count() {
            0 if !self.passed => {
                format!("The gate is undecided: of {all}, none has failed so far.")
            }
            0 => format!("The gate passed: {all}, none failed."),
            failed => format!("The gate failed: {failed} of {all}."),
        };
        let table = Table::of(&self.checks)
            .column("Result", CheckReport::result)
            .column("Check", |it| &it.name)
            .column("Time", |it| words::duration(it.seconds))
            .column("Detail", |it| &it.detail);
        let tone = if self.passed { Tone::Good } else { Tone::Bad };
        let mut document = Document::new(format!("plylab gate {}", self.name), headline)
            .tone(if self.is_unfinished() { Tone::Neutral } else { tone })
            .block(table);
        for check in &self.checks {
            document =
                document.notes(check.remarks().map(|it| format!("\"{}\": {it}", check.name)));
        }
        for CheckReport { name, run_dir, repeat, .. } in self.failures() {
            let kept =
                run_dir.as_ref().map_or(String::new(), |dir| format!(", whose run is in {dir}"));
            document = document
                .block(format!("To repeat \"{name}\"{kept}:"))
                .block(Block::Code(repeat.clone()));
        }
        document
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
    fn remarks(&self) -> impl Iterator<Item = &String> {
        self.power.iter().map(|it| &it.text).chain(&self.warning).chain(&self.notes)
    }

    fn result(&self) -> &'static str {
        match (self.passed, self.unfinished) {
            (true, _) => "passed",
            (false, true) => "unfinished",
            (false, false) => "FAILED",
        }
    }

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
