//! Makes one program of the commands: its `--help`, and the way from a command line to its command.

use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::Command;

use super::flags::{CommandLine, Configured, arguments};
use super::{AFTER_HELP, Exit, commands, play};
use crate::request::{self, Keyed, PrepareSpec};
use crate::run::Spec;

type Action = Box<dyn Fn(&CommandLine) -> Result<Exit>>;

/// One command. A name of two words, such as `queue add`, puts it under another.
pub struct Entry {
    group: &'static str,
    command: Command,
    action: Action,
}

/// A command with the flags of `T`, which it reads from the line itself.
pub fn reading<T: Keyed, E: Into<Exit>>(
    run: impl Fn(&CommandLine) -> Result<E> + 'static,
) -> Entry {
    let action: Action = Box::new(move |line| run(line).map(Into::into));
    Entry { group: "", command: Command::default().args(arguments::<T>()), action }
}

/// One that is given its flags.
pub fn plain<T: Keyed + 'static, E: Into<Exit> + 'static>(run: fn(T) -> Result<E>) -> Entry {
    reading::<T, E>(move |line| run(line.read()?))
}

/// One that is given its flags over a config file and the project.
pub fn configured<T: Keyed + 'static>(run: fn(T) -> Result<Exit>) -> Entry {
    let run = move |line: &CommandLine| run(request::read(&line.over_config::<T>()?)?);
    reading::<Configured<T>, _>(run).with_notes(AFTER_HELP)
}

/// One that starts a run.
pub fn kind<T: Spec + Keyed + 'static>() -> Entry {
    configured(play::start::<T>)
}

/// One whose run can be played in shards.
pub fn shardable<T: Spec + Keyed + 'static>() -> Entry {
    let run = |line: &CommandLine| {
        let spec: T = request::read(&line.over_config::<T>()?)?;
        if line.read::<PrepareSpec>()?.prepare { play::prepare(spec) } else { play::start(spec) }
    };
    reading::<(Configured<T>, PrepareSpec), _>(run).with_notes(AFTER_HELP)
}

impl Entry {
    pub fn with_notes(self, notes: &'static str) -> Self {
        Self { command: self.command.after_help(notes), ..self }
    }

    pub fn listed(self, group: &'static str, name: &'static str, about: &'static str) -> Self {
        Self { group, command: self.command.name(name).about(about.trim_start()), ..self }
    }
}

pub fn program() -> Command {
    let mut program = Command::new("plylab")
        .about("A lab for chess search: is this change stronger?")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(AFTER_HELP)
        .args_override_self(true)
        .subcommand_required(true)
        .arg_required_else_help(true);
    let header = *program.get_styles().get_header();
    let literal = *program.get_styles().get_literal();
    let (mut list, mut last_group) = (String::new(), "");
    for Entry { group, command, .. } in commands() {
        let name = command.get_name().to_owned();
        if let Some((parent, own)) = name.split_once(' ') {
            let nest = |parent: Command| parent.subcommand(command.name(own.to_owned()));
            program =
                program.mut_subcommand(parent, |it| nest(it).args_conflicts_with_subcommands(true));
            continue;
        }
        if std::mem::replace(&mut last_group, group) != group {
            list += &format!("\n{header}{group}:{header:#}\n");
        }
        let about = command.get_about().cloned().unwrap_or_default();
        list += &format!("  {literal}{name:<13}{literal:#}{about}\n");
        program = program.subcommand(command);
    }
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    ))
}

/// A slip in the flags, and `--help`, end the process here.
pub fn run(args: Vec<OsString>) -> Result<Exit> {
    let (mut matches, mut words) = (program().get_matches_from(args), Vec::new());
    while let Some((word, inner)) = matches.remove_subcommand() {
        words.push(word);
        matches = inner;
    }
    let line = CommandLine { command: words.join(" "), matches };
    let entry = commands().into_iter().find(|entry| entry.command.get_name() == line.command);
    (entry.context("name a command")?.action)(&line)
}
