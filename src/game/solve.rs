//! Asks a player for its move in one position, and notes when it changed its mind.
//!
//! Runs store these types by field order, as they do those of a game.

pub mod mate_claim;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Color};

use super::clock::Clock;
use super::referee::check_reply;
use super::{Fault, PlayError, Rules, Side, Start, Turn};
use crate::chess::{SearchScore, parse_move, uci};
use crate::engine::Iteration;

/// An engine that changes its mind more often than this keeps only its latest changes.
const MAX_CHANGES: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Solution {
    /// Each iteration whose move or mate distance differs from the one before.
    pub changes: Vec<SolveStep>,
    /// The reply, with the totals of the search; `None` after a fault.
    pub answer: Option<SolveStep>,
    pub fault: Option<Fault>,
    pub transcript: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SolveStep {
    /// A legal move in UCI form, castling as the position's mode writes it.
    pub best: String,
    /// `None` in place of a mate that is only a bound, or is refuted.
    pub score: Option<SearchScore>,
    pub depth: u32,
    pub nodes: u64,
    pub micros: u64,
}

impl SolveStep {
    fn new(iteration: &Iteration, position: &Chess) -> Option<Self> {
        let legal = iteration.best.to_move(position).ok()?;
        Some(Self {
            best: uci(position, legal).to_string(),
            score: iteration.score,
            depth: iteration.depth,
            nodes: iteration.nodes,
            micros: iteration.elapsed.as_micros() as u64,
        })
    }

    fn drop_false_mate(&mut self, position: &Chess, output: &str) {
        let Some(SearchScore::Mate(moves)) = self.score else { return };
        let best = parse_move(position, &self.best);
        if !best.is_ok_and(|best| mate_claim::holds(position, best, moves, output)) {
            self.score = None;
        }
    }

    fn opinion(&self) -> (&str, Option<SearchScore>) {
        (&self.best, self.score.filter(|score| matches!(score, SearchScore::Mate(_))))
    }
}

/// An engine's fault leaves the position unsolved; any other error is handed on. The player must
/// keep its search output.
pub fn solve(start: &Start, side: &mut Side, rules: &Rules) -> Result<Solution, PlayError> {
    let position = start.opening()?.position();
    let mut solution = Solution::default();
    match search(&position, side, rules, &mut solution.changes) {
        Ok(answer) => solution.answer = SolveStep::new(&answer, &position),
        Err(PlayError::Fault(fault)) => solution.fault = Some(fault),
        Err(error) => return Err(error),
    }
    let output = side.player.search_output();
    for step in solution.changes.iter_mut().chain(&mut solution.answer) {
        step.drop_false_mate(&position, &output);
    }
    if solution.fault.is_some() || rules.engine_log {
        solution.transcript = side.player.transcript();
    }
    Ok(solution)
}

fn search(
    position: &Chess,
    side: &mut Side,
    rules: &Rules,
    changes: &mut Vec<SolveStep>,
) -> Result<Iteration, PlayError> {
    let mut note = |iteration: &Iteration| {
        let Some(step) = SolveStep::new(iteration, position) else { return };
        if changes.last().map(SolveStep::opinion) != Some(step.opinion()) {
            if changes.len() == MAX_CHANGES {
                changes.remove(0);
            }
            changes.push(step);
        }
    };
    let clock = Clock::new(side.limit, rules);
    let turn =
        Turn { moves: &[], limits: clock.limits(Color::White, &clock), allowed: clock.allowed() };
    side.player.new_game(position, side.overrides)?;
    let reply = side.player.think(&turn, Some(&mut note))?;
    check_reply(&reply, position, None)?;
    note(&reply);
    Ok(reply)
}
