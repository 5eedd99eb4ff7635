//! A gate whose tests are played in shards. Its other checks are done as it is prepared.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::keys::{GateCheck, GateCommand, GateFile};
use super::report::{CheckReport, GateReport};
use super::{CheckResult, Gate, judge_test, power};
use crate::input::read_text;
use crate::request::ResumeSpec;
use crate::run::report::replace_file;
use crate::run::shards::{self, Arrivals};
use crate::run::{self, Cause, Ended, Run, Spec, State};
use crate::store::Reader;

const FILE: &str = "gate.json";
const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// Stored as JSON in the gate's folder, which has the run of the nth check in `checks/n`.
#[derive(Serialize, Deserialize)]
pub struct PreparedGate {
    format: u32,
    /// That of the gate's file, if it has one.
    pub name: String,
    /// The file's `for`, which is for all the playing of its tests.
    time: Option<Duration>,
    checks: Vec<PreparedCheck>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PreparedCheck {
    /// As it stood once it was prepared. Only a test that can be played is unfinished.
    report: CheckReport,
    undecided_passes: bool,
}

fn run_dir(gate: &Path, place: usize) -> PathBuf {
    gate.join("checks").join((place + 1).to_string())
}

impl PreparedGate {
    pub fn is_in(dir: &Path) -> bool {
        dir.join(FILE).is_file()
    }

    pub fn open(dir: &Path) -> Result<Self> {
        let file = dir.join(FILE);
        let gate: Self = serde_json::from_str(&read_text(&file, MAX_BYTES)?)
            .with_context(|| format!("{} is damaged, or from a newer plylab", file.display()))?;
        ensure!(gate.format <= FORMAT, "{} is from a newer plylab; upgrade", file.display());
        Ok(gate)
    }

    /// What its tests have left of the file's `for`. A last twentieth would go in starting up.
    pub fn time_left(&self, dir: &Path) -> Result<Option<Duration>> {
        let Some(time) = self.time else { return Ok(None) };
        let mut left = time;
        for place in self.tests() {
            let played = Reader::open(&run_dir(dir, place))?.header()?.standing.seconds;
            left = left.saturating_sub(Duration::from_secs_f64(played));
        }
        Ok(Some(if left < time / 20 { Duration::ZERO } else { left }))
    }

    /// What `spec` asks of each test, by its place. A folder of `--from` is a copy of the gate, or
    /// holds shards of one test.
    fn specs(&self, spec: &ResumeSpec) -> Result<BTreeMap<usize, ResumeSpec>> {
        let (copies, mut loose): (Vec<_>, Vec<_>) =
            spec.from.iter().cloned().partition(|path| path.join("checks").is_dir());
        let mut specs = BTreeMap::new();
        for place in self.tests() {
            let run = run_dir(&spec.run, place);
            let store = Reader::open(&run)?;
            // The last test names those that are nobody's.
            let is_last = self.tests().last() == Some(&place);
            let own = loose.extract_if(.., |path| is_last || shards::belongs_to(&store, path));
            let from = copies.iter().map(|copy| run_dir(copy, place)).chain(own).collect();
            let mut spec = ResumeSpec { run, from, ..spec.clone() };
            spec.session.time = None.into();
            // A shard of another gate or too low a cap is bad input, and no check's failure.
            Arrivals::gather(&store, &spec.from)?;
            Run::load(&store, |settings| settings.games = spec.games.get().or(settings.games))?;
            specs.insert(place, spec);
        }
        Ok(specs)
    }

    /// The places of the checks that have games to play.
    fn tests(&self) -> Vec<usize> {
        (0..self.checks.len()).filter(|&place| self.checks[place].report.unfinished).collect()
    }
}

impl Gate<'_> {
    pub fn prepare(&mut self, file: GateFile, dir: &Path) -> Result<GateReport> {
        let shown = dir.display();
        ensure!(!dir.join("checks").exists(), "{shown} already holds a gate; choose another --out");
        run::create_ignored(dir).with_context(|| format!("cannot create {shown}"))?;
        let mut checks = Vec::new();
        for (place, mut check) in file.checks.into_iter().enumerate() {
            self.control.tell(format_args!("preparing check {}: {}", place + 1, check.name));
            checks.push(self.prepare_check(&mut check, run_dir(dir, place))?);
        }
        self.control.cancel.check()?;
        let gate = PreparedGate { format: FORMAT, name: self.file.into(), time: file.time, checks };
        replace_file(&dir.join(FILE), &serde_json::to_string_pretty(&gate)?)?;
        Ok(GateReport::new(self.file, gate.checks.into_iter().map(|it| it.report).collect()))
    }

