//! What a change's tokens do to the baseline, and so which changes one engine can have at once.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{EngineRequest, EngineSetting, Roster, RunSpec, Tokens};
use crate::engine::{PARAMETERS, Params};
use crate::game::Override;

/// The cores of a job are counted from an engine's own options, so a seat may not set these.
const THREAD_OPTIONS: [&str; 3] = ["option.threads", "option.number of threads", "option.cores"];

/// What a change touches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeScope {
    pub keys: BTreeSet<String>,
    /// It cannot be set from one game to the next, as a branch cannot.
    pub needs_engine: bool,
    /// It puts another program in the baseline's place, so nothing combines with it.
    pub is_another_engine: bool,
}

/// A change as its tokens describe it.
pub struct ChangeRequest {
    /// The baseline with this change alone.
    pub engine: EngineRequest,
    /// Whether its tokens name it, and not the baseline's.
    pub has_name: bool,
    /// Whether it is a revision to merge onto the baseline's.
    pub is_branch: bool,
    pub scope: ChangeScope,
    /// The parameters or options in which it differs from the baseline.
    pub overrides: Vec<Override>,
    /// Tokens that make it without undoing another change, as a preset would.
    pub tokens: Tokens,
    /// On those of its own tokens that have no effect.
    pub warnings: Vec<String>,
}

impl ChangeScope {
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.is_another_engine || other.is_another_engine || !self.keys.is_disjoint(&other.keys)
    }
}

impl ChangeRequest {
    /// `run.each` is the whole baseline.
    pub fn read(run: &RunSpec, tokens: &Tokens) -> Result<Self> {
        let mut roster =
            Roster::read(&run.each, &[Tokens::default(), tokens.clone()], run.limit.resolve())?;
        let (engine, baseline) = (roster.engines.remove(1), roster.engines.remove(0));
        let mut warnings = roster.warnings;
        warnings.retain(|warning| tokens.iter().any(|token| warning.starts_with(&token.text)));
        let (new, old) = (&engine.external, &baseline.external);
        let is_another_engine = engine.is_external != baseline.is_external
            || (&new.cmd, &new.dir, &new.repo) != (&old.cmd, &old.dir, &old.repo)
            || new.git.is_some() != old.git.is_some();
        let overrides = overrides(&engine, &baseline)?;

        let mut keys: BTreeSet<_> = overrides.iter().map(|(key, _)| key.to_lowercase()).collect();
        // A token that repeats the baseline's value would still undo another change.
        keys.extend(tokens.spelled_out().filter_map(|token| match &token.setting {
            EngineSetting::Parameter { key, .. } => Some(key.clone()),
            EngineSetting::UciOption { name, .. } => {
                Some(format!("option.{}", name.to_lowercase()))
            }
            _ => None,
        }));
        let sets_build = tokens.has(EngineSetting::is_build);
        let beyond_options = [
            ("build", new.build != old.build || new.files != old.files || sets_build),
            ("arg", new.args != old.args),
            ("restart", new.restart != old.restart),
            ("limit", engine.limit != baseline.limit),
        ];
        let beyond_options = beyond_options.map(|(key, is_set)| is_set.then(|| key.to_owned()));
        let is_branch = !is_another_engine && new.git != old.git;
        // A file, such as a network, takes long to load, and a run checks only its engines' files.
        let needs_engine = is_another_engine
            || is_branch
            || beyond_options.iter().any(Option::is_some)
            || THREAD_OPTIONS.iter().any(|option| keys.contains(*option))
            || (engine.is_external
                && overrides.iter().any(|(_, value)| Path::new(value).is_file()));
        keys.extend(beyond_options.into_iter().flatten());

        let tokens = if engine.is_external || is_another_engine {
            tokens.clone()
        } else {
            let limit = Some(engine.limit).filter(|limit| *limit != baseline.limit);
            let values = overrides.iter().cloned();
            let values: Tokens =
                values.map(|(key, value)| EngineSetting::Parameter { key, value }).collect();
            values.then(&Tokens::of_limit(limit.unwrap_or_default()))
        };
        let scope = ChangeScope { keys, needs_engine, is_another_engine };
        let has_name = engine.name != baseline.name;
        Ok(Self { engine, has_name, is_branch, scope, overrides, tokens, warnings })
    }

    pub fn changes_nothing(&self) -> bool {
        self.overrides.is_empty() && !self.scope.needs_engine
    }
}

fn overrides(engine: &EngineRequest, baseline: &EngineRequest) -> Result<Vec<Override>> {
    if engine.is_external {
        let options = engine.external.options.iter();
        let own = options.filter(|option| !baseline.external.options.contains(option));
        return Ok(own.map(|(name, value)| (format!("option.{name}"), value.clone())).collect());
    }
    changed_parameters(&engine.params, &baseline.params)
}

/// The values of `new` that differ from those of `old`.
pub fn changed_parameters(new: &Params, old: &Params) -> Result<Vec<Override>> {
    let mut overrides = Vec::new();
    for key in PARAMETERS.iter().map(|parameter| parameter.key) {
        if new.get(key)? != old.get(key)? {
            overrides.push((key.to_owned(), new.get(key)?));
        }
    }
    Ok(overrides)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(baseline: &str, change: &str) -> ChangeRequest {
        let run = RunSpec { each: Tokens::of_line(baseline).unwrap().into(), ..RunSpec::default() };
        ChangeRequest::read(&run, &Tokens::of_line(change).unwrap()).unwrap()
    }

    #[test]
    fn changes_clash_when_one_would_undo_the_other() {
        for (baseline, a, b, clash) in [
            ("textbook", "null_move.r=3", "Null_Move.R=4", true),
            ("textbook", "null_move.r=3", "null_move.r=2", true),
            ("textbook", "null_move.r=3", "lmr.enabled=false", false),
            ("textbook", "alpha-beta", "lmr.enabled=false", true),
            ("textbook", "nodes=10", "depth=3", true),
            ("textbook", "cmd=x", "null_move.r=3", true),
            ("cmd=x", "option.Hash=1", "option.hash=2", true),
            ("cmd=x", "cmd=y", "option.Hash=2", true),
            ("cmd=x git=main", "git=a", "git=b option.Hash=2", false),
            ("cmd=x git=main", "git=a option.Hash=1", "option.Hash=2", true),
        ] {
            let [a, b] = [a, b].map(|change| read(baseline, change).scope);
            assert_eq!(a.clashes_with(&b), clash, "{a:?} {b:?}");
        }
    }

    #[test]
    fn only_parameters_and_plain_options_are_set_from_game_to_game() {
        for (baseline, change, needs_engine) in [
            ("textbook", "default", false),
            ("textbook", "nodes=10", true),
            ("cmd=x git=main", "option.Margin=3", false),
            ("cmd=x git=main", "option.Threads=2", true),
            ("cmd=x git=main", "option.EvalFile=Cargo.toml", true),
            ("cmd=x git=main", "git=a", true),
            ("cmd=x git=main", "build=make", true),
        ] {
            assert_eq!(read(baseline, change).scope.needs_engine, needs_engine, "{change}");
        }
    }
}
