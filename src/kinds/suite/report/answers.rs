//! Tables of answers, each with its score and line beside what was asked.

use super::SuiteFindings;
use super::why::Why;
use crate::chess::san_line;
use crate::chess::suite::Problem;
use crate::input::words;
use crate::kinds::suite::experiment::Attempt;
use crate::render::{Block, Table};

const PLIES_SHOWN: usize = 10;

type Row<'a> = (&'a Problem, &'a str, &'a Attempt);

impl SuiteFindings<'_> {
    /// By position, then by engine.
    pub(super) fn answers(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.suite.rows().flat_map(|(problem, attempts)| {
            self.engines.iter().zip(attempts).map(move |(engine, it)| (problem, engine.name, it))
        })
    }

    pub(super) fn misses(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.answers().filter(|(.., attempt)| !attempt.is_solved())
    }

    pub(super) fn table_of<'a>(
        &self,
        rows: impl Iterator<Item = Row<'a>>,
        with_solved: bool,
    ) -> Table {
        let table = Table::of(rows)
            .column("Position", |(problem, ..)| &problem.id)
            .column("Asked", |(problem, ..)| problem.demands())
            .column_if(self.engines.len() > 1, "Engine", |(_, name, _)| name);
        let table = match with_solved {
            false => table,
            true => table
                .column("Solved", |(.., it)| if it.is_solved() { "✓" } else { "✗" })
                .optional("Nodes", |(.., it)| it.found.map(|at| words::count(at.nodes)))
                .optional("Depth", |(.., it)| it.found.map(|at| at.depth))
                .optional("ms", |(.., it)| {
                    it.found.map(|at| format!("{:.1}", at.micros as f64 / 1e3))
                }),
        };
        let table = table
            .optional("Score", |(.., it)| it.score)
            .column("Line", |(problem, _, it)| line(problem, it));
        Table { stacks: true, ..table.table }
    }

    /// The causes are too long for a column, so they follow as a list.
    pub(super) fn miss_blocks<'a>(
        &self,
        rows: impl Iterator<Item = Row<'a>> + Clone,
    ) -> Vec<Block> {
        let cause = |(problem, name, attempt): Row| {
            let why = Why::new(problem, attempt.why.as_ref()?.miss.as_ref()?, self.suite);
            let whose = if self.engines.len() > 1 { format!(", {name}") } else { String::new() };
            Some(format!("{}{whose}. {}", problem.id, why.text))
        };
        let causes = Vec::from_iter(rows.clone().filter_map(cause));
        let list = (!causes.is_empty()).then_some(Block::List(causes));
        [self.table_of(rows, false).into()].into_iter().chain(list).collect()
    }
}

/// Its start, in SAN.
pub fn line(problem: &Problem, attempt: &Attempt) -> String {
    let moves = attempt.line(problem);
    let names = san_line(&problem.position, &moves[..moves.len().min(PLIES_SHOWN)]).join(" ");
    match moves.len() {
        0 => "a fault".into(),
        1..=PLIES_SHOWN => names,
        _ => format!("{names} …"),
    }
}
