//! Times two engines on the same positions, one round at a time.
//!
//! What is timed is a search to a node limit, and not the nodes that an engine says it searched.
//! So it does not matter how an engine counts nodes, whether it reports the last of them, or how
//! far it overshoots: the ratio is that by which a limit must change to cost the same time.

mod positions;
mod timed_engine;

use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use rand::{Rng, RngExt};

use super::referee::check_reply;
use super::{EngineSpec, Override, PlayError, Player, Rules, Start, Turn};
use crate::chess::SearchScore;
use crate::control::{Cancel, Cancelled};
use crate::engine::{Iteration, Limits};
use positions::{Sampler, Selection};
use timed_engine::TimedEngine;

/// About what each engine searches in a round: enough to outweigh the start of its process.
const ROUND_NODES: u64 = 200_000;
const SEARCHES_A_ROUND: (u64, u64) = (4, 40);

/// An engine, with the values that a sweep's candidate changes.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub engine: &'a EngineSpec,
    pub overrides: &'a [Override],
}

/// Sums over the searches of one round. Arrays have the candidate first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Round {
    pub searches: u64,
    /// CPU time, unless `by_wall_clock`.
    pub time: [Duration; 2],
    /// As the engines reported them.
    pub nodes: [u64; 2],
    pub moves_differ: bool,
    /// In move, score, depth or nodes.
    pub searches_differ: bool,
    pub by_wall_clock: bool,
    /// The largest share of one search's wall time that the engine was seen on the CPU.
    pub most_busy: [f64; 2],
}

pub struct Stopwatch<'a> {
    engines: [TimedEngine<'a>; 2],
    nodes: u64,
    sampler: Sampler,
}

struct TimedSearch {
    reply: Iteration,
    cpu_time: Option<Duration>,
}

impl Variant<'_> {
    /// The values that it changes, or else its engine's name.
    pub fn name(&self) -> String {
        let values = self.overrides.iter().map(|(key, value)| format!("{key}={value}"));
        values.reduce(|all, value| format!("{all} {value}")).unwrap_or(self.engine.name.clone())
    }
}

impl<'a> Stopwatch<'a> {
    pub fn new(
        variants: [Variant<'a>; 2],
        nodes: u64,
        rules: &'a Rules,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        let engines = variants.map(|variant| TimedEngine::new(variant, rules, cancel));
        Ok(Self { engines, nodes, sampler: Sampler::new(cancel)? })
    }

    /// Round `number`, on positions of one game from `start`.
    ///
    /// Both engines start anew, as a process keeps its luck in memory layout. Starting first and
    /// searching first each change an engine's time, so the engines take turns at both.
    pub fn round(&mut self, number: usize, start: &Start, random: &mut impl Rng) -> Result<Round> {
        let count = (ROUND_NODES / self.nodes).clamp(SEARCHES_A_ROUND.0, SEARCHES_A_ROUND.1) & !1;
        let selection = (self.sampler.select(start, count as usize + 1, random.random()))
            .map_err(|trouble| self.error(0, trouble))?;
        let mut players = in_turn(number, |side| {
            self.engines[side].start(&selection.start).map_err(|trouble| self.error(side, trouble))
        })?;
        let mut round = Round::default();
        for index in 0..selection.positions.len() {
            let limits = Limits::nodes(varied_nodes(self.nodes, random.random()).round() as u64);
            let searches = in_turn(number / 2 + index, |side| {
                search(players[side].player.as_mut(), &selection, index, limits)
                    .map_err(|trouble| self.error(side, trouble))
            })?;
            round.compare(&searches);
            // The first search warms the caches, and one that sees a mate may end before its limit.
            let sees_mate =
                |search: &TimedSearch| matches!(search.reply.score, Some(SearchScore::Mate(_)));
            if index > 0 && !searches.iter().any(sees_mate) {
                round.add(&searches);
            }
        }
        Ok(round)
    }

    fn error(&self, side: usize, trouble: PlayError) -> Error {
        match trouble {
            PlayError::Cancelled => Cancelled.into(),
            PlayError::Harness(error) => error,
            PlayError::Fault(fault) => anyhow!(
                "engine \"{}\" failed while its speed was measured ({}): {}",
                self.engines[side].variant.name(),
                fault.kind.name(),
                fault.detail
            ),
        }
    }
}

/// A limit near `nodes`, for a `draw` from 0 to 1. Many engines look at their count only every
/// 1,024 nodes or so, and at one fixed limit 1% more would change nothing or too much.
pub fn varied_nodes(nodes: u64, draw: f64) -> f64 {
    let nodes = nodes as f64;
    nodes + (2.0 * draw - 1.0) * 512f64.clamp(nodes / 10.0, nodes / 4.0)
}

/// `work` for both sides, of which the second goes first on odd turns.
fn in_turn<T>(turn: usize, mut work: impl FnMut(usize) -> Result<T>) -> Result<[T; 2]> {
    let first = turn % 2;
    let mut results = [work(first)?, work(1 - first)?];
    results.rotate_left(first);
    Ok(results)
}

fn search(
    player: &mut dyn Player,
    selection: &Selection,
    index: usize,
    limits: Limits,
) -> Result<TimedSearch, PlayError> {
    let (plies, position) = &selection.positions[index];
    let before = player.cpu_time();
    let reply =
        player.think(&Turn { moves: &selection.moves[..*plies], limits, allowed: None }, None)?;
    let cpu_time =
        player.cpu_time().zip(before).map(|(after, before)| after.saturating_sub(before));
    check_reply(&reply, position, None).map_err(PlayError::Fault)?;
    Ok(TimedSearch { reply, cpu_time })
}

impl Round {
    fn compare(&mut self, [a, b]: &[TimedSearch; 2]) {
        self.moves_differ |= a.reply.best != b.reply.best;
        self.searches_differ |= Iteration { elapsed: b.reply.elapsed, ..a.reply } != b.reply;
    }

    fn add(&mut self, searches: &[TimedSearch; 2]) {
        let by_wall_clock = searches.iter().any(|search| search.cpu_time.is_none());
        for (side, TimedSearch { reply, cpu_time }) in searches.iter().enumerate() {
            let time = cpu_time.filter(|_| !by_wall_clock).unwrap_or(reply.elapsed);
            self.time[side] += time;
            self.nodes[side] = self.nodes[side].saturating_add(reply.nodes);
            self.most_busy[side] = self.most_busy[side].max(time.div_duration_f64(reply.elapsed));
        }
        self.searches += 1;
        self.by_wall_clock |= by_wall_clock;
    }
}
