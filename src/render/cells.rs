//! What every format needs to know of text and tables.

use super::{HeatMap, Table};
pub use crate::input::printable;
use crate::input::words::Figure;

/// As [`printable`], but with the line ends kept.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// For each column, whether it holds numbers alone and so is set flush right.
pub fn numeric_columns(table: &Table) -> Vec<bool> {
    let count = table.rows.iter().map(Vec::len).fold(table.header.len(), usize::max);
    let numeric = |column: usize| {
        let cells = table.rows.iter().filter_map(|row| row.get(column));
        let mut filled =
            cells.filter(|cell| !matches!(cell.trim(), "" | "-" | "–" | "n/a")).peekable();
        filled.peek().is_some() && filled.all(|cell| is_figure(cell))
    };
    (0..count).map(numeric).collect()
}

/// Figures such as `-1,204`, `+3.1 ± 2.0`, `61%`, `12/300` and `1.2 s`.
fn is_figure(cell: &str) -> bool {
    let number = cell.trim_end_matches(|c: char| c.is_alphabetic() || c == '/');
    cell.len() - number.len() <= 3
        && number.contains(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| c.is_ascii_digit() || " +-−±.,%/×()<>?".contains(c))
}

/// A cell of a row that may be shorter than the others.
pub fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

/// A heat map's figures without its colours.
pub fn heat_table(map: &HeatMap) -> Table {
    let corner = format!("{} \\ {}", map.row_label, map.column_label);
    let mut table = Table::new([&corner].into_iter().chain(&map.columns));
    for (name, cells) in map.rows.iter().zip(&map.cells) {
        let figures = cells.iter().map(|&value| heat_figure(map, value));
        table.push([name.clone()].into_iter().chain(figures));
    }
    table
}

pub fn heat_figure(map: &HeatMap, value: Option<f64>) -> String {
    let finite = value.filter(|value| value.is_finite());
    finite.map(|value| format!("{:.*}", map.decimals, Figure(value))).unwrap_or_default()
}
