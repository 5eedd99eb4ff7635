//! Finds positions with one clearly best move in a game.
//!
//! Deep searches are costly and such positions are rare, so a short search of every position of the
//! game first picks out the few that deserve one.

use anyhow::Result;
use shakmaty::{Chess, Move, Position};

use crate::chess::Opening;
use crate::engine::{Limits, Params};
use crate::game::book::{Analyst, FlatScore, Opinion};

/// A short search takes this fraction of the nodes of a deep search.
const SHORT_SEARCH_DIVISOR: u64 = 64;
/// Beyond this a game is decided, and winning by more is no achievement.
const DECIDED_CP: i32 = 300;
/// A tactic that a short search misses shows in the game's scores within so many plies.
const LOOK_AHEAD_PLIES: usize = 6;
/// With more pieces than this, beside kings and pawns, zugzwang is too rare to look for.
const ZUGZWANG_PIECES: usize = 2;
const LONGEST_MATE: i32 = 8;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum MineKind {
    /// One move wins or saves the game, and a one-ply search does not see it
    #[default]
    Tactics,
    /// One move mates soonest, in two moves or more
    Mates,
    /// One move wins or saves an ending, and unguarded null move misses it
    Zugzwangs,
}

#[derive(Clone, Copy)]
pub struct Criteria {
    pub kind: MineKind,
    pub nodes: u64,
    /// How much worse every other move must be.
    pub margin_cp: i32,
}

pub struct Miner {
    criteria: Criteria,
    analyst: Analyst,
    /// The same engine, but passing wherever it likes.
    unguarded: Analyst,
}

impl Miner {
    pub fn new(criteria: Criteria, params: &Params) -> Result<Self> {
        let mut unguarded = params.clone();
        unguarded.set("null_move.enabled", "true")?;
        unguarded.set("null_move.zugzwang", "none")?;
        Ok(Self { criteria, analyst: Analyst::new(params)?, unguarded: Analyst::new(&unguarded)? })
    }

    /// The first find in `game`, which begins after its book moves. Later ones tend to be the same
    /// idea a move on.
    pub fn mine(&mut self, game: &Opening) -> Result<Option<(Chess, Opinion)>> {
        let positions = positions(game);
        let candidates = match self.criteria.kind {
            MineKind::Tactics => self.swings(&positions)?,
            MineKind::Mates => self.before_mate(&positions)?,
            MineKind::Zugzwangs => self.null_move_disputes(&positions)?,
        };
        for position in candidates.into_iter().filter(|position| position.legal_moves().len() > 1) {
            if let Some(opinion) = self.examine(position)? {
                return Ok(Some((position.clone(), opinion)));
            }
        }
        Ok(None)
    }

    fn short_searches(&mut self, positions: &[Chess]) -> Result<Vec<FlatScore>> {
        self.analyst.forget();
        let limits = Limits::nodes((self.criteria.nodes / SHORT_SEARCH_DIVISOR).max(100));
        positions.iter().map(|position| Ok(self.analyst.search(position, limits)?.value)).collect()
    }

    /// Where the game was open a ply ago, and the player to move is soon far better off.
    fn swings<'a>(&mut self, positions: &'a [Chess]) -> Result<Vec<&'a Chess>> {
        let values = self.short_searches(positions)?;
        let swings = |&ply: &usize| {
            let before = -values[ply - 1].0;
            let soon = values[ply..].iter().take(LOOK_AHEAD_PLIES + 1).step_by(2).max();
            before.abs() < DECIDED_CP
                && soon.is_some_and(|v| v.0 - before >= self.criteria.margin_cp)
        };
        Ok((1..positions.len()).filter(swings).map(|ply| &positions[ply]).collect())
    }

    /// The moves up to the first mate that a short search sees.
    fn before_mate<'a>(&mut self, positions: &'a [Chess]) -> Result<Vec<&'a Chess>> {
        let first =
            self.short_searches(positions)?.iter().position(|value| value.mate_in().is_some());
        let plies = first.into_iter().flat_map(|ply| [4, 2, 0].map(|back| ply.checked_sub(back)));
        Ok(plies.flatten().map(|ply| &positions[ply]).collect())
    }

    /// Endings in which a short search changes its move when null move loses its guard.
    fn null_move_disputes<'a>(&mut self, positions: &'a [Chess]) -> Result<Vec<&'a Chess>> {
        let limits = Limits::nodes(self.criteria.nodes / 4);
        let mut disputed = Vec::new();
        for position in positions {
            let board = position.board();
            if (board.occupied() ^ board.pawns() ^ board.kings()).count() <= ZUGZWANG_PIECES {
                let guarded = fresh_search(&mut self.analyst, position, limits)?;
                let unguarded = fresh_search(&mut self.unguarded, position, limits)?;
                let is_hopeless = guarded.value.0 < -DECIDED_CP;
                if guarded.best != unguarded.best && !is_hopeless {
                    disputed.push(position);
                }
            }
        }
        Ok(disputed)
    }

    /// The deep search's opinion, if the position is of the kind sought and no move rivals the best.
    fn examine(&mut self, position: &Chess) -> Result<Option<Opinion>> {
        let Criteria { kind, nodes, margin_cp } = self.criteria;
        let greedy = fresh_search(&mut self.analyst, position, Limits::depth(1))?;
        if kind == MineKind::Tactics && greedy.best.is_capture() && greedy.value.0 >= DECIDED_CP {
            return Ok(None);
        }
        let deep = fresh_search(&mut self.analyst, position, Limits::nodes(nodes))?;
        let is_of_kind = match (kind, deep.value.mate_in()) {
            (MineKind::Mates, moves) => {
                moves.is_some_and(|moves| (2..=LONGEST_MATE).contains(&moves))
            }
            _ if deep.value.0 < -margin_cp / 2 => false,
            (MineKind::Tactics, mate) => mate.is_none() && deep.best != greedy.best,
            (MineKind::Zugzwangs, _) => {
                fresh_search(&mut self.unguarded, position, Limits::nodes(nodes))?.best != deep.best
            }
        };
        let bar = match kind {
            MineKind::Mates => deep.value,
            _ => FlatScore((deep.value.0 - margin_cp).min(DECIDED_CP)),
        };
        Ok((is_of_kind && !self.has_rival(position, deep.best, bar)?).then_some(deep))
    }

    /// Whether another move than `best` reaches `bar`. A short search refutes most candidates.
    fn has_rival(&mut self, position: &Chess, best: Move, bar: FlatScore) -> Result<bool> {
        let mut rivals = position.legal_moves();
        rivals.retain(|rival| *rival != best);
        for nodes in [self.criteria.nodes / 8, self.criteria.nodes] {
            if self.analyst.search_among(position, &rivals, Limits::nodes(nodes))?.value >= bar {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn fresh_search(analyst: &mut Analyst, position: &Chess, limits: Limits) -> Result<Opinion> {
    analyst.forget();
    analyst.search(position, limits)
}

/// Each position of the game that has a move to find.
fn positions(game: &Opening) -> Vec<Chess> {
    let mut position = game.start.clone();
    let before = |&played: &Move| {
        let before = position.clone();
        position.play_unchecked(played);
        before
    };
    let mut positions: Vec<_> = game.moves.iter().map(before).collect();
    positions.extend((!position.is_game_over()).then_some(position));
    positions
}
