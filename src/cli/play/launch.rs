//! From flags to a new run. All that can be wrong with the input is found here, before any game,
//! and the quick checks come before the slow ones.

use std::time::SystemTime;

use anyhow::Result;

use super::{Sitting, cautions, folder, signals};
use crate::cli::flags::RunFlags;
use crate::cli::game_flags::{GameFlags, seed_or_drawn};
use crate::cli::tokens::Roster;
use crate::cli::{Exit, output};
use crate::experiment::{Plan, Settings};
use crate::game::book::Book;
use crate::game::{BookSpec, EngineKind, Openings, Referee, Rules, Start};
use crate::report::Run;
use crate::runner::Setup;
use crate::store::Writer;

/// A run that lacks only its plan.
pub struct Launch<'a> {
    flags: &'a RunFlags,
    pub setup: Setup,
    pub book: Option<(Book, BookSpec)>,
    pub seed: u64,
    /// Becomes `Settings::games`.
    pub games: Option<u64>,
}

impl<'a> Launch<'a> {
    pub fn of_games(
        flags: &'a RunFlags,
        games: &GameFlags,
        engines: &[Vec<String>],
    ) -> Result<Self> {
        let roster = Self::roster(flags, engines)?;
        let rules = games.adjudication.added_to(flags.rules())?;
        Referee::new(rules.clone())?;
        let book = games.open_book()?;
        let first = book.0.get(0);
        let launch = Self::new(flags, roster, rules, &Start::new(&first.start, &first.moves))?;
        Ok(Self {
            book: Some(book),
            seed: seed_or_drawn(games.seed)?,
            games: games.games,
            ..launch
        })
    }

    /// A run that solves positions: it has no book, no adjudication and nothing random.
    pub fn of_searches(
        flags: &'a RunFlags,
        engines: &[Vec<String>],
        first: &Start,
    ) -> Result<Self> {
        Self::new(flags, Self::roster(flags, engines)?, flags.rules(), first)
    }

    fn roster(flags: &RunFlags, engines: &[Vec<String>]) -> Result<Roster> {
        flags.out.as_deref().map_or(Ok(()), folder::check_free)?;
        let limit = flags.limit.limit();
        let roster = Roster::read(&flags.each, engines, limit)?;
        if limit.is_set() && !roster.limits().any(|own| own == limit) {
            output::warn(format_args!("{limit} has no effect, as every engine has its own limit"));
        }
        Ok(roster)
    }

    fn new(flags: &'a RunFlags, roster: Roster, rules: Rules, first: &Start) -> Result<Self> {
        let setup = Setup { engines: roster.prepare(first, &rules)?, rules };
        Ok(Self { flags, setup, book: None, seed: 0, games: None })
    }

    /// Plays the run and prints its result.
    pub fn play(self, plan: Plan) -> Result<Exit> {
        let json = self.flags.sitting.json;
        self.start(plan)?.play(&mut |_, _, _| Ok(())).print(json)
    }

    /// Creates the run's folder; from here on nothing is bad input.
    pub fn start(self, plan: Plan) -> Result<Sitting> {
        let Self { flags, setup, book, seed, games } = self;
        let (book, spec) = book.unzip();
        let openings = book.zip(spec.as_ref()).map(|(book, spec)| Openings::new(book, spec, seed));
        let settings = Settings {
            version: env!("CARGO_PKG_VERSION").into(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            seed,
            plan,
            setup,
            book: spec,
            games,
            seconds: flags.sitting.time.map(|time| time.as_secs_f64()),
            max_faults: flags.max_faults(),
        };
        let mut run = Run::new(settings, flags.out.clone().unwrap_or_default())?;
        signals::watch()?;
        if flags.out.is_none() {
            run.dir = folder::create_new(&run.settings)?;
        }
        let (store, executor) = Writer::create(&run.dir, || {
            for engine in &mut run.settings.setup.engines {
                if let EngineKind::External(external) = &mut engine.kind {
                    external.keep_in(&run.dir)?;
                }
            }
            let executor = flags.sitting.executor(&run.settings.setup, &run.dir)?;
            Ok((serde_json::to_string(&run.settings)?, executor))
        })?;
        cautions::of(&run.settings).for_each(output::warn);
        let quiet = flags.sitting.quiet;
        Ok(Sitting { run, store, executor, openings: openings.transpose()?, quiet })
    }
}
