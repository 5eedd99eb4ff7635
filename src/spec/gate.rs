//! Reads a gate's file, and finds every slip in it that shows without starting an engine.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::commands::engines_key;
use super::speed::SpeedSpec;
use super::values::{choice, signature, span, whole};
use super::{Assignments, Key, Keyed, Roster, Setting, SuiteSpec, TestSpec, Token, joined};
use crate::game::Limit;
use crate::input::{Entry, Item, Value, did_you_mean, read_toml};

const COMMANDS: [&str; 5] = ["test", "suite", "bench", "speed", "check"];

pub struct Check {
    pub name: String,
    pub demand: Demand,
}

/// The keys of a command, and those that only a gate has.
pub enum Demand {
    Test(Box<TestDemand>),
    Suite(Box<SuiteDemand>),
    Bench(BenchDemand),
    Speed(Box<SpeedSpec>),
    Compliance(ComplianceDemand),
}

#[derive(Default)]
pub struct TestDemand {
    pub test: TestSpec,
    pub undecided_passes: Setting<bool>,
}

#[derive(Default)]
pub struct SuiteDemand {
    pub suite: SuiteSpec,
    pub min_points: Setting<u64>,
    pub not_worse: bool,
}

#[derive(Default)]
pub struct BenchDemand {
    pub engines: Vec<Vec<Token>>,
    pub signature: Setting<Signature>,
}

#[derive(Default)]
pub struct ComplianceDemand {
    pub engines: Vec<Vec<Token>>,
    pub timeout: Setting<Duration>,
}

#[derive(Clone, Copy)]
pub enum Signature {
    Nodes(u64),
    /// The last `Bench: N` in the revision's log.
    Commit,
}

impl Keyed for TestDemand {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let fate = choice(&[("fail", false), ("pass", true)]);
        let own = Key::one(
            "undecided",
            "fail|pass",
            &mut self.undecided_passes,
            fate,
            "What a cap means",
        );
        joined([vec![own], self.test.keys()])
    }
}

impl Keyed for SuiteDemand {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let own = vec![
            Key::one(
                "min_points",
                "N",
                &mut self.min_points,
                whole(1..=u64::MAX),
                "Each engine's least",
            ),
            Key::switch(
                "not_worse",
                &mut self.not_worse,
                "The first engine is no worse than the second",
            ),
        ];
        joined([own, self.suite.keys()])
    }
}

impl Keyed for BenchDemand {
    fn keys(&mut self) -> Vec<Key<'_>> {
        let read = |text: &str| match text.eq_ignore_ascii_case("commit") {
            true => Ok(Signature::Commit),
            false => {
                signature(text).map(Signature::Nodes).context("expected a node count or \"commit\"")
            }
        };
        vec![
            engines_key(&mut self.engines),
            Key::one("signature", "N|commit", &mut self.signature, read, "Its bench's nodes"),
        ]
    }
}

impl Keyed for ComplianceDemand {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![engines_key(&mut self.engines), super::check::timeout_key(&mut self.timeout)]
    }
}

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

impl GateFile {
    /// Keeps only the checks of these names, if there are any.
    pub fn choose(&mut self, chosen: &[String], file: &Path) -> Result<()> {
        let names = || self.checks.iter().map(|check| check.name.as_str());
        for name in chosen {
            let (file, nearest) = (file.display(), did_you_mean(name, names()));
            ensure!(names().any(|known| known == name), "{file} has no check \"{name}\"{nearest}");
        }
        self.checks.retain(|check| chosen.is_empty() || chosen.contains(&check.name));
        Ok(())
    }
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
    let kind = command.text()?.to_lowercase();
    let demand = match kind.as_str() {
        "test" => Demand::Test(Box::new(read_demand(&entries, &kind)?)),
        "suite" => Demand::Suite(Box::new(read_demand(&entries, &kind)?)),
        "speed" => Demand::Speed(Box::new(read_demand(&entries, &kind)?)),
        "bench" => Demand::Bench(read_demand(&entries, &kind)?),
        "check" => Demand::Compliance(read_demand(&entries, &kind)?),
        _ => {
            let (known, nearest) = (COMMANDS.join(", "), did_you_mean(&kind, COMMANDS));
            bail!(
                "{}: a check's command is one of {known}, not \"{kind}\"{nearest}",
                command.origin
            )
        }
    };
    demand.check().with_context(|| format!("{origin}: check \"{name}\""))?;
    Ok(Check { name, demand })
}

fn read_demand<T: Keyed>(entries: &[Entry], command: &str) -> Result<T> {
    Assignments::from_entries::<T>(entries, command)?.read()
}

impl Demand {
    fn check(&self) -> Result<()> {
        match self {
            Self::Test(demand) => {
                let TestSpec { candidate, baseline, run, sprt, games } = &demand.test;
                ensure!(
                    !candidate.is_empty() || !baseline.is_empty(),
                    "name what to test, as in candidate = [\"default\"]"
                );
                check_files(games.book.get().as_slice())?;
                Roster::read(&run.each, &[candidate.clone(), baseline.clone()], Limit::default())?;
                sprt.resolve()?;
            }
            Self::Suite(demand) => {
                let SuiteDemand { suite, min_points, not_worse } = &**demand;
                check_files(&suite.files)?;
                Roster::read(&suite.run.each, &suite.engines, Limit::default())?;
                ensure!(
                    suite.min_solved.get() > Some(0) || min_points.is_set() || *not_worse,
                    "it cannot fail; add min_solved, min_points or not_worse"
                );
                ensure!(
                    !not_worse || suite.engines.len() == 2,
                    "not_worse compares two engines, as in engine = [[\"git=HEAD\"], [\"git=main\"]]"
                );
            }
            Self::Speed(spec) => {
                check_files(spec.games.book.get().as_slice())?;
                spec.roster()?;
                ensure!(
                    spec.min_ratio.is_set(),
                    "it cannot fail; add min_ratio, as in min_ratio = 0.98"
                );
            }
            Self::Compliance(ComplianceDemand { engines, .. }) => {
                ensure!(engines.len() == 1, "name one engine, as in engine = [\"git=HEAD\"]");
                Roster::read(&[], engines, Limit::default())?;
            }
            Self::Bench(BenchDemand { engines, signature }) => {
                ensure!(
                    engines.len() <= 1,
                    "a signature is that of one engine; write a check for each"
                );
                Roster::read(&[], engines, Limit::default())?;
                ensure!(
                    signature.is_set(),
                    "add signature = N, the node count of its bench, or \"commit\""
                );
            }
        }
        Ok(())
    }
}

fn check_files(files: &[PathBuf]) -> Result<()> {
    for path in files {
        path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
    }
    Ok(())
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
