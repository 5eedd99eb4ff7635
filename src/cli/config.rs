//! `--config FILE.toml`: a file's keys become the arguments of the same names, so that the file
//! and the command line are read by one parser and cannot drift apart.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{Resettable, Str};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Command};

use super::tokens::with_origin;
use crate::input::{Entry, Item, Value, did_you_mean, read_toml};

/// One of these on the command line replaces all of them in the file.
const LIMITS: [&str; 4] = ["nodes", "depth", "movetime", "tc"];
/// Values of these flags carry their origin, as tokens do.
const LOCATED: [&str; 2] = ["vary", "param"];

/// `words` with the settings of its `--config` put in, wherever a flag does not say otherwise.
pub fn expand(program: Command, mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    let Ok(matches) = program.clone().ignore_errors(true).try_get_matches_from(&words) else {
        return Ok(words);
    };
    let Some((name, given)) = matches.subcommand() else { return Ok(words) };
    let (Some(command), Ok(Some(file))) =
        (program.find_subcommand(name), given.try_get_one::<PathBuf>("config"))
    else {
        return Ok(words);
    };
    let on_line: Vec<String> = (command.get_arguments())
        .filter(|arg| given.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine))
        .map(key_of)
        .collect();
    let is_limit = |key: &String| LIMITS.contains(&key.as_str());
    let mut entries = read_toml(file)?;
    entries.retain(|entry| {
        let key = normal_key(&entry.key);
        !(on_line.contains(&key) || is_limit(&key) && on_line.iter().any(is_limit))
    });
    let mut inserted = arguments(command, &entries)?;
    // A flag in last place ends any list of tokens before the user's own words begin.
    inserted.push(joined("--config=", file));
    words.splice(2..2, inserted);
    Ok(words)
}

/// The arguments of `command` that the entries stand for, each checked on its own.
pub fn arguments(command: &Command, entries: &[Entry]) -> Result<Vec<OsString>> {
    let (mut positional, mut flags) = (Vec::new(), Vec::new());
    let settable = || command.get_arguments().filter(|arg| key_of(arg) != "config");
    for (index, Entry { key: typed, item }) in entries.iter().enumerate() {
        let (key, origin, name) = (normal_key(typed), &item.origin, command.get_name());
        let is_repeat = entries[..index].iter().any(|earlier| normal_key(&earlier.key) == key);
        ensure!(!is_repeat, "{origin}: \"{key}\" is set twice");
        if key == "command" {
            let meant = item.text()?;
            let fits = meant == name || (meant, name) == ("test", "plan");
            ensure!(fits, "{origin}: this config is for `plylab {meant}`, not `{name}`");
            continue;
        }
        let arg = settable().find(|arg| key_of(arg) == key).with_context(|| {
            let nearest = did_you_mean(&key, settable().map(key_of));
            format!("{origin}: unknown key \"{typed}\" for `plylab {name}`{nearest}")
        })?;
        let words = words_of(arg, item)?;
        if arg.get_action().takes_values() {
            check(arg, &words).with_context(|| origin.to_string())?;
        }
        if arg.is_positional() { &mut positional } else { &mut flags }.extend(words);
    }
    Ok([positional, flags].concat())
}

fn key_of(arg: &Arg) -> String {
    normal_key(arg.get_long().unwrap_or(arg.get_id().as_str()))
}

fn normal_key(key: &str) -> String {
    key.to_lowercase().replace('-', "_")
}

fn joined(start: &str, rest: impl AsRef<std::ffi::OsStr>) -> OsString {
    [start.as_ref(), rest.as_ref()].into_iter().collect()
}

fn words_of(arg: &Arg, item: &Item) -> Result<Vec<OsString>> {
    let flag = arg.get_long().map(|long| format!("--{long}"));
    let start = flag.as_ref().map_or(String::new(), |flag| format!("{flag}="));
    let word = |item: &Item, text: &str| {
        if arg.get_value_parser().type_id() == TypeId::of::<PathBuf>() {
            joined(&start, item.origin.dir().join(text))
        } else if LOCATED.contains(&key_of(arg).as_str()) {
            joined(&start, with_origin(text, &item.origin))
        } else {
            joined(&start, text)
        }
    };
    if arg.get_value_names().is_some_and(|names| names[0] == "TOKEN") {
        return token_lists(flag.as_deref(), item);
    }
    match arg.get_action() {
        ArgAction::SetTrue => match item.text()? {
            "true" => Ok(flag.into_iter().map(OsString::from).collect()),
            "false" => Ok(Vec::new()),
            other => bail!("{}: expected true or false, not \"{other}\"", item.origin),
        },
        ArgAction::Append => item.items().iter().map(|it| Ok(word(it, it.text()?))).collect(),
        _ => Ok(vec![word(item, &item.joined(",")?)]),
    }
}

/// A list of tokens is one engine and a list of lists is several; a string is split into words.
fn token_lists(flag: Option<&str>, item: &Item) -> Result<Vec<OsString>> {
    let is_nested = item.items().iter().any(|inner| matches!(inner.value, Value::List(_)));
    let mut words = Vec::new();
    for list in if is_nested { item.items() } else { std::slice::from_ref(item) } {
        let tokens: Vec<String> = match &list.value {
            Value::Text(line) => {
                let tokens = shell_words::split(line).with_context(|| list.origin.to_string())?;
                tokens.iter().map(|token| with_origin(token, &list.origin)).collect()
            }
            Value::List(tokens) => tokens
                .iter()
                .map(|it| Ok(with_origin(it.text()?, &it.origin)))
                .collect::<Result<_>>()?,
            Value::Table(_) => {
                bail!(
                    "{}: expected a list of tokens, such as [\"textbook\", \"null_move.r=3\"]",
                    list.origin
                )
            }
        };
        if !tokens.is_empty() {
            words.extend(flag.map(String::from).into_iter().chain(tokens).map(OsString::from));
        }
    }
    Ok(words)
}

/// Has clap read one setting alone, while its file and line are still known.
fn check(arg: &Arg, words: &[OsString]) -> Result<()> {
    let alone = Arg::new(arg.get_id())
        .long(Resettable::from(arg.get_long().map(|long| Str::from(long.to_string()))))
        .value_names(arg.get_value_names().unwrap_or_default())
        .value_parser(arg.get_value_parser().clone())
        .ignore_case(arg.is_ignore_case_set())
        .action(ArgAction::Append)
        .num_args(1..);
    let parser = Command::new("plylab").no_binary_name(true).arg(alone);
    parser.try_get_matches_from(words).map(drop).map_err(one_line)
}

/// The cause of clap's error, without the usage that follows it.
pub fn one_line(error: clap::Error) -> anyhow::Error {
    let message = error.to_string();
    let cause = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    anyhow!("{}", cause.split_whitespace().collect::<Vec<_>>().join(" "))
}
