//! Runs one check. Whatever goes wrong is that check's failure, and the gate goes on.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Args, supervise};
use crate::cli::tokens::Roster;
use crate::experiment::gate::{Finding, Minimum, SuiteResult, TestResult};
use crate::game::{Limit, Rules, Start};
use crate::report::gate::Checked;
use crate::report::{Run, command};
use crate::store::Reader;

pub struct Check {
    pub name: String,
    pub task: Task,
    pub warning: Option<String>,
}

/// `arguments` are a whole command line, but for the program.
pub enum Task {
    Test { arguments: Vec<OsString>, undecided_passes: bool },
    Suite { arguments: Vec<OsString>, minimum: Minimum },
    Bench { tokens: Vec<String>, signature: u64 },
}

/// What every run's JSON has.
#[derive(Deserialize)]
struct Kept {
    run_dir: PathBuf,
}

impl Check {
    pub fn is_test(&self) -> bool {
        matches!(self.task, Task::Test { .. })
    }

    pub fn run(&self, gate: &Args, deadline: Option<Instant>) -> Checked {
        let (began, mut run_dir) = (Instant::now(), None);
        let finding = self.find(gate, deadline, &mut run_dir);
        let alone = ["plylab", "gate", &gate.file.to_string_lossy(), "--check", &self.name];
        let repeat = run_dir.as_ref().and_then(|dir| {
            let run = Run::load(&Reader::open(dir).ok()?).ok()?;
            Some(command::repeat(&run.settings, run.fold.experiment.arguments(&run.settings)))
        });
        Checked {
            name: self.name.clone(),
            finding: finding.unwrap_or_else(|error| Finding::failed(format!("{error:#}"))),
            warning: self.warning.clone(),
            seconds: began.elapsed().as_secs_f64(),
            repeat: repeat.unwrap_or_else(|| shell_words::join(alone)),
            run_dir: run_dir.map(|dir| dir.display().to_string()),
        }
    }

    fn find(
        &self,
        gate: &Args,
        deadline: Option<Instant>,
        run_dir: &mut Option<PathBuf>,
    ) -> Result<Finding> {
        supervise::go_on(deadline).context("not run")?;
        match &self.task {
            Task::Test { arguments, undecided_passes } => {
                Ok(play::<TestResult>(arguments, gate, deadline, run_dir)?.judge(*undecided_passes))
            }
            Task::Suite { arguments, minimum } => {
                Ok(play::<SuiteResult>(arguments, gate, deadline, run_dir)?.judge(*minimum))
            }
            Task::Bench { tokens, signature } => {
                let tokens = [&tokens[..], &[format!("bench={signature}")]].concat();
                supervise::thread(move || check_signature(tokens), deadline)??;
                Ok(Finding { passed: true, detail: format!("the bench signature is {signature}") })
            }
        }
    }
}

/// Sets `run_dir` also for a run that did not reach its end.
fn play<T: DeserializeOwned>(
    arguments: &[OsString],
    gate: &Args,
    deadline: Option<Instant>,
    run_dir: &mut Option<PathBuf>,
) -> Result<T> {
    let mut arguments = arguments.to_vec();
    arguments.push("--json".into());
    arguments.extend(gate.threads.map(|threads| format!("--threads={threads}").into()));
    arguments.extend(gate.quiet.then(|| "--quiet".into()));
    let ran = supervise::child(&arguments, deadline)?;
    *run_dir = serde_json::from_str::<Kept>(&ran.stdout).ok().map(|kept| kept.run_dir);
    if let Some(trouble) = ran.trouble {
        bail!(trouble);
    }
    serde_json::from_str(&ran.stdout).context("cannot read its result")
}

/// Preparing an engine builds it if need be, and checks its `bench=` token.
fn check_signature(tokens: Vec<String>) -> Result<()> {
    let limit = Limit { depth: Some(1), ..Limit::default() };
    Roster::read(&[], &[tokens], limit)?
        .prepare(&Start::new(&Default::default(), &[]), &Rules::default())
        .map(drop)
}
