//! A TOML file as values that remember their line, for messages that say where.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, derive_more::Display)]
#[display("{}:{line}", file.display())]
pub struct FileLine {
    pub file: PathBuf,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub item: Item,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub origin: FileLine,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A string, number or boolean, as it would be typed on the command line.
    Text(String),
    List(Vec<Item>),
    Table(Vec<Entry>),
}

impl FileLine {
    /// The folder that the file's paths are relative to.
    pub fn dir(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }
}

impl Item {
    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(anyhow!("{}: expected a single value, not a list or a table", self.origin)),
        }
    }

    /// The items of a list; anything else is a list of one.
    pub fn items(&self) -> &[Item] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The items as one text.
    pub fn joined(&self, separator: &str) -> Result<String> {
        Ok(self.items().iter().map(Item::text).collect::<Result<Vec<_>>>()?.join(separator))
    }
}

/// The file's entries in the order in which they were written.
pub fn read_toml(file: &Path) -> Result<Vec<Entry>> {
    parse_toml(file, &super::read_text(file, MAX_BYTES)?)
}

/// `file` is for messages, and for the paths in it.
pub fn parse_toml(file: &Path, text: &str) -> Result<Vec<Entry>> {
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line = |offset| 1 + line_ends.partition_point(|&end| end < offset);
    let origin = |offset| FileLine { file: file.into(), line: line(offset) };
    let table = DeTable::parse(text).map_err(|error| {
        let origin = origin(error.span().map_or(0, |span| span.start));
        anyhow!(
            "{origin}: not valid TOML: {} (text needs quotes, as in tc = \"8+0.08\")",
            error.message()
        )
    })?;
    Ok(entries(table.get_ref(), &origin))
}

/// `origin` gives the line of a byte of the file.
fn entries(table: &DeTable, origin: &dyn Fn(usize) -> FileLine) -> Vec<Entry> {
    let entry = |(key, value): (&Spanned<DeString>, _)| Entry {
        key: key.get_ref().to_string(),
        item: item(value, origin),
    };
    table.iter().map(entry).collect()
}

fn item(value: &Spanned<DeValue>, origin: &dyn Fn(usize) -> FileLine) -> Item {
    let read = match value.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => Value::Text(
            i128::from_str_radix(number.as_str(), number.radix())
                .map_or(number.to_string(), |number| number.to_string()),
        ),
        DeValue::Float(number) => Value::Text(number.as_str().into()),
        DeValue::Boolean(flag) => Value::Text(flag.to_string()),
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Array(items) => Value::List(items.iter().map(|it| item(it, origin)).collect()),
        DeValue::Table(table) => Value::Table(entries(table, origin)),
    };
    Item { origin: origin(value.span().start), value: read }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    const SAMPLE: &str =
        "# a title\r\ngames = 20_000\r\nsprt = [\n-5,\n0.5]\n[lmr]\nenabled = true\n";

    #[test]
    fn values_come_in_order_as_text_with_their_lines() {
        let entries = parse_toml(Path::new("a.toml"), SAMPLE).unwrap();
        assert_eq!(entries.iter().map(|e| &e.key).collect::<Vec<_>>(), ["games", "sprt", "lmr"]);
        assert_eq!(entries[0].item.text().unwrap(), "20000");
        assert_eq!(entries[1].item.joined(",").unwrap(), "-5,0.5");
        assert_eq!(entries[1].item.items()[1].origin.to_string(), "a.toml:5");
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn damage_is_reported_with_file_and_line(text in damaged(SAMPLE)) {
            if let Err(error) = parse_toml(Path::new("a.toml"), &text) {
                let line: usize = error.to_string().split(':').nth(1).unwrap().parse().unwrap();
                assert!((1..=text.split('\n').count()).contains(&line));
            }
        }
    }
}
