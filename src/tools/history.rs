//! A run as one line of `plylab history`.

use serde::Serialize;

use crate::input::words;
use crate::render::{Table, csv_table};
use crate::run::report::{RunFindings, engines, figures};
use crate::run::{Run, State};
use crate::stats::{Sprt, Verdict};

/// `--format csv` has the same as columns, with `elo0` and `elo1` in place of `sprt` and `bounds`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct History {
    /// Oldest first.
    pub runs: Vec<HistoryRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HistoryRow {
    /// When it began, and what it plays.
    started: String,
    command: &'static str,
    title: String,
    limit: String,
    /// As in every run.
    run_dir: String,
    headline: String,
    seconds: f64,
    seed: u64,
    digest: String,
    state: State,
    /// As in the figures.
    games: u64,
    elo: Option<f64>,
    elo_error: Option<f64>,
    llr: Option<f64>,
    bounds: Option<(f64, f64)>,
    verdict: Option<Verdict>,
    /// The test's settings.
    sprt: Option<Sprt>,
    /// That of the first engine, if it is a revision.
    commit: Option<String>,
}

impl HistoryRow {
    pub fn new(run: &Run) -> Self {
        let found = RunFindings::new(run);
        let figures = run.figures();
        Self {
            started: run.settings.started.clone(),
            command: run.settings.plan.command(),
            title: found.document.title,
            limit: engines::limits(run),
            run_dir: found.run_dir,
            headline: found.headline,
            seconds: found.seconds,
            seed: found.seed,
            digest: found.digest,
            state: found.state,
            games: figures.map_or(run.totals().games, |it| it.games),
            elo: figures.and_then(|it| it.elo),
            elo_error: figures.and_then(|it| it.elo_error),
            llr: figures.and_then(|it| it.llr),
            bounds: figures.and_then(|it| it.bounds),
            verdict: run.verdict(),
            sprt: figures.and_then(|it| it.sprt),
            commit: run.settings.engines()[0].commit().map(String::from),
        }
    }
}

impl History {
    pub fn table(&self) -> Table {
        Table::of(&self.runs)
            .column("Run", |it| &it.run_dir)
            .column("Result", |it| match it.state {
                State::Playing => "playing".into(),
                State::Stopped => "stopped".into(),
                _ => it.verdict.map_or("done".into(), |verdict| verdict.to_string()),
            })
            .column("Games", |it| words::count(it.games))
            .column("Elo", |it| figures::elo(it.elo, it.elo_error))
            .optional("Bounds", |it| it.sprt.map(|sprt| format!("[{}, {}]", sprt.elo0, sprt.elo1)))
            .optional("LLR", |it| it.llr.map(figures::hundredths))
            .column("Time", |it| words::duration(it.seconds))
            .column("Limit", |it| &it.limit)
            .optional("Commit", |it| it.commit.as_ref().map(|commit| format!("{commit:.10}")))
            .column("What", |it| format!("{}: {}", it.command, it.title))
            .table
    }

    pub fn csv(&self) -> Table {
        let columns = "run_dir,started,command,title,limit,state,verdict,games,elo,elo_error,\
                       seconds,seed,digest,headline,sprt/elo0,sprt/elo1,llr,commit";
        csv_table(columns, &self.runs)
    }
}
