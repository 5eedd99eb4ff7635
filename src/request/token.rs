//! One token of an engine, such as `null_move.r=3`, parsed once into what it sets.

use std::mem::discriminant;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::earlier_keys::today;
use super::values::{depth, movetime_ms, nodes, on_or_off, signature};
use super::{Origin, Tokens, Word};
use crate::game::TimeControl;
use crate::input::{Entry, Value, read_toml};

const OPTION: &str = "option.";
const MAX_NAME_CHARACTERS: usize = 100;

/// What a token sets. Paths are as they were typed.
#[derive(Clone, Debug, PartialEq, strum::Display, strum::EnumIs)]
pub enum EngineSetting {
    #[strum(to_string = "{0}")]
    Preset(String),
    /// Of the built-in engine. Any unknown key is one too, and is refused when it is set.
    #[strum(to_string = "{key}={value}")]
    Parameter { key: String, value: String },
    #[strum(to_string = "cmd={0}")]
    Cmd(String),
    #[strum(to_string = "arg={0}")]
    Arg(String),
    #[strum(to_string = "dir={0}")]
    Dir(String),
    #[strum(to_string = "option.{name}={value}")]
    UciOption { name: String, value: String },
    #[strum(to_string = "restart={0}")]
    Restart(bool),
    #[strum(to_string = "git={0}")]
    Git(String),
    #[strum(to_string = "build={0}")]
    Build(String),
    #[strum(to_string = "repo={0}")]
    Repo(String),
    #[strum(to_string = "file={0}")]
    OutsideFile(String),
    #[strum(to_string = "name={0}")]
    Name(String),
    #[strum(to_string = "bench={0}")]
    Bench(u64),
    #[strum(to_string = "nodes={0}")]
    Nodes(u64),
    #[strum(to_string = "depth={0}")]
    Depth(u32),
    #[strum(to_string = "movetime={0}")]
    Movetime(u64),
    #[strum(to_string = "tc={0}")]
    Tc(TimeControl),
    #[strum(to_string = "{path}")]
    TokenFile { path: String, tokens: Tokens },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub setting: EngineSetting,
    /// As it was typed, for messages and for what is stored.
    pub text: String,
    pub origin: Origin,
}

impl EngineSetting {
    fn read(typed_key: &str, typed: &str) -> Result<Self> {
        let (key, value) = (typed_key.to_lowercase(), typed.to_owned());
        let whole_token = || format!("{typed_key}={typed}");
        Ok(match key.as_str() {
            "preset" => Self::Preset(typed.trim().to_lowercase()),
            "cmd" => Self::Cmd(value),
            "arg" => Self::Arg(value),
            "dir" => Self::Dir(value),
            "restart" => Self::Restart(on_or_off(typed).with_context(whole_token)?),
            "git" => Self::Git(value),
            "build" => Self::Build(value),
            "repo" => Self::Repo(value),
            "file" => Self::OutsideFile(value),
            "name" => Self::Name(checked_name(typed)?),
            "bench" => Self::Bench(signature(typed).with_context(whole_token)?),
            "nodes" => Self::Nodes(nodes(typed).with_context(whole_token)?),
            "depth" => Self::Depth(depth(typed).with_context(whole_token)?),
            "movetime" => Self::Movetime(movetime_ms(typed).with_context(whole_token)?),
            "tc" => Self::Tc(typed.parse()?),
            _ if key.starts_with(OPTION) => {
                Self::UciOption { name: typed_key[OPTION.len()..].into(), value }
            }
            _ => Self::Parameter { key, value: typed.trim().into() },
        })
    }

    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Nodes(_) | Self::Depth(_) | Self::Movetime(_) | Self::Tc(_))
    }

    /// Whether it says which engine this is.
    pub fn names_an_engine(&self) -> bool {
        self.is_preset() || self.is_cmd()
    }

    /// Whether it says how a program is built, started or set up, whatever its revision.
    pub fn is_of_a_program(&self) -> bool {
        matches!(
            self,
            Self::Cmd(_)
                | Self::Arg(_)
                | Self::Dir(_)
                | Self::UciOption { .. }
                | Self::Restart(_)
                | Self::Build(_)
                | Self::Repo(_)
                | Self::OutsideFile(_)
        )
    }

    /// Whether both give a value to one thing, which can have only one.
    pub fn has_key_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parameter { key, .. }, Self::Parameter { key: other, .. }) => key == other,
            (Self::UciOption { name, .. }, Self::UciOption { name: other, .. }) => {
                name.eq_ignore_ascii_case(other)
            }
            (Self::Preset(_) | Self::Arg(_) | Self::OutsideFile(_) | Self::TokenFile { .. }, _) => {
                false
            }
            _ => discriminant(self) == discriminant(other),
        }
    }
}

