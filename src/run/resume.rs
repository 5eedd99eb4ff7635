//! Takes up a stored run, under the settings that it started with.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::experiment::Settings;
use super::shards::{self, Arrivals};
use super::{Cause, Driver, Ended, Listener, Run, State};
use crate::control::Control;
use crate::game::Openings;
use crate::input::words;
use crate::request::ResumeSpec;
use crate::runner::{Machines, Setup};
use crate::stats::Verdict;
use crate::store::Writer;

/// A stored run that is this process's to play, with its engines and its book found.
pub struct StoppedRun {
    pub run: Run,
    pub store: Writer,
    pub openings: Option<Openings>,
    /// Of a prepared run: its engines and clocks on this machine, which are not stored.
    pub setup_here: Option<Setup>,
}

/// Takes in the games of its shards, and plays it to its end if it has anything left to play.
pub fn resume(spec: &ResumeSpec, control: &Control, listener: &mut dyn Listener) -> Result<Ended> {
    if let Some(shard) = spec.shard.get() {
        return shards::play(spec, shard, control, listener);
    }
    let mut store = Writer::open(&spec.run)?;
    let arrivals = Arrivals::gather(store.reader(), &spec.from)?;
    let mut run = load(spec, &store, arrivals.games)?;
    let faults_before = run.totals().fault_count();
    arrivals.join(&mut run, &mut store, control)?;
    let given = spec.session.machines.resolve();
    let only_joins = given.is_none() && run.settings.sharding.is_some();
    let faults = run.check_faults(faults_before).err();
    let stopped = if only_joins || faults.is_some() {
        Err(Ended { run, store: Some(store), cause: faults.map_or(Cause::Ran, Cause::Faults) })
    } else {
        if run.state() == State::Stopped {
            run.settings.machines = machines(&run.settings.machines, given, control);
        }
        StoppedRun::of(run, store, control)?
    };
    match stopped {
        Ok(stopped) => {
            let mut driver = Driver::new(&stopped.run.settings.machines, control)?;
            driver.go_on(stopped, listener)?;
            Ok(driver.play_alone(listener))
        }
        Err(ended) => {
            listener.ended(&ended);
            Ok(ended)
        }
    }
}

/// The run's own threads unless others are given. Its workers are commands, and a stored file must
/// not be able to run those, so they are only named.
fn machines(before: &Machines, given: Machines, control: &Control) -> Machines {
    let has_workers =
        |machines: &Machines| !machines.workers.is_empty() || machines.slurm.is_some();
    if has_workers(before) && !has_workers(&given) {
        let workers = before.workers.iter().map(|command| ["--worker".into(), command.clone()]);
        let slurm = before.slurm.map(|jobs| ["--slurm".into(), jobs.to_string()]);
        let srun = before.srun.iter().map(|options| ["--srun".into(), options.clone()]);
        let flags = crate::process::command_line::join(workers.chain(slurm).chain(srun).flatten());
        control.warn(format_args!(
            "the run had workers, and plays without them unless you add: {flags}"
        ));
    }
    let own_threads = before.threads.filter(|&threads| threads > 0 || has_workers(&given));
    Machines { threads: given.threads.or(own_threads), ..given }
}

impl StoppedRun {
    /// Under caps that `change` sets. The inner error is the run as it ended, if it has nothing left
    /// to play.
    pub fn open_with(
        dir: &Path,
        change: impl FnOnce(&mut Settings),
        control: &Control,
    ) -> Result<Result<Self, Ended>> {
        let store = Writer::open(dir)?;
        Self::of(Run::load(store.reader(), change)?, store, control)
    }

    fn of(mut run: Run, store: Writer, control: &Control) -> Result<Result<Self, Ended>> {
        store.reader().verify(run.totals().jobs)?;
        if run.state() != State::Stopped {
            return Ok(Err(Ended { run, store: Some(store), cause: Cause::Ran }));
        }
        if let Some(sharding) = &run.settings.sharding {
            let (setup, _) = sharding.setup_here(&run, &run.settings.machines, control)?;
            let openings = sharding.openings(&run)?;
            return Ok(Ok(Self { run, store, openings, setup_here: Some(setup) }));
        }
        if let Some(command) = run.shard_command() {
            bail!("{} is a shard; go on with: {command}", run.dir.display());
        }
        for engine in &mut run.settings.setup.engines {
            engine.verify(Some(&run.dir), control).context("cannot go on with this run")?;
        }
        Ok(Ok(Self { openings: openings(&run.settings)?, run, store, setup_here: None }))
    }
}

/// Raising one cap lifts the other if the run has already reached it, or nothing would be played.
/// Shards may have played under a higher cap.
fn load(spec: &ResumeSpec, store: &Writer, cap_of_shards: Option<u64>) -> Result<Run> {
    let played = store.reader().header()?.standing.seconds;
    let time = spec.session.time.get().map(|time| time.as_secs_f64());
    ensure!(
        time.is_none_or(|time| time > played),
        "--for is the run's whole playing time, and it has had {} already; give more",
        words::duration(played)
    );
    let book = spec.book.get().map(std::path::absolute).transpose()?;
    let change = |settings: &mut Settings, games: Option<u64>| {
        let unspent = settings.seconds.filter(|&cap| cap > played || spec.games.get().is_none());
        settings.seconds = time.or(unspent);
        settings.games = games;
        settings.max_faults = spec.session.max_faults.get().unwrap_or(settings.max_faults);
        if let Some((stored, path)) = settings.book.as_mut().zip(book.clone()) {
            stored.path = Some(path);
        }
    };
    let run = Run::load(store.reader(), |settings| {
        let cap = settings.games.map(|own| own.max(cap_of_shards.unwrap_or(0)));
        change(settings, spec.games.get().or(cap));
    })?;
    let is_capped = run.state() == State::Finished && run.settings.games.is_some();
    let is_open = matches!(run.verdict(), None | Some(Verdict::Undecided));
    if is_capped && time.is_some() && spec.games.get().is_none() && is_open {
        return Run::load(store.reader(), |settings| change(settings, None));
    }
    Ok(run)
}

pub fn openings(settings: &Settings) -> Result<Option<Openings>> {
    let Some(spec) = &settings.book else { return Ok(None) };
    let openings = spec.open().and_then(|book| Openings::new(book, spec, settings.seed));
    openings
        .map(Some)
        .context("the run needs the book that it started with; name a copy with --book")
}
