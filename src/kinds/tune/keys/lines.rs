//! Reads a file of tuning parameters: fishtest's or OpenBench's lines, a table with a header, or
//! JSON.

mod columns;
mod json;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::request::{ParameterRequest, numbers};
use crate::input::{CsvRow, LineWarnings, cell_number, csv_rows, without_comment};
use columns::Columns;

const FORMS: &str = "a line is name,start,min,max,c_end,r_end as in fishtest, or \
                     name, int|float, start, min, max, c_end, r_end as in OpenBench, or in a file \
                     of starts alone, name, start";

/// The parameters, and warnings about what was passed over.
pub fn parse(text: &str, file: &str) -> Result<(Vec<ParameterRequest>, Vec<String>)> {
    let mut parser = ParameterFile { file, ..ParameterFile::default() };
    let uncommented = text.lines().map(without_comment).collect::<Vec<_>>().join("\n");
    if json::is_json(&uncommented) {
        for json::JsonParameter { line, headings, cells } in json::parameters(&uncommented, file)? {
            let added = parser.add_headed(&Columns::named(&headings), &cells, line);
            added.with_context(|| format!("{file}:{line}"))?;
        }
    } else {
        parser.read_rows(csv_rows(text, file)?)?;
    }
    ensure!(!parser.requests.is_empty(), "{file} holds no parameters; {FORMS}");
    let ignored = parser.ignored.iter().map(|(heading, line)| {
        format!("{file}:{line}: ignored {heading:?}; the columns are name, type, start, min, max, c_end and r_end")
    });
    let warnings = ignored.chain(parser.warnings.messages(file)).collect();
    Ok((parser.requests, warnings))
}

#[derive(Default)]
struct ParameterFile<'a> {
    file: &'a str,
    requests: Vec<ParameterRequest>,
    warnings: LineWarnings,
    /// The headings of numbers that are not used, each with its first line.
    ignored: BTreeMap<String, u64>,
}

impl ParameterFile<'_> {
    fn read_rows(&mut self, rows: Vec<CsvRow>) -> Result<()> {
        let (mut header, mut lengths) = (None, Vec::new());
        // Beside longer lines, a line with one number has more likely lost the others.
        let has_only_starts = rows.iter().all(|row| count_numbers(&row.cells) <= 1);
        for CsvRow { line, cells } in rows {
            let filled = &cells[cells.iter().take_while(|cell| cell.is_empty()).count()..];
            let added = if let Some(columns) = Columns::of_header(&cells) {
                header = Some(columns);
                Ok(())
            } else if let Some(columns) = &header {
                self.add_headed(columns, &cells, line)
            } else if let Some((name, start)) = name_and_start(filled).filter(|_| has_only_starts) {
                self.add(name, None, &[start], line)
            } else if self.requests.is_empty() && is_title(filled) {
                self.warnings.add(line, "skipped a line of text above the first parameter");
                Ok(())
            } else {
                self.add_by_place(filled, line).map(|length| lengths.push((line, length)))
            };
            added.with_context(|| format!("{}:{line}", self.file))?;
        }
        // A lost comma joins two numbers, and moves the others into the wrong fields.
        let longest = lengths.iter().map(|(_, length)| *length).max();
        for (line, _) in lengths.into_iter().filter(|(_, length)| Some(*length) < longest) {
            let what =
                "this line has fewer numbers than others; the last fields take their defaults";
            self.warnings.add(line, what);
        }
        Ok(())
    }

    fn add_headed(&mut self, columns: &Columns, cells: &[String], line: u64) -> Result<()> {
        if !columns.has_type()
            && cells.get(1).is_some_and(|cell| is_integer(cell).is_ok_and(|is| is.is_some()))
        {
            // OpenBench's lines under fishtest's header.
            return self.add_by_place(cells, line).map(drop);
        }
        let [name, kind, values @ ..] = columns.fields(cells)?;
        ensure!(values.iter().any(|value| !value.is_empty()), "{name:?} has no start, min or max");
        if columns.ends_before_a_number(cells) {
            let what = "this line ends before its header does; the last fields take their defaults";
            self.warnings.add(line, what);
        }
        for heading in columns.ignored(cells) {
            self.ignored.entry(heading.into()).or_insert(line);
        }
        self.add(name, is_integer(kind)?, &values, line)
    }

    /// Returns how many numbers the line has.
    fn add_by_place(&mut self, cells: &[String], line: u64) -> Result<usize> {
        let kind = match cells.get(1) {
            Some(kind) if cells.len() == 7 && cell_number(kind).is_none() => is_integer(kind)?,
            Some(kind) => is_integer(kind).unwrap_or(None),
            None => None,
        };
        let values = &cells[1 + usize::from(kind.is_some())..];
        let plural = if cells.len() == 1 { "" } else { "s" };
        ensure!(
            (3..=5).contains(&values.len()),
            "found {} field{plural}, but {FORMS}",
            cells.len()
        );
        self.add(&cells[0], kind, values, line)?;
        Ok(values.len())
    }

    fn add(
        &mut self,
        name: &str,
        is_integer: Option<bool>,
        values: &[impl AsRef<str>],
        line: u64,
    ) -> Result<()> {
        let (place, key) = (format!("{}:{line}", self.file), name.to_owned());
        self.requests.push(ParameterRequest { place, key, is_integer, numbers: numbers(values)? });
        Ok(())
    }
}

fn is_integer(kind: &str) -> Result<Option<bool>> {
    Ok(match kind.to_lowercase().as_str() {
        "" => None,
        "int" | "integer" | "spin" => Some(true),
        "float" => Some(false),
        _ => bail!("the type is {kind:?}; it must be int or float"),
    })
}

fn count_numbers(cells: &[String]) -> usize {
    cells.iter().filter(|cell| cell_number(cell).is_some()).count()
}

/// `Margin, 61`, as OpenBench gives the result of a tune; also `Margin = 61` or `Margin: 61`.
fn name_and_start(cells: &[String]) -> Option<(&str, &str)> {
    let (name, start) = match cells {
        [name, start] => (name.as_str(), start.as_str()),
        [name, mark, start] if mark == "=" => (name.as_str(), start.as_str()),
        [both] => both.split_once(['=', ':'])?,
        _ => return None,
    };
    let (name, start) = (name.trim_end_matches([',', ':', ' ']), start.trim());
    cell_number(start).map(|_| (name, start))
}

/// Words above the first parameter. A title may hold a year, but a parameter has more numbers.
fn is_title(cells: &[String]) -> bool {
    let numbers = count_numbers(cells);
    let is_prose = cells[0].contains(' ') || !cells[0].contains('.');
    let names_type = cells.iter().any(|cell| matches!(is_integer(cell), Ok(Some(_))));
    is_prose && !names_type && 2 * numbers < cells.len() && numbers < 2
}

#[cfg(test)]
mod tests;
