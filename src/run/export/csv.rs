//! A run as CSV: a row a game.

use std::io::Write;

use anyhow::Result;

use super::ChosenGames;
use crate::game::Effort;
use crate::render::{Table, csv_text};

const HEADER: &str = "game,pair,white,black,result,termination,ending,book_plies,plies,fen,\
    white_depth,white_nodes,white_seconds,black_depth,black_nodes,black_seconds";

pub fn csv(games: &ChosenGames, out: &mut impl Write) -> Result<()> {
    let run = games.run;
    if games.choice.is_none()
        && let Some(table) = run.fold.experiment.findings(run).csv()
    {
        return table_csv(&table, out);
    }
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(HEADER.split(','))?;
    games.each(|listed| {
        let (game, summary) = (listed.game, &listed.game.summary);
        let [white, black] = [0, 1].map(|side| listed.name(run, side));
        let book_plies = game.start.book_moves.len();
        Ok(writer.serialize((
            (listed.number(), listed.pair, csv_text(&white), csv_text(&black), summary.result()),
            (summary.ending.termination(), summary.ending.name()),
            (book_plies, book_plies + game.plies.len(), &game.start.fen),
            summary.effort.map(effort),
        ))?)
    })?;
    Ok(writer.flush()?)
}

/// Mean depth, and the totals of nodes and time.
fn effort(Effort { moves, depth, nodes, micros }: Effort) -> (Option<f64>, u64, f64) {
    let mean_depth = (moves > 0).then(|| (100.0 * depth as f64 / moves as f64).round() / 100.0);
    (mean_depth, nodes, (micros / 1000) as f64 / 1000.0)
}

/// The cells as they are: whoever makes the table guards users' text with `csv_text`.
pub fn table_csv(table: &Table, out: &mut impl Write) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    [&table.header].into_iter().chain(&table.rows).try_for_each(|row| writer.write_record(row))?;
    Ok(writer.flush()?)
}
