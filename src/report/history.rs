//! A run in one line of the lab notebook.

use serde::Serialize;
use serde_json::Value;

use super::render::csv_cell;
use super::{Run, State, Table, engines, words};
use crate::stats::Verdict;

#[derive(Serialize)]
pub struct Line {
    pub run_dir: String,
    pub started: String,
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
}

impl Line {
    pub fn new(run: &Run) -> Self {
        let report = run.fold.experiment.report(run);
        let figure = |key: &str| report.json.get(key).and_then(Value::as_f64);
        Self {
            run_dir: run.dir.to_string_lossy().into(),
            started: run.settings.started.clone(),
            command: run.settings.plan.command(),
            limit: engines::limits(run),
            state: run.state(),
            verdict: run.verdict(),
            games: run.ledger().games,
            elo: figure("elo"),
            elo_error: figure("elo_error"),
            seconds: run.seconds,
            seed: run.settings.seed,
            digest: run.ledger().digest(),
            title: report.document.title,
            headline: report.document.headline,
        }
    }
}

pub fn table(lines: &[Line]) -> Table {
    let mut table = Table::new(["Run", "Result", "Games", "Elo", "Time", "Limit", "What"]);
    for line in lines {
        let result = match (line.state, line.verdict) {
            (State::Playing, _) => "playing".into(),
            (State::Stopped, _) => "stopped".into(),
            (_, verdict) => verdict.map_or("done".into(), |verdict| verdict.to_string()),
        };
        let elo =
            line.elo.zip(line.elo_error).map(|(elo, error)| format!("{elo:+.1} ± {error:.1}"));
        table.push([
            line.run_dir.clone(),
            result,
            words::count(line.games),
            elo.unwrap_or("-".into()),
            words::duration(line.seconds),
            line.limit.clone(),
            format!("{}: {}", line.command, line.title),
        ]);
    }
    table
}

/// The JSON fields as columns.
pub fn csv(lines: &[Line]) -> Table {
    let columns = "run_dir,started,command,title,limit,state,verdict,games,elo,elo_error,seconds,\
                   seed,digest,headline";
    let mut table = Table::new(columns.split(','));
    for fields in lines.iter().map(|line| serde_json::json!(line)) {
        table.push(columns.split(',').map(|column| csv_cell(&fields[column])));
    }
    table
}
