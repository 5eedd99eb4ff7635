//! Takes up a stored run, under the settings that it started with.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::experiment::Settings;
use super::{Cause, Driver, Ended, Listener, Run, State};
use crate::control::Control;
use crate::game::Openings;
use crate::input::words;
use crate::request::ResumeSpec;
use crate::runner::Machines;
use crate::stats::Verdict;
use crate::store::Writer;

/// A stored run that is this process's to play, with its engines and its book found.
pub struct StoppedRun {
    pub run: Run,
    pub store: Writer,
    pub openings: Option<Openings>,
}

/// Plays it to its end, if it has anything left to play.
pub fn resume(spec: &ResumeSpec, control: &Control, listener: &mut dyn Listener) -> Result<Ended> {
    let store = Writer::open(&spec.run)?;
    let mut stopped = match StoppedRun::of(load(spec, &store)?, store, control)? {
        Ok(stopped) => stopped,
        Err(ended) => {
            listener.ended(&ended);
            return Ok(ended);
        }
    };
    let stored = &mut stopped.run.settings.machines;
    *stored = machines(stored, spec.session.machines.resolve(), control);
    let mut driver = Driver::new(stored, control)?;
    driver.go_on(stopped, listener)?;
    Ok(driver.play_alone(listener))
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
        let flags = shell_words::join(workers.chain(slurm).chain(srun).flatten());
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
        for engine in &mut run.settings.setup.engines {
            engine.verify(Some(&run.dir), control).context("cannot go on with this run")?;
        }
        Ok(Ok(Self { openings: openings(&run.settings)?, run, store }))
    }
}

/// Raising one cap lifts the other if the run has already reached it, or nothing would be played.
fn load(spec: &ResumeSpec, store: &Writer) -> Result<Run> {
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
        change(settings, spec.games.get().or(settings.games));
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
