//! Times two engines on the same positions, one round at a time.
//!
//! What is timed is a search to a node limit, and not the nodes that an engine says it searched.
//! So it does not matter how an engine counts nodes, whether it reports the last of them, or how
//! far it overshoots: the ratio is that by which a limit must change to cost the same time.

mod positions;
mod round;

use std::fs::File;

use anyhow::{Error, Result, anyhow};
use rand::{Rng, RngExt};
use shakmaty::Chess;

pub use positions::Sampler;
pub use round::Round;

use super::referee::check_reply;
use super::{EngineKind, EngineSpec, Override, PlayError, Player, Rules, Start, Turn};
use crate::chess::SearchScore;
use crate::control::Cancel;
use crate::engine::{Iteration, Limits, bench_positions};
use crate::process::{CpuTime, thread_cpu_time};
use positions::Selection;
use round::TimedSearch;

/// About what each engine searches in a round: enough to outweigh the start of its process.
const ROUND_NODES: u64 = 200_000;
const SEARCHES_A_ROUND: (u64, u64) = (4, 40);
const TRIAL_NODES: u64 = 5_000;

/// An engine, with the values that a sweep's candidate changes.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub engine: &'a EngineSpec,
    pub overrides: &'a [Override],
}

pub struct Stopwatch<'a> {
    engines: [TimedEngine<'a>; 2],
    nodes: u64,
    /// Of each engine in a round.
    searches: usize,
}

impl Variant<'_> {
    /// The values that it changes, or else its engine's name.
    pub fn name(&self) -> String {
        let values = self.overrides.iter().map(|(key, value)| format!("{key}={value}"));
        values.reduce(|all, value| format!("{all} {value}")).unwrap_or(self.engine.name.clone())
    }
}

impl<'a> Stopwatch<'a> {
    /// A round has no more than `most_searches` of each engine, unless that is below four.
    pub fn new(
        variants: [Variant<'a>; 2],
        nodes: u64,
        most_searches: u64,
        rules: &'a Rules,
        cancel: &'a Cancel,
    ) -> Self {
        let engines = variants.map(|variant| TimedEngine::new(variant, rules, cancel));
        let (fewest, most) = SEARCHES_A_ROUND;
        let searches = (ROUND_NODES / nodes).min(most_searches).clamp(fewest, most) & !1;
        Self { engines, nodes, searches: searches as usize }
    }

    /// Round `number`, on positions of one game from `start`, and any engine's fault that cut it short.
    ///
    /// Both engines start anew, as a process keeps its luck in memory layout. Starting first and
    /// searching first each change an engine's time, so the engines take turns at both.
    pub fn round(
        &self,
        number: usize,
        start: &Start,
        sampler: &mut Sampler,
        random: &mut impl Rng,
    ) -> Result<(Round, Option<Error>)> {
        let selection = sampler
            .select(start, self.searches + 1, random.random())
            .map_err(PlayError::into_error)?;
        let mut searches = Vec::new();
        let fault = match self.search_all(number, &selection, random, &mut searches) {
            Ok(()) => None,
            Err((side, PlayError::Fault(fault))) => Some(anyhow!(
                "engine \"{}\" failed while its speed was measured ({}): {}",
                self.engines[side].variant.name(),
                fault.kind.name(),
                fault.detail
            )),
            Err((_, trouble)) => return Err(trouble.into_error()),
        };
        // The first search warms the caches, and one that sees a mate may end before its limit.
        let sees_mate =
            |search: &TimedSearch| matches!(search.reply.score, Some(SearchScore::Mate(_)));
        let timed = searches.iter().skip(1).filter(|both| !both.iter().any(sees_mate));
        Ok((Round::of(&searches, &timed.collect::<Vec<_>>()), fault))
    }

    /// An error comes with the side that had it.
    fn search_all(
        &self,
        number: usize,
        selection: &Selection,
        random: &mut impl Rng,
        searches: &mut Vec<[TimedSearch; 2]>,
    ) -> Result<(), (usize, PlayError)> {
        let mut players = in_turn(number, |side| self.engines[side].start(&selection.start))?;
        for index in 0..selection.positions.len() {
            let limits = Limits::nodes(varied_nodes(self.nodes, random.random()).round() as u64);
            searches.push(in_turn(number / 2 + index, |side| {
                search(players[side].0.as_mut(), selection, index, limits)
            })?);
        }
        Ok(())
    }
}

/// A limit near `nodes`, for a `draw` from 0 to 1. Many engines look at their count only every
/// 1,024 nodes or so, and at one fixed limit 1% more would change nothing or too much.
pub fn varied_nodes(nodes: u64, draw: f64) -> f64 {
    let nodes = nodes as f64;
    nodes + (2.0 * draw - 1.0) * 512f64.clamp(nodes / 10.0, nodes / 4.0)
}

/// `work` for both sides, of which the second goes first on odd turns.
fn in_turn<T>(
    turn: usize,
    mut work: impl FnMut(usize) -> Result<T, PlayError>,
) -> Result<[T; 2], (usize, PlayError)> {
    let first = turn % 2;
    let mut work = |side| work(side).map_err(|trouble| (side, trouble));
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
    let turn = Turn { moves: &selection.moves[..*plies], limits, allowed: None };
    let (engine_before, own_before) = (player.cpu_time(), thread_cpu_time());
    // A search that is watched is not slept through, so its wall time is the engine's.
    let reply = player.think(&turn, Some(&mut |_| {}))?;
    let since = |now: Option<CpuTime>, before: Option<CpuTime>| Some(now?.since(before?));
    let own = since(thread_cpu_time(), own_before).unwrap_or_default();
    let engine = since(player.cpu_time(), engine_before);
    check_reply(&reply, position, None)?;
    Ok(TimedSearch { reply, engine, own })
}

/// A player, and the copy of the program that it runs.
type Started = (Box<dyn Player>, Option<File>);

/// One of the two timed engines, of which each round gets a new player.
struct TimedEngine<'a> {
    variant: Variant<'a>,
    rules: &'a Rules,
    cancel: &'a Cancel,
    /// A copy of an engine may not find the libraries or the network that lie beside the original.
    copy_plays_alike: bool,
}

impl<'a> TimedEngine<'a> {
    fn new(variant: Variant<'a>, rules: &'a Rules, cancel: &'a Cancel) -> Self {
        let mut timed = Self { variant, rules, cancel, copy_plays_alike: false };
        timed.copy_plays_alike = timed.fresh_copy().is_some()
            && timed.trial(true).is_some_and(|copy| Some(copy) == timed.trial(false));
        timed
    }

    fn start(&self, position: &Chess) -> Result<Started, PlayError> {
        self.start_from(self.copy_plays_alike, position)
    }

    fn start_from(&self, copy: bool, position: &Chess) -> Result<Started, PlayError> {
        let (copy, file) = copy.then(|| self.fresh_copy()).flatten().unzip();
        let engine = copy.as_ref().unwrap_or(self.variant.engine);
        let mut player = engine.player(self.rules, self.cancel.clone())?;
        player.new_game(position, self.variant.overrides)?;
        Ok((player, file))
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
        let (mut player, _copy) = self.start_from(copy, &position).ok()?;
        let turn = Turn { moves: &[], limits: Limits::nodes(TRIAL_NODES), allowed: None };
        Some(Iteration { elapsed: Default::default(), ..player.think(&turn, None).ok()? })
    }
}
