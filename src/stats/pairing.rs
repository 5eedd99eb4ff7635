//! Finds the pairs among games that come in any order.
//!
//! Two games make a pair when they share an opening and the colours are swapped. Where games do not
//! say what their opening was, their round numbers stand in for it, or else their order. Of several
//! partners the latest is taken, so a game that one run left alone does not shift the next run's.

use std::collections::{HashMap, HashSet};

use super::Tally;

/// One game, from the candidate's side.
#[derive(Clone, Copy, Debug)]
pub struct GameToPair {
    /// A hash of the opening, if the game marks one.
    pub opening: Option<u64>,
    /// A hash of the start and all the moves, if the engines made any.
    pub moves: Option<u64>,
    /// `17.2` as `[17, 2]`, with 0 for a part that is missing.
    pub round: [u64; 2],
    pub as_white: bool,
    /// `None` for a game that cannot be scored. It still keeps its place in the order.
    pub half_points: Option<u8>,
    /// Where to find it in its file.
    pub line: u64,
}

#[derive(Default)]
pub struct PairedGames {
    pub tally: Tally,
    /// The lines of the scored games that have no scored partner, in order.
    pub unpaired: Vec<u64>,
    /// A line of each pair that repeats an earlier one move for move, and so is not counted.
    pub repeated: Vec<u64>,
    /// The games that nothing but their order could pair.
    pub by_order: u64,
}

type RoundKey = fn([u64; 2]) -> [u64; 2];

/// What the games of a pair have in common where they are numbered 1.1 and 1.2, or both 1, or 1
/// and 2.
const ROUND_KEYS: [RoundKey; 2] =
    [|[round, game]| [round, game.div_ceil(2)], |[round, game]| [round.div_ceil(2), game]];

impl PairedGames {
    pub fn new(games: &[GameToPair]) -> Self {
        let scored = || games.iter().filter(|game| game.half_points.is_some());
        let marked = scored().filter(|game| game.opening.is_some());
        let mut pairs = pair_up(marked, |game| [game.opening.unwrap_or(0), 0]);

        let unmarked: Vec<_> = games.iter().filter(|game| game.opening.is_none()).collect();
        let pair_by = |key: RoundKey| pair_up(unmarked.iter().copied(), |game| key(game.round));
        let in_order = pair_by(|_| [0, 0]);
        let has_rounds = unmarked.iter().any(|game| game.round != unmarked[0].round);
        let by_round = ROUND_KEYS.into_iter().rev().map(pair_by).max_by_key(Vec::len);
        let by_round = by_round.filter(|found| has_rounds && 2 * found.len() >= in_order.len());
        let by_order = if by_round.is_some() {
            0
        } else {
            unmarked.iter().filter(|game| game.half_points.is_some()).count() as u64
        };
        pairs.extend(by_round.unwrap_or(in_order));

        let mut paired = Self { by_order, ..Self::default() };
        let (mut seen, mut used) = (HashSet::new(), HashSet::new());
        for pair @ [white, black] in pairs {
            let (Some(first), Some(second)) = (white.half_points, black.half_points) else {
                continue;
            };
            used.extend(pair.map(std::ptr::from_ref));
            let has_moves = white.moves.or(black.moves).is_some();
            if has_moves && !seen.insert((white.moves, black.moves, first, second)) {
                paired.repeated.push(white.line.min(black.line));
            } else {
                paired.tally.add_pair([first, second]);
            }
        }
        let alone = scored().filter(|game| !used.contains(&std::ptr::from_ref(*game)));
        paired.unpaired = alone.map(|game| game.line).collect();
        paired
    }
}

/// In each pair, the candidate's game as White comes first.
fn pair_up<'a>(
    games: impl Iterator<Item = &'a GameToPair>,
    key: impl Fn(&GameToPair) -> [u64; 2],
) -> Vec<[&'a GameToPair; 2]> {
    let mut waiting: HashMap<_, Vec<&GameToPair>> = HashMap::new();
    let mut pairs = Vec::new();
    for game in games {
        let alike = waiting.entry(key(game)).or_default();
        match alike.pop_if(|other| other.as_white != game.as_white) {
            Some(other) if game.as_white => pairs.push([game, other]),
            Some(other) => pairs.push([other, game]),
            None => alike.push(game),
        }
    }
    pairs
}
