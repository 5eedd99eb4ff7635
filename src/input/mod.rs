//! Text from users and for them: files as text, names that may be mistyped, counts in words.

mod printable;
mod suggest;
mod text;
mod toml_file;
pub mod words;

pub use printable::printable;
pub use suggest::did_you_mean;
pub use text::{open_text, read_text};
pub use toml_file::{Entry, FileLine, Item, Value, read_toml};

#[cfg(test)]
mod damage;
#[cfg(test)]
pub use damage::{damaged, seeded};
