//! One token and where it was written, and the tokens of a TOML file.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Origin;
use crate::engine;
use crate::input::{Entry, Value, read_toml};

/// A word of the user's, such as `null_move.r=3`.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub text: String,
    pub origin: Origin,
}

impl Token {
    /// From the command line, or from plylab itself.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), origin: Origin::CommandLine }
    }

    pub fn list(texts: impl IntoIterator<Item = impl Into<String>>) -> Vec<Self> {
        texts.into_iter().map(Self::new).collect()
    }

    pub fn texts(tokens: &[Self]) -> Vec<String> {
        tokens.iter().map(|token| token.text.clone()).collect()
    }

    /// What it sets, in lower case, and its value. A bare word is a `preset`.
    pub fn setting(&self) -> (String, &str) {
        let (key, value) = self.text.split_once('=').unwrap_or(("preset", &self.text));
        (key.trim().to_lowercase(), value)
    }

    pub fn is_file(&self) -> bool {
        !self.text.contains('=') && self.text.to_lowercase().ends_with(".toml")
    }

    /// A value of the built-in engine, with any path in it made relative to the working folder.
    pub fn parameter_value(&self, key: &str, value: &str) -> String {
        match &self.origin {
            Origin::File(line) => engine::rebase_value(key, value, line.dir()),
            _ => value.into(),
        }
    }

    /// The same tokens for any working folder: files of tokens spelled out, and paths absolute. The
    /// program and the folder of a revision lie in its checkout, and stay as they are.
    pub fn portable(tokens: &[Self], is_revision: bool) -> Result<Vec<Self>> {
        let mut portable = Vec::new();
        for token in tokens {
            let inner = if token.is_file() {
                read_file(&token.origin.path(&token.text))?
            } else {
                vec![token.clone()]
            };
            for token in inner {
                let (folder, (key, value)) =
                    (std::path::absolute(token.origin.path("."))?, token.setting());
                let is_path = key == "repo"
                    || (!is_revision
                        && ["cmd", "dir"].contains(&&*key)
                        && folder.join(value).exists());
                let value = if is_path {
                    folder.join(value).display().to_string()
                } else {
                    engine::rebase_value(&key, value, &folder)
                };
                portable.push(Self::new(
                    token
                        .text
                        .split_once('=')
                        .map_or(value.clone(), |(key, _)| format!("{key}={value}")),
                ));
            }
        }
        Ok(portable)
    }

    /// The start of a message about the value of `--flag`.
    pub fn place(&self, flag: &str) -> String {
        self.origin.place().unwrap_or_else(|| format!("--{flag} {}", self.text))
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
        let token = |value| Token {
            text: format!("{key}={value}"),
            origin: Origin::File(item.origin.clone()),
        };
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
