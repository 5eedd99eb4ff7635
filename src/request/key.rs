//! One setting of a command: its name and help, and the field that its value goes to.
//!
//! The key `book_plies` is both the flag `--book-plies` and a key of config files.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{Origin, Setting, Token};

/// A spec, or a part that several specs share.
pub trait Keyed: Default {
    /// Ends the command's help, to tell of the keys that it hides.
    const AFTER_HELP: Option<&str> = None;

    fn keys(&mut self) -> Vec<Key<'_>>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyShape {
    /// A flag with no value; `true` or `false` in a file.
    Switch,
    One,
    /// The flag is repeated; a list in a file.
    Many,
    /// Words after the command; a list in a file.
    Positional,
    /// Each use of the flag takes a list of engine tokens.
    Tokens,
}

type Setter<'a> = Box<dyn FnMut(&[Vec<Token>]) -> Result<()> + 'a>;

pub struct Key<'a> {
    pub name: &'static str,
    pub value_name: &'static str,
    pub help: &'static str,
    pub heading: Option<&'static str>,
    pub shape: KeyShape,
    /// Whether a value may begin with `-` without being a plain number.
    pub takes_hyphen: bool,
    /// Whether the help leaves it out.
    pub is_hidden: bool,
    pub(super) set: Setter<'a>,
}

impl<'a> Key<'a> {
    fn new(
        [name, value_name, help]: [&'static str; 3],
        shape: KeyShape,
        set: impl FnMut(&[Vec<Token>]) -> Result<()> + 'a,
    ) -> Self {
        Self {
            name,
            value_name,
            help,
            heading: None,
            shape,
            takes_hyphen: false,
            is_hidden: false,
            set: Box::new(set),
        }
    }

    /// For a key that takes its last value.
    fn single(
        words: [&'static str; 3],
        shape: KeyShape,
        mut set: impl FnMut(&Token) -> Result<()> + 'a,
    ) -> Self {
        Self::new(words, shape, move |lists| {
            lists.iter().flatten().last().map_or(Ok(()), |token| token.origin.locate(set(token)))
        })
    }

    pub fn switch(name: &'static str, field: &'a mut impl From<bool>, help: &'static str) -> Self {
        Self::single([name, "", help], KeyShape::Switch, |token| {
            *field = match token.text.as_str() {
                "true" => true.into(),
                "false" => false.into(),
                other => bail!("expected true or false, not \"{other}\""),
            };
            Ok(())
        })
    }

    pub fn one<T: Clone>(
        name: &'static str,
        value_name: &'static str,
        field: &'a mut Setting<T>,
        parse: impl Fn(&str) -> Result<T> + 'a,
        help: &'static str,
    ) -> Self {
        Self::single([name, value_name, help], KeyShape::One, move |Token { text, origin }| {
            let value = parse(text).with_context(|| match origin {
                Origin::CommandLine => {
                    format!("invalid value '{text}' for '--{} <{value_name}>'", flag_of(name))
                }
                _ => format!("invalid value '{text}' for '{name}'"),
            })?;
            *field = Setting::new(value, origin.clone());
            Ok(())
        })
    }

    pub fn path(
        name: &'static str,
        value_name: &'static str,
        field: &'a mut Setting<PathBuf>,
        help: &'static str,
    ) -> Self {
        Self::single([name, value_name, help], KeyShape::One, |Token { text, origin }| {
            *field = Setting::new(origin.path(text), origin.clone());
            Ok(())
        })
    }

    pub fn many(
        name: &'static str,
        value_name: &'static str,
        field: &'a mut Vec<Token>,
        help: &'static str,
    ) -> Self {
        Self::new([name, value_name, help], KeyShape::Many, |lists| {
            *field = lists.concat();
            Ok(())
        })
    }

    /// The files that follow the command; in a config, `files`.
    pub fn files(field: &'a mut Vec<PathBuf>, help: &'static str) -> Self {
        Self::new(["files", "FILE", help], KeyShape::Positional, |lists| {
            *field = lists.iter().flatten().map(|token| token.origin.path(&token.text)).collect();
            Ok(())
        })
    }

    /// One engine, however often the flag is given.
    pub fn tokens(name: &'static str, field: &'a mut Vec<Token>, help: &'static str) -> Self {
        Self { shape: KeyShape::Tokens, ..Self::many(name, "TOKEN", field, help) }
    }

    /// One engine, or one change, for each use of the flag.
    pub fn token_lists(
        name: &'static str,
        field: &'a mut Vec<Vec<Token>>,
        help: &'static str,
    ) -> Self {
        Self::new([name, "TOKEN", help], KeyShape::Tokens, |lists| {
            *field = lists.to_vec();
            Ok(())
        })
    }

    pub fn with_hyphen(self) -> Self {
        Self { takes_hyphen: true, ..self }
    }

    pub fn hidden(self) -> Self {
        Self { is_hidden: true, ..self }
    }

    pub fn under(self, heading: &'static str) -> Self {
        Self { heading: self.heading.or(Some(heading)), ..self }
    }

    /// Without the dashes before it.
    pub fn flag(&self) -> String {
        flag_of(self.name)
    }
}

fn flag_of(name: &str) -> String {
    name.replace('_', "-")
}

/// These keys, as one section of the help.
pub(super) fn section<'a>(heading: &'static str, keys: Vec<Key<'a>>) -> Vec<Key<'a>> {
    keys.into_iter().map(|key| key.under(heading)).collect()
}

/// The keys of a spec's parts, one after another.
pub fn joined<'a, const N: usize>(parts: [Vec<Key<'a>>; N]) -> Vec<Key<'a>> {
    parts.into_iter().flatten().collect()
}
