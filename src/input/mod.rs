//! Text from users and for them: files as text, names that may be mistyped, counts in words.

mod file_types;
mod lines;
mod spreadsheet;
mod suggest;
mod text;
mod toml_file;
mod unpack;
mod warnings;
pub mod words;

pub use file_types::{extension, file_name, is_c_source, is_compiled_source};
pub use lines::{LineReader, is_padding};
pub use spreadsheet::{CsvRow, cell_number, csv_rows, without_comment};
pub use suggest::did_you_mean;
pub use text::read_text;
pub use toml_file::{Entry, FileLine, Item, Value, parse_toml, read_toml};
pub use warnings::LineWarnings;
pub use words::printable;

#[cfg(test)]
mod damage;
#[cfg(test)]
pub use damage::{check_nothing_is_dropped, damaged, locally_damaged, seeded};
