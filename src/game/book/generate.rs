//! Generates openings by growing a tree of plausible moves, one ply at a time.
//!
//! A shallow search and a taste for development give each move a probability. Each ply draws lines
//! by their probability, without replacement (priority sampling: Duffield, Lund and Thorup, 2007),
//! and a deeper search keeps those that leave the game balanced.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use shakmaty::{Chess, File, Move, Position, Rank, Role};

use super::analyst::Analyst;
use super::chess960;
use crate::chess::{Opening, position_key};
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
/// Lines are checked in lots of this size, whatever the number of threads.
const LOT: usize = 64;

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

struct Line {
    opening: Opening,
    /// The probability of the line, and of the unlikely ones that it was drawn in place of.
    weight: f64,
}

/// A move from the line at `parent`; the lower `rank`, the sooner it is tried.
struct Sprout {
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
    let starts = match recipe.chess960 {
        true => (0..chess960::STARTS).map(chess960::start).collect(),
        false => vec![Chess::default()],
    };
    let mut lines: Vec<_> = starts
        .into_iter()
        .map(|start| Line { opening: Opening { start, moves: vec![] }, weight: 1.0 })
        .collect();
    for ply in 1..=recipe.plies {
        let sprouts = ranked_sprouts(recipe, &lines, analysts)?;
        lines = recipe.grow(ply, &lines, &sprouts, analysts, progress)?;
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

    /// The lines of `ply`: the first sprouts that pass the check.
    fn grow(
        &self,
        ply: usize,
        lines: &[Line],
        sprouts: &[Sprout],
        analysts: &mut [Analyst],
        progress: &dyn Fn(usize),
    ) -> Result<Vec<Line>> {
        let wanted = self.lines_at(ply);
        let scores = if ply == self.plies { self.min_cp } else { 0 }..=self.max_cp;
        let check = |analyst: &mut Analyst, lot: &&[Sprout]| {
            analyst.forget();
            let mut kept = Vec::new();
            for sprout in *lot {
                let mut line = lines[sprout.parent].opening.clone();
                line.moves.push(sprout.played);
                let position = line.position();
                let is_quiet = ply < self.plies || !position.is_check();
                if is_quiet && !position.is_game_over() {
                    let value = analyst.search(&position, Limits::nodes(self.nodes))?.value;
                    kept.extend(scores.contains(&value.0.abs()).then_some((
                        line,
                        sprout.weight,
                        sprout.rank,
                    )));
                }
            }
            Ok(kept)
        };
        let lots: Vec<_> = sprouts.chunks(LOT).collect();
        let mut grown = Vec::new();
        for lots in lots.chunks(4 * analysts.len()) {
            let kept = in_parallel(analysts, lots, check)?.into_iter().flatten();
            let before = grown.len();
            grown.extend(kept.take(wanted - before));
            progress(grown.len() - before);
            if grown.len() == wanted {
                break;
            }
        }
        let least_weight = grown.last().map_or(0.0, |(.., rank)| 1.0 / rank);
        let line =
            |(opening, weight, _): (_, f64, _)| Line { opening, weight: weight.max(least_weight) };
        Ok(grown.into_iter().map(line).collect())
    }
}

/// Every plausible move of every line, best rank first, and one for each position reached.
fn ranked_sprouts(
    recipe: &Recipe,
    lines: &[Line],
    analysts: &mut [Analyst],
) -> Result<Vec<Sprout>> {
    // The few lines of the first plies shape the whole book, and can afford more depth.
    let depth = match lines.first().map(|line| line.opening.moves.len()) {
        Some(0..2) if !recipe.chess960 => 6,
        Some(2..4) if !recipe.chess960 => 4,
        _ => 2,
    };
    let firsts: Vec<_> = (0..lines.len()).step_by(LOT).collect();
    let lots = in_parallel(analysts, &firsts, |analyst, &first| {
        analyst.forget();
        let mut lot = Vec::new();
        for (parent, line) in lines.iter().enumerate().skip(first).take(LOT) {
            lot.extend(sprouts(recipe, parent, line, depth, analyst)?);
        }
        Ok(lot)
    })?;
    let mut sprouts: Vec<_> = lots.into_iter().flatten().collect();
    sprouts.sort_by(|a, b| a.rank.total_cmp(&b.rank));
    let mut reached = HashSet::new();
    sprouts.retain(|sprout| reached.insert(sprout.key));
    Ok(sprouts)
}

fn sprouts(
    recipe: &Recipe,
    parent: usize,
    line: &Line,
    depth: u32,
    analyst: &mut Analyst,
) -> Result<Vec<Sprout>> {
    let position = line.opening.position();
    let mut appeals = Vec::new();
    for played in position.legal_moves() {
        let distaste = distaste(&line.opening, &position, played);
        if distaste <= MAX_LOSS_CP {
            let value = analyst.search_among(&position, &[played], Limits::depth(depth))?.value;
            appeals.push((played, value.0 - distaste));
        }
    }
    let best = appeals.iter().map(|(_, appeal)| *appeal).max().unwrap_or(0);
    appeals.retain(|(_, appeal)| best - appeal <= MAX_LOSS_CP);
    let odds = |appeal: i32| libm::exp(f64::from(appeal - best) / TEMPERATURE_CP);
    let all_odds: f64 = appeals.iter().map(|(_, appeal)| odds(*appeal)).sum();
    let mut random = recipe.random(&position);
    let sprout = |(played, appeal)| {
        let mut after = position.clone();
        after.play_unchecked(played);
        let weight = line.weight * odds(appeal) / all_odds;
        let rank = random.random::<f64>() / weight;
        Sprout { parent, played, key: position_key(&after), weight, rank }
    };
    Ok(appeals.into_iter().map(sprout).collect())
}

/// What a shallow search cannot see against a move, in centipawns: the old rules of development.
fn distaste(line: &Opening, position: &Chess, played: Move) -> i32 {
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
