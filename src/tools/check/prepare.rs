//! `plylab check`, and a gate's check of that name: from an engine's tokens to what is wrong with it.

use std::time::Duration;

use anyhow::Result;

use super::keys::EngineCheckSpec;
use super::{CheckRequest, CheckResult, CheckedEngine, check_engine};
use crate::control::Control;
use crate::game::Limit;
use crate::request::Roster;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The engine's name, and what was found.
pub fn check(spec: &EngineCheckSpec, control: &Control) -> Result<(String, CheckResult)> {
    let mut roster = Roster::from(spec.each.engine(&spec.engine, Limit::default())?);
    roster.warnings.iter().for_each(|warning| control.warn(warning));
    let (name, request) = (roster.names().remove(0), roster.engines.remove(0));
    let engine = match request.is_external {
        true => CheckedEngine::External(Box::new(request.external)),
        false => CheckedEngine::Builtin(Box::new(request.params)),
    };
    let timeout = spec.timeout.get().unwrap_or(DEFAULT_TIMEOUT);
    let request = CheckRequest { engine, limit: request.limit, bench: request.bench, timeout };
    Ok((name, check_engine(request, control)?))
}
