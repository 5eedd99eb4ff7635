//! The keys of a spec as flags.

use std::marker::PhantomData;
use std::path::PathBuf;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use crate::request::{Assignments, Key, KeyShape, Keyed, Token};

/// What the command line gives to the keys of `T`.
pub struct Flags<T> {
    pub given: Assignments,
    spec: PhantomData<T>,
}

/// The same, over a config file.
#[derive(Args)]
#[group(skip)]
pub struct Configured<T: Keyed> {
    /// These same settings from a file; flags win
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags<T>,
}

impl<T: Keyed> Flags<T> {
    pub fn read(&self) -> Result<T> {
        self.given.read()
    }
}

impl<T: Keyed> Configured<T> {
    pub fn assignments(&self, command: &str) -> Result<Assignments> {
        let file = self.config.as_ref().map(|file| Assignments::from_config::<T>(file, command));
        Ok(self.flags.given.over(&file.transpose()?.unwrap_or_default()))
    }

    pub fn read(&self, command: &str) -> Result<T> {
        self.assignments(command)?.read()
    }
}

fn argument(key: &Key) -> Arg {
    let arg = Arg::new(key.name).help(key.help).help_heading(key.heading).hide(key.is_hidden);
    let hint = match key.value_name {
        "FILE" => ValueHint::FilePath,
        "DIR" => ValueHint::DirPath,
        _ => ValueHint::Unknown,
    };
    let valued = |arg: Arg| {
        let arg = arg.value_name(key.value_name).value_hint(hint);
        arg.allow_negative_numbers(true).allow_hyphen_values(key.takes_hyphen)
    };
    match key.shape {
        KeyShape::Switch => arg.long(key.flag()).action(ArgAction::SetTrue),
        KeyShape::One => valued(arg).long(key.flag()),
        KeyShape::Many => valued(arg).long(key.flag()).action(ArgAction::Append),
        KeyShape::Positional => valued(arg).action(ArgAction::Append),
        KeyShape::Tokens => valued(arg).long(key.flag()).action(ArgAction::Append).num_args(1..),
    }
}

impl<T: Keyed> Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        let command = command.args(T::default().keys().iter().map(argument));
        T::AFTER_HELP.into_iter().fold(command, Command::after_help)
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
                        vec![Token::list(["true"])]
                    } else {
                        uses().map(Token::list).collect()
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
