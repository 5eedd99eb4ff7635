//! Reads a gate's file, and finds every slip in it that shows without starting an engine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, ArgMatches, Args, Command, CommandFactory, FromArgMatches, value_parser};

use super::check::{Check, Task};
use crate::cli::flags::{EngineLists, span};
use crate::cli::sprt_flags::SprtFlags;
use crate::cli::tokens::Roster;
use crate::cli::{Cli, config};
use crate::experiment::gate::{Minimum, games_beyond_cap};
use crate::game::Limit;
use crate::input::{Entry, Item, Value, did_you_mean, read_toml};
use crate::report::{figures, words};

const COMMANDS: [&str; 3] = ["test", "suite", "bench"];
/// The demands that only a gate makes; every other key is one of the command's own flags.
const DEMANDS: [&str; 3] = ["undecided", "min_points", "signature"];

pub struct GateFile {
    pub time: Option<Duration>,
    pub checks: Vec<Check>,
}

pub fn read(path: &Path) -> Result<GateFile> {
    let mut gate = GateFile { time: None, checks: Vec::new() };
    for Entry { key, item } in &read_toml(path)? {
        let origin = &item.origin;
        match key.to_lowercase().as_str() {
            "for" => gate.time = Some(span(item.text()?).with_context(|| origin.to_string())?),
            "check" => {
                for item in item.items() {
                    let check = read_check(item)?;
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

fn read_check(item: &Item) -> Result<Check> {
    let origin = &item.origin;
    let Value::Table(entries) = &item.value else {
        bail!("{origin}: start each check with [[check]]")
    };
    let mut entries = entries.clone();
    let mut take = |key: &str| {
        let at = entries.iter().position(|entry| entry.key.eq_ignore_ascii_case(key));
        at.map(|at| entries.remove(at).item)
            .with_context(|| format!("{origin}: this check has no `{key}`"))
    };
    let (name, command) = (take("name")?.text()?.trim().to_owned(), take("command")?);
    ensure!(!name.is_empty(), "{origin}: this check's name is empty");
    let parser = parser(&command)?;
    let all = config::arguments(&parser, &entries)?;
    entries.retain(|entry| !DEMANDS.contains(&entry.key.to_lowercase().replace('-', "_").as_str()));
    let own = [vec![parser.get_name().into()], config::arguments(&parser, &entries)?].concat();
    let (task, warning) =
        task(parser, all, own).with_context(|| format!("{origin}: check \"{name}\""))?;
    Ok(Check { name, task, warning })
}

/// The command's own flags, and one for each demand that can be made of it.
fn parser(command: &Item) -> Result<Command> {
    let name = command.text()?.to_lowercase();
    let count =
        |key: &'static str| Arg::new(key).long(key).value_parser(value_parser!(u64).range(1..));
    let parser = match (name.as_str(), Cli::command().find_subcommand(&name).cloned()) {
        ("test", Some(test)) => test.arg(
            Arg::new("undecided")
                .long("undecided")
                .value_parser(["fail", "pass"])
                .ignore_case(true),
        ),
        ("suite", Some(suite)) => suite.arg(count("min_points")),
        ("bench", _) => EngineLists::augment_args(Command::new("bench")).arg(count("signature")),
        _ => {
            let nearest = did_you_mean(&name, COMMANDS);
            bail!(
                "{}: a check's command is test, suite or bench, not \"{name}\"{nearest}",
                command.origin
            )
        }
    };
    Ok(parser.no_binary_name(true))
}

/// `all` are the arguments with the demands, and `arguments` the command line without them.
fn task(
    parser: Command,
    all: Vec<OsString>,
    arguments: Vec<OsString>,
) -> Result<(Task, Option<String>)> {
    let name = parser.get_name().to_owned();
    let given = parser.try_get_matches_from(all).map_err(config::one_line)?;
    check_files(&given)?;
    let mut engines =
        [lists(&given, "candidate"), lists(&given, "baseline"), lists(&given, "engine")].concat();
    Roster::read(&lists(&given, "each").concat(), &engines, Limit::default())?;
    let count = |key| given.get_one::<u64>(key).copied();
    Ok(match name.as_str() {
        "test" => {
            ensure!(!engines.is_empty(), "name what to test, as in candidate = [\"default\"]");
            let undecided = given.get_one::<String>("undecided");
            let undecided_passes = undecided.is_some_and(|it| it.eq_ignore_ascii_case("pass"));
            (Task::Test { arguments, undecided_passes }, cap_warning(&given, undecided_passes)?)
        }
        "suite" => {
            let minimum = Minimum { solved: count("min_solved"), points: count("min_points") };
            ensure!(
                minimum.solved.or(minimum.points).is_some(),
                "it cannot fail; add min_solved or min_points"
            );
            (Task::Suite { arguments, minimum }, None)
        }
        _ => {
            ensure!(
                engines.len() <= 1,
                "a signature is that of one engine; write a check for each"
            );
            let signature =
                count("signature").context("add signature = N, the node count of its bench")?;
            (Task::Bench { tokens: engines.pop().unwrap_or_default(), signature }, None)
        }
    })
}

fn lists(given: &ArgMatches, flag: &str) -> Vec<Vec<String>> {
    let lists = given.try_get_occurrences::<String>(flag).ok().flatten().into_iter().flatten();
    lists.map(|tokens| tokens.cloned().collect()).collect()
}

fn check_files(given: &ArgMatches) -> Result<()> {
    for flag in ["files", "book"] {
        for path in given.try_get_many::<PathBuf>(flag).ok().flatten().into_iter().flatten() {
            path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
        }
    }
    Ok(())
}

fn cap_warning(given: &ArgMatches, undecided_passes: bool) -> Result<Option<String>> {
    let sprt = SprtFlags::from_arg_matches(given)?.resolve()?;
    let Some(&cap) = given.get_one::<u64>("games") else { return Ok(None) };
    Ok(games_beyond_cap(&sprt, cap).map(|needed| {
        format!(
            "a cap of {} is too small: at {} {} a verdict takes about {}, so it may well {} undecided; \
             raise `games` or widen `sprt`",
            words::many(cap, "game"),
            sprt.elo1,
            figures::unit(sprt.model),
            figures::roughly(needed),
            if undecided_passes { "pass" } else { "fail" },
        )
    }))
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
            match read(file.path()) {
                Ok(gate) => assert!(!gate.checks.is_empty()),
                Err(error) => assert!(format!("{error:#}").contains(file.path().to_str().unwrap())),
            }
        }
    }
}
