//! Reads a grid of reductions from CSV, as spreadsheets save it.

use anyhow::{Context, Result, bail, ensure};

use super::lmr_table::{LMR_SIZE, MAX_PLIES};
use crate::input::{CsvRow, cell_number as number, csv_rows};

/// Each row and column holds until the next; the first ones also stand for all before them.
#[derive(Debug, PartialEq)]
pub struct LmrGrid {
    pub move_numbers: Vec<u32>,
    /// A depth, and the plies for each move number.
    pub rows: Vec<(u32, Vec<f64>)>,
}

impl LmrGrid {
    pub fn at(&self, depth: u32, move_number: u32) -> f64 {
        let row = self.rows.partition_point(|row| row.0 <= depth).saturating_sub(1);
        let column = self.move_numbers.partition_point(|&n| n <= move_number).saturating_sub(1);
        self.rows[row].1[column]
    }

    pub fn parse(text: &str, file: &str) -> Result<Self> {
        let mut rows = csv_rows(text, file)?;
        let start = rows.iter().position(has_numbers).with_context(|| {
            format!("{file}:1: no table here: move numbers go in the first row, depths in the first column")
        })?;
        rows.drain(..start);
        drop_empty_margin(&mut rows);
        // A title such as `Table,2` gives itself away by the wider header below it.
        if let [title, header, ..] = &rows[..]
            && number(&header.cells[0]).is_none()
            && numbers(header) > numbers(title)
        {
            rows.remove(0);
        }

        let (header, body) = (&rows[0], &rows[1..]);
        let move_numbers =
            move_numbers(header).with_context(|| format!("{file}:{}", header.line))?;
        ensure!(
            !body.is_empty(),
            "{file}:{}: no row of reductions follows the move numbers",
            header.line
        );
        let mut grid = Self { move_numbers, rows: Vec::new() };
        for row in body {
            grid.add(row).with_context(|| format!("{file}:{}", row.line))?;
        }
        grid.rows.sort_by_key(|row| row.0);
        Ok(grid)
    }

    fn add(&mut self, row: &CsvRow) -> Result<()> {
        let depth = label(&row.cells[0], "depth")?;
        ensure!(self.rows.iter().all(|row| row.0 != depth), "depth {depth} has a row already");
        let (found, wanted) = (row.cells.len() - 1, self.move_numbers.len());
        ensure!(found == wanted, "{found} reductions for {wanted} move numbers; give one for each");
        let plies = row.cells[1..].iter().map(|cell| match number(cell) {
            Some(plies) if plies.abs() <= MAX_PLIES => Ok(plies),
            Some(_) => bail!("{cell} is out of range; a reduction is at most {MAX_PLIES} plies"),
            None => bail!("expected a reduction in plies, not {cell:?}"),
        });
        self.rows.push((depth, plies.collect::<Result<_>>()?));
        Ok(())
    }
}

fn numbers(row: &CsvRow) -> usize {
    row.cells.iter().skip(1).filter(|cell| number(cell.trim_end_matches('+')).is_some()).count()
}

/// A title may hold a number too, but is mostly words.
fn has_numbers(row: &CsvRow) -> bool {
    2 * numbers(row) > row.cells.iter().skip(1).filter(|cell| !cell.is_empty()).count()
}

fn move_numbers(row: &CsvRow) -> Result<Vec<u32>> {
    let hint = "the first row holds the move numbers, after a corner cell such as \"depth\"";
    // With a number in the corner, this may as well be the first row of a table with no header.
    let [corner, first, ..] = &row.cells[..] else { bail!(hint) };
    let has_digit = corner.contains(|c: char| c.is_ascii_digit());
    ensure!(!has_digit || number(corner) == Some(0.0) && first == "1", hint);
    let lower = corner.to_lowercase();
    ensure!(
        !(lower.starts_with("move") && lower.contains("depth")),
        "{corner:?} says that rows are moves; give a row for each depth"
    );
    let labels = row.cells[1..].iter().map(|cell| label(cell, "move number"));
    let numbers: Vec<_> = labels.collect::<Result<_>>().context(hint)?;
    ensure!(numbers.is_sorted_by(|a, b| a < b), "{hint}: they must rise from left to right");
    Ok(numbers)
}

