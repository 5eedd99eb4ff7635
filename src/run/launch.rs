//! From a spec to a run that is ready to play. All that can be wrong with the input is found here,
//! before any game, and the quick checks come before the slow ones.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use rand::TryRng;

use super::experiment::{Counting, Settings, SourceChange};
use super::{Driver, Ended, Listener, Plan, Run, engines, folder, speed};
use crate::control::Control;
use crate::game::book::{Book, BookName};
use crate::game::{BookSpec, EngineKind, EngineSpec, Openings, Referee, Start};
use crate::request::{GamesSpec, Roster, RunSpec, SessionSpec, Tokens};
use crate::runner::Setup;
use crate::stats::Factor;

const DEFAULT_MAX_FAULTS: u64 = 10;

/// A run that lacks only its plan.
pub struct Launch<'a> {
    pub spec: &'a RunSpec,
    pub setup: Setup,
    pub book: Option<(Openings, BookSpec)>,
    pub first_start: Start,
    pub seed: u64,
    /// Becomes `Settings::games`.
    pub games: Option<u64>,
    pub counting: Counting,
    pub change: Option<SourceChange>,
    /// If it is charged for speed: the factors that were given, and the control for warnings.
    pub charge: Option<(Vec<Factor>, Control)>,
}

/// A run whose engines are ready. Nothing of it is on disk yet.
pub struct NewRun {
    pub run: Run,
    pub openings: Option<Openings>,
    /// Its folder; `None` for a new one under `results/runs`.
    pub out: Option<PathBuf>,
    /// Without a store no folder is made, and `out`, if given, gets only the copies of the engines.
    pub is_stored: bool,
}

/// What a command that starts a run was asked.
pub trait Spec {
    fn session(&self) -> &SessionSpec;

    /// Builds and checks the engines, which may take minutes. Any thread may do that.
    fn prepare(&self, control: &Control) -> Result<NewRun>;
}

pub fn roster(spec: &RunSpec, engines: &[Tokens], control: &Control) -> Result<Roster> {
    spec.out.get().as_deref().map_or(Ok(()), folder::check_free)?;
    spec.session.machines.resolve().check()?;
    let limit = spec.limit.resolve();
    let roster = Roster::read(&spec.each, engines, limit)?;
    if limit.is_set() && !roster.limits().any(|own| own == limit) {
        control.warn(format_args!("{limit} has no effect, as every engine has its own limit"));
    }
    Ok(roster)
}

/// A drawn seed has 32 bits: short to type, and exact in every JSON reader.
pub fn seed_or_drawn(given: Option<u64>) -> Result<u64> {
    let draw = || rand::rngs::SysRng.try_next_u32().context("cannot draw a seed; give --seed");
    given.map_or_else(|| draw().map(u64::from), Ok)
}

pub fn open_book(spec: &GamesSpec, control: &Control) -> Result<(Book, BookSpec)> {
    let (name, plies, chess960) = (spec.book.as_ref(), spec.book_plies.get(), spec.chess960);
    let book = spec.book.locate(Book::open(name, plies, chess960))?;
    book.notes.iter().for_each(|note| control.warn(note));
    let stored = BookSpec {
        path: spec.book_file().map(|path| dunce::canonicalize(&path).unwrap_or(path)),
        is_unbalanced: name == Some(&BookName::Unbalanced),
        plies,
        chess960,
        order: spec.book_order.get().unwrap_or_default(),
        skip: spec.book_skip.get().unwrap_or(0),
        len: book.len() as u64,
        hash: book.hash(),
    };
    Ok((book, stored))
}

impl<'a> Launch<'a> {
    /// Prepares an engine for each list of tokens.
    pub fn of_games(
        spec: &'a RunSpec,
        games: &GamesSpec,
        engines: &[Tokens],
        control: &Control,
    ) -> Result<Self> {
        let roster = roster(spec, engines, control)?;
        let charge = games.speed_factors(&roster)?.map(|given| (given, control.clone()));
        let rules = games.with_adjudication(spec.rules())?;
        games.syzygy.locate(Referee::new(rules.clone()))?;
        let (book, stored) = open_book(games, control)?;
        let (first, seed) = (book.get(0), seed_or_drawn(games.seed.get())?);
        let first_start = Start::new(&first.start, &first.moves);
        let openings = Openings::new(book, &stored, seed)?;
        let engines = engines::prepare(roster, &first_start, &rules, control)?;
        if charge.as_ref().is_some_and(|(given, _)| given.is_empty()) {
            speed::check_measurable(&engines, &rules, &openings, control)?;
        }
        Ok(Self {
            spec,
            change: engines::difference(&engines, control)?,
            setup: Setup { engines, rules },
            book: Some((openings, stored)),
            first_start,
            seed,
            games: games.games.get(),
            charge,
            counting: if games.count_faults {
                Counting::CheckedWithFaults
            } else {
                Counting::Checked
            },
        })
    }

    pub fn is_charged(&self) -> bool {
        self.charge.is_some()
    }

    /// The distinct openings of its book.
    pub fn openings(&self) -> u64 {
        self.book.as_ref().map_or(0, |(_, book)| book.len)
    }

    /// The opening on which engines are tried.
    pub fn first_start(&self) -> Start {
        self.first_start.clone()
    }

    pub fn with_plan(self, plan: impl Plan) -> Result<NewRun> {
        let Self { spec, setup, book, seed, games, counting, change, charge, .. } = self;
        let (openings, stored) = book.unzip();
        let mut settings = Settings {
            version: env!("CARGO_PKG_VERSION").into(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            seed,
            plan: Arc::new(plan),
            setup,
            book: stored,
            games,
            seconds: spec.session.time.get().map(|time| time.as_secs_f64()),
            max_faults: spec.session.max_faults.get().unwrap_or(DEFAULT_MAX_FAULTS),
            counting,
            change,
            charges: Vec::new(),
            sharding: None,
            rung_above: None,
            machines: spec.session.machines.resolve(),
        };
        settings.setup.rules.varied_threads = most_varied_threads(&settings);
        if let Some((given, control)) = charge {
            settings.charges = speed::charges(&settings, &given, &control)?;
        }
        let run = Run::new(settings, PathBuf::new())?;
        Ok(NewRun { run, openings, out: spec.out.get(), is_stored: true })
    }
}

/// The most threads that the plan's jobs give an engine, or 0 if they set none.
fn most_varied_threads(settings: &Settings) -> usize {
    let values = settings.plan.varied_values();
    let of_engine = |engine: &EngineSpec| match &engine.kind {
        EngineKind::External(external) => external.most_threads_among(&values),
        EngineKind::Builtin(_) => None,
    };
    settings.engines().iter().filter_map(of_engine).max().unwrap_or(0)
}

impl NewRun {
    /// Plays it alone, on the machines of its spec.
    pub fn play(self, control: &Control, listener: &mut dyn Listener) -> Result<Ended> {
        let mut driver = Driver::new(&self.run.settings.machines, control)?;
        driver.start(self, listener)?;
        Ok(driver.play_alone(listener))
    }
}
