//! What comes before an engine's own tokens: those that it has from the project, and `--each`.

use anyhow::Result;

use super::EngineRequest;
use crate::game::Limit;
use crate::request::{EngineSetting, Tokens};

#[derive(Clone, Debug, Default)]
pub struct Each {
    pub(in crate::request) inherited: Inherited,
    pub tokens: Tokens,
}

/// What the project file offers to the engines of a command.
#[derive(Clone, Debug, Default)]
pub enum Inherited {
    #[default]
    Nothing,
    Baseline(Tokens),
    /// How a revision is built and started.
    Build(Tokens),
}

impl Each {
    /// The engine with these tokens of its own. `limit` serves if it has none.
    pub fn engine(&self, own: &Tokens, limit: Limit) -> Result<EngineRequest> {
        let inherited = self.inherited.before(&self.tokens.then(own));
        let mut engine = EngineRequest::read(&inherited, &self.tokens, own)?;
        if !engine.limit.is_set() {
            engine.limit = limit;
        }
        Ok(engine)
    }

    /// The engine with no tokens of its own.
    pub fn baseline(&self, limit: Limit) -> Result<EngineRequest> {
        self.engine(&Tokens::default(), limit)
    }

    /// What the project's baseline plays with and this engine lacks, as it is named by `cmd=`.
    pub(super) fn left_out(&self, own: &Tokens) -> Tokens {
        let given = self.tokens.then(own);
        let is_needed = |setting: &EngineSetting| match setting {
            EngineSetting::Arg(_) => !given.has(EngineSetting::is_arg),
            EngineSetting::Build(_) if !given.has(EngineSetting::is_git) => false,
            EngineSetting::UciOption { .. }
            | EngineSetting::Restart(_)
            | EngineSetting::Build(_) => !given.has(|own| own.has_key_of(setting)),
            _ => false,
        };
        match &self.inherited {
            Inherited::Baseline(baseline) if given.has(EngineSetting::is_cmd) => {
                baseline.only(is_needed)
            }
            _ => Tokens::default(),
        }
    }

    /// Whether an engine with these tokens is the project's baseline, without being named.
    pub(super) fn implies_baseline(&self, own: &Tokens) -> bool {
        own.is_empty() && !self.tokens.has(EngineSetting::names_an_engine)
    }
}

impl From<Tokens> for Each {
    fn from(tokens: Tokens) -> Self {
        Self { inherited: Inherited::Nothing, tokens }
    }
}

impl Inherited {
    /// What an engine that is given these tokens takes.
    fn before(&self, given: &Tokens) -> Tokens {
        let offered = match self {
            // Both sides must still think equally long.
            Self::Baseline(baseline) if given.has(EngineSetting::names_an_engine) => {
                baseline.only(EngineSetting::is_limit)
            }
            Self::Baseline(baseline) if given.is_empty() => baseline.clone(),
            Self::Baseline(baseline) => {
                let is_changed = given.has(may_change_signature);
                baseline.without(|it| it.is_name() || it.is_bench() && is_changed)
            }
            Self::Build(build) if Self::needs_build(given) => build.clone(),
            Self::Build(_) | Self::Nothing => Tokens::default(),
        };
        let is_revision = offered.then(given).has(EngineSetting::is_git);
        offered.without(|it| given.has(|own| own.has_key_of(it)) || (it.is_repo() && !is_revision))
    }

    pub fn needs_build(given: &Tokens) -> bool {
        given.has(EngineSetting::is_git) && !given.has(EngineSetting::is_cmd)
    }
}

/// A program's `bench` is run without its UCI options.
fn may_change_signature(it: &EngineSetting) -> bool {
    !(it.is_uci_option() || it.is_restart() || it.is_name() || it.is_limit())
}
