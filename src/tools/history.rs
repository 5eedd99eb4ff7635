//! A run as one line of `plylab history`.

use serde::Serialize;

use crate::input::words;
use crate::render::{Table, csv_cell};
use crate::run::report::{brief, engines, figures};
use crate::run::{Run, State, Summary};
use crate::stats::{Sprt, Verdict};

#[derive(Serialize)]
pub struct HistoryRow {
    run_dir: String,
    started: String,
    command: &'static str,
    title: String,
    limit: String,
    state: State,
    verdict: Option<Verdict>,
    games: u64,
    elo: Option<f64>,
    elo_error: Option<f64>,
    seconds: f64,
    seed: u64,
    digest: String,
    headline: String,
    sprt: Option<Sprt>,
    llr: Option<f64>,
    /// The LLR's.
    bounds: Option<(f64, f64)>,
    /// That of the first engine, if it is a revision.
    commit: Option<String>,
}

impl HistoryRow {
    pub fn new(run: &Run) -> Self {
        let report = brief(run);
        let Summary { state, verdict, games, elo, elo_error, sprt, llr, .. } = run.summary();
        Self {
            run_dir: run.dir.to_string_lossy().into(),
            started: run.settings.started.clone(),
            command: run.settings.plan.command(),
            limit: engines::limits(run),
            state,
            verdict,
            games,
            elo,
            elo_error,
            seconds: run.seconds,
            seed: run.settings.seed,
            digest: run.totals().digest(),
            title: report.document.title,
            headline: report.document.headline,
            sprt,
            llr,
            bounds: sprt.as_ref().map(Sprt::bounds),
            commit: run.settings.engines()[0].commit().map(String::from),
        }
    }
}

pub fn table(lines: &[HistoryRow]) -> Table {
    let mut table = Table::new([
        "Run", "Result", "Games", "Elo", "Bounds", "LLR", "Time", "Limit", "Commit", "What",
    ]);
    for line in lines {
        let result = match (line.state, line.verdict) {
            (State::Playing, _) => "playing".into(),
            (State::Stopped, _) => "stopped".into(),
            (_, verdict) => verdict.map_or("done".into(), |verdict| verdict.to_string()),
        };
        table.push([
            line.run_dir.clone(),
            result,
            words::count(line.games),
            figures::elo(line.elo, line.elo_error),
            line.sprt.map_or("-".into(), |sprt| format!("[{}, {}]", sprt.elo0, sprt.elo1)),
            line.llr.map_or("-".into(), |llr| format!("{:.2}", words::Figure(llr))),
            words::duration(line.seconds),
            line.limit.clone(),
            line.commit.as_ref().map_or("-".into(), |commit| format!("{commit:.10}")),
            format!("{}: {}", line.command, line.title),
        ]);
    }
    table
}

/// The JSON fields as columns.
pub fn csv(lines: &[HistoryRow]) -> Table {
    let columns = "run_dir,started,command,title,limit,state,verdict,games,elo,elo_error,seconds,\
                   seed,digest,headline,elo0,elo1,llr,commit";
    let mut table = Table::new(columns.split(','));
    for mut fields in lines.iter().map(|line| serde_json::json!(line)) {
        for bound in ["elo0", "elo1"] {
            fields[bound] = fields["sprt"][bound].clone();
        }
        table.push(columns.split(',').map(|column| csv_cell(&fields[column])));
    }
    table
}
