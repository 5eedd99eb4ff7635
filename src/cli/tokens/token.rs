//! One token and where it was written, and the tokens of a TOML file.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::engine;
use crate::input::{Entry, Origin, Value, read_toml};

/// A config reaches a command as arguments, so a token carries its origin in front, between these.
const SEPARATOR: char = '\u{1f}';

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub text: String,
    /// `None` for the command line.
    pub origin: Option<Origin>,
}

/// An argument that stands for the token `text` of a config file.
pub fn with_origin(text: &str, origin: &Origin) -> String {
    format!("{SEPARATOR}{}{SEPARATOR}{}{SEPARATOR}{text}", origin.file.display(), origin.line)
}

impl Token {
    pub fn decode(argument: &str) -> Self {
        if let ["", file, line, text] = argument.splitn(4, SEPARATOR).collect::<Vec<_>>()[..]
            && let Ok(line) = line.parse()
        {
            return Self { text: text.into(), origin: Some(Origin { file: file.into(), line }) };
        }
        Self { text: argument.into(), origin: None }
    }

    /// Paths in a file are relative to that file.
    pub fn path(&self, path: &str) -> PathBuf {
        self.origin.as_ref().map_or(path.into(), |origin| origin.dir().join(path))
    }

    pub fn parameter_value(&self, key: &str, value: &str) -> String {
        let rebase = |origin: &Origin| engine::rebase_value(key, value, origin.dir());
        self.origin.as_ref().map_or(value.into(), rebase)
    }

    /// Puts the token's place before an error.
    pub fn locate(&self, error: anyhow::Error) -> anyhow::Error {
        match &self.origin {
            Some(origin) => error.context(origin.to_string()),
            None => error,
        }
    }
}

/// `r = 2` under `[null_move]` is `null_move.r=2`; `preset = "textbook"` comes before the rest.
pub fn read_file(file: &Path) -> Result<Vec<Token>> {
    let mut entries = read_toml(file)?;
    entries.sort_by_key(|entry| !entry.key.eq_ignore_ascii_case("preset"));
    let mut tokens = Vec::new();
    flatten("", &entries, &mut tokens)?;
    ensure!(!tokens.is_empty(), "{} sets nothing", file.display());
    Ok(tokens)
}

fn flatten(prefix: &str, entries: &[Entry], tokens: &mut Vec<Token>) -> Result<()> {
    for Entry { key, item } in entries {
        let key = format!("{prefix}{key}");
        let token =
            |value| Token { text: format!("{key}={value}"), origin: Some(item.origin.clone()) };
        match &item.value {
            Value::Table(entries) => flatten(&format!("{key}."), entries, tokens)?,
            Value::List(items) if key.eq_ignore_ascii_case("arg") => {
                for argument in items {
                    tokens.push(token(argument.text()?.to_string()));
                }
            }
            _ => tokens.push(token(item.joined("+")?)),
        }
    }
    Ok(())
}
