//! A document as text, Markdown or HTML, and a user's text as a CSV field.

mod cells;
mod csv;
mod document;
mod html;
mod markdown;
mod text;

pub use cells::printable;
pub use csv::{csv_cell, csv_text};
pub use document::*;
pub use html::html;
pub use markdown::markdown;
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