/// A table need not start in the sheet's first column.
fn drop_empty_margin(rows: &mut [CsvRow]) {
    while rows.len() > 1 && rows.iter().all(|row| row.cells[0].is_empty()) {
        rows.iter_mut().for_each(|row| drop(row.cells.remove(0)));
    }
}

/// A depth or a move number; the last is often written `12+`.
fn label(cell: &str, what: &str) -> Result<u32> {
    let valid = |n: &f64| n.fract() == 0.0 && (0.0..=f64::from(LMR_SIZE)).contains(n);
    let found = number(cell.trim_end_matches('+')).filter(valid);
    Ok(found.with_context(|| format!("expected a {what} up to {LMR_SIZE}, not {cell:?}"))? as u32)
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;
    use crate::input::{damaged, seeded};

    const CLEAN: &str = "depth,1,4,12\n3,0,0.5,1\n8,0,1.25,2.5\n";

    #[test]
    fn a_cell_holds_until_the_next_and_the_last_for_all_beyond() {
        let grid = LmrGrid::parse(CLEAN, "t.csv").unwrap();
        let cells =
            [(3, 3), (3, 4), (7, 11), (8, 11), (60, 60), (1, 12)].map(|(d, m)| grid.at(d, m));
        assert_eq!(cells, [0.0, 0.5, 0.5, 1.25, 2.5, 1.0]);
    }

    #[test]
    fn a_table_reads_the_same_as_any_spreadsheet_saves_it() {
        for saved in [
            "depth;1;4;12\r\n3;0;0,5;1\r\n8;0;1,25;2,5\r\n",
            "My table, version 2;;;\n;;;\n;1;4;12\n3;0,00;0,50;1,00\n8;0,00;1,25;2,50\n;;;\n",
            "sep=,\n\"d\",\"1\",\"4\",\"12+\"\n3,0,\"0,5\",1,\n\n8+,0,\"1,25\",\"2,5\",",
            "\t\tmove number\r\tdepth\t1\t4\t12\r\t8\t0\t1.25\t2.5\r\t3\t0\t.5\t1",
            "# plies\ndepth  1  4     12\n3      0  0.5   1\n8      0  1.25  2.5\n",
            "Table,2\ndepth,1,4,12\n3,0,0.5,1\n8,0,1.25,2.5\n",
        ] {
            assert_eq!(
                LmrGrid::parse(saved, "t.csv").unwrap(),
                LmrGrid::parse(CLEAN, "t.csv").unwrap()
            );
        }
    }

    #[test]
    fn a_broken_table_is_refused_with_its_line_and_cause() {
        for (text, expected) in [
            ("hello", "t.csv:1: no table here"),
            ("depth,1,2\n", "t.csv:1: no row of reductions"),
            ("depth,1,2\n\n3,0,x\n", "t.csv:3: expected a reduction in plies, not \"x\""),
            ("depth,1,2\n3,0,NaN", "t.csv:2: expected a reduction"),
            ("depth,1,2\n3,0,0,5\n", "t.csv:2: 3 reductions for 2 move numbers"),
            ("depth,1,2\n3,0,1\n3,0,2\n", "t.csv:3: depth 3 has a row already"),
            ("depth,1,2\n3,0,1024\n", "t.csv:2: 1024 is out of range"),
            ("0,0,1\n0,1,1\n", "t.csv:1: the first row holds the move numbers"),
            ("1,0,1,2\n2,0,1,2\n", "t.csv:1: the first row holds the move numbers"),
        ] {
            let message = format!("{:#}", LmrGrid::parse(text, "t.csv").unwrap_err());
            assert!(message.starts_with(expected), "{message}");
        }
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_damaged_table_is_refused_by_name_or_is_usable(text in damaged(CLEAN)) {
            match LmrGrid::parse(&text, "t.csv") {
                Ok(grid) => prop_assert!(grid.at(5, 5).abs() <= MAX_PLIES),
                Err(error) => prop_assert!(error.to_string().starts_with("t.csv:")),
            }
        }
    }
}
