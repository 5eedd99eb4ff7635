//! What users hand in: files as text, and names that may be mistyped.

mod suggest;
mod text;
mod toml_file;

pub use suggest::did_you_mean;
pub use text::{open_text, read_text};
pub use toml_file::{Entry, Item, Origin, Value, read_toml};

#[cfg(test)]
mod damage;
#[cfg(test)]
pub use damage::{damaged, seeded};
