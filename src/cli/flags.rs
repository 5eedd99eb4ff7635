//! The keys of a spec as flags.

use std::ffi::OsStr;
use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use crate::request::{self, Assignments, Key, KeyShape, Keyed, WithProject, Word, keys};

/// What the command line gives to the keys of `T`.
pub struct Flags<T> {
    pub given: Assignments,
    spec: PhantomData<T>,
}

keys! {
    struct ConfigSpec {
        /// These same settings from a file; flags win
        config: Option<PathBuf> = path("FILE.toml"),
    }
}

/// The same, over a config file and the project.
#[derive(Args)]
#[group(skip)]
pub struct Configured<T: Keyed> {
    #[command(flatten)]
    config: Flags<ConfigSpec>,
    #[command(flatten)]
    flags: Flags<WithProject<T>>,
}

impl<T: Keyed> Flags<T> {
    pub fn read(&self) -> Result<T> {
        self.given.read()
    }
}

impl<T: Keyed> Configured<T> {
    pub fn assignments(&self, command: &str) -> Result<Assignments> {
        let ConfigSpec { config } = self.config.read()?;
        let file = config.map(|file| Assignments::from_config::<WithProject<T>>(&file, command));
        Ok(self.flags.given.over(&file.transpose()?.unwrap_or_default()))
    }

    pub fn read(&self, command: &str) -> Result<T> {
        request::read(&self.assignments(command)?)
    }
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
        "RUN" | "GAMES" | "RUN|PGN" => ValueHint::AnyPath,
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

impl<T: Keyed> Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::default().keys().into_iter().map(|key| argument(&key)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Keyed> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Assignments::default();
        for Key { name, shape, .. } in T::default().keys() {
            if matches.value_source(name) == Some(ValueSource::CommandLine) {
                let uses = || matches.get_occurrences::<String>(name).into_iter().flatten();
                let is_switch = shape == KeyShape::Switch;
                given.assign(
                    name,
                    if is_switch {
                        vec![Word::list(["true"])]
                    } else {
                        uses().map(Word::list).collect()
                    },
                );
            }
        }
        Ok(Self { given, spec: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
