//! Reads a gate's file, and finds every slip in it that shows without starting an engine.

mod commands;
mod project;
mod pull_request;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::control::Control;
use crate::input::{Entry, Item, Value, did_you_mean, read_toml};
use crate::request::values::span;
use crate::request::{Assignments, Keyed, read_with_build};
use crate::tools::check::keys::EngineCheckSpec;
pub use commands::{GateBench, GateCommand, GateSuite, GateTest, Signature};
use pull_request::PullRequest;

const COMMANDS: [&str; 5] = ["test", "suite", "bench", "speed", "check"];

pub struct GateCheck {
    pub name: String,
    pub command: GateCommand,
}

pub struct GateFile {
    pub time: Option<Duration>,
    pub checks: Vec<GateCheck>,
}

/// Without a file, the gate that the project implies.
pub fn find(file: Option<&Path>, control: &Control) -> Result<GateFile> {
    let pull_request = PullRequest::checked_out(control);
    match file {
        Some(file) => read(file, pull_request.as_ref()),
        None => project::of_project(pull_request.is_some(), control),
    }
}

fn read(path: &Path, pull_request: Option<&PullRequest>) -> Result<GateFile> {
    let mut gate = GateFile { time: None, checks: Vec::new() };
    for Entry { key, item } in &read_toml(path)? {
        let origin = &item.origin;
        match key.to_lowercase().as_str() {
            "for" => gate.time = Some(span(item.text()?).with_context(|| origin.to_string())?),
            "check" => {
                for item in item.items() {
                    let check = read_check(item, pull_request)?;
                    let is_new = gate.checks.iter().all(|earlier| earlier.name != check.name);
                    ensure!(is_new, "{}: a second check is named \"{}\"", item.origin, check.name);
                    gate.checks.push(check);
                }
            }
            _ => {
                let nearest = did_you_mean(key, ["check", "for"]);
                bail!(
                    "{origin}: unknown key \"{key}\"; a gate has `for` and [[check]] tables{nearest}"
                )
            }
        }
    }
    ensure!(
        !gate.checks.is_empty(),
        "{} has no [[check]], so it would guard nothing",
        path.display()
    );
    Ok(gate)
}

impl GateFile {
    /// Keeps only the checks of these names, if there are any.
    pub fn choose(&mut self, chosen: &[String]) -> Result<()> {
        let names = || self.checks.iter().map(|check| check.name.as_str());
        for name in chosen {
            let nearest = did_you_mean(name, names());
            ensure!(
                names().any(|known| known == name),
                "the gate has no check \"{name}\"{nearest}"
            );
        }
        self.checks.retain(|check| chosen.is_empty() || chosen.contains(&check.name));
        Ok(())
    }
}

fn read_check(item: &Item, pull_request: Option<&PullRequest>) -> Result<GateCheck> {
    let origin = &item.origin;
    let Value::Table(entries) = &item.value else {
        bail!("{origin}: start each check with [[check]]")
    };
    let mut entries = entries.clone();
    pull_request.iter().for_each(|it| it.rewrite(&mut entries));
    let mut take = |key: &str| {
        let at = entries.iter().position(|entry| entry.key.eq_ignore_ascii_case(key));
        at.map(|at| entries.remove(at).item)
            .with_context(|| format!("{origin}: this check has no `{key}`"))
    };
    let (name, typed) = (take("name")?.text()?.trim().to_owned(), take("command")?);
    ensure!(!name.is_empty(), "{origin}: this check's name is empty");
    let kind = typed.text()?.to_lowercase();
    let command = match kind.as_str() {
        "test" => {
            let mut command: GateTest = read_keys(&entries, &kind)?;
            super::power::fill_in_defaults(&mut command.test)?;
            GateCommand::Test(Box::new(command))
        }
        "suite" => GateCommand::Suite(Box::new(read_keys(&entries, &kind)?)),
        "speed" => GateCommand::Speed(Box::new(read_keys(&entries, &kind)?)),
        "bench" => GateCommand::Bench(read_keys(&entries, &kind)?),
        "check" => {
            let given = Assignments::from_entries::<EngineCheckSpec>(&entries, &kind)?;
            ensure!(
                given.get("engine").is_some_and(|engines| engines.len() == 1),
                "{origin}: check \"{name}\": name one engine, as in engine = [\"git=HEAD\"]"
            );
            GateCommand::Compliance(read_with_build(&given)?)
        }
        _ => {
            let (known, nearest) = (COMMANDS.join(", "), did_you_mean(&kind, COMMANDS));
            bail!("{}: a check's command is one of {known}, not \"{kind}\"{nearest}", typed.origin)
        }
    };
    command.validate().with_context(|| format!("{origin}: check \"{name}\""))?;
    Ok(GateCheck { name, command })
}

fn read_keys<T: Keyed>(entries: &[Entry], command: &str) -> Result<T> {
    read_with_build(&Assignments::from_entries::<T>(entries, command)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    const SAMPLE: &str = "for = '9m'\n[[check]]\nname = 'a'\ncommand = 'test'\ncandidate = ['textbook']\n\
        sprt = [-10, 0]\ngames = 40\nundecided = 'pass'\n[[check]]\nname = 'b'\ncommand = 'bench'\nsignature = 7\n";

    proptest::proptest! {
        #![proptest_config(seeded(128))]
        #[test]
        fn a_damaged_gate_has_checks_or_is_refused_by_name(text in damaged(SAMPLE)) {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            match read(file.path(), None) {
                Ok(gate) => assert!(!gate.checks.is_empty()),
                Err(error) => assert!(format!("{error:#}").contains(file.path().to_str().unwrap())),
            }
        }
    }
}
