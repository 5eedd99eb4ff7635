//! The keys of a spec as flags.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use crate::input::read_toml;
use crate::request::{Assignments, Key, KeyShape, Keyed, ProjectSpec, Word, keys};

keys! {
    pub struct ConfigSpec {
        /// These same settings from a file; flags win
        config: Option<PathBuf> = path("FILE.toml"),
    }
}

/// The keys of a command that takes a config file and the project.
pub type Configured<T> = (ConfigSpec, (T, ProjectSpec));

pub struct CommandLine {
    pub command: String,
    pub matches: ArgMatches,
}

impl CommandLine {
    /// What it gives to the keys of `T`.
    pub fn given<T: Keyed>(&self) -> Assignments {
        let mut given = Assignments::default();
        for Key { name, shape, .. } in T::default().keys() {
            if self.matches.value_source(name) != Some(ValueSource::CommandLine) {
                continue;
            }
            let uses = || self.matches.get_occurrences::<String>(name).into_iter().flatten();
            let values = match shape {
                KeyShape::Switch => vec![Word::list(["true"])],
                _ => uses().map(Word::list).collect(),
            };
            given.assign(name, values);
        }
        given
    }

    pub fn read<T: Keyed>(&self) -> Result<T> {
        self.given::<T>().read()
    }

    /// For a command whose keys are `Configured<T>`.
    pub fn over_config<T: Keyed>(&self) -> Result<Assignments> {
        let flags = self.given::<(T, ProjectSpec)>();
        let Some(file) = self.read::<ConfigSpec>()?.config else { return Ok(flags) };
        let config =
            Assignments::from_entries::<(T, ProjectSpec)>(&read_toml(&file)?, &self.command);
        Ok(flags.over(&config?))
    }
}

pub fn arguments<T: Keyed>() -> Vec<Arg> {
    T::default().keys().into_iter().map(|key| argument(&key)).collect()
}

fn argument(key: &Key) -> Arg {
    let arg = Arg::new(key.name).help(key.help).help_heading(key.heading).hide(key.is_hidden);
    let arg = arg.required(key.is_required).conflicts_with_all(key.conflicts);
    let arg = if key.is_positional { arg } else { arg.long(key.flag()) };
    if key.shape == KeyShape::Switch {
        return arg.action(ArgAction::SetTrue);
    }
    let hint = match key.value_name {
        "FILE" | "FILE.toml" | "PGN" => ValueHint::FilePath,
        "RUN" | "SHARD" | "GAMES" | "RUN|PGN" => ValueHint::AnyPath,
        "DIR" => ValueHint::DirPath,
        _ => ValueHint::Unknown,
    };
    let arg = arg.value_name(key.value_name).value_hint(hint).default_value(key.default);
    let arg = arg.allow_negative_numbers(true).allow_hyphen_values(key.takes_hyphen);
    let arg = arg.value_parser(Suggested(key.value_name)).hide_possible_values(true);
    match key.shape {
        KeyShape::Tokens if !key.is_positional => arg.action(ArgAction::Append).num_args(1..),
        KeyShape::Tokens | KeyShape::Many => arg.action(ArgAction::Append),
        KeyShape::One | KeyShape::Switch => arg,
    }
}

/// Takes any text, since the key reads it. A shell completes the words of a name such as `on|off`.
#[derive(Clone)]
struct Suggested(&'static str);

impl TypedValueParser for Suggested {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let lists_words = self.0.starts_with(char::is_lowercase);
        lists_words.then(|| Box::new(self.0.split('|').map(PossibleValue::new)) as _)
    }
}
