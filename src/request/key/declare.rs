//! The kinds of value that a key can have: how each is read from words, and written as words.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Key, KeyRole, KeyShape, Keyed, Keys, Label};
use crate::request::{Each, Origin, Setting, Tokens, Word, values};

/// A field's name and help. Each method takes the field, and makes its key.
pub struct Declared {
    name: &'static str,
    help: &'static str,
}

/// A field for one value.
pub trait Slot<T> {
    fn put(&mut self, value: T, origin: &Origin);
    fn value(&self) -> Option<&T>;
}

impl Declared {
    pub fn new(name: &'static str, help: &'static str) -> Self {
        Self { name, help: help.trim_start() }
    }

    /// The keys of a part that several specs share.
    pub fn part(self, field: &mut impl Keyed) -> Keys<'_> {
        field.keys()
    }

    pub fn switch(self, field: &mut impl Slot<bool>) -> Keys<'_> {
        self.one(field, "", |text| text.parse().ok().context("expected true or false")).each(
            |key| {
                key.shape = KeyShape::Switch;
                // A switch that is on is its flag alone.
                key.uses.retain_mut(|words| words.pop().is_some_and(|word| word == "true"));
            },
        )
    }

    /// `read` takes what `write` gives.
    pub fn written<'a, T>(
        self,
        field: &'a mut impl Slot<T>,
        value_name: &'static str,
        read: impl Fn(&str) -> Result<T> + 'a,
        write: impl Fn(&T) -> String,
    ) -> Keys<'a> {
        self.single(field, value_name, move |word| read(&word.text), write)
    }

    pub fn one<'a, T: Display>(
        self,
        field: &'a mut impl Slot<T>,
        value_name: &'static str,
        read: impl Fn(&str) -> Result<T> + 'a,
    ) -> Keys<'a> {
        self.written(field, value_name, read, T::to_string)
    }

    pub fn text<'a>(self, field: &'a mut impl Slot<String>, value_name: &'static str) -> Keys<'a> {
        self.one(field, value_name, |text| Ok(text.to_owned()))
    }

    pub fn time(self, field: &mut impl Slot<Duration>) -> Keys<'_> {
        self.written(field, "TIME", values::span, |it| humantime::format_duration(*it).to_string())
    }

    pub fn seconds(self, field: &mut impl Slot<Duration>) -> Keys<'_> {
        self.written(field, "SECONDS", values::seconds, |it| it.as_secs_f64().to_string())
    }

    pub fn choice<'a, T: Copy + PartialEq>(
        self,
        field: &'a mut impl Slot<T>,
        value_name: &'static str,
        choices: &'static [(&str, T)],
    ) -> Keys<'a> {
        let write = |value: &T| choices.iter().filter(|it| it.1 == *value).map(|it| it.0).collect();
        self.written(field, value_name, values::choice(choices), write)
    }

    pub fn path<'a>(self, field: &'a mut impl Slot<PathBuf>, value_name: &'static str) -> Keys<'a> {
        let read = |word: &Word| Ok(word.origin.path(&word.text));
        self.single(field, value_name, read, |path| path.display().to_string())
    }

    /// The paths that follow the command.
    pub fn paths<'a>(self, field: &'a mut Vec<PathBuf>, value_name: &'static str) -> Keys<'a> {
        self.several_paths(field, value_name).each(|key| key.shape = KeyShape::Many).positional()
    }

    /// The paths that follow the flag, as a shell's pattern gives them.
    pub fn several_paths<'a>(
        self,
        field: &'a mut Vec<PathBuf>,
        value_name: &'static str,
    ) -> Keys<'a> {
        let uses = field.iter().map(|path| vec![path.display().to_string()]).collect();
        self.key(value_name, KeyShape::Tokens, uses, KeyRole::Plain, |_, uses| {
            *field = uses.iter().flatten().map(|word| word.origin.path(&word.text)).collect();
            Ok(())
        })
    }

    /// One value for each use of the flag, which the command reads itself.
    pub fn many<'a>(self, field: &'a mut Vec<Word>, value_name: &'static str) -> Keys<'a> {
        let uses = field.iter().map(|word| vec![word.text.clone()]).collect();
        self.key(value_name, KeyShape::Many, uses, KeyRole::Plain, |_, uses| {
            *field = uses.concat();
            Ok(())
        })
    }

    /// One engine or change, however often the flag is given.
    pub fn engine(self, field: &mut Tokens) -> Keys<'_> {
        let role = KeyRole::Engines(vec![field.clone()]);
        self.tokens(field, role)
    }

    /// One engine for each use of the flag.
    pub fn engines(self, field: &mut Vec<Tokens>) -> Keys<'_> {
        let role = KeyRole::Engines(field.clone());
        self.token_lists(field, role)
    }

    /// One change for each use of the flag.
    pub fn changes(self, field: &mut Vec<Tokens>) -> Keys<'_> {
        self.token_lists(field, KeyRole::Plain)
    }

    pub fn each(self, Each { inherited, tokens }: &mut Each) -> Keys<'_> {
        let role = KeyRole::Each(tokens.clone(), inherited);
        self.tokens(tokens, role)
    }

    fn tokens<'a>(self, field: &'a mut Tokens, role: KeyRole<'a>) -> Keys<'a> {
        let uses = Vec::from_iter((!field.is_empty()).then(|| field.texts()));
        self.key("TOKEN", KeyShape::Tokens, uses, role, |_, uses| {
            *field = Tokens::read(&uses.concat())?;
            Ok(())
        })
    }

    fn token_lists<'a>(self, field: &'a mut Vec<Tokens>, role: KeyRole<'a>) -> Keys<'a> {
        let uses = field.iter().map(Tokens::texts).collect();
        self.key("TOKEN", KeyShape::Tokens, uses, role, |_, uses| {
            *field = uses.iter().map(|words| Tokens::read(words)).collect::<Result<_>>()?;
            Ok(())
        })
    }

    /// For a key that takes its last value.
    pub fn single<'a, T>(
        self,
        field: &'a mut impl Slot<T>,
        value_name: &'static str,
        read: impl Fn(&Word) -> Result<T> + 'a,
        write: impl Fn(&T) -> String,
    ) -> Keys<'a> {
        let uses = Vec::from_iter((*field).value().map(|value| vec![write(value)]));
        self.key(value_name, KeyShape::One, uses, KeyRole::Plain, move |[flag, key], uses| {
            let Some(word @ Word { text, origin }) = uses.iter().flatten().last() else {
                return Ok(());
            };
            let name = if *origin == Origin::CommandLine { flag } else { key };
            let value = read(word).with_context(|| format!("invalid value '{text}' for '{name}'"));
            origin.locate(value).map(|value| (*field).put(value, origin))
        })
    }

    fn key<'a>(
        self,
        value_name: &'static str,
        shape: KeyShape,
        uses: Vec<Vec<String>>,
        role: KeyRole<'a>,
        set: impl FnMut(&Label, &[Vec<Word>]) -> Result<()> + 'a,
    ) -> Keys<'a> {
        Keys(vec![Key {
            name: self.name,
            value_name,
            help: self.help,
            heading: None,
            shape,
            is_positional: false,
            is_required: false,
            takes_hyphen: false,
            is_hidden: false,
            default: None,
            conflicts: &[],
            in_stage: Some(self.name),
            role,
            uses,
            set: Box::new(set),
        }])
    }
}

impl<T> Slot<T> for T {
    fn put(&mut self, value: T, _: &Origin) {
        *self = value;
    }

    fn value(&self) -> Option<&T> {
        Some(self)
    }
}

impl<T> Slot<T> for Option<T> {
    fn put(&mut self, value: T, _: &Origin) {
        *self = Some(value);
    }

    fn value(&self) -> Option<&T> {
        self.as_ref()
    }
}

impl<T> Slot<T> for Setting<T> {
    fn put(&mut self, value: T, origin: &Origin) {
        *self = Self::new(value, origin.clone());
    }

    fn value(&self) -> Option<&T> {
        self.as_ref()
    }
}
