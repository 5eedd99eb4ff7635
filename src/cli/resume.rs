//! `plylab resume`: goes on with a stored run, under the settings that it started with.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Exit;
use super::flags::SittingFlags;
use super::game_flags::games;
use super::play::{Ended, Sitting, signals};
use crate::experiment::Settings;
use crate::game::Openings;
use crate::report::{Run, State, words};
use crate::stats::Verdict;
use crate::store::Writer;

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    run: PathBuf,
    /// Raise the cap on games; in a match, the games for each pairing
    #[arg(long, value_name = "N", value_parser = games())]
    games: Option<u64>,
    /// Where the run's book is now, if it has moved
    #[arg(long, value_name = "FILE")]
    book: Option<PathBuf>,
    #[command(flatten)]
    sitting: SittingFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut store = Writer::open(&args.run)?;
    let mut run = load(&args, &store)?;
    store.reader().verify(run.ledger().jobs)?;
    let json = args.sitting.json;
    if run.state() != State::Stopped {
        return Ended::already(run, store).print(json);
    }
    for engine in &mut run.settings.setup.engines {
        engine
            .verify(Some(&run.dir), &super::output::control(true))
            .context("cannot go on with this run")?;
    }
    let openings = openings(&run.settings)?;
    signals::watch()?;
    let executor = args.sitting.executor(&run.settings.setup, &run.dir)?;
    store.replace_settings(serde_json::to_string(&run.settings)?);
    let sitting = Sitting { run, store, executor, openings, quiet: args.sitting.quiet };
    sitting.play(&mut |_, _, _| Ok(())).print(json)
}

/// Raising one cap lifts the other if the run has already reached it, or nothing would be played.
fn load(args: &Args, store: &Writer) -> Result<Run> {
    let played = store.reader().header()?.standing.seconds;
    let time = args.sitting.time.map(|time| time.as_secs_f64());
    ensure!(
        time.is_none_or(|time| time > played),
        "--for is the run's whole playing time, and it has had {} already; give more",
        words::duration(played)
    );
    let book = args.book.as_deref().map(std::path::absolute).transpose()?;
    let change = |settings: &mut Settings, games: Option<u64>| {
        let unspent = settings.seconds.filter(|&cap| cap > played || args.games.is_none());
        settings.seconds = time.or(unspent);
        settings.games = games;
        settings.max_faults = args.sitting.max_faults.unwrap_or(settings.max_faults);
        if let Some((spec, path)) = settings.book.as_mut().zip(book.clone()) {
            spec.path = Some(path);
        }
    };
    let run = Run::load_with(store.reader(), |settings| {
        change(settings, args.games.or(settings.games));
    })?;
    let is_capped = run.state() == State::Finished && run.settings.games.is_some();
    if is_capped && time.is_some() && args.games.is_none() && is_open(&run) {
        return Run::load_with(store.reader(), |settings| change(settings, None));
    }
    Ok(run)
}

fn is_open(run: &Run) -> bool {
    matches!(run.verdict(), None | Some(Verdict::Undecided))
}

fn openings(settings: &Settings) -> Result<Option<Openings>> {
    let Some(spec) = &settings.book else { return Ok(None) };
    let openings = spec.open().and_then(|book| Openings::new(book, spec, settings.seed));
    openings
        .map(Some)
        .context("the run needs the book that it started with; name a copy with --book")
}