    fn prepare_check(&mut self, check: &mut GateCheck, dir: PathBuf) -> Result<PreparedCheck> {
        match &mut check.command {
            GateCommand::Test(command) => {
                let test = &mut command.test;
                let sprt = test.sprt.resolve()?;
                test.games.games = test.games.games.get().or(Some(power::ample_games(sprt))).into();
                test.run.out = Some(dir).into();
                self.share_threads(&mut test.run);
            }
            GateCommand::Suite(command) => command.suite.run.out = Some(dir).into(),
            _ => {}
        }
        let GateCommand::Test(command) = &check.command else {
            return Ok(PreparedCheck { report: self.run_check(check), undecided_passes: false });
        };
        let report = self.report(&check.name, |_, control, _| {
            shards::prepare(command.test.prepare(control)?, control)?;
            Ok(CheckResult { unfinished: true, ..CheckResult::new(false, "prepared".into()) })
        });
        let report = CheckReport { warning: super::small_cap(&check.command), ..report };
        Ok(PreparedCheck { report, undecided_passes: command.undecided_passes.get() == Some(true) })
    }

    /// The shard of `spec` of each test, which share the gate's time evenly.
    pub fn play_shard(&mut self, gate: &PreparedGate, spec: &ResumeSpec) -> Result<Vec<Ended>> {
        let tests = gate.tests();
        let mut shards = Vec::new();
        for (done, &place) in tests.iter().enumerate() {
            let mut spec = ResumeSpec { run: run_dir(&spec.run, place), ..spec.clone() };
            let (whole, _) = Run::open(&spec.run)?;
            let own = whole.settings.seconds.map(|cap| (cap - whole.seconds).max(0.0));
            let left = self.deadline.map(|end| end.saturating_duration_since(Instant::now()));
            let share = left.map(|left| left / (tests.len() - done) as u32);
            spec.session.time =
                share.into_iter().chain(own.map(Duration::from_secs_f64)).min().into();
            shards.push(run::resume(&spec, self.control, self.listener)?);
            if self.control.cancel.is_set() {
                break;
            }
        }
        Ok(shards)
    }

    /// Takes in each test's shards, plays what is left within the gate's time, and judges.
    pub fn join(&mut self, gate: &PreparedGate, spec: &ResumeSpec) -> Result<GateReport> {
        let specs = gate.specs(spec)?;
        let mut reports = Vec::new();
        for (place, check) in gate.checks.iter().enumerate() {
            let PreparedCheck { report: before, undecided_passes } = check.clone();
            let Some(spec) = specs.get(&place) else {
                reports.push(before);
                continue;
            };
            let mut report = self.report(&before.name, |gate, control, kept| {
                let resumed = run::resume(spec, control, gate.listener);
                let run = kept.insert(Run::open(&spec.run)?.0);
                match resumed.map(|ended| ended.cause) {
                    Ok(Cause::Faults(error) | Cause::BrokeOff(error)) => return Err(error),
                    Err(error) if !control.cancel.is_set() => return Err(error),
                    _ => run.check_faults(0)?,
                }
                // It is not played now, though the run that was let go may still hold its lock.
                run.is_playing = false;
                let finding = judge_test(run, undecided_passes)?;
                let unfinished = run.state() == State::Stopped;
                Ok(CheckResult { unfinished, passed: finding.passed && !unfinished, ..finding })
            });
            let played = Reader::open(&spec.run).and_then(|store| store.header());
            report.seconds = before.seconds + played.map_or(0.0, |it| it.standing.seconds);
            report.warning = before.warning;
            report.notes.splice(..0, before.notes);
            reports.push(report);
        }
        if gate.time_left(&spec.run)? == Some(Duration::ZERO) {
            for report in reports.iter_mut().filter(|report| report.unfinished) {
                report.unfinished = false;
                report.detail += "; the gate's time ran out";
            }
        }
        Ok(GateReport::new(&gate.name, reports))
    }
}
