//! A document as text, Markdown or HTML, and a user's text as a CSV field.

mod cells;
mod csv;
mod html;
mod markdown;
mod text;

pub use cells::printable;
pub use csv::{csv_cell, csv_text};
pub use html::html;
pub use markdown::markdown;
pub use text::{text, text_in_full, text_table};
