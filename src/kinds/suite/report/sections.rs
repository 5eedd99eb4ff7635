//! The details of a suite's report: curves, diagrams and the table of positions.

use super::{MISSES_SHOWN, SuiteFindings, answers};
use crate::chess::suite::Problem;
use crate::chess::{fen, uci};
use crate::input::words;
use crate::kinds::suite::experiment::{Attempt, SuiteRun};
use crate::render::{Block, Board, Chart, Point, Section, Table, Tone};

/// A page stays small enough to open; CSV and JSON hold everything.
const MAX_ROWS: usize = 2000;
const MAX_BOARDS: usize = 500;
const MAX_CURVE_POINTS: usize = 400;

impl SuiteFindings<'_> {
    pub(super) fn sections(&self) -> [Section; 5] {
        let names: Vec<_> = self.engines.iter().map(|engine| engine.name).collect();
        [
            Section::new("Solved against nodes", self.curves()),
            Section::new("Where the engines differ", boards(self.suite, &names)),
            Section::new("Every miss", self.every_miss()),
            Section::new("Every position", self.every_position()),
            Section::new("Skipped lines", self.skipped_lines()),
        ]
    }

    fn curves(&self) -> Option<Chart> {
        let title = "Positions whose right answer stayed from so many nodes on";
        let mut chart = Chart { log_x: true, ..Chart::new(title, "nodes", "solved") };
        for engine in &self.engines {
            chart = chart.line(engine.name, cumulative(&engine.nodes_to_solve));
        }
        self.engines.iter().any(|engine| !engine.nodes_to_solve.is_empty()).then_some(chart)
    }

    /// Unless the summary has them all.
    fn every_miss(&self) -> Vec<Block> {
        let count = self.misses().count();
        if count <= MISSES_SHOWN && self.engines.len() == 1 {
            return Vec::new();
        }
        let blocks = self.miss_blocks(self.misses().take(MAX_BOARDS));
        blocks.into_iter().chain(cut_note(count, MAX_BOARDS)).collect()
    }

    fn every_position(&self) -> Vec<Block> {
        let key = "Nodes, depth and time are those from which the right answer stayed.";
        let table = self.table_of(self.answers().take(MAX_ROWS), true);
        let blocks = [Block::Paragraph(key.into()), table.into()];
        blocks.into_iter().chain(cut_note(self.answers().count(), MAX_ROWS)).collect()
    }

    fn skipped_lines(&self) -> impl Iterator<Item = Block> {
        let table = Table::of(self.skipped.iter().take(MAX_ROWS))
            .column("File", |it| &it.file)
            .column("Line", |it| it.line)
            .column("Reason", |it| &it.reason);
        [table.into()].into_iter().chain(cut_note(self.skipped.len(), MAX_ROWS))
    }
}

/// Thinned from the end, so that the curve ends at the total.
fn cumulative(nodes: &[u64]) -> impl Iterator<Item = Point> {
    let stride = nodes.len().div_ceil(MAX_CURVE_POINTS).max(1);
    let kept = nodes.iter().enumerate().rev().step_by(stride).rev();
    kept.map(|(before, &nodes)| Point::at(nodes.max(1) as f64, before as f64 + 1.0))
}

fn boards(suite: &SuiteRun, names: &[&str]) -> Vec<Block> {
    let differs = |a: &[Attempt]| a.iter().any(|one| one.is_solved() != a[0].is_solved());
    let rows = suite.rows().filter(|(_, attempts)| differs(attempts));
    let count = rows.clone().count();
    if count == 0 {
        return Vec::new();
    }
    let boards = rows.take(MAX_BOARDS).map(|(problem, attempts)| board(problem, attempts, names));
    let key = "A green arrow solves the position; a red one does not.";
    let blocks = [Block::Paragraph(key.into()), Block::Boards(boards.collect())];
    blocks.into_iter().chain(cut_note(count, MAX_BOARDS)).collect()
}

fn board(problem: &Problem, attempts: &[Attempt], names: &[&str]) -> Board {
    let mut caption = format!("{}: {}.", problem.id, problem.demands());
    let mut arrows: Vec<(String, Tone)> = Vec::new();
    for (name, attempt) in names.iter().zip(attempts) {
        let outcome = if attempt.is_solved() { "solves it with" } else { "fails with" };
        let score = attempt.score.map_or(String::new(), |score| format!(" ({score})"));
        caption += &format!(" {name} {outcome} {}{score}.", answers::line(problem, attempt));
        let tone = if attempt.is_solved() { Tone::Good } else { Tone::Bad };
        arrows.extend(
            attempt.played.map(|played| (uci(&problem.position, played).to_string(), tone)),
        );
    }
    // Where a right move lacks only its mate score, green is drawn last and so on top.
    arrows.sort_by_key(|(played, tone)| (*tone == Tone::Good, played.clone()));
    arrows.dedup();
    Board { fen: fen(&problem.position), caption, arrows }
}

fn cut_note(count: usize, shown: usize) -> Option<Block> {
    let [all, first] = [count, shown].map(|number| words::count(number as u64));
    let note = format!("These are the first {first} of {all}; --format json has them all.");
    (count > shown).then_some(Block::Note(note))
}
