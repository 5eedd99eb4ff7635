//! An engine of a run, fully resolved: enough to make a player of it on any thread.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::builtin::BuiltinPlayer;
use super::external::{External, UciPlayer};
use super::{Builtin, Limit, Player, Rules};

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
    pub fn player(&self, rules: &Rules, stop: Arc<AtomicBool>) -> Result<Box<dyn Player>> {
        Ok(match &self.kind {
            EngineKind::Builtin(builtin) => Box::new(BuiltinPlayer::new(builtin.params()?, stop)),
            EngineKind::External(external) => {
                Box::new(UciPlayer::new(external, rules.timeout(), rules.engine_log, stop))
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
    pub fn verify(&mut self, run_dir: Option<&Path>) -> Result<()> {
        match &mut self.kind {
            EngineKind::Builtin(builtin) => builtin.verify(),
            EngineKind::External(external) => external.verify(run_dir),
        }
        .with_context(|| format!("engine \"{}\"", self.name))
    }
}
