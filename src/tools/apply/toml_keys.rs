//! Finds where a TOML file gives a key a plain value.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::literal::{Literal, LiteralValue, NumberForm};
use super::{Declaration, Role, ValueForm};

/// In a table that describes one parameter, one of these keys holds its value.
const VALUE_KEYS: [&str; 3] = ["value", "default", "start"];

pub fn declarations(text: &str) -> Result<Vec<Declaration>, toml::de::Error> {
    let mut found = Vec::new();
    search_table(DeTable::parse(text)?.get_ref(), &[], text, &mut found);
    Ok(found)
}

fn search_table(table: &DeTable, path: &[String], text: &str, found: &mut Vec<Declaration>) {
    let name = table.iter().find(|(key, _)| key.get_ref() == "name");
    let name = name.and_then(|(_, name)| name.get_ref().as_str());
    for (key, value) in table {
        let (key, mut path) = (key.get_ref().as_ref(), path.to_vec());
        if VALUE_KEYS.contains(&key) {
            let described = path.iter().map(String::as_str).chain(name).map(String::from);
            search(value, &described.collect::<Vec<_>>(), text, found);
        }
        path.push(key.into());
        search(value, &path, text, found);
    }
}

fn search(value: &Spanned<DeValue>, path: &[String], text: &str, found: &mut Vec<Declaration>) {
    let spelling = &text[value.span()];
    let read = match value.get_ref() {
        DeValue::Table(table) => return search_table(table, path, text, found),
        DeValue::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let mut path = path.to_vec();
                if let Some(name) = path.last_mut().filter(|_| !item.get_ref().is_table()) {
                    *name += &format!("[{index}]");
                }
                search(item, &path, text, found);
            }
            return;
        }
        DeValue::Integer(_) | DeValue::Float(_) => {
            let size = spelling.trim_start_matches(['+', '-']);
            // TOML's hexadecimal numbers take no sign, so a new value is written in decimal.
            LiteralValue::number(size, spelling.starts_with('-'), false).map(|read| match read {
                LiteralValue::Number { value, notation: NumberForm::Hex, suffix } => {
                    LiteralValue::Number { value, notation: NumberForm::Integer, suffix }
                }
                other => other,
            })
        }
        DeValue::Boolean(truth) => Some(LiteralValue::Truth(*truth)),
        DeValue::String(string) => Some(LiteralValue::String(string.to_string())),
        DeValue::Datetime(_) => None,
    };
    let literal = read.map(|read| Literal { span: value.span(), value: read });
    found.extend(literal.map(|literal| Declaration {
        path: path.to_vec(),
        form: ValueForm::plain(literal),
        role: Role::Global,
    }));
}
