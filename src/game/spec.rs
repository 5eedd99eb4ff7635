//! An engine of a run, fully resolved: enough to make a player of it on any thread.

mod install;

use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::builtin::BuiltinPlayer;
use super::external::{External, UciPlayer};
use super::{Builtin, Limit, Override, Player, Rules};
use crate::control::{Cancel, Control};
use crate::engine::{PARAMETERS, PRESETS, ParamSpec, Params, parameter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineSpec {
    pub name: String,
    /// The tokens that make this engine again, with files of tokens spelled out.
    pub tokens: Vec<String>,
    pub limit: Limit,
    pub kind: EngineKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EngineKind {
    Builtin(Builtin),
    External(Box<External>),
}

impl EngineSpec {
    /// A player whose searches end as cancelled once `stop` is set.
    pub fn player(&self, rules: &Rules, stop: Cancel) -> Result<Box<dyn Player + Send>> {
        Ok(match &self.kind {
            EngineKind::Builtin(builtin) => Box::new(BuiltinPlayer::new(builtin.params()?, stop)?),
            EngineKind::External(external) => {
                Box::new(UciPlayer::new(&self.name, external, rules, stop))
            }
        })
    }

    /// Of a built-in engine. A run stays readable even if this version no longer takes them.
    pub fn params(&self) -> Option<Params> {
        match &self.kind {
            EngineKind::Builtin(builtin) => builtin.params().ok(),
            EngineKind::External(_) => None,
        }
    }

    /// The preset that the tokens start from.
    fn preset(&self) -> &str {
        let mut tokens = self.tokens.iter().map(String::as_str);
        tokens.rfind(|token| PRESETS.contains(token)).unwrap_or("default")
    }

    /// The tokens, and after them the values that their preset has lost since the run was stored.
    pub fn tokens_today(&self) -> Vec<String> {
        let mut tokens = self.tokens.clone();
        if let Some((then, now)) = self.params().zip(Params::preset(self.preset())) {
            let later = self.tokens.iter().rev().take_while(|token| *token != self.preset());
            let set: Vec<_> =
                later.filter_map(|token| parameter(token.split_once('=')?.0).ok()).collect();
            let unset =
                PARAMETERS.iter().filter(|known| set.iter().all(|given| given.key != known.key));
            tokens.extend(unset.filter_map(|&ParamSpec { key, .. }| {
                let value = then.get(key).ok()?;
                (value != now.get(key).ok()?).then(|| format!("{key}={value}"))
            }));
        }
        tokens
    }

    /// Its name, and the values that a job changes. A whole LMR table is given by its hash.
    pub fn name_with(&self, overrides: &[Override]) -> String {
        overrides.iter().fold(self.name.clone(), |name, (key, value)| match value.len() {
            ..=80 => format!("{name} {key}={value}"),
            _ => {
                format!("{name} {key}=#{:08x}", xxhash_rust::xxh3::xxh3_64(value.as_bytes()) as u32)
            }
        })
    }

    /// The cores that one search takes.
    pub fn threads(&self) -> usize {
        match &self.kind {
            EngineKind::Builtin(_) => 1,
            EngineKind::External(external) => external.threads(),
        }
    }

    /// Refuses an engine that is no longer the one that the run started with.
    pub fn verify(&mut self, run_dir: Option<&Path>, control: &Control) -> Result<()> {
        match &mut self.kind {
            EngineKind::Builtin(builtin) => builtin.verify(),
            EngineKind::External(external) => external.verify(run_dir, control),
        }
        .with_context(|| format!("engine \"{}\"", self.name))
    }
}
