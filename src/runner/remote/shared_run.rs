//! One run, as the run's end of the links keeps it: its tickets, and the engines that it hands out.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use crossbeam_channel::Sender;

use super::link::Outgoing;
use super::wire::ToWorker;
use crate::control::Cancel;
use crate::game::Game;
use crate::game::external::EngineFiles;
use crate::runner::{Done, Job, Played, Setup, Ticket};

pub struct SharedRun {
    pub setup: Arc<Setup>,
    pub run_dir: PathBuf,
    /// Those that have no result yet.
    pub tickets: HashMap<u64, Ticket>,
    /// The workers that will not play it.
    pub refused_by: BTreeSet<usize>,
    /// Of each engine, found out when the first worker asks.
    needs: Arc<[OnceLock<Result<EngineFiles, String>>]>,
    closed: Cancel,
}

impl SharedRun {
    pub fn new(setup: &Setup, run_dir: PathBuf) -> Self {
        Self {
            setup: Arc::new(setup.clone()),
            run_dir,
            tickets: HashMap::new(),
            refused_by: BTreeSet::new(),
            needs: setup.engines.iter().map(|_| OnceLock::new()).collect(),
            closed: Cancel::default(),
        }
    }

    /// Answers from another thread, because finding out starts the engine.
    pub fn send_needs(&self, engine: usize, link: Sender<Outgoing>) -> Result<()> {
        self.needs.get(engine).context("it asked for an engine that the run does not have")?;
        let (setup, needs, closed) = (self.setup.clone(), self.needs.clone(), self.closed.clone());
        std::thread::Builder::new().spawn(move || {
            let found = needs[engine].get_or_init(|| {
                let needs = setup.engines[engine].needs(&setup.rules, &closed);
                needs.map_err(|error| format!("{error:#}"))
            });
            drop(link.send(Outgoing::Message(ToWorker::Needs(found.clone().map(Box::new)))));
        })?;
        Ok(())
    }

    /// A worker can get no file but those of the run's engines.
    pub fn open_file(&self, hash: &str) -> Result<File> {
        let known = self.needs.iter().filter_map(|needs| needs.get()?.as_ref().ok());
        let file = known.flat_map(EngineFiles::all_files).find(|file| file.hash == hash);
        let path = &file.context("no engine of the run needs it")?.path;
        File::open(path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Whether the result is that of its ticket, if the ticket is still open.
    pub fn fits(&self, done: &Done) -> bool {
        let Some(ticket) = self.tickets.get(&done.index) else { return true };
        match (&ticket.job, &done.played) {
            (Job::Pair { seats: asked, opening }, Played::Pair { seats, games }) => {
                let is_sound = |game: &Game| game.summary.white_half_points <= 2;
                let openings = [opening, ticket.second_opening.as_ref().unwrap_or(opening)];
                asked == seats
                    && games.each_ref().map(|game| &game.start) == openings
                    && games.iter().all(is_sound)
            }
            (Job::Solve { engine: asked, .. }, Played::Solved { engine, .. }) => asked == engine,
            _ => false,
        }
    }
}

impl Drop for SharedRun {
    fn drop(&mut self) {
        self.closed.set();
    }
}