impl Token {
    /// A bare word is a file of tokens if it ends in `.toml`, and else a preset.
    pub fn read(Word { text, origin }: &Word) -> Result<Self> {
        let setting = match text.split_once('=') {
            Some((key, value)) => EngineSetting::read(key.trim(), value),
            None if text.to_lowercase().ends_with(".toml") => read_file(&origin.path(text))
                .map(|tokens| EngineSetting::TokenFile { path: text.clone(), tokens }),
            None => EngineSetting::read("preset", text),
        };
        Ok(Self { setting: origin.locate(setting)?, text: text.clone(), origin: origin.clone() })
    }

    /// From a source that keeps keys and values apart.
    pub fn of_key(key: &str, value: &str, origin: Origin) -> Result<Self> {
        let setting = origin.locate(EngineSetting::read(key.trim(), value))?;
        Ok(Self { setting, text: format!("{key}={value}"), origin })
    }

    /// From a run or a queue. A value that this version refuses is kept, to be shown.
    pub fn stored(text: &str) -> Self {
        let (key, value) = text.split_once('=').unwrap_or(("preset", text));
        let unknown = |_| EngineSetting::Parameter { key: key.into(), value: value.into() };
        let setting = EngineSetting::read(key.trim(), value).unwrap_or_else(unknown);
        Self { setting, text: text.into(), origin: Origin::CommandLine }
    }

    /// As it would be typed in the working folder, if it was typed in `folder`.
    pub(super) fn typed_from(&self, folder: &Path) -> Self {
        let Some((typed_key, typed)) = self.text.split_once('=') else { return self.clone() };
        let mut setting = self.setting.clone();
        let value = match &mut setting {
            EngineSetting::Repo(path) => {
                *path = folder.join(&path).display().to_string();
                path.clone()
            }
            EngineSetting::Parameter { key, value } => {
                *value = crate::engine::rebase_value(key, value, folder);
                value.clone()
            }
            _ => typed.into(),
        };
        Self { setting, text: format!("{}={value}", typed_key.trim()), origin: Origin::CommandLine }
    }
}

/// A token of plylab's own making.
impl From<EngineSetting> for Token {
    fn from(setting: EngineSetting) -> Self {
        Self { text: setting.to_string(), setting, origin: Origin::CommandLine }
    }
}

/// `r = 2` under `[null_move]` is `null_move.r=2`; `preset = "textbook"` comes before the rest.
fn read_file(file: &Path) -> Result<Tokens> {
    let mut entries = read_toml(file)?;
    entries.sort_by_key(|entry| !entry.key.eq_ignore_ascii_case("preset"));
    let mut tokens = Vec::new();
    flatten("", &entries, &mut tokens)?;
    ensure!(!tokens.is_empty(), "{} sets nothing", file.display());
    Ok(tokens.into_iter().collect())
}

fn flatten(prefix: &str, entries: &[Entry], tokens: &mut Vec<Token>) -> Result<()> {
    for Entry { key, item } in entries {
        let key = format!("{prefix}{key}");
        let token =
            |key: &str, value: &str| Token::of_key(key, value, Origin::File(item.origin.clone()));
        match &item.value {
            Value::Table(entries) => flatten(&format!("{key}."), entries, tokens)?,
            Value::List(items) if key.eq_ignore_ascii_case("arg") => {
                for argument in items {
                    tokens.push(token(&key, argument.text()?)?);
                }
            }
            _ => {
                let value = item.joined("+")?;
                for (key, value) in today(&key, &value).unwrap_or(vec![(key.clone(), value)]) {
                    tokens.push(token(&key, &value)?);
                }
            }
        }
    }
    Ok(())
}

fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    ensure!(
        (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count())
            && !name.contains(char::is_control),
        "a name has 1 to {MAX_NAME_CHARACTERS} characters on one line"
    );
    Ok(name.into())
}
