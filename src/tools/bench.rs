//! `plylab bench`: the node signature and the speed of any engine.

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::control::Control;
use crate::engine::{self, Bench};
use crate::game::{EngineKind, Limit, Rules};
use crate::request::{Roster, Token};
use crate::run::engines;

/// An external engine's time is that of its whole process, start included.
pub fn bench(tokens: &[String], control: &Control) -> Result<Bench> {
    let roster = Roster::read(&[], &[Token::list(tokens)], Limit::default())?;
    let (limit, is_external) = (roster.engines[0].limit, roster.engines[0].is_external);
    ensure!(!limit.is_set(), "{limit} has no effect on this command; drop it");
    if is_external
        && let EngineKind::External(external) =
            engines::prepare_one(&Token::list(tokens), control)?.kind
    {
        if Token::list(tokens).iter().any(|token| token.setting().0.starts_with("option.")) {
            control.warn("an engine's bench runs with its default options");
        }
        let began = Instant::now();
        let nodes = external.bench_nodes(Rules::default().timeout(), &control.cancel)?;
        return Ok(Bench { nodes, elapsed: began.elapsed() });
    }
    engine::bench(&engines::builtin_params(roster, control)?[0])
}
