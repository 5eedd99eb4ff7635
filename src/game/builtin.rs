//! The built-in engine as a player, and its settings as a run stores them.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shakmaty::Chess;

use super::{Override, PlayError, Player, Turn};
use crate::control::Cancel;
use crate::engine::{self, BestLine, Engine, Iteration, PARAMETERS, Params};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Builtin {
    /// Every parameter, defaults included, since a later version's `default` may differ.
    pub values: Vec<(String, String)>,
    /// Changes whenever the engine's play with these values does.
    pub fingerprint: String,
}

impl Builtin {
    pub fn new(params: &Params) -> Result<Self> {
        let values = PARAMETERS.iter().map(|p| Ok((p.key.to_string(), params.get(p.key)?)));
        Ok(Self { values: values.collect::<Result<_>>()?, fingerprint: fingerprint(params)? })
    }

    /// A parameter that is newer than the run is off, as it is in `textbook`.
    pub fn params(&self) -> Result<Params> {
        overridden(Params::preset("textbook").context("no textbook preset")?, &self.values)
    }

    pub fn verify(&self) -> Result<()> {
        let now = fingerprint(&self.params()?)?;
        ensure!(
            now == self.fingerprint,
            "the built-in engine of this plylab plays differently (its signature is {now}, the \
             run's is {}); use the plylab that started the run, or start a new one",
            self.fingerprint
        );
        Ok(())
    }
}

fn fingerprint(params: &Params) -> Result<String> {
    Ok(format!("{:016x}", engine::fingerprint(params)?))
}

pub(super) fn overridden(mut params: Params, values: &[Override]) -> Result<Params> {
    values.iter().try_for_each(|(key, value)| params.set(key, value))?;
    Ok(params)
}

pub struct BuiltinPlayer {
    engine: Engine,
    params: Params,
    overrides: Vec<Override>,
    moves_seen: usize,
    stop: Cancel,
}

impl BuiltinPlayer {
    pub fn new(params: Params, stop: Cancel) -> Result<Self> {
        let engine = Engine::new(&params)?;
        Ok(Self { engine, params, overrides: Vec::new(), moves_seen: 0, stop })
    }
}

impl Player for BuiltinPlayer {
    fn new_game(&mut self, start: &Chess, overrides: &[Override]) -> Result<(), PlayError> {
        if self.overrides != overrides {
            let params = overridden(self.params.clone(), overrides)?;
            self.engine.configure(&params)?;
            self.overrides = overrides.to_vec();
        }
        self.moves_seen = 0;
        self.engine.new_game(start);
        Ok(())
    }

    fn think(
        &mut self,
        turn: &Turn,
        watch: Option<&mut dyn FnMut(&Iteration)>,
    ) -> Result<Iteration, PlayError> {
        turn.moves[self.moves_seen..].iter().for_each(|&played| self.engine.play(played));
        self.moves_seen = turn.moves.len();
        let reply = self.engine.search(&turn.limits, self.stop.flag(), watch);
        if self.stop.is_set() {
            return Err(PlayError::Cancelled);
        }
        Ok(reply.context("the built-in engine found no legal move")?)
    }

    fn last_line(&self) -> Option<BestLine> {
        Some(self.engine.last_line())
    }
}
