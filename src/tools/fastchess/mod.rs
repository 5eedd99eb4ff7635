//! Plays a fastchess line that is not kept as a run.
//!
//! A testing framework's worker calls for a fixed number of games, many times a day, and judges
//! them itself. So there is no folder and no verdict, and a book that runs out begins again.

pub mod keys;
pub mod report;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::control::Control;
use crate::kinds::r#match::experiment::Tournament;
use crate::run::experiment::{CountingRules, Experiment, Plan};
use crate::run::{Cause, NewRun, Run, State};
use crate::runner::{Executor, Job, Played, RunId, Ticket, look_ahead};

const TICK: Duration = Duration::from_millis(100);

/// Gives each pair to `take`, in order. With `single_games`, each of a pair's games has an opening
/// of its own. An error means that nothing was played.
pub fn play_unstored(
    new: &NewRun,
    single_games: bool,
    control: &Control,
    take: &mut dyn FnMut(&Played) -> Result<()>,
) -> Result<Cause> {
    let settings = &new.run.settings;
    let mut executor = Executor::start(&settings.machines, control)?;
    let id = executor.open(&settings.setup, Path::new("."))?;
    let played = play_all(new, single_games, (&mut executor, id), control, take);
    Ok(played.unwrap_or_else(Cause::BrokeOff))
}

fn play_all(
    NewRun { run, openings, .. }: &NewRun,
    single_games: bool,
    (executor, id): (&mut Executor, RunId),
    control: &Control,
    take: &mut dyn FnMut(&Played) -> Result<()>,
) -> Result<Cause> {
    let (settings, openings) = (&run.settings, openings.as_ref().context("there is no book")?);
    let Plan::Match { gauntlet, .. } = settings.plan else { bail!("only a match can go unstored") };
    let rules = CountingRules { games_repeat: false, ..settings.counting_rules() };
    let mut pairs = Tournament::new(settings.engines().len(), gauntlet, settings.pair_cap(), rules);
    let (mut issued, mut taken, mut early) = (0, 0, BTreeMap::new());
    loop {
        while issued < taken + look_ahead(executor.slots(id)) as u64
            && let Some(Job::Pair { seats, opening }) = pairs.next_job()
        {
            let opening = openings.get(if single_games { 2 * issued } else { opening });
            let second_opening = single_games.then(|| openings.get(2 * issued + 1));
            let job = Job::Pair { seats, opening };
            executor.submit(id, Ticket { index: issued, job, second_opening });
            issued += 1;
        }
        if taken == issued {
            return Ok(Cause::Ran);
        }
        let received = executor.receive(TICK);
        if control.cancel.is_set() {
            return Ok(Cause::Cancelled);
        }
        let done = received.map(|(_, done)| done).transpose()?;
        early.extend(done.map(|done| (done.index, done.played)));
        while let Some(played) = early.remove(&taken) {
            take(&played)?;
            taken += 1;
        }
    }
}

/// A script may play thousands of lines, and only `resume` needs the copies.
pub fn remove_engine_copies_if_finished(run: &Run) -> Result<()> {
    let copies = run.dir.join("engines");
    if run.state() == State::Finished && copies.is_dir() {
        std::fs::remove_dir_all(&copies)
            .with_context(|| format!("cannot remove {}", copies.display()))?;
    }
    Ok(())
}
