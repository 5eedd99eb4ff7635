//! Engines from lists of tokens, applied left to right.

mod draft;
mod names;
mod token;

use anyhow::{Context, Result, bail, ensure};

pub use token::with_origin;

use super::output;
use crate::engine::{self, Params};
use crate::game::{Builtin, EngineKind, EngineSpec, Limit, Rules, Start};
use draft::Draft;

/// What a built-in engine searches a move when nobody says.
pub const DEFAULT_NODES: u64 = 5_000;
const MAX_ENGINES: usize = 64;

/// The engines of a command, read but not yet built or started, so that a typo is refused at once.
pub struct Roster(Vec<Draft>);

impl Roster {
    /// `each` comes first for every engine; `limit` serves those with none of their own.
    pub fn read(each: &[String], lists: &[Vec<String>], limit: Limit) -> Result<Self> {
        ensure!(lists.len() <= MAX_ENGINES, "a run takes at most {MAX_ENGINES} engines");
        let drafts = lists.iter().map(|own| {
            let mut draft = Draft::read(each.iter().chain(own))?;
            if !draft.limit.is_set() {
                draft.limit = limit;
            }
            Ok(draft)
        });
        Ok(Self(drafts.collect::<Result<_>>()?))
    }

    pub fn names(&self) -> Vec<String> {
        names::names(&self.0)
    }

    pub fn limits(&self) -> impl Iterator<Item = Limit> {
        self.0.iter().map(|draft| draft.limit)
    }

    /// For a command that works on the built-in engine alone.
    pub fn params(self) -> Result<Vec<Params>> {
        let params = self.0.into_iter().map(|draft| {
            ensure!(!draft.is_external, "this command takes the built-in engine, not cmd= or git=");
            check_bench(&draft)?;
            Ok(draft.params)
        });
        params.collect()
    }

    /// Builds, starts and checks every engine.
    pub fn prepare(mut self, start: &Start, rules: &Rules) -> Result<Vec<EngineSpec>> {
        let names = self.names();
        for (draft, name) in self.0.iter_mut().zip(&names) {
            settle_limit(draft).with_context(|| format!("engine \"{name}\""))?;
        }
        let specs = self.0.into_iter().zip(names).map(|(draft, name)| {
            let kind = if draft.is_external {
                let (mut external, limit) = (Box::new(draft.external), &draft.limit);
                external.prepare(limit, start, draft.bench, rules, &output::control(false))?;
                EngineKind::External(external)
            } else {
                check_bench(&draft).with_context(|| format!("engine \"{name}\""))?;
                EngineKind::Builtin(Builtin::new(&draft.params)?)
            };
            Ok(EngineSpec { name, tokens: draft.tokens, limit: draft.limit, kind })
        });
        specs.collect()
    }
}

/// The built-in engine that one list of tokens makes.
pub fn params(tokens: &[String]) -> Result<Params> {
    let roster = Roster::read(tokens, &[Vec::new()], Limit::default())?;
    let limit = roster.0[0].limit;
    ensure!(!limit.is_set(), "{limit} has no effect on this command; drop it");
    Ok(roster.params()?.remove(0))
}

/// A file path inside a parameter's value, made relative to the config that `text` came from.
pub fn rebased(text: &str, key: &str, value: &str) -> String {
    token::Token::decode(text).parameter_value(key, value)
}

/// `text` without its origin, and the origin as the start of a message, if it has one.
pub fn split_origin(text: &str) -> (String, Option<String>) {
    let token = token::Token::decode(text);
    (token.text, token.origin.map(|origin| origin.to_string()))
}

fn settle_limit(draft: &mut Draft) -> Result<()> {
    let limit = &mut draft.limit;
    ensure!(limit.tc.is_none() || limit.movetime_ms.is_none(), "give tc or movetime, not both");
    match (limit.is_set(), draft.is_external) {
        (true, _) => {}
        (false, false) => limit.nodes = Some(DEFAULT_NODES),
        (false, true) => {
            bail!("an external engine needs a limit: add --tc, --movetime, --nodes or --depth")
        }
    }
    Ok(())
}

fn check_bench(draft: &Draft) -> Result<()> {
    let Some(expected) = draft.bench else { return Ok(()) };
    let nodes = engine::bench(&draft.params).nodes;
    ensure!(nodes == expected, "its bench signature is {nodes}, not bench={expected}");
    Ok(())
}
