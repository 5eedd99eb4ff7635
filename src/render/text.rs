//! A document for the terminal, without colour.

use console::{Alignment, measure_text_width, pad_str};

use super::cells::{cell, heat_table, numeric_columns, printable_lines};
use super::{Block, Document, Table, printable};

/// The headline and the summary, with no line end after them.
pub fn text(document: &Document) -> String {
    let headline = [printable(&document.headline)].into_iter();
    paragraphs(headline.chain(document.summary.iter().map(block)))
}

/// As [`text`], and then each section that has something to show without pictures.
pub fn text_in_full(document: &Document) -> String {
    let sections = document.sections.iter().filter_map(|section| {
        let body = paragraphs(section.blocks.iter().map(block));
        let heading = printable(&section.heading);
        let rule = "-".repeat(measure_text_width(&heading));
        (!body.is_empty()).then(|| format!("{heading}\n{rule}\n{body}"))
    });
    paragraphs([text(document)].into_iter().chain(sections))
}

/// Aligned columns, with no line end after the last row. A blank header takes no line.
pub fn text_table(table: &Table) -> String {
    let header = Some(&table.header).filter(|header| header.iter().any(|name| !name.is_empty()));
    let rows: Vec<Vec<String>> = (header.into_iter().chain(&table.rows))
        .map(|row| row.iter().map(|text| printable(text)).collect())
        .collect();
    let width = |column| rows.iter().map(|row| measure_text_width(cell(row, column))).max();
    let columns: Vec<_> = (numeric_columns(table).into_iter().enumerate())
        .map(|(column, numeric)| {
            let side = if numeric { Alignment::Right } else { Alignment::Left };
            (column, width(column).unwrap_or(0), side)
        })
        .collect();
    let line = |row: &Vec<String>| {
        let cells =
            columns.iter().map(|&(at, width, side)| pad_str(cell(row, at), width, side, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The parts that are not empty, with a blank line between them.
pub(super) fn paragraphs(parts: impl Iterator<Item = String>) -> String {
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Paragraph(text) | Block::Code(text) => printable_lines(text),
        Block::Note(text) => format!("Note: {}", printable_lines(text)),
        Block::Log { title, text } => format!("{}\n{}", printable(title), printable_lines(text)),
        Block::List(items) => Vec::from_iter(items.iter().map(|it| printable(it))).join("\n"),
        Block::Table(table) => text_table(table),
        Block::HeatMap(map) => {
            format!("{}\n{}", printable(&map.title), text_table(&heat_table(map)))
        }
        Block::Boards(boards) => {
            let lines = boards.iter().map(|it| printable(&format!("{}: {}", it.caption, it.fen)));
            lines.collect::<Vec<_>>().join("\n")
        }
        Block::Chart(_) | Block::Bars { .. } | Block::Links(_) | Block::Games(_) => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Section;

    #[test]
    fn numbers_are_flush_right_and_wide_letters_take_two_columns() {
        let mut table = Table::new(["engine", "Elo"]);
        table.push(["将棋", "+12.5 ± 3"]);
        table.push(["r=2", "-4"]);
        table.push(["short"]);
        let expected = "engine        Elo\n将棋    +12.5 ± 3\nr=2            -4\nshort";
        assert_eq!(text_table(&table), expected);
    }

    #[test]
    fn sections_show_only_in_full_and_escape_codes_never() {
        let document = Document {
            title: "title".into(),
            headline: "a\u{1b}[2Jb\u{7} wins".into(),
            summary: vec![Block::Note("biased".into())],
            sections: vec![
                Section::new("Pictures", vec![Block::Chart(Default::default())]),
                Section::new("Again", vec![Block::Code("one\ntwo".into())]),
            ],
            ..Document::default()
        };
        assert_eq!(text(&document), "a[2Jb wins\n\nNote: biased");
        assert_eq!(text_in_full(&document), "a[2Jb wins\n\nNote: biased\n\nAgain\n-----\none\ntwo");
    }
}
