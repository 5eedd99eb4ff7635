//! Plays one shard of a prepared run, or goes on with it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::numbers::JobNumbers;
use super::plan::ShardPlan;
use super::{Runner, SHARDS};
use crate::control::Control;
use crate::request::{ResumeSpec, Shard};
use crate::run::experiment::Settings;
use crate::run::{Cause, Driver, Ended, Listener, Run, State, StoppedRun};
use crate::store::{DATABASE, Reader, Writer};

pub fn play(
    spec: &ResumeSpec,
    shard: Shard,
    control: &Control,
    listener: &mut dyn Listener,
) -> Result<Ended> {
    let machines = spec.session.machines.resolve();
    machines.check()?;
    let whole = Run::load(&Reader::open(&spec.run)?, |settings| {
        settings.games = spec.games.get().or(settings.games);
        settings.max_faults = spec.session.max_faults.get().unwrap_or(settings.max_faults);
    })?;
    let sharding = whole.settings.sharding.as_ref().with_context(|| not_prepared(&spec.run))?;
    let numbers = JobNumbers::new(shard, whole.totals().jobs, whole.fold.results_ahead());
    let end = whole.fold.experiment.fixed_jobs().filter(|_| whole.settings.games.is_some());
    let end = end.context("a shard needs a cap; add --games N")?;
    let end = if whole.fold.experiment.is_finished() { 0 } else { end };
    let mut plan = ShardPlan {
        run_id: sharding.id.clone(),
        whole: whole.settings.plan.clone(),
        shard,
        length: numbers.count_before(end),
        numbers,
        runner: Runner::here(),
    };
    let (mut setup_here, mut openings) = (None, None);
    if plan.length > 0 {
        let (setup, clock_factor) = sharding.setup_here(&whole, &machines, control)?;
        plan.runner.clock_factor = clock_factor;
        setup_here = Some(setup);
        openings = sharding.openings(&whole)?;
    }

    let name = format!("{}-of-{}-from-{}", shard.number, shard.count, plan.numbers.first);
    let store = open_store(&whole.dir.join(SHARDS).join(name), &mut plan, end, &whole.settings)?;
    let time_left = whole.settings.seconds.map(|cap| (cap - whole.seconds).max(0.0));
    let seconds = spec.session.time.get().map(|time| time.as_secs_f64()).or(time_left);
    let settings = Settings { seconds, ..of_shard(plan, &whole.settings) };
    let run = Run::load(store.reader(), |stored| *stored = settings)?;
    if run.state() != State::Stopped {
        let ended = Ended { run, store: Some(store), cause: Cause::Ran };
        listener.ended(&ended);
        return Ok(ended);
    }
    let mut driver = Driver::new(&machines, control)?;
    driver.go_on(StoppedRun { run, store, openings, setup_here }, listener)?;
    Ok(driver.play_alone(listener))
}

pub(super) fn of_another_run(shard: &Path) -> String {
    format!("{} belongs to another run; leave it out", shard.display())
}

pub(super) fn not_prepared(run: &Path) -> String {
    format!(
        "{} has no shards, as it was not made with --prepare; give that to test, match, measure \
         or gate",
        run.display()
    )
}

fn of_shard(plan: ShardPlan, whole: &Settings) -> Settings {
    Settings { plan: Arc::new(plan), sharding: None, change: None, ..whole.clone() }
}

/// A shard that has begun keeps its numbers, whatever the run has taken in since.
fn open_store(dir: &Path, plan: &mut ShardPlan, end: u64, whole: &Settings) -> Result<Writer> {
    if !dir.join(DATABASE).exists() {
        let settings = serde_json::to_string(&of_shard(plan.clone(), whole))?;
        return Ok(Writer::create(dir, || Ok((settings, ())))?.0);
    }
    let way_on = || format!("to play this shard again, delete {}", dir.display());
    Reader::open(dir).and_then(|store| store.header()).with_context(way_on)?;
    let store = Writer::open(dir)?;
    let stored = Settings::stored_in(store.reader())?;
    let begun = stored.plan_as::<ShardPlan>().filter(|begun| begun.run_id == plan.run_id);
    plan.numbers = begun.with_context(|| of_another_run(dir))?.numbers.clone();
    plan.length = plan.numbers.count_before(end).max(store.reader().header()?.standing.counted);
    Ok(store)
}

impl Runner {
    fn here() -> Self {
        let named = ["RUNNER_NAME", "SLURMD_NODENAME", "COMPUTERNAME"].map(std::env::var);
        let of_kernel = || std::fs::read_to_string("/proc/sys/kernel/hostname").ok();
        let host = named.into_iter().flatten().next().or_else(of_kernel).unwrap_or_default();
        Self {
            host: host.trim().into(),
            processor: crate::build::processor_name(),
            clock_factor: None,
        }
    }
}
