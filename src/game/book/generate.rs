//! Generates openings by growing a tree of plausible moves, one ply at a time.
//!
//! A shallow search and the rules of development give each move a probability. Each ply draws lines
//! by their probability, without replacement (priority sampling: Duffield, Lund and Thorup, 2007),
//! and a deeper search keeps those that leave the game balanced.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use shakmaty::{Chess, File, Move, Position, Rank, Role};

use super::analyst::Analyst;
use super::chess960;
use crate::chess::{Opening, after, position_key};
use crate::engine::Limits;
use crate::game::in_parallel;

/// Each ply has about this many lines for each line of the ply before.
const BRANCHING: usize = 3;
/// Even a small book begins with a range of first moves.
const FEWEST_LINES: usize = 100;
/// A move that looks worse than the best by more than this is never played.
const MAX_LOSS_CP: i32 = 70;
/// A move that looks worse by this much is picked 1/e times as often.
const TEMPERATURE_CP: f64 = 14.0;
/// Lines are checked in batches of this size, whatever the number of threads.
const BATCH: usize = 64;

pub struct Recipe {
    pub count: usize,
    pub plies: usize,
    /// For the search that checks each position.
    pub nodes: u64,
    /// The last position's score, for either side, lies in this range.
    pub min_cp: i32,
    pub max_cp: i32,
    pub chess960: bool,
    pub seed: u64,
}

struct WeightedLine {
    opening: Opening,
    /// The probability of the line, and of the unlikely ones that it was drawn in place of.
    weight: f64,
}

/// A move from the line at `parent`; the lower `rank`, the sooner it is tried.
struct Continuation {
    parent: usize,
    played: Move,
    key: u64,
    weight: f64,
    rank: f64,
}

/// Exactly `recipe.count` openings that reach distinct positions, the same on any number of threads.
/// `progress` hears of the lines that are done, out of [`Recipe::work`].
pub fn generate(
    recipe: &Recipe,
    analysts: &mut [Analyst],
    progress: &dyn Fn(usize),
) -> Result<Vec<Opening>> {
    let starts = if recipe.chess960 { &chess960::POSITIONS[..] } else { &[Chess::default()] };
    let starts = starts.iter().map(|start| Opening { start: start.clone(), moves: Vec::new() });
    let mut lines: Vec<_> = starts.map(|opening| WeightedLine { opening, weight: 1.0 }).collect();
    for ply in 1..=recipe.plies {
        let continuations = ranked_continuations(recipe, &lines, analysts)?;
        lines = recipe.grow(ply, &lines, &continuations, analysts, progress)?;
    }
    ensure!(
        lines.len() == recipe.count,
        "only {} openings meet these settings; raise --plies, widen --min-cp to --max-cp, or lower \
         --count",
        lines.len()
    );
    let mut lines: Vec<_> = lines.into_iter().map(|line| line.opening).collect();
    // In the order of the draw, the likeliest lines would come first.
    lines.sort_by_cached_key(|line| recipe.random(&line.position()).random::<u64>());
    Ok(lines)
}

impl Recipe {
    pub fn work(&self) -> usize {
        (1..=self.plies).map(|ply| self.lines_at(ply)).sum()
    }

    fn lines_at(&self, ply: usize) -> usize {
        let fewest =
            if self.chess960 { self.count.min(chess960::STARTS) } else { self.count / 200 };
        // A narrow range of scores rejects most lines, and the earlier plies must make up for it.
        let spare = if self.min_cp > 0 { BRANCHING } else { 1 };
        match (self.plies - ply) as u32 {
            0 => self.count,
            left => {
                (spare * self.count / BRANCHING.saturating_pow(left)).max(fewest.max(FEWEST_LINES))
            }
        }
    }

    fn random(&self, position: &Chess) -> Pcg64 {
        Pcg64::seed_from_u64(self.seed ^ position_key(position))
    }

    /// The lines of `ply`: the first continuations that pass the check.
    fn grow(
        &self,
        ply: usize,
        lines: &[WeightedLine],
        continuations: &[Continuation],
        analysts: &mut [Analyst],
        progress: &dyn Fn(usize),
    ) -> Result<Vec<WeightedLine>> {
        let wanted = self.lines_at(ply);
        let scores = if ply == self.plies { self.min_cp } else { 0 }..=self.max_cp;
        let check = |analyst: &mut Analyst, batch: &&[Continuation]| {
            analyst.forget();
            let mut kept = Vec::new();
            for &Continuation { parent, played, weight, rank, .. } in *batch {
                let mut opening = lines[parent].opening.clone();
                opening.moves.push(played);
                let position = opening.position();
                let is_quiet = ply < self.plies || !position.is_check();
                if is_quiet && !position.is_game_over() {
                    let value = analyst.search(&position, Limits::nodes(self.nodes))?.value;
                    if scores.contains(&value.0.abs()) {
                        kept.push((WeightedLine { opening, weight }, rank));
                    }
                }
            }
            Ok(kept)
        };
        let batches: Vec<_> = continuations.chunks(BATCH).collect();
        let mut grown: Vec<(WeightedLine, f64)> = Vec::new();
        for batches in batches.chunks(4 * analysts.len()) {
            let kept = in_parallel(analysts, batches, check)?.into_iter().flatten();
            let before = grown.len();
            grown.extend(kept.take(wanted - before));
            progress(grown.len() - before);
            if grown.len() == wanted {
                break;
            }
        }
        let least_weight = grown.last().map_or(0.0, |(.., rank)| 1.0 / rank);
        grown.iter_mut().for_each(|(line, _)| line.weight = line.weight.max(least_weight));
        Ok(grown.into_iter().map(|(line, _)| line).collect())
    }
}

