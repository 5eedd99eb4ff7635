//! A document as GitHub's Markdown, for a pull request or a job summary.

use super::cells::{cell, heat_table, numeric_columns, printable_lines};
use super::text::paragraphs;
use super::{Block, Document, Table, printable};

/// The whole document but for its pictures, with no line end after it.
pub fn markdown(document: &Document) -> String {
    let opening = [
        format!("# {}", inline(&document.title)),
        format!("**{}**", inline(&document.headline)),
        blocks(&document.summary),
    ];
    let sections = document.sections.iter().filter_map(|section| {
        let body = blocks(&section.blocks);
        (!body.is_empty()).then(|| format!("## {}\n\n{body}", inline(&section.heading)))
    });
    paragraphs(opening.into_iter().chain(sections))
}

fn blocks(blocks: &[Block]) -> String {
    paragraphs(blocks.iter().map(block))
}

fn block(block: &Block) -> String {
    match block {
        Block::Paragraph(text) => paragraph(text),
        Block::Note(text) => format!("> {}", paragraph(text)),
        Block::Code(text) => fenced(text),
        Block::Log { title, text } => {
            let title = maud::html! { (printable(title)) }.into_string();
            format!("<details><summary>{title}</summary>\n\n{}\n\n</details>", fenced(text))
        }
        Block::Table(rows) => table(rows),
        Block::HeatMap(map) => format!("{}\n\n{}", paragraph(&map.title), table(&heat_table(map))),
        Block::List(items) => list(items.iter().cloned()),
        Block::Boards(boards) => {
            list(boards.iter().map(|it| format!("{}: {}", it.caption, it.fen)))
        }
        Block::Chart(_) | Block::Bars { .. } | Block::Links(_) | Block::Games(_) => String::new(),
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items.map(|item| format!("- {}", paragraph(&item)))).join("\n")
}

fn table(table: &Table) -> String {
    let numeric = numeric_columns(table);
    if numeric.is_empty() {
        return String::new();
    }
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let row =
        |row: &Vec<String>| line((0..numeric.len()).map(|at| inline(cell(row, at))).collect());
    let rule =
        line(numeric.iter().map(|&right| if right { "--:" } else { "---" }.into()).collect());
    let lines = [row(&table.header), rule].into_iter().chain(table.rows.iter().map(row));
    lines.collect::<Vec<_>>().join("\n")
}

/// The fence is longer than any run of backticks inside it, so the text cannot close it.
fn fenced(text: &str) -> String {
    let text = printable_lines(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

/// Text at the start of a line, where it could also open a list or a rule.
fn paragraph(text: &str) -> String {
    let mut text = inline(text);
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &text[digits..];
    let numbered = digits > 0 && [". ", ") "].iter().any(|mark| rest.starts_with(mark));
    if numbered || text.starts_with(['-', '+', '=']) {
        text.insert(digits, '\\');
    }
    text
}

fn inline(text: &str) -> String {
    let chars: Vec<char> = printable(text).trim().chars().collect();
    let is_word = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Inside a word, as in `null_move`, it never means emphasis.
            '_' if at > 0 && is_word(at - 1) && is_word(at + 1) => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_a_table() {
        let mut names = Table::new(["name", "games"]);
        for name in ["<script>", "a|b", "`x`", "[a](b)", "_null_move_", "two\nlines"] {
            names.push([name, "2"]);
        }
        let expected = r"| name | games |
| --- | --: |
| &lt;script&gt; | 2 |
| a\|b | 2 |
| \`x\` | 2 |
| \[a\](b) | 2 |
| \_null_move\_ | 2 |
| two lines | 2 |";
        assert_eq!(table(&names), expected);
    }

    #[test]
    fn text_cannot_close_its_fence_or_open_a_list() {
        assert_eq!(fenced("a\n```\nb"), "````\na\n```\nb\n````");
        assert_eq!(paragraph("- x"), r"\- x");
        assert_eq!(paragraph("1. e4"), r"1\. e4");
        assert_eq!(paragraph("1.5 Elo"), "1.5 Elo");
    }
}
