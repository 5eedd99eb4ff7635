//! Follows the searches of any engine, depth by depth.

use anyhow::{Context, Result};
use shakmaty::Chess;

use super::referee::check_reply;
use super::{EngineSpec, PlayError, Player, Rules, Turn, in_parallel};
use crate::chess::fen;
use crate::control::Cancel;
use crate::engine::Limits;
use crate::engine::explain::{Deepening, SearchTrace};

impl Deepening {
    /// Each engine searches each position from a new game. They take turns, so that a change in the
    /// machine's speed falls on all of them. `done` is called after each position.
    pub fn of_each(
        engines: &[EngineSpec],
        positions: &[Chess],
        threads: usize,
        cancel: &Cancel,
        done: impl Fn() + Sync,
    ) -> Result<Vec<Self>> {
        let rules = Rules { search_output: true, ..Rules::default() };
        let players = || engines.iter().map(|it| it.player(&rules, cancel.clone())).collect();
        let mut states = (0..threads).map(|_| players()).collect::<Result<Vec<Vec<_>>>>()?;
        let traces = in_parallel(&mut states, positions, |players, position| {
            let traces = players.iter_mut().zip(engines).map(|(player, engine)| {
                let trace = trace(player.as_mut(), position, engine.limit.per_move());
                let trace = trace.map_err(PlayError::into_error);
                trace.with_context(|| format!("engine \"{}\", in {}", engine.name, fen(position)))
            });
            traces.collect::<Result<Vec<_>>>().inspect(|_| done())
        })?;
        let mut all: Vec<_> = engines.iter().map(|_| Self::default()).collect();
        for of_position in traces {
            all.iter_mut().zip(of_position).for_each(|(own, trace)| own.searches.push(trace));
        }
        Ok(all)
    }
}

fn trace(
    player: &mut dyn Player,
    position: &Chess,
    limits: Limits,
) -> Result<SearchTrace, PlayError> {
    player.new_game(position, &[])?;
    let (turn, mut watched) = (Turn { moves: &[], limits, allowed: None }, Vec::new());
    let answer = player.think(&turn, Some(&mut |done| watched.push(*done)))?;
    check_reply(&answer, position, None)?;
    let mut iterations = player.iterations().unwrap_or(watched);
    // Engines print the iteration that the node limit cuts short as they print a finished one.
    iterations.retain(|done| limits.nodes.is_none_or(|nodes| done.nodes < nodes));
    Ok(SearchTrace { iterations, answer })
}