/// Every plausible move of every line, best rank first, and one for each position reached.
fn ranked_continuations(
    recipe: &Recipe,
    lines: &[WeightedLine],
    analysts: &mut [Analyst],
) -> Result<Vec<Continuation>> {
    // The few lines of the first plies shape the whole book, and can afford more depth.
    let depth = match lines.first().map(|line| line.opening.moves.len()) {
        Some(0..2) if !recipe.chess960 => 6,
        Some(2..4) if !recipe.chess960 => 4,
        _ => 2,
    };
    let firsts: Vec<_> = (0..lines.len()).step_by(BATCH).collect();
    let batches = in_parallel(analysts, &firsts, |analyst, &first| {
        analyst.forget();
        let mut batch = Vec::new();
        for (parent, line) in lines.iter().enumerate().skip(first).take(BATCH) {
            batch.extend(continuations(recipe, parent, line, depth, analyst)?);
        }
        Ok(batch)
    })?;
    let mut continuations: Vec<_> = batches.into_iter().flatten().collect();
    continuations.sort_by(|a, b| a.rank.total_cmp(&b.rank));
    let mut reached = HashSet::new();
    continuations.retain(|continuation| reached.insert(continuation.key));
    Ok(continuations)
}

fn continuations(
    recipe: &Recipe,
    parent: usize,
    line: &WeightedLine,
    depth: u32,
    analyst: &mut Analyst,
) -> Result<Vec<Continuation>> {
    let position = line.opening.position();
    let mut scored_moves = Vec::new();
    for played in position.legal_moves() {
        let development_penalty = development_penalty(&line.opening, &position, played);
        if development_penalty <= MAX_LOSS_CP {
            let value = analyst.search_among(&position, &[played], Limits::depth(depth))?.value;
            scored_moves.push((played, value.0 - development_penalty));
        }
    }
    let best = scored_moves.iter().map(|(_, score)| *score).max().unwrap_or(0);
    scored_moves.retain(|(_, score)| best - score <= MAX_LOSS_CP);
    let odds = |score: i32| libm::exp(f64::from(score - best) / TEMPERATURE_CP);
    let all_odds: f64 = scored_moves.iter().map(|(_, score)| odds(*score)).sum();
    let mut random = recipe.random(&position);
    let continuation = |(played, score)| {
        let key = position_key(&after(&position, played));
        let weight = line.weight * odds(score) / all_odds;
        let rank = random.random::<f64>() / weight;
        Continuation { parent, played, key, weight, rank }
    };
    Ok(scored_moves.into_iter().map(continuation).collect())
}

/// What a shallow search cannot see against a move, in centipawns: the old rules of development.
fn development_penalty(line: &Opening, position: &Chess, played: Move) -> i32 {
    if played.is_capture() || played.is_castle() || position.is_check() {
        return 0;
    }
    let moved_before = line.moves.iter().any(|earlier| Some(earlier.to()) == played.from());
    let (file, rank) = (played.to().file(), position.turn().relative_rank(played.to().rank()));
    let on_the_rim = matches!(file, File::A | File::H) || rank == Rank::First;
    let by_role = match (played.role(), file) {
        (Role::Pawn, File::C | File::D | File::E) if rank == Rank::Fourth => -5,
        (Role::Pawn, File::C | File::D | File::E) => 10,
        (Role::Pawn, File::B | File::G) if rank == Rank::Third => 10,
        (Role::Pawn, _) if rank == Rank::Third => 30,
        (Role::Pawn, _) => 40,
        (Role::Knight | Role::Bishop, _) if on_the_rim => 50,
        (Role::Knight | Role::Bishop, _) => 15,
        (Role::Queen, _) => 40,
        (Role::Rook | Role::King, _) if position.castles().has_color(position.turn()) => 100,
        (Role::Rook | Role::King, _) => 30,
    };
    by_role + 25 * i32::from(moved_before)
}
