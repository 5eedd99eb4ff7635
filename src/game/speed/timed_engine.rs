//! One of the two timed engines, and how each round gets a new player of it.

use std::fs::File;

use anyhow::Result;
use shakmaty::Chess;

use super::Variant;
use crate::control::Cancel;
use crate::engine::{Iteration, Limits, bench_positions};
use crate::game::{EngineKind, EngineSpec, PlayError, Player, Rules, Turn};

const TRIAL_NODES: u64 = 5_000;

pub struct TimedEngine<'a> {
    pub variant: Variant<'a>,
    rules: &'a Rules,
    cancel: &'a Cancel,
    /// A copy of an engine may not find the libraries or the network that lie beside the original.
    copy_plays_alike: bool,
}

/// A player, and the copy of the program that it runs.
pub struct Started {
    pub player: Box<dyn Player>,
    _copy: Option<File>,
}

impl<'a> TimedEngine<'a> {
    pub fn new(variant: Variant<'a>, rules: &'a Rules, cancel: &'a Cancel) -> Self {
        let mut timed = Self { variant, rules, cancel, copy_plays_alike: false };
        timed.copy_plays_alike = timed.fresh_copy().is_some()
            && timed.trial(true).is_some_and(|copy| Some(copy) == timed.trial(false));
        timed
    }

    pub fn start(&self, position: &Chess) -> Result<Started, PlayError> {
        self.start_from(self.copy_plays_alike, position)
    }

    fn start_from(&self, copy: bool, position: &Chess) -> Result<Started, PlayError> {
        let (copy, file) = copy.then(|| self.fresh_copy()).flatten().unzip();
        let engine = copy.as_ref().unwrap_or(self.variant.engine);
        let mut player = engine.player(self.rules, self.cancel.clone())?;
        player.new_game(position, self.variant.overrides)?;
        Ok(Started { player, _copy: file })
    }

    fn fresh_copy(&self) -> Option<(EngineSpec, File)> {
        let EngineKind::External(external) = &self.variant.engine.kind else { return None };
        let (copy, file) = external.fresh_copy()?;
        let kind = EngineKind::External(Box::new(copy));
        Some((EngineSpec { kind, ..self.variant.engine.clone() }, file))
    }

    /// What a short search finds, without the time that it took.
    fn trial(&self, copy: bool) -> Option<Iteration> {
        let position = bench_positions().swap_remove(1);
        let mut started = self.start_from(copy, &position).ok()?;
        let turn = Turn { moves: &[], limits: Limits::nodes(TRIAL_NODES), allowed: None };
        Some(Iteration { elapsed: Default::default(), ..started.player.think(&turn, None).ok()? })
    }
}
