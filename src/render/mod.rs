//! A document as text, Markdown or HTML, and findings as CSV.

mod cells;
mod chart;
mod csv;
mod document;
mod game_view;
mod html;
mod letters;
mod markdown;
mod table;
mod text;

pub use cells::{printable, printable_lines};
pub use chart::{Chart, Point, Series, Style};
pub use csv::{csv_table, csv_text};
pub use document::*;
pub use game_view::GameView;
pub use html::html;
pub use markdown::markdown;
pub use table::{Columns, Table};
pub use text::{text, text_in_full, text_table};

use crate::request::Format;

/// As Markdown or HTML if `format` says so, and else as text.
pub fn document(document: &Document, format: Format) -> String {
    match format {
        Format::Markdown => markdown(document),
        Format::Html => html(document),
        _ => text(document),
    }
}
