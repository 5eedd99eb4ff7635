//! Rows of cells, as spreadsheets save them and people type them.

use anyhow::{Result, ensure};

use super::is_padding;

const MAX_ROWS: usize = 10_000;
/// Of two that give as many numbers, the earlier is taken: spaces also split a table of tabs, but
/// lose its empty cells.
const SEPARATORS: [u8; 5] = *b";\t|, ";

pub struct CsvRow {
    pub line: u64,
    /// Trimmed; the last is never empty.
    pub cells: Vec<String>,
}

/// The rows that hold something, all split by the one separator that gives the most numbers. With
/// decimal commas, splitting at commas leaves cells that are no numbers.
pub fn csv_rows(text: &str, file: &str) -> Result<Vec<CsvRow>> {
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(without_comment));
    let lines = lines.filter(|(_, line)| line.contains(char::is_alphanumeric));
    let lines: Vec<(u64, &str)> = lines.take(MAX_ROWS + 1).collect();
    ensure!(lines.len() <= MAX_ROWS, "{file}: more than the limit of {MAX_ROWS} lines");
    let numbers_under = |separator: &u8| {
        let cells = lines.iter().flat_map(|(_, line)| split(line, *separator));
        cells.filter(|cell| cell_number(cell).is_some()).count()
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(numbers_under).unwrap_or(b',');
    let rows = lines.iter().map(|&(line, text)| CsvRow { line, cells: split(text, separator) });
    Ok(rows.filter(|row| !row.cells.is_empty()).collect())
}

/// A finite number, with a decimal point or comma, and a hyphen or a typographic minus.
pub fn cell_number(cell: &str) -> Option<f64> {
    let plain = cell.replace(',', ".").replace(['−', '–'], "-");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A mark begins a comment only at the start of a word. In `#,name` it is a column's heading.
pub fn without_comment(line: &str) -> &str {
    let begins_word = |&at: &usize| at == 0 || line[..at].ends_with(is_padding);
    let is_heading = |at: usize| at == 0 && line[1..].starts_with([',', ';', '\t']);
    let marks = ["#", "//", "```"].into_iter().flat_map(|mark| line.match_indices(mark));
    let marks = marks.map(|(at, _)| at).filter(begins_word).filter(|&at| !is_heading(at));
    &line[..marks.min().unwrap_or(line.len())]
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let trim = |cell: &str| cell.trim_matches(|c| is_padding(c) || c == '"').to_owned();
    // A spreadsheet quotes a whole line that was pasted into one cell.
    let inside = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
    let line = inside.filter(|inside| !inside.contains('"')).unwrap_or(line);
    let mut cells: Vec<String> = if line.contains('"') {
        let mut format = csv::ReaderBuilder::new();
        let format = format.has_headers(false).delimiter(separator);
        let record = format.from_reader(line.as_bytes()).into_records().next();
        record.and_then(Result::ok).unwrap_or_default().iter().map(trim).collect()
    } else {
        line.split(char::from(separator)).map(trim).collect()
    };
    cells.retain(|cell| separator != b' ' || !cell.is_empty());
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}
