//! One flag of a fastchess command line, with the words that follow it.

use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};

use crate::request::{Origin, Setting};

#[derive(Clone, Copy)]
pub struct Flag<'a> {
    pub name: &'a str,
    pub words: &'a [String],
}

/// Cuts a command line before each flag. The program's own name may have been pasted too.
pub fn split(line: &[String]) -> Result<Vec<Flag<'_>>> {
    let is_program = |word: &String| word.contains("fastchess") || word.contains("cutechess");
    let pasted = line.first().is_some_and(|word| !is_flag(word) && is_program(word));
    let flags = line[usize::from(pasted)..].chunk_by(|_, next| !is_flag(next));
    flags
        .map(|words| {
            let name = &words[0];
            ensure!(
                is_flag(name),
                "\"{name}\" belongs to no flag; begin with one, such as -engine"
            );
            Ok(Flag { name, words: &words[1..] })
        })
        .collect()
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.parse::<f64>().is_err()
}

impl<'a> Flag<'a> {
    /// The one word that follows.
    pub fn value(self) -> Result<&'a str> {
        match self.words {
            [word] => Ok(word),
            _ => bail!("{} takes one value", self.name),
        }
    }

    pub fn number<T: FromStr>(self) -> Result<T> {
        let word = self.value()?;
        word.parse().ok().with_context(|| format!("{} cannot be \"{word}\"", self.name))
    }

    /// The value of `key`, read as its type.
    pub fn value_of<T: FromStr>(self, key: &str, value: &str) -> Result<T> {
        value.parse().ok().with_context(|| format!("{} cannot have {key}={value}", self.name))
    }

    /// `value`, as set by this flag.
    pub fn gives<T: Clone>(self, value: T) -> Setting<T> {
        Setting::new(value, Origin::Flag(self.name.into()))
    }

    /// The words that follow, each as `KEY=VALUE`.
    pub fn pairs(self) -> Result<Vec<(&'a str, &'a str)>> {
        let pair = |word: &'a String| word.split_once('=').ok_or_else(|| self.refuse(word));
        self.words.iter().map(pair).collect()
    }

    /// The values of `keys`, which are given with their defaults. Any other key is refused.
    pub fn settings<const N: usize>(self, keys: [(&str, &'a str); N]) -> Result<[&'a str; N]> {
        let mut values = keys.map(|(_, default)| default);
        for (key, value) in self.pairs()? {
            let index = keys.iter().position(|&(known, _)| known == key);
            values[index.ok_or_else(|| self.refuse(&format!("{key}={value}")))?] = value;
        }
        Ok(values)
    }

    /// Refuses `key=value` unless the value is one of those that plylab can honour.
    pub fn only(self, key: &str, value: &str, honoured: &[&str]) -> Result<()> {
        if honoured.contains(&value) { Ok(()) } else { Err(self.refuse(&format!("{key}={value}"))) }
    }

    pub fn refuse(self, what: &str) -> Error {
        let flag = format!("{} {what}", self.name);
        anyhow!(
            "cannot honour \"{}\"; `plylab fastchess --help` lists what it takes",
            flag.trim_end()
        )
    }
}
