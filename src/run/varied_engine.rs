//! The engine whose settings a sweep or a tune varies, built-in or external.

use std::path::{Path, absolute};

use anyhow::{Result, bail};

use super::Launch;
use crate::control::Control;
use crate::engine::{ParamKind, Params, parameter};
use crate::game::external::External;
use crate::game::{EngineKind, EngineSpec, Limit, Override};
use crate::request::{GamesSpec, Roster, RunSpec, Tokens, changed_parameters, earlier_keys};

const OPTION: &str = "option.";
/// Unlike `default`, it is the same in every release, and so is a file that starts from it.
const FIXED_PRESET: &str = "textbook";

pub enum VariedEngine<'a> {
    Builtin { params: Box<Params> },
    External(&'a External),
}

/// What the engine says of a numeric setting.
pub struct Numeric {
    pub is_integer: bool,
    pub range: Option<(f64, f64)>,
    /// A change that is worth a few Elo.
    pub step: Option<f64>,
}

/// A run of one engine against itself, whose first copy is called `role`.
pub fn launch<'a>(
    run: &'a RunSpec,
    games: &GamesSpec,
    tokens: &Tokens,
    role: &str,
    control: &Control,
) -> Result<Launch<'a>> {
    let mut launch = Launch::of_games(run, games, &[tokens.clone(), tokens.clone()], control)?;
    let engines = &mut launch.setup.engines;
    // Named on its own, the engine keeps the traits that it shares with its copy.
    let name = Roster::from(run.each.engine(tokens, Limit::default())?).names().remove(0);
    if name != role {
        (engines[0].name, engines[1].name) = (role.into(), name);
    }
    Ok(launch)
}

impl<'a> VariedEngine<'a> {
    pub fn new(spec: &'a EngineSpec) -> Result<Self> {
        Ok(match &spec.kind {
            EngineKind::Builtin(builtin) => Self::Builtin { params: Box::new(builtin.params()?) },
            EngineKind::External(external) => Self::External(external),
        })
    }

    /// The key as the engine spells it. Parameter files name options without `option.`.
    pub fn key(&self, typed: &str) -> Result<String> {
        let name = option_name(typed);
        match self {
            Self::Builtin { .. } if name != typed.trim() => {
                bail!("\"{typed}\" is for an external engine; add cmd=PATH to the engine's tokens")
            }
            Self::Builtin { .. } => {
                earlier_keys::refuse(typed)?;
                Ok(parameter(typed)?.key.into())
            }
            Self::External(external) => Ok(format!("{OPTION}{}", external.option(name)?.0.name)),
        }
    }

    /// `value` in the one spelling that the engine gives it, with any file read in.
    pub fn setting(&self, key: &str, value: &str) -> Result<String> {
        match self {
            Self::Builtin { params } => {
                let mut params = params.clone();
                params.set(key, value)?;
                params.get(key)
            }
            Self::External(external) => {
                external.check_option(option_name(key), value)?;
                external.option(option_name(key))?.0.accept(value)
            }
        }
    }

    /// The setting that the engine has when nothing is varied.
    pub fn in_force(&self, key: &str) -> Result<String> {
        match self {
            Self::Builtin { params } => params.get(key),
            Self::External(external) => {
                let (option, value) = external.option(option_name(key))?;
                Ok(option.accept(value).unwrap_or_else(|_| value.into()))
            }
        }
    }

    pub fn numeric(&self, key: &str) -> Result<Numeric> {
        let numeric = match self {
            Self::Builtin { .. } => {
                let known = parameter(key)?;
                let is_integer = matches!(known.kind, ParamKind::Integer { .. });
                let range = known.kind.range();
                range.map(|_| Numeric { is_integer, range, step: known.step })
            }
            Self::External(external) => {
                let (option, _) = external.option(option_name(key))?;
                // UCI has no type for fractions, so engines take them as strings.
                matches!(option.kind.as_str(), "spin" | "string").then(|| Numeric {
                    is_integer: option.kind == "spin" && !option.default.contains('.'),
                    range: option.range().map(|(_, min, max)| (min, max)),
                    step: None,
                })
            }
        };
        numeric.map_or_else(|| bail!("{key} is no number; try its values with `plylab sweep`"), Ok)
    }

    /// The tokens that make this engine from any folder, in any later release.
    pub fn portable_tokens(&self) -> Result<Vec<Override>> {
        match self {
            Self::Builtin { params } => {
                let usual = Params::preset(FIXED_PRESET).unwrap_or_default();
                let preset = vec![("preset".into(), FIXED_PRESET.into())];
                Ok([preset, changed_parameters(params, &usual)?].concat())
            }
            Self::External(external) => external_tokens(external),
        }
    }
}

pub fn option_name(key: &str) -> &str {
    let key = key.trim();
    let parts = key.split_at_checked(OPTION.len());
    parts.filter(|(start, _)| start.eq_ignore_ascii_case(OPTION)).map_or(key, |(_, name)| name)
}

fn external_tokens(external: &External) -> Result<Vec<Override>> {
    let shown = |path: &Path| path.display().to_string();
    let (mut cmd, mut dir) = (external.cmd.clone(), external.dir.clone());
    if external.git.is_none() {
        // Arguments and options may name files from the working folder.
        let working = absolute(dir.as_deref().unwrap_or(Path::new(".")))?;
        let nearby = [working.join(&cmd), absolute(&cmd)?];
        cmd = nearby.iter().find(|path| path.is_file()).map_or(cmd, |path| shown(path));
        dir = Some(working);
    }
    let known = [
        ("cmd", Some(cmd)),
        ("dir", dir.as_deref().map(shown)),
        ("git", external.git.clone()),
        ("build", external.build.clone()),
        ("repo", external.repo.as_deref().map(shown)),
    ];
    let known = known.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
    let args = external.args.iter().map(|arg| ("arg".into(), arg.clone()));
    let options = external.options.iter().map(|(n, value)| (format!("{OPTION}{n}"), value.clone()));
    Ok(known.chain(args).chain(options).collect())
}
