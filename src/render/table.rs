//! A table, built row by row or column by column.

use super::Block;

/// Columns that hold only numbers are set flush right.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// On a narrow page each row wraps, with its column's name in each cell, and nothing scrolls.
    pub stacks: bool,
}

/// A table with a row for each item, which grows to the right.
pub struct Columns<T> {
    items: Vec<T>,
    pub table: Table,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(row.into_iter().map(Into::into).collect());
    }

    pub fn of<T>(items: impl IntoIterator<Item = T>) -> Columns<T> {
        let items = Vec::from_iter(items);
        Columns { table: Self { rows: vec![Vec::new(); items.len()], ..Self::default() }, items }
    }
}

impl<T: Copy> Columns<T> {
    pub fn column<C: ToString>(mut self, name: &str, cell: impl Fn(T) -> C) -> Self {
        self.table.header.push(name.into());
        for (row, &item) in self.table.rows.iter_mut().zip(&self.items) {
            row.push(cell(item).to_string());
        }
        self
    }

    pub fn column_if<C: ToString>(self, is_shown: bool, name: &str, cell: impl Fn(T) -> C) -> Self {
        if is_shown { self.column(name, cell) } else { self }
    }

    /// A cell that is not known shows a dash.
    pub fn optional<C: ToString>(self, name: &str, cell: impl Fn(T) -> Option<C>) -> Self {
        self.column(name, |item| cell(item).map_or("-".into(), |known| known.to_string()))
    }

    /// With a column for each item, and the first column as the header.
    pub fn transposed(self) -> Table {
        let Table { header, rows, .. } = self.table;
        let line = |at: usize| [&header].into_iter().chain(&rows).map(move |row| &row[at]);
        let mut table = Table::new(line(0));
        (1..header.len()).for_each(|at| table.push(line(at)));
        table
    }
}

impl<T> From<Columns<T>> for Block {
    fn from(columns: Columns<T>) -> Self {
        Self::Table(columns.table)
    }
}
